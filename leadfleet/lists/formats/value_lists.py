"""Makes a table of leads that are given as domains or mappings, from Python or from JSON."""

import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date, datetime

from leadfleet.errors import BadInput
from leadfleet.lists.formats.table import Line, Table
from leadfleet.records.row import Cell

WEBSITE = "Website"  # the column for a lead that is a bare domain
MAX_COLUMNS = 1000
_MAX_DEPTH = 3
_EXACT_IN_A_SPREADSHEET = 10**15


def table_of(leads: Callable[[], Iterable[object]], name: str, bare: str = WEBSITE) -> Table:
    """Return a table with a column for each key that any lead has.

    Each call of `leads` must start from the first lead. A bare domain goes in the column `bare`.
    """

    def rows() -> Iterator[dict[str, Cell]]:
        for number, lead in enumerate(leads(), 1):
            if isinstance(lead, Mapping):
                yield _row(lead)
            elif isinstance(lead, str) or _cell(lead) == "":
                yield {bare: _cell(lead)}
            else:
                raise BadInput(
                    f"{name} has {repr(lead)[:40]} as lead {number}. Give each lead as a domain, "
                    'or as an object like {"website": "acme.com"}.'
                )

    names: dict[str, None] = {}
    for row in rows():
        names |= dict.fromkeys(row)
        if len(names) > MAX_COLUMNS:
            raise BadInput(f"{name} has over {MAX_COLUMNS:,} columns. Leave out those not needed.")

    def lines() -> Iterator[Line]:
        return ([row.get(column, "") for column in names] for row in rows())

    return Table(lines, header=list(names))


def _row(lead: Mapping[object, object]) -> dict[str, Cell]:
    row: dict[str, Cell] = {}
    for name, cell in _flattened(lead):
        while name in row:  # as "a.b" beside {"a": {"b": ...}}
            name += "_"
        row[name] = cell
    return row


def _flattened(
    lead: Mapping[object, object], prefix: str = "", depth: int = 1
) -> Iterator[tuple[str, Cell]]:
    for key, value in lead.items():
        name = prefix + _text(str(key))
        if isinstance(value, Mapping) and value and depth < _MAX_DEPTH:
            yield from _flattened(value, f"{name}.", depth + 1)
        else:
            yield name, _cell(value)


def _cell(value: object) -> Cell:
    """Convert any value to one that a spreadsheet's cell can hold without loss."""
    match value:
        case str():
            return _text(value)
        case list() | tuple() | dict():
            return _text(json.dumps(value, ensure_ascii=False, default=str, skipkeys=True))
        case _ if value is None or str(value) in ("nan", "NaT", "<NA>"):  # pandas' blanks
            return ""
        case bool():
            return value
        case int() if abs(value) < _EXACT_IN_A_SPREADSHEET:
            return value
        case float() if math.isfinite(value):
            return float(value)
        case datetime() if value.tzinfo:
            return value.isoformat()
        case date():
            return value
    return _text(str(value))


def _text(text: str) -> str:
    """Replace any half of a surrogate pair, which JSON can hold and a file cannot."""
    return text.encode(errors="replace").decode()
