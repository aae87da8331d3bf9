"""Keeps a run in step with its suppression list between refreshes, and gives it another."""

from collections.abc import Collection
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from leadfleet.app.crm.pulling import puller
from leadfleet.app.runtime.context import App
from leadfleet.app.runtime.work import Work
from leadfleet.domains.suppressed_names import company_count
from leadfleet.ledger.jobs.moved_domains import LastRead, Suppressed
from leadfleet.ledger.runs import intake, run_state
from leadfleet.ledger.runs.catalog import find_run
from leadfleet.ledger.runs.run import Run
from leadfleet.producer.enqueue import EnqueueCounts, enqueue
from leadfleet.producer.sources import Sources
from leadfleet.producer.stored_plans import plan_suppression
from leadfleet.records.base import now
from leadfleet.records.crm_list import CrmList, Origin

PULL_EVERY = timedelta(minutes=10)  # a CRM cannot say cheaply whether a list has changed


class SuppressionChange(NamedTuple):
    """Describes what another suppression list has done to a run."""

    work: Work  # not yet started; those who have come back may need judging
    suppressed: int  # the companies on that list
    left: int
    returned: int


def leave_out(
    app: App, name: str, source: Origin | None, *, is_upload: bool = False
) -> SuppressionChange:
    """Give a run a suppression list in place of its own or, with None, take that away.

    The source is read again at each refresh, unless it is an upload, whose file will be gone. The
    run's state and budget stay as they are. If the source cannot be read, nothing changes.
    """
    run = find_run(app.store, name)
    domains = Sources(puller(app.settings)).suppressed(source) if source else ()
    with app.list_lock(run.name):
        followed = None if is_upload else source
        run_state.set_options(run, run.options().model_copy(update={"suppress": followed}))
        change = _apply(run, domains)
    return SuppressionChange(Work(app, run), company_count(domains), change.gone, change.new)


def keep_current(app: App, run: Run) -> list[str]:
    """Apply any change to the run's suppression list, and return warnings if it cannot be read.

    It is cheap enough for every added lead: a file is read only if it has changed, and a CRM's
    list at most once in `PULL_EVERY`.
    """
    source = run.options().suppress
    if source is None:
        return []
    copy = Suppressed(run)
    last = copy.last_read()
    attempt = LastRead(stamp=_stamp(source), at=now())
    if last and _still_holds(last, attempt, source):
        return list(last.warnings)
    if isinstance(source, CrmList):
        copy.record_read(attempt)  # so that other leads neither wait for the CRM nor ask it too

    sources = Sources(puller(app.settings))
    domains = sources.suppressed_now(source)
    with app.list_lock(run.name):
        is_up_to_date = run.options().suppress == source and _stamp(source) == attempt.stamp
        if is_up_to_date and domains is not None and set(domains) != copy.all():
            _apply(run, domains)
        copy.record_read(attempt.model_copy(update={"warnings": tuple(sources.warnings)}))
    return sources.warnings


def _apply(run: Run, domains: Collection[str]) -> EnqueueCounts:
    while True:  # another process may add a lead between the reading and the writing
        with suppress(intake.ListChanged):
            return enqueue(plan_suppression(run, domains))


def _stamp(source: Origin) -> str:
    """Return a text that differs once the source is another one, or its file has changed."""
    if isinstance(source, CrmList):
        return str(source)
    try:
        file = source.stat()
    except OSError:
        return "unreadable"
    return f"{file.st_ino} {file.st_size} {file.st_mtime_ns} {file.st_ctime_ns}"


def _still_holds(last: LastRead, attempt: LastRead, source: Origin) -> bool:
    is_recent = attempt.at - last.at < PULL_EVERY
    is_a_file_that_was_read = isinstance(source, Path) and not last.warnings
    return last.stamp == attempt.stamp and (is_recent or is_a_file_that_was_read)
