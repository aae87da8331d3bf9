"""What commands print. Text from lists, sites and the model is never read as markup."""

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
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(*lines: str | Text) -> None:
    for line in lines:
        console().print(line)


def warn(*lines: str) -> None:
    for line in lines:
        console(stderr=True).print(line, style="yellow")


@contextmanager
def aside(is_for_a_program: bool) -> Iterator[None]:
    """Whatever is said then goes to standard error, and leaves `standard_output` to the data."""
    _standard_outputs.append(sys.stdout)
    try:
        with redirect_stdout(sys.stderr) if is_for_a_program else nullcontext():
            yield
    finally:
        _standard_outputs.pop()


def standard_output() -> TextIO:
    """For data, which is UTF-8 whatever the terminal's locale."""
    stream = _standard_outputs[0] if _standard_outputs else sys.stdout
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(encoding="utf-8", errors="replace")
    return stream


def count(number: int, noun: str) -> str:
    plural = (
        f"{noun[:-1]}ies" if noun.endswith("y") else noun + ("es" if noun.endswith("ch") else "s")
    )
    return f"{number:,} {noun if number == 1 else plural}"


def styled(outcome: str) -> Text:
    return Text(outcome, style=STYLES.get(outcome, ""))


def short(path: Path) -> str:
    here = Path.cwd()
    return tidy(str(path.relative_to(here) if path.is_relative_to(here) else path))


def tally(status: RunStatus) -> Text:
    counts = {**{str(s): status.segments[s] for s in Segment}, "failed": status.failed}
    parts = (Text(f"{n:,} {name}", style=STYLES.get(name, "")) for name, n in counts.items())
    return Text(", ").join(parts)


def describe_output(run: str, written: "Written | None") -> list[str]:
    if written is None:
        return [f"To write its results: leadfleet export {shlex.quote(run)} --out FILE"]
    moved = written.moved_aside
    kept = [f"The file that had this name is now {short(moved)}"] if moved else []
    return [f"Output: {short(written.path)}", *kept]


def summary(overview: "Overview", *, interrupted: bool = False) -> list[str | Text]:
    status, totals = overview.status, overview.totals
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
    doubt = f", of which {usd(status.doubtful)} for calls whose answer was lost"
    lines.append(
        f"  Spent: {usd(status.spent)} of {usd(status.budget)}{doubt if status.doubtful else ''}"
    )
    if (batched := status.batched).sent:
        lines.append(
            f"  Not yet collected: {in_batches(batched)}, for at most {usd(batched.reserved)}"
        )
    return lines


def in_batches(batched: Batched) -> str:
    sent = f"{count(batched.sent, 'request')} in {count(batched.batches, 'batch')}"
    ready = f"{batched.ready:,} ready for the next batch"
    return ", ".join([sent] * bool(batched.sent) + [ready] * bool(batched.ready))


def advice(status: RunStatus) -> list[str]:
    """What to do next."""
    name = shlex.quote(status.name)
    if status.state is State.PAUSED:
        doubled = max(to_dollars(status.budget * 2), Decimal(1)).normalize()
        more = f" --budget {doubled:f}" if status.pause is Pause.BUDGET else ""
        return [for_terminal(status.pause_message), f"To go on: leadfleet resume {name}{more}"]
    if status.state is State.CANCELLED:
        stopped = "The API stops its batches. What they had done is billed, and `run` collects it."
        return [stopped] * bool(status.batched.sent) + [
            f"To free what it stored: leadfleet delete {name}"
        ]
    if status.state is State.RUNNING:
        lines = [f"To follow it: leadfleet status {name} --watch"]
        if status.wait:
            lines.insert(0, f"It is waiting for {status.waiting_for}.")
        if status.loading:
            lines.insert(0, "Its list is not wholly enqueued. If that has stopped, `resume` it.")
        if not (status.workers or status.is_starting):
            lines.insert(0, "No worker is alive. Start `leadfleet worker`, or give `run` again.")
        return lines
    has_failed = status.failed or status.setbacks
    lines = [f"To try the failed ones again: leadfleet requeue {name}"] if has_failed else []
    if Reason.MOVED in status.reasons | status.setbacks:
        lines.append(f"To follow the moved ones: leadfleet requeue {name} --reason moved")
    return [*lines, "To read the verdicts and their evidence: leadfleet review"]


def print_runs(statuses: list[RunStatus]) -> None:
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
    print_columns([(e.domain, e.latest_reason or e.segment, e.detail) for e in entries])


def by_reason(counts: Mapping[Any, int]) -> str:
    return ", ".join(f"{number:,} {reason}" for reason, number in counts.items())


def print_columns(rows: Sequence[Sequence[object]]) -> None:
    texts = [[tidy(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    for row in texts:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
