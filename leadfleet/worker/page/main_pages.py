"""Chooses a site's main pages from its link structure, whatever the questions are."""

from collections import Counter
from collections.abc import Sequence
from enum import IntEnum, auto

from leadfleet.config.data_files import read_table
from leadfleet.config.vocabulary import has_any, topics
from leadfleet.records.page import Area, Extent, Page
from leadfleet.worker.fetch.scope import is_within
from leadfleet.worker.page.links import SiteLink

_PLAIN_FOLDERS = frozenset(read_table("links.toml")["plain_folders"].split())


class _Rank(IntEnum):
    """Orders links by where they are on the page, the most important first."""

    MENU = auto()
    SUBMENU = auto()
    FOOTER = auto()
    BODY = auto()
    ARTICLES = auto()


def needs_sitemap(home: Page, links: Sequence[SiteLink]) -> bool:
    """Tell whether the home page has no menu that leads to the rest of the site."""
    if any(part.extent is Extent.MENUS for part in home.unread):
        return True
    return not any(link.is_in_a_menu for link in _candidates(links, home))


def main_pages(home: Page, links_by_page: Sequence[Sequence[SiteLink]]) -> list[str]:
    """Return the addresses of the site's other pages, the most important first.

    All that one page of `links_by_page` leads to comes before what only a later one does.
    """
    candidates = [_candidates(links, home) for links in links_by_page]
    first_links = next((links for links in candidates if links), [])
    language = _own_language(home, first_links)
    chosen: dict[str, str] = {}
    for all_links in candidates:
        links = [link for link in all_links if link.language in (language, "")]
        for link in (*_about_and_contact(links), *_by_structure(links)):
            # In a page's text, a query on a known page only sets a filter or fills in a form.
            is_a_variant = link.area is Area.BODY and link.key.partition("?")[0] in chosen
            if not is_a_variant:
                chosen.setdefault(link.key, link.url)
    return list(chosen.values())


def _candidates(links: Sequence[SiteLink], home: Page) -> list[SiteLink]:
    """Return each of the site's own pages once, with no files, articles or boilerplate."""
    site = SiteLink.to(home.url)
    kept: dict[str, SiteLink] = {}
    for link in sorted(links, key=_rank):
        is_own = is_within(link.host, site.host) and link.key not in (site.key, site.host)
        is_an_article = link.is_article and not link.is_in_a_menu
        if is_own and not (link.is_file or is_an_article or link.is_boilerplate):
            kept.setdefault(link.key, link)

    # A subdomain is part of the site if the menu says so, or if the site has nothing else.
    if any(link.host == site.host for link in kept.values()):
        return [link for link in kept.values() if link.host == site.host or link.is_in_a_menu]
    return list(kept.values())


def _own_language(home: Page, links: Sequence[SiteLink]) -> str:
    """Return the language that most of the links are in. In a tie, it is the home page's."""
    counts = Counter(link.language for link in links)
    home_language = SiteLink.to(home.url).language
    return max([home_language, *counts], key=counts.__getitem__)


def _about_and_contact(links: Sequence[SiteLink]) -> list[SiteLink]:
    """Return the shortest link to an "about" page and to a contact page, where there is one."""
    found = []
    for name in ("about", "contact"):
        named = [link for link in links if has_any(link.words, topics()[name].words)]
        if named:
            found.append(min(named, key=lambda link: (len(link.path), len(link.words))))
    return found


def _by_structure(links: Sequence[SiteLink]) -> list[SiteLink]:
    """Put one page of each section before a second page of any, and menus before the rest."""
    # Folders that nearly all the links share, such as /en/, are no section.
    shared_depth = 0
    while _most_share_a_folder(links, shared_depth):
        shared_depth += 1

    pages_in_section: Counter[object] = Counter()
    sort_keys = {}
    for link in sorted(links, key=lambda link: (len(link.path), "?" in link.key, _rank(link))):
        path = [part for part in link.path[shared_depth:] if part not in _PLAIN_FOLDERS]
        section: object = link.submenu or (link.host, *path[:1])
        if link.area is Area.MENU and "?" in link.key:
            section = link.key  # some sites name every page by a query
        sort_keys[link.key] = (pages_in_section[section], _rank(link), len(path) > 1)
        pages_in_section[section] += 1
    return sorted(links, key=lambda link: sort_keys[link.key])


def _most_share_a_folder(links: Sequence[SiteLink], depth: int) -> bool:
    folders = Counter(link.path[depth] for link in links if len(link.path) > depth + 1)
    return any(count > 0.8 * len(links) for count in folders.values())


def _rank(link: SiteLink) -> _Rank:
    return _Rank.ARTICLES if link.is_named("articles") else _Rank[link.area.name]
