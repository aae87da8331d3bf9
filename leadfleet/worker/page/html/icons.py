"""Finds the text that stands for a picture: its label, or the tick or cross that it draws."""

from selectolax.lexbor import LexborNode

from leadfleet.config import markup
from leadfleet.records.clean_text import tidy
from leadfleet.worker.page.style.styles import Attributes

TICK = "✓"
CROSS = "✗"
_LONGEST_LABEL = 80
_DECORATION = markup.filtered_pattern("decoration")
_YES_OR_NO = markup.pattern("yes_or_no")
_TICK_NAME = markup.case_sensitive_pattern("tick")
_CROSS_NAME = markup.case_sensitive_pattern("cross")
_TICK_OR_CROSS_LABEL = markup.case_sensitive_pattern("tick_or_cross_label")
_ITEM_DEPTH = 4


def is_yes_or_no(text: str) -> bool:
    """Tell whether the whole text is a yes or a no, such as "Not included"."""
    return bool(_YES_OR_NO.fullmatch(text.strip()))


def label_of(node: LexborNode, attributes: Attributes) -> str:
    """Return an element's alt text, ARIA label or title, or "" if it has none."""
    label = attributes.get("alt") or attributes.get("aria-label") or attributes.get("title")
    if not label and node.tag == "svg":
        first = next(node.iter(), None)
        label = first.text() if first and first.tag == "title" else ""
    return tidy(label)[:_LONGEST_LABEL] if label else ""


def names_a_tick_or_cross(label: str) -> bool:
    """Tell whether the whole label names the shape, as "green checkmark" does."""
    return bool(_TICK_OR_CROSS_LABEL.fullmatch(label))


def tick_or_cross(node: LexborNode, attributes: Attributes, label: str) -> str:
    """Return the tick or cross that a picture's class, file name or label names, or ""."""
    if label and not (names_a_tick_or_cross(label) or is_decoration(label) or label.islower()):
        return ""
    file_name = (attributes.get("src") or "")[-80:].rpartition("/")[2]
    names = [attributes.get("class"), attributes.get("data-icon"), file_name]
    if len(label.split()) <= 2 or names_a_tick_or_cross(label):
        names.append(label)
    # An SVG may name a sprite in a <use> element, which may come after white space.
    child = node.first_child
    if child is not None and child.tag != "use":
        child = child.next
    if child is not None and child.tag == "use":
        names += child.attributes.values()

    words = " ".join(filter(None, names)).lower()
    if "logo" in words:
        return ""
    if _CROSS_NAME.search(words):
        return CROSS
    return TICK if _TICK_NAME.search(words) else ""


def is_in_a_list_item(node: LexborNode) -> bool:
    ancestor = node.parent
    for _ in range(_ITEM_DEPTH):
        if ancestor is None:
            return False
        if ancestor.tag == "li":
            return True
        ancestor = ancestor.parent
    return False


def empty_cell_text(cell: LexborNode) -> str:
    """Return what to write for a table cell with no text: a label in it, "(icon)" or ""."""
    labelled = cell.css_first("[aria-label], [title]") or cell
    if label := label_of(labelled, labelled.attributes):
        return label
    return "(icon)" if cell.css_first("svg, img, i") else ""


def is_decoration(label: str) -> bool:
    """Tell whether a label describes a mere ornament, such as "arrow icon"."""
    return bool(_DECORATION.search(label))
