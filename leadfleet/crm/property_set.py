"""Chooses the properties that one push writes, and works out their values for each company."""

from collections.abc import Collection, Iterable
from datetime import UTC
from typing import NamedTuple

from leadfleet.config.icp import Icp
from leadfleet.config.questions import Question
from leadfleet.crm.properties import (
    FIXED_TYPES,
    LONG_CHARS,
    Property,
    column_property,
    fixed_properties,
    property_name,
    question_property,
    value_of,
)
from leadfleet.errors import BadInput, GiveOption
from leadfleet.records.entry import Entry
from leadfleet.records.export_columns import Column, Holds, Result
from leadfleet.records.push_records import Values

_COLUMN_PREFIX = "lf_"
_EVIDENCE_ENDINGS = ("_why", "_quote", "_url")


class Pushable(NamedTuple):
    """Describes a column of the export that can have a property of its own."""

    id: str  # the column's name without "lf_"
    column: Column
    question: Question | None  # the criterion or field that it belongs to

    @property
    def is_part_of_an_answer(self) -> bool:
        """Tell whether choosing its question chooses it too, as with a person's title."""
        if self.question is None:
            return False
        return self.id.removeprefix(self.question.id) not in _EVIDENCE_ENDINGS


def pushable_columns(icp: Icp) -> dict[str, Pushable]:
    """Return the export's columns by their IDs, less those that every push writes or none can."""
    questions = {question.id: question for question in icp.questions}
    common = {column.name for column in icp.only(()).columns()}
    pushable = {}
    for column in icp.columns():
        id_ = column.name.removeprefix(_COLUMN_PREFIX)
        question = questions.get(id_)
        # A common column gains a "_" if a question has its name.
        if question is None and column.name.rstrip("_") not in common:
            owners = (name for name in questions if id_.startswith(f"{name}_"))
            question = questions[max(owners, key=len)]
        is_fixed = question is None and id_.rstrip("_") in FIXED_TYPES
        if not is_fixed and column.holds is not Holds.ASIDE:
            pushable[id_] = Pushable(id_, column, question)
    return pushable


def ids_named(icp: Icp, asked: Collection[str]) -> list[str]:
    """Return the IDs of the questions and columns in `asked`, which may hold "all" or "none"."""
    known = pushable_columns(icp)
    question_ids = [question.id for question in icp.questions]
    chosen = set()
    for name in asked:
        id_ = name if name in known else name.removeprefix(_COLUMN_PREFIX)
        if id_ in known:
            chosen.add(id_)
        elif name == "all":
            chosen.update(question_ids)
        elif name != "none" and id_ not in FIXED_TYPES:
            raise BadInput(
                f"The ICP has no criterion or field {name!r}, and its export no such column.",
                GiveOption(
                    "Give {} all, none, a column such as lf_tier, or one of: {ids}.",
                    "property",
                    ids=", ".join(question_ids),
                ),
            )
    return [id_ for id_ in known if id_ in chosen]


class PropertySet:
    """Holds the fixed properties and the chosen ones, all named under one prefix."""

    def __init__(self, icp: Icp, prefix: str = "", chosen_ids: Collection[str] = ()) -> None:
        self.icp = icp
        self.prefix = prefix
        self.segment = property_name("segment", prefix)
        self.icp_version = property_name("icp_version", prefix)
        self._chosen = [
            (pushable, _property_of(pushable, prefix))
            for pushable in _with_their_parts(pushable_columns(icp).values(), chosen_ids)
        ]
        self.properties = [*fixed_properties(prefix), *(ours for _, ours in self._chosen)]

    def values_for(self, result: Result, entry: Entry) -> Values:
        """Return the values to write for a row whose `entry` has a note or an override."""
        note = entry.note
        fixed = {
            "segment": str(entry.final_segment),
            "score": "" if result.score is None else str(result.score),
        }
        if note:
            fixed["summary"] = note.summary.strip()
        fixed["evidence"] = _evidence_text(entry)
        fixed["icp_version"] = self.icp.version
        fixed["date"] = _verdict_date(entry)
        values = {property_name(id_, self.prefix): value for id_, value in fixed.items()}

        # A question that was never asked must not wipe what an earlier push wrote.
        asked = _asked_ids(entry)
        for (_, column, question), ours in self._chosen:
            if question is None or question.id in asked:
                values[ours.name] = value_of(column.cell(result), ours.type)
        return values


def _with_their_parts(known: Iterable[Pushable], ids: Collection[str]) -> list[Pushable]:
    """Return the chosen columns, and all that make up the answers to the chosen questions."""
    return [
        pushable
        for pushable in known
        if pushable.id in ids
        or (pushable.question and pushable.question.id in ids and pushable.is_part_of_an_answer)
    ]


def _property_of(pushable: Pushable, prefix: str) -> Property:
    if pushable.question and pushable.question.id == pushable.id:
        return question_property(pushable.question, pushable.column.holds, prefix)
    return column_property(pushable.id, pushable.column.holds, prefix)


def _asked_ids(entry: Entry) -> set[str]:
    note = entry.note
    if not (note and note.verdicts):
        return set()
    return {a.id for a in note.answers if a.reading is not None or a.says_something}


def _evidence_text(entry: Entry) -> str:
    lines = []
    if entry.override:
        said = f"leadfleet said {entry.segment}" if entry.segment else "leadfleet had no verdict"
        lines.append(f"Decided by a person ({said}). {entry.override.comment}".rstrip())
    if entry.note and entry.note.verdicts:
        for item in entry.note.evidence:
            proof = f'"{item.quote}" {item.url}' if item.url and item.quote else item.why
            lines.append(f"{item.id}: {item.verdict}. {proof}".rstrip())
    return "\n".join(lines)[:LONG_CHARS].strip()


def _verdict_date(entry: Entry) -> str:
    """Return the day on which the domain was last checked or decided."""
    moments = []
    if entry.note:
        moments.append(entry.note.checked_at)
    if entry.override:
        moments.append(entry.override.at)
    return max(moments).astimezone(UTC).date().isoformat()
