"""The processes that `run` starts. They end when it does, however that happens.

Orders come as a line on standard input, so that no secret is in a process listing. The pipe then
stays open, and its closing says that `run` is gone.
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
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

from leadfleet.config.settings import Settings
from leadfleet.local.redis_server import open_store

_STDIN = 0
_LAST_CALLS_S = 10
_MAX_ERRORS = 3


def flower(descriptor: str) -> int:
    from leadfleet.local.flower import serve_flower

    settings, _ = _orders()
    _stop_with(_STDIN)
    with open_store(settings) as store:
        serve_flower(settings, store.url, socket.socket(fileno=int(descriptor)))
    return 0


def worker() -> int:
    """Import the worker once, while `run` reads its list; then fork workers and keep them alive.

    Forked workers share the SDK's memory, and start at once.
    """
    from leadfleet.worker.crew import Crew
    from leadfleet.worker.serve import serve

    gc.freeze()  # a collection would copy every shared page
    settings, orders = _orders()

    def work(slots: int) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        foreman = multiprocessing.parent_process()
        assert foreman is not None
        _stop_with(foreman.sentinel)
        with open_store(settings) as store:
            sys.exit(serve(Crew(settings, store), slots, only_run=orders["run"]))

    def fork(slots: int) -> BaseProcess:
        process = multiprocessing.get_context("fork").Process(target=work, args=(slots,))
        process.start()
        return process

    stop_asked = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop_asked.set())
    workers = {fork(slots): slots for slots in orders["slots"]}
    errors = 0
    while not stop_asked.is_set() and errors < _MAX_ERRORS:
        if wait([_STDIN], timeout=0.05):
            os._exit(0)  # the workers see this process go, and stop
        for dead in [process for process in workers if process.exitcode is not None]:
            errors += (dead.exitcode or 0) > 0  # a kill may be one domain's doing; an error is ours
            slots = workers.pop(dead)
            workers[fork(slots)] = slots

    for process in workers:
        process.terminate()
    while any(process.is_alive() for process in workers):
        if wait([_STDIN], timeout=0.02):
            os._exit(0)
    return errors >= _MAX_ERRORS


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
    os._exit(flower(sys.argv[2]) if sys.argv[1] == "flower" else worker())
