"""What stands between two inline elements that touch: as a rule nothing, as in a browser."""

import re

_CURRENCY = "$€£¥₹₩₽₺₪฿"
_WHOLE_PRICE = re.compile(rf"[{_CURRENCY}] ?\d+(?:[,.]\d{{3}})*$")
_WHOLE_NUMBER = re.compile(r"(?<![\d.,])\d+(?:[,.]\d{3})*$")
_CENTS = re.compile(rf"\d\d ?[{_CURRENCY}]?")
_USUAL_CENTS = re.compile(rf"(?:\d[59]|[059]0) ?[{_CURRENCY}]?")
_WHOLE_WORD = re.compile(r"(?:(?:^| )[a-zà-ÿ]{2,}|\d)$")
_LABEL = re.compile(r"(?=.* )[^.,]{4,24}\w\w")
_LABEL_AFTER = re.compile(r"(?=.* )\w{4}[^.,]{1,24}")
_ENDS_OPEN = re.compile(rf"(?:[{_CURRENCY}(/@\-–“]|\d[.,])$")
_STARTS_CLOSED = re.compile(r"[.,;:!?%/)+’'”®™@\-–]|[kKMBx]\+?$")


def before_superscript(left: str, right: str) -> str:
    """Raised digits are cents or a footnote, and never more digits of the same number."""
    if not right[:1].isdigit() or not left[-1:].isalnum():
        return ""
    is_money = _WHOLE_PRICE.search(left) or right[-1] in _CURRENCY or _USUAL_CENTS.fullmatch(right)
    return "." if is_money and _CENTS.fullmatch(right) and _WHOLE_NUMBER.search(left) else "^"


def within_a_line(left: str, right: str) -> str:
    """Where an element meets plain text, only what cannot be one word or number is parted."""
    if right[:1].isdigit() and _WHOLE_PRICE.search(left):
        return "." if _USUAL_CENTS.fullmatch(right) else " " * (len(right) > 1)
    starts_anew = right[:1].isupper() and right[1:2].islower()
    return " " if starts_anew and _WHOLE_WORD.search(left) else ""


def between(left: str, last: str, right: str, *, laid_apart: bool) -> str:
    """For elements with a style of their own. `last` is the piece of text that `left` ends with.

    The style sheet that may set them apart is not read, so the text itself has to tell.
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
    starts_anew = right[0].isupper() or right[0].isdigit() or right[0] in _CURRENCY
    return " " if (starts_anew and len(right) > 1) or last[-1].isdigit() else ""
