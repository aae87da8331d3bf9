"""Applies one of an ICP's column rules to the cells of that column."""

import re
from collections.abc import Collection
from datetime import date
from itertools import filterfalse, islice

from leadfleet.config.criterion import Criterion
from leadfleet.config.word_lists import CELLS, HEADINGS
from leadfleet.lists.rules.countries import country_of, holds_countries, is_unambiguous
from leadfleet.lists.rules.quantities import Band, band_of, possible_formats
from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import FoundBy, Verdict
from leadfleet.records.note import Evidence
from leadfleet.records.row import Cell, cell_text

_PLACEHOLDER = CELLS.compile("{no_value}")
_BOOLEANS = {
    **dict.fromkeys(CELLS.words("yes") + CELLS.words("yes_in_other_languages"), "true"),
    **dict.fromkeys(CELLS.words("no") + CELLS.words("no_in_other_languages"), "false"),
}
_SIZE_HEADING = HEADINGS.compile("{company_size}", re.IGNORECASE)
_SEPARATOR = re.compile(r"[,;|/\n]")
_QUOTE_CHARS = 300
_SAMPLE_CELLS = 2000  # distinct cells, by which a column of countries is recognised

MET, NOT_MET, UNKNOWN = Verdict


class Rule:
    """Judges cells by one criterion's `min` and `max`, `one_of` or `contains`."""

    def __init__(self, criterion: Criterion, header: str, cells: Collection[Cell]) -> None:
        """Learn from the column's distinct `cells` how it writes numbers and countries."""
        self._criterion = criterion
        self._header = tidy(header)
        self._wanted = {_normalize(text) for text in criterion.one_of or criterion.contains}
        texts = [cell for cell in cells if isinstance(cell, str)]
        self._formats = possible_formats(texts)
        self._countries: set[str | None] = set()
        filled = islice(filterfalse(self._is_blank, texts), _SAMPLE_CELLS)
        if self._wanted and holds_countries(header, list(filled), self._wanted):
            self._countries = set(map(country_of, self._wanted)) - {None}

    def verdict(self, cell: Cell) -> Verdict:
        """Return whether a cell meets the rule. A blank or unreadable cell is unknown."""
        text = cell_text(cell)
        if self._is_blank(text):
            return UNKNOWN
        return self._text_verdict(str(cell), text) if self._wanted else self._number_verdict(cell)

    def quote(self, cell: Cell) -> str:
        """Return the text to cite for a cell, or "" if it is blank or a placeholder."""
        text = cell_text(cell)
        return "" if self._is_blank(text) else text[:_QUOTE_CHARS]

    def evidence(self, cell: Cell, verdict: Verdict) -> Evidence:
        """Return a cell's verdict with its quote, and a sentence that explains it."""
        name = f'"{self._header}"'
        quote = self.quote(cell)
        if quote:
            outcome = {MET: "meets", NOT_MET: "does not meet", UNKNOWN: "does not settle"}[verdict]
            test = self._criterion.test
            why = f"{name} is {quote[:80]} in the list, which {outcome} the rule: it {test}."
        else:
            why = f"{name} is blank in the list."
        return Evidence(
            id=self._criterion.id, verdict=verdict, why=why, quote=quote, source=FoundBy.COLUMN
        )

    def _number_verdict(self, cell: Cell) -> Verdict:
        if isinstance(cell, bool | date):  # a spreadsheet makes a date of the band 1-10
            return UNKNOWN
        if not isinstance(cell, str):
            return self._band_verdict(Band(cell, cell))
        # Where the column's format is in doubt, every reading must agree.
        verdicts = {
            self._band_verdict(band_of(cell[:80], number_format)) for number_format in self._formats
        }
        return verdicts.pop() if len(verdicts) == 1 else UNKNOWN

    def _band_verdict(self, band: Band | None) -> Verdict:
        low, high = self._criterion.min, self._criterion.max
        if band is None:
            return UNKNOWN
        if band.high <= 0 and _SIZE_HEADING.search(self._header):
            return UNKNOWN  # data vendors write 0 for a size that they do not know
        if (low is not None and band.high < low) or (high is not None and band.low > high):
            return NOT_MET
        is_inside = (low is None or band.low >= low) and (high is None or band.high <= high)
        return MET if is_inside else UNKNOWN

    def _text_verdict(self, cell: str, text: str) -> Verdict:
        """Match the cell as a whole, and then as a list. `text` is the cell, tidied."""
        whole = self._match(text)
        if whole is MET:
            return MET
        items = _items(cell)
        if self._countries and not all(map(country_of, items)):
            if whole is NOT_MET and (self._criterion.one_of or not re.search("[;|]", cell)):
                return NOT_MET  # an address, or a name with a comma in it
            # Among other words, DE and IN may be states.
            items = [item if is_unambiguous(item) else "?" for item in items]
        item_verdicts = set(map(self._match, items))
        if self._criterion.one_of:
            # Several values, where one was expected, settle nothing.
            return UNKNOWN if MET in item_verdicts else whole
        if MET in item_verdicts:
            return MET
        if not self._countries and any(_contains_phrase(text, phrase) for phrase in self._wanted):
            return MET
        return UNKNOWN if UNKNOWN in item_verdicts else NOT_MET

    def _match(self, text: str) -> Verdict:
        """Compare one value with the wanted ones, as text, as a boolean or as a country."""
        normalized = _normalize(text)
        if normalized in self._wanted or _BOOLEANS.get(normalized) in self._wanted:
            return MET
        if not self._countries:
            return NOT_MET
        code = country_of(text)
        if code is None:
            return UNKNOWN
        return MET if code in self._countries else NOT_MET

    def _is_blank(self, text: str) -> bool:
        if text.isdecimal():
            return False
        normalized = _normalize(text)
        return normalized not in self._wanted and bool(_PLACEHOLDER.fullmatch(normalized))


def _items(text: str) -> list[str]:
    """Split a cell that lists several values."""
    items = (part.strip(" \t\r[]'\"") for part in _SEPARATOR.split(text))
    return [item for item in items if item]


def _contains_phrase(text: str, phrase: str) -> bool:
    """Look for a phrase as whole words: Java is not in JavaScript, nor C in C++."""
    return bool(re.search(rf"(?<![^\W_]){re.escape(phrase)}(?![^\W_]|[+#])", _normalize(text)))


def _normalize(text: str) -> str:
    """Make COMPUTER_SOFTWARE equal "computer software", and "51 - 200 employees" "51-200"."""
    text = re.sub(" ?[-‐-―] ?", "-", tidy(text.replace("_", " ")).casefold())
    return re.sub(r"(?<=[\d+]) employees$", "", text).replace(" and ", " & ")
