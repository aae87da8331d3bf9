"""Applies one of an ICP's column rules to the cells of that column."""

from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from leadfleet.config.criterion import Criterion
from leadfleet.config.groups import any_of
from leadfleet.config.word_lists import CELLS
from leadfleet.lists.rules.column import Column, Matcher
from leadfleet.lists.rules.date_matcher import DateMatcher
from leadfleet.lists.rules.number_reader import NumberReader
from leadfleet.lists.rules.place_matcher import PlaceMatcher
from leadfleet.lists.rules.range_matcher import RangeMatcher
from leadfleet.lists.rules.spelling import normalize
from leadfleet.lists.rules.value_matcher import ValueMatcher
from leadfleet.records.codes import Verdict
from leadfleet.records.judged_cell import BLANK, JudgedCell
from leadfleet.records.row import Cell, cell_text

_PLACEHOLDER = CELLS.compile("{no_value}")
_QUOTE_CHARS = 300
_OPPOSITES = {Verdict.MET: Verdict.NOT_MET, Verdict.NOT_MET: Verdict.MET}


def is_placeholder(text: str) -> bool:
    """Tell whether a cell's text is blank, or stands for a missing value, as "n/a" does."""
    if text.isdecimal():  # most cells, and a list may have a million
        return False
    return bool(_PLACEHOLDER.fullmatch(normalize(text)))


class Quoter:
    """Gives the text by which one rule cites a cell."""

    def __init__(self, criterion: Criterion) -> None:
        self._values = set(map(normalize, criterion.values))

    def quote(self, cell: Cell) -> str:
        """Return the cell's text, or "" for a placeholder that is not one of the rule's values."""
        text = cell_text(cell)
        is_blank = is_placeholder(text) and normalize(text) not in self._values
        return "" if is_blank else text[:_QUOTE_CHARS]


class Rule:
    """Judges cells by one criterion's test."""

    def __init__(self, criterion: Criterion, cells: Iterable[Cell], today: date) -> None:
        """Learn from the column's distinct `cells` how it writes numbers, dates and places."""
        self._quoter = Quoter(criterion)
        column = Column(criterion.column, list(filter(self._quoter.quote, cells)), today)
        self._numbers = NumberReader(column)
        self._matcher = _matcher_for(criterion, column, self._numbers)
        self._is_negated = bool(criterion.none_of)
        self._reads_bands = isinstance(self._matcher, RangeMatcher | ValueMatcher)

    def judge(self, cell: Cell) -> JudgedCell:
        """Return a cell with its verdict, which is unknown if it is blank or ambiguous."""
        quote = self._quoter.quote(cell)
        if not quote:
            return BLANK
        verdict = self._matcher.verdict(cell)
        if self._is_negated:
            verdict = _OPPOSITES.get(verdict, verdict)
        band = self._numbers.recovered_band(cell) if self._reads_bands else ""
        return JudgedCell(quote, verdict, band)


class _AnyOf(NamedTuple):
    """Joins the matchers for values of two sorts, such as "DACH" and "Remote"."""

    matchers: Sequence[Matcher]

    def verdict(self, cell: Cell) -> Verdict:
        return any_of(matcher.verdict(cell) for matcher in self.matchers)


def _matcher_for(criterion: Criterion, column: Column, numbers: NumberReader) -> Matcher:
    if criterion.within_days is not None:
        return DateMatcher(criterion.within_days, column)
    values, among_several = criterion.values, bool(criterion.contains)
    if not values:
        return RangeMatcher(criterion.min, criterion.max, column, numbers)
    by_place = PlaceMatcher.for_column(values, column, among_several=among_several)
    if by_place is None:
        return ValueMatcher(values, column, numbers, among_several=among_several)
    others = [value for value in values if value not in by_place.values]
    if not others:
        return by_place
    return _AnyOf((by_place, ValueMatcher(others, column, numbers, among_several=among_several)))
