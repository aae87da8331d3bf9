"""Reads the list of pages that a site publishes for search engines."""

import html
import re
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import NamedTuple

from leadfleet.records.codes import Failure
from leadfleet.records.page import Link
from leadfleet.worker.fetch.scope import Url, web_url

MAX_BYTES = 2_000_000
_MAX_FILES = 3
_MAX_LINKS = 1000
_LOCATION = re.compile(r"<loc>\s*(?:<!\[CDATA\[)?([^<\]\s]{1,500})")
_OF_ARTICLES = re.compile(r"post|blog|news|product|tag|categor|author|image|video|collection")


class SitemapLinks(NamedTuple):
    links: tuple[Link, ...]
    cut: bool  # it may leave out pages other than articles and products


def listed_links(
    starts: Iterable[str], domain: str, download: Callable[[Url], bytes | Failure]
) -> SitemapLinks:
    """Return the pages that the first few files list, those nearest the home page first."""
    files = _on_domain(starts, domain)
    pages: list[Url] = []
    read: dict[Url, bool] = {}  # whether each was read whole
    while len(read) < _MAX_FILES:
        unread = [file for file in files if file not in read]
        if not unread:
            break
        file = min(unread, key=_is_of_articles)
        body = download(file)
        if isinstance(body, Failure):
            read[file] = body.is_gone
            continue
        body = _decompress(body)
        read[file] = len(body) < MAX_BYTES
        text = body.decode(errors="replace")
        found = _on_domain(map(html.unescape, _LOCATION.findall(text)), domain)
        if "<sitemapindex" in text:
            files += found
        else:
            pages += found

    pages = sorted(dict.fromkeys(pages), key=_distance)
    missed = [file for file in files if not read.get(file)] + pages[_MAX_LINKS:]
    links = tuple(Link("", str(url)) for url in pages[:_MAX_LINKS])
    return SitemapLinks(links, cut=not all(map(_is_of_articles, missed)))


def _is_of_articles(url: Url) -> bool:
    return bool(_OF_ARTICLES.search(url.target))


def _distance(url: Url) -> tuple[bool, int, int]:
    """Sort pages by their distance from the home page, with articles last."""
    depth = url.target.rstrip("/").count("/")
    return depth > 1 and _is_of_articles(url), depth, len(url.target)


def _on_domain(addresses: Iterable[str], domain: str) -> list[Url]:
    return [url for url in map(web_url, addresses) if url and url.within(domain)]


def _decompress(body: bytes) -> bytes:
    with suppress(zlib.error):  # a .xml.gz file
        return zlib.decompressobj(wbits=31).decompress(body, MAX_BYTES)
    return body
