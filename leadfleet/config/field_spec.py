"""Defines a field: a fact that an ICP asks to have noted about a company."""

from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from leadfleet.config.question_keys import Days, Id, OptionalText, Text
from leadfleet.records.base import Record
from leadfleet.records.codes import FoundBy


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
