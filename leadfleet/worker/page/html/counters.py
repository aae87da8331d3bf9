"""Replaces an animated counter's starting value with the value that it counts up to."""

import re

from selectolax.lexbor import LexborNode

from leadfleet.config import markup
from leadfleet.worker.page.style.styles import Attributes

UNKNOWN = "(number not shown)"
HINTS = markup.words("counter_hints")
_CERTAIN_ATTRIBUTES = markup.words("counter_attributes")
_LIKELY_ATTRIBUTES = markup.words("likely_counter_attributes")
ATTRIBUTES = _CERTAIN_ATTRIBUTES + _LIKELY_ATTRIBUTES
_ALL_ATTRIBUTES = ATTRIBUTES + markup.words("possible_counter_attributes")
_HAS_A_VALUE = ", ".join(f"[{name}]" for name in ATTRIBUTES)
_START_ATTRIBUTES = markup.words("counter_start_attributes")
_COUNTER = markup.pattern("counter")
_TRUE_COUNT = markup.pattern("true_count")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_FINAL_VALUE = re.compile(r"\d[\d., ]{0,15}[+%kKM]?")
_LONGEST_TEXT = 80


def show_final_value(node: LexborNode, attributes: Attributes) -> None:
    """Write the final value into the element, if it is a counter that has not run yet."""
    text = node.text(separator=" ", strip=True)
    numbers = _NUMBER.findall(text[: _LONGEST_TEXT + 1])
    if len(text) > _LONGEST_TEXT or len(numbers) > 1:
        return
    if numbers and not _is_a_start_value(numbers[0], attributes):
        # A counter may be an empty element beside a title that has a number of its own.
        is_certain = not attributes.keys().isdisjoint(_CERTAIN_ATTRIBUTES)
        if not (is_certain and node.css_first("span:empty") and len(text.split()) > 2):
            return
        numbers = []
    if any(inner != node for inner in node.css(_HAS_A_VALUE)):
        return  # it only wraps the counter
    parent_classes = node.parent.attrs.sget("class") if node.parent else ""
    names = f"{attributes.get('class')} {attributes.get('id')} {parent_classes}"
    is_named = bool(_COUNTER.search(names)) and not _TRUE_COUNT.search(names)
    is_bare_number = bool(numbers) and not re.search("[$€£¥]", text)  # a price of 0 may be true
    final = _final_value(attributes, is_named=is_named, is_bare_number=is_bare_number)
    if numbers:
        is_only_a_number = text.strip(" +%kKM") == numbers[0]
        if final or (is_named and is_only_a_number):
            _replace_number(node, final or UNKNOWN)
    elif final and node.first_child is not None:
        node.first_child.insert_before(final if len(text) <= 1 else f"{final} ")
    elif final:
        node.insert_child(final)


def _replace_number(node: LexborNode, replacement: str) -> None:
    for child in node.traverse(include_text=True):
        if child.is_text_node and _NUMBER.search(child.text()):
            child.replace_with(_NUMBER.sub(replacement, child.text()))
            return


def _final_value(attributes: Attributes, *, is_named: bool, is_bare_number: bool) -> str:
    """Return the value that a counter counts up to, or "" if no attribute gives one.

    The more the element looks like a counter, the more attributes are trusted.
    """
    trusted = _CERTAIN_ATTRIBUTES
    if is_named:
        trusted = _ALL_ATTRIBUTES
    elif is_bare_number:
        trusted = ATTRIBUTES
    values = ((attributes.get(name) or "").strip() for name in trusted)
    return next(filter(_FINAL_VALUE.fullmatch, values), "")


def _is_a_start_value(number: str, attributes: Attributes) -> bool:
    digits = re.sub(r"\D", "", number)
    if int(digits) == 0:
        return True
    return any(attributes.get(name) in (number, digits) for name in _START_ATTRIBUTES)
