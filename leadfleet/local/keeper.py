"""Runs the keeper process, which owns the private Redis and stops it when its last user has left.

Each user holds a shared lock on `users.lock`. The system frees a lock however its holder dies, so
Redis outlives no one, even after kill -9. This module imports little, to start fast.
"""

import fcntl
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

# The files in the data folder.
USERS = "users.lock"  # each process that uses Redis holds a shared lock on it
OWNER = "owner.lock"  # locked by the keeper, and holds its pid
ADDRESS = "address"  # holds the path of Redis's socket
LOG = "server.log"

_QUICK_FAILURE_S = 60
_MAX_QUICK_FAILURES = 3
_MIN_FREE_BYTES = 5_000_000


def try_lock(file: IO[str], kind: int = fcntl.LOCK_EX) -> bool:
    """Lock the file without waiting, and tell whether that succeeded."""
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def is_disk_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < _MIN_FREE_BYTES


def keep(folder: Path, server: str) -> int:
    """Run the `server` program on the folder's data while it has users, and return an exit code.

    If the folder has a keeper already, return 0 at once.
    """
    with (folder / OWNER).open("a+") as owner, (folder / USERS).open("a") as users:
        if not try_lock(owner):
            return 0
        owner.truncate(0)
        print(os.getpid(), file=owner, flush=True)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        # Not in the data folder: a socket's path may have only about 100 bytes.
        socket_folder = Path(tempfile.mkdtemp(prefix="leadfleet-", dir="/tmp"))
        (folder / ADDRESS).write_text(str(socket_folder / "redis.sock"))
        try:
            return _serve(_command(server, socket_folder / "redis.sock"), folder, owner, users)
        finally:
            shutil.rmtree(socket_folder, ignore_errors=True)


def _serve(command: list[str], folder: Path, owner: IO[str], users: IO[str]) -> int:
    """Run Redis until it has no users, and restart it if it dies.

    Only the keeper can do that: the commands and workers that share Redis know one socket, and
    just wait for it to answer again. It gives up if Redis keeps failing soon after its start.
    """
    quick_failures = 0
    while quick_failures < _MAX_QUICK_FAILURES:
        started = time.monotonic()
        # Redis shares the owner's lock, so no second one can open its files if this process dies.
        redis = subprocess.Popen(command, cwd=folder, pass_fds=[owner.fileno()])
        try:
            while redis.poll() is None:
                if try_lock(users):  # held until exit, so a newcomer waits for the shutdown
                    return 0
                time.sleep(0.1)
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            _shut_down(redis)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))

        if redis.returncode > 0 and time.monotonic() - started < _QUICK_FAILURE_S:
            quick_failures += 1
        else:
            quick_failures = 0
        while is_disk_full(folder):  # Redis exits when it cannot write
            if try_lock(users):
                return 0
            quick_failures = 0
            time.sleep(0.5)
    return 1


def _shut_down(redis: subprocess.Popen[bytes]) -> None:
    while redis.poll() is None:  # it refuses to stop while it cannot finish its file
        redis.terminate()
        with suppress(subprocess.TimeoutExpired):
            redis.wait(1)


def _command(server: str, socket: Path) -> list[str]:
    settings = {
        "port": "0",
        "unixsocket": str(socket),
        "unixsocketperm": "600",
        "appendonly": "yes",
        "appendfsync": "always",
        "save": "",
        "maxmemory-policy": "noeviction",
        "loglevel": "warning",
    }
    command = [server]
    for name, value in settings.items():
        command += [f"--{name}", value]
    return command


if __name__ == "__main__":
    os.umask(0o077)
    sys.exit(keep(Path(sys.argv[1]), sys.argv[2]))
