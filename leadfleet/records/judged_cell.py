"""Defines a cell of the list with a rule's verdict on it."""

from typing import NamedTuple

from leadfleet.records.codes import Verdict


class JudgedCell(NamedTuple):
    """Holds one rule's verdict on one cell."""

    quote: str  # empty for a blank or a placeholder
    verdict: Verdict
    band: str = ""  # what the cell said before a spreadsheet made a date of it


BLANK = JudgedCell("", Verdict.UNKNOWN)

JudgedRow = tuple[JudgedCell, ...]  # a cell for each of the ICP's rules, in their order
