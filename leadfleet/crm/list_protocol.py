"""Defines what pulling a list needs of a CRM. Nothing in it writes."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import ClassVar, NamedTuple, Protocol

from leadfleet.errors import Fault, Repeat


class SavedList(NamedTuple):
    """Describes a list of companies that people have saved in the CRM."""

    id: str
    name: str
    api_name: str = ""  # unique, where the name need not be

    @property
    def unique_name(self) -> str:
        """Return what tells it from another list of the same name."""
        return self.id if self.api_name in ("", self.name) else self.api_name


class Kind(Enum):
    """Says how a property's values are read."""

    TEXT = auto()  # or one choice
    CHOICES = auto()  # any number of them, with semicolons between
    NUMBER = auto()
    DATE = auto()


class Column(NamedTuple):
    """Describes a property of companies that a list can have as a column."""

    name: str
    label: str
    kind: Kind


class IncompleteList(Fault):
    """The CRM has sent fewer of a list's companies than it says that there are."""

    def __init__(self, term: str, saved: SavedList, sent: int, total: int) -> None:
        super().__init__(
            f'Only {sent:,} of the {total:,} companies in the {term} "{saved.name}" arrived. It '
            "may have been changing.",
            Repeat(),
        )


class CrmLists(Protocol):
    """Reads the lists of companies in one HubSpot portal or Salesforce org."""

    term: ClassVar[str]  # for a list, in messages
    column_term: ClassVar[str]
    advice: ClassVar[str]  # for a list that is missing or empty
    id_heading: ClassVar[str]  # one by which a push knows the company's ID
    # These map the heading of each usual column to its property.
    name_headings: ClassVar[Mapping[str, str]]
    website_headings: ClassVar[Mapping[str, str]]  # the best first
    address_properties: ClassVar[Sequence[str]]  # all that hold a company's websites

    def all(self) -> list[SavedList]:
        """Return the lists of companies that the credentials may see."""

    def columns(self) -> list[Column]:
        """Return the properties that the credentials may read."""

    def labels_of(self, column: Column) -> Mapping[str, str]:
        """Return what people see for each of a property's choices, by its stored value."""

    def members(self, saved: SavedList, properties: Sequence[str]) -> dict[str, dict[str, str]]:
        """Return the filled properties of every member, by its ID. Raise if any is missing."""
