"""Runs the long-lived processes of a shared fleet: a worker, and Flower."""

import socket
from collections.abc import Callable
from typing import NamedTuple

from leadfleet.app.runtime.context import App
from leadfleet.errors import BadInput, Fault
from leadfleet.ledger.health import check_server

_PATIENCE_S = 3


class WorkerStarted(NamedTuple):
    """Describes a worker that is about to take work."""

    name: str
    redis: str
    warnings: list[str]


def work(app: App, slots: int, on_start: Callable[[WorkerStarted], None]) -> bool:
    """Work on every run and its schedule until it is stopped. Return whether it ended cleanly."""
    from leadfleet.app.runtime.scheduler import Scheduler, keeping_watch
    from leadfleet.worker.model.access import Access
    from leadfleet.worker.runner import JobRunner
    from leadfleet.worker.serve import serve

    warnings = check_server(app.store)
    runner = JobRunner(app.settings, app.store)
    try:
        Access(app.settings).check_key()
    except BadInput:
        raise
    except Fault as outage:  # a worker may start during one
        warnings.append(str(outage))
    on_start(WorkerStarted(runner.name, app.store.address, warnings))
    # A server goes first, since it has the CRM's credentials and may write the output file.
    scheduler = Scheduler(App(app.settings, app.store, has_workers=False), patience_s=_PATIENCE_S)
    with keeping_watch(scheduler):
        return serve(runner, slots, max_ledger_bytes=app.settings.max_ledger_bytes) == 0


def show_flower(app: App, listener: socket.socket) -> None:
    """Serve Flower on the socket until the process is stopped."""
    from leadfleet.local.flower.flower_server import serve_flower

    serve_flower(app.settings, app.store, listener)
