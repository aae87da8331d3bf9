"""Walks a page's elements once, skips the hidden ones, and collects the text of the rest.

This is the traversal, with what applies to any element: visibility, spacing, annotations and
struck-out text. `text_builder.py` adds the handlers for particular tags.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from leadfleet.records.page import struck_out
from leadfleet.worker.page.html import counters, element_kinds, icons, spacing
from leadfleet.worker.page.html.consent_dialogs import is_consent_dialog
from leadfleet.worker.page.html.element_kinds import ElementKind
from leadfleet.worker.page.html.link_targets import decode_cloudflare_email
from leadfleet.worker.page.html.marks import BREAK, SWITCHES, Annotation, protect
from leadfleet.worker.page.site_cache import SiteCache
from leadfleet.worker.page.style.css import HIDING, Effect, Effects
from leadfleet.worker.page.style.styles import Attributes, Styles
from leadfleet.worker.page.style.visibility import HiddenElements, Visibility

_BLANK = f"{BREAK}{SWITCHES} \t\r\n\xa0"
_TAIL_PIECES = 6


@dataclass(slots=True)
class OpenElement:
    """Tracks an element whose end the walk has not reached yet."""

    node: LexborNode
    attributes: Attributes
    start: int  # where its text begins among the pieces
    end_handlers: list["EndHandler"]  # called at its end, the last one first


EndHandler = Callable[[OpenElement], None]
LeafHandler = Callable[[LexborNode, Attributes], None]


class Handlers(NamedTuple):
    """Holds the callbacks for particular tags."""

    starts: Mapping[str, Callable[[OpenElement], EndHandler | None]]  # by tag
    leaves: Mapping[str, LeafHandler]  # for tags whose inside is not walked
    empty: LeafHandler  # for an <i> or a <span> with nothing in it, which may be an icon


class Analysis(NamedTuple):
    """Holds what is known of a page before the walk. Elements are given by their `mem_id`."""

    cache: SiteCache
    styles: Styles
    hidden_elements: HiddenElements
    third_party_text: Mapping[int, Annotation]
    counters: Collection[int]  # those that are named as one
    content: Collection[int] = ()  # read as the body, though they are hidden or are menus


class Walk:
    """Collects a page's visible text as pieces, which a handler may rewrite at an element's end."""

    def __init__(self, analysis: Analysis) -> None:
        self.hidden: list[LexborNode] = []
        self.doubtful: list[LexborNode] = []  # hidden, but a script may show them
        self.empty: list[LexborNode] = []  # named elements with no text, which a script may fill
        self.has_consent_dialog = False
        self._analysis = analysis
        self._annotations = [Annotation.NONE]  # one for each annotated element that is open
        self._pieces: list[str] = []
        self._in_menu = False
        self._in_struck = False
        self._cell_depth = 0

    def _walk(self, root: LexborNode, handlers: Handlers) -> None:
        """Visit every node below `root` in document order, and append its text to the pieces."""
        # This is the reader's hot path. It is one function, and binds what it needs to locals, so
        # that a plain element costs no call. It does not recurse, since unclosed tags can nest
        # thousands deep.
        pieces = self._pieces
        write = pieces.append
        has_no_special_attribute = element_kinds.SPECIAL_ATTRIBUTES.isdisjoint
        skipped_tags = element_kinds.SKIPPED_TAGS
        unstyled = element_kinds.UNSTYLED
        kind_of = self._analysis.cache.cached(element_kinds.kind_of)
        handled_tags = {*handlers.starts, *handlers.leaves}
        flagged_ids = {
            *self._analysis.styles.rules,
            *self._analysis.third_party_text,
            *self._analysis.counters,
        }
        parents: list[tuple[LexborNode, ElementKind, OpenElement | None]] = [(root, unstyled, None)]
        previous_inline: ElementKind | None = None  # an inline element that has just ended
        node = root.first_child
        while parents:
            # Close an element whose last child has been read.
            if node is None:
                node, kind, element = parents.pop()
                while element and element.end_handlers:
                    end_handler = element.end_handlers.pop()
                    end_handler(element)
                pieces += kind.edge
                previous_inline = None if kind.is_block else kind
                node = node.next
                continue

            if node.is_text_node:
                text = node.text_content or ""
                if previous_inline and previous_inline.is_styled and text[:1].isalnum():
                    self._add_separator(node, unstyled, unstyled, previous_inline)
                write(" " if text.isspace() else text)
                previous_inline = None
                node = node.next
                continue
            tag = node.tag
            if tag is None or tag in skipped_tags:
                node = node.next
                continue

            # Inspect the few elements that may be hidden or annotated.
            attributes = node.attributes
            element = None
            kind = kind_of(tag, attributes.get("class"), attributes.get("style"))
            is_plain = kind.is_plain and (
                has_no_special_attribute(attributes)
                or element_kinds.has_plain_attributes(tag, attributes)
            )
            is_special = not is_plain or (flagged_ids and node.mem_id in flagged_ids)
            if is_special and (element := self._inspect(node, tag, attributes)) is None:
                node = node.next
                continue

            # Open the element, and go down to its first child.
            child = node.first_child
            pieces += kind.edge
            if not kind.is_block and pieces and pieces[-1][-1:] not in _BLANK:
                self._add_separator(node, kind, parents[-1][1], previous_inline)
            if element or tag in handled_tags or child is None:
                element, child = self._start(handlers, node, tag, attributes, element, child)
            parents.append((node, kind, element))
            previous_inline = None
            node = child

    def _start(
        self,
        handlers: Handlers,
        node: LexborNode,
        tag: str,
        attributes: Attributes,
        element: OpenElement | None,
        child: LexborNode | None,
    ) -> tuple[OpenElement | None, LexborNode | None]:
        """Call the tag's handler. Return the open element, and the first child to read, if any."""
        if element:
            element.start = len(self._pieces)
            tag = element_kinds.TAG_FOR_ROLE.get(attributes.get("role") or "", tag)
        if tag in handlers.starts:
            element = element or OpenElement(node, attributes, len(self._pieces), [])
            if end_handler := handlers.starts[tag](element):
                element.end_handlers.append(end_handler)
        elif tag in handlers.leaves:
            handlers.leaves[tag](node, attributes)
            return element, None
        elif child is None and attributes and tag in ("i", "span"):
            handlers.empty(node, attributes)
        return element, child

    def _inspect(self, node: LexborNode, tag: str, attributes: Attributes) -> OpenElement | None:
        """Open an element that may need more than its text, or return None to skip it."""
        effects = self._analysis.styles.effects(node, attributes)
        visibility = self._visibility(node, attributes, effects & HIDING)
        if visibility is Visibility.HIDDEN:
            self.hidden.append(node)
            return None
        if tag in element_kinds.CONTAINER_TAGS and is_consent_dialog(node, attributes):
            self.has_consent_dialog = True
            return None
        if tag == "sup":
            self._pieces.append(spacing.before_superscript(self._tail(), node.text().strip()))
        if node.mem_id in self._analysis.counters or attributes.keys() & counters.ATTRIBUTES:
            counters.show_final_value(node, attributes)
        end_handlers: list[EndHandler] = []
        if self._start_annotation(node, visibility):
            end_handlers.append(self._end_annotation)
        if (Effect.STRUCK in effects or tag in element_kinds.STRUCK_TAGS) and not self._in_struck:
            self._in_struck = True
            end_handlers.append(self._end_struck)
        is_custom_element = "-" in tag
        is_container = tag in element_kinds.CONTAINER_TAGS or is_custom_element
        if is_container and not (self._in_menu or self._maybe_hidden):
            end_handlers.append(self._record_if_empty)
        if "data-cfemail" in attributes:
            end_handlers.append(self._end_email)
        if attributes.get("role") == "row":
            self._pieces.append(BREAK)
        return OpenElement(node, attributes, len(self._pieces), end_handlers)

    def _visibility(self, node: LexborNode, attributes: Attributes, hiding: Effects) -> Visibility:
        if not hiding or node.mem_id in self._analysis.content:
            return Visibility.SHOWN
        if Effect.OFF_SCREEN in hiding:  # it may be a screen reader's words for a tick or a cross
            words = node.text()
            is_a_short_cell = self._cell_depth and len(words.split()) <= 2
            if is_a_short_cell or icons.is_yes_or_no(words):
                return Visibility.SHOWN
        visibility = self._analysis.hidden_elements.judge(node, attributes, hiding)
        if visibility is Visibility.HIDDEN and hiding == {Effect.INVISIBLE}:
            # Unlike display, visibility can be undone further in.
            for shown in reversed(node.css("[style*=visible]")):
                if shown != node:
                    node.insert_after(shown, move=True)
        return visibility

    @property
    def _maybe_hidden(self) -> bool:
        # It is the highest flag, and to compare is much quicker than to mask an IntFlag.
        return self._annotations[-1] >= Annotation.MAYBE_HIDDEN

    def _start_annotation(self, node: LexborNode, visibility: Visibility) -> bool:
        """Start the annotations that the element adds, and tell whether there are any."""
        outer = self._annotations[-1]
        annotations = outer
        is_in_own_text = outer in (Annotation.NONE, Annotation.MAYBE_HIDDEN)
        if is_in_own_text and node.mem_id in self._analysis.third_party_text:
            annotations |= self._analysis.third_party_text[node.mem_id]
        if visibility is Visibility.DOUBTFUL:
            annotations |= Annotation.MAYBE_HIDDEN
            self.doubtful.append(node)
        if annotations == outer or self._in_struck:
            return False
        self._annotations.append(annotations)
        self._pieces.append(SWITCHES[annotations] + " ")
        return True

    def _end_annotation(self, _: OpenElement) -> None:
        self._annotations.pop()
        self._pieces.append(SWITCHES[self._annotations[-1]])

    def _add_separator(
        self, node: LexborNode, kind: ElementKind, parent: ElementKind, before: ElementKind | None
    ) -> None:
        """Append a space or a decimal point, if one belongs between `node` and the text before it.

        `before` is the kind of the inline element that ends right before `node`, if one does.
        """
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
        """Return the last few characters that were written."""
        return "".join(self._pieces[-_TAIL_PIECES:])[-40:]

    def _pop_text(self, element: OpenElement) -> list[str]:
        """Remove the element's text so far, and return it."""
        taken = self._pieces[element.start :]
        del self._pieces[element.start :]
        return taken

    def _text_of(self, element: OpenElement) -> str:
        """Return the element's text so far as one line, with its placeholders."""
        return " ".join("".join(self._pieces[element.start :]).replace(BREAK, " ").split())

    def _end_struck(self, element: OpenElement) -> None:
        self._in_struck = False
        lines = (line.strip(_BLANK) for line in "".join(self._pop_text(element)).split(BREAK))
        struck = [protect(struck_out(line)) for line in lines if line]
        if struck:
            self._pieces.append(f" {BREAK.join(struck)} ")

    def _record_if_empty(self, element: OpenElement) -> None:
        pieces = (self._pieces[n] for n in range(element.start, len(self._pieces)))
        if not any(piece.strip(_BLANK) for piece in pieces):
            self.empty.append(element.node)

    def _end_email(self, element: OpenElement) -> None:
        """Write the real address in place of one that Cloudflare has obfuscated."""
        if address := decode_cloudflare_email(element.attributes["data-cfemail"] or ""):
            self._pieces[element.start :] = [address]
