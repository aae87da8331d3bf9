"""Checks the ledger's storage format, and upgrades an older one under a lock."""

import time
import uuid
from collections.abc import Iterator

from leadfleet.errors import BadInput
from leadfleet.ledger.store import Store, milliseconds

FORMAT = 4

_LOCK = "lf:upgrade"
_LOCK_S = 20


def open_format(store: Store) -> None:
    """Upgrade the ledger if it needs it. One process does so, and another takes over if it dies."""
    owner = uuid.uuid4().hex

    def hold_lock(seconds: float) -> bool:
        return bool(store.script("hold", [_LOCK], owner, milliseconds(seconds)))

    while (stored := _stored_format(store)) < FORMAT:
        if not hold_lock(_LOCK_S):
            time.sleep(0.2)
            continue
        try:
            for _ in _upgrade(store, stored):
                if not hold_lock(_LOCK_S):
                    break  # another process has taken the upgrade over
            else:
                store.command("SET", "lf:format", FORMAT)
        finally:
            hold_lock(0)  # release it


def _stored_format(store: Store) -> int:
    stored = int(store.command("GET", "lf:format") or 0)
    if stored > FORMAT:
        raise BadInput(
            f"The ledger in {store.address} has format {stored}, and this leadfleet reads up to "
            f"{FORMAT}. Upgrade leadfleet."
        )
    return stored


def _upgrade(store: Store, stored_format: int) -> Iterator[None]:
    """Upgrade the ledger, and yield after each small part of the work."""
    if stored_format == 0 or _stored_format(store) == FORMAT:  # it is new, or was done meanwhile
        return
    from leadfleet.ledger.upgrade.steps import upgrade  # few commands need it

    yield from upgrade(store, stored_format)
