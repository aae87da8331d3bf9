"""Finds the contacts whom a run's list marks as opted out, for each company."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache

from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.stored_list import unpack_rows
from leadfleet.lists.columns.contact_columns import ContactColumns
from leadfleet.records.codes import Reason
from leadfleet.records.entry import Entry
from leadfleet.records.person import Person
from leadfleet.records.row import Row
from leadfleet.results.final_domain import final_domain
from leadfleet.results.opted_out import OptedOut

_CACHED_CHUNKS = 256


class OptOuts:
    """Looks up a company's opted-out contacts. The list is read when that is first asked."""

    def __init__(self, run: Run) -> None:
        self._run = run

    def at(self, entry: Entry) -> OptedOut:
        """Return those of this company. Domains that lead to one site are one company."""
        return OptedOut(self._by_company.get(_company(entry), ()) if self._by_company else ())

    @cached_property
    def _by_company(self) -> dict[str, list[Person]]:
        by_domain = defaultdict(list)
        for domain, person in self._listed():
            by_domain[domain].append(person)
        by_company: dict[str, list[Person]] = defaultdict(list)
        for entry in self._entries(by_domain):
            by_company[_company(entry)] += by_domain[entry.domain]
        return by_company

    def _listed(self) -> Iterator[tuple[str, Person]]:
        """Yield each opted-out contact, with the domain of their row."""
        stored = self._run.stored_list()
        header = tuple(stored.header())
        if not ContactColumns(header).marks_opt_outs:
            return
        for chunk in stored.packed_chunks():
            rows, people = _opted_out_in(header, chunk)
            for row, person in zip(stored.resolved(rows), people, strict=True):
                if not row.skip:
                    yield row.domain, person

    def _entries(self, domains: Iterable[str]) -> list[Entry]:
        """Return the entries. A note is slow to derive, and is needed only to see a move."""
        entries = list(self._run.entries(domains))
        moved = [entry.domain for entry in entries if entry.reason is Reason.MOVED]
        others = [entry for entry in entries if entry.reason is not Reason.MOVED]
        return [*others, *self._run.entries(moved, notes=True)]


def _company(entry: Entry) -> str:
    return final_domain(entry) or entry.domain


@lru_cache(maxsize=_CACHED_CHUNKS)
def _opted_out_in(header: tuple[str, ...], chunk: bytes) -> tuple[list[Row], list[Person]]:
    """Return a chunk's opted-out rows and their people. A server asks for each page of results."""
    columns = ContactColumns(header)
    rows, people = [], []
    for row in unpack_rows(chunk):
        if person := columns.opted_out(row):
            rows.append(row)
            people.append(person)
    return rows, people
