"""Which rows of an export a person has changed, and which of those changes may be taken."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from leadfleet.domains.names import clean
from leadfleet.ledger.runs import membership
from leadfleet.ledger.runs.catalog import all_runs
from leadfleet.ledger.runs.run import Run
from leadfleet.lists.columns.website_column import plain
from leadfleet.lists.edited_export import EditedRow
from leadfleet.lists.spreadsheet_changes import as_typed, is_as_saved
from leadfleet.records.clean_text import folded
from leadfleet.records.codes import Segment, Skip
from leadfleet.records.edit_key import EditKey, comment_checksum
from leadfleet.records.entry import Entry
from leadfleet.records.override import MAX_COMMENT_CHARS

_SEGMENTS = {plain(segment): segment for segment in Segment} | dict.fromkeys(
    ("not a fit", "no fit", "notfit", "unfit"), Segment.NOT_FIT
)


class Why(StrEnum):
    """A changed row is not taken because..."""

    NO_SEGMENT = "its segment is not fit, not_fit or unknown"
    NO_COMPANY = "it is no company of this run"
    DISAGREES = "another row of the same company was changed otherwise"
    DECIDED_SINCE = (
        "the company's decision has changed since the file was written; edit a new export"
    )
    JUDGED_SINCE = "only its comment is new, and its verdict has changed since; edit a new export"
    UNSURE = (
        "it cannot be told from an older result; edit an export that has the column lf_edit_key"
    )
    TOO_LONG = f"its comment has over {MAX_COMMENT_CHARS:,} characters"


class Edit(NamedTuple):
    domain: str
    before: Segment | None
    after: Segment | None  # None takes a decision back
    comment: str
    seen: str  # the checksum of the decision that it replaces


class Untaken(NamedTuple):
    row: int
    domain: str
    segment: str
    why: Why


@dataclass
class Edits:
    edits: list[Edit] = field(default_factory=list)
    untaken: list[Untaken] = field(default_factory=list)
    untouched: int = 0  # companies' rows, with those whose change has been taken already
    outdated: set[str] = field(default_factory=set)  # untouched, and decided otherwise since


def find_edits(run: Run, rows: Sequence[EditedRow]) -> Edits:
    found, run = Edits(), run.at()
    domains = {row: name for row in rows if not isinstance(name := clean(row.domain), Skip)}
    listed = membership.among(run, set(domains.values()))
    entries = {entry.domain: entry for entry in run.entries(listed)}
    by_domain = defaultdict(list)
    for row in rows:
        entry = entries.get(domains.get(row, ""))
        outcome = _edit_in(row, entry, run) if entry else _stray(row)
        if outcome is None:
            found.untouched += entry is not None
            if entry and entry.override and _segment_in(row) is not entry.final_segment:
                found.outdated.add(entry.domain)
        elif isinstance(outcome, Why):
            found.untaken.append(Untaken(row.number, row.domain, row.segment, outcome))
        else:
            by_domain[outcome.domain].append((row, outcome))

    for domain, pairs in by_domain.items():
        if edit := _agreed([edit for _, edit in pairs], _comment_of(entries[domain])):
            found.edits.append(edit)
        else:
            found.untaken += (
                Untaken(r.number, r.domain, r.segment, Why.DISAGREES) for r, _ in pairs
            )
    found.untaken.sort()
    return found


def _edit_in(row: EditedRow, entry: Entry, run: Run) -> Edit | Why | None:
    segment, now, stored = _segment_in(row), EditKey.of(entry), _comment_of(entry)
    if row.segment and segment is None:
        return Why.NO_SEGMENT
    is_the_stored = row.comment is None or is_as_saved(row.comment, stored)
    comment = stored if is_the_stored else as_typed(row.comment or "")
    if segment is entry.final_segment and is_the_stored:
        return None
    if (then := _as_exported(row, entry, run)) is None:
        return Why.UNSURE

    is_moved = (segment or "") != then.segment
    if then.decision != now.decision:
        is_so_already = segment is entry.final_segment or not (segment or entry.override)
        has_new_segment = is_moved and not is_so_already
        has_new_comment = not is_the_stored and comment_checksum(comment) != then.comment
        if not (has_new_segment or has_new_comment):
            return None
        if stored or segment is not entry.final_segment or not entry.override:
            return Why.DECIDED_SINCE  # else it only gives that decision a comment
    elif not is_moved and is_the_stored:
        return None
    elif not is_moved and then.segment != now.segment:
        return Why.JUDGED_SINCE
    if segment is None and not entry.override:
        return Why.NO_SEGMENT
    if len(comment) > MAX_COMMENT_CHARS:
        return Why.TOO_LONG
    return Edit(
        entry.domain, entry.final_segment, segment, comment if segment else "", now.decision
    )


def _segment_in(row: EditedRow) -> Segment | None:
    return _SEGMENTS.get(plain(row.segment))


def _comment_of(entry: Entry) -> str:
    return entry.override.comment if entry.override else ""


def _as_exported(row: EditedRow, entry: Entry, run: Run) -> EditKey | None:
    """People leave columns out, so with no key this goes by whatever else can tell."""
    if key := EditKey.read(row.key or ""):
        return key
    if row.machine_segment is not None and folded(row.overridden or "") in ("false", "0"):
        return EditKey.undecided(entry.domain, row.machine_segment)
    if entry.decided_at is not None:
        return None
    segment = _segment_in(row)
    if segment not in (None, entry.segment) and _may_have_been(run, entry.domain, segment):
        return None
    return EditKey.undecided(entry.domain, entry.segment or "" if segment else "")


def _may_have_been(run: Run, domain: str, segment: Segment | None) -> bool:
    """Whether an export of any run, of any version and at any time, could have said so."""
    runs = (other for other in all_runs(run.store) if membership.has(other, domain))
    for version in (other.at(version_id) for other in runs for version_id in other.version_ids()):
        (entry,) = version.entries([domain], notes=True)
        earlier = (step.segment for step in entry.note.history) if entry.note else ()
        if entry.decided_at or segment in (entry.segment, *earlier):
            return True
    return False


def _stray(row: EditedRow) -> Why | None:
    """For a row that was skipped, or whose company has left the list."""
    key = EditKey.read(row.key or "")
    was = key.segment if key else row.segment if row.key is None and row.domain else ""
    return Why.NO_COMPANY if plain(row.segment) != plain(was) else None


def _agreed(edits: list[Edit], stored_comment: str) -> Edit | None:
    """One row may have the new segment, and another the comment."""
    first = edits[0]
    segments = {edit.after for edit in edits if edit.after is not edit.before} or {first.after}
    comments = {edit.comment for edit in edits} - {stored_comment} or {stored_comment}
    if len(segments) > 1 or len(comments) > 1:
        return None
    return first._replace(after=segments.pop(), comment=comments.pop())
