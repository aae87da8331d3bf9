"""The words for a picture: its label, or the tick or cross that it draws."""

import re

from selectolax.lexbor import LexborNode

from leadfleet.config import markup
from leadfleet.records.clean_text import tidy
from leadfleet.worker.page.style.styles import Attributes

TICK, CROSS = "✓", "✗"
_LONGEST_LABEL = 80
_DECORATION = re.compile(r"\b(icon|arrow|image|illustration|background)\b", re.IGNORECASE)
_YES_OR_NO = markup.pattern("yes_or_no")
_SHAPES = {CROSS: markup.lowercase_pattern("cross"), TICK: markup.lowercase_pattern("tick")}
# Blue Cross and Check Point are companies.
_NAME_OF_A_MARK = re.compile(
    r"(?!Red Cross)(?i:(icon|green|red|gr[ae]y)?\W?(x|cross|check|tick)\W?(mark|circle)?\W?(icon)?)"
)
_ITEM_DEPTH = 4


def is_yes_or_no(text: str) -> bool:
    return bool(_YES_OR_NO.fullmatch(text.strip()))


def label_of(node: LexborNode, attributes: Attributes) -> str:
    label = attributes.get("alt") or attributes.get("aria-label") or attributes.get("title")
    if not label and node.tag == "svg":
        first = next(node.iter(), None)
        label = first.text() if first and first.tag == "title" else ""
    return tidy(label)[:_LONGEST_LABEL] if label else ""


def names_a_mark(label: str) -> bool:
    return bool(_NAME_OF_A_MARK.fullmatch(label))


def mark_drawn(node: LexborNode, attributes: Attributes, label: str) -> str:
    """The tick or cross that the picture's names say it is, if any."""
    if label and not (names_a_mark(label) or is_decoration(label) or label.islower()):
        return ""
    first = node.first_child
    file = (attributes.get("src") or "")[-80:].rpartition("/")[2]
    names = [attributes.get("class"), attributes.get("data-icon"), file]
    names += [label] if len(label.split()) <= 2 or names_a_mark(label) else []
    use = first if first is None or first.tag == "use" else first.next
    names += use.attributes.values() if use and use.tag == "use" else ()
    words = " ".join(filter(None, names)).lower()
    if "logo" in words:
        return ""
    return next((mark for mark, shape in _SHAPES.items() if shape.search(words)), "")


def is_in_an_item(node: LexborNode) -> bool:
    above = node.parent
    for _ in range(_ITEM_DEPTH):
        if above is None or above.tag == "li":
            return above is not None
        above = above.parent
    return False


def in_an_empty_cell(cell: LexborNode) -> str:
    labelled = cell.css_first("[aria-label], [title]") or cell
    has_picture = cell.css_first("svg, img, i")
    return label_of(labelled, labelled.attributes) or ("(icon)" if has_picture else "")


def is_decoration(label: str) -> bool:
    return bool(_DECORATION.search(label))
