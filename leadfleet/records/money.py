"""Converts money between whole micro-dollars, which are stored, and dollars, which are shown."""

import re
from contextlib import suppress
from decimal import Decimal, InvalidOperation

from leadfleet.errors import BadInput, GiveOption

Micros = int
PER_DOLLAR = 1_000_000
MAX_BUDGET_USD = 10_000_000
_WITH_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


def budget_of(text: str) -> Decimal:
    """Parse a budget such as "25", "$0.50" or "1,000", or raise `BadInput`."""
    number = text.removeprefix("$")
    if _WITH_THOUSANDS.fullmatch(number):  # "1,50" and "0,500" have a decimal comma, or a typo
        number = number.replace(",", "")
    with suppress(InvalidOperation):
        if 0 <= (amount := Decimal(number)) <= MAX_BUDGET_USD:
            return amount
    raise BadInput(
        GiveOption(
            "For {}, give dollars from 0 to {most}, such as 25 or 0.50.",
            "budget",
            most=MAX_BUDGET_USD,
        )
    )


def to_micros(dollars: Decimal) -> Micros:
    return int(dollars * PER_DOLLAR)


def to_dollars(amount: Micros) -> Decimal:
    return Decimal(amount).scaleb(-6)


def usd(amount: Micros) -> str:
    """Format an amount in cents, or with four decimals if cents would hide it."""
    in_cents = amount >= PER_DOLLAR or amount % 10_000 == 0
    return f"${to_dollars(amount):,.{2 if in_cents else 4}f}"
