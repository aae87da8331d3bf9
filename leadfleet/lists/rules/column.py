"""Defines what a rule knows of its column, and how it judges a cell with several readings."""

import re
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple, Protocol

from leadfleet.config.word_lists import WordLists
from leadfleet.records.codes import Verdict
from leadfleet.records.row import Cell

RULE_HEADINGS = WordLists("rule_headings.toml")


class Column(NamedTuple):
    """Holds all that tells how one column's cells are to be read."""

    heading: str
    cells: Sequence[Cell]  # each distinct one that is not blank
    today: date


class Matcher(Protocol):
    """Judges the cells of one column by one test."""

    def verdict(self, cell: Cell) -> Verdict:
        """Return whether a cell that is not blank meets the test."""


def heading_pattern(name: str) -> re.Pattern[str]:
    """Return the pattern that finds one entry of rule_headings.toml in a heading."""
    return re.compile(RULE_HEADINGS.pattern(name), re.IGNORECASE)


def agreed(verdicts: Iterable[Verdict]) -> Verdict:
    """Return the verdict that every reading of a cell gives, or unknown if there is none."""
    distinct = set(verdicts)
    return distinct.pop() if len(distinct) == 1 else Verdict.UNKNOWN
