"""Chooses the separator between two pieces of inline text that touch in the HTML.

As a rule there is none, as in a browser. Each function takes the text on the left and on the right,
and returns what to write between them.
"""

import re

from leadfleet.worker.page.detect.prices import CURRENCY_SIGNS

_WHOLE_PRICE = re.compile(rf"[{CURRENCY_SIGNS}] ?\d+(?:[,.]\d{{3}})*$")
_WHOLE_NUMBER = re.compile(r"(?<![\d.,])\d+(?:[,.]\d{3})*$")
_CENTS = re.compile(rf"\d\d ?[{CURRENCY_SIGNS}]?")
_USUAL_CENTS = re.compile(rf"(?:\d[59]|[059]0) ?[{CURRENCY_SIGNS}]?")
_WHOLE_WORD = re.compile(r"(?:(?:^| )[a-zà-ÿ]{2,}|\d)$")
_LABEL = re.compile(r"(?=.* )[^.,]{4,24}\w\w")
_LABEL_AFTER = re.compile(r"(?=.* )\w{4}[^.,]{1,24}")
_ENDS_OPEN = re.compile(rf"(?:[{CURRENCY_SIGNS}(/@\-–“]|\d[.,])$")
_STARTS_CLOSED = re.compile(r"[.,;:!?%/)+’'”®™@\-–]|[kKMBx]\+?$")


def before_superscript(left: str, right: str) -> str:
    """Return "." before raised cents and "^" before other raised digits, such as a footnote."""
    if not right[:1].isdigit() or not left[-1:].isalnum():
        return ""
    is_money = (
        _WHOLE_PRICE.search(left) or right[-1] in CURRENCY_SIGNS or _USUAL_CENTS.fullmatch(right)
    )
    are_cents = is_money and _CENTS.fullmatch(right) and _WHOLE_NUMBER.search(left)
    return "." if are_cents else "^"


def within_a_line(left: str, right: str) -> str:
    """Separate an element from plain text only if the two cannot be one word or number."""
    if right[:1].isdigit() and _WHOLE_PRICE.search(left):
        if _USUAL_CENTS.fullmatch(right):
            return "."
        return " " if len(right) > 1 else ""
    starts_a_word = right[:1].isupper() and right[1:2].islower()
    return " " if starts_a_word and _WHOLE_WORD.search(left) else ""


def between(left: str, last: str, right: str, *, laid_apart: bool) -> str:
    """Return the separator between two styled elements.

    `last` is the piece of text that `left` ends with. `laid_apart` says that their styles are known
    to put a gap between them. Otherwise the text itself has to tell.
    """
    if not last or not right or last[-1].isspace() or right[0].isspace():
        return ""
    if _USUAL_CENTS.fullmatch(right) and _WHOLE_PRICE.search(left):
        return "."
    if _ENDS_OPEN.search(left) or (last[-1].isalnum() and _STARTS_CLOSED.match(right)):
        return ""
    if len(last) == 1 and (len(right) == 1 or (last.isupper() and right[0].islower())):
        return ""  # one letter to an element, or an initial
    # Editors split a paragraph anywhere, so only short labels are taken to be whole.
    if laid_apart or (_LABEL.fullmatch(last.strip()) and _LABEL_AFTER.fullmatch(right.strip())):
        return " "
    starts_a_word = right[0].isupper() or right[0].isdigit() or right[0] in CURRENCY_SIGNS
    return " " if (starts_a_word and len(right) > 1) or last[-1].isdigit() else ""
