"""Parses numbers and ranges as exports hold them: "1.200,5", "$2.5M", "10,001+", "51-200"."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import NamedTuple, Self

from leadfleet.config.scales import scales_in_cells
from leadfleet.config.word_lists import CELLS

_SCALES: dict[str, int] = {word: 10**power for word, power in scales_in_cells().items()}
_IGNORED = CELLS.compile(r"{ignored_signs}|(?<![a-z]){ignored_words}\b\.?")
_THOUSANDS_OF_EUROS = re.compile(r"(?<![a-z])t ?(?:€|eur)")  # the German T€
_DASH = re.compile("[‐-―−]")
_AMOUNT = re.compile(r"(-?)(\d+(?:[.,' ]\d+)*|\.\d+)(e[+-]?\d\d?)? ?([^\W\d_]*)\.?")
_SCALE_WORD = "|".join(sorted(_SCALES, key=len, reverse=True))
# A scale word is taken whole, so that the end of "thousand" or "mila" is not read as a separator.
_BAND = CELLS.compile(
    rf"(?P<low>.*?(?:[\d.]|(?<=[\d ])(?:{_SCALE_WORD})))"
    r" ?{range_separator} ?(?P<high>.+)"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([.,' ])(?:\d\d\1)*\d{3})(?:\1\d{3})*")  # 1'200, 12,34,567
# 1.200 and 1,200 can each be read in two ways. The last two find the cells that tell which.
_ONE_DOT_AND_THREE = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_ONE_COMMA_AND_THREE = re.compile(r"\d{1,3},\d{3}")
_DOT_IS_DECIMAL = re.compile(r"\d\.(?:\d{1,2}|\d{4,})(?![\d.]| ?[a-zA-Z])|\d,\d{3}\b|\b0\.\d")
_COMMA_IS_DECIMAL = re.compile(r"\d,\d{1,2}(?![\d,])|\d\.\d{3}\.\d{3}|(?<![\d,])0,\d")
_CONTINENTAL_SCALE = CELLS.compile(r"\d ?{continental_scale}(?![^\W\d_])", re.IGNORECASE)
_MARK_IN_A_SCALED_NUMBER = re.compile(r"\d([.,])\d\d? ?[^\W\d_]")  # as in "2,5 Mio"


class _OpenEnd(NamedTuple):
    """Describes one way to write a range that has a single edge."""

    pattern: re.Pattern[str]
    is_upward: bool
    excludes_edge: bool


_OPEN_ENDS = (
    _OpenEnd(CELLS.compile("{at_most} ?(.+)|(.+) {or_less}"), is_upward=False, excludes_edge=False),
    _OpenEnd(CELLS.compile("{less_than} ?(.+)"), is_upward=False, excludes_edge=True),
    _OpenEnd(
        CELLS.compile("{at_least} ?(.+)|(.+?) ?{or_more}"), is_upward=True, excludes_edge=False
    ),
    _OpenEnd(CELLS.compile("{more_than} ?(.+)"), is_upward=True, excludes_edge=True),
)


class Band(NamedTuple):
    """Holds a range of numbers, with both ends included."""

    low: float
    high: float

    def covers(self, other: "Band") -> bool:
        return self.low <= other.low and other.high <= self.high

    def overlaps(self, other: "Band") -> bool:
        return self.low <= other.high and other.low <= self.high


class NumberFormat(NamedTuple):
    """Says whether a dot or a comma before three digits groups thousands or starts a fraction."""

    dot_groups: bool = True
    comma_groups: bool = True
    dot_groups_millions: bool = False  # as it does in a German "1.250 Mio", and not in "1.250M"


USUAL_FORMAT = NumberFormat()
_FORMATS_BY_DECIMAL_MARK = {
    ".": USUAL_FORMAT,
    ",": NumberFormat(dot_groups=True, comma_groups=False, dot_groups_millions=True),
}


class NumberFormats(NamedTuple):
    """Holds the formats that a column may be in. There are several if its cells leave a doubt."""

    usual: list[NumberFormat]
    continental: list[NumberFormat]  # for a cell with a scale word such as "Mio"

    @classmethod
    def of(cls, cells: Iterable[str]) -> Self:
        marked = [cell for cell in cells if "." in cell or "," in cell]
        marks = {mark for cell in marked for mark in _MARK_IN_A_SCALED_NUMBER.findall(cell)}
        continental = [_FORMATS_BY_DECIMAL_MARK[mark] for mark in sorted(marks or ".,")]
        usual = _usual_formats(marked)
        if "," in marks:  # then "1,250 M" may be a decimal as well
            usual.append(_FORMATS_BY_DECIMAL_MARK[","])
        return cls(usual, continental)

    def readings(self, cell: str) -> list[Band]:
        """Return what a cell states in each format, or nothing if it is no number in one."""
        formats = self.continental if _CONTINENTAL_SCALE.search(cell) else self.usual
        bands = {band_of(cell, number_format) for number_format in formats}
        return [] if None in bands else list(filter(None, bands))


def _usual_formats(cells: Sequence[str]) -> list[NumberFormat]:
    decimal_dots = sum(bool(_DOT_IS_DECIMAL.search(cell)) for cell in cells)
    ambiguous_dots = sum(bool(_ONE_DOT_AND_THREE.search(cell)) for cell in cells)
    decimal_commas = sum(bool(_COMMA_IS_DECIMAL.search(cell)) for cell in cells)
    if not decimal_dots:
        dot_groups = [True]
    elif ambiguous_dots > decimal_dots or decimal_commas:
        dot_groups = [True, False]
    else:
        dot_groups = [False]
    if not decimal_commas:
        comma_groups = [True]
    elif decimal_commas > decimal_dots:  # which counts the cells such as 1,200 too
        comma_groups = [False]
    else:
        comma_groups = [True, False]
    return [NumberFormat(dot, comma) for dot in dot_groups for comma in comma_groups]


def band_of(cell: str, number_format: NumberFormat = USUAL_FORMAT) -> Band | None:
    """Return the range that a cell states, or None. A single number is a band with equal ends."""
    if cell.isdecimal():  # most cells, and a list may have a million
        return Band(float(cell), float(cell))
    text = _normalize(cell)
    for open_end in _OPEN_ENDS:
        if found := open_end.pattern.fullmatch(text):
            edge = _amount(found[found.lastindex or 1], number_format)
            return None if edge is None else _open_band(edge, open_end)
    number = _amount(text, number_format)
    if number is not None:
        return Band(number, number)
    return _closed_band(text, number_format)


def _normalize(cell: str) -> str:
    """Lower-case a cell, and drop its currencies, units and words such as "about"."""
    text = unicodedata.normalize("NFKC", cell).lower().replace("’", "'")
    text = _DASH.sub("-", text)
    text = _THOUSANDS_OF_EUROS.sub("tsd", text)
    return " ".join(_IGNORED.sub("", text).split())


def _open_band(edge: float, open_end: _OpenEnd) -> Band:
    if open_end.excludes_edge:
        edge = math.nextafter(edge, math.inf if open_end.is_upward else -math.inf)
    return Band(edge, math.inf) if open_end.is_upward else Band(min(edge, 0), edge)


def _closed_band(text: str, number_format: NumberFormat) -> Band | None:
    ends = _BAND.fullmatch(text)
    if not ends:
        return None
    low = _amount(ends["low"], number_format)
    high = _amount(ends["high"], number_format)
    if low is None or high is None:
        return None
    # The low end shares the scale of the high one in "1-10M", but not in "500-1K".
    scale = _SCALES.get(ends["high"].strip("0123456789., "), 1)
    if ends["low"][-1].isdigit() and low * scale <= high:
        low *= scale
    return Band(low, high) if low <= high else None


def _amount(text: str, number_format: NumberFormat) -> float | None:
    """Parse one number, which may have a sign, an exponent and a scale word."""
    found = _AMOUNT.fullmatch(text.strip())
    if not found:
        return None
    sign, digits, exponent, scale_word = found.groups("")
    if scale_word and scale_word not in _SCALES:
        return None
    scale = _SCALES.get(scale_word, 1)
    # The dot is a decimal point in "1.250M" and "1.250k", but not in the German "7.500 Tsd."
    is_scaled = scale > 1000 or scale_word == "k"
    if exponent or (is_scaled and not number_format.dot_groups_millions):
        number_format = NumberFormat(dot_groups=False, comma_groups=number_format.comma_groups)
    parts = _split_at_decimal_mark(digits, number_format)
    if parts is None:
        return None
    whole, fraction = parts
    whole = "".join(filter(str.isdecimal, whole))
    return float(Decimal(f"{sign}0{whole}.{fraction}{exponent}") * scale)


def _split_at_decimal_mark(digits: str, number_format: NumberFormat) -> Sequence[str] | None:
    """Return the whole part and the fraction, or None if the marks make no number."""
    if not number_format.dot_groups and _ONE_DOT_AND_THREE.fullmatch(digits):
        return digits.split(".")
    if not number_format.comma_groups and _ONE_COMMA_AND_THREE.fullmatch(digits):
        return digits.split(",")
    if _is_whole_number(digits):
        return digits, "0"
    parts = re.fullmatch(r"(.*)([.,])(\d+)", digits)
    if not parts:
        return None
    whole, mark, fraction = parts.groups()
    if mark in whole or (whole and not _is_whole_number(whole)):
        return None
    return whole, fraction


def _is_whole_number(digits: str) -> bool:
    return digits.isdecimal() or bool(_GROUPED.fullmatch(digits))
