"""Withholds those whom a list marks as opted out, though their site names them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from leadfleet.records.clean_text import folded
from leadfleet.records.codes import FoundBy
from leadfleet.records.note import FieldValue
from leadfleet.records.person import Person

_LAST_DIGITS = 8  # these are the same however a number is written

Quoted = TypeVar("Quoted", Person, FieldValue)


@dataclass(frozen=True)
class OptedOut:
    """Holds one company's contacts who do not want to be approached."""

    people: Sequence[Person]

    def include(self, person: Person) -> bool:
        """Tell whether a person is one of them, by their name or their address."""
        return any(_are_one(person, other) for other in self.people)

    def unless_theirs(self, detail: str) -> str:
        """Return a phone number or an address, or "" if it is that of one of them."""
        return "" if _key(detail) in _keys_of(self.people) else detail

    def removed_from(self, fields: Sequence[FieldValue]) -> list[FieldValue]:
        """Return the company's fields without these people, their numbers and their addresses."""
        if not self.people:
            return list(fields)
        named = [one for field in fields for one in field.people if self.include(one)]
        theirs = _keys_of([*self.people, *named])

        def cleared(field: FieldValue) -> FieldValue:
            if field.people:
                willing = (one for one in field.people if one not in named)
                return _with_people(field, [_unquoted(one, theirs) for one in willing])
            if field.source is not FoundBy.CONTACT:
                return field
            return (
                field.emptied() if _key(field.stated_text) in theirs else _unquoted(field, theirs)
            )

        return list(map(cleared, fields))


def _with_people(field: FieldValue, people: Sequence[Person]) -> FieldValue:
    if not people:
        return field.emptied()
    best = people[0]
    shown = {"value": best.name, "quote": best.quote, "url": best.url, "people": tuple(people)}
    return field.model_copy(update=shown)


def _unquoted(found: Quoted, keys: set[str]) -> Quoted:
    """Leave out the quote of a person or a field if it has one of these numbers or addresses."""
    forms = (found.quote.casefold(), re.sub(r"\D", "", found.quote))
    gives_one_away = any(key in form for key in keys for form in forms)
    return found.model_copy(update={"quote": ""}) if gives_one_away else found


def _are_one(one: Person, other: Person) -> bool:
    """Tell whether two share an address, or a name but for a title, an initial or its order."""
    if one.email and _key(one.email) == _key(other.email):
        return True
    names = (set(re.findall(r"\w+", folded(person.name))) for person in (one, other))
    shorter, longer = sorted(names, key=len)
    return bool(shorter) and shorter <= longer


def _keys_of(people: Sequence[Person]) -> set[str]:
    return {_key(text) for one in people for text in (one.phone, one.email)} - {""}


def _key(detail: str) -> str:
    return detail.casefold() if "@" in detail else re.sub(r"\D", "", detail)[-_LAST_DIGITS:]
