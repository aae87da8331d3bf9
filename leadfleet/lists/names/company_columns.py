"""Finds the columns that say which company a row is about: its name, place, phone and industry."""

import hashlib
import re
from collections.abc import Sequence

from leadfleet.config.word_lists import HEADINGS
from leadfleet.domains.company_names import has_legal_form, is_a_company_name, name_key, name_words
from leadfleet.domains.names import page_in
from leadfleet.lists.columns.name_column import name_column
from leadfleet.lists.columns.website_column import normalize_heading
from leadfleet.lists.formats.layout import Layout
from leadfleet.lists.names.places import read_place
from leadfleet.records.row import Row
from leadfleet.records.website import KEY_ENDING, NameQuery, Place

_PLACE_PARTS = ("city", "state", "country", "postcode", "location", "address", "region")
_COMPANY_NAME = HEADINGS.compile("{company_name}|associated company")
_SIGN_OF_PEOPLE = HEADINGS.compile("{sign_of_people}")
_WAY_TO_A_PERSON = HEADINGS.compile("{way_to_a_person}")
_A_BARE_NAME = HEADINGS.compile("{name}")
_PHONE = HEADINGS.compile("({of_the_company} )?{phone_heading}")
_INDUSTRY = HEADINGS.compile("({of_the_company} )?{industry_heading}")
_DETAIL = HEADINGS.compile(
    "({of_the_company} )?({city_heading}|{state_heading}|{country_heading}|{postcode_heading}"
    "|{phone_heading}|{industry_heading})"
)
_MAX_INDUSTRY_CHARS = 80
_MAX_PHONE_CHARS = 40
_MAX_SLUG_CHARS = 40


def helps_a_lookup(heading: str) -> bool:
    """Tell whether a column holds a company's place, phone number or industry."""
    return bool(_DETAIL.fullmatch(normalize_heading(heading)))


class CompanyColumns:
    """Reads what each row of one list says of its company."""

    def __init__(self, header: Sequence[str]) -> None:
        self._header = header
        # A CRM's JSON has keys such as "properties.city".
        self._headings = [normalize_heading(name.removeprefix("properties.")) for name in header]
        self.name_place = name_column(self._headings)
        is_plain = self.name_place is not None and bool(
            _COMPANY_NAME.fullmatch(self._headings[self.name_place])
        )
        has_a_second_name = is_plain and any(map(_A_BARE_NAME.fullmatch, self._headings))
        others = (name for place, name in enumerate(self._headings) if place != self.name_place)
        is_of_people = has_a_second_name or any(map(_SIGN_OF_PEOPLE.search, others))
        # Beside e-mail addresses, a column that is just called "Name" may hold people.
        reaches_people = any(map(_WAY_TO_A_PERSON.search, self._headings))
        self.may_name_people = (is_of_people or reaches_people) and not is_plain

        own = self._find_place("{of_the_company} ")
        self._place_columns = own or self._find_place("")
        self._is_place_private = is_of_people and not own
        if not is_of_people:
            self._place_columns = self._find_place("") | own
        self._phone_places = self._places_of(_PHONE)
        self._industry_places = self._places_of(_INDUSTRY)[:1]

    def sent_to_the_model(self) -> list[str]:
        """Return the headings of the columns from which a look-up may send anything."""
        places = [] if self.name_place is None else [self.name_place]
        if not self._is_place_private:
            places += (place for part, place in self._place_columns.items() if part != "postcode")
        return [self._header[place] for place in (*places, *self._industry_places)]

    def name(self, row: Row) -> str:
        """Return the row's name for its company, or "" if it has none."""
        text = "" if self.name_place is None else row.text(self.name_place)
        return text if text and is_a_company_name(text) else ""

    def is_surely_a_company(self, name: str) -> bool:
        """Tell whether a name from this list cannot be a person's."""
        return not self.may_name_people or has_legal_form(name)

    def place(self, row: Row) -> Place:
        return read_place(**{part: row.text(place) for part, place in self._place_columns.items()})

    def can_be_looked_up(self, row: Row) -> bool:
        name = self.name(row)
        return bool(name) and self.is_surely_a_company(name)

    def has_names(self, layout: Layout) -> bool:
        """Tell whether any line of a table with this header could be looked up."""
        rows = (Row("", None, line) for line in layout.leads())
        return self.name_place is not None and any(map(self.can_be_looked_up, rows))

    def query(self, row: Row, *, only_searches: bool = False) -> NameQuery:
        """Return what a look-up of the row's company goes by."""
        return NameQuery(
            name=self.name(row),
            only_searches=only_searches,
            place=self.place(row),
            industry="".join(map(row.text, self._industry_places))[:_MAX_INDUSTRY_CHARS],
            phones=self._phones(row),
            is_place_private=self._is_place_private,
        )

    def key(self, row: Row) -> str:
        """Return the key that the row shares with all rows, in any list, that say the same.

        It is "" for a row that has nothing to be known by.
        """
        name = self.name(row)
        if row.domain:
            known_by = [row.domain, name_key(name) or self.page_on(row, row.domain)]
        elif name:
            place = self.place(row)
            # With no city, only its phone number tells a company from a namesake.
            where = name_key(place.city) or " ".join([place.postcode, *self._phones(row)])
            known_by = [name_key(name), where, name_key(place.state), place.country]
        else:
            known_by = [text for text in map(str, row.cells) if "/" in text and "." in text][:1]
        if not known_by:
            return ""
        digest = hashlib.sha256("\n".join(known_by).encode(errors="replace")).hexdigest()[:12]
        words = (word for word in name_words(name) if word.isascii() and word.isalnum())
        slug = "-".join(words)[:_MAX_SLUG_CHARS].strip("-")
        return f"{slug or 'company'}.{digest}{KEY_ENDING}"

    @staticmethod
    def page_on(row: Row, domain: str) -> str:
        """Return the inner page of a domain that the row links to, or "" if there is none."""
        links = (cell for cell in row.cells if isinstance(cell, str) and "/" in cell)
        return next(filter(None, (page_in(link, domain) for link in links)), "")

    def _phones(self, row: Row) -> tuple[str, ...]:
        cells = (row.text(place)[:_MAX_PHONE_CHARS] for place in self._phone_places)
        return tuple(cell for cell in cells if any(map(str.isdigit, cell)))

    def _find_place(self, prefix: str) -> dict[str, int]:
        """Return the column of each part of a place, among the headings with this prefix."""
        found = {}
        for part in _PLACE_PARTS:
            if places := self._places_of(HEADINGS.compile(f"{prefix}{{{part}_heading}}")):
                found[part] = places[0]
        return found

    def _places_of(self, pattern: re.Pattern[str]) -> list[int]:
        return [place for place, name in enumerate(self._headings) if pattern.fullmatch(name)]
