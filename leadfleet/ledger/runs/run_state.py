"""Pauses, resumes or cancels a run, and changes its name, its options or its budget."""

from collections.abc import Iterable

from leadfleet.config.version import Version
from leadfleet.ledger import keys
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Options
from leadfleet.records.money import Micros
from leadfleet.records.status import Pause, State


def update_version(run: Run, version: Version) -> None:
    """Store a change to the current version that leaves its id as it is."""
    run.store.command("HSET", f"{run.key}:versions", version.id, version.model_dump_json())


def pause(run: Run, why: Pause) -> None:
    run.script("control", State.PAUSED, why, "")


def resume(run: Run, budget: Micros | None = None) -> None:
    """Set the run going again, with a new budget if one is given."""
    run.script("control", State.RUNNING, "", "" if budget is None else budget)


def resume_only(run: Run, domains: Iterable[str]) -> None:
    """Set a run that a person has paused going for these domains alone, and then pause it again."""
    run.script("resume_only", " ".join(domains))


def cancel(run: Run) -> None:
    run.script("control", State.CANCELLED, "", "")


def rename(run: Run, name: str) -> bool:
    """Give the run this name. Return False if another run has it, or has had it."""
    return bool(run.script("rename", name, keys.run_id(name)) != b"taken")


def set_options(run: Run, options: Options) -> None:
    run.store.command("HSET", run.key, "options", options.model_dump_json())


def set_budget(run: Run, budget: Micros) -> None:
    run.store.command("HSET", run.key, "budget", budget)
