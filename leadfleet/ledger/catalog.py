"""Finding runs."""

from leadfleet.errors import BadInput
from leadfleet.ledger import keys
from leadfleet.ledger.run import Run
from leadfleet.ledger.store import Store


def all_runs(store: Store) -> list[Run]:
    """The latest first."""
    ids = store.command("ZRANGE", keys.RUNS, 0, -1, "REV")
    names = (store.command("HGET", keys.run_key(run.decode()), "name") for run in ids)
    return [Run(store, name.decode()) for name in names if name]


def find_run(store: Store, name: str | None) -> Run:
    """The run of that name, or the latest."""
    if name is not None and (run := Run(store, name)).exists():
        return run
    runs = all_runs(store)
    if not runs:
        raise BadInput("There are no runs yet. Start one with `leadfleet run LIST`.")
    if name is None:
        return runs[0]
    names = ", ".join(run.name for run in runs[:10])
    raise BadInput(f"There is no run named {name!r}. The latest are: {names}.")


def is_listed(run: Run) -> bool:
    """True even for a run that is half deleted."""
    return run.store.command("ZSCORE", keys.RUNS, run.id) is not None


def active_runs(store: Store) -> set[str]:
    return {run.decode() for run in store.command("SMEMBERS", keys.ACTIVE)}
