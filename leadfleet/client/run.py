"""Defines `Run`, the Python API's handle on one run."""

import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

from leadfleet.app.icps import refining
from leadfleet.app.results import company_details, exporting, reports
from leadfleet.app.runs import deleting, refreshing, run_control, watching
from leadfleet.app.runtime.context import App
from leadfleet.app.runtime.work import Work
from leadfleet.client.arguments import Dollars, FilePath, age_of, dollars_of, text_of
from leadfleet.client.garbage import rare_collections
from leadfleet.errors import BadInput, Fault, RunCommand, for_programs
from leadfleet.records.codes import Reason, Segment, Status, code_of
from leadfleet.records.crm_name import CrmName
from leadfleet.records.row import Cells
from leadfleet.records.status import RunStatus

_WITHOUT_WORKERS_S = 60


class Run:
    """Reads and controls one run, for as long as the client that returned it is open."""

    def __init__(
        self,
        app: Callable[[], App],
        name: str,
        work: Work | None = None,
        rules: Iterable[dict[str, Any]] = (),
    ) -> None:
        self.name = name
        self.rules = list(rules)  # from `submit`: what each column rule has ruled out
        self._app = app
        self._work = work

    def __repr__(self) -> str:
        return f"<leadfleet.Run {self.name!r}>"

    def status(self) -> RunStatus:
        """Return the run's state, counts and spending at this moment."""
        self._app().release_idle()
        return reports.overview(self._app(), self.name).status

    def wait(
        self, on_progress: Callable[[RunStatus], object] | None = None, timeout: float | None = None
    ) -> RunStatus:
        """Wait until the run finishes, pauses or is cancelled, and return its status.

        `on_progress` is called at each change. After `timeout` seconds it raises TimeoutError, and
        the work goes on.
        """
        app = self._app()
        last_reported: RunStatus | None = None
        started = time.monotonic()
        had_workers_at = started

        def report(status: RunStatus) -> None:
            nonlocal last_reported
            if on_progress and status != last_reported:
                last_reported = status
                on_progress(status)

        def watch(status: RunStatus) -> None:
            nonlocal had_workers_at
            report(status)
            now = time.monotonic()
            if timeout is not None and now - started > timeout:
                raise TimeoutError(f"{self.name} has done {status.ended:,} of {status.total:,}.")
            if status.workers or app.has_workers:
                had_workers_at = now
            elif now - had_workers_at > _WITHOUT_WORKERS_S:
                raise Fault(
                    "No worker is alive on the shared Redis.", RunCommand("Start {}.", "worker")
                )

        work = self._work or run_control.follow(app, self.name)
        status = work.wait(watch)
        self._work = None
        report(status)
        return status

    def results(self, segment: str | None = None, status: str | None = None) -> Iterator[Cells]:
        """Yield a dict for each row of the list, in order, with the results so far."""
        wanted = exporting.Filter(
            code_of(Segment, segment) if segment else None,
            code_of(Status, status) if status else None,
        )
        for row in exporting.rows(self._app(), self.name, wanted):
            yield row
            self._app()  # raises if the client, and so its ledger, has been closed meanwhile

    @rare_collections()
    def export(
        self,
        path: FilePath,
        *,
        segments: Iterable[str] = (),
        min_score: int | None = None,
        columns: Iterable[str] = (),
        per_company: bool = False,
        call_sheet: bool = False,
        people: bool = False,
    ) -> Path:
        """Write a .csv, .xlsx or .jsonl file. With `segments` or `min_score`, the best first.

        A `call_sheet` has a row for each fit, for a sales person. `people` has one for each person.
        """
        chosen = [code_of(Segment, segment) for segment in _as_list(segments)]
        wanted = exporting.Selection(chosen, min_score, _as_list(columns), per_company)
        made = exporting.prepare(
            self._app(), self.name, wanted=wanted, call_sheet=call_sheet, people=people
        )
        return made.save(Path(path).expanduser().resolve()).path

    def override(self, domain: str, segment: str | None, comment: str = "") -> None:
        """Decide a domain yourself or, with no segment, take that back."""
        decided = None if segment is None else code_of(Segment, segment)
        company_details.decide(
            self._app(), self.name, domain, decided, text_of(comment, "comment") or ""
        )

    def requeue(
        self,
        *,
        reasons: Iterable[str] = (),
        domains: Iterable[str] = (),
        segments: Iterable[str] = (),
        model: str = "",
    ) -> int:
        """Try the failed domains again, or those that are named. Return how many."""
        chosen = run_control.RequeueSelection(
            [code_of(Reason, reason) for reason in _as_list(reasons)],
            _as_list(domains),
            [code_of(Segment, segment) for segment in _as_list(segments)],
            model,
        )
        _, entries, work = run_control.requeue(self._app(), self.name, chosen, will_write=False)
        self._start(work)
        return len(entries)

    def refresh(
        self, max_age: float | timedelta | None = None, budget: Dollars | None = None
    ) -> int:
        """Read again what is too old, under a budget of its own. Return how many domains.

        If a list cannot be read again, its last copy stands, and a `UserWarning` says so.
        """
        age = age_of(max_age)
        dollars = dollars_of(budget)
        with rare_collections():
            begun = refreshing.refresh(self._app(), self.name, age, dollars, will_write=False)
        self._work = begun.work
        for warning in begun.warnings:
            warnings.warn(warning, stacklevel=2)
        return begun.domains

    def watch(
        self, every: float | timedelta | None = None, budget: Dollars | None = None
    ) -> dict[str, Any]:
        """Have any running app, server or worker refresh the run every so many days.

        Return the schedule, as `status --json` has it.
        """
        period = age_of(every, "every")
        return watching.watch(self._app(), self.name, period, dollars_of(budget)).as_json()

    def stop_watching(self) -> None:
        """Remove the run's schedule."""
        watching.stop_watching(self._app(), self.name)

    @rare_collections()
    def diff(self, against: str | None = None) -> dict[str, Any]:
        """Return the latest change, or the change from another run, as `diff --json` gives it."""
        return refining.diff(self._app(), self.name, None, None, against).as_json()

    @rare_collections()
    def push(
        self,
        crm: str,
        *,
        apply: bool = False,
        limit: int = 500,
        properties: Iterable[str] | None = None,
        prefix: str | None = None,
        overwrite: bool = False,
        id_column: str | int | None = None,
        by_domain: bool = False,
    ) -> dict[str, Any]:
        """Write the verdicts to "hubspot" or "salesforce". Without `apply`, it is a dry run.

        It returns what `push --json` prints. Look there for what was `left` out, or `stopped`.
        """
        from leadfleet.app.crm.pushing import PushOrder, propose_push  # it is slow to import

        if crm not in tuple(CrmName):
            raise BadInput(f"{crm!r} is no CRM. Use one of: {', '.join(CrmName)}.")
        order = PushOrder(
            CrmName(crm),
            limit,
            properties=None if properties is None else _as_list(properties),
            id_column=text_of(id_column, "id_column"),
            by_domain=by_domain,
            prefix=text_of(prefix, "prefix"),
            overwrite=overwrite,
        )
        with propose_push(self._app(), self.name, order, dry_run=not apply) as proposal:
            return proposal.as_json(proposal.apply() if apply else None, for_programs)

    def pause(self) -> None:
        """Stop starting work. Calls in flight finish."""
        run_control.pause(self._app(), self.name)

    def resume(self, budget: Dollars | None = None) -> None:
        """Go on with a paused run. `budget` is the run's new total."""
        work = run_control.resume(self._app(), self.name, dollars_of(budget), will_write=False)
        self._start(work)

    def cancel(self) -> None:
        """Stop the run. What is done can still be exported."""
        run_control.cancel(self._app(), self.name)

    def delete(self) -> None:
        """Remove the run from the ledger. Its decisions, pushes and output files stay."""
        deleting.delete_run(self._app(), self.name)

    def _start(self, work: Work | None) -> None:
        if work:
            self._work = work
            work.start()
            for warning in reports.overview(self._app(), self.name).list_warnings:
                warnings.warn(warning, stacklevel=3)


def _as_list(texts: Iterable[str]) -> list[str]:
    return [texts] if isinstance(texts, str) else list(texts)
