"""Parses a page's links, and ranks them by how well they match a question's search terms."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, Self
from urllib.parse import unquote

from leadfleet.config import markup
from leadfleet.config.data_files import read_table
from leadfleet.config.vocabulary import Terms, finder, has_any, link_names, link_words, searchable
from leadfleet.records.page import Area, Page
from leadfleet.worker.fetch.scope import identity, web_url

_DOCUMENT = markup.pattern("document_extension")
_OTHER_FILE = markup.case_sensitive_pattern("other_file_extension")
_PAGE_ENDING = re.compile(r"\.(?:html?|php|aspx?|jsp)$")
_DATED = re.compile(r"\b20\d\d/\d\d\b")
_LANGUAGE_CODES = "|".join(read_table("links.toml")["languages"].split())
LANGUAGE_CODE = f"(?:{_LANGUAGE_CODES})(?:[-_][a-z]{{2,4}})?"
_LANGUAGE = re.compile(
    rf"^({LANGUAGE_CODE})\."  # a subdomain
    rf"|^[^/]*/({LANGUAGE_CODE})(?:[/?]|$)"  # the first folder
    r"|[?&](?:lang|language|locale|hl)=([a-z_-]+)",
    re.IGNORECASE,
)
_MIN_SCORE = 1.5


class SiteLink(NamedTuple):
    """Holds a link, split into the parts by which it is ranked."""

    url: str
    label: str
    area: Area
    submenu: int
    key: str  # the same for every spelling of the address
    host: str
    path: tuple[str, ...]
    label_words: str  # as `searchable` gives them
    address: str  # the words of its subdomain and its path, likewise
    path_words: tuple[str, ...]  # those of each part of its path
    words: str  # those of its label and its address

    @classmethod
    def to(cls, url: str, label: str = "", area: Area = Area.BODY, submenu: int = 0) -> Self:
        """Build the link that leads to `url`."""
        key = identity(url)
        host, *path = unquote(key.partition("?")[0]).replace("#", "/").split("/")
        path = [_PAGE_ENDING.sub("", part) for part in path if part]
        subdomains = host.split(".")[:-2]
        label_words = searchable(label)
        address = searchable(" ".join([*subdomains, *path]))
        return cls(
            url,
            label,
            area,
            submenu,
            key,
            host,
            tuple(path),
            label_words,
            address,
            path_words=tuple(map(searchable, path)),
            words=label_words + address,
        )

    @property
    def is_in_a_menu(self) -> bool:
        return self.area in (Area.MENU, Area.SUBMENU)

    @property
    def language(self) -> str:
        """Return the language that its address names, or "" if none."""
        found = _LANGUAGE.search(self.key)
        if not found:
            return ""
        subdomain, folder, parameter = found.groups()
        if folder and self.label.startswith(f"{folder.upper()} "):
            return ""  # /it may be "IT services"
        return (subdomain or folder or parameter).lower()

    @property
    def is_document(self) -> bool:
        """Tell whether it leads to a file that a visitor would read, such as a PDF or a scan."""
        return bool(self.path and _DOCUMENT.search(self.path[-1]))

    @property
    def is_file(self) -> bool:
        """Tell whether it leads to any kind of file, and not to a web page."""
        return self.is_document or bool(self.path and _OTHER_FILE.search(self.path[-1]))

    @property
    def is_article(self) -> bool:
        """Tell whether it leads into a blog or the like, going by its folders."""
        folders = self.path[:-1]
        is_dated = _DATED.search("/".join(folders)) is not None
        return is_dated or not link_names("articles").isdisjoint(self.path_words[:-1])

    @property
    def is_boilerplate(self) -> bool:
        """Tell whether it leads to legal text, or to a visitor's account."""
        if self.is_named("account") or self.is_named("legal"):
            return True
        target = searchable(self.key.partition("/")[2])  # with its query
        if has_any(self.words + target, link_words("sign_in")):
            return True
        is_small_print = (
            has_any(self.words, link_words(kind)) for kind in ("legal", "small_print")
        )
        return not self.is_in_a_menu and any(is_small_print)

    def is_named(self, kind: str) -> bool:
        """Tell whether its whole label, or a whole part of its path, is a `kind` in links.toml."""
        return not link_names(kind).isdisjoint([self.label_words, *self.path_words])


def links_of(page: Page) -> list[SiteLink]:
    """Return the page's links to other web pages and files."""
    links = []
    for label, address, area, submenu in page.links:
        url = web_url(address)
        if url and url.identity != identity(page.url):
            links.append(SiteLink.to(str(url), label, area, submenu))
    return links


def matching(links: Sequence[SiteLink], terms: Terms) -> list[SiteLink]:
    """Return the links that name one of the terms, the best first."""
    has_a_term = finder(terms)
    scored = [(_score(link, has_a_term), link) for link in links if has_a_term(link.words)]
    scored.sort(key=lambda pair: -pair[0])
    return [link for score, link in scored if score >= _MIN_SCORE]


def _score(link: SiteLink, has_a_term: Callable[[str], bool]) -> float:
    in_label = has_a_term(link.label_words)
    in_address = has_a_term(link.address)
    if not (in_label or in_address) or has_any(link.words, link_words("mailings")):
        return 0
    if link.is_document:
        return 3  # files are kept in deep folders, which say nothing about them

    # A whole card may be the link, and then its words say little. So does a long address.
    score = 0.0
    if in_label:
        score += max(3 - 0.3 * max(len(link.label_words.split()) - 4, 0), 0)
    if in_address:
        score += 3
    score -= 0.3 * max(len(link.address.split()) - 2, 0)
    if link.is_article:
        score -= 4
    return score
