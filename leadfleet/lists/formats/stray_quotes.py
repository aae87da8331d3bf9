"""Reading a line of CSV whose writer did not double the quotes inside a cell."""

import csv
import re
from collections.abc import Callable

ADDRESS = re.compile(r"\s*[^\s,;|\"]+\.[^\W\d_]{2,}([/?][^\s,;|\"]*)?\s*")

# Whether a cell that opens with a quote ends with this much of it. Each way is tried in turn.
_ENDINGS: tuple[Callable[[str], bool], ...] = (
    lambda text: text.endswith('"') and text.replace('\\"', "").count('"') % 2 == 0,  # "a "b", c"
    lambda text: len(text) > 1 and text.endswith('"'),  # "27" screens"
    lambda text: text.count('"') % 2 == 0,  # "Best" Ltd
)


def row_left_open(lines: list[str], separator: str, width: int) -> list[str]:
    """The first line's cells, if it is a whole row whose open quote has swallowed the next row."""
    if len(rows := [_as_one_row(line, separator) for line in lines[:10] if line.strip()][:2]) < 2:
        return []
    pairs = zip(*rows, strict=False)
    are_alike = any(
        ADDRESS.fullmatch(second) and (ADDRESS.fullmatch(first) or not first)
        for first, second in pairs
    )
    return rows[0] if are_alike and {*map(len, rows)} == {width} else []


def may_hide_rows(lines: list[str], cells: list[str], separator: str) -> bool:
    """Whether a valid row of several lines could as well be several rows, with two stray quotes."""
    rows = (_as_one_row(line, separator) for line in lines if line.strip())
    # In prose, a space follows a comma.
    whole = (r for r in rows if len(r) == len(cells) > 1 and not any(c[:1] == " " for c in r))
    return any(ADDRESS.fullmatch(cell) and cell not in cells for row in whole for cell in row)


def mended(lines: list[str], separator: str, width: int) -> list[str] | None:
    """Its cells, if some reading gives as many as the other rows have, and swallows no row."""
    if any(line.count(separator) >= width - 1 for line in lines[1:]):
        return None
    pieces = "".join(lines).rstrip("\r\n").split(separator)
    readings = (_cells(pieces, separator, has_ended) for has_ended in _ENDINGS)
    return next((cells for cells in readings if cells and len(cells) == width), None)


def _as_one_row(line: str, separator: str) -> list[str]:
    *cells, last = next(csv.reader([line.rstrip("\r\n") + "\n"], delimiter=separator))
    is_open = last.endswith("\n")
    return cells + (f'"{last[:-1]}'.split(separator) if is_open else [last])


def _cells(pieces: list[str], separator: str, has_ended: Callable[[str], bool]) -> list[str] | None:
    cells, text = [], None
    for piece in pieces:
        text = piece if text is None else f"{text}{separator}{piece}"
        if not text.startswith('"') or has_ended(text):
            is_quoted = text.startswith('"') and text.endswith('"')
            cells.append(text[1:-1].replace('""', '"').replace('\\"', '"') if is_quoted else text)
            text = None
    return cells if text is None else None
