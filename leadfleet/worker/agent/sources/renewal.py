"""Gives old findings a new date, at no cost, where the site's text is as it was."""

from leadfleet.records.codes import Failure, FoundBy
from leadfleet.records.finding import Finding
from leadfleet.records.journal import Unchanged
from leadfleet.records.note import Reading
from leadfleet.records.page import Page
from leadfleet.worker.agent.sources.assignment import Assignment
from leadfleet.worker.agent.sources.readings import Changed, Rereading
from leadfleet.worker.page.search_terms import terms_of
from leadfleet.worker.ports import Journal, Site


def renew_unread(job: Assignment, site: Site, journal: Journal) -> None:
    """Renew all the open findings if the server answers that none of their pages has changed."""
    old = {}
    for question in job.open:
        finding = job.renewable(question)
        if finding is None or finding.answer.unanswered_text_hash:
            return
        old[question.id] = finding

    confirmed = {}
    for reading in dict.fromkeys(finding.reading for finding in old.values()):
        if (renewed := site.confirm(reading)) is None:
            return
        confirmed[reading] = renewed

    for name, finding in old.items():
        job.renew(name, finding.changed(confirmed[finding.reading]))
    if old:
        journal.record(Unchanged(questions=tuple(old)))


def renew_unchanged(
    job: Assignment, site: Site, home: Page, journal: Journal, *, last_attempt: bool
) -> dict[str, str] | Failure:
    """Read the old findings' pages again, and renew the model's where their text is unchanged.

    Return the new digest of each text that has changed, by the id of its question.
    """
    rereadings: dict[Reading, Rereading] = {}
    changed, unchanged = {}, []
    for question in job.open:
        if (old := job.renewable(question)) is None:
            continue
        if old.reading not in rereadings:
            rereadings[old.reading] = Rereading.of(old.reading, site, home)
        if question.on_site is not FoundBy.MODEL:
            continue  # code answers it anew, which costs nothing
        match rereadings[old.reading].check(old, terms_of(question)):
            case Finding() as renewed:
                job.renew(question.id, renewed)
                unchanged.append(question.id)
            case Failure() as failure if failure.retryable and not last_attempt:
                return failure
            case Failure() as failure:
                job.let_stand(question.id, failure.model_copy(update={"moved_to": ""}))
            case Changed(digest):
                changed[question.id] = digest
    if unchanged:
        journal.record(Unchanged(questions=tuple(unchanged)))
    return changed
