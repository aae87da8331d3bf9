"""Limits the rate at which the whole fleet calls one model on one account."""

from typing import NamedTuple

from leadfleet.ledger.store import Store, milliseconds
from leadfleet.records.status import Wait

_INITIAL_RATE = 10  # calls a second; it climbs within seconds if the API takes more


class Slot(NamedTuple):
    """Permits one model call, after a wait."""

    wait_s: float
    epoch: int  # it grows at each slowdown, which voids the slots given out before
    rate: float  # calls a second
    held_for: Wait | None  # what the API has made it wait for, if anything


class CallRate:
    """Spaces out calls at a rate that rises while callers wait, and falls when one is refused."""

    def __init__(self, store: Store, account: str, model: str) -> None:
        self.key = f"lf:pace:{account}:{model}"
        self.ceiling = 0.0  # calls a second, once the API has stated its limit
        self._store = store

    def slot(self) -> Slot:
        """Take the fleet's next free slot for a call."""
        wait_ms, epoch, rate, why = self._store.script(
            "pace", [self.key], _INITIAL_RATE, self.ceiling
        )
        held_for = Wait(why.decode()) if why else None
        return Slot(wait_ms / 1000, epoch, float(rate), held_for)

    def slow_down(self, refused: Slot, hold_s: float, *, outage: bool = False) -> None:
        """Stop all calls for `hold_s`, and then cut the rate or, after an outage, restart it."""
        self._store.script(
            "slow_down", [self.key], refused.epoch, refused.rate, milliseconds(hold_s), int(outage)
        )
