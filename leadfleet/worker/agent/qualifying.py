"""Answering a domain's open questions, by the cheapest means first.

An old finding is renewed if its text is unchanged. Code then looks for tools, and the model is
asked what is left, unless the company has been ruled out by then.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from leadfleet.config.questions import FieldSpec, Question
from leadfleet.findings.finding import Finding
from leadfleet.findings.notes import Writeup, make_note
from leadfleet.records.base import now
from leadfleet.records.journal import Opening, Turn, Unchanged, cost_of
from leadfleet.records.money import to_dollars
from leadfleet.records.note import Answer, Evidence, FieldValue, Reading
from leadfleet.records.outcome import Failure, FoundBy, Reason, Verdict
from leadfleet.records.page import Page
from leadfleet.worker.agent import prompt
from leadfleet.worker.agent.assignment import Assignment, Outcome
from leadfleet.worker.agent.bearing import Bearing
from leadfleet.worker.agent.brief import Brief
from leadfleet.worker.agent.fetch_page_tool import FetchPageTool
from leadfleet.worker.agent.loop import Agent, Ended, Model
from leadfleet.worker.agent.navigation import Navigator
from leadfleet.worker.agent.readings import Changed, Rereading, reading_of
from leadfleet.worker.agent.silence import Coverage
from leadfleet.worker.agent.survey import Survey
from leadfleet.worker.agent.tools_used import ToolsUsed
from leadfleet.worker.agent.transcript import Transcript
from leadfleet.worker.page.obstacles import is_placeholder
from leadfleet.worker.page.search_terms import terms_of
from leadfleet.worker.ports import Journal, Site

_NO_COMPANY = Failure(reason=Reason.PARTIAL, detail="The site now describes no company.")


def confirm_unread(job: Assignment, site: Site, journal: Journal) -> None:
    """Renew old findings on the site's word that their pages have not changed."""
    old = [job.findings[question.id] for question in job.open if question.id in job.findings]
    if (
        job.task.asks_anyway
        or len(old) < len(job.open)
        or any(f.answer.digest_in_vain or f.answer.is_outdated for f in old)
    ):
        return
    confirmed = {}
    for reading in dict.fromkeys(finding.reading for finding in old):
        if (renewed := site.confirm(reading)) is None:
            return
        confirmed[reading] = renewed
    for finding in old:
        job.replace(Finding(finding.answer, confirmed[finding.reading]))
    if old:
        journal.record(Unchanged(questions=tuple(finding.answer.id for finding in old)))


def qualify(
    job: Assignment, site: Site, model: Model, journal: Journal, *, last_attempt: bool
) -> Outcome:
    home = site.home()
    if isinstance(home, Failure):
        return job.failed(home)
    visit = _Visit(job, site, home, model, journal, last_attempt)
    failure = visit.renew() or visit.answer()
    return job.failed(failure) if failure else job.outcome()


@dataclass
class _Visit:
    job: Assignment
    site: Site
    home: Page
    model: Model
    journal: Journal
    last_attempt: bool
    changed: dict[str, str] = field(default_factory=dict)  # by question: its text's new digest

    def renew(self) -> Failure | None:
        job, unchanged = self.job, []
        rereadings: dict[Reading, Rereading] = {}
        for question in () if job.task.asks_anyway else job.open:
            if (old := job.findings.get(question.id)) is None or old.answer.is_outdated:
                continue
            if old.reading not in rereadings:
                rereadings[old.reading] = Rereading.of(old.reading, self.site, self.home)
            if question.on_site is FoundBy.TECHNOLOGY:
                continue
            match rereadings[old.reading].check(old, terms_of(question)):
                case Finding() as renewed:
                    job.replace(renewed)
                    unchanged.append(question.id)
                case Failure() as failure if failure.retryable and not self.last_attempt:
                    return failure
                case Failure() as failure:
                    job.let_stand(question.id, failure.model_copy(update={"moved_to": ""}))
                case Changed(digest):
                    self.changed[question.id] = digest
        if unchanged:
            self.journal.record(Unchanged(questions=tuple(unchanged)))
        return None

    def answer(self) -> Failure | None:
        job, questions = self.job, self.job.open
        if not questions:
            return None
        if job.has_a_verdict and is_placeholder(self.home) and self._quotes():
            return _NO_COMPANY
        old = (job.findings[q.id].answer for q in questions if q.id in job.findings)
        brief = Brief.of(
            job.version,
            questions,
            is_described=any(writeup.summary for writeup in job.writeups),
            quoted_pages=[answer.url for answer in old if answer.quote],
        )
        navigator = Navigator(self.site.domain, self.home, self.site.stored_sitemap())
        tool = FetchPageTool(self.site, navigator, brief, self.journal)
        if not Transcript.latest(self.journal.events).resumes_under(brief.prompt.version):
            survey = self._survey(brief, navigator)
            if isinstance(survey, Failure):
                return survey
            failed = {url: failure.is_gone for url, failure in survey.failures.items()}
            self._find_tools(brief.for_code, Coverage(navigator, survey.pages, failed))
            if not job.open:
                return None
            text = prompt.opening(self.site.domain, now().date())
            opening = Opening(prompt_version=brief.prompt.version, text=text)
            self.journal.record(opening, *tool.as_turn(survey.results, Transcript([])))

        agent = Agent(brief, tool, self.model, self.journal, self._quotes())
        if isinstance(ended := agent.run(), Failure):
            return ended
        coverage = Coverage(navigator, tool.pages(agent.transcript), agent.transcript.failures())
        self._find_tools(brief.for_code, coverage)
        self._take_answers(brief, ended, coverage)
        return None

    def _survey(self, brief: Brief, navigator: Navigator) -> Survey | Failure:
        """Read the site, unless all that is asked is for tools that its home page shows."""
        on_home = ToolsUsed(self.site.domain, {self.home.url: self.home})
        questions = list(brief.icp.questions)
        for question in brief.for_code:
            if isinstance(question, FieldSpec) or not on_home.answer(question).quote:
                questions.append(question)
        page_limit = brief.version.max_pages if questions else 1
        survey = Survey(self.site, navigator, list(map(terms_of, questions)), page_limit)
        return survey.run(brief.quoted_pages, last_attempt=self.last_attempt) or survey

    def _find_tools(self, questions: Sequence[Question], coverage: Coverage) -> None:
        if not (questions or any(rule.uses for rule in self.job.version.icp.criteria)):
            return
        pages = {**coverage.pages, **self._at_hand()}
        reading = reading_of(pages, coverage.failed, coverage.navigator.sitemap)
        failures = filter(None, map(self.site.failure_of, reading.missed))
        tools = ToolsUsed(self.site.domain, pages, (f.moved_to for f in failures))
        for rule in self.job.version.icp.criteria:  # pages for a new question may show it after all
            known = self.job.findings.get(rule.id) if rule.uses and rule not in questions else None
            if known and not known.answer.quote and (seen := tools.answer(rule)).quote:
                self.job.replace(Finding(seen, reading))
        for question in questions:
            unread = [doubt.why for doubt in coverage.about_tools(terms_of(question))]
            answer, old = tools.answer(question, unread), self.job.findings.get(question.id)
            if old and not answer.quote and (failure := self._out_of_reach(old.answer, reading)):
                self.job.let_stand(question.id, failure)
            else:
                self.job.replace(Finding(answer, reading))

    def _take_answers(self, brief: Brief, ended: Ended, coverage: Coverage) -> None:
        job, judgement = self.job, ended.judgement
        reading = reading_of(coverage.pages, coverage.failed, coverage.navigator.sitemap)
        bearing, answers = Bearing(coverage.navigator, coverage.pages), _answers_in(ended, brief)
        for question, answer in zip(brief.icp.questions, answers, strict=True):
            old, terms = job.findings.get(question.id), terms_of(question)
            if old and old.answer.says_something and not answer.says_something:
                is_blind = judgement is not None and not judgement.describes_company
                failure = _NO_COMPANY if is_blind else self._out_of_reach(old.answer, reading)
                if failure or answer.doubt is Reason.PARTIAL:  # asking again would not help
                    job.findings[question.id] = old.but(
                        digest_in_vain=self.changed.get(question.id, "")
                    )
                if failure:
                    job.let_stand(question.id, failure)
                    continue
                if not answer.doubt and _still_holds(old.answer, bearing, question):
                    answer = old.answer
            digest = bearing.digest(terms, answer)
            job.take(Finding(answer, reading).but(digest=digest, digest_in_vain=""))
        job.writeups.insert(0, self._writeup(brief, ended, answers, reading))

    def _writeup(
        self, brief: Brief, ended: Ended, answers: list[Answer], reading: Reading
    ) -> Writeup:
        events = self.journal.events
        turns = [event for event in events if isinstance(event, Turn) and event.model]
        writeup = Writeup(
            model=turns[-1].model if turns else "",
            prompt_version=brief.prompt.version,
            input_tokens=sum(turn.usage.all_input_tokens for turn in turns),
            output_tokens=sum(turn.usage.output_tokens for turn in turns),
            cost_usd=to_dollars(cost_of(events)),
        )
        if ended.judgement is None or brief.is_a_follow_up:
            return writeup
        # Its advice goes by its own answers, and knows nothing of the list's columns or the tools.
        own = {answer.id: Finding(answer, reading) for answer in answers}
        draft, segment = ended.judgement.draft, make_note("", brief.icp, own).segment
        said = draft.model_dump(include={"company", "summary", "next_action"})
        return writeup._replace(**said, segment=segment)

    def _out_of_reach(self, old: Answer, reading: Reading) -> Failure | None:
        """Why the page that an answer came from was not read, if it may come back."""
        failure = self.site.failure_of(old.url)
        if not old.quote or old.url not in reading.missed or (failure and failure.is_gone):
            return None
        return failure or Failure(reason=Reason.PARTIAL, detail=f"{old.url} could not be read.")

    def _quotes(self) -> list[str]:
        answers = (finding.answer for finding in self.job.findings.values())
        return [a.quote for a in answers if a.quote and a.source is FoundBy.MODEL]

    def _at_hand(self) -> dict[str, Page]:
        sources = (page for f in self.job.findings.values() for page in f.reading.pages[1:])
        urls = dict.fromkeys(source.asked or source.url for source in sources)
        return {url: page for url in urls if (page := self.site.stored(url))}


def _answers_in(ended: Ended, brief: Brief) -> list[Answer]:
    """One for each question. A bound that was met is a doubt on those that it left open."""
    answers: list[Answer]
    if judgement := ended.judgement:
        answers = [*(c.evidence for c in judgement.checked), *(n.field for n in judgement.noted)]
    else:
        answers = [Evidence(id=c.id, verdict=Verdict.UNKNOWN) for c in brief.icp.criteria]
        answers += (FieldValue(id=field.id) for field in brief.icp.fields)
    if ended.bound is None:
        return answers
    criteria_are_decided = all(a.says_something for a in answers if isinstance(a, Evidence))
    doubt = {"doubt": ended.bound, "doubt_is_slight": False}
    return [
        a.model_copy(update=doubt) if criteria_are_decided or not a.says_something else a
        for a in answers
    ]


def _still_holds(old: Answer, bearing: Bearing, question: Question) -> bool:
    """An `unknown` displaces an answer only once what that rested on has gone."""
    if old.is_outdated:
        return False
    if old.quote:
        return bearing.quote_now(terms_of(question), old) == (old.quote, old.url)
    return bearing.digest(terms_of(question), old) == old.digest
