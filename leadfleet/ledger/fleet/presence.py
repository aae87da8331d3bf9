"""Tracks by heartbeats which workers are alive, and which runs a command is waiting for.

A heartbeat has a scope: a run's id, EVERY_RUN, "starting:RUN" or "following:RUN".
"""

from leadfleet.ledger import keys
from leadfleet.ledger.store import Store, milliseconds

EVERY_RUN = "*"
_HEARTBEAT_TTL_S = 6


def announce(store: Store, worker: str, scope: str) -> None:
    """Send a heartbeat, which counts for a few seconds."""
    store.script("heartbeat", [keys.WORKERS], f"{scope} {worker}", milliseconds(_HEARTBEAT_TTL_S))


def leave(store: Store, worker: str, scope: str) -> None:
    """Withdraw a heartbeat before it expires."""
    store.command("ZREM", keys.WORKERS, f"{scope} {worker}")


def starting(run: str) -> str:
    """Return the scope of a private fleet whose workers are still starting."""
    return f"starting:{run}"


def count(store: Store, run: str) -> tuple[int, bool]:
    """Return how many workers serve the run, and whether any are starting."""
    scopes = [name.decode().partition(" ")[0] for name in store.script("heartbeat", [keys.WORKERS])]
    workers = sum(scope in (run, EVERY_RUN) for scope in scopes)
    return workers, starting(run) in scopes


def follow(store: Store, command: str, run: str) -> None:
    """Send a heartbeat for a command that is waiting for the run."""
    announce(store, command, f"following:{run}")


def unfollow(store: Store, command: str, run: str) -> None:
    leave(store, command, f"following:{run}")


def is_followed(store: Store, run: str) -> bool:
    """Tell whether any command is waiting for the run."""
    alive = store.script("heartbeat", [keys.WORKERS])
    return any(name.decode().startswith(f"following:{run} ") for name in alive)
