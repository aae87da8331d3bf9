"""Sums up a job's findings, so that planning can pass over the job without reading them."""

import math
from collections import defaultdict
from collections.abc import Sequence

from leadfleet.config.icp import Icp
from leadfleet.config.questions import own_max_age, short_hash
from leadfleet.config.version import Version
from leadfleet.findings.company import Company
from leadfleet.findings.matching import is_better, is_outdated
from leadfleet.findings.open_questions import open_questions
from leadfleet.records.finding import Findings, NoteInputs
from leadfleet.records.judged_cell import JudgedRow
from leadfleet.records.recheck import Recheck

_ANY_AGE = Recheck()


def oldest_reading(version: Version, inputs: NoteInputs) -> float | None:
    """Return when the oldest evidence from the site was read, as a timestamp.

    Return None if anything but their age or a later visit could make a plan change these findings.
    """
    if inputs.unreadable or inputs.has_failed or open_questions(version, inputs.findings, _ANY_AGE):
        return None
    if _could_be_bettered(version, inputs):
        return None
    from_the_site = (finding for finding in inputs.findings.values() if finding.is_from_the_site)
    return min((finding.reading.read_at.timestamp() for finding in from_the_site), default=math.inf)


def oldest_accepted(version: Version, recheck: Recheck) -> float | None:
    """Return the oldest reading that will do for every question, or None if age is not all."""
    if recheck.asked_since or recheck.site:
        return None
    ages = {own_max_age(question) for question in version.icp.questions}
    return max(map(recheck.oldest_evidence, ages)).timestamp()


def members_hash(icp: Icp) -> str:
    """Return a hash of the members that may go unasked, or "". A new weight can change those."""
    weightless = sorted(icp.groups.weightless)
    return short_hash(" ".join(weightless)) if weightless else ""


def cells_hash(cells: Findings, rows: Sequence[JudgedRow]) -> str:
    """Return a hash of what the rules have made of a company's rows, or "" if there is nothing."""
    if not (cells or rows):
        return ""
    answers = sorted(finding.answer.model_dump_json() for finding in cells.values())
    return short_hash(f"{answers} {rows}")


def _could_be_bettered(version: Version, inputs: NoteInputs) -> bool:
    """Tell whether the visits that are pointed to hold a better finding than one that is used."""
    by_key = defaultdict(list)
    for finding in Company(inputs.visits).findings:
        by_key[finding.answer.key].append(finding)
    for name, question in version.question_keys.items():
        own = inputs.findings.get(name)
        if own and not own.is_from_the_site:
            continue
        if own and is_outdated(own, question):
            return True
        for other in by_key[question.key]:
            if own is None or (not other.is_same_as(own) and is_better(other, own)):
                return True
    return False
