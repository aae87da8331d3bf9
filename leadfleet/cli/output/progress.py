"""Following a run: a live panel on a terminal, plain lines elsewhere."""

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
_BRIEF_S, _PLAIN_LINE_S, _RATE_WINDOW_S, _STARTUP_S = 2, 5, 60, 15
_BATCH_LINE_S = 60


def exit_code(status: RunStatus) -> int:
    return _EXIT_CODES[status.state]


def follow(work: "Work") -> RunStatus:
    """Show progress until the run is no longer running."""
    console = terminal.console(stderr=True)
    history: deque[tuple[float, int]] = deque()
    started = time.monotonic()
    printed_at, told = started - _PLAIN_LINE_S, ""
    last_wait: Wait | None = None

    def show(status: RunStatus) -> None:
        nonlocal printed_at, told, last_wait
        history.append((moment := time.monotonic(), status.ended))
        while moment - history[0][0] > _RATE_WINDOW_S:
            history.popleft()
        pace, told = _pace(status, history, alone=moment - started > _STARTUP_S), ""
        is_idle = status.wait is Wait.BATCH and status.wait is last_wait and not status.running
        if console.is_terminal:
            live.update(_panel(status, pace), refresh=True)
        elif moment - printed_at >= (_BATCH_LINE_S if is_idle else _PLAIN_LINE_S):
            console.print(Text(", ").join([_done(status), terminal.tally(status), Text(pace)]))
            printed_at, last_wait = moment, status.wait

    def tell(trouble: str, waited_s: float) -> None:
        nonlocal told
        if waited_s > _BRIEF_S and trouble != told:
            terminal.warn(f"Waiting. {(told := trouble)}")

    with Live(console=console, auto_refresh=False, transient=True, redirect_stdout=False) as live:
        return work.wait(show, on_trouble=tell)


def _panel(status: RunStatus, pace: str) -> Group:
    bar = Table.grid(padding=(0, 1))
    bar.add_row(
        ProgressBar(max(status.total, 1), status.ended, 40, complete_style="green"), _done(status)
    )
    return Group(Text(), bar, terminal.tally(status), Text(pace, style="dim"))


def _done(status: RunStatus) -> Text:
    return Text(f"{status.ended:,} of {status.total:,} domains", style="bold")


def _pace(status: RunStatus, history: deque[tuple[float, int]], *, alone: bool) -> str:
    parts = [f"{usd(status.spent)} of {usd(status.budget)} spent", f"{status.running:,} in flight"]
    if status.retrying:
        parts.append(f"{status.retrying:,} to retry")
    (then, ended_then), (now, ended) = history[0], history[-1]
    if status.batched.sent or status.batched.ready:
        parts.append(terminal.in_batches(status.batched))
    if not status.workers and alone:
        parts.append("no worker is alive")
    elif status.wait:
        parts.append(f"waiting for {status.waiting_for}")
    if (
        ended > ended_then
        and status.wait in (None, Wait.RATE_LIMIT, Wait.BUDGET)
        and not status.batched.sent
    ):
        per_s = (ended - ended_then) / (now - then)
        parts += [
            f"{per_s * 60:,.0f} a minute",
            f"{duration((status.total - ended) / per_s)} left",
        ]
    return ", ".join(parts)
