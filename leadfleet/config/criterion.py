"""Defines a criterion: one of an ICP's yes-or-no tests of a company."""

from collections.abc import Iterable
from enum import StrEnum, auto
from operator import not_
from typing import Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from leadfleet.config.question_keys import Days, Id, Limit, OptionalText, Text, Values
from leadfleet.config.tools import Tool, tool_named
from leadfleet.records.base import Record
from leadfleet.records.codes import FoundBy, Verdict


class Kind(StrEnum):
    """Says whether a criterion is a must-have, a disqualifier, a nice-to-have or none of them."""

    MUST = auto()
    DISQUALIFIER = auto()
    NICE = auto()
    MEMBER = auto()  # it counts only through the groups that name it


_RULED_OUT_BY = {Kind.MUST: Verdict.NOT_MET, Kind.DISQUALIFIER: Verdict.MET}


class Criterion(Record):
    """Describes a yes-or-no test: a question, a rule on a column, tools, or a group of others."""

    model_config = ConfigDict(extra="forbid")

    id: Id
    question: OptionalText = ""
    kind: Kind = Kind.MUST
    look_at: tuple[Text, ...] = ()
    if_absent: Literal["unknown", "not_met"] = "unknown"
    weight: float | None = Field(None, ge=0, le=1000, strict=True)
    column: OptionalText = ""
    min: Limit = None
    max: Limit = None
    one_of: Values = ()
    contains: Values = ()
    uses: Values = ()
    max_age_days: Days = None
    # These are not stored unless they are set, so an ICP from an earlier release keeps its digest.
    none_of: Values = Field((), exclude_if=not_)
    within_days: Days = Field(None, exclude_if=lambda days: days is None)
    any_of: Values = Field((), exclude_if=not_)
    _member_wordings: tuple[str, ...] = ()  # a group's ICP fills these in, and they are not stored

    @field_validator("any_of")
    @classmethod
    def _in_a_fixed_order(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(sorted(set(names)))

    @field_validator("uses")
    @classmethod
    def _tools_are_known(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(tool_named(name).name for name in names))

    @model_validator(mode="after")
    def _check_keys_fit_together(self) -> Self:
        has_range = self.min is not None or self.max is not None
        has_days = self.within_days is not None
        tests = [has_range, has_days, bool(self.one_of), bool(self.none_of), bool(self.contains)]
        for_the_site = self.look_at or self.if_absent != "unknown" or self.max_age_days is not None
        if self.any_of and (self.question or self.column or self.uses or for_the_site):
            raise ValueError("its members decide a group; keep only id, any_of, kind and weight")
        if self.uses and (self.question or self.column):
            raise ValueError("code decides `uses` alone; take out its question or its column")
        if any(tests) and not self.column:
            raise ValueError('name the list\'s column to test, like column = "Country"')
        if self.column and sum(tests) != 1:
            raise ValueError(
                "a column needs one test: min and max, one_of, none_of, contains or within_days"
            )
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("its min is above its max, so nothing could meet it; swap them")
        if not (self.question or self.column or self.uses or self.any_of):
            raise ValueError("question: missing; add it, or a column, uses or any_of")
        return self

    @property
    def on_site(self) -> FoundBy | None:
        """Return what answers it from the site, or None for a group or a rule with no question."""
        if self.uses:
            return FoundBy.TECHNOLOGY
        return FoundBy.MODEL if self.question else None

    @property
    def source(self) -> FoundBy:
        """Return what is tried first to answer it."""
        if self.column:
            return FoundBy.COLUMN
        return self.on_site or FoundBy.MODEL

    @property
    def tools(self) -> list[Tool]:
        return list(map(tool_named, self.uses))

    @property
    def values(self) -> tuple[str, ...]:
        """Return the values that a rule compares its cells with, if it has any."""
        return self.one_of or self.none_of or self.contains

    @property
    def test(self) -> str:
        """Return a column rule's test in words, such as "is at least 50"."""
        if self.one_of:
            return f"is {_join_with_or(self.one_of)}"
        if self.none_of:
            return f"is not {_join_with_or(self.none_of)}"
        if self.within_days is not None:
            return f"is within the last {self.within_days:,.15g} days"
        if self.contains:
            return f"has {_join_with_or(self.contains)}"
        low = None if self.min is None else f"{self.min:,.15g}"
        high = None if self.max is None else f"{self.max:,.15g}"
        if low and high:
            return f"is from {low} to {high}"
        return f"is at least {low}" if low else f"is at most {high}"

    def with_member_wordings(self, wordings: Iterable[str]) -> Self:
        """Return a copy of a group, whose own wording quotes these and not its members' ids."""
        group = self.model_copy()
        group._member_wordings = tuple(wordings)
        return group

    @property
    def wording(self) -> str:
        """Return the criterion as it is shown to people."""
        if self.any_of:
            members = (f"“{wording}”" for wording in self._member_wordings or self.any_of)
            return f"Any of {', '.join(members)}"
        if self.uses:
            return f"Does its site use {_join_with_or(self.uses)}?"
        return f'"{self.column}" {self.test}' if self.column else self.question

    @property
    def points(self) -> float:
        """Return its weight in the score, by default 1, or 0 for a disqualifier or a member."""
        if self.weight is None:
            return 0 if self.kind in (Kind.DISQUALIFIER, Kind.MEMBER) else 1
        return self.weight

    def earns(self, verdict: Verdict) -> bool:
        """Tell whether a verdict adds the criterion's points to the score."""
        if self.kind is Kind.DISQUALIFIER:
            return verdict is not Verdict.MET
        return verdict is Verdict.MET

    def rules_out(self, verdict: Verdict) -> bool:
        """Tell whether a verdict on this criterion alone makes the company not a fit."""
        return verdict is _RULED_OUT_BY.get(self.kind)


def _join_with_or(values: tuple[str, ...]) -> str:
    return " or ".join(values) if len(values) <= 6 else f"one of {len(values)} values"
