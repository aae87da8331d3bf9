"""What a spreadsheet does to a cell's text unasked, which is no edit of a person's."""

import math
import re
from datetime import date, timedelta
from unicodedata import normalize

from leadfleet.records.clean_text import FORMULA_STARTS
from leadfleet.records.row import Cell, cell_text

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAY_ZERO = date(1899, 12, 30)
_NUMBER = re.compile(r"[+-]?\$?\d[\d,]*(\.\d+)?(e[+-]?\d+)?%?", re.ASCII)
_DATE = re.compile(rf"([\d\s/.,:t-]|({'|'.join(_MONTHS)})[a-z]{{0,6}})+", re.ASCII)


def as_typed(cell: Cell) -> str:
    """Less the apostrophe with which an export keeps text from running as a formula."""
    text = cell_text(cell)
    return text.removeprefix("'") if text[1:2] in FORMULA_STARTS else text


def is_as_saved(cell: Cell, written: str) -> bool:
    """Whether the cell is what was written, or what opening and saving the file makes of that."""
    text, written = normalize("NFC", as_typed(cell)), normalize("NFC", written)
    if text == written or (text.casefold() == written.casefold() and text in ("TRUE", "FALSE")):
        return True
    now, then = text.lower(), written.lower()
    if _NUMBER.fullmatch(now) and _NUMBER.fullmatch(then):
        return math.isclose(_number(now), _number(then), rel_tol=1e-5 if "e" in now else 1e-14)
    if re.fullmatch("[0-9]{5}", now):  # a date that has lost its format
        now = (_DAY_ZERO + timedelta(days=int(now))).isoformat()
    if len(then) < 40 and len(now) < 40 and _DATE.fullmatch(now) and _DATE.fullmatch(then):
        return not then.isdecimal() and _date_parts(then) <= _date_parts(now)
    # Saved in an older encoding, a character that it lacks becomes a question mark or two.
    return "?" in text and not written.isascii() and _ascii_of(text) == _ascii_of(written)


def _number(text: str) -> float:
    return float(re.sub("[$,%]", "", text)) / (100 if "%" in text else 1)


def _date_parts(text: str) -> set[int]:
    """In no order, and with two digits for a year, as 3/4 may come back as 04-Mar."""
    months = {number for number, month in enumerate(_MONTHS, 1) if month in text}
    return months | {int(digits) % 100 for digits in re.findall(r"\d+", text)}


def _ascii_of(text: str) -> str:
    return "".join(c for c in text if c.isascii() and c != "?")
