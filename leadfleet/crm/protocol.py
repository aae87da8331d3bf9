"""Defines what a push and an undo need of a CRM. Nothing in it creates or deletes a company."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol, Self

from leadfleet.config.settings import Settings
from leadfleet.crm.connection import Connection
from leadfleet.crm.list_protocol import CrmLists
from leadfleet.crm.properties import Property, Type, normalize_value
from leadfleet.domains.names import clean
from leadfleet.lists.columns.id_columns import IdHeadings
from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import Skip
from leadfleet.records.push_records import Values, Write


class CrmCompany(NamedTuple):
    """Holds a company as it was read from a CRM."""

    id: str
    name: str
    domain: str  # cleaned as a list's are
    values: Values  # of our properties, without the empty ones
    merged: frozenset[str] = frozenset()  # the IDs of companies that were merged into it

    @classmethod
    def of(cls, id_: str, name: str, website: str, read: Iterable[tuple[str, Type, str]]) -> Self:
        """Build a company from raw values. `read` has each property's name, type and value."""
        values = {ours: normalize_value(kind, value) for ours, kind, value in read if value.strip()}
        return cls(id_, tidy(name), domain_of(website), values)

    def value(self, name: str) -> str:
        return self.values.get(name, "")

    def has(self, values: Mapping[str, str]) -> bool:
        return all(self.value(name) == value for name, value in values.items())

    def differs_in_all(self, before: Mapping[str, str]) -> bool:
        """Tell whether every one of these values has changed.

        A write lands whole, so this shows whether one that got no reply has landed.
        """
        return all(self.value(name) != value for name, value in before.items())


def domain_of(website: str) -> str:
    """Return a website's domain, or "" if it has no usable one."""
    domain = clean(website)
    return "" if isinstance(domain, Skip) else domain


class Crm(Protocol):
    """Reads and updates the companies of one HubSpot portal or Salesforce org."""

    @property
    def api(self) -> Connection: ...

    @property
    def portal(self) -> str:
        """Return the ID of the portal or the org."""

    @property
    def batch_size(self) -> int:
        """Return the most writes that `update` takes at once."""

    def id_in(self, cell: str) -> str | None:
        """Parse a cell as a company's ID. Return "" if it has none, and None if it is damaged."""

    def missing(self, wanted: Iterable[Property]) -> list[Property]:
        """Return the properties that cannot be written yet. Raise if one has another type."""

    def warnings_about(
        self, missing: Collection[Property], writes: Collection[Values]
    ) -> list[str]:
        """Say what would keep the CRM from creating these properties, or holding these values."""

    def create(self, properties: Collection[Property]) -> None:
        """Create the properties, or what they lack. It is safe to repeat."""

    def find(self, domains: Collection[str]) -> dict[str, list[str]]:
        """Return the IDs of the companies that have each domain."""

    def read(self, ids: Iterable[str]) -> dict[str, CrmCompany]:
        """Return the companies by the ID asked for.

        A merged company comes back under that key with its new ID. A deleted one is left out.
        """

    def update(self, writes: Collection[Write]) -> dict[str, str]:
        """Send the writes, and return the reason for each refusal by company ID.

        Raise `Refused` if the whole batch is refused, and `WriteInDoubt` if no reply says.
        """


class Vendor(NamedTuple):
    """Describes one CRM product, and opens connections to it."""

    label: str
    portal_term: str  # its word for one customer's account
    id_headings: IdHeadings
    is_configured: Callable[[Settings], bool]
    connect: Callable[[Settings], AbstractContextManager[Crm]]
    open_lists: Callable[[Settings], AbstractContextManager[CrmLists]]

    def place(self, portal: str) -> str:
        """Name a portal for people, as in "HubSpot portal 123"."""
        return f"{self.label} {self.portal_term} {portal}"
