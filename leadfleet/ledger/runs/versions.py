"""Lists the versions that a run has had, and finds one by its number."""

from datetime import UTC, datetime
from typing import NamedTuple

from leadfleet.config.version import Version
from leadfleet.errors import BadInput, RunCommand
from leadfleet.ledger.runs.run import Run
from leadfleet.records.status import State


class RunVersion(NamedTuple):
    number: int
    opened_at: datetime  # when it last became the current one
    version: Version
    run: Run  # as that version has it


def history(run: Run) -> list[RunVersion]:
    """Return the run's versions in the order of their numbers."""
    found = []
    for version_id in run.version_ids():
        pinned = run.at(version_id)
        about = pinned.about()
        opened_at = datetime.fromtimestamp(int(about["opened_at"]) / 1000, UTC)
        found.append(RunVersion(int(about["number"]), opened_at, pinned.version(), pinned))
    return sorted(found, key=lambda version: version.number)


def latest_first(run: Run) -> list[RunVersion]:
    """Return the run's versions, with the one that was last made current first."""
    return sorted(history(run), key=lambda version: version.opened_at, reverse=True)


def whole_version(run: Run) -> Run:
    """Return the current version or, if that is a sample, the last that judged all its list."""
    current = run.at()
    if not current.is_sampled():
        return current
    for known in latest_first(run):
        is_whole = not known.run.is_sampled() and known.run.status().state is State.FINISHED
        if is_whole and known.run.icp_id() == current.icp_id():
            return known.run
    return current


def find_version(run: Run, number: int | None) -> RunVersion:
    """Return the version of that number or, with none, the current one."""
    versions = history(run)
    current = run.version_id
    for version in versions:
        if version.number == number or (number is None and version.run.version_id == current):
            return version
    raise BadInput(
        f"The run {run.name!r} has no version {number}; its last is {len(versions)}.",
        RunCommand("{} lists them.", "versions"),
    )
