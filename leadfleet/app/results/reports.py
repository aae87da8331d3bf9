"""Reports on runs: their progress, spending, failures and a sample's estimate."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from leadfleet.app.runtime.background_cache import CachedValue
from leadfleet.app.runtime.context import App
from leadfleet.config.version import Version
from leadfleet.errors import NotFound
from leadfleet.ledger.jobs.moved_domains import Suppressed
from leadfleet.ledger.runs import watches, webhook_events
from leadfleet.ledger.runs.catalog import all_runs, find_run, run_with_id
from leadfleet.ledger.runs.pending_corrections import PendingCorrections
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Sample
from leadfleet.records.entry import Entry
from leadfleet.records.status import RunStatus, State
from leadfleet.records.watch import RefreshReport, Watch
from leadfleet.results.pass_rates import PassRates, pass_rates
from leadfleet.results.totals import Totals, totals

if TYPE_CHECKING:
    from leadfleet.results.estimate import Estimate


class RunRef(NamedTuple):
    """Identifies a run by its id and its name."""

    id: str
    name: str


class Located(NamedTuple):
    """Holds a run's name, and the path of its list if that is a file."""

    run: str
    list_path: Path | None


class Overview(NamedTuple):
    """Holds the status, totals and current version of a run."""

    run: RunRef
    status: RunStatus
    totals: Totals
    version: Version
    number: int  # of the version
    sample: Sample | None
    created_at: datetime | None  # None for a run from before this was stored
    watch: Watch | None
    last_refresh: RefreshReport | None
    undelivered: int  # the events about it that no webhook has taken yet
    pending_websites: int  # typed by people, and not yet given to its list
    list_warnings: Sequence[str]  # why its suppression list could not be read when last tried

    def as_json(self) -> dict[str, Any]:
        return self.status.as_json() | {
            "needs_review": self.totals.to_review,
            "watch": self.watch.as_json() if self.watch else None,
            "last_refresh": self.last_refresh.as_json() if self.last_refresh else None,
            "undelivered_events": self.undelivered,
        }


def overviews(app: App) -> list[Overview]:
    """Return an overview of every run, the latest first."""
    return list(map(_overview, all_runs(app.store)))


def overview(app: App, name: str | None) -> Overview:
    """Return an overview of the named run, or of the latest."""
    return _overview(find_run(app.store, name))


def locate(app: App, name: str | None) -> Located:
    """Return the named run, or the one that a command means if it names none, with its list."""
    run = find_run(app.store, name, app.folder)
    return Located(run.name, run.options().list_path)


def with_id(app: App, run_id: str) -> RunRef:
    """Look up a run by its id, or raise `NotFound`."""
    run = run_with_id(app.store, run_id)
    if run is None:
        raise NotFound("There is no such run. It may have been deleted.")
    return RunRef(run.id, run.name)


def failures(app: App, name: str) -> list[Entry]:
    """Return the entries of a run's failed domains, in alphabetical order."""
    run = find_run(app.store, name)
    return [entry for entry in run.entries(sorted(run.domains())) if entry.has_failed]


def estimate_for(app: App, name: str, sample: Sample | None) -> "Estimate | None":
    """Extrapolate from a finished sample to the whole list. Return None for any other run."""
    run = find_run(app.store, name)
    if not (sample and sample.size and run.status().state is State.FINISHED):
        return None
    from leadfleet.results.estimate import estimate

    return estimate(run, sample, app.settings.concurrency)


def estimate_so_far(app: App, about: Overview) -> "CachedValue[Estimate | None]":
    """Return `estimate_for` through the background cache, for a page that cannot wait."""
    state = (about.version.id, about.version.icp.digest, str(about.status), about.status.budget)
    name = about.run.name
    return app.cache.get(("estimate", name), state, lambda: estimate_for(app, name, about.sample))


def pass_rates_of(app: App, name: str) -> PassRates:
    """Return how many of a run's sites pass each criterion."""
    run = find_run(app.store, name).at()
    return pass_rates(run.version().icp, run.entries(run.domains(), notes=True))


def _overview(run: Run) -> Overview:
    run = run.at()
    number = int(run.about()["number"])
    created_ms = run.created_at_ms()
    created_at = datetime.fromtimestamp(created_ms / 1000, UTC) if created_ms else None
    last_read = Suppressed(run).last_read()
    return Overview(
        RunRef(run.id, run.name),
        run.status(),
        totals(run),
        run.version(),
        number,
        run.sample(),
        created_at,
        watches.watch_of(run),
        watches.last_refresh(run),
        webhook_events.undelivered(run),
        pending_websites=PendingCorrections(run).count(),
        list_warnings=last_read.warnings if last_read else (),
    )
