"""Defines what an ICP asks of a company: its criteria and its fields."""

import hashlib
from datetime import timedelta
from enum import StrEnum, auto
from typing import Annotated, Literal, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    field_validator,
    model_validator,
)

from leadfleet.config.tools import Tool, tool_named
from leadfleet.records.base import Record
from leadfleet.records.codes import FoundBy, Verdict


def _as_list(given: object) -> object:
    """Accept one value in place of a list, and a number or a boolean in place of text."""
    values = given if isinstance(given, list | tuple) else [given]
    return [str(value) if isinstance(value, int | float) else value for value in values]


Id = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]{0,39}$")]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
OptionalText = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000)]
Values = Annotated[tuple[Text, ...], BeforeValidator(_as_list), Field(max_length=1000)]
Limit = Annotated[float | None, Field(strict=True, allow_inf_nan=False)]
Days = Annotated[float | None, Field(ge=0, le=36_500, strict=True)]


class Kind(StrEnum):
    """Says whether a criterion is a must-have, a disqualifier or a nice-to-have."""

    MUST = auto()
    DISQUALIFIER = auto()
    NICE = auto()


class Criterion(Record):
    """Describes a yes-or-no test: a question, a rule on a column, or tools to look for."""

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

    @field_validator("uses")
    @classmethod
    def _tools_are_known(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(tool_named(name).name for name in names))

    @model_validator(mode="after")
    def _check_keys_fit_together(self) -> Self:
        has_range = self.min is not None or self.max is not None
        tests = [has_range, bool(self.one_of), bool(self.contains)]
        if self.uses and (self.question or self.column):
            raise ValueError("code decides `uses` alone; take out its question or its column")
        if any(tests) and not self.column:
            raise ValueError('name the list\'s column to test, like column = "Country"')
        if self.column and sum(tests) != 1:
            raise ValueError("a column needs one test: min and max, or one_of, or contains")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("its min is above its max, so nothing could meet it; swap them")
        if not (self.question or self.column or self.uses):
            raise ValueError("question: missing; add it, or a column, or uses")
        return self

    @property
    def on_site(self) -> FoundBy | None:
        """Return what answers it from the site, or None for a rule that has only its cell."""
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
    def test(self) -> str:
        """Return a column rule's test in words, such as "is at least 50"."""
        if self.one_of:
            return f"is {_join_with_or(self.one_of)}"
        if self.contains:
            return f"has {_join_with_or(self.contains)}"
        low = None if self.min is None else f"{self.min:,.15g}"
        high = None if self.max is None else f"{self.max:,.15g}"
        if low and high:
            return f"is from {low} to {high}"
        return f"is at least {low}" if low else f"is at most {high}"

    @property
    def wording(self) -> str:
        """Return the criterion as it is shown to people."""
        if self.uses:
            return f"Does its site use {_join_with_or(self.uses)}?"
        return f'"{self.column}" {self.test}' if self.column else self.question

    @property
    def points(self) -> float:
        """Return its weight in the score, which by default is 1, or 0 for a disqualifier."""
        if self.weight is None:
            return 0 if self.kind is Kind.DISQUALIFIER else 1
        return self.weight

    def earns(self, verdict: Verdict) -> bool:
        """Tell whether a verdict adds the criterion's points to the score."""
        if self.kind is Kind.DISQUALIFIER:
            return verdict is not Verdict.MET
        return verdict is Verdict.MET

    def rules_out(self, verdict: Verdict) -> bool:
        """Tell whether a verdict on this criterion alone makes the company not a fit."""
        against = {Kind.MUST: Verdict.NOT_MET, Kind.DISQUALIFIER: Verdict.MET}
        return verdict is against.get(self.kind)


class FieldSpec(Record):
    """Describes a fact to take from the site. It decides nothing."""

    model_config = ConfigDict(extra="forbid")

    id: Id
    question: OptionalText = ""
    type: Literal["text", "number", "choice", "technologies"] = "text"
    choices: tuple[Text, ...] = Field((), max_length=300)
    look_at: tuple[Text, ...] = ()
    max_age_days: Days = None

    @model_validator(mode="after")
    def _check_keys_fit_the_type(self) -> Self:
        if self.type == "choice" and not self.choices:
            raise ValueError('add its choices, like choices = ["retail", "other"]')
        if self.type != "choice" and self.choices:
            raise ValueError('it has choices, so give it type = "choice"')
        if self.type != "technologies" and not self.question:
            raise ValueError("question: missing; add it")
        return self

    @property
    def on_site(self) -> FoundBy:
        """Return what answers it from the site."""
        return FoundBy.TECHNOLOGY if self.type == "technologies" else FoundBy.MODEL

    @property
    def source(self) -> FoundBy:
        """Return what is tried first to answer it, which for a field is always on the site."""
        return self.on_site

    @property
    def wording(self) -> str:
        """Return the field's question as it is shown to people."""
        return self.question or "Which tools does its site use?"


Question = Criterion | FieldSpec


# These keys name a question or weigh its answer, and never change the answer itself.
_BOOKKEEPING = {"id", "kind", "weight", "max_age_days"}
_COLUMN_TEST = {"column", "min", "max", "one_of", "contains"}
_HINTS = {"look_at", "if_absent"}


def words_of(question: Question) -> str:
    """Return what a question asks, whatever its id, kind, weight and hints."""
    return _serialize_without(question, _BOOKKEEPING | _HINTS)


def words_for_the_site(question: Question) -> str:
    """Return what a question asks of the site, without its hints on where to look."""
    return _serialize_without(question, _BOOKKEEPING | _HINTS | _COLUMN_TEST)


def request_for_the_site(question: Question) -> str:
    """Return all of a question that can change what is found on the site."""
    return _serialize_without(question, _BOOKKEEPING | _COLUMN_TEST)


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _serialize_without(question: Question, keys: set[str]) -> str:
    # Defaults are left out, so that a new key leaves the hashes of stored findings as they are.
    given = question.model_dump_json(exclude=keys, exclude_defaults=True)
    return f"{type(question).__name__} {given}"


def own_max_age(question: Question) -> timedelta | None:
    """Return how long the question's evidence stays fresh, if the question sets that."""
    return None if question.max_age_days is None else timedelta(days=question.max_age_days)


def _join_with_or(values: tuple[str, ...]) -> str:
    return " or ".join(values) if len(values) <= 6 else f"one of {len(values)} values"
