"""Collects one company's findings while an attempt adds to them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from leadfleet.config.questions import Question
from leadfleet.config.version import Version
from leadfleet.findings.derive_note import combined_writeup, make_note, writeups_of
from leadfleet.findings.history import IcpHistory
from leadfleet.findings.matching import is_better, matching
from leadfleet.findings.open_questions import may_be_renewed, open_questions, will_do
from leadfleet.findings.openers import best_openers
from leadfleet.findings.outcome import Outcome, final_outcome, store_in_a_visit
from leadfleet.findings.source import Answers
from leadfleet.records.base import now
from leadfleet.records.codes import NOTHING_TO_JUDGE, Failure, FoundBy
from leadfleet.records.finding import Finding, NoteInputs, Origin, Visit, Writeup
from leadfleet.records.recheck import Recheck


@dataclass
class Assignment:
    """Holds one job's findings, and knows which of its questions are still open."""

    origin: Origin
    version: Version  # the run's, even for a second opinion
    before: NoteInputs  # what the run pointed to when the attempt began
    recheck: Recheck
    findings: dict[str, Finding] = field(init=False)
    writeup: Writeup | None = field(init=False, default=None)  # of this attempt's model calls
    site_error: Failure | None = field(init=False, default=None)  # set if it could not be judged
    _settled: set[str] = field(init=False, default_factory=set)
    _reopened: set[str] = field(init=False, default_factory=set)
    _has_a_new_answer: bool = field(init=False, default=False)  # from the model
    _first_failure: Failure | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        self.findings = dict(self.before.findings)

    @property
    def open(self) -> list[Question]:
        """Return the questions that this attempt has yet to settle."""
        due = open_questions(self.version, self.findings, self.recheck, self._settled)
        reopened = self._reopened - self._settled
        if not (due and reopened):
            return due
        return [q for q in self.version.icp.questions if q in due or q.id in reopened]

    @property
    def is_described(self) -> bool:
        """Tell whether the model has already written the company's summary."""
        return any(writeup.summary for writeup in writeups_of(self.findings))

    def renewable(self, question: Question) -> Finding | None:
        """Return the question's finding, if it would do again with its text unchanged."""
        finding = self.findings.get(question.id)
        if finding is None or not finding.is_from_the_site:
            return None
        return finding if may_be_renewed(self.version, question, finding, self.recheck) else None

    def renew(self, name: str, finding: Finding, unconfirmed: Failure | None = None) -> None:
        """Settle a question with this finding. `unconfirmed` says why it keeps its old date."""
        self.findings[name] = finding
        self._settled.add(name)
        self._first_failure = self._first_failure or unconfirmed

    def reopen(self, name: str) -> None:
        """Have a question that is not due asked along with those that are."""
        self._reopened.add(name)

    def let_stand(self, name: str, why: Failure) -> None:
        """Settle a question by keeping its earlier finding, and remember why."""
        self._settled.add(name)
        self._first_failure = self._first_failure or why

    def take(self, answers: Answers) -> None:
        """Take a source's answers, each marked with what it was asked."""
        for name, answer in answers.items():
            if isinstance(answer, Failure):
                self.let_stand(name, answer)
                continue
            is_the_models = answer.answer.source is FoundBy.MODEL
            self._has_a_new_answer |= is_the_models and not answer.is_empty
            key, wording = self.version.question_keys[name]
            second_model = self.recheck.second_model if is_the_models else ""
            asked = answer.changed(
                key=key, wording=wording, asked_at=now(), second_model=second_model
            )
            self.renew(name, asked)

    def adopt(self, candidates: Iterable[Finding], accepted: Recheck) -> None:
        """Settle questions with findings that other jobs have made.

        They must be for the questions that are open or were answered in this attempt, and must do
        under the policy `accepted`. One replaces an answer of this attempt only if it is better.
        """
        usable = [f for f in candidates if self._is_by_the_right_model(f)]
        theirs = matching(self.version, usable)
        open_ids = {question.id for question in self.open}
        for question in self.version.icp.questions:
            finding, ours = theirs.get(question.id), self.findings.get(question.id)
            if finding is None or question.on_site is FoundBy.OPENER:
                continue
            if not will_do(self.version, question, finding, accepted):
                continue
            if _is_worth_adopting(finding, ours, is_open=question.id in open_ids):
                self.renew(question.id, finding)
        self.findings |= best_openers(
            self.version, self.findings, [*self.findings.values(), *usable]
        )

    def failure_to_report(self, failure: Failure | None) -> Failure | None:
        """Return the failure that the run is to show, given how the attempt ended."""
        if failure is None:
            # A second opinion on some of the questions is an opinion all the same.
            is_an_opinion = self.recheck.second_opinion and self._has_a_new_answer
            return None if is_an_opinion else self._first_failure
        return None if self._has_nothing_to_judge(failure) else failure

    def finish(
        self, failure: Failure | None, site: str, history: IcpHistory
    ) -> tuple[Visit, Outcome]:
        """Return the visit to store, and what the run is to point to."""
        has_nothing_to_judge = failure is not None and self._has_nothing_to_judge(failure)
        findings = self.findings
        if failure and not self.before.knows_the_site:
            findings = dict(self.before.findings)
        if has_nothing_to_judge:
            findings = {name: f for name, f in findings.items() if not f.is_from_the_site}

        writeup = self._writeup_to_store(findings)
        visit, stored = store_in_a_visit(
            findings, self.origin, site, now(), writeup, self.site_error
        )
        if failure and not (has_nothing_to_judge or self.before.knows_the_site):
            return visit, Outcome(self.before)

        inputs = NoteInputs(
            findings=stored,
            unreadable=visit if has_nothing_to_judge else None,
            has_failed=failure is not None and not has_nothing_to_judge,
            history=self.before.history,
            rows=self.before.rows,
        )
        domain, icp_id = self.origin.domain, self.origin.icp_id
        note = make_note(domain, self.version, icp_id, inputs)
        note_before = make_note(domain, self.version, icp_id, self.before)
        return visit, final_outcome(self.version.icp, inputs, note, note_before, history)

    def _has_nothing_to_judge(self, failure: Failure) -> bool:
        return failure.reason in NOTHING_TO_JUDGE and not self.before.knows_the_site

    def _is_by_the_right_model(self, finding: Finding) -> bool:
        if finding.answer.source is not FoundBy.MODEL:
            return True
        return finding.answer.second_model == self.recheck.second_model

    def _writeup_to_store(self, findings: dict[str, Finding]) -> Writeup | None:
        """Return this attempt's write-up, completed from those of the earlier findings."""
        new = (f for f in findings.values() if f.visit is None)
        if not any(finding.answer.source is FoundBy.MODEL for finding in new):
            return None
        writeups = writeups_of(self.before.findings) or writeups_of(findings)
        gave_nothing = self._first_failure and not self._has_a_new_answer
        if self.writeup and not (gave_nothing and writeups):
            writeups.insert(0, self.writeup)
        domain, icp_id = self.origin.domain, self.origin.icp_id
        segment = make_note(domain, self.version, icp_id, NoteInputs(findings)).segment
        return combined_writeup(writeups, self.version, icp_id, segment)


def _is_worth_adopting(theirs: Finding, ours: Finding | None, *, is_open: bool) -> bool:
    if ours is None:
        return is_open
    if ours.answer.second_model and not theirs.answer.second_model:
        return False
    if is_open:
        return ours.is_empty or not theirs.is_empty
    is_of_this_attempt = ours.is_from_the_site and ours.visit is None
    return is_of_this_attempt and is_better(theirs, ours)
