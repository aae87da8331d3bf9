"""Detects the content that a visitor sees and that the page's HTML does not hold."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from leadfleet.config import markup
from leadfleet.config.vocabulary import has_any, searchable, sign, topics
from leadfleet.records.page import Extent, Link, Load, Page, Unread, Via
from leadfleet.worker.page.detect import placeholders, technology
from leadfleet.worker.page.detect.prices import has_price
from leadfleet.worker.page.html.text_builder import Frame, TextBuilder

THIN_CHARS = 300
_SHORT_CHARS = 1200
_MAX_ELEMENTS = 50
# What a widget can tell of, by the category of its tool.
_WIDGET_SUBJECTS = {"booking": "booking prices", "job_boards": "jobs"}

_MOUNT_POINTS = markup.selector("mount_point")
_MENU_NAME = markup.pattern("menu_placeholder")
_SPINNERS = markup.selector("spinner")
_BUNDLE = markup.case_sensitive_pattern("app_bundle")


class Scripts(NamedTuple):
    """Describes what a page's scripts would still add to it."""

    present: bool  # whether it has any that would run
    render_the_content: bool = False  # they write its main content
    have_an_empty_mount_point: bool = False
    are_awaited: bool = False  # the page says that it is loading, or could not
    have_only_headings: bool = False
    write_the_menus: bool = False
    placeholders: tuple[str, ...] = ()  # the names of empty elements meant for prices or jobs

    @property
    def needed(self) -> bool:
        """Tell whether the scripts must run for the page to show its content."""
        return self.present and (self.render_the_content or bool(self.placeholders))


def scripts_of(
    tree: LexborHTMLParser,
    scripts: Sequence[LexborNode],
    text: TextBuilder,
    page: Page,
    subjects: Sequence[str],
) -> Scripts:
    """Work out what the page's scripts would still add to it.

    `subjects` are those that the page announces, from `placeholders.unanswered_subjects`.
    """
    present = any("json" not in (node.attrs.get("type") or "") for node in scripts)
    size = sum(map(len, page.body))
    unfilled = placeholders.left_to_scripts(tree, text.empty, page, subjects) if scripts else ()
    write_the_menus = present and _lacks_menus(text, scripts)
    if size > _SHORT_CHARS:
        return Scripts(present, write_the_menus=write_the_menus, placeholders=unfilled)

    mount_points = tree.css(_MOUNT_POINTS)[:_MAX_ELEMENTS]
    is_unmounted = present and any(map(placeholders.is_empty, mount_points))
    is_streamed = tree.css_first('[hidden][id*="S:"]') is not None  # React has sent the content
    if (has_price(" ".join(page.body)) or is_streamed) and not is_unmounted:
        return Scripts(present, write_the_menus=write_the_menus)

    is_thin = present and size < THIN_CHARS
    are_awaited = _says_loading_or_failed(page, size)
    has_only_headings = is_thin and _has_only_headings(tree, page)
    # Text that an app replaces when it starts, left there for search engines.
    is_fallback = bool(present and mount_points and not page.links and _loads_a_bundle(scripts))
    render_the_content = (
        are_awaited
        or has_only_headings
        or is_fallback
        or (is_unmounted and size < 2 * THIN_CHARS)
        or (is_thin and _has_an_empty_container(tree))
    )
    return Scripts(
        present,
        render_the_content=render_the_content,
        have_an_empty_mount_point=is_unmounted,
        are_awaited=are_awaited,
        have_only_headings=has_only_headings,
        write_the_menus=write_the_menus,
        placeholders=unfilled,
    )


def _says_loading_or_failed(page: Page, size: int) -> bool:
    if size < 2 * THIN_CHARS and any(map(sign("waiting").search, page.body)):
        return True
    has_little_else = size < THIN_CHARS or len(page.links) < 4
    return has_little_else and any(map(sign("failed_to_load").search, page.body[:6]))


def unread_without_scripts(scripts: Scripts) -> list[Unread]:
    """Return the parts that stay unread if the scripts have not run, or have not finished."""
    if scripts.render_the_content:
        return [Unread(Extent.PAGE, "content that comes by script")]
    parts = [
        Unread(Extent.PART, "a part that comes by script", name) for name in scripts.placeholders
    ]
    if scripts.write_the_menus:
        parts.append(Unread(Extent.MENUS, "a menu that comes by script"))
    return parts


def _lacks_menus(text: TextBuilder, scripts: Sequence[LexborNode]) -> bool:
    """Tell whether a script seems to insert the menu, which small sites often keep in one file."""
    names = [node.id or node.tag or "" for node in text.empty]
    if not text.links:
        names += (PurePosixPath(script.attrs.sget("src")).stem for script in scripts)
    return len(text.chrome) < 3 and any(map(_MENU_NAME.fullmatch, names))


def unread_in_frame(frame: Frame, page: Page) -> list[Unread]:
    """Return what is missed when a frame is not read. One of no known kind may hold anything."""
    address = frame.url.partition("?")[0][:150]
    what = f"the frame {address}"
    last_part = address.lower().rstrip("/").rpartition("/")[2]
    if not placeholders.PLACEHOLDER_NAME.fullmatch(last_part):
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


def scripted_buttons(labels: Sequence[str]) -> tuple[Unread, ...]:
    """Return an unread part for each menu button that only a script can follow."""
    distinct = list(dict.fromkeys(labels))[:_MAX_ELEMENTS]
    return tuple(
        Unread(Extent.CONTROL, f'what the button "{label}" opens', label) for label in distinct
    )


def scripted_links(tree: LexborHTMLParser, links: Sequence[Link], url: str) -> tuple[Unread, ...]:
    """Return the menu as unread if most of the page's links are ones that only a script follows."""
    host = url.split("/")[2]
    ordinary = {link.url for link in links if host in link.url} - {url}
    scripted = {node.attrs.sget("href") for node in tree.css("a[href^=javascript]")}
    if len(scripted) >= max(len(ordinary), 2):
        return (Unread(Extent.MENUS, "a menu that only a script can follow"),)
    return ()


def _has_only_headings(tree: LexborHTMLParser, page: Page) -> bool:
    text_bytes = sum(len(line.encode()) for line in page.body)
    if text_bytes < 20 and not page.links:
        return True
    heading_chars = sum(len(node.text()) for node in tree.css("h1, h2, h3")[:_MAX_ELEMENTS])
    if sum(map(len, page.body)) > heading_chars:
        return False
    is_a_gallery = len(tree.css(placeholders.PICTURES)) > 1
    return not (is_a_gallery or tree.css_first("input, iframe, frame"))


def _has_an_empty_container(tree: LexborHTMLParser) -> bool:
    containers = tree.css(f"main div[id], main section[id], {_SPINNERS}")[:_MAX_ELEMENTS]
    for node in containers:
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
