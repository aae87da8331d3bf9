"""Defines the note as the model writes it, before any of it is checked."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, ConfigDict

from leadfleet.records.base import Record
from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import Verdict

Line = Annotated[str, AfterValidator(lambda text: tidy(text)[:1000])]
# Even strict tools may give an enum's value in another case.
_ANY_CASE = BeforeValidator(
    lambda value: value.strip().lower() if isinstance(value, str) else value
)


class Claim(Record):
    """Holds the model's unchecked verdict on one criterion."""

    id: Annotated[str, _ANY_CASE]
    verdict: Annotated[Verdict, _ANY_CASE]
    why: Line = ""
    quote: Line = ""
    url: Line = ""


class FieldClaim(Record):
    """Holds the model's unchecked value for one field."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: Annotated[str, _ANY_CASE]
    value: Line = ""
    quote: Line = ""
    url: Line = ""


class PersonClaim(Record):
    """Holds one of the people whom the model names for a field, unchecked."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: Annotated[str, _ANY_CASE]
    name: Line = ""
    title: Line = ""
    email: Line = ""
    phone: Line = ""


class Draft(Record):
    """Holds the model's unchecked note, which is the input of write_note."""

    company: Line = ""
    criteria: tuple[Claim, ...] = ()
    fields: tuple[FieldClaim, ...] = ()
    people: tuple[PersonClaim, ...] = ()
    summary: Line = ""
    next_action: Line = ""
    dated: tuple[Annotated[str, _ANY_CASE], ...] = ()  # the ids of answers that time may change
