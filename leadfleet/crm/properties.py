"""Defines leadfleet's company properties and the form of their values. No other is written."""

import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal, InvalidOperation
from enum import Enum, auto
from typing import NamedTuple

from leadfleet.config.criterion import Criterion
from leadfleet.config.questions import Question
from leadfleet.errors import BadInput
from leadfleet.records.codes import Segment, Verdict
from leadfleet.records.export_columns import Holds
from leadfleet.records.row import Cell

PREFIX = "leadfleet_"
DECIMALS = 4
LINE_CHARS = 255
LONG_CHARS = 30_000  # Salesforce's fields are made for 32,768, and may count a line break as two
_NAME_CHARS = 40  # Salesforce's limit
_PREFIX_CHARS = _NAME_CHARS - len(f"{PREFIX}_icp_version")  # so that no fixed name is cut


class Type(Enum):
    """Names a property's type, which each CRM maps to one of its own."""

    TEXT = auto()
    LONG_TEXT = auto()
    WHOLE_NUMBER = auto()
    NUMBER = auto()
    DATE = auto()
    CHOICE = auto()


class Property(NamedTuple):
    """Describes one of our properties, whatever the CRM."""

    name: str
    type: Type
    options: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return self.name.replace("_", " ")


# Every push writes these. Other columns of the export get properties of their own only on request.
FIXED_TYPES = {
    "segment": Type.CHOICE,
    "score": Type.WHOLE_NUMBER,
    "summary": Type.LONG_TEXT,
    "evidence": Type.LONG_TEXT,
    "icp_version": Type.TEXT,
    "date": Type.DATE,
}
_COLUMN_TYPES = {
    Holds.PROSE: Type.LONG_TEXT,
    Holds.LINK: Type.LONG_TEXT,  # an address may be longer than a line
    Holds.NUMBER: Type.NUMBER,
    Holds.AMOUNT: Type.NUMBER,
    Holds.SWITCH: Type.CHOICE,
    Holds.TIME: Type.DATE,
}
_FIELD_TYPES = {"choice": Type.CHOICE, "technologies": Type.LONG_TEXT}  # others go by their column


def parse_prefix(text: str) -> str:
    """Return a prefix as it stands in names. It is empty for "none", and for no text."""
    prefix = text.strip().lower()
    if prefix in ("", "none"):
        return ""
    if len(prefix) > _PREFIX_CHARS or not re.fullmatch(r"[a-z0-9]+(_[a-z0-9]+)*", prefix):
        raise BadInput(
            f"{text[:40]!r} cannot be a prefix. Give up to {_PREFIX_CHARS} letters from a to z and "
            "digits, with single underscores between them."
        )
    return prefix


def property_name(id_: str, prefix: str) -> str:
    """Return a name such as leadfleet_score or, with a prefix, leadfleet_payroll_score."""
    return f"{PREFIX}{prefix}_{id_}" if prefix else PREFIX + id_


def fixed_properties(prefix: str = "") -> list[Property]:
    """Return the properties that every push under this prefix writes."""
    return [
        Property(property_name(id_, prefix), kind, tuple(Segment) if id_ == "segment" else ())
        for id_, kind in FIXED_TYPES.items()
    ]


def question_property(question: Question, holds: Holds, prefix: str) -> Property:
    """Return the property for the answer to a criterion or a field, whose column `holds` it."""
    name = _usable_name(question.id, prefix)
    if isinstance(question, Criterion):
        return Property(name, Type.CHOICE, tuple(Verdict))
    options = dict.fromkeys(map(_option, question.choices))
    kind = _FIELD_TYPES.get(question.type) or _COLUMN_TYPES.get(holds, Type.TEXT)
    return Property(name, kind, tuple(options))


def column_property(id_: str, holds: Holds, prefix: str) -> Property:
    """Return the property for any other column of the export."""
    options = ("true", "false") if holds is Holds.SWITCH else ()
    return Property(_usable_name(id_, prefix), _COLUMN_TYPES.get(holds, Type.TEXT), options)


def value_of(cell: Cell, kind: Type) -> str:
    """Convert a cell of the export to the value of a property of that type."""
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, int | float):
        return normalize_value(kind, str(round(cell, DECIMALS)))
    if kind is Type.CHOICE:
        return _option(str(cell))
    if kind is Type.TEXT:
        return " ".join(str(cell).split())[:LINE_CHARS].strip()
    return normalize_value(kind, str(cell)[:LONG_CHARS])


def normalize_value(kind: Type, value: str) -> str:
    """Convert a value to the one form that we write, so that equal values compare equal."""
    text = value.replace("\r\n", "\n").strip()
    if kind is Type.DATE:
        if text.isdecimal():  # milliseconds since 1970
            return datetime.fromtimestamp(int(text) / 1000, UTC).date().isoformat()
        return text[:10]
    if kind in (Type.NUMBER, Type.WHOLE_NUMBER):
        with suppress(InvalidOperation):
            return f"{Decimal(text).normalize():f}"
    return text


def require_ours(names: Iterable[str]) -> None:
    """Raise `ValueError` if any of these properties is not leadfleet's."""
    if foreign := [name for name in names if not name.startswith(PREFIX)]:
        raise ValueError(f"{foreign} are not ours to write")


def _usable_name(id_: str, prefix: str) -> str:
    """Return a chosen property's name. One that a CRM would refuse is cut, and ends in a hash."""
    name = property_name(id_, prefix)
    if id_ in FIXED_TYPES or len(name) > _NAME_CHARS or "__" in name or name.endswith("_"):
        start = re.sub("_+", "_", name)[: _NAME_CHARS - 7].rstrip("_")
        return f"{start}_{hashlib.sha256(id_.encode()).hexdigest()[:6]}"
    return name


def _option(choice: str) -> str:
    """Make a choice safe for a picklist. In both CRMs, a semicolon would separate two choices."""
    return " ".join(choice.replace(";", ",").split())[:LINE_CHARS].strip()
