"""Defines a field: a fact that an ICP asks to have noted about a company."""

from typing import Literal, Self

from pydantic import ConfigDict, Field, model_validator

from leadfleet.config.question_keys import Days, Id, OptionalText, Text
from leadfleet.records.base import Record
from leadfleet.records.codes import FoundBy
from leadfleet.records.export_columns import Holds

FieldType = Literal[
    "text", "number", "choice", "technologies", "phone", "email", "social", "people", "opener"
]

# The types that need no question: what answers each, and how it is shown to people.
_WITH_NO_QUESTION = {
    "technologies": (FoundBy.TECHNOLOGY, "Which tools does its site use?"),
    "phone": (FoundBy.CONTACT, "What is its phone number?"),
    "email": (FoundBy.CONTACT, "What is its e-mail address?"),
    "social": (FoundBy.CONTACT, "Which social profiles does it have?"),
    "opener": (FoundBy.OPENER, "How could a first message start?"),
}
_HOLDS = {
    "number": Holds.AMOUNT,
    "social": Holds.PROSE,
    "people": Holds.PEOPLE,
    "opener": Holds.PROSE,
}


class FieldSpec(Record):
    """Describes a fact to take from the site. It decides nothing."""

    model_config = ConfigDict(extra="forbid")

    id: Id
    question: OptionalText = ""
    type: FieldType = "text"
    choices: tuple[Text, ...] = Field((), max_length=300)
    look_at: tuple[Text, ...] = ()
    max_age_days: Days = None

    @model_validator(mode="after")
    def _check_keys_fit_the_type(self) -> Self:
        if self.type == "choice" and not self.choices:
            raise ValueError('add its choices, like choices = ["retail", "other"]')
        if self.type != "choice" and self.choices:
            raise ValueError('it has choices, so give it type = "choice"')
        if self.type not in _WITH_NO_QUESTION and not self.question:
            raise ValueError("question: missing; add it")
        return self

    @property
    def on_site(self) -> FoundBy:
        """Return what answers it from the site."""
        if self.type not in _WITH_NO_QUESTION:
            return FoundBy.MODEL
        source, _ = _WITH_NO_QUESTION[self.type]
        return source

    @property
    def source(self) -> FoundBy:
        """Return what is tried first to answer it, which for a field is always on the site."""
        return self.on_site

    @property
    def wording(self) -> str:
        """Return the field's question as it is shown to people."""
        if self.on_site in (FoundBy.MODEL, FoundBy.TECHNOLOGY) and self.question:
            return self.question
        _, wording = _WITH_NO_QUESTION[self.type]
        return wording

    @property
    def holds(self) -> Holds:
        """Return the kind of value that its column in an export holds."""
        return _HOLDS.get(self.type, Holds.WORD)
