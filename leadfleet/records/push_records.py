"""Defines the records of what was written to a CRM, and of what it replaced."""

from datetime import datetime
from enum import StrEnum, auto
from typing import NamedTuple, Self

from leadfleet.records.base import Record
from leadfleet.records.crm_name import CrmName

Values = dict[str, str]  # by property; "" is an empty one


class Push(Record):
    """Describes one push of a run to a CRM."""

    number: int
    crm: CrmName
    portal: str  # the ID of the HubSpot portal or the Salesforce org
    run: str
    version: str
    started_at: datetime
    open: bool = True  # cut short, or stopped by its limit: pushing again goes on with it
    undone: bool = False
    prefix: str = ""  # in the names of its properties. Pushes under others do not affect it.
    # Pushes from before format 4 lack these.
    icp_id: str = ""
    icp_name: str = ""
    icp_version: str = ""
    properties: tuple[str, ...] = ()


class WriteState(StrEnum):
    """Says what is known about a write to one company."""

    PENDING = auto()  # it may have landed, or not
    VERIFIED = auto()
    MISMATCH = auto()
    REFUSED = auto()
    UNDOING = auto()  # the undo may have landed, or not
    UNDONE = auto()


class Write(Record):
    """Holds what a push wrote to one company, and what an undo would restore."""

    key: str  # names the operation: these values, for this company of this portal
    push: int = 0
    company: str
    name: str
    domain: str
    at: datetime
    values: Values  # the whole verdict
    before: Values  # of the properties that this changes
    after: Values
    state: WriteState = WriteState.PENDING
    read_back: Values | None = None  # in a mismatch, what the CRM made of our values
    undo_tries: int = 0

    def became(self, state: WriteState, read_back: Values | None = None) -> Self:
        return self.model_copy(update={"state": state, "read_back": read_back})

    def tried_to_undo(self) -> Self:
        tries = self.undo_tries + 1
        return self.model_copy(update={"state": WriteState.UNDOING, "undo_tries": tries})

    @property
    def stands(self) -> bool:
        """Tell whether the CRM may still have these values."""
        return self.state not in (WriteState.REFUSED, WriteState.UNDONE)


class OmissionReason(StrEnum):
    """Says why a company was left out of a push or an undo."""

    NO_MATCH = auto()
    SEVERAL_MATCHES = auto()
    CONFLICT = auto()
    NEEDS_REVIEW = auto()
    KEEPS_SEGMENT = auto()
    CHANGED_SINCE = auto()
    PUSHED_SINCE = auto()
    GONE = auto()
    MISMATCH = auto()
    REFUSED = auto()


FAULTS = frozenset({OmissionReason.MISMATCH, OmissionReason.REFUSED})


class Omission(NamedTuple):
    """Names a company that was left out of a push or an undo."""

    why: OmissionReason
    domain: str
    detail: str = ""
    company: str = ""


def shown(value: str) -> str:
    """Return a CRM value in quotes and cut short, for a message, or "empty"."""
    line = " ".join(value.split())
    if not line:
        return "empty"
    return f'"{line[:47]}..."' if len(line) > 50 else f'"{line}"'
