"""What a push or an undo changes, what it leaves alone, and why."""

from dataclasses import dataclass, field
from typing import NamedTuple

from leadfleet.crm.protocol import Company
from leadfleet.errors import Message
from leadfleet.records.push import Omission, OmissionReason, Push, Write


@dataclass
class Outcome:
    push: Push | None = None
    done: int = 0
    left: list[Omission] = field(default_factory=list)
    stopped: Message = ()  # why it did not get to the end

    def count(self, write: Write, why: OmissionReason | None, trouble: str) -> None:
        if why is None:
            self.done += 1
        else:
            self.left.append(Omission(why, write.domain, trouble, write.company))


class Change(NamedTuple):
    write: Write
    company: Company  # as the person who confirms it was shown it
