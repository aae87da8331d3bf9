"""Defines the ideal customer profile: the criteria and fields that a company is judged on."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Annotated, Self

from pydantic import ConfigDict, Field, StringConstraints, field_validator, model_validator

from leadfleet.config.criterion import Criterion, Kind
from leadfleet.config.field_spec import FieldSpec, FieldType
from leadfleet.config.groups import Groups, with_kinds_of_members
from leadfleet.config.question_keys import Text
from leadfleet.config.questions import Question, short_hash, words_of
from leadfleet.config.tiers import Tiers
from leadfleet.records.base import Record
from leadfleet.records.codes import FoundBy, Segment, Verdict
from leadfleet.records.export_columns import Column, columns

DEFAULT_NAME = "My ICP"


class Icp(Record):
    """Holds the criteria that decide a company's segment, and the fields to note about it."""

    model_config = ConfigDict(extra="forbid")

    name: Text = DEFAULT_NAME
    context: Annotated[str, StringConstraints(strip_whitespace=True, max_length=4000)] = ""
    criteria: tuple[Criterion, ...] = Field(max_length=20)
    fields: tuple[FieldSpec, ...] = Field((), max_length=10)
    tiers: Tiers = ()  # the highest first

    @field_validator("criteria")
    @classmethod
    def _check_groups(cls, criteria: tuple[Criterion, ...]) -> tuple[Criterion, ...]:
        return with_kinds_of_members(Groups(criteria).worded())

    @model_validator(mode="after")
    def _check_is_usable(self) -> Self:
        if not any(criterion.kind is Kind.MUST for criterion in self.criteria):
            raise ValueError('add a must-have: a criterion with no kind, or with kind = "must"')
        if not any(criterion.points for criterion in self.criteria):
            raise ValueError("every weight is 0, so nothing could be scored; raise one")
        for column, count in Counter(column.name for column in self.columns()).items():
            if count > 1:
                named = [q.id for q in self.questions if column.startswith(f"lf_{q.id}")]
                key = f'id = "{max(named, key=len)}"'
                raise ValueError(f"{key}: the column {column} would appear twice; choose another")
        return self

    @model_validator(mode="after")
    def _check_openers_have_their_sources(self) -> Self:
        if self.openers and not self.context:
            raise ValueError(
                'an opener is written from what you sell; add context = "We sell ..." at the top'
            )
        if self.openers and not self.quoted_by_openers:
            raise ValueError(
                "an opener rests on a quote, and no question here would give one; add a field "
                'like question = "What does it sell?"'
            )
        return self

    @property
    def questions(self) -> tuple[Question, ...]:
        return (*self.criteria, *self.fields)

    @property
    def rules(self) -> list[Criterion]:
        """Return the criteria that test a column of the list."""
        return [criterion for criterion in self.criteria if criterion.column]

    @cached_property
    def groups(self) -> Groups:
        return Groups(self.criteria)

    @property
    def for_the_model(self) -> list[Question]:
        """Return the questions that the model may be asked."""
        return [question for question in self.questions if question.on_site is FoundBy.MODEL]

    @property
    def openers(self) -> list[FieldSpec]:
        return self.fields_of("opener")

    @property
    def quoted_by_openers(self) -> list[Question]:
        """Return the questions whose quotes an opener may rest on."""
        left_out = self.groups.deciding(Kind.DISQUALIFIER)
        left_out |= {field.id for field in self.fields_of("people")}
        return [question for question in self.for_the_model if question.id not in left_out]

    def fields_of(self, kind: FieldType) -> list[FieldSpec]:
        """Return the fields of one type."""
        return [field for field in self.fields if field.type == kind]

    def only(self, ids: Collection[str]) -> "Icp":
        """Return the ICP with only these questions. The result need not have a must-have.

        A criterion whose group is left out takes the kind that says what hangs on its answer.
        """
        criteria = tuple(self._on_its_own(c) for c in self.criteria if c.id in ids)
        fields = tuple(field for field in self.fields if field.id in ids)
        return Icp.model_construct(
            name=self.name, context=self.context, criteria=criteria, fields=fields
        )

    def _on_its_own(self, criterion: Criterion) -> Criterion:
        if criterion.id in self.groups.deciding(Kind.DISQUALIFIER):
            kind = Kind.DISQUALIFIER
        elif criterion.id in self.groups.deciding(Kind.MUST):
            kind = Kind.MUST if criterion.kind is Kind.MUST else Kind.MEMBER
        else:
            kind = Kind.NICE
        return criterion if kind is criterion.kind else criterion.model_copy(update={"kind": kind})

    def has_the_name_of(self, other: "Icp") -> bool:
        return self.name.casefold() == other.name.casefold()

    @property
    def fingerprint(self) -> str:
        """Return a hash of the name, the context and the questions, in any order."""
        criteria = sorted(f"{criterion.kind} {words_of(criterion)}" for criterion in self.criteria)
        fields = sorted(map(words_of, self.fields))
        return short_hash(repr((self.name.casefold(), self.context, criteria, fields)))

    def columns(self) -> list[Column]:
        """Return the columns that an export adds for this ICP."""
        fields = [(field.id, field.holds) for field in self.fields]
        return columns([c.id for c in self.criteria], fields, self.version)

    def score(self, verdicts: Iterable[Verdict]) -> int:
        """Return the share of the weights, from 0 to 100, that a verdict per criterion earns."""
        judged = zip(self._points_by_verdict, verdicts, strict=True)
        earned = sum([points[verdict] for points, verdict in judged])
        return round(100 * earned / self._most_points)

    @cached_property
    def _points_by_verdict(self) -> list[dict[Verdict, float]]:
        return [{v: c.points if c.earns(v) else 0 for v in Verdict} for c in self.criteria]

    @cached_property
    def _most_points(self) -> float:
        return sum(criterion.points for criterion in self.criteria)

    def tier(self, score: int | None, segment: Segment | None) -> str:
        """Return the highest tier that a fit's score reaches. Any other company has none."""
        if segment is not Segment.FIT:
            return ""
        return next((tier.name for tier in self.tiers if (score or 0) >= tier.lowest_score), "")

    @property
    def digest(self) -> str:
        """Return a hash of everything in the ICP."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]

    @cached_property
    def version(self) -> str:
        """Return a hash of what is asked, without the name, weights, tiers and maximum ages."""
        per_question = {"__all__": {"weight", "max_age_days"}}
        excluded = {"name": True, "tiers": True, "criteria": per_question, "fields": per_question}
        asked = self.model_dump_json(exclude=excluded, exclude_defaults=True)  # type: ignore[arg-type]
        return "icp-" + hashlib.sha256(asked.encode()).hexdigest()[:8]
