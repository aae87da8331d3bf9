"""Finds the run that a submission belongs to."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from leadfleet.config.icp import Icp
from leadfleet.config.icp_file import load_icp
from leadfleet.config.submission import Submission
from leadfleet.config.version import Version
from leadfleet.errors import BadInput, Conflict, GiveOption
from leadfleet.findings.identity import is_a_version_of
from leadfleet.ledger.runs import intake
from leadfleet.ledger.runs.catalog import runs_by_name
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.store import Store
from leadfleet.records.clean_text import tidy


def run_name(asked: Submission) -> str:
    """Return the name that was given, or else that of the list's file."""
    name = tidy(asked.stem if asked.name is None else asked.name)
    if not 0 < len(name) <= 255:
        raise BadInput(
            "A run's name has 1 to 255 characters.", GiveOption("Give one with {}.", "name")
        )
    return name


def numbered(name: str) -> Iterator[str]:
    """Yield the name, and then the name with -2, -3 and so on."""
    yield name
    yield from (f"{name}-{number}" for number in count(2))


def submitted_version(run: Run) -> Version:
    """Return the version that was last asked for, even if a refresh has gone back from it."""
    return run.at(run.options().sampled_version).version()


def named_run(store: Store, asked: Submission) -> Run:
    """Return the run that has the submission's name or its file. It may not exist yet."""
    run = _run_of_file(store, asked) if asked.name is None else Run(store, run_name(asked))
    if asked.amends or not run.exists():
        return run

    stored = run.options()
    if (stored.origin, stored.from_values) != (asked.origin, asked.has_values):
        without_a_file = "a program or the page" if stored.from_values else "standard input"
        raise Conflict(
            f"The run {run.name!r} belongs to {stored.origin or without_a_file}.",
            GiveOption("Give this list a run of its own with {}.", "name"),
        )
    if asked.leads is not None and intake.has_added_rows(run):
        raise Conflict(
            f"Leads have been added to the run {run.name!r}, and a new list would drop them.",
            GiveOption("Leave out the leads to keep its own, or give another {}.", "name"),
        )
    # An ICP that a program passes by value may be anything, as an edit of the run's own file may.
    if isinstance(asked.icp, Path) and not continues(run, asked):
        raise Conflict(
            f"The run {run.name!r} has the ICP {run.version().icp.name!r}, and this one has no "
            "question in common with it.",
            GiveOption("Give it a run of its own with {}.", "name"),
        )
    return run


def _run_of_file(store: Store, asked: Submission) -> Run:
    """Return the file's run. Another folder's file or another product's ICP gets a numbered one."""
    usual_name = run_name(asked)
    pattern = re.compile(rf"{re.escape(usual_name)}(-\d+)?")
    runs = {name: run for name, run in runs_by_name(store).items() if pattern.fullmatch(name)}
    on_this_list = [name for name, run in runs.items() if run.options().origin == asked.origin]
    candidates = [name for name in on_this_list if continues(runs[name], asked)]
    if not candidates:
        return Run(store, next(name for name in numbered(usual_name) if name not in runs))

    def rank(name: str) -> tuple[bool, int, str]:
        follows_another_file = runs[name].options().icp_path != (asked.icp or asked.usual_icp)
        return follows_another_file, len(name), name

    return runs[min(candidates, key=rank)]


def continues(run: Run, asked: Submission) -> bool:
    """Tell whether the submission's ICP, if it has one, is a version of the run's."""
    if asked.icp is None:
        return True
    path = asked.icp if isinstance(asked.icp, Path) else None
    icp = asked.icp if isinstance(asked.icp, Icp) else load_icp(path)
    earlier = (known.version().icp for known in run.at_each_version())
    return any(is_a_version_of(icp, path, other, run.options().icp_path) for other in earlier)
