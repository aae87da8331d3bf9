"""Answers a company's open questions, by the cheapest means first.

An old finding is renewed if no line of the site is new or gone. Code then answers what it can, and
the model is asked what is left, unless the company has been ruled out by then. Openers come last,
once the segment is known.
"""

from collections.abc import Callable, Sequence

from leadfleet.config.questions import Question
from leadfleet.findings.openers import openers_to_write
from leadfleet.findings.source import AnswerSource
from leadfleet.records.codes import Failure
from leadfleet.worker.agent.loop import Model
from leadfleet.worker.agent.sources.assignment import Assignment
from leadfleet.worker.agent.sources.contact_source import ContactSource
from leadfleet.worker.agent.sources.model_source import NO_COMPANY, ModelSource, quotes_so_far
from leadfleet.worker.agent.sources.opener_source import OpenerSource
from leadfleet.worker.agent.sources.renewal import renew_unchanged
from leadfleet.worker.agent.sources.site_reader import SiteReader
from leadfleet.worker.agent.sources.technology_source import TechnologySource
from leadfleet.worker.page.detect.obstacles import is_placeholder
from leadfleet.worker.ports import Journal, Site

# The sources that answer from the site by code alone. A new one is added here.
CODE_SOURCES: Sequence[Callable[[SiteReader], AnswerSource]] = (TechnologySource, ContactSource)


def qualify(
    job: Assignment, site: Site, model: Model, journal: Journal, *, last_attempt: bool
) -> Failure | None:
    """Add findings to the job. Return the failure that stopped it, if one did."""
    home = site.home()
    if isinstance(home, Failure):
        job.site_error = home
        return home

    reader = SiteReader(job, site, home, last_attempt)
    to_review = renew_unchanged(reader, journal)
    if isinstance(to_review, Failure):
        return to_review
    if not job.open:
        return None
    # A site that has turned into a "coming soon" page must not wipe out what it used to say.
    had_evidence = job.before.knows_the_site and quotes_so_far(job)
    if had_evidence and is_placeholder(home):
        job.site_error = NO_COMPANY
        return NO_COMPANY

    by_code = [make_source(reader) for make_source in CODE_SOURCES]
    return _ask_in_turn(job, by_code, ModelSource(reader, model, journal, to_review))


def write_openers(job: Assignment, model: Model, journal: Journal) -> None:
    """Add the openers that the job lacks, if its findings make the company a fit."""
    due = openers_to_write(job.version, job.findings, job.recheck)
    job.take(OpenerSource(job, model, journal).answer(due))


def _ask_in_turn(
    job: Assignment, by_code: Sequence[AnswerSource], by_model: ModelSource
) -> Failure | None:
    questions = job.open
    # Code goes first, since it may rule the company out. A resumed transcript is past that.
    if not by_model.has_begun(_answerable_by(by_model, questions)):
        if failure := _ask(job, by_code, questions):
            return failure
        if not _answerable_by(by_model, job.open):
            return None
    # Code answers last too, since the model may have read more pages.
    return _ask(job, [by_model, *by_code], questions)


def _ask(
    job: Assignment, sources: Sequence[AnswerSource], questions: Sequence[Question]
) -> Failure | None:
    for source in sources:
        answers = source.answer(_answerable_by(source, questions))
        if isinstance(answers, Failure):
            return answers
        job.take(answers)
    return None


def _answerable_by(source: AnswerSource, questions: Sequence[Question]) -> list[Question]:
    return [question for question in questions if question.on_site is source.kind]
