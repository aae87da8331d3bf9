"""Choosing a site's main pages from its structure. No question plays a part in it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import IntEnum, auto

from leadfleet.config.vocabulary import has_any, topics
from leadfleet.records.page import Area, Extent, Page
from leadfleet.worker.page.links import SiteLink

_LANGUAGE_CODE = (
    "(?:ar|bg|cn|cs|cz|da|de|el|en|eng|es|et|fi|fr|he|hi|hu|id|it|ja|jp|ko|kr|lt|lv|nb|nl|no|pl|pt"
    "|ro|ru|sk|sl|sv|th|tr|ua|uk|vi|zh)(?:[-_][a-z]{2,4})?"
)
_LANGUAGE = re.compile(
    rf"^[^/]*/({_LANGUAGE_CODE})(?:[/?]|$)|[?&](?:lang|language|locale|hl)=([a-z_-]+)",
    re.IGNORECASE,
)


class _Rank(IntEnum):
    MENU = auto()
    FOOTER = auto()
    SUBMENU = auto()
    BODY = auto()
    LIST_OF_ARTICLES = auto()


def needs_sitemap(home: Page, links: Sequence[SiteLink]) -> bool:
    """Tell whether the home page has no menu that leads to the rest of the site."""
    if any(part.extent is Extent.MENUS for part in home.unread):
        return True
    return not any(link.area is Area.MENU for link in _candidates(links, home))


def main_pages(home: Page, links_by_page: Iterable[Sequence[SiteLink]]) -> list[str]:
    """Return the addresses of the site's other pages, the most important first.

    All that one page of `links_by_page` leads to comes before what only a later one does.
    """
    chosen: dict[str, str] = {}
    for all_links in links_by_page:
        links = _candidates(all_links, home)
        for link in (*_about_and_contact(links), *_by_structure(links)):
            # With a query, a page that is chosen already only has a filter set or a form filled in.
            if link.key.partition("?")[0] not in chosen:
                chosen.setdefault(link.key, link.url)
    return list(chosen.values())


def _candidates(links: Sequence[SiteLink], home: Page) -> list[SiteLink]:
    """Return each of the site's own pages once, in one language, and with no boilerplate."""
    site = SiteLink.to(home.url)
    kept: dict[str, SiteLink] = {}
    for link in sorted(links, key=_rank):
        if link.host != site.host or link.key in (site.key, site.host):
            continue
        if link.is_file or link.is_article or link.is_boilerplate:
            continue
        kept.setdefault(link.key, link)

    # The site's own language is the one that most of its links are in.
    languages = Counter(map(_language, [site, *kept.values()]))
    ((own, _),) = languages.most_common(1)
    return [link for link in kept.values() if _language(link) in (own, "")]


def _language(link: SiteLink) -> str:
    found = _LANGUAGE.search(link.key)
    return (found[1] or found[2]).lower() if found else ""


def _about_and_contact(links: Sequence[SiteLink]) -> list[SiteLink]:
    found = []
    for name in ("about", "contact"):
        named = [link for link in links if has_any(link.words, topics()[name].words)]
        if named:
            found.append(min(named, key=lambda link: (len(link.path), len(link.words))))
    return found


def _by_structure(links: Sequence[SiteLink]) -> list[SiteLink]:
    """Put one page of each section before a second page of any, and menus before the rest."""
    # Folders that all the links share, such as /en/, are no section.
    shared = 0
    while _most_share_a_folder(links, shared):
        shared += 1

    taken: Counter[tuple[str, ...]] = Counter()
    order = {}
    for link in sorted(links, key=lambda link: (len(link.path), "?" in link.key, _rank(link))):
        section = link.path[: shared + 1]
        is_deep = len(link.path) > shared + 1
        order[link.key] = (taken[section], _rank(link), is_deep)
        taken[section] += 1
    return sorted(links, key=lambda link: order[link.key])


def _most_share_a_folder(links: Sequence[SiteLink], depth: int) -> bool:
    folders = Counter(link.path[depth] for link in links if len(link.path) > depth + 1)
    return any(count > 0.8 * len(links) for count in folders.values())


def _rank(link: SiteLink) -> _Rank:
    if link.is_named("articles"):
        return _Rank.LIST_OF_ARTICLES
    return _Rank[link.area.name]
