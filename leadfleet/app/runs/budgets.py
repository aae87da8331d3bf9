"""Checks that a budget is large enough, whichever front end gives it."""

import math
from decimal import Decimal

from leadfleet.config.version import Version
from leadfleet.errors import BadInput, GiveOption
from leadfleet.records.money import Micros, to_micros, usd
from leadfleet.records.status import RunStatus

_CENT = 10_000  # in micro-dollars
_HUNDREDTH_OF_A_CENT = 100  # the least that is displayed


class BudgetTooSmall(BadInput):
    """Reports that a budget is below `least`, the minimum that the work needs."""

    def __init__(self, least: Micros) -> None:
        super().__init__(f"That budget is too small to go on. Make it at least {usd(least)}.")
        self.least = least


def committed(status: RunStatus) -> Micros:
    """Return what a run has spent, and what the batches that it has sent may still cost."""
    return status.spent + status.batched.reserved


def least_budget(version: Version, status: RunStatus | None) -> Micros:
    """Return the total below which not even one call could be made."""
    one_call = version.least_reservation if version.model_to_check else 0
    already_committed = committed(status) if status else 0
    return _round_up(already_committed + one_call, _HUNDREDTH_OF_A_CENT)


def ample_budget(version: Version, status: RunStatus, work: Micros = 0) -> Micros:
    """Return a total to suggest: enough for `work` and one more large call, in whole cents."""
    one_more_call = version.usual_reservation if version.model_to_check else 0
    return _round_up(committed(status) + work + one_more_call, _CENT)


def _round_up(amount: Micros, step: Micros) -> Micros:
    return math.ceil(amount / step) * step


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
