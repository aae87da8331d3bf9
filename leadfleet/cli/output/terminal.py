"""Provides the printing functions that commands share, and the summaries of a run.

Text from lists, sites and the model is never read as rich markup.
"""

import io
import shlex
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, redirect_stdout
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from rich.console import Console
from rich.text import Text

from leadfleet.cli.faults import for_terminal
from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import Reason, Segment
from leadfleet.records.money import to_dollars, usd
from leadfleet.records.status import Batched, Pause, RunStatus, State

if TYPE_CHECKING:
    from leadfleet.app.results.reports import Overview
    from leadfleet.app.runtime.work import Written
    from leadfleet.records.entry import Entry

STYLES = {"fit": "green", "met": "green", "unknown": "yellow", "failed": "red"}
_standard_outputs: list[TextIO] = []


@cache
def console(*, stderr: bool = False) -> Console:
    """Return the shared rich console for standard output or standard error."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(*lines: str | Text) -> None:
    """Print lines on standard output."""
    for line in lines:
        console().print(line)


def warn(*lines: str) -> None:
    """Print lines in yellow on standard error."""
    for line in lines:
        console(stderr=True).print(line, style="yellow")


@contextmanager
def messages_to_stderr(stdout_is_data: bool) -> Iterator[None]:
    """Send messages to standard error if `stdout_is_data`. Data goes to `standard_output()`."""
    _standard_outputs.append(sys.stdout)
    try:
        with redirect_stdout(sys.stderr) if stdout_is_data else nullcontext():
            yield
    finally:
        _standard_outputs.pop()


def standard_output() -> TextIO:
    """Return the real standard output, for data. It is UTF-8 whatever the terminal's locale."""
    stream = _standard_outputs[0] if _standard_outputs else sys.stdout
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(encoding="utf-8", errors="replace")
    return stream


def count(number: int, noun: str) -> str:
    """Return a number with its noun, such as "1 company" or "1,200 companies"."""
    if number == 1:
        return f"1 {noun}"
    if noun.endswith("y") and noun[-2] not in "aeou":
        return f"{number:,} {noun[:-1]}ies"
    if noun.endswith("ch"):
        return f"{number:,} {noun}es"
    return f"{number:,} {noun}s"


def styled(outcome: str) -> Text:
    """Return a segment, verdict or status in its colour."""
    return Text(outcome, style=STYLES.get(outcome, ""))


def short_path(path: Path) -> str:
    """Return a path for display, relative to the current folder if it is inside that."""
    here = Path.cwd()
    return tidy(str(path.relative_to(here) if path.is_relative_to(here) else path))


def tally(status: RunStatus) -> Text:
    """Return a run's counts by segment, and its failures, in colour."""
    counts = {str(segment): status.segments[segment] for segment in Segment}
    counts["failed"] = status.failed
    parts = (Text(f"{n:,} {name}", style=STYLES.get(name, "")) for name, n in counts.items())
    return Text(", ").join(parts)


def describe_output(run: str, written: "Written | None") -> list[str]:
    """Return lines on where the output was written or, if there is none, how to export it."""
    if written is None:
        return [f"To write its results: leadfleet export {shlex.quote(run)} --out FILE"]
    lines = [f"Output: {short_path(written.path)}"]
    if written.moved_aside:
        lines.append(f"The file that had this name is now {short_path(written.moved_aside)}")
    return lines


def summary(overview: "Overview", *, interrupted: bool = False) -> list[str | Text]:
    """Return lines on a run's state, counts, failures and spending."""
    status = overview.status
    totals = overview.totals
    state = "interrupted" if interrupted and status.state is State.RUNNING else status.state
    heading = f"{status.name} is {state}: {status.ended:,} of {count(status.total, 'domain')}"
    lines: list[str | Text] = [Text(heading, style="bold"), Text("  ") + tally(status)]
    if status.failures:
        lines.append(f"  Failed: {by_reason(status.failures)}")
    if status.setbacks:
        lines.append(f"  Not read again, so the last verdict stands: {by_reason(status.setbacks)}")
    if status.shortfalls:
        lines.append(f"  Not fully judged: {by_reason(status.shortfalls)}")
    if totals.moved_to_suppressed:
        lines.append(
            f"  Skipped, having moved to a suppressed domain: {totals.moved_to_suppressed:,}"
        )
    if totals.to_review:
        lines.append(f"  Marked for review: {totals.to_review:,}")
    if totals.overridden:
        final = by_reason({segment: totals.outcomes[segment] for segment in Segment})
        lines.append(f"  With your {count(totals.overridden, 'override')}: {final}")
    spent = f"  Spent: {usd(status.spent)} of {usd(status.budget)}"
    if status.doubtful:
        spent += f", of which {usd(status.doubtful)} for calls whose answer was lost"
    lines.append(spent)
    batched = status.batched
    if batched.sent:
        lines.append(
            f"  Not yet collected: {in_batches(batched)}, for at most {usd(batched.reserved)}"
        )
    return lines


def in_batches(batched: Batched) -> str:
    """Describe how many requests are in batches, and how many wait for the next."""
    parts = []
    if batched.sent:
        parts.append(f"{count(batched.sent, 'request')} in {count(batched.batches, 'batch')}")
    if batched.ready:
        parts.append(f"{batched.ready:,} ready for the next batch")
    return ", ".join(parts)


def advice(status: RunStatus) -> list[str]:
    """Return lines on what the user can do next with a run in this state."""
    name = shlex.quote(status.name)
    if status.state is State.PAUSED:
        return _advice_when_paused(status, name)
    if status.state is State.CANCELLED:
        return _advice_when_cancelled(status, name)
    if status.state is State.RUNNING:
        return _advice_when_running(status, name)
    return _advice_when_finished(status, name)


def _advice_when_paused(status: RunStatus, name: str) -> list[str]:
    command = f"leadfleet resume {name}"
    if status.pause is Pause.BUDGET:
        doubled = max(to_dollars(status.budget * 2), Decimal(1)).normalize()
        command += f" --budget {doubled:f}"
    return [for_terminal(status.pause_message), f"To go on: {command}"]


def _advice_when_cancelled(status: RunStatus, name: str) -> list[str]:
    lines = []
    if status.batched.sent:
        lines.append(
            "The API stops its batches. What they had done is billed, and `run` collects it."
        )
    lines.append(f"To free what it stored: leadfleet delete {name}")
    return lines


def _advice_when_running(status: RunStatus, name: str) -> list[str]:
    lines = []
    if not (status.workers or status.is_starting):
        lines.append("No worker is alive. Start `leadfleet worker`, or repeat `leadfleet run`.")
    if status.loading:
        lines.append("Its list is not wholly enqueued. If that has stopped, `resume` it.")
    if status.wait:
        lines.append(f"It is waiting for {status.waiting_for}.")
    lines.append(f"To follow it: leadfleet status {name} --watch")
    return lines


def _advice_when_finished(status: RunStatus, name: str) -> list[str]:
    lines = []
    if status.failed or status.setbacks:
        lines.append(f"To try the failed ones again: leadfleet requeue {name}")
    if Reason.MOVED in status.reasons | status.setbacks:
        lines.append(f"To follow the moved ones: leadfleet requeue {name} --reason moved")
    lines.append("To read the verdicts and their evidence: leadfleet review")
    return lines


def print_runs(statuses: list[RunStatus]) -> None:
    """Print a table with a row for each run."""
    if not statuses:
        say("There are no runs yet. Start one with `leadfleet run LIST`.")
        return
    rows = [
        (
            s.name,
            s.state,
            f"{s.ended:,} of {s.total:,}",
            s.segments[Segment.FIT],
            s.failed,
            usd(s.spent),
        )
        for s in statuses
    ]
    print_columns([("RUN", "STATE", "DOMAINS", "FIT", "FAILED", "SPENT"), *rows])


def print_entries(entries: list["Entry"]) -> None:
    """Print each domain with its failure reason or segment, and the detail."""
    print_columns([(e.domain, e.latest_reason or e.segment, e.detail) for e in entries])


def by_reason(counts: Mapping[Any, int]) -> str:
    """Format counts by their key, such as "3 unreachable, 1 http_error"."""
    return ", ".join(f"{number:,} {reason}" for reason, number in counts.items())


def print_columns(rows: Sequence[Sequence[object]]) -> None:
    """Print rows as left-aligned columns."""
    texts = [[tidy(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    for row in texts:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
