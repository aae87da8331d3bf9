"""The workers and the Flower of a one-machine run."""

import json
import math
import os
import socket
import subprocess
import sys
from pathlib import Path
from typing import Self

from leadfleet.config.settings import Settings
from leadfleet.errors import Fault
from leadfleet.ledger.run import Run

_SLOTS_PER_PROCESS = 50  # below this, a second process costs more to start than it saves
_MAX_ERRORS = 3


class Fleet:
    def __init__(self, settings: Settings, run: Run, domains: int, flower: socket.socket) -> None:
        slots = max(min(settings.concurrency, domains), 1)
        processes = min(_cores(), math.ceil(slots / _SLOTS_PER_PROCESS))
        self.log = log_path(settings, run)
        self._settings = settings
        self._flower_socket = flower
        self._orders = [
            ("worker", run.id, str(len(range(number, slots, processes))))
            for number in range(processes)
        ]
        self._workers: list[subprocess.Popen[bytes]] = []
        self._flower: subprocess.Popen[bytes] | None = None
        self._errors = 0

    def __enter__(self) -> Self:
        self.log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._flower = self._start("flower", str(self._flower_socket.fileno()))
        self._workers = [self._start(*order) for order in self._orders]
        return self

    def __exit__(self, *_: object) -> None:
        """Let the calls in flight finish; a Ctrl-C meanwhile ends them at once."""
        try:
            for worker in self._workers:
                worker.terminate()
            for worker in self._workers:
                worker.wait()
        finally:
            for process in filter(None, (*self._workers, self._flower)):
                process.kill()
                process.wait()

    def revive(self) -> None:
        """Replace workers that have died."""
        for number, worker in enumerate(self._workers):
            if (code := worker.poll()) is not None:
                self._errors += code > 0  # a kill may be one domain's doing; an error is ours
                if self._errors >= _MAX_ERRORS:
                    raise Fault(f"The workers keep stopping with an error. See {self.log}.")
                self._workers[number] = self._start(*self._orders[number])

    def _start(self, role: str, *arguments: str) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", "leadfleet.local.child", role, *arguments],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                pass_fds=[self._flower_socket.fileno()] if role == "flower" else [],
                start_new_session=True,  # so that Ctrl-C reaches this process alone
                bufsize=0,
            )
        assert process.stdin is not None
        process.stdin.write(json.dumps(self._settings.revealed()).encode() + b"\n")
        return process


def log_path(settings: Settings, run: Run) -> Path:
    return settings.home / "logs" / f"{run.id}.log"


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
