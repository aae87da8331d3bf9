"""One column rule, applied to a cell."""

import re
from collections.abc import Collection
from datetime import date
from itertools import filterfalse, islice

from leadfleet.config.questions import Criterion
from leadfleet.lists.rules.countries import country_of, holds_countries, is_unmistakable
from leadfleet.lists.rules.quantities import Band, band_of, possible_marks
from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import FoundBy, Verdict
from leadfleet.records.note import Evidence
from leadfleet.records.row import Cell, cell_text

_NOTHING = re.compile(
    r"[-?.]*|-*none-*|n[./]?a\.?|k\.? ?a\.?|nan|null|tbd|unknown|unassigned|not (available|set)"
    r"|\((no value|blank)\)|#(n/a|nv|[a-z/0]+[!?])"
)
_SWITCHES = {
    **dict.fromkeys(("yes", "y", "1", "wahr", "ja", "vrai", "oui"), "true"),
    **dict.fromkeys(("no", "n", "0", "falsch", "nein", "faux", "non"), "false"),
}
# No company has a size of 0, and data vendors write that for one they do not know.
_SIZE = re.compile(r"(?i)employee|headcount|staff|mitarbeiter|revenue|umsatz")
_SEPARATOR = re.compile(r"[,;|/\n]")
_QUOTE_CHARS = 300
_ENOUGH_TO_TELL = 2000  # distinct cells, by which a column's habits are known

MET, NOT_MET, UNKNOWN = Verdict


class Rule:
    def __init__(self, criterion: Criterion, header: str, cells: Collection[Cell]) -> None:
        """`cells` are the column's distinct ones."""
        self._criterion = criterion
        self._header = tidy(header)
        self._wanted = {_folded(text) for text in criterion.one_of or criterion.contains}
        texts = [cell for cell in cells if isinstance(cell, str)]
        self._marks = possible_marks(texts)
        self._countries: set[str | None] = set()
        filled = islice(filterfalse(self._is_blank, texts), _ENOUGH_TO_TELL)
        if self._wanted and holds_countries(header, list(filled), self._wanted):
            self._countries = set(map(country_of, self._wanted)) - {None}

    def verdict(self, cell: Cell) -> Verdict:
        if self._is_blank(text := cell_text(cell)):
            return UNKNOWN
        return self._text_verdict(str(cell), text) if self._wanted else self._in_range(cell)

    def quote(self, cell: Cell) -> str:
        return "" if self._is_blank(text := cell_text(cell)) else text[:_QUOTE_CHARS]

    def evidence(self, cell: Cell, verdict: Verdict) -> Evidence:
        name, shown, test = f'"{self._header}"', self.quote(cell), self._criterion.test
        why = f"{name} is blank in the list."
        if shown:
            outcome = {MET: "meets", NOT_MET: "does not meet", UNKNOWN: "does not settle"}[verdict]
            why = f"{name} is {shown[:80]} in the list, which {outcome} the rule: it {test}."
        return Evidence(
            id=self._criterion.id, verdict=verdict, why=why, quote=shown, source=FoundBy.COLUMN
        )

    def _in_range(self, cell: Cell) -> Verdict:
        if isinstance(cell, bool | date):  # a spreadsheet makes a date of the band 1-10
            return UNKNOWN
        if not isinstance(cell, str):
            return self._band_verdict(Band(cell, cell))
        verdicts = {self._band_verdict(band_of(cell[:80], marks)) for marks in self._marks}
        return verdicts.pop() if len(verdicts) == 1 else UNKNOWN

    def _band_verdict(self, band: Band | None) -> Verdict:
        low, high = self._criterion.min, self._criterion.max
        if band is None or (band.high <= 0 and _SIZE.search(self._header)):
            return UNKNOWN
        if (low is not None and band.high < low) or (high is not None and band.low > high):
            return NOT_MET
        is_inside = (low is None or band.low >= low) and (high is None or band.high <= high)
        return MET if is_inside else UNKNOWN

    def _text_verdict(self, cell: str, text: str) -> Verdict:
        if (whole := self._is_wanted(text)) is MET:
            return MET
        items = _items(cell)
        if self._countries and not all(map(country_of, items)):
            if whole is NOT_MET and (self._criterion.one_of or not re.search("[;|]", cell)):
                return NOT_MET  # an address, or a name with a comma in it
            # Among other words, DE and IN may be states.
            items = [item if is_unmistakable(item) else "?" for item in items]
        among = set(map(self._is_wanted, items))
        if self._criterion.one_of:
            return UNKNOWN if MET in among else whole  # several values, where one was expected
        if MET in among or (not self._countries and any(_has(text, x) for x in self._wanted)):
            return MET
        return UNKNOWN if UNKNOWN in among else NOT_MET

    def _is_wanted(self, text: str) -> Verdict:
        if (folded := _folded(text)) in self._wanted or _SWITCHES.get(folded) in self._wanted:
            return MET
        if not self._countries:
            return NOT_MET
        code = country_of(text)
        return UNKNOWN if code is None else MET if code in self._countries else NOT_MET

    def _is_blank(self, text: str) -> bool:
        if text.isdecimal():
            return False
        folded = _folded(text)
        return folded not in self._wanted and bool(_NOTHING.fullmatch(folded))


def _items(text: str) -> list[str]:
    return [item for part in _SEPARATOR.split(text) if (item := part.strip(" \t\r[]'\""))]


def _has(text: str, phrase: str) -> bool:
    """As whole words: Java is not in JavaScript, nor C in C++."""
    return bool(re.search(rf"(?<![^\W_]){re.escape(phrase)}(?![^\W_]|[+#])", _folded(text)))


def _folded(text: str) -> str:
    """So that COMPUTER_SOFTWARE and "51 - 200 employees" are as people would write them."""
    text = re.sub(" ?[-‐-―] ?", "-", tidy(text.replace("_", " ")).casefold())
    return re.sub(r"(?<=[\d+]) employees$", "", text).replace(" and ", " & ")
