"""What was not read of a site, and so keeps its silence on a question from counting as a no."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from leadfleet.config.vocabulary import has_any, searchable, topics
from leadfleet.records.page import Extent, Page, Unread
from leadfleet.worker.agent.navigation import REQUIRED_PAGES, Navigator, Pages, page_at
from leadfleet.worker.agent.tools_used import Sighting, ToolsUsed
from leadfleet.worker.fetch.scope import identity, is_on, is_within
from leadfleet.worker.page.boards import board_at, unread_boards
from leadfleet.worker.page.gaps import embeds_a_widget
from leadfleet.worker.page.links import SiteLink
from leadfleet.worker.page.obstacles import is_placeholder
from leadfleet.worker.page.search_terms import SearchTerms

# What is said on these is said by others, or is not meant to answer anything.
_SOCIAL_OR_REVIEWS = re.compile(
    r"(?:^|\.)(?:g2|capterra|trustpilot|glassdoor|kununu|youtube|vimeo|instagram|facebook|twitter|x"
    r"|tiktok|github|medium|wikipedia|google)\.[\w.]+$"
)


class Doubt(NamedTuple):
    why: str
    url: str = ""  # a page that would remove the doubt, if it could still be shown


@dataclass
class Coverage:
    """How much of a site was read."""

    navigator: Navigator
    pages: Pages
    failed: Mapping[str, bool]  # the URLs that were asked for in vain, and whether each is gone

    @cached_property
    def tools(self) -> list[Sighting]:
        return ToolsUsed(self.navigator.domain, self.pages).found()

    def doubts(self, terms: SearchTerms) -> list[Doubt]:
        """Return all that may answer the question and was not read."""
        return [*self.about_its_subject(terms), *self.about_the_site(terms)]

    def about_tools(self, terms: SearchTerms) -> Iterator[Doubt]:
        """Yield the unread pages that may load a tool. A page's unread parts load none."""
        navigator = self.navigator
        main = [url for url in navigator.main_pages(self.pages) if not self.failed.get(url, True)]
        for url in (*navigator.first_clicks(terms, self.pages), *main):
            page = page_at(url, self.pages)
            if page is None or page.cut or page.main_gap:
                yield Doubt(f"{url} was not read whole")

    def about_the_site(self, terms: SearchTerms) -> Iterator[Doubt]:
        """Yield what is missing of the main pages, any of which may hold any answer."""
        navigator = self.navigator
        if is_placeholder(navigator.home):
            yield Doubt("The site is only a placeholder.")
        yield from self._gaps_in(navigator.home)
        main_pages = navigator.main_pages(self.pages)
        if len(main_pages) > 1 and len(self.pages) == 1:
            yield Doubt("None of the pages that the home page links to could be read.")
        for rank, url in enumerate(main_pages):
            if page := page_at(url, self.pages):
                yield from self._gaps_in(page)
            elif not self.failed.get(url, True):
                yield Doubt(f"{url} could not be read.")
            elif rank < REQUIRED_PAGES and not self._was_asked_for(url):
                yield Doubt(f"{url} was not read.", url)
        if navigator.sitemap and navigator.sitemap.cut:
            lacks_a_page = not all(navigator.page_for(hint, self.pages) for hint in terms.hints)
            if navigator.needs_sitemap or lacks_a_page:
                yield Doubt("The sitemap was not read whole.")

    def about_its_subject(self, terms: SearchTerms) -> Iterator[Doubt]:
        """Yield the unread pages, files, frames and pictures on the question's subject."""
        about_jobs = terms.is_about("jobs")
        # A board's list is what a careers page that embeds it, or leads to it, would have shown.
        has_a_board = about_jobs and len(self._own_pages()) < len(self.pages)
        if about_jobs:
            for board in unread_boards(self.navigator.domain, self.pages):
                yield Doubt(f"The jobs were not all read: {board}.")
        for url in self.navigator.pointed_to(terms, self.pages):
            if page_at(url, self.pages) is None and not (has_a_board and self.failed.get(url)):
                yield Doubt(f"{url} was not read.", url)

        its_pages = self.navigator.pages_about(terms, self.pages)
        for page in self._own_pages():
            is_its_page = page in its_pages
            if is_its_page and page.cut:
                yield Doubt(f"{page.url} was too large to read whole.")
            for part in page.unread:
                if not has_a_board and _is_on_its_subject(part, terms, its_pages, is_its_page):
                    yield Doubt(f"On {page.url}, {part.what} was not read.")
            for link in self._unread_links(page, terms, is_its_page):
                if not (has_a_board and board_at(link.url)):
                    can_read = self.navigator.can_read(link)
                    yield Doubt(f"{link.url} was not read.", link.url if can_read else "")
        for tool, *_ in self.tools:
            if any(tool.category == topic.tools for topic in terms.topics):
                yield Doubt(f"The site uses {tool.name}, whose content was not read.")

    def _gaps_in(self, page: Page) -> Iterator[Doubt]:
        """Yield the unread parts of a main page that give no sign of what they are about."""
        if page.cut:
            yield Doubt(f"{page.url} was too large to read whole.")
        # The content of such a page is its widget's, which tells of jobs or bookings alone.
        if page is not self.navigator.home and embeds_a_widget(page, self.navigator.domain):
            return
        for part in filter(self._may_hold_anything, page.unread):
            yield Doubt(f"On {page.url}, {part.what} was not read.")

    def _unread_links(
        self, page: Page, terms: SearchTerms, is_its_page: bool
    ) -> Iterator[SiteLink]:
        """Yield links on the question's subject: to unread pages, to files and to other sites."""
        navigator = self.navigator
        for hint in terms.hints:
            for link in navigator.matching(page, hint.words):
                is_plain = has_any(link.label_words, hint.words) and has_any(
                    link.address, hint.words
                )
                if (
                    self._leads_away(link)
                    or link.is_document
                    or (is_plain and navigator.can_read(link) and not self._was_asked_for(link.url))
                ):
                    yield link
            for link in navigator.matching(page, hint.loose):
                if link.is_document or (is_its_page and self._leads_away(link)):
                    yield link
        yield from (x for x in navigator.matching(page, terms.own_words) if x.is_document)
        if is_its_page and terms.is_about("jobs") and not topics()["jobs"].is_shown_in(page.body):
            yield from filter(self._leads_away, navigator.links(page))

    def _may_hold_anything(self, part: Unread) -> bool:
        if part.extent is Extent.MENUS:
            sitemap = self.navigator.sitemap
            return not (sitemap and sitemap.links)
        return part.extent is Extent.PAGE or (part.extent is Extent.PART and not part.name)

    def _leads_away(self, link: SiteLink) -> bool:
        is_own = is_within(link.host, self.navigator.domain)
        return not is_own and not _SOCIAL_OR_REVIEWS.search(link.host)

    def _own_pages(self) -> list[Page]:
        return [page for url, page in self.pages.items() if is_on(url, self.navigator.domain)]

    def _was_asked_for(self, url: str) -> bool:
        return identity(url) in map(identity, self.failed) or page_at(url, self.pages) is not None


def _is_on_its_subject(
    part: Unread, terms: SearchTerms, its_pages: Sequence[Page], is_on_its_page: bool
) -> bool:
    if is_on_its_page and part.extent in (Extent.PAGE, Extent.PART):
        return True
    if part.extent is Extent.CONTROL and its_pages:
        return False  # the button most likely opens the page that was read
    return has_any(searchable(part.name), terms.words)
