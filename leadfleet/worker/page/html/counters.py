"""Putting an animated counter's final value in place of the one that it starts from."""

import re

from selectolax.lexbor import LexborNode

from leadfleet.config import markup
from leadfleet.worker.page.style.styles import Attributes

UNKNOWN = "(number not shown)"
HINTS = markup.words("counter_hints")
_CERTAIN = markup.words("counter_attributes")
_LIKELY = markup.words("likely_counter_attributes")
ATTRIBUTES = _CERTAIN + _LIKELY
_ALL = ATTRIBUTES + markup.words("possible_counter_attributes")
_HAS_A_VALUE = ", ".join(f"[{name}]" for name in ATTRIBUTES)
_START = markup.words("counter_start_attributes")
_COUNTER, _TRUE_COUNT = markup.pattern("counter"), markup.pattern("true_count")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_FINAL = re.compile(r"\d[\d., ]{0,15}[+%kKM]?")
_LONGEST_TEXT = 80


def show_final_value(node: LexborNode, attributes: Attributes) -> None:
    """Change the element's text, if it is a counter that has not run yet."""
    text = node.text(separator=" ", strip=True)
    numbers = _NUMBER.findall(text[: _LONGEST_TEXT + 1])
    if len(text) > _LONGEST_TEXT or len(numbers) > 1:
        return
    if numbers and not _is_a_start_value(numbers[0], attributes):
        # A counter may be an empty element beside a title that has a number of its own.
        is_certain = not attributes.keys().isdisjoint(_CERTAIN)
        if not (is_certain and node.css_first("span:empty") and len(text.split()) > 2):
            return
        numbers = []
    if any(inner != node for inner in node.css(_HAS_A_VALUE)):
        return  # it only wraps the counter
    around = node.parent.attrs.sget("class") if node.parent else ""
    names = f"{attributes.get('class')} {attributes.get('id')} {around}"
    is_named = bool(_COUNTER.search(names)) and not _TRUE_COUNT.search(names)
    is_bare_number = bool(numbers) and not re.search("[$€£¥]", text)  # a price of 0 may be true
    final = _final_value(attributes, is_named=is_named, is_bare_number=is_bare_number)
    if numbers and (final or (is_named and text.strip(" +%kKM") == numbers[0])):
        for child in node.traverse(include_text=True):
            if child.is_text_node and _NUMBER.search(shown := child.text()):
                child.replace_with(_NUMBER.sub(final or UNKNOWN, shown))
                return
    elif final and node.first_child is not None:
        node.first_child.insert_before(final if len(text) <= 1 else f"{final} ")
    elif final:
        node.insert_child(final)


def _final_value(attributes: Attributes, *, is_named: bool, is_bare_number: bool) -> str:
    """Return the value that it counts up to. The more it looks like one, the more is trusted."""
    trusted = _CERTAIN
    if is_named:
        trusted = _ALL
    elif is_bare_number:
        trusted = ATTRIBUTES
    values = ((attributes.get(name) or "").strip() for name in trusted)
    return next(filter(_FINAL.fullmatch, values), "")


def _is_a_start_value(number: str, attributes: Attributes) -> bool:
    digits = re.sub(r"\D", "", number)
    return int(digits) == 0 or not {number, digits}.isdisjoint(map(attributes.get, _START))
