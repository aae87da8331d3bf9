"""Finds the rows of an export that a person has changed, and which changes can be applied.

Each exported row has an edit key, which records its segment, decision and comment at that time.
Comparing the row, its key and the ledger tells a person's edit from a later change of ours.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from leadfleet.domains.names import clean
from leadfleet.ledger.runs import membership
from leadfleet.ledger.runs.catalog import all_runs
from leadfleet.ledger.runs.run import Run
from leadfleet.lists.columns.website_column import normalize_heading
from leadfleet.lists.edited_export import EditedRow
from leadfleet.lists.spreadsheet_changes import as_typed, is_as_saved
from leadfleet.records.clean_text import folded
from leadfleet.records.codes import Segment, Skip
from leadfleet.records.edit_key import EditKey, comment_checksum
from leadfleet.records.entry import Entry
from leadfleet.records.override import MAX_COMMENT_CHARS

_SEGMENTS = {normalize_heading(segment): segment for segment in Segment} | dict.fromkeys(
    ("not a fit", "no fit", "notfit", "unfit"), Segment.NOT_FIT
)


class Why(StrEnum):
    """Says why a changed row is not applied. Each value is shown to the user."""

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
    """Describes a decision that a person has made in the file."""

    domain: str
    before: Segment | None
    after: Segment | None  # None takes a decision back
    comment: str
    seen: str  # a checksum of the decision that the person saw, which this one replaces


class RejectedRow(NamedTuple):
    """Describes a changed row that cannot be applied."""

    row: int
    domain: str
    segment: str
    why: Why


@dataclass
class Edits:
    """Holds all that was found in one file."""

    edits: list[Edit] = field(default_factory=list)
    rejected: list[RejectedRow] = field(default_factory=list)
    untouched: int = 0  # the number of rows that are unedited, or whose edit is applied already
    outdated: set[str] = field(default_factory=set)  # whose unedited row predates a decision


def find_edits(run: Run, rows: Sequence[EditedRow]) -> Edits:
    """Compare an export's rows with the run, and return at most one edit for each company."""
    run = run.at()
    found = Edits()
    entries = _entries_by_row(run, rows)
    edits_by_domain = defaultdict(list)
    for row in rows:
        entry = entries.get(row)
        outcome = _edit_in(row, entry, run) if entry else _check_unmatched_row(row)
        if isinstance(outcome, Edit):
            edits_by_domain[outcome.domain].append((row, outcome))
        elif isinstance(outcome, Why):
            found.rejected.append(RejectedRow(row.number, row.domain, row.segment, outcome))
        elif entry:
            found.untouched += 1
            if entry.override and _segment_in(row) is not entry.final_segment:
                found.outdated.add(entry.domain)

    for pairs in edits_by_domain.values():
        first_row, _ = pairs[0]
        stored_comment = _comment_of(entries[first_row])
        if merged := _merge_edits([edit for _, edit in pairs], stored_comment):
            found.edits.append(merged)
        else:
            for row, _ in pairs:
                found.rejected.append(
                    RejectedRow(row.number, row.domain, row.segment, Why.DISAGREES)
                )
    found.rejected.sort()
    return found


def _entries_by_row(run: Run, rows: Sequence[EditedRow]) -> dict[EditedRow, Entry]:
    """Return the entry for each row that names a company of the run."""
    cleaned = {row: clean(row.domain) for row in rows}
    domains = {row: domain for row, domain in cleaned.items() if not isinstance(domain, Skip)}
    listed = membership.among(run, set(domains.values()))
    entries = {entry.domain: entry for entry in run.entries(listed)}
    return {row: entries[domain] for row, domain in domains.items() if domain in entries}


def _edit_in(row: EditedRow, entry: Entry, run: Run) -> Edit | Why | None:
    """Return a row's edit, or why it cannot be applied, or None if the row changes nothing."""
    segment = _segment_in(row)
    current = EditKey.of(entry)
    stored = _comment_of(entry)
    if row.segment and segment is None:
        return Why.NO_SEGMENT
    has_stored_comment = row.comment is None or is_as_saved(row.comment, stored)
    comment = stored if has_stored_comment else as_typed(row.comment or "")
    if segment is entry.final_segment and has_stored_comment:
        return None
    exported = _key_at_export(row, entry, run)
    if exported is None:
        return Why.UNSURE

    segment_was_edited = (segment or "") != exported.segment
    if exported.decision == current.decision:
        if not segment_was_edited and has_stored_comment:
            return None
        if not segment_was_edited and exported.segment != current.segment:
            return Why.JUDGED_SINCE
    else:  # someone has decided the company since the file was written
        has_new_segment = segment_was_edited and not _is_current(segment, entry)
        has_new_comment = not has_stored_comment and comment_checksum(comment) != exported.comment
        if not (has_new_segment or has_new_comment):
            return None
        if not _only_adds_a_comment(segment, entry):
            return Why.DECIDED_SINCE

    if segment is None and not entry.override:
        return Why.NO_SEGMENT
    if len(comment) > MAX_COMMENT_CHARS:
        return Why.TOO_LONG
    return Edit(
        entry.domain, entry.final_segment, segment, comment if segment else "", current.decision
    )


def _is_current(segment: Segment | None, entry: Entry) -> bool:
    """Tell whether a row's segment is the company's. A blank one stands for no decision."""
    if segment is None and entry.override is None:
        return True
    return segment is entry.final_segment


def _only_adds_a_comment(segment: Segment | None, entry: Entry) -> bool:
    """Tell whether a row agrees with a decision that has no comment, and so replaces nothing."""
    decision = entry.override
    return decision is not None and segment is decision.segment and not decision.comment


def _segment_in(row: EditedRow) -> Segment | None:
    return _SEGMENTS.get(normalize_heading(row.segment))


def _comment_of(entry: Entry) -> str:
    return entry.override.comment if entry.override else ""


def _key_at_export(row: EditedRow, entry: Entry, run: Run) -> EditKey | None:
    """Return the row's edit key. If that column was deleted, infer it, or return None."""
    if key := EditKey.read(row.key or ""):
        return key
    if row.machine_segment is not None and folded(row.overridden or "") in ("false", "0"):
        return EditKey.undecided(entry.domain, row.machine_segment)
    if entry.decided_at is not None:
        return None
    segment = _segment_in(row)
    if segment not in (None, entry.segment) and _may_have_been(run, entry.domain, segment):
        return None
    if segment and entry.segment:
        return EditKey.undecided(entry.domain, entry.segment)
    return EditKey.undecided(entry.domain, "")


def _may_have_been(run: Run, domain: str, segment: Segment | None) -> bool:
    """Tell whether any earlier export, of any run or version, could have shown this segment."""
    runs = (other for other in all_runs(run.store) if membership.has(other, domain))
    versions = (version for other in runs for version in other.at_each_version())
    for version in versions:
        (entry,) = version.entries([domain], notes=True)
        earlier = (step.segment for step in entry.note.history) if entry.note else ()
        if entry.decided_at or segment in (entry.segment, *earlier):
            return True
    return False


def _check_unmatched_row(row: EditedRow) -> Why | None:
    """Return `NO_COMPANY` if a row that is no company of the run has had its segment changed."""
    key = EditKey.read(row.key or "")
    if key:
        exported_segment = key.segment
    elif row.key is None and row.domain:  # with no key column, a change cannot be detected
        return None
    else:
        exported_segment = ""
    return (
        Why.NO_COMPANY
        if normalize_heading(row.segment) != normalize_heading(exported_segment)
        else None
    )


def _merge_edits(edits: list[Edit], stored_comment: str) -> Edit | None:
    """Merge the edits of one company's rows, or return None if they disagree.

    One row may have the new segment, and another the comment.
    """
    first = edits[0]
    segments = {edit.after for edit in edits if edit.after is not edit.before}
    comments = {edit.comment for edit in edits if edit.comment != stored_comment}
    if len(segments) > 1 or len(comments) > 1:
        return None
    return first._replace(
        after=segments.pop() if segments else first.after,
        comment=comments.pop() if comments else stored_comment,
    )
