"""Runs a command's child processes: the workers' supervisor, and Flower.

They end when the command does, however that happens. `process.py` starts them, and sends their
orders as a line of JSON on standard input, so that no secret is in a process listing. The pipe then
stays open, and its closing says that the command is gone.
"""

import gc
import json
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from functools import partial
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, NamedTuple

from leadfleet.config.settings import Settings
from leadfleet.local.redis_server import open_store

_STDIN = 0
_SHUTDOWN_GRACE_S = 10
MAX_ERRORS = 3


class _Worker(NamedTuple):
    process: BaseProcess
    slots: int
    ready: Connection  # readable once the worker has started
    ready_writer: Connection  # kept open, so that `ready` has something only if the worker wrote it


def flower(descriptor: str) -> int:
    """Serve Flower on the listening socket with this file descriptor, and return an exit code."""
    from leadfleet.local.flower.flower_server import serve_flower

    settings, orders = _read_orders()
    _stop_when_closed(_STDIN)
    with open_store(settings) as store:
        serve_flower(settings, store, socket.socket(fileno=int(descriptor)), orders["review_url"])
    return 0


def supervise() -> int:
    """Start the workers, restart each one that dies, and return an exit code.

    A worker is restarted here, and not by the command, because a fork needs no new import and
    leaves the other workers' paid calls in flight. After MAX_ERRORS failures that a restart is
    unlikely to cure, the supervisor exits with 1, and the command gives up.
    """
    _preload_worker_code()  # before the orders come, while the command is still reading its list
    _, orders = _read_orders()

    stop_asked = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop_asked.set())
    workers = [_start_worker(orders, slots) for slots in orders["slots"]]
    errors = 0
    while not stop_asked.is_set() and errors < MAX_ERRORS:
        _exit_if_orphaned(wait_s=0.05)
        errors += _restart_dead_workers(workers, orders)

    for worker in workers:
        worker.process.terminate()
    while any(worker.process.is_alive() for worker in workers):
        _exit_if_orphaned(wait_s=0.02)
    return 1 if errors >= MAX_ERRORS else 0


def how_it_ended(code: int) -> str:
    """Describe an exit code, which is negative for a signal, as the end of a sentence."""
    return f"was killed ({signal.strsignal(-code)})" if code < 0 else f"exited with {code}"


def _preload_worker_code() -> None:
    gc.disable()  # it would take a third of the import's time
    import leadfleet.worker.serve  # noqa: F401 - forked workers share it, and start at once

    gc.freeze()  # a collection would copy every shared page
    gc.enable()


def _start_worker(orders: dict[str, Any], slots: int) -> _Worker:
    context: Any = multiprocessing.get_context(orders["start_method"])
    ready, ready_writer = context.Pipe(duplex=False)
    process = context.Process(target=_run_worker, args=(orders, slots, ready_writer))
    process.start()
    return _Worker(process, slots, ready, ready_writer)


def _restart_dead_workers(workers: list[_Worker], orders: dict[str, Any]) -> int:
    """Replace the dead workers in the list, and return how many of the deaths count as errors."""
    errors = 0
    for index, worker in enumerate(workers):
        code = worker.process.exitcode
        if code is None:
            continue
        # A kill after start-up may be one domain's doing, and the ledger limits those.
        had_started = worker.ready.poll()
        if code > 0 or not had_started:
            errors += 1
            print(f"A worker {how_it_ended(code)}.", flush=True)
        workers[index] = _start_worker(orders, worker.slots)
    return errors


def _exit_if_orphaned(wait_s: float) -> None:
    if wait([_STDIN], timeout=wait_s):
        os._exit(0)  # the workers see this process go, and stop


def _run_worker(orders: dict[str, Any], slots: int, ready_writer: Connection) -> None:
    from leadfleet.worker.runner import JobRunner
    from leadfleet.worker.serve import serve

    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    supervisor = multiprocessing.parent_process()
    assert supervisor is not None
    _stop_when_closed(supervisor.sentinel)
    settings = Settings.model_validate(orders["settings"])
    with open_store(settings) as store:
        runner = JobRunner(settings, store)
        on_ready = partial(ready_writer.send, True)
        sys.exit(serve(runner, slots, orders["run"], on_ready, settings.max_ledger_bytes))


def _read_orders() -> tuple[Settings, dict[str, Any]]:
    """Wait for the command's orders, and send all further output to the log that they name."""
    line = sys.stdin.readline()
    if not line:  # the command ended without needing this process
        sys.exit(0)
    orders = json.loads(line)
    with Path(orders["log"]).open("ab") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    return Settings.model_validate(orders["settings"]), orders


def _stop_when_closed(pipe: int) -> None:
    """Shut this process down when the pipe closes: gracefully at first, and then by force."""

    def watch() -> None:
        wait([pipe])
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_SHUTDOWN_GRACE_S)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    role = sys.argv[1]
    exit_code = flower(sys.argv[2]) if role == "flower" else supervise()
    os._exit(exit_code)
