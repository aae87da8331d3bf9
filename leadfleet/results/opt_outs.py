"""Keeps those whom a list marks as opted out off the sheets, though their site names them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from leadfleet.lists.columns.contact_columns import ContactColumns
from leadfleet.records.clean_text import folded
from leadfleet.records.person import Person
from leadfleet.records.row import Row

_LAST_DIGITS = 8  # these are the same however a number is written


class OptOuts:
    """Holds the contacts who do not want to be approached, by their company's domain."""

    def __init__(self, header: Sequence[str], rows: Iterable[Row]) -> None:
        """Collect them from the rows, which are read only if the list has a column for it."""
        columns = ContactColumns(header)
        self._people: dict[str, list[Person]] = defaultdict(list)
        for row in rows if columns.marks_opt_outs else ():
            if not row.skip and (person := columns.opted_out(row)):
                self._people[row.domain].append(person)

    @property
    def domains(self) -> list[str]:
        return list(self._people)

    def follow(self, domain: str, site: str) -> None:
        """Count a domain's people at the site that it leads to, since the two are one company."""
        if site != domain:
            self._people[site] += self._people[domain]

    def include(self, domain: str, person: Person) -> bool:
        """Tell whether a person is one of them, by their name or their address."""
        return any(_are_one(person, other) for other in self._people.get(domain, ()))

    def unless_theirs(self, domain: str, detail: str) -> str:
        """Return a phone number or an address, or "" if it is that of one of them."""
        people = self._people.get(domain, ())
        theirs = {_key(text) for person in people for text in (person.phone, person.email)}
        return "" if _key(detail) in theirs else detail


def _are_one(one: Person, other: Person) -> bool:
    """Tell whether two share an address, or a name but for a title, an initial or its order."""
    if one.email and _key(one.email) == _key(other.email):
        return True
    names = (set(re.findall(r"\w+", folded(person.name))) for person in (one, other))
    shorter, longer = sorted(names, key=len)
    return bool(shorter) and shorter <= longer


def _key(detail: str) -> str:
    return detail.casefold() if "@" in detail else re.sub(r"\D", "", detail)[-_LAST_DIGITS:]
