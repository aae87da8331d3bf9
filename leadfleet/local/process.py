"""Starts and kills a child process that runs `child.py`, and sends it its orders."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from leadfleet.config.settings import Settings


class Child(subprocess.Popen[bytes]):
    """Runs the role "worker" (the workers' supervisor) or "flower" in a new session."""

    def __init__(self, role: str, *descriptors: int) -> None:
        super().__init__(
            [sys.executable, "-P", "-m", "leadfleet.local.child", role, *map(str, descriptors)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=descriptors,
            start_new_session=True,  # so that Ctrl-C reaches its parent alone
            bufsize=0,
        )

    def order(self, settings: Settings, log: Path, **orders: Any) -> None:
        """Send the process its settings, log file and orders. It waits for them, and reads once."""
        assert self.stdin is not None
        log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        line = json.dumps({"settings": settings.for_worker(), "log": str(log), **orders})
        with suppress(BrokenPipeError):  # it has died, as `poll` will say
            self.stdin.write(line.encode() + b"\n")

    def close(self) -> None:
        """Kill the process, with all that it has started."""
        if self.poll() is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
            self.wait()
        if self.stdin:
            self.stdin.close()
