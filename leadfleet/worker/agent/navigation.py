"""Chooses where to go on a site: its main pages, and the pages that each question points to.

"Silence" here is a site's saying nothing on a question. It counts as a no only once enough of the
site has been read.
"""

from collections.abc import Iterable, Mapping, Sequence

from leadfleet.config.vocabulary import Terms, has_any, link_words, searchable, topics
from leadfleet.records.page import Area, Page
from leadfleet.worker.fetch.scope import identity, is_on, is_within
from leadfleet.worker.page.detect.board_links import Board, own_boards
from leadfleet.worker.page.links import SiteLink, links_of, matching
from leadfleet.worker.page.main_pages import main_pages, needs_sitemap
from leadfleet.worker.page.search_terms import PageHint, SearchTerms

Pages = Mapping[str, Page]  # by the URL that was asked for, the home page first
USUAL_PAGES = 12
_FEWEST_REQUIRED = 9
_LONGEST_MENU = 14  # a longer one is a directory, whose items are not all main pages


class Navigator:
    """Ranks a site's links from the pages read so far, so that a retry makes the same choices."""

    def __init__(self, domain: str, home: Page, sitemap: Page | None) -> None:
        self.domain = domain
        self.home = home
        self.sitemap = sitemap
        self._links: dict[str, list[SiteLink]] = {}
        self._matches: dict[tuple[str, Terms], list[SiteLink]] = {}
        self._ranked: dict[tuple[str, ...], list[str]] = {}
        self.needs_sitemap = needs_sitemap(home, self.links(home))
        self.required_pages = _count_required(home, self.links(home))

    def links(self, page: Page) -> list[SiteLink]:
        """Return the page's links, from a cache."""
        if page.url not in self._links:
            self._links[page.url] = links_of(page)
        return self._links[page.url]

    def matching(self, page: Page, terms: Terms) -> list[SiteLink]:
        """Return the page's links that name one of the terms, the best first."""
        if (page.url, terms) not in self._matches:
            self._matches[page.url, terms] = matching(self.links(page), terms)
        return self._matches[page.url, terms]

    def free_memory(self) -> None:
        """Drop the links, which cost less to parse again than to hold while a call waits."""
        self._links.clear()

    def can_read(self, link: SiteLink) -> bool:
        """Tell whether the link leads to a web page on the domain."""
        return is_within(link.host, self.domain) and not link.is_file

    def main_pages(self, pages: Pages) -> list[str]:
        """Return the URLs of the main pages, from the home page's links and then from theirs."""
        sources = [self.home]
        if self.sitemap and self.needs_sitemap:
            sources.append(self.sitemap)
        first_level = self._ranked_links_of(sources)
        if len(first_level) >= USUAL_PAGES:
            return first_level
        sources += filter(None, (page_at(url, pages) for url in first_level))
        return self._ranked_links_of(sources)

    def first_clicks(self, terms: SearchTerms, pages: Pages) -> list[str]:
        """Return the best page for each of the question's hints, and for its own words."""
        found = [self.page_for(hint, pages) for hint in terms.hints]
        if not terms.question.look_at:
            # "Software as a service" is no reason to read the terms of service.
            is_legal = has_any(searchable(terms.question.question), link_words("legal"))
            found.append(self._best_link(terms.own_words, [self.home], with_boilerplate=is_legal))
        return list(dict.fromkeys(filter(None, found)))

    def pointed_to(self, terms: SearchTerms, pages: Pages) -> list[str]:
        """Return the question's first clicks, and the best links onward from inner pages."""
        found = self.first_clicks(terms, pages)
        if not terms.question.look_at:
            inner_pages = list(pages.values())[1:]
            found.append(self._best_link(terms.own_words, inner_pages, with_boilerplate=False))
        for hint in terms.hints:
            if page := page_at(self.page_for(hint, pages), pages):
                found.append(
                    self._best_link(hint.words + hint.loose, [page], with_boilerplate=False)
                )
        return list(dict.fromkeys(filter(None, found)))

    def page_for(self, hint: PageHint, pages: Pages) -> str:
        """Return the best link for a hint from any page or the sitemap, or "" if none has one."""
        listed = [self.sitemap] if self.sitemap else []
        named = self._best_link(hint.words, [*pages.values(), *listed])
        return named or self._best_link(hint.loose, [self.home])

    def page_with_address(self, pages: Pages) -> str:
        """Return a legal page, which often has the only street address, if none was seen."""
        if any(topics()["contact"].is_shown_in(page.lines()) for page in pages.values()):
            return ""
        return self._legal_page(pages)

    def page_with_email(self, pages: Pages) -> str:
        """Return a legal page, which often has the only e-mail address, if none was seen."""
        lines = (line for page in pages.values() for line in page.lines())
        return "" if any("@" in line for line in lines) else self._legal_page(pages)

    def _legal_page(self, pages: Pages) -> str:
        listed = [self.sitemap] if self.sitemap else []
        return self._best_link(link_words("legal"), [*pages.values(), *listed])

    def urls_about(self, terms: SearchTerms, pages: Pages) -> list[str]:
        """Return the addresses that the question points to, with its job boards."""
        urls = self.pointed_to(terms, pages)
        if terms.is_about("jobs"):
            urls += [board.url for board in self.boards(pages)]
        return urls

    def pages_about(self, terms: SearchTerms, pages: Pages) -> list[Page]:
        """Return the pages that were read for the question, with its job boards."""
        return list(filter(None, (page_at(url, pages) for url in self.urls_about(terms, pages))))

    def required(self, pages: Pages) -> list[str]:
        """Return the main pages that must be read before silence can count."""
        return self.main_pages(pages)[: self.required_pages]

    def boards(self, pages: Pages, redirects: Iterable[str] = ()) -> list[Board]:
        """Return the company's job boards: those among the pages, and those that they lead to."""
        read = [url for url in pages if not is_on(url, self.domain)]
        return own_boards(self.domain, pages.values(), [*read, *redirects])

    def _ranked_links_of(self, sources: Sequence[Page]) -> list[str]:
        key = tuple(page.url for page in sources)
        if key not in self._ranked:
            self._ranked[key] = main_pages(self.home, [self.links(page) for page in sources])
        return self._ranked[key]

    def _best_link(
        self, terms: Terms, sources: Iterable[Page], *, with_boilerplate: bool = True
    ) -> str:
        """Return the best readable link for the terms on the first page that has one, or ""."""
        for page in sources:
            for link in self.matching(page, terms):
                is_wanted = with_boilerplate or not link.is_boilerplate
                if is_wanted and self.can_read(link) and link.key != identity(self.home.url):
                    return link.url
        return ""


def _count_required(home: Page, links: Sequence[SiteLink]) -> int:
    """Return how many main pages, beside the home page, must be read before silence can count."""
    menu = main_pages(home, [[link for link in links if link.area is Area.MENU]])
    about_and_contact = main_pages(home, [links])[:2]
    count = len(set(map(identity, menu + about_and_contact)))
    return max(count, _FEWEST_REQUIRED) if count <= _LONGEST_MENU else _FEWEST_REQUIRED


def page_at(url: str, pages: Pages) -> Page | None:
    """Return the page that was asked for at this address, or that ended there."""
    wanted = identity(url)
    for asked, page in pages.items():
        if wanted in (identity(asked), identity(page.url)):
            return page
    return None
