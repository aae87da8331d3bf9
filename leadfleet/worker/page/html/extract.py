"""From HTML to a page: its title, description, visible text and links."""

from collections import defaultdict
from collections.abc import Mapping
from types import MappingProxyType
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
from leadfleet.worker.page.html.link_targets import Targets
from leadfleet.worker.page.html.testimonials import find_speakers
from leadfleet.worker.page.html.text_builder import Frame, Text
from leadfleet.worker.page.html.walk import Analysis
from leadfleet.worker.page.style.css import StyleSheet
from leadfleet.worker.page.style.styles import SCOPE, Styles, elements_named, names_on
from leadfleet.worker.page.style.visibility import HiddenElements

MAX_TEXT_CHARS = 200_000
MAX_LINKS = 600
# Parsing, and each look into an element, take time by the square of how deeply tags nest.
MAX_TAGS = 40_000
_CLOSER_LOOKS = 200
_SLIGHT_CHARS = 200
_DECORATIVE_SHEET = markup.pattern("decorative_sheet")
_FRAMEWORK_SHEET = markup.pattern("framework_sheet")
NO_SHEETS: Mapping[str, StyleSheet] = MappingProxyType({})


class Document(NamedTuple):
    """A page, with the clues to whether it is a real one and to what is missing from it."""

    page: Page
    html: str
    noscript: str
    frames: list[Frame]
    scripts: missing_content.Scripts
    forwards_to: str  # where a page that only forwards the visitor leads
    other_version: str  # the page in one language, for when this one has nothing to say
    is_a_choice_of_language: bool
    is_frameset: bool
    has_consent_dialog: bool
    linked_sheets: list[str]  # the addresses of the style sheets that may hide text

    def lacking(self, *unread: Unread) -> "Document":
        return self._replace(page=self.page.lacking(*unread))


def extract(
    html: str,
    url: str,
    sha256: str,
    *,
    cut: bool = False,
    sheets: Mapping[str, StyleSheet] = NO_SHEETS,
) -> Document:
    """Read a page. `sheets` are the linked style sheets that are at hand, by address."""
    if len(html) > 3 * MAX_TAGS and html.count("<") > MAX_TAGS:
        html, cut = "<".join(html.split("<", MAX_TAGS)[:MAX_TAGS]), True
    tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
    found = _by_tag(tree)
    if any(map(inner_documents.holds_one, (*found["template"], *found["iframe"]))):
        inner_documents.open_all(tree)
        found = _by_tag(tree)
    targets = Targets(url, next((base.attrs.sget("href") for base in found["base"]), ""))
    scripts = found["script"]
    applied, linked = _style_sheets(tree, targets, sheets)
    names = names_on(html)
    styles = Styles(tree, names, applied)
    hidden_elements = HiddenElements(
        tree,
        styles,
        has_scripts=" onclick=" in html
        or any("json" not in node.attrs.sget("type") for node in scripts),
        lacks_sheets=any(x not in sheets and not _FRAMEWORK_SHEET.search(x) for x in linked),
    )
    named_counters = {node.mem_id for node in elements_named(tree, names, counters.HINTS)}
    analysis = Analysis(styles, hidden_elements, find_speakers(tree, names), named_counters)
    text = _read(tree.body or tree.create_node("body"), analysis, targets)
    titles = (_text(title) for title in found["title"][:50] if not _is_in_a_picture(title))
    data = (node.text() for node in scripts if node.attrs.get("type") == "application/ld+json")

    links = list(
        dict.fromkeys([*text.links, *_hidden_links(text, targets), *_old_menus(tree, targets)])
    )
    page = Page(
        url=url,
        fetched_at=now(),
        sha256=sha256,
        title=escape_marks(max(titles, key=len, default=""))[:300],
        description=escape_marks(_description(found["meta"]))[:500],
        structured=facts_in(data),
        body=_capped(text.body),
        chrome=_capped(list(dict.fromkeys(text.chrome))),
        links=_main_links(links),
        cut=cut or sum(map(len, text.body + text.chrome)) > MAX_TEXT_CHARS,
        unread=missing_content.dead_ends(text.dead_ends)
        + missing_content.scripted_links(tree, links, url),
        loads=loads_in(tree, html, url),
    )
    # Doubtful text, such as a hidden "Loading", says nothing of what the page still lacks.
    certain = page.model_copy(update={"body": page.certain_body})
    subjects = placeholders.unanswered_subjects(certain)
    page = page.lacking(*placeholders.pictures(tree, certain))
    is_slight = sum(map(len, certain.body)) < 2 * _SLIGHT_CHARS
    is_a_choice = forwarding.offers_only_languages(certain)
    framed = (targets.url(node.attrs.sget("src")) for node in found["frame"])
    return Document(
        page,
        html,
        noscript=" ".join(map(_text, found["noscript"])) if is_slight else "",
        frames=[*text.frames, *(Frame(source, "") for source in framed if source)],
        scripts=missing_content.scripts_of(tree, scripts, text, certain, subjects),
        forwards_to=forwarding.forward_in(tree, found, certain),
        other_version=forwarding.other_version(tree, page, targets)
        if is_a_choice or not page.body
        else "",
        is_a_choice_of_language=is_a_choice,
        is_frameset=bool(found["frame"]),
        has_consent_dialog=text.has_consent_dialog,
        linked_sheets=linked,
    )


def _by_tag(tree: LexborHTMLParser) -> dict[str | None, list[LexborNode]]:
    """The elements that say something about the page, in one pass."""
    found = defaultdict(list)
    for node in tree.css("base, frame, iframe, meta, noscript, script, template, title"):
        found[node.tag].append(node)
    return found


def _style_sheets(
    tree: LexborHTMLParser, targets: Targets, fetched: Mapping[str, StyleSheet]
) -> tuple[list[tuple[StyleSheet, str]], list[str]]:
    """Return the sheets to apply, each with its scope, and the addresses of the linked ones."""
    applied: list[tuple[StyleSheet, str]] = []
    linked: list[str] = []

    def add(sheet: StyleSheet, base: Targets, media: str, scope: str = "") -> None:
        for reference in sheet.imports:
            add_linked(base.url(reference), media)
        applied.append((sheet.for_media(media), scope))

    def add_linked(url: str, media: str) -> None:
        if url and url not in linked and not _is_decorative(url):
            linked.append(url)
            if url in fetched:
                add(fetched[url], Targets(url, ""), media)

    for node in tree.css('style, link[rel="stylesheet" i], link[as=style][onload]'):
        # A sheet that loads in the background is for "print" until its handler has run.
        media = "all" if "onload" in node.attrs else node.attrs.sget("media").lower() or "all"
        if media == "print" or "disabled" in node.attrs or (node.parent or node).tag == "noscript":
            continue
        if node.tag == "style":
            add(StyleSheet(node.text()), targets, media, node.attrs.sget(SCOPE))
        else:
            add_linked(targets.url(node.attrs.sget("href") or "about:"), media)
    return applied, linked


def _is_decorative(sheet_url: str) -> bool:
    host, _, path = sheet_url.partition("//")[2].partition("/")
    return host.startswith(("fonts.", "use.")) or bool(_DECORATIVE_SHEET.search(path))


def _is_in_a_picture(title: LexborNode) -> bool:
    parent = title.parent
    return parent is not None and parent.tag not in ("head", "body", "div")


def _read(root: LexborNode, analysis: Analysis, targets: Targets) -> Text:
    text = Text(root, analysis, targets)
    # A script often reveals a hidden element that holds the whole page, and an unclosed <nav>
    # swallows all that follows it. So what holds most of the page is its content after all.
    size = sum(len(line) for line in text.body if MAYBE_HIDDEN not in line)
    hidden = (text.hidden + text.doubtful)[:_CLOSER_LOOKS]
    content = [n for n in hidden if size < _SLIGHT_CHARS and _is_whole_page(n, size)]
    if size < _SLIGHT_CHARS and sum(map(len, text.chrome)) > 2000:
        content += (
            menu for menu in text.menus[:_CLOSER_LOOKS] if menu.css_first("h1, main, p + p")
        )
    if not content:
        return text
    return Text(root, analysis._replace(content={node.mem_id for node in content}), targets)


def _is_whole_page(hidden: LexborNode, size_of_the_rest: int) -> bool:
    if hidden.tag == "main" or hidden.css_first("main, h1"):
        return True
    return len(_text(hidden)) > 2 * _SLIGHT_CHARS + 10 * size_of_the_rest


def _hidden_links(text: Text, targets: Targets) -> list[Link]:
    """List hidden links with no label, which is no evidence. They may be the one way on."""
    anchors = (anchor for node in text.hidden[:_CLOSER_LOOKS] for anchor in node.css("a[href]"))
    urls = ((anchor, targets.url(anchor.attrs.sget("href"))) for anchor in anchors)
    return [Link("", url, *text.areas.of(anchor)) for anchor, url in urls if url]


def _old_menus(tree: LexborHTMLParser, targets: Targets) -> list[Link]:
    """List the pages that an image map or a drop-down list leads to."""
    links = []
    for node in tree.css(
        'area[href], option[value*=".htm"], option[value*=".php"], option[value^="/"]'
    ):
        if url := targets.url(node.attrs.get("href") or node.attrs.sget("value")):
            label = escape_marks(tidy(node.attrs.get("alt") or node.text()))[:80]
            links.append(Link(label, url, Area.MENU if node.tag == "area" else Area.BODY))
    return links


def _main_links(links: list[Link]) -> tuple[Link, ...]:
    """Of too many, those with the shortest paths."""
    if len(links) <= MAX_LINKS:
        return tuple(links)
    kept = set(sorted(links, key=lambda link: (link.url.count("/"), len(link.url)))[:MAX_LINKS])
    return tuple(link for link in links if link in kept)


def _capped(lines: list[str]) -> tuple[str, ...]:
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
