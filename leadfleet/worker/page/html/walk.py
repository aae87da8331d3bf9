"""One walk over a page's elements. It skips what is hidden, and writes down the rest."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from leadfleet.records.page import struck_out
from leadfleet.worker.page.html import counters, element_kinds, icons, spacing
from leadfleet.worker.page.html.consent_dialogs import is_consent_dialog
from leadfleet.worker.page.html.element_kinds import ElementKind
from leadfleet.worker.page.html.link_targets import unscramble
from leadfleet.worker.page.html.marks import BREAK, SWITCHES, Annotation, protect
from leadfleet.worker.page.style.css import HIDING, Effect, Effects
from leadfleet.worker.page.style.styles import Attributes, Styles
from leadfleet.worker.page.style.visibility import HiddenElements, Visibility

_BLANK = f"{BREAK}{SWITCHES} \t\r\n\xa0"
_LOOK_BACK = 6


@dataclass(slots=True)
class Open:
    node: LexborNode
    attributes: Attributes
    start: int  # where its text begins among the pieces
    endings: list["Ending"]


Ending = Callable[[Open], None]


Leaf = Callable[[LexborNode, Attributes], None]


class Handlers(NamedTuple):
    starts: Mapping[str, Callable[[Open], Ending | None]]  # by tag
    leaves: Mapping[str, Leaf]  # for tags whose inside is not walked
    empty: Leaf  # for an <i> or a <span> with nothing in it, which may be an icon


class Analysis(NamedTuple):
    """What is known of a page before it is walked. Elements are given by their `mem_id`."""

    styles: Styles
    hidden_elements: HiddenElements
    speakers: Mapping[int, Annotation]
    counters: Collection[int]  # those that are named as one
    content: Collection[int] = ()  # read as the body, though they are hidden or are menus


class Walk:
    def __init__(self, analysis: Analysis) -> None:
        self.hidden: list[LexborNode] = []
        self.doubtful: list[LexborNode] = []
        self.empty: list[LexborNode] = []  # named elements with no text, which a script may fill
        self.has_consent_dialog = False
        self._analysis = analysis
        self._annotations = [Annotation.NONE]  # one for each annotated element that is open
        self._pieces: list[str] = []
        self._in_menu = self._in_struck = False
        self._cells = 0

    def _walk(self, root: LexborNode, handlers: Handlers) -> None:
        # The reader's hot path, so a plain element costs no call. It is a loop and not recursion,
        # since unclosed tags can nest thousands deep.
        pieces, write = self._pieces, self._pieces.append
        known = element_kinds.Known({*handlers.starts, *handlers.leaves})
        singled_out = {
            *self._analysis.styles.rules,
            *self._analysis.speakers,
            *self._analysis.counters,
        }
        is_untelling, unseen = element_kinds.TELLING_ATTRIBUTES.isdisjoint, element_kinds.UNSEEN
        parents: list[tuple[LexborNode, ElementKind, Open | None]] = [
            (root, element_kinds.BARE, None)
        ]
        touching: ElementKind | None = None  # an inline element that has just ended
        node = root.first_child
        while True:
            while node is None:
                node, touching, opened = parents.pop()
                while opened and opened.endings:
                    opened.endings.pop()(opened)
                if touching.is_block:
                    write(BREAK)
                    touching = None
                if node is root:
                    return
                node = node.next
            if (tag := node.tag) == "-text":
                text = node.text_content or ""
                if touching and touching.is_styled and text[:1].isalnum():
                    self._set_apart(node, element_kinds.BARE, element_kinds.BARE, touching)
                write(" " if text.isspace() else text)
                node, touching = node.next, None
                continue
            if tag is None or tag in unseen:
                node = node.next
                continue

            attributes, opened = node.attributes, None
            kind = known[tag, attributes.get("class"), attributes.get("style")]
            is_plain = kind.is_plain and (is_untelling(attributes) or known.is_plain(attributes))
            if not is_plain or node.mem_id in singled_out:
                if (opened := self._look_closely(node, tag, attributes)) is None:
                    node = node.next
                    continue
                tag = element_kinds.TAG_FOR_ROLE.get(attributes.get("role") or "", tag)
            child = node.first_child
            if kind.is_block:
                write(BREAK)
            elif pieces and pieces[-1][-1:] not in _BLANK:
                self._set_apart(node, kind, parents[-1][1], touching)
            if opened or kind.has_a_handler or child is None:
                opened, child = self._start(handlers, node, tag, attributes, opened, child)
            parents.append((node, kind, opened))
            node, touching = child, None

    def _start(
        self,
        handlers: Handlers,
        node: LexborNode,
        tag: str,
        attributes: Attributes,
        opened: Open | None,
        child: LexborNode | None,
    ) -> tuple[Open | None, LexborNode | None]:
        """What is to be done at the element's end, and the first node to read inside it."""
        if opened:
            opened.start = len(self._pieces)
        if tag in handlers.starts:
            opened = opened or Open(node, attributes, len(self._pieces), [])
            if ending := handlers.starts[tag](opened):
                opened.endings.append(ending)
        elif tag in handlers.leaves:
            handlers.leaves[tag](node, attributes)
            return opened, None
        elif child is None and attributes and tag in ("i", "span"):
            handlers.empty(node, attributes)
        return opened, child

    def _look_closely(self, node: LexborNode, tag: str, attributes: Attributes) -> Open | None:
        """Open an element that may need more than its text. None means that it is skipped."""
        effects = self._analysis.styles.effects(node, attributes)
        visibility = self._visibility(node, attributes, effects & HIDING)
        if visibility is Visibility.HIDDEN:
            self.hidden.append(node)
            return None
        if tag in element_kinds.BOXES and is_consent_dialog(node, attributes):
            self.has_consent_dialog = True
            return None
        if tag == "sup":
            self._pieces.append(spacing.before_superscript(self._tail(), node.text().strip()))
        if node.mem_id in self._analysis.counters or attributes.keys() & counters.ATTRIBUTES:
            counters.show_final_value(node, attributes)
        endings: list[Ending] = []
        if self._start_annotation(node, visibility):
            endings.append(self._end_annotation)
        if (Effect.STRUCK in effects or tag in element_kinds.STRUCK) and not self._in_struck:
            self._in_struck = True
            endings.append(self._end_struck)
        if (tag in element_kinds.BOXES or "-" in tag) and not (self._in_menu or self._in_doubt):
            endings.append(self._end_slot)
        if "data-cfemail" in attributes:
            endings.append(self._end_email)
        if attributes.get("role") == "row":
            self._pieces.append(BREAK)
        return Open(node, attributes, len(self._pieces), endings)

    def _visibility(self, node: LexborNode, attributes: Attributes, hiding: Effects) -> Visibility:
        if not hiding or node.mem_id in self._analysis.content:
            return Visibility.SHOWN
        if Effect.OFF_SCREEN in hiding:  # it may be a screen reader's words for a tick or a cross
            words = node.text()
            if icons.is_yes_or_no(words) or (self._cells and len(words.split()) <= 2):
                return Visibility.SHOWN
        visibility = self._analysis.hidden_elements.judge(node, attributes, hiding)
        if visibility is Visibility.HIDDEN and hiding == {Effect.INVISIBLE}:
            # Unlike display, visibility can be undone further in.
            for shown in reversed(node.css("[style*=visible]")):
                if shown != node:
                    node.insert_after(shown, move=True)
        return visibility

    @property
    def _in_doubt(self) -> bool:
        return self._annotations[-1] >= Annotation.MAYBE_HIDDEN

    def _start_annotation(self, node: LexborNode, visibility: Visibility) -> bool:
        """Start what annotations the element adds, and tell whether there are any."""
        annotations = outer = self._annotations[-1]
        if node.mem_id in self._analysis.speakers and outer in (0, Annotation.MAYBE_HIDDEN):
            annotations |= self._analysis.speakers[node.mem_id]
        if visibility is Visibility.DOUBTFUL:
            annotations |= Annotation.MAYBE_HIDDEN
            self.doubtful.append(node)
        if annotations == outer or self._in_struck:
            return False
        self._annotations.append(annotations)
        self._pieces.append(SWITCHES[annotations] + " ")
        return True

    def _end_annotation(self, _: Open) -> None:
        self._annotations.pop()
        self._pieces.append(SWITCHES[self._annotations[-1]])

    def _set_apart(
        self, node: LexborNode, kind: ElementKind, parent: ElementKind, before: ElementKind | None
    ) -> None:
        last = self._pieces[-1] if self._pieces else ""
        if not last or last[-1] in _BLANK or node.tag in ("sup", "img", "svg"):
            return
        is_between_elements = before is not None and node.is_element_node
        apart = kind.stands_apart or (before is not None and before.stands_apart)
        if is_between_elements:
            apart = apart or node.tag == "a" or Effect.SPREADS in parent.effects
        # An editor may split a sentence into like elements anywhere, even inside a number.
        continues_a_sentence = kind is before and not apart and " " in last.strip()
        if continues_a_sentence and last[-1].isdigit() and node.text()[:1].isdigit():
            return
        is_styled = kind.is_styled or parent.is_styled or (before is not None and before.is_styled)
        if apart or (is_styled and is_between_elements):
            self._pieces.append(spacing.between(self._tail(), last, node.text(), laid_apart=apart))
        elif is_styled or last[-1].isdigit():
            self._pieces.append(spacing.within_a_line(self._tail(), node.text()))
        if not self._pieces[-1]:
            self._pieces.pop()

    def _tail(self) -> str:
        return "".join(self._pieces[-_LOOK_BACK:])[-40:]

    def _take(self, opened: Open) -> list[str]:
        """Remove the element's text so far, and return it."""
        taken = self._pieces[opened.start :]
        del self._pieces[opened.start :]
        return taken

    def _said(self, opened: Open) -> str:
        """Return the element's text so far as one line, with its placeholders."""
        return " ".join("".join(self._pieces[opened.start :]).replace(BREAK, " ").split())

    def _end_struck(self, opened: Open) -> None:
        self._in_struck = False
        lines = (line.strip(_BLANK) for line in "".join(self._take(opened)).split(BREAK))
        if struck := [protect(struck_out(line)) for line in lines if line]:
            self._pieces.append(f" {BREAK.join(struck)} ")

    def _end_slot(self, opened: Open) -> None:
        pieces = (self._pieces[n] for n in range(opened.start, len(self._pieces)))
        if not any(piece.strip(_BLANK) for piece in pieces):
            self.empty.append(opened.node)

    def _end_email(self, opened: Open) -> None:
        """Cloudflare scrambles e-mail addresses, and a script of its own shows them again."""
        if address := unscramble(opened.attributes["data-cfemail"] or ""):
            self._pieces[opened.start :] = [address]
