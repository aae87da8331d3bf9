"""Previews and applies CRM pushes and undos in threads, since a page cannot wait for the CRM."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from functools import partial
from typing import NamedTuple, Protocol

from leadfleet.app.crm.pushing import Proposal
from leadfleet.app.runtime.background_cache import in_a_thread
from leadfleet.crm.report import PushOutcome
from leadfleet.errors import Conflict, Fault, Message, NotFound
from leadfleet.records.push_records import Values

_MAX_ENDED_JOBS = 20


class Propose(Protocol):
    """Opens a proposal: `propose_push` or `propose_undo`, with its other arguments bound."""

    def __call__(self, *, dry_run: bool) -> AbstractContextManager[Proposal]: ...


class Report(NamedTuple):
    """Describes a job's state. With neither a proposal nor trouble, it is still running."""

    is_applied: bool
    proposal: Proposal | None = None
    outcome: PushOutcome | None = None
    trouble: Message = ()


class _Job(NamedTuple):
    propose: Propose
    is_applied: bool
    report: Future[Report]


class PushJobs:
    """Keeps the latest jobs by name. The caller names each, so a repeated request runs once."""

    def __init__(self) -> None:
        self._jobs: dict[str, _Job] = {}
        self._lock = threading.Lock()

    def preview(self, name: str, propose: Propose) -> None:
        """Start a dry run under this name, unless there is such a job already."""

        def work() -> Report:
            with propose(dry_run=True) as proposal:
                return Report(is_applied=False, proposal=proposal)

        with self._lock:
            if name not in self._jobs:
                ended = [old for old, job in self._jobs.items() if job.report.done()]
                for old in ended[:-_MAX_ENDED_JOBS]:
                    del self._jobs[old]
                self._start(name, propose, work, is_applied=False)

    def apply(self, name: str) -> None:
        """Start applying a previewed job. It fails if it would no longer do what was shown."""
        with self._lock:
            preview = self.report(name)
            if preview.proposal is None or preview.is_applied:
                return
            propose = self._jobs[name].propose
            work = partial(_apply_if_unchanged, propose, preview.proposal)
            self._start(name, propose, work, is_applied=True)

    def report(self, name: str) -> Report:
        """Return a job's state, without waiting for it."""
        job = self._jobs.get(name)
        if job is None:
            raise NotFound("That preview is no longer kept. The list of runs links to all pushes.")
        try:
            return job.report.result() if job.report.done() else Report(job.is_applied)
        except Fault as fault:
            return Report(job.is_applied, trouble=fault.message)

    def _start(
        self, name: str, propose: Propose, work: Callable[[], Report], *, is_applied: bool
    ) -> None:
        self._jobs[name] = _Job(propose, is_applied, in_a_thread(work))


def _apply_if_unchanged(propose: Propose, previewed: Proposal) -> Report:
    with propose(dry_run=False) as proposal:
        if _effect(proposal) != _effect(previewed):
            raise Conflict(
                "The verdicts or the CRM have changed since that preview, so nothing was "
                "written. Preview it again."
            )
        return Report(is_applied=True, proposal=proposal, outcome=proposal.apply())


def _effect(proposal: Proposal) -> dict[str, tuple[Values, Values]]:
    """Return each company's values before and after the proposed write."""
    return {write.company: (write.before, write.after) for write, _ in proposal.plan.changes}
