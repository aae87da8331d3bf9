"""What a page shows its visitors that its HTML does not hold."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from leadfleet.config.vocabulary import has_any, searchable, sign, topics
from leadfleet.records.page import Extent, Link, Load, Page, Unread, Via
from leadfleet.worker.page.detect import placeholders, technology
from leadfleet.worker.page.detect.prices import has_price
from leadfleet.worker.page.html.text_builder import Frame, Text

THIN_CHARS = 300
_SHORT_CHARS = 1200
_MOST_LOOKED_AT = 50
# What a widget can tell of, by the category of its tool.
_WIDGET_SUBJECTS = {"booking": "booking prices", "job_boards": "jobs"}

_MOUNT_POINTS = "#root, #app, #__next, #__nuxt, #___gatsby, #q-app, #svelte, app-root"
_MENU_NAME = re.compile(
    r"([a-z]+-)?(nav|navbar|navigation|header|menu)([-_]?[a-z]+)?", re.IGNORECASE
)
_SPINNERS = "[aria-busy=true], [class*=skeleton i], [class*=spinner i], [class*=loading i]"
_BUNDLE = re.compile(r"(?:main|index|app|bundle)[\w.-]*\.m?js")


class Scripts(NamedTuple):
    """What a page's scripts are still to do."""

    present: bool  # whether it has any that would run
    are_the_page: bool = False  # its content is theirs to write
    have_an_empty_mount_point: bool = False
    are_awaited: bool = False  # the page says that it is loading, or could not
    have_only_headings: bool = False
    write_the_menus: bool = False
    slots: tuple[str, ...] = ()  # the names of empty elements that are meant for prices or jobs

    @property
    def needed(self) -> bool:
        return self.present and (self.are_the_page or bool(self.slots))


def scripts_of(
    tree: LexborHTMLParser,
    scripts: Sequence[LexborNode],
    text: Text,
    page: Page,
    subjects: Sequence[str],
) -> Scripts:
    present = any("json" not in (node.attrs.get("type") or "") for node in scripts)
    size = sum(map(len, page.body))
    places = placeholders.left_to_scripts(tree, text.empty, page, subjects) if scripts else ()
    plain = Scripts(present, write_the_menus=present and _lacks_menus(text, scripts))
    if size > _SHORT_CHARS:
        return plain._replace(slots=places)

    mount_points = tree.css(_MOUNT_POINTS)[:_MOST_LOOKED_AT]
    unmounted = present and any(map(placeholders.is_empty, mount_points))
    streamed = tree.css_first('[hidden][id*="S:"]') is not None
    if (has_price(" ".join(page.body)) or streamed) and not unmounted:
        return plain
    waits = size < 2 * THIN_CHARS and any(map(sign("waiting").search, page.body))
    has_failed = any(map(sign("failed_to_load").search, page.body[:6])) and (
        size < THIN_CHARS or len(page.links) < 4
    )
    is_thin = size < THIN_CHARS and present
    is_bare = is_thin and _has_only_headings(tree, page)
    # Text that an app replaces when it starts, left there for search engines.
    is_stand_in = bool(present and mount_points and not page.links and _loads_a_bundle(scripts))
    has_a_space = (unmounted and size < 2 * THIN_CHARS) or (is_thin and _keeps_a_space(tree))
    awaited = waits or has_failed
    are_the_page = awaited or is_bare or is_stand_in or has_a_space
    return Scripts(
        present, are_the_page, unmounted, awaited, is_bare, plain.write_the_menus, places
    )


def left_by(scripts: Scripts) -> list[Unread]:
    """What is missing when the scripts have not run, or have not done their work."""
    if scripts.are_the_page:
        return [Unread(Extent.PAGE, "content that comes by script")]
    parts = [Unread(Extent.PART, "a part that comes by script", name) for name in scripts.slots]
    return parts + [Unread(Extent.MENUS, "a menu that comes by script")] * scripts.write_the_menus


def _lacks_menus(text: Text, scripts: Sequence[LexborNode]) -> bool:
    """Small sites often keep their menu in one file, which a script puts into every page."""
    names = [node.id or node.tag or "" for node in text.empty]
    if not text.links:
        names += (PurePosixPath(script.attrs.sget("src")).stem for script in scripts)
    return len(text.chrome) < 3 and any(map(_MENU_NAME.fullmatch, names))


def in_frame(frame: Frame, page: Page) -> list[Unread]:
    """Return what is missed when a frame is not read. One of no known kind may hold anything."""
    address = frame.url.partition("?")[0][:150]
    what = f"the frame {address}"
    last_part = address.lower().rstrip("/").rpartition("/")[2]
    if not placeholders.NAME.fullmatch(last_part):
        if sign("harmless_frame").search(f"{frame.url}\n{frame.title}"):
            return []
        if sign("form_frame").search(frame.url):
            return [Unread(Extent.ITEM, what, f"booking {frame.title}")]
    for tool in technology.tools_in(Load(Via.CODE, frame.url), ""):
        if tool.category in _WIDGET_SUBJECTS:
            return [Unread(Extent.PART, what, _WIDGET_SUBJECTS[tool.category])]
    if has_any(searchable(f"{frame.title} {address}"), topics()["booking"].words):
        return [Unread(Extent.PART, what, _WIDGET_SUBJECTS["booking"])]
    is_the_page = sum(map(len, page.body)) < THIN_CHARS / 2
    return [Unread(Extent.PAGE if is_the_page else Extent.PART, what)]


def embeds_a_widget(page: Page, domain: str) -> bool:
    """Tell whether the page loads a tool for booking or jobs, which may be all that it holds."""
    tools = (tool for load in page.loads or () for tool in technology.tools_in(load, domain))
    return any(tool.category in _WIDGET_SUBJECTS for tool in tools)


def dead_ends(labels: Sequence[str]) -> tuple[Unread, ...]:
    distinct = list(dict.fromkeys(labels))[:_MOST_LOOKED_AT]
    return tuple(Unread(Extent.CONTROL, f'what the button "{x}" opens', x) for x in distinct)


def scripted_links(tree: LexborHTMLParser, links: Sequence[Link], url: str) -> tuple[Unread, ...]:
    """Return the menu as unread if most of the page's links are ones that only a script follows."""
    host = url.split("/")[2]
    ordinary = {link.url for link in links if host in link.url} - {url}
    scripted = {node.attrs.sget("href") for node in tree.css("a[href^=javascript]")}
    if len(scripted) >= max(len(ordinary), 2):
        return (Unread(Extent.MENUS, "a menu that only a script can follow"),)
    return ()


def _has_only_headings(tree: LexborHTMLParser, page: Page) -> bool:
    headings = sum(len(node.text()) for node in tree.css("h1, h2, h3")[:_MOST_LOOKED_AT])
    said = sum(len(line.encode()) for line in page.body)
    if said < 20 and not page.links:
        return True
    is_a_gallery = len(tree.css(placeholders.PICTURES)) > 1
    return sum(map(len, page.body)) <= headings and not (
        is_a_gallery or tree.css_first("input, iframe, frame")
    )


def _keeps_a_space(tree: LexborHTMLParser) -> bool:
    spaces = tree.css(f"main div[id], main section[id], {_SPINNERS}")[:_MOST_LOOKED_AT]
    for node in spaces:
        is_for_content = not sign("no_content").search(f"{node.id} {node.attrs.sget('class')}")
        if (
            is_for_content
            and placeholders.is_empty(node)
            and not node.css_first("img, input, iframe")
        ):
            return True
    return False


def _loads_a_bundle(scripts: Sequence[LexborNode]) -> bool:
    return any(_BUNDLE.search(node.attrs.get("src") or "") for node in scripts)
