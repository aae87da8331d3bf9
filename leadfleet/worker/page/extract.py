"""From HTML to a page: its title, description, visible text and links."""

import re
from itertools import islice
from typing import NamedTuple
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode

from leadfleet.records.base import now
from leadfleet.records.page import Link, Page
from leadfleet.records.text import tidy
from leadfleet.worker.page.interests import has_price
from leadfleet.worker.page.structured import facts_in

MAX_TEXT_CHARS = 200_000
MAX_LINKS = 600
# Parsing, and each look into an element, take time by the square of how deeply tags nest.
MAX_TAGS = 40_000
_CLOSER_LOOKS = 200
_BREAK = "\ue000"  # a private-use character: unlike a newline, it is not in the page's own text

_NEVER_SEEN = ["script", "style", "noscript", "template", "svg", "iframe", "object", "datalist"]
_HIDDEN = '[hidden], [style*="display:none"], [style*="display: none"]'
_HIDES = re.compile(r"display: ?none")
_MAX_TABS = 8
_DECORATION = re.compile(r"\b(icon|arrow|image|illustration|background)\b", re.IGNORECASE)
_CHROME = "header, nav, footer, [role=navigation], [role=contentinfo]"
_BLOCKS = (
    "address, article, aside, blockquote, br, button, dd, details, div, dl, dt, fieldset, "
    "figcaption, footer, form, h1, h2, h3, h4, h5, h6, header, hr, label, legend, li, main, nav, "
    "option, p, pre, section, summary, table, td, th, tr, ul"
)
_MOUNT_POINTS = "#root, #app, #__next, #__nuxt, #___gatsby, #q-app, app-root"
_PLAIN_HREF = re.compile(r"(?!.*/\.)((?:https?://[\w.-]+/|/(?!/))[^\s#\\]*)(?:#.*)?", re.ASCII)
_REFRESH = re.compile(r"\s*\d+\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)


class Document(NamedTuple):
    """A page, with the clues to whether it is a real one."""

    page: Page
    html: str
    noscript: str
    has_scripts: bool
    has_empty_mount_point: bool
    refresh: str  # where a page that only forwards the reader leads


def extract(html: str, url: str, sha256: str, *, cut: bool = False) -> Document:
    if html.count("<") > MAX_TAGS:
        html, cut = "<".join(html.split("<", MAX_TAGS)[:MAX_TAGS]), True
    tree = LexborHTMLParser(html)
    title = _text(tree.css_first("title:not(svg title)"))[:300]
    description = _meta(tree, 'meta[name="description" i]', 'meta[property="og:description"]')
    structured = facts_in(node.text() for node in tree.css('script[type="application/ld+json"]'))
    refresh = _REFRESH.match(_meta(tree, 'meta[http-equiv="refresh" i]:not(noscript *)'))
    noscript = " ".join(_text(node) for node in tree.css("noscript"))
    has_scripts = tree.css_first("script") is not None

    tree.strip_tags(_NEVER_SEEN, recursive=True)
    links = _links(tree, url)
    has_empty_mount_point = any(not _text(node) for node in tree.css(_MOUNT_POINTS)[:_CLOSER_LOOKS])
    body, chrome = _visible_text(tree.body) if tree.body else ([], [])

    size = sum(map(len, body + chrome))
    page = Page(
        url=url,
        fetched_at=now(),
        sha256=sha256,
        title=title,
        description=description[:500],
        structured=structured,
        body=_capped(body),
        chrome=_capped(list(dict.fromkeys(chrome))),
        links=links,
        cut=cut or size > MAX_TEXT_CHARS,
    )
    forwards_to = refresh[1] if refresh and size < 300 else ""
    return Document(page, html, noscript, has_scripts, has_empty_mount_point, forwards_to)


def _visible_text(body: LexborNode) -> tuple[list[str], list[str]]:
    for node in body.css("img[alt], input[type=submit][value]"):  # badges, logos and buttons
        label = node.attrs.get("alt" if node.tag == "img" else "value")
        if label and not _DECORATION.search(label):
            node.insert_after(f"{_BREAK}{label[:80]}{_BREAK}")
    for node in body.css(_BLOCKS):
        node.insert_before(_BREAK)
        node.insert_after(_BREAK)

    # A script often reveals a hidden element that holds the whole page, and an unclosed <nav>
    # swallows all that follows it. So what holds most of the page is left where it is.
    most = _weight(body) * 0.7
    hidden = enumerate(body.css(_HIDDEN))
    _take_out([node for n, node in hidden if n > _CLOSER_LOOKS or not _is_price_tab(node)], most)
    menus = [
        node for node in body.css(_CHROME)[:_CLOSER_LOOKS] if node.tag != "header" or _is_menu(node)
    ]
    chrome = _take_out(menus, max(most, 2000))
    return _lines(body), chrome


def _is_price_tab(hidden: LexborNode) -> bool:
    """Monthly prices are often one click behind yearly ones."""
    if not has_price(hidden.text()) or hidden.parent is None:
        return False
    siblings = islice(hidden.parent.iter(), _MAX_TABS)
    shown = (node for node in siblings if not _HIDES.search(node.attrs.get("style") or ""))
    return any("hidden" not in node.attrs and has_price(node.text()) for node in shown)


def _is_menu(header: LexborNode) -> bool:
    return len(header.css("a")) >= 5 and header.css_first("h1") is None


def _take_out(nodes: list[LexborNode], most: float) -> list[str]:
    lines = []
    # Inner ones first, so that none is used once removed. A node may match several selectors.
    for node in reversed({node.mem_id: node for node in nodes}.values()):
        if node.tag != "body" and _weight(node) <= most:
            lines.append(_lines(node))
            node.decompose()
    return [line for part in reversed(lines) for line in part]


def _weight(node: LexborNode) -> int:
    text = node.text()
    return len(text) - text.count(" ") - text.count("\n") - text.count("\t")


def _lines(node: LexborNode) -> list[str]:
    return list(filter(None, map(str.strip, tidy(node.text(separator=" ")).split(_BREAK))))


def _capped(lines: list[str]) -> tuple[str, ...]:
    return tuple("\n".join(lines)[:MAX_TEXT_CHARS].split("\n")) if lines else ()


def _links(tree: LexborHTMLParser, url: str) -> tuple[Link, ...]:
    base_tag = tree.css_first("base[href]")
    base = _joined(url, base_tag.attrs.sget("href")) if base_tag else url
    root = _joined(base, "/")[:-1]
    anchors = tree.css("a[href]")
    if len(anchors) > MAX_LINKS:  # menus come first and footers last
        del anchors[MAX_LINKS // 2 : -MAX_LINKS // 2]

    links: dict[Link, None] = {}
    for anchor in anchors:
        href = anchor.attrs.sget("href")
        if plain := _PLAIN_HREF.fullmatch(href):  # as most are, and urljoin is slow
            target = plain[1] if href[0] == "h" else root + plain[1]
        else:
            target = _joined(base, href)
        if target.startswith(("http://", "https://")):
            links[Link(_label(anchor), target[:2000])] = None
    return tuple(links)


def _label(anchor: LexborNode) -> str:
    if text := _text(anchor):
        return text[:80]
    label = anchor.attrs.get("aria-label") or anchor.attrs.get("title")
    if not label and (image := anchor.css_first("img[alt]")):
        label = image.attrs.get("alt")
    return tidy(label or "")[:80]


def _joined(base: str, href: str) -> str:
    try:
        return urljoin(base, href.strip()).partition("#")[0]
    except ValueError:
        return ""


def _meta(tree: LexborHTMLParser, *selectors: str) -> str:
    contents = (node.attrs.get("content") for s in selectors for node in tree.css(s))
    return tidy(next(filter(None, contents), ""))


def _text(node: LexborNode | None) -> str:
    return tidy(node.text(separator=" ")) if node else ""
