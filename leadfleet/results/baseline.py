"""Chooses what a run is compared with when the user names nothing."""

from datetime import UTC, datetime

from leadfleet.ledger.jobs import updates
from leadfleet.ledger.runs.catalog import all_runs
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Placement
from leadfleet.ledger.runs.versions import RunVersion, find_version, history
from leadfleet.records.note import Note


def version_before(run: Run, new: RunVersion) -> RunVersion | None:
    """Return the version that the run had before this one, passing over samples."""
    others = [past for past in history(run) if past.number != new.number]
    earlier = [past for past in others if past.opened_at <= new.opened_at]
    # A sample that was tried on the way says nothing of the rest of the list.
    whole = [] if new.run.is_sampled() else [past for past in earlier if not past.run.is_sampled()]
    return max(whole or earlier or others, key=lambda past: past.opened_at, default=None)


def has_moved_on(old: RunVersion, new: RunVersion) -> bool:
    """Tell whether an earlier run has changed since this one began, and so is not its past."""
    if old.run.id == new.run.id:
        return False
    began = creation_time(new.run)
    pass_at = updates.pass_began_at(old.run)
    has_a_later_version = len(old.run.version_ids()) > 1 and old.opened_at > began
    return has_a_later_version or (pass_at is not None and pass_at > began)


def run_before(new: RunVersion) -> RunVersion | None:
    """Return the latest earlier run that has the same ICP and some of the same domains.

    A sample is taken only if there is no such run of a whole list.
    """
    domains = new.run.domains()
    created_at = new.run.created_at_ms()
    runs = all_runs(new.run.store, Placement.LATEST)
    runs.sort(key=lambda run: (run.is_sampled(), -run.created_at_ms()))
    for run in runs:
        is_earlier = run.id != new.run.id and run.created_at_ms() <= created_at
        has_the_icp = is_earlier and run.icp_id() == new.run.icp_id()
        if has_the_icp and not domains.isdisjoint(run.domains()):
            return find_version(run, None)
    return None


def came_before(old: Note, new: Note, began: datetime) -> bool:
    """Tell whether another run's note is the past of one in the run that `began` then."""
    if any(answer.asked_at and answer.asked_at > began for answer in old.answers):
        return False
    is_a_second_opinion = any(answer.second_model for answer in old.answers)
    return not is_a_second_opinion or new.checked_at > old.checked_at


def creation_time(run: Run) -> datetime:
    return datetime.fromtimestamp(run.created_at_ms() / 1000, UTC)
