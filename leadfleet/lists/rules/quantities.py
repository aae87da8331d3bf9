"""Numbers and bands as exports hold them: "1,200", "1.200,5", "$2.5M", "10,001+", "51-200"."""

import math
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

_SCALES = {
    **dict.fromkeys(("k", "thousand", "tsd"), 10**3),
    **dict.fromkeys(("m", "mm", "mn", "mil", "mio", "million", "millions"), 10**6),
    **dict.fromkeys(("b", "bn", "bil", "mrd", "billion", "billions"), 10**9),
    **dict.fromkeys(("t", "trillion"), 10**12),
}
_UNITS = re.compile(
    r"(?:\b(?:us|ca?|au?|nz|r))?[$€£¥₹%~≈]|(?<![a-z])(?:usd|eur|gbp|chf|cad|aud|sek|nok|dkk|inr|jpy|employees?"
    r"|people|staff|ftes?|mitarbeiter|beschäftigte|salariés|empleados"
    r"|about|around|approx|approximately|ca|between|from)\b\.?"
)
_AMOUNT = re.compile(r"(-?)(\d+(?:[.,' ]\d+)*|\.\d+)(e[+-]?\d\d?)? ?([a-z]*)\.?")
_BAND = re.compile(r"(.*?[\da-z.]) ?(?:-|to|and|bis|à|a(?= )|\.\.) ?(.+)")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,' ])(?:\d\d\1)*\d{3})(?:\1\d{3})*")
_ONE_DOT_AND_THREE = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_ONE_COMMA_AND_THREE = re.compile(r"\d{1,3},\d{3}")
_COMMA_IS_DECIMAL = re.compile(r"\d+,\d\d?")
_DOT_IS_DECIMAL = re.compile(r"\d\.(?:\d{1,2}|\d{4,})(?![\d.]| ?[a-zA-Z])|\d,\d{3}\b|\b0\.\d")
_DOT_GROUPS = re.compile(r"\d,\d{1,2}(?![\d,])|\d\.\d{3}\.\d{3}")
# Each with the side that it leaves open, and whether the number itself is outside.
_OPEN_ENDS = (
    (re.compile(r"(?:<=|≤|up to|at most) ?(.+)|(.+) or (?:less|fewer)"), -1, False),
    (re.compile(r"(?:<|under|below|less than|fewer than) ?(.+)"), -1, True),
    (re.compile(r"(?:>=|≥|at least) ?(.+)|(.+?) ?(?:\+|or more|and (?:above|over|up))"), 1, False),
    (re.compile(r"(?:>|over|above|more than) ?(.+)"), 1, True),
)


class Band(NamedTuple):
    low: float
    high: float


class Marks(NamedTuple):
    """What a mark before three digits means: thousands, or else a fraction."""

    dot_groups: bool = True
    comma_groups: bool = True


USUAL_MARKS = Marks()


def possible_marks(cells: Iterable[str]) -> list[Marks]:
    """By the column's other cells. Where they disagree, a cell must pass under each reading."""
    cells = [cell for cell in cells if "." in cell or "," in cell]
    for_fraction = sum(bool(_DOT_IS_DECIMAL.search(cell)) for cell in cells)
    in_doubt = sum(bool(_ONE_DOT_AND_THREE.search(cell)) for cell in cells)
    is_mixed = in_doubt > for_fraction or any(map(_DOT_GROUPS.search, cells))
    dots = [True] if not for_fraction else [True, False] if is_mixed else [False]
    commas = [True, False] if any(map(_COMMA_IS_DECIMAL.fullmatch, cells)) else [True]
    return [Marks(dot, comma) for dot in dots for comma in commas]


def band_of(cell: str, marks: Marks = USUAL_MARKS) -> Band | None:
    """A single number is a band with equal ends. None if the cell is neither."""
    if cell.isdecimal():  # most cells, and a list may have a million
        return Band(float(cell), float(cell))
    plain = unicodedata.normalize("NFKC", cell).lower().replace("’", "'")
    text = re.sub(r"(?<![a-z])t ?(?:€|eur)", "tsd", re.sub("[‐-―−]", "-", plain))
    text = " ".join(_UNITS.sub("", text).split())
    for pattern, side, is_outside in _OPEN_ENDS:
        if found := pattern.fullmatch(text):
            if (edge := _amount(found[found.lastindex or 1], marks)) is None:
                return None
            edge = math.nextafter(edge, side * math.inf) if is_outside else edge
            return Band(edge, math.inf) if side > 0 else Band(min(edge, 0), edge)
    if (number := _amount(text, marks)) is not None:
        return Band(number, number)
    if not (found := _BAND.fullmatch(text)):
        return None
    low, high = _amount(found[1], marks), _amount(found[2], marks)
    if low is None or high is None:
        return None
    if found[1][-1].isdigit() and (scale := _SCALES.get(found[2].strip("0123456789., "))):
        low = low * scale if low * scale <= high else low  # "1-10M", and not "500-1K"
    return Band(low, high) if low <= high else None


def _amount(text: str, marks: Marks) -> float | None:
    if not (found := _AMOUNT.fullmatch(text.strip())) or found[4] not in ("", *_SCALES):
        return None
    sign, digits, power, scale = found.groups("")
    if _ONE_DOT_AND_THREE.fullmatch(digits) and (
        _SCALES.get(scale, 1) > 1000 or scale == "k" or power or not marks.dot_groups
    ):
        whole, fraction = digits.split(".")
    elif _ONE_COMMA_AND_THREE.fullmatch(digits) and not marks.comma_groups:
        whole, fraction = digits.split(",")
    elif digits.isdecimal() or _GROUPED.fullmatch(digits):
        whole, fraction = digits, "0"
    elif parts := re.fullmatch(r"(.*)([.,])(\d+)", digits):
        whole, mark, fraction = parts.groups()
        if mark in whole or not (not whole or whole.isdecimal() or _GROUPED.fullmatch(whole)):
            return None
    else:
        return None
    number = Decimal(f"{sign}0{''.join(filter(str.isdecimal, whole))}.{fraction}{power}")
    return float(number * _SCALES.get(scale, 1))
