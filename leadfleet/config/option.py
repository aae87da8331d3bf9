"""Defines the types with which `Submission` declares its options to the front ends."""

from dataclasses import dataclass
from enum import Flag, auto
from typing import Any


class FrontEnd(Flag):
    """Names the places where a user can give an option."""

    CLI = auto()  # the commands `run` and `enqueue`
    SUBMIT = auto()  # `Client.submit`
    QUALIFY = auto()  # `leadfleet.qualify`
    HTTP = auto()  # `POST /runs`; never for a path, which would name a file on the server
    PYTHON = SUBMIT | QUALIFY
    ALL = CLI | PYTHON | HTTP


@dataclass(frozen=True, kw_only=True)
class Option:
    """Marks a field of `Submission` as one that users give, and describes it to them."""

    offered_by: FrontEnd
    help: str
    http_help: str | None = None  # if the OpenAPI document needs other words
    alias: str | None = None  # if users know it by another name than the field's
    metavar: str | None = None  # what stands for the value in `--help`
    # The command line and HTTP check these. For Python, add a check to `Submission.__post_init__`.
    minimum: int | None = None
    maximum: int | None = None
    max_length: int | None = None  # of a text, over HTTP only


@dataclass(frozen=True)
class OptionField:
    """Joins an `Option` to the name, type and default of the field that it marks."""

    attribute: str
    type: Any
    default: Any
    option: Option

    @property
    def name(self) -> str:
        """Return the Python keyword and HTTP key, which is also the flag but for its dashes."""
        return self.option.alias or self.attribute
