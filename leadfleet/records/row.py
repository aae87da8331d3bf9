"""A row of a list, with what its website cell came to."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from leadfleet.records.outcome import Skip

Cell = str | int | float | bool | date  # all but text come from workbooks


class Row(NamedTuple):
    domain: str  # empty when the cell holds none
    skip: Skip | None
    cells: Sequence[Cell]
