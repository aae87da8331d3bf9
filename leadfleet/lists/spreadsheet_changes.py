"""Tells a person's edit of a cell from the changes that a spreadsheet makes on its own."""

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
    """Return a cell's text, without the apostrophe that an export puts before a formula."""
    text = cell_text(cell)
    return text.removeprefix("'") if text[1:2] in FORMULA_STARTS else text


def is_as_saved(cell: Cell, written: str) -> bool:
    """Tell whether a cell is what was written, or what opening and saving the file makes of it."""
    saved = normalize("NFC", as_typed(cell))
    written = normalize("NFC", written)
    if saved == written:
        return True
    if saved in ("TRUE", "FALSE") and saved.casefold() == written.casefold():
        return True
    before = written.lower()
    after = saved.lower()
    if _NUMBER.fullmatch(after) and _NUMBER.fullmatch(before):
        tolerance = 1e-5 if "e" in after else 1e-14  # 1.23457E+11 keeps only six digits
        return math.isclose(_number(after), _number(before), rel_tol=tolerance)
    if re.fullmatch("[0-9]{5}", after):  # a date that has lost its format
        after = (_DAY_ZERO + timedelta(days=int(after))).isoformat()
    if _looks_like_a_date(before) and _looks_like_a_date(after):
        return not before.isdecimal() and _date_parts(before) <= _date_parts(after)
    # Saved in an older encoding, a character that it lacks becomes a question mark or two.
    return "?" in saved and not written.isascii() and _ascii_of(saved) == _ascii_of(written)


def _looks_like_a_date(text: str) -> bool:
    return len(text) < 40 and bool(_DATE.fullmatch(text))


def _number(text: str) -> float:
    return float(re.sub("[$,%]", "", text)) / (100 if "%" in text else 1)


def _date_parts(text: str) -> set[int]:
    """Return a date's numbers as a set, since 3/4 may come back as 04-Mar, and 2026 as 26."""
    months = {number for number, month in enumerate(_MONTHS, 1) if month in text}
    return months | {int(digits) % 100 for digits in re.findall(r"\d+", text)}


def _ascii_of(text: str) -> str:
    return "".join(c for c in text if c.isascii() and c != "?")
