"""Builds the text that a visitor would read, with its menus, links, pictures and tables."""

from typing import NamedTuple

from selectolax.lexbor import LexborNode

from leadfleet.config import markup
from leadfleet.records.clean_text import tidy
from leadfleet.records.page import Link
from leadfleet.worker.page.html import icons, table_text
from leadfleet.worker.page.html.link_areas import AreaFinder
from leadfleet.worker.page.html.link_targets import LinkResolver, href_of, looks_like_a_button
from leadfleet.worker.page.html.marks import BREAK, SWITCHES, finish, lines_of
from leadfleet.worker.page.html.walk import Analysis, EndHandler, Handlers, OpenElement, Walk
from leadfleet.worker.page.style.styles import Attributes

_DROP_DOWN = markup.pattern("drop_down")
_ABOUT_SCRIPTS = markup.pattern("about_scripts")
_MAX_CONTENT_ITEMS = 12  # a longer drop-down list, such as one of countries, counts as a menu


class Frame(NamedTuple):
    """Identifies an embedded page or PDF."""

    url: str
    title: str


class TextBuilder(Walk):
    """Walks the tree when it is created, and keeps the results in its attributes.

    `body` holds the lines of the content, and `chrome` those of the menus, header and footer. A
    `_start_` method handles an opening tag, and may return the handler for its end.
    """

    def __init__(self, root: LexborNode, analysis: Analysis, resolver: LinkResolver) -> None:
        super().__init__(analysis)
        self.areas = AreaFinder(analysis.cache)
        self.links: list[Link] = []
        self.frames: list[Frame] = []
        self.scripted_buttons: list[str] = []  # the labels of menu buttons with no URL
        self.menus: list[LexborNode] = []
        self._resolver = resolver
        self._link_text = analysis.cache.cached(_link_text)
        self._chrome: list[str] = []
        self._tables = [table_text.TableText()]
        self._form_actions: list[str] = []
        self._in_link = False
        self._holds_button = False  # whether the open link has a button inside it
        self._walk(root, self._handlers())
        self.body = lines_of(self._pieces)
        self.chrome = lines_of(self._chrome)

    def _handlers(self) -> Handlers:
        starts = {
            "a": self._start_link,
            "button": self._start_link,
            "footer": self._start_menu,
            "form": self._start_form,
            "header": self._start_header,
            "nav": self._start_menu,
            "noscript": self._start_noscript,
            "table": self._start_table,
            "td": self._start_cell,
            "th": self._start_cell,
            "tr": self._start_row,
            "ul": self._start_list,
        }
        leaves = {
            "img": self._write_picture,
            "svg": self._write_svg,
            "input": self._write_input,
            "select": self._write_select,
            "iframe": self._record_frame,
            "embed": self._record_pdf,
            "object": self._record_pdf,
        }
        return Handlers(starts, leaves, self._write_picture)

    # Menus

    def _start_menu(self, element: OpenElement) -> EndHandler | None:
        if self._in_menu or element.node.mem_id in self._analysis.content:
            return None
        self._in_menu = True
        return self._end_menu

    def _start_header(self, element: OpenElement) -> EndHandler | None:
        node = element.node
        is_menu = not self._in_menu and not node.css_first("h1") and len(node.css("a")) >= 5
        return self._start_menu(element) if is_menu else None

    def _start_list(self, element: OpenElement) -> EndHandler | None:
        is_a_drop_down = _DROP_DOWN.search(element.attributes.get("class") or "")
        if is_a_drop_down and len(element.node.css("li")) > _MAX_CONTENT_ITEMS:
            return self._start_menu(element)
        return None

    def _end_menu(self, element: OpenElement) -> None:
        self._in_menu = False
        self._add_chrome(*self._pop_text(element))
        self.menus.append(element.node)

    def _add_chrome(self, *pieces: str) -> None:
        # A switch tells which annotation, such as "maybe hidden", holds for the text after it.
        self._chrome += (SWITCHES[self._annotations[-1]], *pieces, BREAK)

    def _write_select(self, node: LexborNode, _: Attributes) -> None:
        labels = (tidy(option.text()) for option in node.css("option"))
        options = [label for label in labels if label]
        if len(options) > _MAX_CONTENT_ITEMS:
            self._add_chrome(", ".join(options))
        else:
            self._pieces += (BREAK, BREAK.join(options), BREAK)

    # Links and buttons

    def _start_link(self, _: OpenElement) -> EndHandler | None:
        self._holds_button = self._in_link  # a link with a button inside is itself a button
        if self._in_link:
            return None
        self._in_link = True
        return self._end_link

    def _end_link(self, element: OpenElement) -> None:
        """Record a link or a button, and write its target after it where that is useful."""
        self._in_link = False
        node = element.node
        attributes = element.attributes
        is_button = node.tag != "a"
        submits = is_button and self._form_actions and attributes.get("type") in (None, "submit")
        href = href_of(attributes, self._form_actions[-1] if submits else "")
        text = self._link_text("".join(self._pieces[element.start :]))
        label = (text or finish(icons.label_of(node, attributes)))[:80].rstrip()
        if not href:
            if text and self._is_a_scripted_menu_item(attributes):
                self.scripted_buttons.append(label)
            return

        url = "" if submits else self._resolver.url(href)
        if url:
            self.links.append(Link(label, url, *self.areas.locate(node)))
        acts_as_button = (
            is_button
            or self._holds_button
            or (not self._in_menu and looks_like_a_button(attributes))
        )
        if suffix := self._resolver.target_suffix(text, href, button=acts_as_button):
            written = "".join(self._pop_text(element)).replace(BREAK, " ")
            words = written.rstrip()
            trailing_space = written[len(words) :]
            self._pieces.append(words + suffix + trailing_space)

    def _is_a_scripted_menu_item(self, attributes: Attributes) -> bool:
        """Tell whether a button with no URL may lead to content that only a script can show."""
        opens_a_submenu = "aria-expanded" in attributes or "aria-haspopup" in attributes
        return self._in_menu and not (opens_a_submenu or self._form_actions or self._maybe_hidden)

    def _start_form(self, element: OpenElement) -> EndHandler:
        self._form_actions.append(element.attributes.get("action") or "")
        return self._end_form

    def _end_form(self, _: OpenElement) -> None:
        self._form_actions.pop()

    def _write_input(self, _: LexborNode, attributes: Attributes) -> None:
        value = attributes.get("value")
        if not value or attributes.get("type") not in ("submit", "button"):
            return
        href = href_of(attributes, self._form_actions[-1] if self._form_actions else "")
        label = tidy(value)[:80]
        suffix = self._resolver.target_suffix(label, href, button=True) if href else ""
        self._pieces += (BREAK, label, suffix, BREAK)

    # Pictures and frames

    def _write_picture(self, node: LexborNode, attributes: Attributes) -> None:
        if self._in_menu and node.tag != "img":
            return
        label = icons.label_of(node, attributes)
        if label and icons.is_yes_or_no(label):
            self._pieces.append(f" {label} ")
        elif mark := self._tick_or_cross(node, attributes, label):
            self._pieces.append(f" {mark} ")
        elif label:
            is_content = self._cell_depth or node.tag == "img" or "logo" in label.lower()
            if is_content and not icons.is_decoration(label):
                self._pieces += (BREAK, label, BREAK)

    def _tick_or_cross(self, node: LexborNode, attributes: Attributes, label: str) -> str:
        """Return the tick or cross that a picture draws, if it means yes or no where it stands."""
        if self._cell_depth:
            return icons.tick_or_cross(node, attributes, label)
        if self._in_menu or self._in_link:
            return ""
        mark = icons.tick_or_cross(node, attributes, label)
        # Elsewhere a cross often closes something, such as the answer to a question.
        if not mark or not (icons.is_in_a_list_item(node) or icons.names_a_tick_or_cross(label)):
            return ""
        follows_a_question = self._tail().rstrip(f"{BREAK} ").endswith("?")
        return "" if follows_a_question else mark

    def _write_svg(self, node: LexborNode, attributes: Attributes) -> None:
        self._write_picture(node, attributes)
        if not node.text(strip=True):
            return
        for words in node.css("text"):
            self._pieces += (BREAK, words.text(separator=" "), BREAK)

    def _record_pdf(self, node: LexborNode, attributes: Attributes) -> None:
        source = attributes.get("src") or attributes.get("data") or ""
        if "pdf" in f"{source} {attributes.get('type')}".lower():
            self._record_frame(node, {**attributes, "src": source})

    def _record_frame(self, _: LexborNode, attributes: Attributes) -> None:
        url = self._resolver.url(attributes.get("data-src") or attributes.get("src") or "about:")
        is_a_pixel = attributes.get("width") in ("0", "1") or attributes.get("height") in ("0", "1")
        if url and not is_a_pixel:
            self.frames.append(Frame(url, finish(tidy(attributes.get("title") or ""))[:80]))

    def _start_noscript(self, _: OpenElement) -> EndHandler:
        return self._end_noscript

    def _end_noscript(self, element: OpenElement) -> None:
        """Drop a short notice that only asks for JavaScript."""
        text = self._text_of(element)
        if len(text) < 400 and _ABOUT_SCRIPTS.search(text):
            self._pop_text(element)

    # Tables

    def _start_table(self, _: OpenElement) -> EndHandler:
        self._tables[-1].holds_a_table = True
        self._tables.append(table_text.TableText())
        return self._end_table

    def _end_table(self, _: OpenElement) -> None:
        self._tables.pop()

    def _start_row(self, _: OpenElement) -> EndHandler:
        self._tables[-1].holds_a_table = False
        return self._end_row

    def _end_row(self, element: OpenElement) -> None:
        table = self._tables[-1]
        line = table.end_row() if table.cells else None
        if line is not None:
            self._pieces[element.start :] = [line]

    def _start_cell(self, _: OpenElement) -> EndHandler:
        self._cell_depth += 1
        return self._end_cell

    def _end_cell(self, element: OpenElement) -> None:
        self._cell_depth -= 1
        table = self._tables[-1]
        text = ""
        if not table.holds_a_table:
            text = self._text_of(element)
            if not tidy(text):
                text = icons.empty_cell_text(element.node)
        # The row is written from its cells' texts, so a cell's own annotation goes into its text.
        has_own_annotation = self._end_annotation in element.end_handlers
        if text and has_own_annotation:
            outer, own = self._annotations[-2:]
            text = SWITCHES[own] + text + SWITCHES[outer]
        columns = table_text.parse_span(element.attributes.get("colspan"))
        rows = table_text.parse_span(element.attributes.get("rowspan"))
        table.cells.append(table_text.Cell(text, columns, rows))


def _link_text(written: str) -> str:
    """Return what was written inside a link as one finished line."""
    return tidy(finish(written.replace(BREAK, " ")))
