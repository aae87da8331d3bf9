"""Defines `Work`, the one way to wait for a run and write its output, on any fleet."""

import time
import uuid
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from leadfleet.app.runtime.context import App
from leadfleet.app.runtime.executor import Executor
from leadfleet.errors import BadInput, BadSettings, Conflict, Fault, GiveOption
from leadfleet.ledger.fleet import presence
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Options
from leadfleet.ledger.runs.webhook_events import Outbox
from leadfleet.records.status import RunStatus, State
from leadfleet.results.export import usual_sheet
from leadfleet.results.run_output import write_output
from leadfleet.results.writers import Sheet

_POLL_S = 0.2
_WAIT_FOR_REDIS_S = 900


class Written(NamedTuple):
    """Says where an output file was written."""

    path: Path
    moved_aside: Path | None  # where another file of that name went


class Work:
    """Starts, waits for and writes out a run, as it was when this object was made.

    If another command restarts the run with another list, ICP or sample, `wait` raises `Conflict`,
    unless `only_watches` is set.
    """

    def __init__(
        self, app: App, run: Run, options: Options | None = None, *, only_watches: bool = False
    ) -> None:
        self.name = run.name
        self.run = run
        self.options = options or run.options()
        self._app = app
        self._version_id = run.version_id
        self._list = run.about()["list"]
        self.sample = self.options.sample if (run.is_sampled() or options) else None
        self._only_watches = only_watches
        self._follower = uuid.uuid4().hex

    @property
    def flower_url(self) -> str:
        """Return the address of the private fleet's Flower, or "" if there is none."""
        if self._app.flower and self._app.has_workers:
            return self._app.flower.url
        return ""

    def status(self) -> RunStatus:
        return self.run.status()

    def start(self, at_least: int = 0) -> None:
        """Start the workers, with a slot for each domain that is left or for `at_least`."""
        status = self.status()
        if status.state is State.RUNNING or at_least:
            left = status.total - status.ended
            self._app.start_workers(self.run, max(left, at_least))

    def wait(
        self,
        on_progress: Callable[[RunStatus], object] = lambda status: None,
        *,
        on_trouble: Callable[[str, float], None] = lambda trouble, waited_s: None,
        keep_workers: bool = False,
    ) -> RunStatus:
        """Wait until the run is no longer running, and return its status.

        `on_progress` is called at each poll, and may raise to stop waiting. `on_trouble` is told
        why Redis is being waited for, and for how long it has been.
        """
        with closing(self._app.store.waiting_up_to(_WAIT_FOR_REDIS_S)) as store:
            store.on_wait = on_trouble
            run = Run(store, self.name)
            try:
                # Someone may resume the run while its workers are still winding down from a pause.
                while (status := self._checked_status(run)).state is State.RUNNING:
                    executor = self._app.executor(run)
                    self._app.start_workers(run, status.total - status.ended)
                    self._poll_while_running(run, executor, on_progress)
                    if not keep_workers:
                        executor.stop()
            finally:
                store.wait_s = 0
                with suppress(Fault):
                    presence.unfollow(store, self._follower, run.id)
        if not keep_workers:
            self.stop()
            self._app.release(self.run)
        return status

    def stop(self) -> None:
        """Let the calls in flight finish, and start no more."""
        self._app.executor(self.run).stop()

    def sheet(self) -> Sheet:
        """Return the rows of the output, with the results so far."""
        return usual_sheet(self.run.at(self._version_id), self.sample)

    def write_output(self) -> Written | None:
        """Write the run's output file. Return None if the run has none."""
        path = self.sample.out if self.sample else self.options.out
        if not path:
            return None
        moved_aside = write_output(self.run.at(self._version_id), self.sample, path)
        return Written(path, moved_aside)

    def _poll_while_running(
        self, run: Run, executor: Executor, on_progress: Callable[[RunStatus], object]
    ) -> None:
        while (status := self._checked_status(run)).state is State.RUNNING:
            if not self._only_watches:
                presence.follow(run.store, self._follower, run.id)
            executor.keep_alive(status)
            on_progress(status)
            time.sleep(_POLL_S)

    def _checked_status(self, run: Run) -> RunStatus:
        """Return the run's status, or raise `Conflict` if it is no longer the same work."""
        status = run.status()
        sample = run.sample()
        has_shrunk = sample and (self.sample is None or sample.size < self.sample.size)
        is_another = (run.version_id, run.about()["list"]) != (self._version_id, self._list)
        if (has_shrunk or is_another) and not self._only_watches:
            raise Conflict(
                f"Another command has started the run {self.name!r} with another list, ICP or "
                "sample, so this one has stopped.",
                GiveOption(
                    "Let that finish and ask again, or give this one its own {}.",
                    "name",
                    otherwise="Let that finish, and ask again.",
                ),
            )
        return status


def check_workers(app: App, run: Run, model: str | None, *, in_batches: bool = False) -> None:
    """Raise `BadSettings` if no worker could do the run. `model` is None if it needs none.

    Call it before the run is changed.
    """
    others_will_do_it = not app.settings.has_api_key and run.exists() and run.status().workers
    try:
        if not others_will_do_it:
            app.executor(run).check(model, in_batches=in_batches)
    except BadInput as error:
        raise BadSettings(*error.message) from None


def subscribe_webhook(app: App, run: Run) -> None:
    """Have the run's events sent to the webhook, if one is configured."""
    if url := app.settings.webhook_url:
        Outbox(app.store, url.get_secret_value()).subscribe(run)
        app.expects_events.set()
