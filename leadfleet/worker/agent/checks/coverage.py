"""Finds what was not read of a site, and so may hold the answer to a question.

That a site says nothing on a question counts as a no only if nothing is found here.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from leadfleet.config.vocabulary import Terms, has_any, searchable, sign, topics
from leadfleet.records.page import Extent, Page, Unread
from leadfleet.worker.agent.navigation import Navigator, Pages, page_at
from leadfleet.worker.agent.sources.tools_used import Sighting, ToolsUsed
from leadfleet.worker.fetch.scope import identity, is_on, is_within
from leadfleet.worker.page.detect.board_links import board_at, unread_boards
from leadfleet.worker.page.detect.missing_content import embeds_a_widget
from leadfleet.worker.page.detect.obstacles import is_placeholder
from leadfleet.worker.page.detect.technology import is_a_vendor
from leadfleet.worker.page.links import SiteLink
from leadfleet.worker.page.search_terms import SearchTerms


class Doubt(NamedTuple):
    """Describes one thing that was not read, and that may hold an answer."""

    why: str
    url: str = ""  # a page that would remove the doubt, if it could still be shown


@dataclass
class Coverage:
    """Compares the pages that were read with those that the site has."""

    navigator: Navigator
    pages: Pages
    failed: Mapping[str, bool]  # for each URL that could not be read: True if it does not exist

    @cached_property
    def tools(self) -> list[Sighting]:
        """Return the tools that the pages load."""
        return ToolsUsed(self.navigator.domain, self.pages).found()

    def doubts(self, terms: SearchTerms) -> list[Doubt]:
        """Return all that may answer a question for the model, and was not read."""
        return [*self.about_the_topic(terms), *self.about_the_site(terms)]

    def about_tools(self, terms: SearchTerms) -> Iterator[Doubt]:
        """Yield the doubts on a question about tools: unread pages and frames that may load one."""
        navigator = self.navigator
        out_of_reach = filter(self._failed_but_may_exist, navigator.main_pages(self.pages))
        for url in (*navigator.first_clicks(terms, self.pages), *out_of_reach):
            page = page_at(url, self.pages)
            if page is None or page.cut or page.main_gap:
                yield Doubt(f"{url} was not read whole")
        for page in self._own_pages():
            for part in page.unread:
                if part.extent is Extent.PART and not part.name:
                    yield Doubt(f"{part.what} was not read")
            if terms.is_about("booking"):  # a short link may lead to any vendor
                for link in navigator.matching(page, topics()["booking"].words):
                    if self._leads_away(link) and not is_a_vendor(link.host):
                        yield Doubt(f"{link.url} was not read")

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
            elif self._failed_but_may_exist(url):
                yield Doubt(f"{url} could not be read.")
            elif rank < navigator.required_pages and not self._was_asked_for(url):
                yield Doubt(f"{url} was not read.", url)
        if navigator.sitemap and navigator.sitemap.cut:
            lacks_a_page = not all(navigator.page_for(hint, self.pages) for hint in terms.hints)
            if navigator.needs_sitemap or lacks_a_page:
                yield Doubt("The sitemap was not read whole.")

    def about_the_topic(self, terms: SearchTerms) -> Iterator[Doubt]:
        """Yield the unread pages, files, frames and pictures on the question's subject."""
        navigator = self.navigator
        # A board's list is what a careers page that embeds it, or leads to it, would have shown.
        has_off_site_pages = len(self._own_pages()) < len(self.pages)  # only boards are read there
        has_read_a_board = terms.is_about("jobs") and has_off_site_pages
        if terms.is_about("jobs"):
            for board in unread_boards(navigator.domain, self.pages):
                yield Doubt(f"The jobs were not all read: {board}.")
        for url in navigator.pointed_to(terms, self.pages):
            led_to_the_board = has_read_a_board and self.failed.get(url)
            if page_at(url, self.pages) is None and not led_to_the_board:
                yield Doubt(f"{url} was not read.", url)
        for sighting in self.tools:
            if any(sighting.tool.category == topic.tools for topic in terms.topics):
                yield Doubt(f"The site uses {sighting.tool.name}, whose content was not read.")
        yield from self._left_on_pages(terms, has_read_a_board=has_read_a_board)

    def _left_on_pages(self, terms: SearchTerms, *, has_read_a_board: bool) -> Iterator[Doubt]:
        """Yield the unread parts and links, on the question's subject, of pages that were read."""
        its_pages = self.navigator.pages_about(terms, self.pages)
        for page in self._own_pages():
            if not has_read_a_board:
                yield from _unread_parts_on_topic(page, terms, its_pages)
            for link in self._links_out_of_reach(page, terms, is_its_page=page in its_pages):
                if not (has_read_a_board and board_at(link.url)):
                    yield Doubt(f"{link.url} was not read.")
            for link in self._links_not_followed(page, terms):
                yield Doubt(f"{link.url} was not read.", link.url)

    def _gaps_in(self, page: Page) -> Iterator[Doubt]:
        """Yield the unread parts of a main page that give no sign of what they are about."""
        if page.cut:
            yield Doubt(f"{page.url} was too large to read whole.")
        # The content of such a page is its widget's, which tells of jobs or bookings alone.
        if page is not self.navigator.home and embeds_a_widget(page, self.navigator.domain):
            return
        for part in filter(self._may_hold_anything, page.unread):
            yield Doubt(f"On {page.url}, {part.what} was not read.")

    def _links_not_followed(self, page: Page, terms: SearchTerms) -> Iterator[SiteLink]:
        """Yield links to unread pages that name the subject in both label and address."""
        for hint in terms.hints:
            for link in self.navigator.matching(page, hint.words):
                in_label = has_any(link.label_words, hint.words)
                in_address = has_any(link.address, hint.words)
                is_unread = self.navigator.can_read(link) and not self._was_asked_for(link.url)
                if in_label and in_address and is_unread:
                    yield link

    def _links_out_of_reach(
        self, page: Page, terms: SearchTerms, *, is_its_page: bool
    ) -> Iterator[SiteLink]:
        """Yield the links to files and to other sites that may answer the question."""
        named = tuple(word for hint in terms.hints for word in hint.words)
        loose = tuple(word for hint in terms.hints for word in hint.loose) + terms.own_words
        if _price_list_may_answer(terms):
            loose += _price_words()
        naming = self.navigator.matching(page, named)
        suggesting = self.navigator.matching(page, loose)
        # A careers page that lists no job sends its visitors elsewhere, under any label.
        lists_no_jobs = (
            is_its_page and terms.is_about("jobs") and not topics()["jobs"].is_shown_in(page.body)
        )
        for link in self.navigator.links(page):
            if link.is_document:
                is_the_offer = link.is_in_a_menu and _price_list_may_answer(terms)
                may_answer = is_its_page or is_the_offer or link in naming or link in suggesting
                if may_answer and not link.is_boilerplate:
                    yield link
            elif self._leads_away(link):
                is_prominent = is_its_page or link.is_in_a_menu
                if lists_no_jobs or link in naming or (is_prominent and link in suggesting):
                    yield link

    def _may_hold_anything(self, part: Unread) -> bool:
        """Tell whether an unread part could bear on any question, since its subject is unknown."""
        if part.extent is Extent.MENUS:
            sitemap = self.navigator.sitemap
            return not (sitemap and sitemap.links)
        return part.extent is Extent.PAGE or (part.extent is Extent.PART and not part.name)

    def _leads_away(self, link: SiteLink) -> bool:
        is_own = is_within(link.host, self.navigator.domain)
        return not is_own and not sign("social_or_map").search(link.key)

    def _own_pages(self) -> list[Page]:
        return [page for url, page in self.pages.items() if is_on(url, self.navigator.domain)]

    def _failed_but_may_exist(self, url: str) -> bool:
        failures = self.failed.items()
        return any(identity(other) == identity(url) and not is_gone for other, is_gone in failures)

    def _was_asked_for(self, url: str) -> bool:
        return identity(url) in map(identity, self.failed) or page_at(url, self.pages) is not None


def _unread_parts_on_topic(
    page: Page, terms: SearchTerms, its_pages: Sequence[Page]
) -> Iterator[Doubt]:
    """Yield the page's unread parts that are on a page for the question, or that name it."""
    is_its_page = page in its_pages
    if is_its_page and page.cut:
        yield Doubt(f"{page.url} was too large to read whole.")
    for part in page.unread:
        name = searchable(part.name)
        if part.extent is Extent.CONTROL:
            # If the question has a page, the button most likely opens that.
            may_answer = not its_pages and has_any(name, terms.words)
        elif is_its_page and part.extent in (Extent.PAGE, Extent.PART):
            may_answer = True
        else:
            is_a_price_list = _price_list_may_answer(terms) and has_any(name, _price_words())
            may_answer = is_a_price_list or has_any(name, terms.words)
        if may_answer:
            yield Doubt(f"On {page.url}, {part.what} was not read.")


def _price_list_may_answer(terms: SearchTerms) -> bool:
    """Tell whether a price list or a restaurant's menu may answer the question."""
    return terms.is_about("pricing") or not terms.topics


def _price_words() -> Terms:
    return topics()["pricing"].words + topics()["pricing"].loose
