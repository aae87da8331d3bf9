"""Defines the types of the keys that criteria and fields have in an ICP file."""

from typing import Annotated

from pydantic import BeforeValidator, Field, StringConstraints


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
