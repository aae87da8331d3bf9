"""Defines the events in a domain's journal, which a retry resumes from and `show` prints.

A round is all the attempts from when a domain is queued afresh until it has a result.
"""

from collections.abc import Sequence
from datetime import datetime
from itertools import pairwise
from typing import Annotated, Any, Literal

from pydantic import Field

from leadfleet.records.base import Record, now
from leadfleet.records.money import Micros
from leadfleet.records.website import Match

Block = dict[str, Any]  # a content block, exactly as the API gave it


class _Event(Record):
    at: datetime = Field(default_factory=now)


class Attempt(_Event):
    """Records that a worker took the domain."""

    kind: Literal["attempt"] = "attempt"
    round: int
    number: int
    worker: str


class LeaseLost(_Event):
    """Records that the worker went silent. A model call in flight is counted as spent."""

    kind: Literal["lease_lost"] = "lease_lost"
    doubtful: Micros


class Request(_Event):
    """Records one HTTP request to a site."""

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
    """Records that the company's site is at another domain, which is judged in its place."""

    kind: Literal["moved"] = "moved"
    site: str
    shared_with: str = ""  # the domain whose reading of that site is taken over, at no cost


class Checked(_Event):
    """Records whether a domain is the website of the company that is being looked up."""

    kind: Literal["checked"] = "checked"
    domain: str
    match: Match | None = None
    leads_to: str = ""  # another domain, which is checked in its place
    is_unread: bool = False  # it answered, and could not be read


class Opening(_Event):
    """Records the first message of a transcript."""

    kind: Literal["opening"] = "opening"
    prompt_version: str
    text: str
    opener: str = ""  # the id of the field, if the transcript is for an opener


class Usage(Record):
    """Counts the tokens of one model call."""

    input_tokens: int = 0  # neither read from the cache nor written to it
    cache_write_tokens: int = 0
    cache_read_tokens: int = 0
    output_tokens: int = 0
    web_searches: int = 0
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
    """Records an assistant turn. One that code made, to fetch the first pages, has no model."""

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
    """Records what a tool call returned to the model."""

    kind: Literal["tool_result"] = "tool_result"
    call_id: str
    text: str  # a page's text expires with the page, and is then empty
    text_id: str = ""  # by which the stored event refers to a page's text in the snapshot
    is_error: bool = False
    url: str = ""  # set when the call counted against the page limit
    is_gone: bool = False  # the page does not exist, as opposed to being out of reach
    shows_changes: bool = False  # the text is only what has changed on the page

    @property
    def shows_page(self) -> bool:
        return bool(self.url) and not self.is_error


class Nudge(_Event):
    """Records a message that code sent to the model."""

    kind: Literal["nudge"] = "nudge"
    text: str


class ModelFault(_Event):
    """Records a model call that failed. `doubtful` is what it may have cost all the same."""

    kind: Literal["model_fault"] = "model_fault"
    detail: str
    doubtful: Micros = 0
    cost: Micros = 0  # of a tiny call that showed whether the fault was the account's
    uses_attempt: bool = False  # for a batch's result, which comes while no worker is there


class Ending(_Event):
    """Records how an attempt ended."""

    kind: Literal["ending"] = "ending"
    result: Literal["done", "failed", "retry", "handed_back"]
    reason: str = ""
    detail: str = ""


class Reused(_Event):
    """Records that findings were taken from the job that paid for them."""

    kind: Literal["reused"] = "reused"
    source: str
    questions: tuple[str, ...] = ()  # with none, all that comes before this was taken over too


class Unchanged(_Event):
    """Records that some answers stand, since the site's text is as it was or the model says so."""

    kind: Literal["unchanged"] = "unchanged"
    questions: tuple[str, ...]
    was_reviewed: bool = False  # the text has changed, and the model kept every answer


Event = Annotated[
    Attempt
    | LeaseLost
    | Request
    | Moved
    | Checked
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
    """Return the events since round `number` began."""
    for index, event in enumerate(events):
        if isinstance(event, Attempt) and event.round == number:
            return list(events[index:])
    return []


def last_conversation(events: Sequence[Event], opener: str = "") -> list[Event]:
    """Return the events of the agent's last transcript, or of the one after it for an opener."""
    kept: list[Event] = []
    current = ""
    for event in events:
        if isinstance(event, Opening):
            current = event.opener
            if current in (opener, ""):
                kept = []
        if current == opener:
            kept.append(event)
    return kept


def paid_pages(events: Sequence[Event]) -> set[str]:
    """Return the URLs of the pages in the latest transcript, if the model has answered in it."""
    transcript = last_conversation(events)
    if not any(isinstance(event, Turn) and event.model for event in transcript):
        return set()
    return {event.url for event in transcript if isinstance(event, ToolResult) and event.shows_page}


def without_idle_rounds(events: Sequence[Event]) -> list[Event]:
    """Drop the rounds that changed no answer, but for the latest, to keep journals short."""
    rounds: list[list[Event]] = [[]]  # the first has what came before any attempt
    number = None
    for event in events:
        if isinstance(event, Attempt) and event.round != number:
            number = event.round
            rounds.append([])
        rounds[-1].append(event)

    first, *later = rounds
    # A problem stays if it explains why the next round had work to do.
    kept = [
        one
        for one, following in pairwise(later)
        if not _is_idle(one) or (_met_a_problem(one) and not _is_idle(following))
    ]
    return [event for one in (first, *kept, *later[-1:]) for event in one]


def _met_a_problem(events: Sequence[Event]) -> bool:
    return any(isinstance(event, Ending) and event.reason for event in events)


def _is_idle(events: Sequence[Event]) -> bool:
    """Tell whether a round did no more than look for changes."""
    if any(isinstance(event, Unchanged) and event.was_reviewed for event in events):
        return True
    return not any(isinstance(event, Turn | ModelFault | LeaseLost | Reused) for event in events)


def cost_of(events: Sequence[Event]) -> Micros:
    """Return what the events cost, including calls that may or may not have been billed."""
    answered = sum(e.cost for e in events if isinstance(e, Turn | ModelFault))
    return answered + sum(e.doubtful for e in events if isinstance(e, LeaseLost | ModelFault))
