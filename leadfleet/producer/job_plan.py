"""What a run makes of one company: the findings that it points to, and the work that is left.

Nothing here reads or writes the ledger.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from leadfleet.config.questions import own_max_age
from leadfleet.config.version import Version
from leadfleet.findings.company import Company
from leadfleet.findings.derive_note import make_note, writeups_of
from leadfleet.findings.matching import is_better, is_outdated, matching, stand_ins
from leadfleet.findings.open_questions import is_too_old, open_questions, ruling_out
from leadfleet.findings.outcome import Outcome, final_outcome
from leadfleet.ledger.jobs.updates import Location, Update
from leadfleet.records.codes import NOTHING_TO_JUDGE, Failure, Reason, Segment, Status
from leadfleet.records.entry import Entry
from leadfleet.records.finding import Finding, Findings, NoteInputs, Visit
from leadfleet.records.recheck import LONG_AGO, Recheck, Retry


class Terms(NamedTuple):
    """What is the same for every company of a plan."""

    version: Version
    icp_id: str
    for_own: Recheck  # the policy for what this version has already
    for_others: Recheck  # and for what it takes from elsewhere
    is_new_version: bool = False


@dataclass(frozen=True)
class JobPlan:
    terms: Terms
    entry: Entry
    cells: Findings
    company: Company
    earlier: Entry | None = None  # in the version that the run has just left

    def update(self) -> Update | None:
        """Return the change to make, or None if the entry is to be left as it is."""
        if not self._changes_anything:
            return None
        entry = self.entry
        setback, failed_under = (None, None) if self.needs_work else self._setback()
        has_new_inputs = self._has_news or not self.needs_work
        return Update(
            entry,
            needs_work=self.needs_work,
            outcome=self._outcome() if has_new_inputs else None,
            recheck=self._recheck_to_store if self.needs_work else failed_under,
            setback=setback,
            location=self._location(),
            restarts=self.needs_work and self._restarts,
            begins_pass=bool(entry.ended and entry.segment and not self.terms.is_new_version),
        )

    @cached_property
    def needs_work(self) -> bool:
        return bool(self._open) and self._unreadable is None

    @property
    def taken(self) -> list[Finding]:
        """Return the findings about the site that the entry does not point to yet."""
        own = self.entry.inputs.findings
        of_the_site = ((name, f) for name, f in self._findings.items() if f.is_from_the_site)
        return [finding for name, finding in of_the_site if not finding.is_same_as(own.get(name))]

    @property
    def taken_visits(self) -> list[Visit]:
        """Return the visits that the entry does not point to yet."""
        own = {visit.id for visit in self.entry.inputs.visits}
        visits = NoteInputs(self._findings, self._unreadable).visits
        return [visit for visit in visits if visit.id not in own]

    @property
    def reuses_some_answers(self) -> bool:
        open_findings = [self._findings.get(name) for name in self._open]
        return any(finding not in open_findings for finding in self.taken)

    @property
    def has_aged(self) -> bool:
        """Tell whether it is for the age of what is known that the site is read again."""
        if self.entry.ended and not (self.entry.has_failed or self._has_news):
            return True
        return self._has_old_findings

    # Choosing the findings

    @cached_property
    def _best(self) -> dict[str, Finding]:
        """Return the best finding for each question, stand-ins included."""
        version, company = self.terms.version, self.company
        own = {name: f for name, f in self.entry.inputs.findings.items() if f.is_from_the_site}
        inherited = list(self.earlier.inputs.findings.values()) if self.earlier else []
        shared = company.findings
        of_this_icp = [f for f in shared if f.visit and f.visit.origin.icp_id == self.terms.icp_id]

        best = stand_ins(version, [*inherited, *of_this_icp]) | own
        for candidates in (matching(version, inherited), matching(version, shared)):
            for name, finding in candidates.items():
                if self._replaces(name, finding, best.get(name)):
                    best[name] = finding
        return best | dict(self.cells)

    def _replaces(self, name: str, finding: Finding, ours: Finding | None) -> bool:
        if ours is None or is_outdated(ours, self.terms.version.question_keys[name]):
            return True
        # Only the run that asked for a second opinion may let a first one take its place.
        is_the_runs_own = finding.visit is not None and self._is_from_this_run(finding.visit)
        if ours.answer.second_model and not (is_the_runs_own or finding.answer.second_model):
            return False
        return is_better(finding, ours)

    def _is_from_this_run(self, visit: Visit) -> bool:
        return self.earlier is not None and visit in self.earlier.inputs.visits

    @cached_property
    def _findings(self) -> dict[str, Finding]:
        """Return the findings to point to. A stand-in that nothing would ask again is dropped."""
        if self._open:
            return self._best
        keys, own = self.terms.version.question_keys, self.entry.inputs.findings
        return {
            name: finding
            for name, finding in self._best.items()
            if not finding.is_from_the_site or name in own or not is_outdated(finding, keys[name])
        }

    @cached_property
    def _unreadable(self) -> Visit | None:
        """Return a recent visit that found nothing to judge, which holds under any ICP."""
        if not self._open or NoteInputs(self._best).knows_the_site:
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
        return (
            latest
            if self._is_recent(latest, self._recheck.and_then(self.terms.for_others))
            else None
        )

    def _is_recent(self, visit: Visit, recheck: Recheck) -> bool:
        ages = map(own_max_age, self.terms.version.icp.questions)
        oldest = max(recheck.asked_since or LONG_AGO, *map(recheck.oldest_evidence, ages))
        return visit.at >= oldest

    # Deciding on the work

    @cached_property
    def _recheck(self) -> Recheck:
        """Return the plan's policy, joined with that of any work that is still to be done."""
        entry, terms = self.entry, self.terms
        of_the_site = [name for name, finding in self._best.items() if finding.is_from_the_site]
        has_them_all = all(name in entry.inputs.findings for name in of_the_site)
        is_own = has_them_all and (entry.ended or bool(of_the_site))
        asked = terms.for_own if is_own else terms.for_others

        if entry.recheck is None:
            return asked
        if not entry.ended:
            return asked if self._is_asked_afresh(asked) else entry.recheck.and_then(asked)
        if terms.for_own.retry is Retry.NEVER:
            return asked
        return entry.recheck.without_asking_again().and_then(asked)

    @cached_property
    def _open(self) -> list[str]:
        questions = open_questions(self.terms.version, self._best, self._recheck)
        return [question.id for question in questions]

    @property
    def _recheck_to_store(self) -> Recheck | None:
        """Return None where the run's own options say it all, as for most of a new list."""
        recheck = self._recheck
        is_special = recheck.asked_since or recheck.site or self.entry.exists
        return recheck if is_special or self._findings.keys() - self.cells.keys() else None

    @property
    def _has_old_findings(self) -> bool:
        asked = (q for q in self.terms.version.icp.questions if q.id in self._best)
        return any(is_too_old(q, self._best[q.id], self._recheck) for q in asked)

    def _is_asked_afresh(self, asked: Recheck) -> bool:
        """Tell whether a policy asks for answers that are newer than the job's work so far."""
        so_far = self.entry.recheck.asked_since if self.entry.recheck else None
        return (asked.asked_since or LONG_AGO) > (so_far or LONG_AGO)

    @property
    def _restarts(self) -> bool:
        entry = self.entry
        if not entry.ended:
            return entry.exists and self._is_asked_afresh(self._recheck)
        return not (can_go_on(entry) and self.terms.for_own.retry is Retry.RESUME)

    @property
    def _changes_anything(self) -> bool:
        entry = self.entry
        if entry.status is Status.RUNNING:  # its worker is disturbed only where it must be
            had = {name: f for name, f in entry.inputs.findings.items() if not f.is_from_the_site}
            return self._restarts or self.cells != had
        if self._has_news:
            return True
        if not self.needs_work:
            return not entry.ended
        if entry.ended:
            is_retried = self.terms.for_own.retry is not Retry.NEVER
            return not entry.has_failed or is_retried or self._has_old_findings
        if not entry.exists:
            return self._recheck_to_store is not None or self._location() != Location()
        return self._asks_for_more_than(entry.recheck or Recheck())

    def _asks_for_more_than(self, stored: Recheck) -> bool:
        ours = self._recheck
        times = ("read_since", "asked_since", "pages_since")
        if any(getattr(ours, name) != getattr(stored, name) for name in times):
            return True
        return len(self._open) != len(open_questions(self.terms.version, self._best, stored))

    # Putting the result together

    @cached_property
    def _has_news(self) -> bool:
        own = self.entry.inputs
        if own.findings.keys() != self._findings.keys():
            return True
        if not all(f.is_same_as(own.findings[name]) for name, f in self._findings.items()):
            return True
        if self._unreadable and self._unreadable is not own.unreadable:
            return True
        return self._goes_on_from is not self.entry

    @cached_property
    def _goes_on_from(self) -> Entry:
        """Return the entry whose history this one carries on: that of the run's latest version."""
        earlier = self.earlier
        if earlier and earlier.inputs.history not in ((), self.entry.inputs.history):
            return earlier
        return self.entry

    def _outcome(self) -> Outcome:
        version, before = self.terms.version, self._goes_on_from
        history = before.inputs.history or self.company.history
        findings = self._findings
        if self._unreadable:
            findings = dict(self.cells)
        inputs = NoteInputs(findings, self._unreadable, self._described_by(), history=history)
        note = make_note(self.entry.domain, version, self.terms.icp_id, inputs)
        if not self.needs_work:
            note_before = before.note or (self.earlier.note if self.earlier else None)
            return final_outcome(inputs, note, note_before, self.company.history)

        # While the rest is asked, it is a verdict if more answers could not be missed.
        has_every_answer = version.question_keys.keys() <= findings.keys()
        is_whole = has_every_answer or bool(ruling_out(version.icp, findings))
        is_decided = inputs.knows_the_site and note.segment is not Segment.UNKNOWN
        return Outcome(inputs, note if is_whole or is_decided else None)

    def _described_by(self) -> Visit | None:
        """Return a visit that names the company, for one whose stand-ins have all been dropped."""
        if writeups_of(self._findings):
            return None
        visits = (f.visit for f in self._best.values() if f.visit and f.visit.writeup)
        return None if self._unreadable else next(visits, self.entry.inputs.described_by)

    def _setback(self) -> tuple[Failure | None, Recheck | None]:
        """Return the failure that stands beside these findings, and the policy to retry by."""
        of_the_site = [f for f in self._findings.values() if f.is_from_the_site]
        if not of_the_site or self._unreadable:
            return None, None
        for entry in filter(None, (self.entry, self.earlier)):
            theirs = entry.inputs.findings.values()
            if entry.setback and all(any(map(f.is_same_as, theirs)) for f in of_the_site):
                failure = Failure(
                    reason=entry.setback, detail=entry.detail, moved_to=entry.moved_to
                )
                return failure, entry.recheck
        visit = self.company.last_error
        if visit and all(finding.reading.at < visit.at for finding in of_the_site):
            return visit.error, Recheck(read_since=visit.at)
        return None, None

    def _location(self) -> Location | None:
        """Return where the company is now read, if that was learned elsewhere."""
        earlier, company = self.earlier, self.company
        if self.entry.exists and not self.taken_visits:
            return None
        if earlier and earlier.exists and all(map(self._is_from_this_run, self.taken_visits)):
            return Location(earlier.site, earlier.follows)
        return Location(company.site, company.follows)


def can_go_on(entry: Entry) -> bool:
    """Tell whether an ended job has a transcript that another attempt could go on with."""
    return entry.status is Status.FAILED and entry.reason is not Reason.MODEL_ERROR
