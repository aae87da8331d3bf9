"""Shows a run's progress: as a live panel on a terminal, and as plain lines elsewhere."""

import time
from collections import deque
from typing import TYPE_CHECKING

from rich.console import Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from leadfleet.cli.output import terminal
from leadfleet.records.clean_text import duration
from leadfleet.records.money import usd
from leadfleet.records.status import RunStatus, State, Wait

if TYPE_CHECKING:
    from leadfleet.app.runtime.work import Work

INTERRUPTED = 130
_EXIT_CODES = {State.FINISHED: 0, State.RUNNING: 0, State.CANCELLED: 1, State.PAUSED: 3}
_BRIEF_OUTAGE_S = 2  # a shorter wait for Redis is not mentioned
_PLAIN_LINE_S = 5  # between plain lines
_BATCH_LINE_S = 60  # between plain lines, while the run only waits for a batch
_RATE_WINDOW_S = 60
_STARTUP_S = 15  # workers are not reported missing before this


def exit_code(status: RunStatus) -> int:
    """Return the exit code for a run's state: 1 if cancelled, 3 if paused, and otherwise 0."""
    return _EXIT_CODES[status.state]


def follow(work: "Work") -> RunStatus:
    """Show progress until the run is no longer running."""
    console = terminal.console(stderr=True)
    history: deque[tuple[float, int]] = deque()  # times, with how many domains had ended
    started = time.monotonic()
    printed_at = started - _PLAIN_LINE_S
    last_outage = ""
    last_wait: Wait | None = None

    def show(status: RunStatus) -> None:
        nonlocal printed_at, last_outage, last_wait
        last_outage = ""
        now = time.monotonic()
        history.append((now, status.ended))
        while now - history[0][0] > _RATE_WINDOW_S:
            history.popleft()
        pace = _pace(status, history, expects_workers=now - started > _STARTUP_S)
        is_idle = status.wait is Wait.BATCH and status.wait is last_wait and not status.running
        interval_s = _BATCH_LINE_S if is_idle else _PLAIN_LINE_S
        if console.is_terminal:
            live.update(_panel(status, pace), refresh=True)
        elif now - printed_at >= interval_s:
            console.print(Text(", ").join([_done(status), terminal.tally(status), Text(pace)]))
            printed_at = now
            last_wait = status.wait

    def report_outage(outage: str, waited_s: float) -> None:
        nonlocal last_outage
        if waited_s > _BRIEF_OUTAGE_S and outage != last_outage:
            last_outage = outage
            terminal.warn(f"Waiting. {outage}")

    with Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False) as live:
        return work.wait(show, on_trouble=report_outage)


def _panel(status: RunStatus, pace: str) -> Group:
    bar = Table.grid(padding=(0, 1))
    bar.add_row(
        ProgressBar(max(status.total, 1), status.ended, 40, complete_style="green"), _done(status)
    )
    return Group(Text(), bar, terminal.tally(status), Text(pace, style="dim"))


def _done(status: RunStatus) -> Text:
    return Text(f"{status.ended:,} of {status.total:,} domains", style="bold")


def _pace(status: RunStatus, history: deque[tuple[float, int]], *, expects_workers: bool) -> str:
    """Return a line on the spending, the work in flight, the rate and the time left."""
    parts = [f"{usd(status.spent)} of {usd(status.budget)} spent", f"{status.running:,} in flight"]
    if status.retrying:
        parts.append(f"{status.retrying:,} to retry")
    if status.batched.sent or status.batched.ready:
        parts.append(terminal.in_batches(status.batched))
    if expects_workers and not status.workers:
        parts.append("no worker is alive")
    elif status.wait:
        parts.append(f"waiting for {status.waiting_for}")

    then, ended_then = history[0]
    now, ended_now = history[-1]
    is_steady = status.wait in (None, Wait.RATE_LIMIT, Wait.BUDGET) and not status.batched.sent
    if is_steady and ended_now > ended_then:
        per_s = (ended_now - ended_then) / (now - then)
        parts.append(f"{per_s * 60:,.0f} a minute")
        parts.append(f"{duration((status.total - ended_now) / per_s)} left")
    return ", ".join(parts)
