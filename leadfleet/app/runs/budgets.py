"""Checks that a budget is large enough, whichever front end gives it."""

import math
from decimal import Decimal

from leadfleet.config.version import Version
from leadfleet.errors import BadInput, GiveOption
from leadfleet.records.money import Micros, to_micros, usd
from leadfleet.records.status import RunStatus

_CENT = 10_000  # in micro-dollars


class BudgetTooSmall(BadInput):
    """Reports that a budget is below `least`, the minimum that the work needs."""

    def __init__(self, least: Micros) -> None:
        super().__init__(f"That budget is too small to go on. Make it at least {usd(least)}.")
        self.least = least


def committed(status: RunStatus) -> Micros:
    """Return what a run has spent, and what the batches that it has sent may still cost."""
    return status.spent + status.batched.reserved


def least_budget(version: Version, status: RunStatus | None, work: Micros = 0) -> Micros:
    """Return enough for `work` and then one more call, in whole cents."""
    one_more_call = version.usual_reservation if version.model_to_check else 0
    already_committed = committed(status) if status else 0
    needed = already_committed + work + one_more_call
    return math.ceil(needed / _CENT) * _CENT


def require(budget: Decimal | Micros, least: Micros) -> None:
    """Raise `BudgetTooSmall` if a budget, in dollars or micro-dollars, is below `least`."""
    amount = to_micros(budget) if isinstance(budget, Decimal) else budget
    if amount < least:
        raise BudgetTooSmall(least)


def refuse_if_committed(budget: Decimal, status: RunStatus) -> None:
    """Refuse a total that the run could no longer keep to."""
    amount = committed(status)
    if to_micros(budget) < amount:
        raise BadInput(
            f"The run {status.name!r} has spent or committed {usd(amount)} already.",
            GiveOption("{} is its total. Give more than that.", "budget"),
        )
