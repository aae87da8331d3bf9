"""Gives old findings a new date, at no cost, where no line of the site is new or gone."""

from collections.abc import Mapping

from leadfleet.config.questions import Question
from leadfleet.records.codes import Failure, FoundBy, Reason
from leadfleet.records.finding import Finding
from leadfleet.records.journal import Unchanged
from leadfleet.worker.agent.sources.assignment import Assignment
from leadfleet.worker.agent.sources.rereading import Rereading
from leadfleet.worker.agent.sources.site_reader import SiteReader
from leadfleet.worker.agent.sources.standing import Standing, depends_on_today
from leadfleet.worker.page.detect.obstacles import is_placeholder
from leadfleet.worker.ports import Journal, Site


def renew_unread(job: Assignment, site: Site, journal: Journal) -> None:
    """Renew all the open findings if the server answers that none of their pages has changed."""
    old = {}
    for question in job.open:
        finding = job.renewable(question)
        if finding is None or depends_on_today(question, finding):
            return
        if not _is_settled_by_its_pages(finding, journal):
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


def _is_settled_by_its_pages(finding: Finding, journal: Journal) -> bool:
    """Tell whether the finding stands if its own pages are unchanged.

    One with no hashes of its lines is from a release that read fewer of a site's pages.
    """
    has_hashes = finding.visit is not None and bool(journal.lines_read_in(finding.visit))
    return has_hashes and not finding.answer.unanswered_text_hash


def renew_unchanged(reader: SiteReader, journal: Journal) -> dict[str, Standing] | Failure:
    """Read the site again, and renew each of the model's answers that nothing has changed for.

    Return the answers that the model must look at again, by the id of their question.
    """
    job = reader.job
    known = {q: finding for q in job.version.icp.questions if (finding := job.renewable(q))}
    old = {question: known[question] for question in job.open if question in known}
    if not old:
        return {}
    if isinstance(rereading := Rereading.of(reader, journal, known.values()), Failure):
        return rereading

    to_review, unchanged = {}, []
    for question, finding in old.items():
        if question.on_site is not FoundBy.MODEL:
            continue  # code answers it anew, which costs nothing
        standing = Standing(question, finding, rereading)
        # Those who have left go at once, whatever comes of asking the model again.
        if standing.people_now and standing.has_lost_people and not is_placeholder(reader.home):
            job.findings[question.id] = Finding(standing.people_now, finding.reading)
        if not standing.needs_review:
            job.renew(question.id, standing.renewed(rereading.reading), standing.unconfirmed)
            unchanged.append(question.id)
        elif finding.answer.unanswered_text_hash == rereading.text_hash:
            detail = f"The site no longer settles {question.id}."
            job.let_stand(question.id, Failure(reason=Reason.PARTIAL, detail=detail))
        else:
            to_review[question.id] = standing
    if unchanged:
        journal.record(Unchanged(questions=tuple(unchanged)))
    if to_review:
        not_due = {question: known[question] for question in known if question not in old}
        to_review |= _reopen_if_changed(job, not_due, rereading)
    return to_review


def _reopen_if_changed(
    job: Assignment, not_due: Mapping[Question, Finding], rereading: Rereading
) -> dict[str, Standing]:
    """Add the other answers to a review that is paid for anyway. A closure bears on them all."""
    reopened = {}
    for question, finding in not_due.items():
        is_older = finding.reading.read_at < rereading.reading.read_at
        if finding.answer.source is not FoundBy.MODEL or not is_older:
            continue
        if (standing := Standing(question, finding, rereading)).needs_review:
            job.reopen(question.id)
            reopened[question.id] = standing
    return reopened
