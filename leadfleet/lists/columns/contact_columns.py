"""Reads the person, the phone number and the e-mail address that a list's own row gives."""

import re
from collections.abc import Sequence

from leadfleet.config.word_lists import WordLists
from leadfleet.lists.columns.name_column import name_column
from leadfleet.lists.columns.website_column import normalize_heading
from leadfleet.records.person import Person
from leadfleet.records.row import Row

CONTACT_HEADINGS = WordLists("contact_headings.toml")
_PHONE = re.compile(r"(?:\D*\d){6}.*")
_EMAIL = re.compile(r"(?!email_not_unlocked@)[^@\s]+@[^@\s]+\.\w.*")
_NAME = re.compile(r"(?!n/?a$|none$|null$|unknown$)[^@]*[^\W\d_][^@]*", re.IGNORECASE)
_YES = re.compile(r"(?!(?:false|falsch|faux|no|n|nein|non|0|n/a|-)$).+", re.IGNORECASE)


class ContactColumns:
    """Finds a list's contact columns by their headings, and reads them from its rows."""

    def __init__(self, header: Sequence[str]) -> None:
        self._headings = list(map(normalize_heading, header))
        self._places: dict[str, list[int]] = {}
        # Beside a column for the company, a bare "Name" is a person's.
        if "name" in self._headings and self._headings.index("name") != name_column(header):
            self._headings[self._headings.index("name")] = "full name"

    def person(self, row: Row) -> Person | None:
        """Return the row's own contact, unless it names none or they have opted out."""
        name = self._name(row)
        if not name or self._has_opted_out(row):
            return None
        return Person(
            name=name,
            title=self._first(row, _NAME, "job_title"),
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
        parts = (self._first(row, _NAME, part) for part in ("first_name", "last_name"))
        return self._first(row, _NAME, "full_name") or " ".join(filter(None, parts))

    def _has_opted_out(self, row: Row) -> bool:
        return bool(self._first(row, _YES, "opted_out"))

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
