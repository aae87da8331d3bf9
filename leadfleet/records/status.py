"""Defines a run's status at one moment: its state, counts and spend."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Any, NamedTuple

from leadfleet.errors import GiveOption, Message, for_programs
from leadfleet.records.codes import FAILURES, Reason, Segment
from leadfleet.records.money import Micros, to_dollars, usd


class State(StrEnum):
    RUNNING = auto()
    PAUSED = auto()
    FINISHED = auto()
    CANCELLED = auto()


class Pause(StrEnum):
    """Says why a run is paused."""

    USER = auto()
    BUDGET = auto()
    KEY = auto()
    CREDIT = auto()
    MODEL = auto()
    REFUSED = auto()
    BATCH_REFUSED = auto()
    BATCH_MISSING = auto()
    API_OUTAGE = auto()
    NETWORK_OUTAGE = auto()


_PAUSES = {
    Pause.USER: "It was paused on request.",
    Pause.BUDGET: "Another model call could pass the budget.",
    Pause.KEY: "The API refused the key. Check ANTHROPIC_API_KEY (or ANTHROPIC_AUTH_TOKEN) where "
    "the workers run.",
    Pause.CREDIT: "The API account has no credit left, or has reached its spend limit. Raise it.",
    Pause.MODEL: "The API does not offer the model. Set LEADFLEET_MODEL and start the run again.",
    Pause.REFUSED: "The API is failing one domain after another, so the cause is not theirs.",
    Pause.BATCH_MISSING: "The API does not know a batch that this run has sent. Use the key and "
    "the workspace that sent it. To do without, start the list under another name.",
    Pause.BATCH_REFUSED: "The API refused a batch as a whole.",
    Pause.API_OUTAGE: "The API has not been answering. Wait until it is back.",
    Pause.NETWORK_OUTAGE: "No site has been answering. Check the network, and LEADFLEET_PROXY.",
}


def pause_message(pause: Pause, detail: str) -> Message:
    """Return why a run is paused, and the fix."""
    message: Message = (_PAUSES[pause],)
    if pause is Pause.BATCH_REFUSED:
        message += (GiveOption("Mend that, or start the run again with {}.", "no_batch"),)
    if detail:
        message += (f"({detail.removesuffix('.')})",)
    return message


class Wait(StrEnum):
    """Says what delays a run that will go on by itself."""

    NETWORK = auto()
    RATE_LIMIT = auto()
    API = auto()
    BUDGET = auto()
    BATCH = auto()


_WAITS = {
    Wait.NETWORK: "the network, which is not answering",
    Wait.RATE_LIMIT: "the API's rate limit",
    Wait.API: "the API, which is not answering",
    Wait.BUDGET: "room in the budget, which the calls in flight may use up",
    Wait.BATCH: "the API to work through its batches",
}


class Batched(NamedTuple):
    """Counts a run's requests in Message Batches."""

    batches: int = 0  # sent, and not yet collected
    sent: int = 0  # their requests
    reserved: Micros = 0  # the most that those can cost
    ready: int = 0  # requests for the next batch


@dataclass(frozen=True)
class RunStatus:
    """Holds a run's state, counts and spend at one moment."""

    name: str
    state: State
    pause: Pause | None
    loading: bool  # the list is not wholly enqueued
    queued: int
    retrying: int  # of the queued, those waiting for another attempt
    running: int
    done: int
    failed: int
    segments: dict[Segment, int]
    reasons: dict[Reason, int]
    setbacks: dict[Reason, int]  # why domains that were judged again kept their last verdict
    spent: Micros  # doubtful spend included
    doubtful: Micros
    budget: Micros
    workers: int
    wait: Wait | None
    batched: Batched
    pause_detail: str = ""  # the API's own words
    is_starting: bool = False  # it has no worker yet, and some are on their way
    is_limited: bool = False  # it runs only the domains that are tried again, and then pauses
    takes_leads: bool = False  # it is fed a lead at a time, so may have work again at any moment

    @property
    def ended(self) -> int:
        return self.done + self.failed

    @property
    def total(self) -> int:
        return self.queued + self.running + self.ended

    @property
    def failures(self) -> dict[Reason, int]:
        """Count the failed domains by reason."""
        return {reason: n for reason, n in self.reasons.items() if reason in FAILURES}

    @property
    def shortfalls(self) -> dict[Reason, int]:
        """Count, by reason, the domains that are done but were not fully judged."""
        return {reason: n for reason, n in self.reasons.items() if reason not in FAILURES}

    @property
    def pause_message(self) -> Message:
        return pause_message(self.pause, self.pause_detail) if self.pause else ()

    @property
    def why_paused(self) -> str:
        return for_programs(self.pause_message)

    @property
    def waiting_for(self) -> str:
        return _WAITS[self.wait] if self.wait else ""

    def __str__(self) -> str:
        done = f"{self.ended:,} of {self.total:,} domains"
        return f"{self.name} is {self.state}: {done}, {usd(self.spent)} spent"

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "state": self.state,
            "paused_for": self.pause,
            "waiting_for": self.wait,
            "total": self.total,
            "queued": self.queued,
            "running": self.running,
            "in_batches": self.batched.sent,
            "done": self.done,
            "failed": self.failed,
            "segments": self.segments,
            "reasons": self.reasons,
            "setbacks": self.setbacks,
            "spent_usd": float(to_dollars(self.spent)),
            "doubtful_usd": float(to_dollars(self.doubtful)),
            "reserved_for_batches_usd": float(to_dollars(self.batched.reserved)),
            "budget_usd": float(to_dollars(self.budget)),
            "workers": self.workers,
        }


def read_status(
    run: dict[str, str], counts: dict[str, int], workers: int = 0, wait: Wait | None = None
) -> RunStatus:
    """Build a status from the fields of the run's hash and its version's counts."""
    state, loading = State(run["state"]), "loading" in run
    queued, running = counts.get("queued", 0), counts.get("running", 0)
    total = queued + running + counts.get("done", 0) + counts.get("failed", 0)
    sent, reserved = (int(run.get(name, 0)) for name in ("in_batches", "batch_reserved"))
    takes_leads = "has_added_rows" in run or not total
    is_held = state is State.PAUSED and takes_leads and run["why"] == Pause.USER
    if state is not State.CANCELLED and not (queued or running or loading or is_held or sent):
        state = State.FINISHED

    batched = Batched(counts.get("batches", 0), sent, reserved, counts.get("ready", 0))
    wait = wait or (Wait.BATCH if sent else None)

    def by_reason(kind: str) -> dict[Reason, int]:
        found = {reason: n for reason in Reason if (n := counts.get(f"{kind}:{reason}", 0))}
        return dict(sorted(found.items(), key=lambda item: -item[1]))

    return RunStatus(
        name=run["name"],
        state=state,
        pause=Pause(run["why"]) if state is State.PAUSED else None,
        loading=loading,
        queued=queued,
        retrying=counts.get("retrying", 0),
        running=running,
        done=counts.get("done", 0),
        failed=counts.get("failed", 0),
        segments={segment: counts.get(f"segment:{segment}", 0) for segment in Segment},
        reasons=by_reason("reason"),
        setbacks=by_reason("setback"),
        spent=int(run.get("spent", 0)),
        doubtful=int(run.get("doubtful", 0)),
        budget=int(run["budget"]),
        workers=workers,
        wait=wait if state is State.RUNNING else None,
        batched=batched,
        pause_detail=run.get("why_detail", "") if state is State.PAUSED else "",
        takes_leads=takes_leads,
    )
