"""Parses HTML into a page: its title, description, visible text and links."""

from collections import defaultdict
from typing import NamedTuple

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from leadfleet.config import markup
from leadfleet.records.base import now
from leadfleet.records.clean_text import tidy
from leadfleet.records.page import MAYBE_HIDDEN, Area, Link, Page, Unread, escape_marks
from leadfleet.worker.page.detect import forwarding, missing_content, placeholders
from leadfleet.worker.page.detect.loads import loads_in
from leadfleet.worker.page.html import counters, inner_documents
from leadfleet.worker.page.html.json_ld import facts_in
from leadfleet.worker.page.html.link_targets import LinkResolver
from leadfleet.worker.page.html.testimonials import find_third_party_text
from leadfleet.worker.page.html.text_builder import Frame, TextBuilder
from leadfleet.worker.page.html.walk import Analysis
from leadfleet.worker.page.site_cache import SiteCache
from leadfleet.worker.page.style.css import StyleSheet
from leadfleet.worker.page.style.styles import SCOPE, Styles, classes_and_ids, elements_named
from leadfleet.worker.page.style.visibility import HiddenElements

MAX_TEXT_CHARS = 200_000
MAX_LINKS = 600
# Parsing and subtree scans take time that is quadratic in how deeply tags nest.
MAX_TAGS = 40_000
_MAX_SUBTREE_SCANS = 200
_SHORT_TEXT_CHARS = 200
_DECORATIVE_SHEET = markup.pattern("decorative_sheet")
_FRAMEWORK_SHEET = markup.filtered_pattern("framework_sheet")


class Document(NamedTuple):
    """Holds a page, and the evidence of whether it is a real one and of what it lacks."""

    page: Page
    html: str
    noscript: str  # the text of its <noscript> elements, if it has little other text
    frames: list[Frame]
    scripts: missing_content.Scripts
    forwards_to: str  # where a page that only forwards the visitor leads
    preferred_language_url: str  # the page in one language, for when this one has nothing to say
    is_a_choice_of_language: bool
    is_frameset: bool
    has_consent_dialog: bool
    linked_sheets: list[str]  # the addresses of the style sheets that may hide text

    def with_unread(self, *unread: Unread) -> "Document":
        """Return a copy whose page lists these parts as unread too."""
        return self._replace(page=self.page.with_unread(*unread))


def extract(
    html: str,
    url: str,
    sha256: str,
    *,
    cut: bool = False,
    cache: SiteCache | None = None,
) -> Document:
    """Parse HTML, and return what a visitor would see of it.

    `cut` says that the HTML is truncated. `cache` is shared by the pages of one site, and holds
    the linked style sheets that have been fetched so far.
    """
    cache = cache or SiteCache()
    if len(html) > 3 * MAX_TAGS and html.count("<") > MAX_TAGS:
        html = "<".join(html.split("<", MAX_TAGS)[:MAX_TAGS])
        cut = True
    tree, by_tag = _parse(html)
    base_href = by_tag["base"][0].attrs.sget("href") if by_tag["base"] else ""
    resolver = LinkResolver(url, base_href, cache)
    applied_sheets, linked_sheets = _style_sheets(tree, resolver, cache)
    lacks_sheets = any(
        sheet_url not in cache.sheets and not _FRAMEWORK_SHEET.search(sheet_url)
        for sheet_url in linked_sheets
    )
    analysis = _analyse(
        tree, html, by_tag["script"], applied_sheets, cache, lacks_sheets=lacks_sheets
    )
    text = _build_text(tree.body or tree.create_node("body"), analysis, resolver)
    links = _all_links(tree, text, resolver)

    page = Page.model_construct(  # to validate would build each of the links again
        url=url,
        fetched_at=now(),
        sha256=sha256,
        title=escape_marks(_title(by_tag["title"]))[:300],
        description=escape_marks(_description(by_tag["meta"]))[:500],
        structured=cache.cached(facts_in)(_json_ld(by_tag["script"])),
        body=_truncate(text.body),
        chrome=_truncate(list(dict.fromkeys(text.chrome))),
        links=_limit_links(links),
        cut=cut or sum(map(len, text.body + text.chrome)) > MAX_TEXT_CHARS,
        unread=missing_content.scripted_buttons(text.scripted_buttons)
        + missing_content.scripted_links(tree, links, url),
        loads=loads_in(tree, html, url, cache),
    )
    cache.count_page(html)
    # Doubtful text, such as a hidden "Loading", says nothing of what the page still lacks.
    certain_page = page.model_copy(update={"body": page.certain_body})
    subjects = placeholders.unanswered_subjects(certain_page)
    page = page.with_unread(*placeholders.unread_pictures(tree, certain_page))
    has_little_text = sum(map(len, certain_page.body)) < 2 * _SHORT_TEXT_CHARS
    is_a_choice_of_language = forwarding.offers_only_languages(certain_page)
    preferred_language_url = ""
    if is_a_choice_of_language or not page.body:
        preferred_language_url = forwarding.preferred_language_url(tree, page, resolver)
    frame_urls = (resolver.url(node.attrs.sget("src")) for node in by_tag["frame"])
    return Document(
        page,
        html,
        noscript=" ".join(map(_text, by_tag["noscript"])) if has_little_text else "",
        frames=[*text.frames, *(Frame(frame_url, "") for frame_url in frame_urls if frame_url)],
        scripts=missing_content.scripts_of(tree, by_tag["script"], text, certain_page, subjects),
        forwards_to=forwarding.forward_target(tree, by_tag, certain_page),
        preferred_language_url=preferred_language_url,
        is_a_choice_of_language=is_a_choice_of_language,
        is_frameset=bool(by_tag["frame"]),
        has_consent_dialog=text.has_consent_dialog,
        linked_sheets=linked_sheets,
    )


def _parse(html: str) -> tuple[LexborHTMLParser, forwarding.ByTag]:
    """Return the tree, with shadow roots and srcdoc frames inlined, and its elements by tag."""
    tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
    by_tag = _elements_by_tag(tree)
    if any(map(inner_documents.is_container, (*by_tag["template"], *by_tag["iframe"]))):
        inner_documents.inline_all(tree)
        by_tag = _elements_by_tag(tree)
    return tree, by_tag


def _analyse(
    tree: LexborHTMLParser,
    html: str,
    scripts: list[LexborNode],
    sheets: list[tuple[StyleSheet, str]],
    cache: SiteCache,
    *,
    lacks_sheets: bool,
) -> Analysis:
    """Find the styled elements, testimonials and counters before the tree is walked."""
    names = classes_and_ids(html)
    styles = Styles(tree, names, sheets)
    has_scripts = " onclick=" in html or any(
        "json" not in script.attrs.sget("type") for script in scripts
    )
    hidden_elements = HiddenElements(
        tree, styles, has_scripts=has_scripts, lacks_sheets=lacks_sheets
    )
    named_counters = {node.mem_id for node in elements_named(tree, names, counters.HINTS)}
    third_party_text = find_third_party_text(tree, names)
    return Analysis(cache, styles, hidden_elements, third_party_text, named_counters)


def _elements_by_tag(tree: LexborHTMLParser) -> dict[str | None, list[LexborNode]]:
    """Group the elements that describe the page by their tag, in one pass."""
    by_tag = defaultdict(list)
    for node in tree.css("base, frame, iframe, meta, noscript, script, template, title"):
        by_tag[node.tag].append(node)
    return by_tag


def _style_sheets(
    tree: LexborHTMLParser, resolver: LinkResolver, cache: SiteCache
) -> tuple[list[tuple[StyleSheet, str]], list[str]]:
    """Return the sheets to apply, each with its scope, and the addresses of the linked ones."""
    applied: list[tuple[StyleSheet, str]] = []
    linked: list[str] = []

    def add(sheet: StyleSheet, base: LinkResolver, media: str, scope: str = "") -> None:
        for reference in sheet.imports:
            add_linked(base.url(reference), media)
        applied.append((sheet.for_media(media), scope))

    def add_linked(url: str, media: str) -> None:
        if url and url not in linked and not cache.cached(_is_decorative)(url):
            linked.append(url)
            if url in cache.sheets:
                add(cache.sheets[url], LinkResolver(url, "", cache), media)

    for node in tree.css('style, link[rel="stylesheet" i], link[as=style][onload]'):
        attributes = node.attributes
        media = (attributes.get("media") or "all").lower()
        if "onload" in attributes:
            media = "all"  # a sheet that loads in the background is "print" until its handler runs
        is_in_noscript = node.parent is not None and node.parent.tag == "noscript"
        if media == "print" or "disabled" in attributes or is_in_noscript:
            continue
        if node.tag == "style":
            add(cache.cached(StyleSheet)(node.text()), resolver, media, attributes.get(SCOPE) or "")
        else:
            add_linked(resolver.url(attributes.get("href") or "about:"), media)
    return applied, linked


def _is_decorative(sheet_url: str) -> bool:
    host, _, path = sheet_url.partition("//")[2].partition("/")
    return host.startswith(("fonts.", "use.")) or bool(_DECORATIVE_SHEET.search(path))


def _title(elements: list[LexborNode]) -> str:
    """Return the longest <title> that does not belong to an SVG picture."""
    titles = (_text(element) for element in elements[:50] if not _is_svg_title(element))
    return max(titles, key=len, default="")


def _is_svg_title(title: LexborNode) -> bool:
    parent = title.parent
    return parent is not None and parent.tag not in ("head", "body", "div")


def _json_ld(scripts: list[LexborNode]) -> tuple[str, ...]:
    return tuple(node.text() for node in scripts if node.attrs.get("type") == "application/ld+json")


def _build_text(root: LexborNode, analysis: Analysis, resolver: LinkResolver) -> TextBuilder:
    """Walk the tree, and walk it again if its content turns out to be hidden or in a menu."""
    text = TextBuilder(root, analysis, resolver)
    size = sum(len(line) for line in text.body if MAYBE_HIDDEN not in line)
    if size >= _SHORT_TEXT_CHARS:
        return text

    # A script often reveals a hidden element that holds the whole page, and an unclosed <nav>
    # swallows all that follows it. So what holds most of the page is its content after all.
    hidden = (text.hidden + text.doubtful)[:_MAX_SUBTREE_SCANS]
    content = [node for node in hidden if _is_whole_page(node, size)]
    if sum(map(len, text.chrome)) > 2000:
        menus = text.menus[:_MAX_SUBTREE_SCANS]
        content += [menu for menu in menus if menu.css_first("h1, main, p + p")]
    if not content:
        return text
    content_ids = {node.mem_id for node in content}
    return TextBuilder(root, analysis._replace(content=content_ids), resolver)


def _is_whole_page(hidden: LexborNode, size_of_the_rest: int) -> bool:
    if hidden.tag == "main" or hidden.css_first("main, h1"):
        return True
    return len(_text(hidden)) > 2 * _SHORT_TEXT_CHARS + 10 * size_of_the_rest


def _all_links(tree: LexborHTMLParser, text: TextBuilder, resolver: LinkResolver) -> list[Link]:
    links = text.links + _hidden_links(text, resolver) + _image_map_and_option_links(tree, resolver)
    return list(dict.fromkeys(links))


def _hidden_links(text: TextBuilder, resolver: LinkResolver) -> list[Link]:
    """List the hidden links, which may be the only way to the rest of the site.

    They get no label, since hidden text is not evidence.
    """
    links = []
    for node in text.hidden[:_MAX_SUBTREE_SCANS]:
        for anchor in node.css("a[href]"):
            if url := resolver.url(anchor.attrs.sget("href")):
                links.append(Link("", url, *text.areas.locate(anchor)))
    return links


def _image_map_and_option_links(tree: LexborHTMLParser, resolver: LinkResolver) -> list[Link]:
    """List the pages that an image map or a drop-down list leads to."""
    links = []
    for node in tree.css(
        'area[href], option[value*=".htm"], option[value*=".php"], option[value^="/"]'
    ):
        if url := resolver.url(node.attrs.get("href") or node.attrs.sget("value")):
            label = escape_marks(tidy(node.attrs.get("alt") or node.text()))[:80]
            links.append(Link(label, url, Area.MENU if node.tag == "area" else Area.BODY))
    return links


def _limit_links(links: list[Link]) -> tuple[Link, ...]:
    """Keep at most MAX_LINKS links, and prefer those with the shortest paths."""
    if len(links) <= MAX_LINKS:
        return tuple(links)
    kept = set(sorted(links, key=lambda link: (link.url.count("/"), len(link.url)))[:MAX_LINKS])
    return tuple(link for link in links if link in kept)


def _truncate(lines: list[str]) -> tuple[str, ...]:
    return tuple("\n".join(lines)[:MAX_TEXT_CHARS].split("\n")) if lines else ()


def _description(elements: list[LexborNode]) -> str:
    metas = [node.attributes for node in elements]
    for key, name in (("name", "description"), ("property", "og:description")):
        for meta in metas:
            if (meta.get(key) or "").lower() == name and (content := meta.get("content")):
                return tidy(content)
    return ""


def _text(node: LexborNode | None) -> str:
    return tidy(node.text(separator=" ")) if node else ""
