"""The rate at which the whole fleet calls a model, on one account."""

from typing import NamedTuple

from leadfleet.ledger.store import Store, milliseconds
from leadfleet.records.status import Wait

_FIRST_RATE = 10  # calls a second; it climbs within seconds if the API takes more


class Slot(NamedTuple):
    wait_s: float
    epoch: int
    rate: float
    held_for: Wait | None  # what the API has made it wait for, if anything


class CallRate:
    def __init__(self, store: Store, account: str, model: str) -> None:
        self.key = f"lf:pace:{account}:{model}"
        self.ceiling = 0.0  # calls a second, once the API has stated its limit
        self._store = store

    def slot(self) -> Slot:
        wait, epoch, rate, why = self._store.script("pace", [self.key], _FIRST_RATE, self.ceiling)
        return Slot(wait / 1000, epoch, float(rate), why and Wait(why.decode()))

    def slow_down(self, refused: Slot, hold_s: float, *, outage: bool = False) -> None:
        """Hold every worker. After an outage the rate starts afresh; else it is cut."""
        self._store.script(
            "slow_down", [self.key], refused.epoch, refused.rate, milliseconds(hold_s), int(outage)
        )
