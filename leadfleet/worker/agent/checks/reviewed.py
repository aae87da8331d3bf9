"""Checks a note in which the model has seen only a site's changes, and gives only what differs."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from leadfleet.records.codes import Reason, Verdict
from leadfleet.records.note import Answer, Evidence, FieldValue
from leadfleet.worker.agent import prompt
from leadfleet.worker.agent.checks.draft import Draft
from leadfleet.worker.agent.checks.judgement import CheckedCriterion, CheckedField, Judgement
from leadfleet.worker.agent.checks.quote_sources import Sources

_NEEDS_A_QUOTE = "to change a standing answer, quote what shows it. Or answer unknown."


class StandingAnswers(NamedTuple):
    """Holds what a review starts from."""

    holding: Mapping[str, Answer]  # by id: those that `unknown` keeps; the rest are asked anew
    unconfirmed: Collection[str]  # the ids of those that rest on a page that is out of reach
    urls: Collection[str]  # of all the pages that code has asked for


def as_a_review(judgement: Judgement, standing: StandingAnswers, sources: Sources) -> Judgement:
    """Mark the answers that are kept, and ask for the whole site where one has no ground left."""
    unseen = _unseen_pages(standing.urls, sources)
    draft, holding = judgement.draft, standing.holding
    checked = [_review_criterion(one, draft, standing, unseen) for one in judgement.checked]
    noted = [
        _review_field(one, draft, holding.get(one.field.id), unseen) for one in judgement.noted
    ]
    return replace(judgement, checked=checked, noted=noted)


def _unseen_pages(urls: Collection[str], sources: Sources) -> tuple[str, ...]:
    """Return the pages that the model has not seen whole, and that it could still be shown."""
    unseen = (url for url in urls if url in sources.cut or url not in sources.coverage.pages)
    return tuple(url for url in unseen if sources.can_show([url]))


def _review_criterion(
    checked: CheckedCriterion, draft: Draft, standing: StandingAnswers, unseen: tuple[str, ...]
) -> CheckedCriterion:
    criterion, evidence = checked.criterion, checked.evidence
    old = standing.holding.get(criterion.id)
    claim = next((claim for claim in draft.criteria if claim.id == criterion.id), None)
    if not isinstance(old, Evidence):
        if evidence.quote or not unseen:
            return checked
        return _with_a_second_look(checked, unseen)

    kept = CheckedCriterion(
        criterion, Evidence(id=criterion.id, verdict=Verdict.UNKNOWN), is_kept=True
    )
    if claim is None or claim.verdict in (Verdict.UNKNOWN, old.verdict):
        return kept
    if claim.quote or claim.verdict is Verdict.MET:
        return checked
    # A few changed lines are silent on nearly everything, so a bare no matters only against a yes.
    if old.verdict is not Verdict.MET or criterion.id in standing.unconfirmed:
        return kept
    if criterion.if_absent == "not_met":
        return _with_a_second_look(checked, unseen) if unseen else checked
    doubted = evidence.model_copy(update={"doubt": Reason.UNVERIFIED})
    return CheckedCriterion(criterion, doubted, _NEEDS_A_QUOTE)


def _with_a_second_look(checked: CheckedCriterion, unseen: tuple[str, ...]) -> CheckedCriterion:
    unknown = Evidence(
        id=checked.criterion.id,
        verdict=Verdict.UNKNOWN,
        why="The model was shown only what has changed.",
        doubt=Reason.PARTIAL,
    )
    return CheckedCriterion(checked.criterion, unknown, prompt.REST_OF_THE_SITE, unseen)


def _review_people(
    checked: CheckedField, old: Answer | None, unseen: tuple[str, ...]
) -> CheckedField:
    """Keep a list to which nothing is added. A new one needs more than the lines that changed."""
    field = checked.field
    known = {person.details for person in old.people} if isinstance(old, FieldValue) else set()
    if known.issuperset(person.details for person in field.people):
        return CheckedField(FieldValue(id=field.id), is_kept=True)
    if not unseen:
        return checked
    return CheckedField(FieldValue(id=field.id, doubt=Reason.PARTIAL), prompt.WHOLE_LIST, unseen)


def _review_field(
    checked: CheckedField, draft: Draft, old: Answer | None, unseen: tuple[str, ...]
) -> CheckedField:
    field = checked.field
    if field.people:
        return _review_people(checked, old, unseen)
    if not isinstance(old, FieldValue):
        if field.quote or not unseen:
            return checked
        empty = FieldValue(id=field.id, doubt=Reason.PARTIAL)
        return CheckedField(empty, prompt.REST_OF_THE_SITE, unseen)

    as_it_was = (old.quote, prompt.quoted_for(field.id, old.quote)) if old.quote else ()
    repeats_the_quote = any(c.quote in as_it_was for c in draft.fields if c.id == field.id)
    is_left_empty = field.value is None and not checked.problem
    if is_left_empty or repeats_the_quote or (field.says_something and field.value == old.value):
        return CheckedField(FieldValue(id=field.id), is_kept=True)
    return checked
