"""Packs a job's references to a company's findings, and the summary that the run's index needs."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any

from pydantic import Field

from leadfleet.config.icp import Icp
from leadfleet.config.version import Version
from leadfleet.findings.freshness import cells_hash, members_hash, oldest_reading
from leadfleet.findings.history import changes_in, history_up_to
from leadfleet.findings.outcome import Outcome
from leadfleet.ledger import codec
from leadfleet.ledger.store import milliseconds
from leadfleet.records.base import Record
from leadfleet.records.clean_text import folded
from leadfleet.records.codes import Verdict
from leadfleet.records.finding import Finding, NoteInputs, Visit
from leadfleet.records.judged_cell import JudgedRow
from leadfleet.records.note import Evidence, Milestone, Note, Reading

_NAME_CHARS = 64  # past 64 bytes, Redis stores the whole entry in a larger form, so few may
_LETTERS = {Verdict.MET: "m", Verdict.NOT_MET: "n", Verdict.UNKNOWN: "u"}
_VERDICTS = {letter: verdict for verdict, letter in _LETTERS.items()}


class _Refs(Record):
    """Refers to each visit by its index among the names that are stored before this record."""

    findings: dict[str, tuple[int, int]] = Field(default_factory=dict)  # a visit, and its answer
    cells: tuple[tuple[Evidence, Reading], ...] = ()  # these are the list's, not the company's
    rows: tuple[JudgedRow, ...] = ()
    unreadable: int | None = None
    described_by: int | None = None
    has_failed: bool = False
    milestone: str = ""  # the id of the last one


def pack_refs(domain: str, inputs: NoteInputs) -> bytes:
    """Pack references to the inputs: the visits' names, which Lua reads, a tab, and the rest."""
    visits = inputs.visits
    index_of = {visit.id: index for index, visit in enumerate(visits)}
    findings = {}
    cells = []
    for name, finding in inputs.findings.items():
        if finding.visit:
            findings[name] = index_of[finding.visit.id], finding.place
        else:
            cells.append((finding.answer, finding.reading))
    refs = _Refs(
        findings=findings,
        cells=tuple(cells),
        rows=inputs.rows,
        unreadable=index_of[inputs.unreadable.id] if inputs.unreadable else None,
        described_by=index_of[inputs.described_by.id] if inputs.described_by else None,
        has_failed=inputs.has_failed,
        milestone=inputs.history[-1].id if inputs.history else "",
    )
    names = " ".join(visit_name(domain, visit) for visit in visits)
    return f"{names}\t".encode() + codec.pack(refs)


def unpack_refs(
    stored: bytes, visits: Sequence[Visit], milestones: Mapping[str, Milestone]
) -> NoteInputs:
    """Return the inputs that `pack_refs` stored, given the visits that it names, in order."""
    refs = codec.unpack(_Refs, stored.partition(b"\t")[2])
    findings = {
        name: visits[visit_index].finding(answer_index)
        for name, (visit_index, answer_index) in refs.findings.items()
    }
    findings |= {answer.id: Finding(answer, reading) for answer, reading in refs.cells}
    return NoteInputs(
        findings,
        unreadable=None if refs.unreadable is None else visits[refs.unreadable],
        described_by=None if refs.described_by is None else visits[refs.described_by],
        has_failed=refs.has_failed,
        history=history_up_to(refs.milestone, milestones),
        rows=refs.rows,
    )


def visit_name(domain: str, visit: Visit) -> str:
    """Return the visit's id, prefixed by its company if that is not the job's own domain."""
    return visit.id if visit.company == domain else f"{visit.company}/{visit.id}"


def sites_in(stored: bytes) -> set[str]:
    """Return the other sites whose visits some packed references point to."""
    names = stored.partition(b"\t")[0].decode().split()
    return {name.rpartition("/")[0] for name in names if "/" in name}


def unpack_milestones(stored: str | None) -> dict[str, Milestone]:
    """Parse a company's history, which has one milestone a line, and return them by id."""
    lines: Iterable[str] = filter(None, (stored or "").split("\n"))
    return {milestone.id: milestone for milestone in map(Milestone.model_validate_json, lines)}


def outcome_for_lua(outcome: Outcome, version: Version) -> dict[str, Any]:
    """Return what `apply_outcome` in status.lua takes, except for the references."""
    milestones = [
        {"id": milestone.id, "text": milestone.model_dump_json(exclude_defaults=True)}
        for milestone in outcome.inputs.history
    ]
    summary = summary_of(outcome.note, version.icp) if outcome.note else []
    changed_at = (change.at for change in changes_in(outcome.inputs.history))
    return {
        "summary": summary,
        "freshness": _freshness_of(outcome.inputs, version),
        "milestones": milestones,
        "is_new_fit": outcome.is_new_fit,
        "has_changes": outcome.has_changes,
        "news_at": _time_for_lua(outcome.news_at),
        "last_change_at": _time_for_lua(max(changed_at, default=None)),
    }


def _time_for_lua(moment: datetime | None) -> str | bool:
    # It is text, since Lua would write so large a number with an exponent.
    return str(milliseconds(moment.timestamp())) if moment else False


def summary_of(note: Note, icp: Icp) -> list[str]:
    """Return the entry's fields from which its counts and its line in the index are made."""
    fields = {
        "segment": note.segment,
        "reason": note.reason,
        "score": str(icp.score(note.verdicts)) if note.verdicts else None,
        "company": folded(note.company)[:_NAME_CHARS],
        "verdicts": "".join(_LETTERS[verdict] for verdict in note.verdicts),
    }
    return _as_pairs(fields)


@lru_cache(maxsize=10_000)
def unpack_verdicts(letters: str) -> tuple[Verdict, ...]:
    """Return the verdicts that `summary_of` has stored as one letter each."""
    return tuple(_VERDICTS[letter] for letter in letters)


def _freshness_of(inputs: NoteInputs, version: Version) -> list[str]:
    """Return the entry's fields by which planning tells that it has nothing to do."""
    read_at = oldest_reading(version, inputs)
    fields = {
        "read_at": None if read_at is None else str(read_at),
        "members": members_hash(version.icp),
        "cells": cells_hash(inputs.cells, inputs.rows),
    }
    return _as_pairs(fields)


def _as_pairs(fields: Mapping[str, str | None]) -> list[str]:
    return [part for name, value in fields.items() if value for part in (name, value)]
