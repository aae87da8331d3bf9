"""Runs the keeper process, which owns the private Redis and stops it once nobody is using it.

Each user holds a shared lock on `users.lock`. The system frees a lock however its holder dies, so
Redis is never left running, even after kill -9. It lingers for a few minutes, because a large
ledger is slow to load. This module imports little, to start fast.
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
from typing import IO, NamedTuple

# The files in the data folder.
USERS = "users.lock"  # each process that uses Redis holds a shared lock on it
OWNER = "owner.lock"  # locked by the keeper, and holds its pid
GATE = "gate.lock"  # locked by the keeper while Redis has no user; a new user waits for it
ADDRESS = "address"  # holds the path of Redis's socket
LOG = "server.log"

_QUICK_FAILURE_S = 60
_MAX_QUICK_FAILURES = 3
_MIN_FREE_BYTES = 5_000_000
_POLL_S = 0.1
_IDLE_POLL_S = 0.02  # the next command waits for this long at most


class _Locks(NamedTuple):
    owner: IO[str]
    users: IO[str]
    gate: IO[str]


class _AppendedFiles:
    """Watches the files that Redis appends to. A backup may differ in nothing else."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / "appendonlydir"
        self._last_seen: dict[Path, os.stat_result] = {}
        self.was_restored = False

    def check(self) -> None:
        """Note whether a file has been replaced or has shrunk. Redis itself only adds to one."""
        with suppress(OSError):  # a rewrite has just removed the file
            for path in self._folder.glob("*.incr.aof"):
                found = path.stat()
                before = self._last_seen.get(path, found)
                self._last_seen[path] = found
                if found.st_ino != before.st_ino or found.st_size < before.st_size:
                    self.was_restored = True


def try_lock(file: IO[str], kind: int = fcntl.LOCK_EX) -> bool:
    """Lock the file without waiting, and tell whether that succeeded."""
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def is_disk_full(folder: Path) -> bool:
    return shutil.disk_usage(folder).free < _MIN_FREE_BYTES


def keep(folder: Path, server: str, linger_s: float) -> int:
    """Run the `server` program on the folder's data, until it has had no user for `linger_s`.

    Return an exit code. If the folder has a keeper already, return 0 at once.
    """
    with (
        (folder / OWNER).open("a+") as owner,
        (folder / USERS).open("a") as users,
        (folder / GATE).open("a") as gate,
    ):
        if not try_lock(owner):
            return 0
        owner.truncate(0)
        print(os.getpid(), file=owner, flush=True)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        # Not in the data folder: a socket's path may have only about 100 bytes.
        socket_folder = Path(tempfile.mkdtemp(prefix="leadfleet-", dir="/tmp"))
        (folder / ADDRESS).write_text(str(socket_folder / "redis.sock"))
        try:
            command = _command(server, socket_folder / "redis.sock")
            return _serve(command, folder, _Locks(owner, users, gate), linger_s)
        finally:
            shutil.rmtree(socket_folder, ignore_errors=True)


def _serve(command: list[str], folder: Path, locks: _Locks, linger_s: float) -> int:
    """Run Redis until it has no users, and restart it if it dies.

    Only the keeper can do that: the commands and workers that share Redis know one socket, and
    just wait for it to answer again. It gives up if Redis keeps failing soon after its start.
    """
    quick_failures = 0
    while quick_failures < _MAX_QUICK_FAILURES:
        started = time.monotonic()
        # Redis shares the owner's lock, so no second one can open its files if this process dies.
        redis = subprocess.Popen(command, cwd=folder, pass_fds=[locks.owner.fileno()])
        try:
            if _watch(redis, folder, locks, linger_s):
                return 0
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            _shut_down(redis)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))

        if redis.returncode > 0 and time.monotonic() - started < _QUICK_FAILURE_S:
            quick_failures += 1
        else:
            quick_failures = 0
        while is_disk_full(folder):  # Redis exits when it cannot write
            if try_lock(locks.users):
                return 0
            quick_failures = 0
            time.sleep(0.5)
    return 1


def _watch(redis: subprocess.Popen[bytes], folder: Path, locks: _Locks, linger_s: float) -> bool:
    """Return True once Redis is no longer needed, or False if it dies before that."""
    appended = _AppendedFiles(folder)
    while redis.poll() is None:
        appended.check()
        if try_lock(locks.users) and not _wait_for_a_user(redis, folder, locks, appended, linger_s):
            return True
        time.sleep(_POLL_S)
    return False


def _wait_for_a_user(
    redis: subprocess.Popen[bytes],
    folder: Path,
    locks: _Locks,
    appended: _AppendedFiles,
    linger_s: float,
) -> bool:
    """Keep an idle Redis up, and tell whether a user came. The caller holds the users' lock.

    If none came, the gate stays locked, so that a newcomer waits for the shutdown.
    """
    fcntl.flock(locks.gate, fcntl.LOCK_EX)
    files = _file_stamps(folder) if _is_at(folder / OWNER, locks.owner) else []
    give_up_at = time.monotonic() + linger_s
    has_a_user = False
    while files and not has_a_user:
        if time.monotonic() >= give_up_at or redis.poll() is not None:
            return False
        fcntl.flock(locks.users, fcntl.LOCK_UN)
        time.sleep(_IDLE_POLL_S)
        has_a_user = not try_lock(locks.users)
        appended.check()
        if appended.was_restored or _file_stamps(folder) != files:
            return False  # what Redis has loaded is no longer the folder's data
    if has_a_user:
        fcntl.flock(locks.gate, fcntl.LOCK_UN)
    return has_a_user


def _is_at(path: Path, file: IO[str]) -> bool:
    """Tell whether the path still leads to this open file."""
    try:
        return os.path.samestat(path.stat(), os.fstat(file.fileno()))
    except OSError:
        return False


def _file_stamps(folder: Path) -> list[tuple[int, int]]:
    """Return what changes if the folder is moved or restored from a backup, or [] if it is gone."""
    names = (OWNER, ADDRESS, "appendonlydir/appendonly.aof.manifest")
    try:
        found = [(folder / name).stat() for name in names]
    except OSError:
        return []
    return [(file.st_ino, file.st_ctime_ns) for file in found]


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
        "rdbcompression": "no",  # the large values are compressed already
        "maxmemory-policy": "noeviction",
        "loglevel": "warning",
    }
    command = [server]
    for name, value in settings.items():
        command += [f"--{name}", value]
    return command


if __name__ == "__main__":
    os.umask(0o077)
    sys.exit(keep(Path(sys.argv[1]), sys.argv[2], float(sys.argv[3])))
