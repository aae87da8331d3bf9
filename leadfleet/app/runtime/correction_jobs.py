"""Applies typed websites to long lists in the background, where no request waits for it."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from leadfleet.app.runtime.context import App
from leadfleet.app.runtime.work import Work
from leadfleet.errors import Fault
from leadfleet.ledger.runs import deletion
from leadfleet.ledger.runs.catalog import all_runs
from leadfleet.ledger.runs.pending_corrections import PendingCorrections
from leadfleet.ledger.runs.run import Run
from leadfleet.producer.corrections import apply_pending

log = logging.getLogger(__name__)

_TRY_AGAIN_S = 1


class CorrectionJobs:
    """Applies pending corrections in one thread. They stay in the ledger until that is done."""

    def __init__(
        self, app: App, on_applied: Callable[[Work], None], closing: threading.Event
    ) -> None:
        self._app = app
        self._on_applied = on_applied
        self._closing = closing
        self._thread = ThreadPoolExecutor(1, "corrections")

    def start(self, run: Run) -> None:
        """Have a run's pending corrections applied, and return at once."""
        with suppress(RuntimeError):  # it is closed, and the next server takes them up
            self._thread.submit(self._apply, run)

    def take_up_unfinished(self) -> None:
        """Apply the corrections that an earlier server has left, and return at once."""
        self._thread.submit(self._start_all)

    def close(self) -> None:
        """Wait for the corrections that are being applied. Set `closing` first."""
        self._thread.shutdown(cancel_futures=True)

    def _start_all(self) -> None:
        for run in all_runs(self._app.store):
            self.start(run)

    def _apply(self, run: Run) -> None:
        try:
            is_done = self._attempt(run)
        except Fault as fault:  # Redis is away, or another command has restarted the run
            log.warning("The websites typed for %s have to wait. %s", run.name, fault)
            is_done = False
        except Exception:
            log.exception("The websites typed for %s could not be applied", run.name)
            return
        if not (is_done or self._closing.wait(_TRY_AGAIN_S)):
            self.start(run)  # behind those of other runs

    def _attempt(self, run: Run) -> bool:
        """Apply a run's corrections, and hand on its work. Return False if they have to wait."""
        if not PendingCorrections(run).count():
            return True
        with self._app.list_lock(run.name):
            try:
                is_applied = apply_pending(run)
            finally:
                if not run.exists():  # it was deleted meanwhile, and must not keep what was written
                    deletion.delete_run(run)
        if is_applied:
            self._on_applied(Work(self._app, run))
        return is_applied
