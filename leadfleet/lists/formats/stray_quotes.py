"""Repairs lines of CSV whose writer did not double the quotes inside a cell."""

import csv
import re
from collections.abc import Callable

ADDRESS = re.compile(r"\s*[^\s,;|\"]+\.[^\W\d_]{2,}([/?][^\s,;|\"]*)?\s*")

# Each tells whether a cell that opens with a quote is complete. They are tried in turn.
_ENDINGS: tuple[Callable[[str], bool], ...] = (
    lambda text: text.endswith('"') and text.replace('\\"', "").count('"') % 2 == 0,  # "a "b", c"
    lambda text: len(text) > 1 and text.endswith('"'),  # "27" screens"
    lambda text: text.count('"') % 2 == 0,  # "Best" Ltd
)


def row_left_open(lines: list[str], separator: str, width: int) -> list[str]:
    """Return the first line's cells if its unclosed quote has swallowed the next row, or []."""
    rows = [_as_one_row(line, separator) for line in lines[:10] if line.strip()]
    if len(rows) < 2:
        return []
    first, second = rows[:2]
    if len(first) != width or len(second) != width:
        return []
    share_an_address_column = any(
        ADDRESS.fullmatch(below) and (not above or ADDRESS.fullmatch(above))
        for above, below in zip(first, second, strict=True)
    )
    return first if share_an_address_column else []


def may_hide_rows(lines: list[str], cells: list[str], separator: str) -> bool:
    """Tell whether a valid row of several lines could be several rows with two stray quotes."""
    if len(cells) < 2:
        return False
    for line in filter(str.strip, lines):
        row = _as_one_row(line, separator)
        is_prose = any(cell.startswith(" ") for cell in row)  # there, a space follows a comma
        if is_prose or len(row) != len(cells):
            continue
        if any(ADDRESS.fullmatch(cell) and cell not in cells for cell in row):
            return True
    return False


def repair_quotes(lines: list[str], separator: str, width: int) -> list[str] | None:
    """Return a row's cells, if some reading of its quotes gives `width` cells and hides no row."""
    if any(line.count(separator) >= width - 1 for line in lines[1:]):
        return None
    pieces = "".join(lines).rstrip("\r\n").split(separator)
    for has_ended in _ENDINGS:
        cells = _join_pieces(pieces, separator, has_ended)
        if cells and len(cells) == width:
            return cells
    return None


def _as_one_row(line: str, separator: str) -> list[str]:
    """Split a line by itself, and take a quote that it leaves open as plain text."""
    *cells, last = next(csv.reader([line.rstrip("\r\n") + "\n"], delimiter=separator))
    is_open = last.endswith("\n")
    return cells + (f'"{last[:-1]}'.split(separator) if is_open else [last])


def _join_pieces(
    pieces: list[str], separator: str, has_ended: Callable[[str], bool]
) -> list[str] | None:
    """Rejoin the quoted cells that were split at a separator. Return None if one stays open."""
    cells = []
    text = None
    for piece in pieces:
        text = piece if text is None else f"{text}{separator}{piece}"
        if not text.startswith('"') or has_ended(text):
            is_quoted = text.startswith('"') and text.endswith('"')
            cells.append(text[1:-1].replace('""', '"').replace('\\"', '"') if is_quoted else text)
            text = None
    return cells if text is None else None
