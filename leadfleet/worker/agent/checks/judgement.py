"""Holds the result of checking a note, and combines it with that of a corrected note."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from leadfleet.config.criterion import Criterion, Kind
from leadfleet.records.codes import Reason, Verdict
from leadfleet.records.note import Evidence, FieldValue
from leadfleet.worker.agent.checks.draft import Draft


class CheckedCriterion(NamedTuple):
    """Holds the verdict that code accepts for a criterion. It is `unknown` if the claim failed."""

    criterion: Criterion
    evidence: Evidence
    problem: str = ""  # what the model could still put right
    unseen: tuple[str, ...] = ()  # the pages that it must be shown before its no can count
    is_kept: bool = False  # in a review: the standing answer is left as it is


class CheckedField(NamedTuple):
    """Holds the value that code accepts for a field, and what the model could still correct."""

    field: FieldValue
    problem: str = ""
    unseen: tuple[str, ...] = ()
    is_kept: bool = False


@dataclass(frozen=True)
class Judgement:
    """Holds a note, with the result of checking each of its criteria and fields."""

    draft: Draft
    checked: list[CheckedCriterion]
    noted: list[CheckedField]
    describes_company: bool

    @property
    def problems(self) -> list[str]:
        """Return a line for each thing that the model could still correct."""
        criteria = [f"{c.criterion.id}: {c.problem}" for c in self.checked if c.problem]
        return criteria + [f"{n.field.id}: {n.problem}" for n in self.noted if n.problem]

    @property
    def has_bad_quotes(self) -> bool:
        """Tell whether any of its problems is the model's own fault."""
        return any(one.problem and not one.unseen for one in self._results)

    @property
    def unseen(self) -> list[str]:
        """Return the pages that the model must be shown before its noes can count."""
        return list(dict.fromkeys(url for one in self._results for url in one.unseen))

    @property
    def kept(self) -> set[str]:
        """Return the ids of the standing answers that a review leaves as they are."""
        criteria = {one.criterion.id for one in self.checked if one.is_kept}
        return criteria | {one.field.id for one in self.noted if one.is_kept}

    @property
    def _results(self) -> list[CheckedCriterion | CheckedField]:
        return [*self.checked, *self.noted]


def revise(first: Judgement, second: Judgement) -> Judgement:
    """Combine a note with the one that was sent after it."""
    checked = []
    for before, after in zip(first.checked, second.checked, strict=True):
        checked.append(before if _earlier_verdict_stands(before, after) else after)
    # A review that is sent again may leave out the changes that were accepted the first time.
    noted = [
        earlier if later.is_kept and earlier.field.quote else later
        for earlier, later in zip(first.noted, second.noted, strict=True)
    ]
    return replace(second, checked=checked, noted=noted)


def _earlier_verdict_stands(before: CheckedCriterion, after: CheckedCriterion) -> bool:
    """Tell whether an earlier verdict outlasts a later one that decides nothing."""
    if after.evidence.verdict is not Verdict.UNKNOWN:
        return False
    if before.evidence.quote and (after.is_kept or after.evidence.doubt is Reason.UNVERIFIED):
        return True  # it was left out or misquoted the second time, and not withdrawn
    was_claimed = before.evidence.claimed_met or before.evidence.verdict is Verdict.MET
    return was_claimed and before.criterion.kind is Kind.DISQUALIFIER
