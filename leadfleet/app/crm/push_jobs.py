"""Pushes and undos for a page, which cannot wait for the CRM: previewed first, then applied."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from leadfleet.app.crm.pushing import Proposal
from leadfleet.app.runtime.background_cache import in_a_thread
from leadfleet.crm.report import PushOutcome
from leadfleet.errors import Conflict, Fault, Message, NotFound
from leadfleet.records.push_records import Values

_KEPT = 20


class Propose(Protocol):
    def __call__(self, *, dry_run: bool) -> AbstractContextManager[Proposal]: ...


class Report(NamedTuple):
    """Where a job stands. With neither a proposal nor trouble, it is still at work."""

    is_applied: bool
    proposal: Proposal | None = None
    outcome: PushOutcome | None = None
    trouble: Message = ()


class _Job(NamedTuple):
    propose: Propose
    is_applied: bool
    report: Future[Report]


class PushJobs:
    """The caller names each job, so that a request that comes twice starts it once."""

    def __init__(self) -> None:
        self._jobs: dict[str, _Job] = {}
        self._lock = threading.Lock()

    def preview(self, name: str, propose: Propose) -> None:
        def work() -> Report:
            with propose(dry_run=True) as proposal:
                return Report(False, proposal)

        with self._lock:
            if name not in self._jobs:
                ended = [old for old, job in self._jobs.items() if job.report.done()]
                for old in ended[:-_KEPT]:
                    del self._jobs[old]
                self._start(name, propose, work, is_applied=False)

    def apply(self, name: str) -> None:
        """Only if it would still do just what its preview showed."""

        def work() -> Report:
            with propose(dry_run=False) as proposal:
                if _effect(proposal) != agreed:
                    raise Conflict(
                        "The verdicts or the CRM have changed since that preview, so nothing was "
                        "written. Preview it again."
                    )
                return Report(True, proposal, proposal.apply())

        with self._lock:
            if (shown := self.report(name)).proposal and not shown.is_applied:
                propose, agreed = self._jobs[name].propose, _effect(shown.proposal)
                self._start(name, propose, work, is_applied=True)

    def report(self, name: str) -> Report:
        if (job := self._jobs.get(name)) is None:
            raise NotFound("That preview is no longer kept. The list of runs links to all pushes.")
        try:
            return job.report.result() if job.report.done() else Report(job.is_applied)
        except Fault as fault:
            return Report(job.is_applied, trouble=fault.message)

    def _start(
        self, name: str, propose: Propose, work: Callable[[], Report], *, is_applied: bool
    ) -> None:
        self._jobs[name] = _Job(propose, is_applied, in_a_thread(work))


def _effect(proposal: Proposal) -> dict[str, tuple[Values, Values]]:
    return {write.company: (write.before, write.after) for write, _ in proposal.plan.changes}
