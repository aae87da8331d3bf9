"""Defines an ICP's tiers, which sort its fits into classes by their score."""

from operator import not_
from typing import Annotated, NamedTuple

from pydantic import BeforeValidator, Field, PlainSerializer

from leadfleet.records.clean_text import tidy

_MAX_TIERS = 10
_NAME_CHARS = 40


class Tier(NamedTuple):
    """Names the fits that score at least `lowest_score`, and reach no higher tier."""

    name: str
    lowest_score: int


def _from_table(given: object) -> list[Tier]:
    """Check a table of names and scores, and return its tiers with the highest first."""
    if isinstance(given, tuple) and all(isinstance(tier, Tier) for tier in given):
        given = dict(given)
    if not isinstance(given, dict):
        raise ValueError("write them under [tiers], each with its lowest score, like A = 80")
    tiers = [_checked(name, score) for name, score in given.items()]
    if len({tier.name.casefold() for tier in tiers}) < len(tiers):
        raise ValueError("two tiers have the same name; rename one")
    if len({tier.lowest_score for tier in tiers}) < len(tiers):
        raise ValueError("two tiers have the same lowest score, so one would be empty; change one")
    return sorted(tiers, key=lambda tier: tier.lowest_score, reverse=True)


def _checked(given_name: object, score: object) -> Tier:
    name = tidy(str(given_name))
    if not 0 < len(name) <= _NAME_CHARS:
        raise ValueError(f"give each tier a name of up to {_NAME_CHARS} characters")
    if isinstance(score, bool) or not isinstance(score, int | float) or score not in range(101):
        raise ValueError(f"give the tier {name} a whole number from 0 to 100 as its lowest score")
    return Tier(name, int(score))


Tiers = Annotated[
    tuple[Tier, ...],
    BeforeValidator(_from_table),
    PlainSerializer(lambda tiers: dict(tiers), return_type=dict[str, int]),
    # An ICP with no tiers keeps the digest that earlier releases stored for it.
    Field(max_length=_MAX_TIERS, exclude_if=not_),
]
