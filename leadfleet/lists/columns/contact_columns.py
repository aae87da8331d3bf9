"""Reads the person, the phone number and the e-mail address that a list's own row gives."""

import re
from collections.abc import Sequence

from leadfleet.config.word_lists import WordLists
from leadfleet.lists.columns.name_column import name_column
from leadfleet.lists.columns.website_column import normalize_heading
from leadfleet.lists.rules.spelling import boolean_of
from leadfleet.records.person import Person
from leadfleet.records.row import Row

CONTACT_HEADINGS = WordLists("contact_headings.toml")
# A spreadsheet that saves a number as 4.41135E+11 has lost its last digits.
_PHONE = re.compile(r"(?![\d.,]+[eE]\+?\d+$)(?=.*[1-9])(?:\D*\d){6}.*")
_EMAIL = re.compile(r"(?!email_not_unlocked@)[^@\s]+@[^@\s]+\.\w.*")
_NAME = re.compile(r"(?!n/?a$|none$|null$|unknown$)[^@]*[^\W\d_][^@]*", re.IGNORECASE)
_TITLE = re.compile(rf"(?!{CONTACT_HEADINGS.pattern('salutation')}$){_NAME.pattern}", re.IGNORECASE)
_BLANKS = ("", "n/a", "-")


class ContactColumns:
    """Finds a list's contact columns by their headings, and reads them from its rows."""

    def __init__(self, header: Sequence[str]) -> None:
        self._headings = list(map(normalize_heading, header))
        self._places: dict[str, list[int]] = {}
        # Beside a column for the company, a bare "Name" is a person's.
        self._places["bare_name"] = [
            place for place in self._places_of("bare_name") if place != name_column(header)
        ]

    @property
    def marks_opt_outs(self) -> bool:
        """Tell whether the list has a column such as "Do Not Call"."""
        return bool(self._places_of("opted_out"))

    def opted_out(self, row: Row) -> Person | None:
        """Return the row's own contact if they do not want to be approached."""
        return self._contact(row) if self._has_opted_out(row) else None

    def person(self, row: Row) -> Person | None:
        """Return the row's own contact, unless it names none or they have opted out."""
        return self._contact(row) if self._name(row) and not self._has_opted_out(row) else None

    def _contact(self, row: Row) -> Person:
        return Person(
            name=self._name(row),
            title=self._first(row, _TITLE, "job_title"),
            email=self._first(row, _EMAIL, "email"),
            phone=self._first(row, _PHONE, "direct_phone", "phone"),
        )

    def company_phone(self, row: Row) -> str:
        """Return the company's number. In a row that names nobody, any number is that."""
        others = () if self._name(row) else ("phone", "direct_phone")
        return (
            "" if self._has_opted_out(row) else self._first(row, _PHONE, "company_phone", *others)
        )

    def company_email(self, row: Row) -> str:
        """Return the company's address. In a row that names nobody, any address is that."""
        others = () if self._name(row) else ("email",)
        return (
            "" if self._has_opted_out(row) else self._first(row, _EMAIL, "company_email", *others)
        )

    def _name(self, row: Row) -> str:
        first = self._first(row, _NAME, "first_name")
        last = self._first(row, _NAME, "last_name")
        bare = self._first(row, _NAME, "bare_name")
        if bare and (last or first in bare.split()):  # it is the whole name
            return bare
        return self._first(row, _NAME, "full_name") or f"{first} {last or bare}".strip()

    def _has_opted_out(self, row: Row) -> bool:
        marks = (row.text(place) for place in self._places_of("opted_out"))
        return any(mark.lower() not in _BLANKS and boolean_of(mark) is not False for mark in marks)

    def _first(self, row: Row, form: re.Pattern[str], *kinds: str) -> str:
        """Return the first cell of that form, in the columns of these kinds."""
        texts = (row.text(place) for kind in kinds for place in self._places_of(kind))
        return next(filter(form.fullmatch, texts), "").removeprefix("'")

    def _places_of(self, kind: str) -> list[int]:
        if kind not in self._places:
            pattern = CONTACT_HEADINGS.compile(f"{{{kind}}}")
            self._places[kind] = [
                n for n, name in enumerate(self._headings) if pattern.fullmatch(name)
            ]
        return self._places[kind]
