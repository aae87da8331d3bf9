"""Which workers are alive, and which runs a command is waiting for."""

from leadfleet.ledger import keys
from leadfleet.ledger.store import Store, milliseconds

EVERY_RUN = "*"
_SILENCE_S = 6


def announce(store: Store, worker: str, scope: str) -> None:
    store.script("heartbeat", [keys.WORKERS], f"{scope} {worker}", milliseconds(_SILENCE_S))


def leave(store: Store, worker: str, scope: str) -> None:
    store.command("ZREM", keys.WORKERS, f"{scope} {worker}")


def starting(run: str) -> str:
    """The scope of a private fleet whose workers are on their way."""
    return f"starting:{run}"


def count(store: Store, run: str) -> tuple[int, bool]:
    """The workers that serve the run, and whether any are starting."""
    scopes = [name.decode().partition(" ")[0] for name in store.script("heartbeat", [keys.WORKERS])]
    return sum(scope in (run, EVERY_RUN) for scope in scopes), starting(run) in scopes


def follow(store: Store, command: str, run: str) -> None:
    """Say that a command is waiting for the run."""
    announce(store, command, f"following:{run}")


def unfollow(store: Store, command: str, run: str) -> None:
    leave(store, command, f"following:{run}")


def is_followed(store: Store, run: str) -> bool:
    alive = store.script("heartbeat", [keys.WORKERS])
    return any(name.decode().startswith(f"following:{run} ") for name in alive)
