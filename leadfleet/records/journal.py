"""The journal of one domain: what a retry resumes from, and what `show` tells."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import Field

from leadfleet.records.base import Record, now
from leadfleet.records.money import Micros

Block = dict[str, Any]  # a content block, exactly as the API gave it


class _Event(Record):
    at: datetime = Field(default_factory=now)


class Attempt(_Event):
    """A worker took the domain."""

    kind: Literal["attempt"] = "attempt"
    round: int
    number: int
    worker: str


class LeaseLost(_Event):
    """The worker went silent. A model call that it had in flight is counted as spent."""

    kind: Literal["lease_lost"] = "lease_lost"
    doubtful: Micros


class Request(_Event):
    """One HTTP request to a site."""

    kind: Literal["request"] = "request"
    url: str
    seconds: float
    status: int | None = None
    size: int = 0
    redirect: str = ""
    error: str = ""
    method: str = "GET"
    by_script: bool = False


class Moved(_Event):
    """The company's site is at another domain, which is judged in its place."""

    kind: Literal["moved"] = "moved"
    site: str
    shared_with: str = ""  # the domain whose reading of that site is taken over, at no cost


class Opening(_Event):
    """The first message of a transcript."""

    kind: Literal["opening"] = "opening"
    prompt_version: str
    text: str


class Usage(Record):
    input_tokens: int = 0  # neither read from the cache nor written to it
    cache_write_tokens: int = 0
    cache_read_tokens: int = 0
    output_tokens: int = 0
    is_us_only: bool = False
    in_batch: bool = False

    @property
    def all_input_tokens(self) -> int:
        return self.input_tokens + self.cache_write_tokens + self.cache_read_tokens


class ToolCall(Record):
    id: str
    name: str
    input: Any


class Turn(_Event):
    """An assistant turn. Those that fetch the pages which code chose have no model."""

    kind: Literal["turn"] = "turn"
    content: list[Block]
    stop_reason: str
    model: str = ""
    usage: Usage = Field(default_factory=Usage)
    cost: Micros = 0

    @property
    def is_cut_off(self) -> bool:
        return self.stop_reason in ("max_tokens", "schema_enforcement_failed")

    @property
    def calls(self) -> list[ToolCall]:
        return [ToolCall.model_validate(b) for b in self.content if b["type"] == "tool_use"]


class ToolResult(_Event):
    kind: Literal["tool_result"] = "tool_result"
    call_id: str
    text: str  # a page's text expires with the page, and is then empty
    text_id: str = ""  # by which the stored event refers to a page's text in the snapshot
    is_error: bool = False
    url: str = ""  # set when the call counted against the page limit
    is_gone: bool = False  # the page does not exist, as opposed to being out of reach

    @property
    def shows_page(self) -> bool:
        return bool(self.url) and not self.is_error


class Nudge(_Event):
    """A sentence from code to the model."""

    kind: Literal["nudge"] = "nudge"
    text: str


class ModelFault(_Event):
    """A model call that brought no turn. `doubtful` is what it may have cost all the same."""

    kind: Literal["model_fault"] = "model_fault"
    detail: str
    doubtful: Micros = 0
    cost: Micros = 0  # of a tiny call that showed whether the fault was the account's
    uses_attempt: bool = False  # for a batch's result, which comes while no worker is there


class Ending(_Event):
    """How an attempt ended."""

    kind: Literal["ending"] = "ending"
    result: Literal["done", "failed", "retry", "handed_back"]
    reason: str = ""
    detail: str = ""


class Reused(_Event):
    """Findings were taken over from where they were paid for."""

    kind: Literal["reused"] = "reused"
    source: str
    questions: tuple[str, ...] = ()  # with none, all that comes before this was taken over too


class Unchanged(_Event):
    """The text that bears on some questions is as it was, so the model was not asked them."""

    kind: Literal["unchanged"] = "unchanged"
    questions: tuple[str, ...]


Event = Annotated[
    Attempt
    | LeaseLost
    | Request
    | Moved
    | Opening
    | Turn
    | ToolResult
    | Nudge
    | ModelFault
    | Ending
    | Reused
    | Unchanged,
    Field(discriminator="kind"),
]


def of_round(events: Sequence[Event], number: int) -> list[Event]:
    """The events since round `number` began."""
    for index, event in enumerate(events):
        if isinstance(event, Attempt) and event.round == number:
            return list(events[index:])
    return []


def paid_pages(events: Sequence[Event]) -> set[str]:
    """The URLs of the pages in the latest transcript, if the model has answered in it."""
    start = max((i for i, e in enumerate(events) if isinstance(e, Opening)), default=len(events))
    if not any(isinstance(event, Turn) and event.model for event in events[start:]):
        return set()
    return {e.url for e in events[start:] if isinstance(e, ToolResult) and e.shows_page}


def without_idle_rounds(events: Sequence[Event]) -> list[Event]:
    """Less the rounds between the last that was paid for and the latest, which only checked."""
    rounds = [(i, e.round) for i, e in enumerate(events) if isinstance(e, Attempt)]
    starts = sorted({number: index for index, number in reversed(rounds)}.values())
    paid = Turn | ModelFault | LeaseLost | Reused
    last_paid = max((i for i, e in enumerate(events) if isinstance(e, paid)), default=0)
    idle = [start for start in starts if start > last_paid]
    return [*events[: idle[0]], *events[idle[-1] :]] if idle else list(events)


def cost_of(events: Sequence[Event]) -> Micros:
    answered = sum(e.cost for e in events if isinstance(e, Turn | ModelFault))
    return answered + sum(e.doubtful for e in events if isinstance(e, LeaseLost | ModelFault))
