"""Presents a domain's journal as an audit trail, in lines for people or as JSON."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from leadfleet.config.icp import Icp
from leadfleet.records import journal
from leadfleet.records.clean_text import tidy
from leadfleet.records.entry import Entry
from leadfleet.records.journal import Event
from leadfleet.records.money import to_dollars, usd
from leadfleet.results.score import score_of

_ENDING_LABELS = {
    "done": "done",
    "failed": "failed",
    "retry": "will retry",
    "handed_back": "handed back",
}


class AuditLine(NamedTuple):
    """Describes one step. `body` is any long text that goes with it, such as a page's."""

    event: Event
    label: str
    text: str
    body: str = ""


def as_json(
    run: str, icp: Icp, entry: Entry, events: Sequence[Event], requests: int
) -> dict[str, Any]:
    """Return a domain's result and its journal as JSON data, with money in dollars."""
    return {
        "run": run,
        "domain": entry.domain,
        "status": entry.status,
        "segment": entry.final_segment,
        "score": score_of(entry, icp),
        "override": entry.override and entry.override.model_dump(mode="json"),
        "needs_review": entry.needs_review,
        "flag": entry.flag,
        "reason": entry.latest_reason,
        "detail": entry.detail,
        "cost_usd": float(to_dollars(entry.cost)),
        "host_requests": requests,
        "note": entry.note and entry.note.as_json(),
        "audit": [
            _in_dollars(event.model_dump(mode="json", exclude={"text_id"})) for event in events
        ],
    }


def audit_lines(events: Sequence[Event]) -> Iterator[AuditLine]:
    """Describe each event of a journal, in order. A model's turn may take several lines."""
    for event in events:
        if isinstance(event, journal.Turn):
            yield from _turn_lines(event)
        elif (
            line := _job_line(event)
            or _site_line(event)
            or _model_line(event)
            or _reuse_line(event)
        ):
            yield line


def _job_line(event: Event) -> AuditLine | None:
    """Describe the start or the end of an attempt, or return None for another event."""
    match event:
        case journal.Attempt():
            text = f"{event.number} of round {event.round}, on worker {event.worker}"
            return AuditLine(event, "attempt", text)
        case journal.LeaseLost():
            text = "The worker went silent." + _doubtful_cost_remark(event.doubtful)
            return AuditLine(event, "lease lost", text)
        case journal.Ending():
            why = ": ".join(filter(None, (event.reason, event.detail)))
            return AuditLine(event, _ENDING_LABELS[event.result], why)
    return None


def _site_line(event: Event) -> AuditLine | None:
    """Describe a step in finding or fetching a site, or return None for another event."""
    match event:
        case journal.Request():
            label = "script" if event.by_script else "request"
            return AuditLine(
                event, label, f"{event.method} {event.url}  {_describe_response(event)}"
            )
        case journal.Moved(shared_with=""):
            return AuditLine(event, "moved", f"The site is now at {event.site}.")
        case journal.Moved():
            text = f"{event.site} was read for {event.shared_with}, so this costs nothing."
            return AuditLine(event, "reused", text)
        case journal.Checked():
            return AuditLine(event, "candidate", f"{event.domain} {_describe_check(event)}.")
    return None


def _model_line(event: Event) -> AuditLine | None:
    """Describe what the model was sent or failed to answer, or return None for another event."""
    match event:
        case journal.Opening():
            return AuditLine(event, "prompt", f"{event.text} ({event.prompt_version})")
        case journal.ToolResult() if event.shows_page:
            size = f"{len(event.text):,} characters" if event.text else "its text has expired"
            return AuditLine(event, "result", f"{event.url}, {size}", event.text)
        case journal.ToolResult(is_error=False):
            return AuditLine(event, "result", "the quotes for an opener", event.text)
        case journal.ToolResult():
            return AuditLine(event, "refused", tidy(event.text))
        case journal.Nudge():
            return AuditLine(event, "reminder", event.text)
        case journal.ModelFault():
            text = event.detail + _doubtful_cost_remark(event.doubtful)
            return AuditLine(event, "no answer", text)
    return None


def _reuse_line(event: Event) -> AuditLine | None:
    """Describe answers that were kept or taken over, or return None for another event."""
    match event:
        case journal.Unchanged(was_reviewed=True):
            return AuditLine(event, "unchanged", "The changes to the site alter no answer.")
        case journal.Unchanged():
            text = f"The text for {', '.join(event.questions)} is as it was. No cost."
            return AuditLine(event, "unchanged", text)
        case journal.Reused() if event.questions:
            text = f"From {event.source}, at no cost: {', '.join(event.questions)}."
            return AuditLine(event, "reused", text)
        case journal.Reused():
            return AuditLine(
                event, "reused", f"All of the above is from {event.source}, at no cost."
            )
    return None


def _turn_lines(turn: journal.Turn) -> Iterator[AuditLine]:
    if turn.model:
        usage = turn.usage
        text = (
            f"{turn.model}, stop reason {turn.stop_reason}, {usage.all_input_tokens:,} tokens in "
            f"({usage.cache_read_tokens:,} cached), {usage.output_tokens:,} out, {usd(turn.cost)}"
        )
        if usage.in_batch:
            text += ", in a batch"
        body = "\n".join(block["text"] for block in turn.content if block["type"] == "text")
        yield AuditLine(turn, "model turn", text, body)
    for call in turn.calls:
        text = f"{call.name} {json.dumps(call.input, ensure_ascii=False)}"
        yield AuditLine(turn, "tool call", text if turn.model else f"{text} (chosen by code)")


def _describe_response(request: journal.Request) -> str:
    if request.error:
        return request.error
    what = f"to {request.redirect}" if request.redirect else f"{request.size:,} bytes"
    return f"{request.status}, {what}, {request.seconds:.2f} s"


def _describe_check(checked: journal.Checked) -> str:
    if checked.match:
        more = checked.match.agrees_on
        return f"has the name and the {more}" if more else "has the name alone"
    if checked.leads_to:
        return f"leads to {checked.leads_to}"
    return "could not be read" if checked.is_unread else "is not the company's site"


def _doubtful_cost_remark(amount: int) -> str:
    return f" A call that may have been billed is counted as {usd(amount)}." if amount else ""


def _in_dollars(event: dict[str, Any]) -> dict[str, Any]:
    for name in ("cost", "doubtful"):
        if name in event:
            event[f"{name}_usd"] = float(to_dollars(event.pop(name)))
    return event
