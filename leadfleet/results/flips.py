"""Finds the companies whose segment has changed, and the criteria that caused it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from leadfleet.config.criterion import Criterion
from leadfleet.config.icp import Icp
from leadfleet.findings.derive_note import blocking_criteria
from leadfleet.ledger.runs.versions import RunVersion
from leadfleet.records.codes import Segment, Verdict
from leadfleet.records.entry import Entry
from leadfleet.records.note import Evidence, Note, answer_json
from leadfleet.results.score import tier_of


class Cause(NamedTuple):
    """Names a criterion that moved a domain. Its evidence is None in a version that lacks it."""

    criterion: Criterion
    before: Evidence | None
    after: Evidence | None

    @property
    def evidence_to_show(self) -> Evidence:
        """Return the evidence to show: the new, unless only the old has a definite verdict."""
        shown = [evidence for evidence in (self.after, self.before) if evidence]
        definite = [evidence for evidence in shown if evidence.verdict is not Verdict.UNKNOWN]
        return definite[0] if definite else shown[0]


class Flip(NamedTuple):
    """Describes one company's change of segment."""

    domain: str
    before: Segment
    after: Segment
    causes: list[Cause]
    remark: str  # the reason code, if no criterion explains the change
    override: Segment | None
    tier: str = ""  # if it is now a fit


@dataclass(frozen=True)
class LazyFlips:
    """Reads flips a slice at a time, so that a page loads only the notes that it shows."""

    old: RunVersion
    new: RunVersion
    domains: list[str]

    def __len__(self) -> int:
        return len(self.domains)

    def __iter__(self) -> Iterator[Flip]:
        return iter(self[:])

    def __getitem__(self, part: slice) -> list[Flip]:
        return find_flips(self.old, self.new, note_pairs(self.old, self.new, self.domains[part]))


def note_pairs(
    old: RunVersion, new: RunVersion, domains: list[str]
) -> Iterator[tuple[Note, Entry]]:
    """Yield the old note and the new entry of each domain that had a note."""
    old_entries = old.run.entries(domains, notes=True)
    new_entries = new.run.entries(domains, notes=True)
    for old_entry, new_entry in zip(old_entries, new_entries, strict=True):
        if old_entry.note:
            yield old_entry.note, new_entry


def find_flips(old: RunVersion, new: RunVersion, pairs: Iterable[tuple[Note, Entry]]) -> list[Flip]:
    """Return a flip for each pair of an old note and a new entry whose segments differ."""
    flips = []
    for old_note, entry in pairs:
        if entry.note is None or entry.note.segment is old_note.segment:
            continue
        causes = _causes(old.version.icp, old_note, new.version.icp, entry.note)
        reason = entry.reason or old_note.reason
        flip = Flip(
            domain=entry.domain,
            before=old_note.segment,
            after=entry.note.segment,
            causes=causes,
            remark=str(reason) if reason and not causes else "",
            override=entry.override.segment if entry.override else None,
            tier=tier_of(entry, new.version.icp),
        )
        flips.append(flip)
    return sorted(flips, key=lambda flip: (flip.before, flip.after))


def _causes(old_icp: Icp, old: Note, new_icp: Icp, new: Note) -> list[Cause]:
    # A company moves down because of what now holds it, and up because of what no longer does.
    moved_down = new.segment is Segment.NOT_FIT or old.segment is Segment.FIT
    criteria = blocking_criteria(new_icp, new) if moved_down else blocking_criteria(old_icp, old)
    before = {item.id: item for item in old.evidence}
    after = {item.id: item for item in new.evidence}
    current = {criterion.id: criterion for criterion in new_icp.criteria}
    return [Cause(current.get(c.id, c), before.get(c.id), after.get(c.id)) for c in criteria]


def flip_json(flip: Flip) -> dict[str, Any]:
    """Return a flip as the JSON output gives it."""
    return {
        "domain": flip.domain,
        "from": flip.before,
        "to": flip.after,
        "tier": flip.tier or None,
        "override": flip.override,
        "remark": flip.remark,
        "causes": [_cause_json(cause) for cause in flip.causes],
    }


def _cause_json(cause: Cause) -> dict[str, Any]:
    return {
        "id": cause.criterion.id,
        "kind": cause.criterion.kind,
        "from": cause.before.verdict if cause.before else None,
        "to": cause.after.verdict if cause.after else None,
        **cause.evidence_to_show.model_dump(include={"why", "quote", "url", "source"}),
        "old": answer_json(cause.before) if cause.before else None,
        "new": answer_json(cause.after) if cause.after else None,
    }
