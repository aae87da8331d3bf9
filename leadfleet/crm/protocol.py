"""What planning, delivery and undo need of a CRM. Nothing in it creates or deletes a company."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol, Self

from leadfleet.config.settings import Settings
from leadfleet.crm.connection import Connection
from leadfleet.crm.properties import Property, Type, as_written
from leadfleet.domains.names import clean
from leadfleet.lists.columns.id_columns import IdHeadings
from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import Skip
from leadfleet.records.push_records import Values, Write


class CrmCompany(NamedTuple):
    id: str
    name: str
    domain: str  # cleaned as a list's are
    values: Values  # of our properties, but for the empty ones
    merged: frozenset[str] = frozenset()  # the ids that it has taken the place of

    @classmethod
    def of(cls, id_: str, name: str, website: str, read: Iterable[tuple[str, Type, str]]) -> Self:
        """`read` has the name, the type and the value of each property."""
        values = {ours: as_written(kind, value) for ours, kind, value in read if value.strip()}
        return cls(id_, tidy(name), domain_of(website), values)

    def value(self, name: str) -> str:
        return self.values.get(name, "")

    def has(self, values: Mapping[str, str]) -> bool:
        return all(self.value(name) == value for name, value in values.items())

    def has_left(self, before: Mapping[str, str]) -> bool:
        """Whether a write in doubt has landed. One lands whole, so it leaves no value as it was."""
        return all(self.value(name) != value for name, value in before.items())


def domain_of(website: str) -> str:
    return "" if isinstance(domain := clean(website), Skip) else domain


class Crm(Protocol):
    @property
    def api(self) -> Connection: ...

    @property
    def portal(self) -> str:
        """The ID of the portal or the org."""

    @property
    def batch_size(self) -> int:
        """The most writes that `update` takes."""

    def id_in(self, cell: str) -> str | None:
        """A company's ID as the CRM writes it. Empty if there is none; None if it is damaged."""

    def missing(self, wanted: Iterable[Property]) -> list[Property]:
        """Those that cannot be written yet. Refuses one that exists and has another type."""

    def create(self, properties: Collection[Property]) -> None:
        """Safe to repeat."""

    def find(self, domains: Collection[str]) -> dict[str, list[str]]:
        """The IDs of the companies that have each domain."""

    def read(self, ids: Iterable[str]) -> dict[str, CrmCompany]:
        """By the ID asked for. A merged company has another ID, and a deleted one is left out."""

    def update(self, writes: Collection[Write]) -> dict[str, str]:
        """Why each refused company was refused. Raises InDoubt, or Refused for them all."""


class Vendor(NamedTuple):
    """Describes one CRM product, and opens connections to it."""

    label: str
    portal_term: str  # its word for one customer's account
    id_headings: IdHeadings
    is_configured: Callable[[Settings], bool]
    connect: Callable[[Settings], AbstractContextManager[Crm]]

    def place(self, portal: str) -> str:
        """Name a portal for people, as in "HubSpot portal 123"."""
        return f"{self.label} {self.portal_term} {portal}"
