"""Decides which of a company's openers will do, and which are to be written.

An opener is not read from the site, and does not age. It lasts as long as its quote is evidence.
"""

from collections.abc import Iterable

from leadfleet.config.field_spec import FieldSpec
from leadfleet.config.version import Version
from leadfleet.findings.derive_note import make_note
from leadfleet.findings.matching import is_outdated, matching
from leadfleet.findings.opener_quotes import quotes_for_an_opener, rests_on_a_quote
from leadfleet.records.codes import FoundBy, Segment
from leadfleet.records.finding import Finding, Findings, NoteInputs
from leadfleet.records.recheck import LONG_AGO, Recheck


def openers_to_write(version: Version, findings: Findings, recheck: Recheck) -> list[FieldSpec]:
    """Return the opener fields that have no answer that will do, if the findings make a fit."""
    icp = version.icp
    due = [field for field in icp.openers if not _will_do(version, field, findings, recheck)]
    if not due or not quotes_for_an_opener(icp, findings):
        return []
    is_a_fit = make_note("", version, "", NoteInputs(findings)).segment is Segment.FIT
    return due if is_a_fit else []


def best_openers(
    version: Version, findings: Findings, candidates: Iterable[Finding]
) -> dict[str, Finding]:
    """Return the latest opener for each field, among those that rest on these findings' quotes."""
    openers = (one for one in candidates if one.answer.source is FoundBy.OPENER)
    standing = [one for one in openers if rests_on_a_quote(one, version.icp, findings)]
    return matching(version, standing)


def _will_do(version: Version, field: FieldSpec, findings: Findings, recheck: Recheck) -> bool:
    opener = findings.get(field.id)
    if opener is None or is_outdated(opener, version.question_keys[field.id]):
        return False
    # A second opinion is on the verdicts, and is no reason to write the opener again.
    asked_since = None if recheck.second_opinion else recheck.asked_since
    is_recent = (opener.answer.asked_at or LONG_AGO) >= (asked_since or LONG_AGO)
    return is_recent and rests_on_a_quote(opener, version.icp, findings)
