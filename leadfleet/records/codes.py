"""Defines the fixed codes for a domain's status, segment, verdicts and failures."""

from enum import StrEnum, auto
from typing import TypeVar

from leadfleet.errors import BadInput
from leadfleet.records.base import Record


class Status(StrEnum):
    """Says how far the work on a domain has come."""

    QUEUED = auto()
    RUNNING = auto()
    DONE = auto()
    FAILED = auto()
    SKIPPED = auto()


class Segment(StrEnum):
    """Says whether a company as a whole fits the ICP."""

    FIT = auto()
    NOT_FIT = auto()
    UNKNOWN = auto()


class Verdict(StrEnum):
    """Says whether a company meets one criterion."""

    MET = auto()
    NOT_MET = auto()
    UNKNOWN = auto()


class FoundBy(StrEnum):
    """Names the source of an answer."""

    COLUMN = auto()
    TECHNOLOGY = auto()
    MODEL = auto()
    CONTACT = auto()
    OPENER = auto()


class Skip(StrEnum):
    """Says why a row was not judged."""

    BLANK = auto()
    INVALID = auto()
    SHARED_PLATFORM = auto()
    SUPPRESSED = auto()
    NOT_SAMPLED = auto()
    CANCELLED = auto()
    FORGOTTEN = auto()
    NO_WEBSITE_FOUND = auto()
    SEVERAL_WEBSITES = auto()


# The row's cells give no domain of the company's own.
NO_ADDRESS = frozenset({Skip.BLANK, Skip.INVALID, Skip.SHARED_PLATFORM})


class Reason(StrEnum):
    """Says why a domain has no note, or a note that is in doubt."""

    ROBOTS_DISALLOWED = auto()
    PARKED = auto()
    NEEDS_JAVASCRIPT = auto()
    MOVED = auto()

    UNVERIFIED = auto()
    PARTIAL = auto()
    STEP_CAP = auto()
    NO_PROGRESS = auto()
    STALLED = auto()
    COST_CAP = auto()
    REFUSED = auto()

    DNS = auto()
    UNREACHABLE = auto()
    TLS = auto()
    TIMEOUT = auto()
    DEADLINE = auto()
    HTTP_ERROR = auto()
    BLOCKED = auto()
    ROBOTS_UNAVAILABLE = auto()
    PRIVATE_ADDRESS = auto()
    MODEL_ERROR = auto()
    CRASHED = auto()


# The site answered, and the answer was that there is nothing to judge.
NOTHING_TO_JUDGE = frozenset(
    {Reason.ROBOTS_DISALLOWED, Reason.PARKED, Reason.NEEDS_JAVASCRIPT, Reason.MOVED}
)
NEEDS_REVIEW = frozenset(
    {
        Reason.UNVERIFIED,
        Reason.PARTIAL,
        Reason.STEP_CAP,
        Reason.NO_PROGRESS,
        Reason.STALLED,
        Reason.COST_CAP,
        Reason.REFUSED,
    }
)
FAILURES = frozenset(Reason) - NOTHING_TO_JUDGE - NEEDS_REVIEW

# For when the model's advice was written for another segment, or there is none.
USUAL_ADVICE = {
    Segment.FIT: "Reach out.",
    Segment.NOT_FIT: "Skip it.",
    Segment.UNKNOWN: "Look at the site yourself.",
}


def needs_review(reason: Reason | None, *, overridden: bool, flagged: bool) -> bool:
    """Tell whether a domain is waiting for a person."""
    return flagged or (reason in NEEDS_REVIEW and not overridden)


class Failure(Record):
    """Describes why a page or a model turn could not be had."""

    reason: Reason
    detail: str
    retryable: bool = False  # another attempt may go better
    retry_after_s: float = 0
    moved_to: str = ""
    may_be_general: bool = False  # the API's doing, if the domains beside it fare the same
    is_challenge: bool = False  # a test for robots, which is never to be got around

    @property
    def is_gone(self) -> bool:
        """Tell whether the page does not exist, as opposed to being out of reach for now."""
        return self.reason in (Reason.HTTP_ERROR, Reason.MOVED) and not self.retryable


Code = TypeVar("Code", bound=StrEnum)


def code_of(kind: type[Code], text: str) -> Code:
    """Return the member of an enum that a person typed, or raise `BadInput` with the choices."""
    if text not in set(kind):
        raise BadInput(f"{text!r} is not a {kind.__name__.lower()}. Use one of: {', '.join(kind)}.")
    return kind(text)
