"""Lists the ledger's runs, and finds one by its name, id or folder."""

import json
from pathlib import Path

from leadfleet.errors import NotFound, RunCommand
from leadfleet.ledger import keys
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Options, Placement
from leadfleet.ledger.store import Store
from leadfleet.records.clean_text import tidy


def all_runs(store: Store, down_to: Placement = Placement.LAST) -> list[Run]:
    """Return the runs, the latest first. `Placement.LATEST` leaves out those placed last."""
    min_score = 0 if down_to is Placement.LAST else 1  # a run that is placed last has 0
    listed = json.loads(store.script("catalog", [], min_score, 0))
    return [Run(store, name, run_id=run_id) for run_id, name, _ in listed]


def runs_by_name(store: Store) -> dict[str, Run]:
    """Return the runs by each name that they have, or have had."""
    by_id = {run.id: run for run in all_runs(store)}
    ids = store.fields(keys.RUN_NAMES) | {run.name: run.id for run in by_id.values()}
    return {name: by_id[run_id] for name, run_id in ids.items() if run_id in by_id}


def options_by_run(store: Store) -> dict[str, Options]:
    """Return the options of every run, by its name."""
    listed = json.loads(store.script("catalog", [], 0, 1))
    return {name: Options.model_validate_json(options) for _, name, options in listed}


def runs_nearest_to(
    store: Store, folder: Path | None, down_to: Placement = Placement.LAST
) -> list[Run]:
    """Return the runs of the folder, then those of the folders above it, and then the rest."""
    runs = all_runs(store, down_to)
    if folder is None:
        return runs
    upwards = [folder, *folder.parents]

    def distance(run: Run) -> int:
        options = run.options()
        its_folders = (options.folder, options.list_path and options.list_path.parent)
        steps = (n for n, above in enumerate(upwards) if above in its_folders)
        return next(steps, len(upwards))

    return sorted(runs, key=distance)


def run_with_id(store: Store, run_id: str) -> Run | None:
    name = store.command("HGET", keys.run_key(run_id), "name") if run_id.isalnum() else None
    return Run(store, name.decode(), run_id=run_id) if name else None


def find_run(store: Store, name: str | None, folder: Path | None = None) -> Run:
    """Return the run of that name or, with none, the folder's latest, or else the latest."""
    if name is not None:
        run = Run(store, tidy(name))
        if run.exists():
            return run
    runs = runs_nearest_to(store, folder)
    if not runs:
        raise NotFound("There are no runs yet.", RunCommand("Start one with {}.", "run", "LIST"))
    if name is None:
        return runs[0]
    names = ", ".join(run.name for run in runs[:10])
    raise NotFound(f"There is no run named {name!r}. The latest are: {names}.")


def is_listed(run: Run) -> bool:
    """Tell whether the run is in the list of runs, as even a half-deleted one is."""
    return run.store.command("ZSCORE", keys.RUNS, run.id) is not None


def active_runs(store: Store) -> set[str]:
    """Return the ids of the runs that the sweepers look after."""
    return {run.decode() for run in store.command("SMEMBERS", keys.ACTIVE)}
