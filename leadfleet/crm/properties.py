"""The company properties that are ours, and what goes into them. No other is ever written."""

import hashlib
import re
from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, datetime
from decimal import Decimal, InvalidOperation
from enum import Enum, auto
from typing import NamedTuple

from leadfleet.config.icp import Icp
from leadfleet.config.questions import Criterion, Question
from leadfleet.errors import BadInput, GiveOption
from leadfleet.records.codes import Segment, Verdict
from leadfleet.records.entry import Entry
from leadfleet.records.note import Answer, Evidence
from leadfleet.records.push_records import Values
from leadfleet.results.score import score_of

PREFIX = "leadfleet_"
SEGMENT, SCORE, DATE = "leadfleet_segment", "leadfleet_score", "leadfleet_date"
DECIMALS, LINE_CHARS = 4, 255
_LONG_CHARS = 30_000  # Salesforce's fields are made for 32,768, and may count a line break as two
_NAME_CHARS = 40  # Salesforce's limit


class Type(Enum):
    TEXT = auto()
    LONG_TEXT = auto()
    WHOLE_NUMBER = auto()
    NUMBER = auto()
    DATE = auto()
    CHOICE = auto()


class Property(NamedTuple):
    name: str
    type: Type
    options: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        return self.name.replace("_", " ")


FIXED = (
    Property(SEGMENT, Type.CHOICE, tuple(Segment)),
    Property(SCORE, Type.WHOLE_NUMBER),
    Property("leadfleet_summary", Type.LONG_TEXT),
    Property("leadfleet_evidence", Type.LONG_TEXT),
    Property("leadfleet_icp_version", Type.TEXT),
    Property(DATE, Type.DATE),
)
_OF_FIELDS = {
    "text": Type.TEXT,
    "number": Type.NUMBER,
    "choice": Type.CHOICE,
    "technologies": Type.LONG_TEXT,
}


def questions_named(icp: Icp, asked: Collection[str]) -> list[Question]:
    """By their ids, or `all`, or `none`."""
    ids = [question.id for question in icp.questions]
    if unknown := [name for name in asked if name not in (*ids, "all", "none")]:
        raise BadInput(
            f"The ICP has no criterion or field {unknown[0]!r}.",
            GiveOption("Give {} all, none, or one of: {ids}.", "property", ids=", ".join(ids)),
        )
    takes_all = "all" in asked and "all" not in ids
    return [question for question in icp.questions if takes_all or question.id in asked]


def property_of(question: Question) -> Property:
    name = PREFIX + question.id
    is_taken = name in (fixed.name for fixed in FIXED)
    if is_taken or len(name) > _NAME_CHARS or "__" in name or name.endswith("_"):
        start = re.sub("_+", "_", name)[: _NAME_CHARS - 7].rstrip("_")
        name = f"{start}_{hashlib.sha256(question.id.encode()).hexdigest()[:6]}"
    if isinstance(question, Criterion):
        return Property(name, Type.CHOICE, tuple(Verdict))
    options = dict.fromkeys(map(_option, question.choices))
    return Property(name, _OF_FIELDS[question.type], tuple(options))


def values_for(entry: Entry, icp: Icp, chosen: Sequence[tuple[str, Property]]) -> Values:
    """For a domain with a note or an override. Nothing in it depends on when it is pushed."""
    note, override, score = entry.note, entry.override, score_of(entry, icp)
    moments = [*([note.checked_at] if note else []), *([override.at] if override else [])]
    evidence = []
    if override:
        said = f"leadfleet said {entry.segment}" if entry.segment else "leadfleet had no verdict"
        evidence.append(f"Decided by a person ({said}). {override.comment}".rstrip())
    for item in note.evidence if note and note.verdicts else ():
        proof = f'"{item.quote}" {item.url}' if item.url and item.quote else item.why
        evidence.append(f"{item.id}: {item.verdict}. {proof}".rstrip())
    # A question that was never asked must not wipe what an earlier push wrote.
    answers = note.answers if note and note.verdicts else ()
    asked = {a.id: a for a in answers if a.reading is not None or a.says_something}
    return {
        SEGMENT: str(entry.final_segment),
        SCORE: "" if score is None else str(score),
        **({"leadfleet_summary": note.summary.strip()} if note else {}),
        "leadfleet_evidence": "\n".join(evidence)[:_LONG_CHARS].strip(),
        "leadfleet_icp_version": icp.version,
        DATE: max(moments).astimezone(UTC).date().isoformat(),
        **{ours.name: _value(asked[id_], ours.type) for id_, ours in chosen if id_ in asked},
    }


def as_written(kind: Type, read: str) -> str:
    """A value that was read, in the one form that we write it in, so that equal ones are equal."""
    text = read.replace("\r\n", "\n").strip()
    if kind is Type.DATE and text.isdecimal():
        return datetime.fromtimestamp(int(text) / 1000, UTC).date().isoformat()
    if kind is Type.DATE:
        return text[:10]
    try:
        is_a_number = kind in (Type.NUMBER, Type.WHOLE_NUMBER)
        return f"{Decimal(text).normalize():f}" if is_a_number else text
    except InvalidOperation:
        return text


def require_ours(names: Iterable[str]) -> None:
    if foreign := [name for name in names if not name.startswith(PREFIX)]:
        raise ValueError(f"{foreign} are not ours to write")


def _value(answer: Answer, kind: Type) -> str:
    value = answer.verdict if isinstance(answer, Evidence) else answer.value
    if value is None:
        return ""
    if isinstance(value, int | float):
        return as_written(kind, str(round(value, DECIMALS)))
    return _option(value) if kind is Type.CHOICE else as_written(kind, value)


def _option(choice: str) -> str:
    """In both CRMs a semicolon would part two choices."""
    return " ".join(choice.replace(";", ",").split())[:LINE_CHARS].strip()
