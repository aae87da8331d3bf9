"""Plans one company's job: the findings that the run points to, and the work that is left.

Nothing here reads or writes the ledger.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from leadfleet.config.questions import own_max_age
from leadfleet.config.version import Version
from leadfleet.findings.company import Company
from leadfleet.findings.derive_note import make_note, writeups_of
from leadfleet.findings.matching import is_outdated
from leadfleet.findings.open_questions import is_too_old, open_questions, ruling_out
from leadfleet.findings.openers import openers_to_write
from leadfleet.findings.outcome import Outcome, final_outcome, interim_outcome, note_as_known
from leadfleet.ledger.jobs.updates import Location, Update
from leadfleet.producer.finding_choice import EarlierWork, best_findings
from leadfleet.records.codes import NOTHING_TO_JUDGE, Failure, Reason, Segment, Status
from leadfleet.records.entry import Entry
from leadfleet.records.finding import Finding, Findings, NoteInputs, Visit
from leadfleet.records.judged_cell import JudgedRow
from leadfleet.records.recheck import LONG_AGO, Recheck, Retry


class PlanContext(NamedTuple):
    """Holds what is the same for every company of a plan."""

    version: Version
    icp_id: str
    for_own: Recheck  # the policy for the findings that this version has already
    for_others: Recheck  # the policy for those that it takes from elsewhere
    is_new_version: bool = False


@dataclass(frozen=True)
class JobPlan:
    """Works out the `update` for one company from all that is known about it."""

    context: PlanContext
    entry: Entry  # as the run's version has it now
    cells: Findings  # what the ICP's column rules make of the company's rows
    company: Company
    earlier: EarlierWork
    rows: tuple[JudgedRow, ...] = ()  # what the rules make of each of those rows
    known_to_the_icp: Sequence[Finding] = ()  # in its other runs, if the company is new to this one

    def update(self) -> Update | None:
        """Return the change to make, or None if the entry is to be left as it is."""
        if not self._changes_anything:
            return None
        entry = self.entry
        had_a_verdict = entry.ended and entry.segment is not None
        common = Update(
            entry,
            needs_work=self.needs_work,
            location=self._location(),
            begins_pass=had_a_verdict and not self.context.is_new_version,
        )
        if self.needs_work:
            outcome = self._outcome() if self._has_new_inputs else None
            return common._replace(
                outcome=outcome, recheck=self._recheck_to_store, restarts=self._restarts
            )
        error, retry_policy = self._last_error()
        return common._replace(outcome=self._outcome(), last_error=error, recheck=retry_policy)

    @cached_property
    def needs_work(self) -> bool:
        return bool(self._open_ids) and self._unreadable is None

    @property
    def taken_visits(self) -> list[Visit]:
        """Return the visits that the entry does not point to yet."""
        own = {visit.id for visit in self.entry.inputs.visits}
        visits = NoteInputs(self._findings, self._unreadable).visits
        return [visit for visit in visits if visit.id not in own]

    @property
    def reuses_some_answers(self) -> bool:
        """Tell whether a finding from elsewhere settles one of the questions."""
        own = self.entry.inputs.findings
        for name, finding in self._findings.items():
            is_new = finding.is_from_the_site and not finding.is_same_as(own.get(name))
            if is_new and name not in self._open_ids:
                return True
        return False

    @property
    def has_aged(self) -> bool:
        """Tell whether the site is read again because what is known of it is too old."""
        if self.entry.ended and not (self.entry.has_failed or self._has_new_inputs):
            return True
        return self._has_old_findings

    # Choosing the findings

    @cached_property
    def _best(self) -> dict[str, Finding]:
        """Return the best finding for each question, stand-ins included."""
        version, icp_id = self.context.version, self.context.icp_id
        from_the_site = best_findings(version, icp_id, self.entry, self.earlier, self.company)
        return from_the_site | dict(self.cells)

    @cached_property
    def _findings(self) -> dict[str, Finding]:
        """Return the findings to point to. A stand-in that nothing would ask again is dropped."""
        if self._open_ids:
            return self._best
        keys, own = self.context.version.question_keys, self.entry.inputs.findings
        return {
            name: finding
            for name, finding in self._best.items()
            if not finding.is_from_the_site or name in own or not is_outdated(finding, keys[name])
        }

    @cached_property
    def _unreadable(self) -> Visit | None:
        """Return a recent visit that found nothing to judge, which holds under any ICP."""
        if not self._open_ids or NoteInputs(self._best).knows_the_site:
            return None
        entry = self.entry
        own = entry.inputs.unreadable if entry.ended and entry.segment else None
        if own and self._is_recent(own, self._recheck):
            return own

        latest = self.company.last_error
        if not (latest and latest.error and latest.error.reason in NOTHING_TO_JUDGE):
            return None
        if self._recheck.site and latest.company != self._recheck.site:
            return None
        policy = self._recheck.and_then(self.context.for_others)
        return latest if self._is_recent(latest, policy) else None

    def _is_recent(self, visit: Visit, recheck: Recheck) -> bool:
        ages = map(own_max_age, self.context.version.icp.questions)
        oldest = max(recheck.asked_since or LONG_AGO, *map(recheck.oldest_evidence, ages))
        return visit.at >= oldest

    # Deciding on the work

    @cached_property
    def _recheck(self) -> Recheck:
        """Return the plan's policy, joined with that of any work that is still to be done."""
        entry, context = self.entry, self.context
        site_answers = [name for name, finding in self._best.items() if finding.is_from_the_site]
        has_them_all = all(name in entry.inputs.findings for name in site_answers)
        is_own_work = has_them_all and (entry.ended or bool(site_answers))
        asked = context.for_own if is_own_work else context.for_others

        if entry.recheck is None:
            return asked
        if not entry.ended:
            return asked if self._is_asked_afresh(asked) else entry.recheck.and_then(asked)
        if context.for_own.retry is Retry.NEVER:
            return asked
        return entry.recheck.without_asking_again().and_then(asked)

    @cached_property
    def _open_ids(self) -> list[str]:
        return self._open_under(self._recheck)

    def _open_under(self, recheck: Recheck) -> list[str]:
        questions = open_questions(self.context.version, self._best, recheck)
        questions += openers_to_write(self.context.version, self._best, recheck)
        return [question.id for question in questions]

    @property
    def _recheck_to_store(self) -> Recheck | None:
        """Return the job's policy, or None if the run's options imply it, as on a new list."""
        recheck = self._recheck
        has_site_findings = bool(self._findings.keys() - self.cells.keys())
        is_special = recheck.asked_since or recheck.site or self.entry.exists or has_site_findings
        return recheck if is_special else None

    @property
    def _has_old_findings(self) -> bool:
        answered = (q for q in self.context.version.icp.questions if q.id in self._best)
        return any(is_too_old(q, self._best[q.id], self._recheck) for q in answered)

    def _is_asked_afresh(self, asked: Recheck) -> bool:
        """Tell whether a policy asks for answers that are newer than the job's work so far."""
        so_far = self.entry.recheck.asked_since if self.entry.recheck else None
        return (asked.asked_since or LONG_AGO) > (so_far or LONG_AGO)

    @property
    def _restarts(self) -> bool:
        """Tell whether the job begins a new round, as opposed to resuming its transcript."""
        entry = self.entry
        if not entry.ended:
            return entry.exists and self._is_asked_afresh(self._recheck)
        return not (can_resume(entry) and self.context.for_own.retry is Retry.RESUME)

    @property
    def _changes_anything(self) -> bool:
        entry = self.entry
        if entry.status is Status.RUNNING:  # its worker is disturbed only where it must be
            own = entry.inputs
            return self._restarts or self.cells != own.cells or self.rows != own.rows
        if self._has_new_inputs:
            return True
        if not self.needs_work:
            return not entry.ended
        if entry.ended:
            is_retried = self.context.for_own.retry is not Retry.NEVER
            return not entry.has_failed or is_retried or self._has_old_findings
        if not entry.exists:
            return self._recheck_to_store is not None or self._location() != Location()
        return self._asks_for_more_than(entry.recheck or Recheck())

    def _asks_for_more_than(self, stored: Recheck) -> bool:
        times = ("read_since", "asked_since", "pages_since")
        if any(getattr(self._recheck, name) != getattr(stored, name) for name in times):
            return True
        return len(self._open_ids) != len(self._open_under(stored))

    # Putting the result together

    @cached_property
    def _has_new_inputs(self) -> bool:
        """Tell whether the note would be derived from anything else than it is now."""
        own = self.entry.inputs
        if own.findings.keys() != self._findings.keys() or own.rows != self.rows:
            return True
        if not all(f.is_same_as(own.findings[name]) for name, f in self._findings.items()):
            return True
        if self._unreadable and self._unreadable is not own.unreadable:
            return True
        return self._entry_with_the_history is not self.entry

    @cached_property
    def _entry_with_the_history(self) -> Entry:
        """Return the entry whose history is carried on, which is the latest version's."""
        earlier = self.earlier.entry
        if earlier and earlier.inputs.history not in ((), self.entry.inputs.history):
            return earlier
        return self.entry

    def _outcome(self) -> Outcome:
        version, before = self.context.version, self._entry_with_the_history
        findings = dict(self.cells) if self._unreadable else self._findings
        history = before.inputs.history or self.company.history.milestones
        inputs = NoteInputs(
            findings, self._unreadable, self._described_by(), history=history, rows=self.rows
        )
        note = make_note(self.entry.domain, version, self.context.icp_id, inputs)
        earlier_note = self.earlier.entry.note if self.earlier.entry else None
        note_before = before.note or earlier_note
        if note_before is None and not self._unreadable:
            icp_id, known = self.context.icp_id, self.known_to_the_icp
            note_before = note_as_known(self.entry.domain, version, icp_id, inputs, known)
        if not self.needs_work:
            return final_outcome(version.icp, inputs, note, note_before, self.company.history)

        # While the rest is asked, the note is shown only if no missing answer is needed for it.
        needed = version.question_keys.keys() - {field.id for field in version.icp.openers}
        has_every_answer = needed <= findings.keys()
        is_complete = has_every_answer or bool(ruling_out(version.icp, findings))
        is_decided = inputs.knows_the_site and note.segment is not Segment.UNKNOWN
        outcome = interim_outcome(inputs, note, note_before, self.company.history)
        return outcome if is_complete or is_decided else outcome._replace(note=None)

    def _described_by(self) -> Visit | None:
        """Return a visit that names the company, for one whose stand-ins have all been dropped."""
        if self._unreadable or writeups_of(self._findings):
            return None
        visits = (f.visit for f in self._best.values() if f.visit and f.visit.writeup)
        return next(visits, self.entry.inputs.described_by)

    def _last_error(self) -> tuple[Failure | None, Recheck | None]:
        """Return the failure that came after these findings, and the policy to retry it by."""
        site_findings = [f for f in self._findings.values() if f.is_from_the_site]
        if not site_findings or self._unreadable:
            return None, None

        for entry in filter(None, (self.entry, self.earlier.entry)):
            if entry.last_error and _points_to_all(entry, site_findings):
                error = Failure(
                    reason=entry.last_error, detail=entry.detail, moved_to=entry.moved_to
                )
                return error, entry.recheck

        visit = self.company.last_error
        if visit and all(finding.reading.at < visit.at for finding in site_findings):
            return visit.error, Recheck(read_since=visit.at)
        return None, None

    def _location(self) -> Location | None:
        """Return where the company is now read, if that was learned elsewhere."""
        if self.entry.exists and not self.taken_visits:
            return None
        earlier = self.earlier.entry
        if earlier and all(map(self.earlier.includes, self.taken_visits)):
            return Location(earlier.site, earlier.follows)
        return Location(self.company.site, self.company.follows)


def _points_to_all(entry: Entry, findings: list[Finding]) -> bool:
    own = entry.inputs.findings.values()
    return all(any(map(finding.is_same_as, own)) for finding in findings)


def can_resume(entry: Entry) -> bool:
    """Tell whether an ended job has a transcript that another attempt could go on with."""
    return entry.status is Status.FAILED and entry.reason is not Reason.MODEL_ERROR
