"""What a visitor would read: text, with its menus, links, pictures and tables."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from leadfleet.config import markup
from leadfleet.records.clean_text import tidy
from leadfleet.records.page import Link
from leadfleet.worker.page.html import icons, table_text
from leadfleet.worker.page.html.link_areas import Areas
from leadfleet.worker.page.html.link_targets import Targets, href_of, looks_like_a_button
from leadfleet.worker.page.html.marks import BREAK, SWITCHES, finish, lines_of
from leadfleet.worker.page.html.walk import Analysis, Ending, Handlers, Open, Walk
from leadfleet.worker.page.style.styles import Attributes

_DROP_DOWN = markup.pattern("drop_down")
_ABOUT_SCRIPTS = re.compile(r"java\s?script|browser|\bjs\b", re.IGNORECASE)
_SHORT_LIST = 12


class Frame(NamedTuple):
    url: str
    title: str


class Text(Walk):
    """The result is in `body` and the lists beside it."""

    def __init__(self, root: LexborNode, analysis: Analysis, targets: Targets) -> None:
        super().__init__(analysis)
        self.areas = Areas()
        self.links: list[Link] = []
        self.frames: list[Frame] = []
        self.dead_ends: list[str] = []  # the labels of menu buttons that only a script answers
        self.menus: list[LexborNode] = []
        self._targets = targets
        self._chrome: list[str] = []
        self._tables = [table_text.TableText()]
        self._forms: list[str] = []
        self._in_link = self._holds_button = False
        self._walk(root, self._handlers())
        self.body, self.chrome = lines_of(self._pieces), lines_of(self._chrome)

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
            "img": self._picture,
            "svg": self._drawing,
            "input": self._input,
            "select": self._select,
            "iframe": self._frame,
            "embed": self._document,
            "object": self._document,
        }
        return Handlers(starts, leaves, self._picture)

    # Menus

    def _start_menu(self, opened: Open) -> Ending | None:
        if self._in_menu or opened.node.mem_id in self._analysis.content:
            return None
        self._in_menu = True
        return self._end_menu

    def _start_header(self, opened: Open) -> Ending | None:
        node = opened.node
        is_menu = not self._in_menu and not node.css_first("h1") and len(node.css("a")) >= 5
        return self._start_menu(opened) if is_menu else None

    def _start_list(self, opened: Open) -> Ending | None:
        if _DROP_DOWN.search(opened.attributes.get("class") or ""):
            return self._start_menu(opened) if len(opened.node.css("li")) > _SHORT_LIST else None
        return None

    def _end_menu(self, opened: Open) -> None:
        self._in_menu = False
        self._add_chrome(*self._take(opened))
        self.menus.append(opened.node)

    def _add_chrome(self, *pieces: str) -> None:
        self._chrome += (SWITCHES[self._annotations[-1]], *pieces, BREAK)

    def _select(self, node: LexborNode, _: Attributes) -> None:
        options = [text for option in node.css("option") if (text := tidy(option.text()))]
        if len(options) > _SHORT_LIST:
            self._add_chrome(", ".join(options))
        else:
            self._pieces += (BREAK, BREAK.join(options), BREAK)

    # Links and buttons

    def _start_link(self, _: Open) -> Ending | None:
        self._holds_button = self._in_link
        if self._in_link:
            return None
        self._in_link = True
        return self._end_link

    def _end_link(self, opened: Open) -> None:
        self._in_link = False
        node, attributes = opened.node, opened.attributes
        is_button = node.tag != "a"
        submits = is_button and self._forms and attributes.get("type") in (None, "submit")
        href = href_of(attributes, self._forms[-1] if submits else "")
        said = tidy(finish("".join(self._pieces[opened.start :]).replace(BREAK, " ")))
        label = (said or finish(icons.label_of(node, attributes)))[:80].rstrip()
        if not href:
            opens_a_menu = "aria-expanded" in attributes or "aria-haspopup" in attributes
            if self._in_menu and said and not (opens_a_menu or self._forms or self._in_doubt):
                self.dead_ends.append(label)
            return
        if not submits and (url := self._targets.url(href)):
            self.links.append(Link(label, url, *self.areas.of(node)))
        button = (
            is_button
            or self._holds_button
            or (not self._in_menu and looks_like_a_button(attributes))
        )
        if target := self._targets.shown_after(said, href, button=button):
            written = "".join(self._take(opened)).replace(BREAK, " ")
            self._pieces.append(f"{written.rstrip()}{target}{written[len(written.rstrip()) :]}")

    def _start_form(self, opened: Open) -> Ending:
        self._forms.append(opened.attributes.get("action") or "")
        return self._end_form

    def _end_form(self, _: Open) -> None:
        self._forms.pop()

    def _input(self, _: LexborNode, attributes: Attributes) -> None:
        if attributes.get("type") in ("submit", "button") and (value := attributes.get("value")):
            href = href_of(attributes, self._forms[-1] if self._forms else "")
            label = tidy(value)[:80]
            target = href and self._targets.shown_after(label, href, button=True)
            self._pieces += (BREAK, label, target, BREAK)

    # Pictures and frames

    def _picture(self, node: LexborNode, attributes: Attributes) -> None:
        if self._in_menu and node.tag != "img":
            return
        label = icons.label_of(node, attributes)
        if label and icons.is_yes_or_no(label):
            self._pieces.append(f" {label} ")
        elif mark := self._mark(node, attributes, label):
            self._pieces.append(f" {mark} ")
        elif label and (self._cells or node.tag == "img" or "logo" in label.lower()):
            self._pieces += () if icons.is_decoration(label) else (BREAK, label, BREAK)

    def _mark(self, node: LexborNode, attributes: Attributes, label: str) -> str:
        if self._cells:
            return icons.mark_drawn(node, attributes, label)
        if self._in_menu or self._in_link:
            return ""
        mark = icons.mark_drawn(node, attributes, label)
        # Elsewhere a cross often closes something, such as the answer to a question.
        is_meant = mark and (icons.is_in_an_item(node) or icons.names_a_mark(label))
        return mark if is_meant and not self._tail().rstrip(f"{BREAK} ").endswith("?") else ""

    def _drawing(self, node: LexborNode, attributes: Attributes) -> None:
        self._picture(node, attributes)
        for words in node.css("text") if node.text(strip=True) else ():
            self._pieces += (BREAK, words.text(separator=" "), BREAK)

    def _document(self, node: LexborNode, attributes: Attributes) -> None:
        source = attributes.get("src") or attributes.get("data") or ""
        if "pdf" in f"{source} {attributes.get('type')}".lower():
            self._frame(node, {**attributes, "src": source})

    def _frame(self, _: LexborNode, attributes: Attributes) -> None:
        url = self._targets.url(attributes.get("data-src") or attributes.get("src") or "about:")
        if url and not {attributes.get("width"), attributes.get("height")} & {"0", "1"}:
            self.frames.append(Frame(url, finish(tidy(attributes.get("title") or ""))[:80]))

    def _start_noscript(self, _: Open) -> Ending:
        return self._end_noscript

    def _end_noscript(self, opened: Open) -> None:
        said = self._said(opened)
        if len(said) < 400 and _ABOUT_SCRIPTS.search(said):
            self._take(opened)

    # Tables and lists

    def _start_table(self, _: Open) -> Ending:
        self._tables[-1].holds_a_table = True
        self._tables.append(table_text.TableText())
        return self._end_table

    def _end_table(self, _: Open) -> None:
        self._tables.pop()

    def _start_row(self, _: Open) -> Ending:
        self._tables[-1].holds_a_table = False
        return self._end_row

    def _end_row(self, opened: Open) -> None:
        if self._tables[-1].cells and (line := self._tables[-1].end_row()) is not None:
            self._pieces[opened.start :] = [line]

    def _start_cell(self, _: Open) -> Ending:
        self._cells += 1
        return self._end_cell

    def _end_cell(self, opened: Open) -> None:
        self._cells -= 1
        table, attributes = self._tables[-1], opened.attributes
        text = "" if table.holds_a_table else self._said(opened)
        if not (tidy(text) or table.holds_a_table):
            text = icons.in_an_empty_cell(opened.node)
        if text and self._end_annotation in opened.endings:  # the row is written from its cells
            outer, own = self._annotations[-2:]
            text = SWITCHES[own] + text + SWITCHES[outer]
        spans = (table_text.span(attributes.get(name)) for name in ("colspan", "rowspan"))
        table.cells.append(table_text.Cell(text, *spans))
