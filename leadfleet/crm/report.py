"""Holds what a push or an undo changes, what it leaves alone, and why."""

from dataclasses import dataclass, field
from typing import NamedTuple

from leadfleet.crm.protocol import CrmCompany
from leadfleet.errors import Message
from leadfleet.records.push_records import Omission, OmissionReason, Push, Write


@dataclass
class PushOutcome:
    """Counts what a push or an undo has done so far."""

    push: Push | None = None
    done: int = 0
    left: list[Omission] = field(default_factory=list)
    stopped: Message = ()  # why it did not get to the end

    def count(self, write: Write, why: OmissionReason | None, trouble: str) -> None:
        """Count a write as done or, if there is a `why`, as left out."""
        if why is None:
            self.done += 1
        else:
            self.left.append(Omission(why, write.domain, trouble, write.company))


class CrmChange(NamedTuple):
    """Pairs a planned write with the company that it would change."""

    write: Write
    company: CrmCompany  # as the preview showed it
