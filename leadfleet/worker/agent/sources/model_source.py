"""Has the model answer questions. No answer is replaced by something emptier."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from leadfleet.config.questions import Question
from leadfleet.findings.derive_note import WHY_NO_ANSWER, segment_of
from leadfleet.findings.matching import is_outdated
from leadfleet.findings.source import Answers
from leadfleet.records.base import now
from leadfleet.records.codes import Failure, FoundBy, Reason, Segment, Verdict
from leadfleet.records.finding import Advice, Finding, Writeup
from leadfleet.records.journal import Opening, Turn, cost_of
from leadfleet.records.money import to_dollars
from leadfleet.records.note import Answer, Evidence, FieldValue
from leadfleet.worker.agent import prompt
from leadfleet.worker.agent.brief import Brief
from leadfleet.worker.agent.checks.coverage import Coverage
from leadfleet.worker.agent.checks.verify import Draft
from leadfleet.worker.agent.fetch_page_tool import FetchPageTool
from leadfleet.worker.agent.loop import Agent, Ended, Model
from leadfleet.worker.agent.sources.assignment import Assignment
from leadfleet.worker.agent.sources.readings import reading_of
from leadfleet.worker.agent.sources.site_reader import SiteReader
from leadfleet.worker.agent.sources.text_hash import TextHasher
from leadfleet.worker.agent.transcript import Transcript
from leadfleet.worker.page.search_terms import terms_of
from leadfleet.worker.ports import Journal

NO_COMPANY = Failure(reason=Reason.PARTIAL, detail="The site now describes no company.")


@dataclass(frozen=True)
class ModelSource:
    """Implements `AnswerSource` by running the agent on the site's pages."""

    reader: SiteReader
    model: Model
    journal: Journal
    changed: Mapping[str, str]  # by question: the new digest of its text, where that has changed
    kind: FoundBy = FoundBy.MODEL

    @property
    def job(self) -> Assignment:
        return self.reader.job

    def has_begun(self, questions: Sequence[Question]) -> bool:
        """Tell whether an earlier attempt has left a transcript of these questions."""
        transcript = Transcript.latest(self.journal.events)
        return bool(questions) and transcript.resumes_under(self._brief(questions).prompt.version)

    def answer(self, questions: Sequence[Question]) -> Answers | Failure:
        """Run the agent, or resume its transcript, and return its checked answers."""
        if not questions:
            return {}
        reader, brief = self.reader, self._brief(questions)
        tool = FetchPageTool(reader.site, reader.navigator, brief, self.journal)
        if not self.has_begun(questions):
            if isinstance(survey := reader.survey(), Failure):
                return survey
            text = prompt.opening(reader.site.domain, now().date())
            opening = Opening(prompt_version=brief.prompt.version, text=text)
            self.journal.record(opening, *tool.as_turn(survey.results, Transcript([])))

        agent = Agent(brief, tool, self.model, self.journal, quotes_so_far(self.job))
        if isinstance(ended := agent.run(), Failure):
            return ended
        pages, failures = tool.pages(agent.transcript), agent.transcript.failures()
        reader.model_has_read = Coverage(reader.navigator, pages, failures)
        self.job.writeup = self._writeup(brief, ended)
        return self._findings(brief, ended, reader.model_has_read)

    def _brief(self, questions: Sequence[Question]) -> Brief:
        version, second = self.job.version, self.job.recheck.second_opinion
        version = version.with_model(second) if second else version
        return Brief.of(version, questions, is_described=self.job.is_described)

    def _findings(self, brief: Brief, ended: Ended, coverage: Coverage) -> Answers:
        reading = reading_of(coverage.pages, coverage.failed, coverage.navigator.sitemap)
        hasher = TextHasher(coverage.navigator, coverage.pages)
        answers: dict[str, Finding | Failure] = {}
        for question, answer in zip(brief.icp.questions, _answers_in(ended, brief), strict=True):
            new, old = Finding(answer, reading), self.job.findings.get(question.id)
            if old and (failure := self._why_it_stands(question, old, new, ended)):
                answers[question.id] = failure
                continue
            if old and not answer.says_something and self._still_holds(question, old, hasher):
                answer = old.answer
            digest = hasher.digest(terms_of(question), answer)
            answers[question.id] = Finding(answer, reading).changed(
                digest=digest, unanswered_text_hash=""
            )
        return answers

    def _why_it_stands(
        self, question: Question, old: Finding, new: Finding, ended: Ended
    ) -> Failure | None:
        """Return why the old finding is kept in place of the new one, if it is."""
        failure = None
        if old.answer.says_something and not new.answer.says_something:
            saw_no_company = ended.judgement is not None and not ended.judgement.describes_company
            failure = (
                NO_COMPANY if saw_no_company else self.reader.out_of_reach(old.answer, new.reading)
            )
            digest = self.changed.get(question.id, "")
            # The hash is kept, so that the same text is not paid for again at the next refresh.
            is_unanswerable = failure or new.answer.doubt is Reason.PARTIAL
            if is_unanswerable and digest != old.answer.unanswered_text_hash:
                self.job.findings[question.id] = old.changed(unanswered_text_hash=digest)
        if failure is None and new.is_empty and not old.is_empty:
            return _as_failure(new.answer)
        return failure

    def _still_holds(self, question: Question, old: Finding, hasher: TextHasher) -> bool:
        """Tell whether what an answer rested on is still there, so that `unknown` may not win."""
        answer, terms = old.answer, terms_of(question)
        if not answer.says_something:
            return False
        if is_outdated(old, self.job.version.question_keys[question.id]):
            return False
        if answer.quote:
            return hasher.quote_now(terms, answer) == (answer.quote, answer.url)
        return hasher.digest(terms, answer) == answer.digest

    def _writeup(self, brief: Brief, ended: Ended) -> Writeup:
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
        draft = ended.judgement.draft
        said = {"company": draft.company, "summary": draft.summary}
        return writeup.model_copy(update={**said, "advice": self._advice(brief, draft)})

    def _advice(self, brief: Brief, draft: Draft) -> Advice | None:
        """Return the model's next action, for the segment that its own unchecked verdicts give.

        For an unknown company there is none, since the only sound advice is to look at it.
        """
        claimed = {claim.id: claim.verdict for claim in draft.criteria}
        judged = [
            (c, Evidence(id=c.id, verdict=claimed.get(c.id, Verdict.UNKNOWN)))
            for c in brief.icp.criteria
        ]
        segment = segment_of(judged)
        if segment is Segment.UNKNOWN or not draft.next_action:
            return None
        keys = self.job.version.question_keys
        return Advice(
            text=draft.next_action,
            segment=segment,
            icp_id=self.job.origin.icp_id,
            wordings=tuple(keys[question.id].wording for question in brief.icp.questions),
        )


def quotes_so_far(job: Assignment) -> list[str]:
    """Return the quotes of the job's earlier answers by the model."""
    answers = (finding.answer for finding in job.findings.values())
    return [answer.quote for answer in answers if answer.quote and answer.source is FoundBy.MODEL]


def _answers_in(ended: Ended, brief: Brief) -> list[Answer]:
    """Return one answer for each question. A bound that was met is a doubt on those left open."""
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


def _as_failure(empty: Answer) -> Failure:
    reason = empty.doubt or Reason.PARTIAL
    why = empty.why if isinstance(empty, Evidence) else "The model gave no value that holds."
    return Failure(reason=reason, detail=WHY_NO_ANSWER.get(reason) or f"{empty.id}: {why}")
