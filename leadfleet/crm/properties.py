"""Defines leadfleet's company properties and their values. No other property is ever written."""

import hashlib
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal, InvalidOperation
from enum import Enum, auto
from typing import NamedTuple

from leadfleet.config.criterion import Criterion
from leadfleet.config.icp import Icp
from leadfleet.config.questions import Question
from leadfleet.errors import BadInput, GiveOption
from leadfleet.records.codes import Segment, Verdict
from leadfleet.records.entry import Entry
from leadfleet.records.note import Answer, Evidence
from leadfleet.records.push_records import Values
from leadfleet.results.score import score_of

PREFIX = "leadfleet_"
SEGMENT = "leadfleet_segment"
SCORE = "leadfleet_score"
DATE = "leadfleet_date"
DECIMALS = 4
LINE_CHARS = 255
_LONG_CHARS = 30_000  # Salesforce's fields are made for 32,768, and may count a line break as two
_NAME_CHARS = 40  # Salesforce's limit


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


# Every push writes these. Criteria and fields get properties of their own only on request.
FIXED = (
    Property(SEGMENT, Type.CHOICE, tuple(Segment)),
    Property(SCORE, Type.WHOLE_NUMBER),
    Property("leadfleet_summary", Type.LONG_TEXT),
    Property("leadfleet_evidence", Type.LONG_TEXT),
    Property("leadfleet_icp_version", Type.TEXT),
    Property(DATE, Type.DATE),
)
_FIELD_TYPES = {
    "text": Type.TEXT,
    "number": Type.NUMBER,
    "choice": Type.CHOICE,
    "technologies": Type.LONG_TEXT,
}


def questions_named(icp: Icp, asked: Collection[str]) -> list[Question]:
    """Return the questions whose IDs are in `asked`, which may also hold "all" or "none"."""
    ids = [question.id for question in icp.questions]
    if unknown := [name for name in asked if name not in (*ids, "all", "none")]:
        raise BadInput(
            f"The ICP has no criterion or field {unknown[0]!r}.",
            GiveOption("Give {} all, none, or one of: {ids}.", "property", ids=", ".join(ids)),
        )
    takes_all = "all" in asked and "all" not in ids
    return [question for question in icp.questions if takes_all or question.id in asked]


def property_of(question: Question) -> Property:
    """Return a question's property. A name that a CRM would refuse is cut, and ends in a hash."""
    name = PREFIX + question.id
    is_taken = name in (fixed.name for fixed in FIXED)
    if is_taken or len(name) > _NAME_CHARS or "__" in name or name.endswith("_"):
        start = re.sub("_+", "_", name)[: _NAME_CHARS - 7].rstrip("_")
        name = f"{start}_{hashlib.sha256(question.id.encode()).hexdigest()[:6]}"
    if isinstance(question, Criterion):
        return Property(name, Type.CHOICE, tuple(Verdict))
    options = dict.fromkeys(map(_option, question.choices))
    return Property(name, _FIELD_TYPES[question.type], tuple(options))


def values_for(entry: Entry, icp: Icp, chosen: Sequence[tuple[str, Property]]) -> Values:
    """Return the values to write for a domain that has a note or an override.

    `chosen` pairs question IDs with their properties. No value depends on when it is pushed.
    """
    note = entry.note
    score = score_of(entry, icp)
    values = {SEGMENT: str(entry.final_segment), SCORE: "" if score is None else str(score)}
    if note:
        values["leadfleet_summary"] = note.summary.strip()
    values["leadfleet_evidence"] = _evidence_text(entry)
    values["leadfleet_icp_version"] = icp.version
    values[DATE] = _verdict_date(entry)
    if note and note.verdicts:
        # A question that was never asked must not wipe what an earlier push wrote.
        asked = {a.id: a for a in note.answers if a.reading is not None or a.says_something}
        for question_id, ours in chosen:
            if question_id in asked:
                values[ours.name] = _value(asked[question_id], ours.type)
    return values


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


def _evidence_text(entry: Entry) -> str:
    lines = []
    if entry.override:
        said = f"leadfleet said {entry.segment}" if entry.segment else "leadfleet had no verdict"
        lines.append(f"Decided by a person ({said}). {entry.override.comment}".rstrip())
    if entry.note and entry.note.verdicts:
        for item in entry.note.evidence:
            proof = f'"{item.quote}" {item.url}' if item.url and item.quote else item.why
            lines.append(f"{item.id}: {item.verdict}. {proof}".rstrip())
    return "\n".join(lines)[:_LONG_CHARS].strip()


def _verdict_date(entry: Entry) -> str:
    """Return the day on which the domain was last checked or decided."""
    moments = []
    if entry.note:
        moments.append(entry.note.checked_at)
    if entry.override:
        moments.append(entry.override.at)
    return max(moments).astimezone(UTC).date().isoformat()


def _value(answer: Answer, kind: Type) -> str:
    value = answer.verdict if isinstance(answer, Evidence) else answer.value
    if value is None:
        return ""
    if isinstance(value, int | float):
        return normalize_value(kind, str(round(value, DECIMALS)))
    return _option(value) if kind is Type.CHOICE else normalize_value(kind, value)


def _option(choice: str) -> str:
    """Make a choice safe for a picklist. In both CRMs, a semicolon would separate two choices."""
    return " ".join(choice.replace(";", ",").split())[:LINE_CHARS].strip()
