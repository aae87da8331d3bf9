"""Whether a budget lets work go on. A form asks before it starts what would only pause."""

import math
from decimal import Decimal

from leadfleet.config.version import Version
from leadfleet.errors import BadInput
from leadfleet.records.money import Micros, to_micros, usd
from leadfleet.records.status import RunStatus

_CENT = 10_000


class BudgetTooSmall(BadInput):
    def __init__(self, least: Micros) -> None:
        super().__init__(f"That budget is too small to go on. Make it at least {usd(least)}.")
        self.least = least


def least_budget(version: Version, status: RunStatus | None, work: Micros = 0) -> Micros:
    """Enough for `work`, and then one more call. In whole cents."""
    committed = status.spent + status.batched.reserved if status else 0
    needed = committed + work + (version.usual_reservation if version.model_to_check else 0)
    return math.ceil(needed / _CENT) * _CENT


def require(budget: Decimal | Micros, least: Micros) -> None:
    if (to_micros(budget) if isinstance(budget, Decimal) else budget) < least:
        raise BudgetTooSmall(least)
