"""The processes of a private fleet. They end when their parent does, however that happens.

Orders come as a line on standard input, so that no secret is in a process listing. The pipe then
stays open, and its closing says that the parent is gone.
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
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, NamedTuple

from leadfleet.config.settings import Settings
from leadfleet.local.redis_server import open_store

_STDIN = 0
_LAST_CALLS_S = 10
MAX_ERRORS = 3


class _Worker(NamedTuple):
    process: BaseProcess
    slots: int
    ready: Connection
    says_ready: Connection  # kept open, so that `ready` has something only if the worker wrote it


def flower(descriptor: str) -> int:
    from leadfleet.local.flower.flower_server import serve_flower

    settings, orders = _orders()
    _stop_with(_STDIN)
    with open_store(settings) as store:
        serve_flower(settings, store, socket.socket(fileno=int(descriptor)), orders["review_url"])
    return 0


def supervise() -> int:
    """Import the worker once, while the list is being read; then keep its processes alive."""
    gc.disable()  # it would take a third of the import's time
    import leadfleet.worker.serve  # noqa: F401 - forked workers share it, and start at once

    gc.freeze()  # a collection would copy every shared page
    gc.enable()
    _, orders = _orders()
    processes: Any = multiprocessing.get_context(orders["start_method"])

    def start(slots: int) -> _Worker:
        ready, says_ready = processes.Pipe(duplex=False)
        process = processes.Process(target=_work, args=(orders, slots, says_ready))
        process.start()
        return _Worker(process, slots, ready, says_ready)

    stop_asked = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop_asked.set())
    workers = list(map(start, orders["slots"]))
    errors = 0
    while not stop_asked.is_set() and errors < MAX_ERRORS:
        if wait([_STDIN], timeout=0.05):
            os._exit(0)  # the workers see this process go, and stop
        for number, worker in enumerate(workers):
            if (code := worker.process.exitcode) is not None:
                # Once it has started, a kill may be one domain's doing. Anything else is ours.
                if code > 0 or not worker.ready.poll():
                    errors += 1
                    print(f"A worker {how_it_ended(code)}.", flush=True)
                workers[number] = start(worker.slots)

    for worker in workers:
        worker.process.terminate()
    while any(worker.process.is_alive() for worker in workers):
        if wait([_STDIN], timeout=0.02):
            os._exit(0)
    return errors >= MAX_ERRORS


def how_it_ended(code: int) -> str:
    return f"was killed ({signal.strsignal(-code)})" if code < 0 else f"exited with {code}"


def _work(orders: dict[str, Any], slots: int, says_ready: Connection) -> None:
    from leadfleet.worker.runner import JobRunner
    from leadfleet.worker.serve import serve

    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    supervisor = multiprocessing.parent_process()
    assert supervisor is not None
    _stop_with(supervisor.sentinel)
    settings = Settings.model_validate(orders["settings"])
    with open_store(settings) as store:
        runner = JobRunner(settings, store)
        sys.exit(serve(runner, slots, orders["run"], on_ready=lambda: says_ready.send(True)))


def _orders() -> tuple[Settings, dict[str, Any]]:
    if not (line := sys.stdin.readline()):
        sys.exit(0)
    orders = json.loads(line)
    with Path(orders["log"]).open("ab") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    return Settings.model_validate(orders["settings"]), orders


def _stop_with(pipe: int) -> None:
    def watch() -> None:
        wait([pipe])
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(_LAST_CALLS_S)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    os._exit(flower(sys.argv[2]) if sys.argv[1] == "flower" else supervise())
