"""Which workers are alive."""

from leadfleet.ledger import keys
from leadfleet.ledger.store import Store, milliseconds

EVERY_RUN = "*"
_SILENCE_S = 6


def announce(store: Store, worker: str, scope: str) -> None:
    store.script("heartbeat", [keys.WORKERS], f"{scope} {worker}", milliseconds(_SILENCE_S))


def leave(store: Store, worker: str, scope: str) -> None:
    store.command("ZREM", keys.WORKERS, f"{scope} {worker}")


def count(store: Store, run: str) -> int:
    alive = store.script("heartbeat", [keys.WORKERS])
    return sum(worker.decode().partition(" ")[0] in (run, EVERY_RUN) for worker in alive)
