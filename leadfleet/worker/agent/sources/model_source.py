"""Has the model answer questions. No answer is replaced by something emptier."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from leadfleet.config.questions import Question
from leadfleet.config.version import QuestionKey
from leadfleet.findings.derive_note import WHY_NO_ANSWER, segment_of, writeups_of
from leadfleet.findings.matching import is_outdated
from leadfleet.findings.source import Answers
from leadfleet.records.base import now
from leadfleet.records.codes import Failure, FoundBy, Reason, Segment, Verdict
from leadfleet.records.finding import Advice, Finding, Writeup
from leadfleet.records.journal import Opening, Turn, Unchanged, cost_of
from leadfleet.records.money import to_dollars
from leadfleet.records.note import Answer, Evidence, FieldValue, Reading
from leadfleet.worker.agent import prompt
from leadfleet.worker.agent.brief import Brief
from leadfleet.worker.agent.checks.coverage import Coverage
from leadfleet.worker.agent.checks.draft import Draft
from leadfleet.worker.agent.checks.judgement import Judgement
from leadfleet.worker.agent.fetch_page_tool import FetchPageTool
from leadfleet.worker.agent.loop import Agent, Ended, Model
from leadfleet.worker.agent.sources.assignment import Assignment
from leadfleet.worker.agent.sources.readings import reading_of
from leadfleet.worker.agent.sources.rereading import Rereading
from leadfleet.worker.agent.sources.review import Review
from leadfleet.worker.agent.sources.site_reader import SiteReader
from leadfleet.worker.agent.sources.standing import Standing
from leadfleet.worker.agent.transcript import Transcript
from leadfleet.worker.ports import Journal

NO_COMPANY = Failure(reason=Reason.PARTIAL, detail="The site now describes no company.")


@dataclass(frozen=True)
class ModelSource:
    """Implements `AnswerSource` by running the agent on the site's pages."""

    reader: SiteReader
    model: Model
    journal: Journal
    to_review: Mapping[str, Standing]  # by question: the answers that a changed site puts in doubt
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
        if not self.has_begun(questions) and (failure := self._begin(brief, tool)):
            return failure

        agent = Agent(brief, tool, self.model, self.journal, quotes_so_far(self.job))
        if isinstance(ended := agent.run(), Failure):
            return ended
        self.job.writeup = self._writeup(brief, ended)
        reading = self._note_what_was_read(brief, tool, agent.transcript)
        return self._findings(brief, ended, reading)

    @cached_property
    def _review(self) -> Review:
        return Review(self.to_review)

    def _brief(self, questions: Sequence[Question]) -> Brief:
        """Return a review if each question has an earlier answer, and the changes are few."""
        version, second = self.job.version, self.job.recheck.second_opinion
        version = version.with_model(second) if second else version
        standing = None
        has_every_answer = all(question.id in self.to_review for question in questions)
        if has_every_answer and self._review.will_do_within(version.survey_chars):
            standing = self._review.answers
        return Brief.of(version, questions, is_described=self.job.is_described, standing=standing)

    def _begin(self, brief: Brief, tool: FetchPageTool) -> Failure | None:
        """Record the first message, and the pages that code has read for the model."""
        domain, today, review = self.reader.site.domain, now().date(), self._review
        if brief.standing:
            text = prompt.review_opening(domain, today, brief.icp, brief.standing.holding)
            turn = tool.changes_as_turn(review.texts, review.results)
        elif isinstance(survey := self.reader.survey(), Failure):
            return survey
        else:
            text = prompt.opening(domain, today)
            turn = tool.as_turn(survey.results, Transcript([]), review.changed_lines)
        self.journal.record(Opening(prompt_version=brief.prompt.version, text=text), *turn)
        return None

    def _note_what_was_read(
        self, brief: Brief, tool: FetchPageTool, transcript: Transcript
    ) -> Reading:
        """Tell the other sources which pages the answers rest on, and return the record of them."""
        navigator = self.reader.navigator
        pages, failed = tool.pages(transcript), transcript.failures()
        if brief.standing:
            reading = self._review.reading_after(pages, failed)
            pages = self._review.pages_after(pages)
            failed = {**self._review.rereading.coverage.failed, **failed}
        else:
            reading = reading_of(pages, failed, navigator.sitemap)
        self.reader.model_has_read = Coverage(navigator, pages, failed)
        return reading

    def _findings(self, brief: Brief, ended: Ended, reading: Reading) -> Answers:
        """Return the new answers. Those that a review keeps are renewed instead."""
        judgement = ended.judgement
        kept = judgement.kept if judgement and not ended.bound else set()
        dated = judgement.draft.dated if judgement else ()
        answers: dict[str, Finding | Failure] = {}
        for question, answer in zip(brief.icp.questions, _answers_in(ended, brief), strict=True):
            if question.id in kept:
                standing = self.to_review[question.id]
                self.job.renew(question.id, standing.renewed(reading), standing.unconfirmed)
            else:
                new = Finding(answer, reading).changed(is_dated=question.id in dated)
                answers[question.id] = self._better_of(question, new, ended)
        if not answers:
            self.journal.record(Unchanged(questions=tuple(sorted(kept)), was_reviewed=True))
        return answers

    def _better_of(self, question: Question, new: Finding, ended: Ended) -> Finding | Failure:
        """Return the new finding, or the old one if the new one says less, or why that stands."""
        old = self.job.findings.get(question.id)
        if old is None:
            return new
        if old.answer.is_dated and not is_outdated(old, self._key_of(question)):
            new = new.changed(
                is_dated=True
            )  # the question is the same, whatever the model says now
        if is_outdated(old, self._key_of(question)) and new.answer.stated != old.answer.stated:
            new = new.changed(follows_a_change=self._standing(question, old).explains(new.answer))
        if self._has_lost_its_page(question) and new.answer.doubt is Reason.PARTIAL:
            return new.changed(doubt=None)  # a link that is dead for good hides nothing
        if failure := self._why_it_stands(question, old, new, ended):
            return failure
        if not new.answer.says_something and self._still_holds(question, old):
            return old.changed(new.reading, unanswered_text_hash="")
        return new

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
            # The hash is kept, so that the same text is not paid for again at the next refresh.
            is_unanswerable = failure or new.answer.doubt is Reason.PARTIAL
            if is_unanswerable and question.id in self.to_review:
                text_hash = self._review.rereading.text_hash
                self.job.findings[question.id] = old.changed(unanswered_text_hash=text_hash)
        if failure is None and new.is_empty and not old.is_empty:
            return _as_failure(new.answer)
        return failure

    def _still_holds(self, question: Question, old: Finding) -> bool:
        """Tell whether what an answer rested on is still there, so that `unknown` may not win."""
        if not old.answer.says_something or is_outdated(old, self._key_of(question)):
            return False
        standing = self._standing(question, old)
        return standing.holds if old.answer.quote else not standing.needs_review

    def _standing(self, question: Question, old: Finding) -> Standing:
        """Compare an earlier finding with the pages that the model has just read."""
        read = self.reader.model_has_read
        assert read is not None
        return Standing(question, old, Rereading(self.reader, self.journal, dict(read.pages), {}))

    def _has_lost_its_page(self, question: Question) -> bool:
        """Tell whether the page of the question's quote has been taken down."""
        standing = self.to_review.get(question.id)
        if standing is None or standing.holds or not standing.finding.answer.quote:
            return False
        return any(page.url == standing.finding.answer.url for page in standing.changes.gone)

    def _key_of(self, question: Question) -> QuestionKey:
        return self.job.version.question_keys[question.id]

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
        if ended.judgement is None or brief.purpose is prompt.Purpose.FOLLOW_UP:
            return writeup
        draft = ended.judgement.draft
        if brief.purpose is prompt.Purpose.REVIEW:
            return self._with_a_new_summary(writeup, brief, ended.judgement)
        said = {"company": draft.company, "summary": draft.summary}
        return writeup.model_copy(update={**said, "advice": self._advice(brief, draft)})

    def _with_a_new_summary(self, writeup: Writeup, brief: Brief, review: Judgement) -> Writeup:
        """Add a review's summary. A few changed lines justify one only if an answer changes."""
        if len(review.kept) == len(brief.icp.questions):
            return writeup
        names = (earlier.company for earlier in writeups_of(self.job.findings))
        said = {"company": next(filter(None, names), ""), "summary": review.draft.summary}
        return writeup.model_copy(update=said)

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
