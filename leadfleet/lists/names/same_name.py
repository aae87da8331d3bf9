"""Gives a row with no address the domain of another row that has the same company name."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field

from leadfleet.domains.company_names import name_key
from leadfleet.lists.columns.directories import is_named_for
from leadfleet.lists.names.company_columns import CompanyColumns
from leadfleet.lists.names.places import disagree
from leadfleet.records.codes import NO_ADDRESS, Skip
from leadfleet.records.row import Row
from leadfleet.records.website import Place

SAME_NAME = "another row with the same name"  # stands where a row's source column would
_NOWHERE = Place()


@dataclass
class _Namesakes:
    """Holds what the rows of one name that have a domain say."""

    domains: dict[str, Skip | None] = field(default_factory=dict)  # each may be suppressed
    places: set[Place] = field(default_factory=set)


class SameName:
    """Knows the domains of the names that also stand in rows with no address."""

    def __init__(
        self, columns: CompanyColumns, rows: Callable[[], Iterable[Row]], doubtful: Container[str]
    ) -> None:
        """Go through the rows twice. The `doubtful` domains may be directories."""
        self._columns = columns
        self._doubtful = doubtful
        self._by_name: defaultdict[str, _Namesakes] = defaultdict(_Namesakes)
        wanted = {name_key(columns.name(row)) for row in rows() if row.skip in NO_ADDRESS} - {""}
        for row in rows() if wanted else ():
            if row.domain and name_key(row.text(columns.name_place or 0)) in wanted:
                namesakes = self._by_name[name_key(columns.name(row))]
                namesakes.domains[row.domain] = row.skip
                if (place := columns.place(row)) != _NOWHERE:  # which would agree with any
                    namesakes.places.add(place)

    @property
    def has_any(self) -> bool:
        return bool(self._by_name)

    def filled(self, row: Row) -> Row:
        """Return the row with its namesakes' domain, or as it is if they leave any doubt."""
        name = self._columns.name(row) if row.skip in NO_ADDRESS else ""
        namesakes = self._by_name.get(name_key(name)) if name else None
        if namesakes is None or len(namesakes.domains) > 1:
            return row
        ((domain, skip),) = namesakes.domains.items()
        # Two people may share a name, and work for different companies.
        is_a_company = self._columns.is_surely_a_company(name) or is_named_for(domain, name)
        if domain in self._doubtful or not is_a_company:
            return row
        place = self._columns.place(row)
        theirs = namesakes.places
        if theirs and place not in theirs and all(disagree(place, other) for other in theirs):
            return row
        return row._replace(domain=domain, skip=skip, source=SAME_NAME)
