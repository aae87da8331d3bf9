"""Defines `Client` and `qualify`, which start runs from Python."""

import warnings
import weakref
from contextlib import ExitStack
from datetime import timedelta
from pathlib import Path
from typing import Any, Self, Unpack

from leadfleet.app.results import reports
from leadfleet.app.results.changes import changes
from leadfleet.app.runs import submitting
from leadfleet.app.runtime.context import App, open_app
from leadfleet.client import arguments
from leadfleet.client.arguments import Leads, QualifyOptions, SubmitOptions, with_options_of
from leadfleet.client.garbage import rare_collections
from leadfleet.client.run import Run
from leadfleet.client.unfinished import Unfinished
from leadfleet.config.option import FrontEnd
from leadfleet.config.settings import load_settings
from leadfleet.config.submission import Submission
from leadfleet.errors import BadInput, for_programs
from leadfleet.records.row import Cells
from leadfleet.records.status import RunStatus, State


class Client:
    """Opens the ledger that the commands use, and runs workers for the runs that it starts.

    Keywords overrule the environment's settings: `Client(model=..., home=...)`. Use it in a `with`
    block, or call `close`.
    """

    def __init__(self, **settings: Any) -> None:
        stack = ExitStack()
        self._app = stack.enter_context(open_app(load_settings(**settings)))
        stack.callback(self._app.stop_workers)
        self._finalizer = weakref.finalize(self, stack.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Let the calls in flight finish, and end every process that it started."""
        self._finalizer()

    @with_options_of(FrontEnd.SUBMIT)
    def submit(self, leads: Leads, **options: Unpack[SubmitOptions]) -> Run:
        """Start a run, or go on with the one of that name. It returns once the work has begun.

        `leads` and `suppress` may be "hubspot:SEGMENT" or "salesforce:LIST_VIEW".
        `suppress=False` forgets the run's suppression list. With `find_domains`, a `UserWarning`
        first names the columns that the model may be sent.
        """
        asked = Submission(
            arguments.leads_of(leads),
            **arguments.submission_fields(options),
            retry_failed=True,
            usual_icp=Path("icp.toml").resolve(),
        )
        with rare_collections():
            submitted = submitting.submit(self._require_app(), asked, tell=_warn)
        rules = [rule.as_json() for rule in submitted.rules]
        return Run(self._require_app, submitted.work.name, submitted.work, rules)

    def run(self, name: str) -> Run:
        """Return a run that is in the ledger, however it was started."""
        overview = reports.overview(self._require_app(), name)
        return Run(self._require_app, overview.run.name)

    def runs(self) -> list[RunStatus]:
        """Return the status of every run, the latest first."""
        return [overview.status for overview in reports.overviews(self._require_app())]

    def changes(self, since: float | timedelta | None = None) -> list[dict[str, Any]]:
        """Return the news of the last `since` days across all runs, as `changes --json` has it."""
        digest = changes(self._require_app(), arguments.age_of(since, "since"))
        return [company.as_json() for company in digest.companies]

    def undo(
        self, push: int | None = None, *, apply: bool = False, limit: int = 500
    ) -> dict[str, Any]:
        """Restore what a push replaced, by default the latest. Without `apply`, it is a dry run."""
        from leadfleet.app.crm.pushing import propose_undo  # it is slow to import

        with propose_undo(self._require_app(), push, limit, dry_run=not apply) as proposal:
            return proposal.as_json(proposal.apply() if apply else None, for_programs)

    def _require_app(self) -> App:
        """Return the app, or raise `BadInput` if the client has been closed."""
        if not self._finalizer.alive:
            raise BadInput(
                "This Client is closed. Use it inside its `with` block, or make another."
            )
        return self._app


def _warn(notice: str) -> None:
    warnings.warn(notice, stacklevel=5)  # the line that called `Client.submit`


@with_options_of(FrontEnd.QUALIFY)
def qualify(leads: Leads, **options: Unpack[QualifyOptions]) -> list[Cells]:
    """Judge the leads, and return a dict for each, in order, with the export's columns.

    Raises `Unfinished` if the run pauses first. The same call again goes on from there.
    """
    with Client() as client:
        run = client.submit(leads, **options)
        status = run.wait()
        rows = list(run.results())
    if status.state is not State.FINISHED:
        why = status.why_paused if status.pause else "It was cancelled."
        raise Unfinished(
            f"The run {status.name!r} stopped at {status.ended:,} of {status.total:,} domains. "
            f"{why} The same call goes on from there; `budget` is the run's total.",
            status,
            rows,
        )
    return rows
