"""Renames a run. Its id stays, and so do its links, results, pushes and schedule."""

from leadfleet.app.runtime.context import App
from leadfleet.config.submission import Submission
from leadfleet.errors import Conflict, GiveOption
from leadfleet.ledger.runs import run_state
from leadfleet.ledger.runs.catalog import find_run
from leadfleet.ledger.runs.run import Run
from leadfleet.producer.run_choice import run_name


def rename(app: App, name: str, new_name: str) -> None:
    """Give a run another name. The old one still leads to it, for the programs that use it."""
    run = find_run(app.store, name)
    new_name = run_name(Submission(None, name=new_name))
    with app.list_lock(new_name):
        if not run_state.rename(run, new_name):
            raise name_is_taken(app, new_name)


def name_is_taken(app: App, name: str) -> Conflict:
    """Return the error for a name that another run has, or has had."""
    owner = Run(app.store, name).name
    cause = f"There is a run named {name} already."
    if owner != name:
        cause = f"The run {owner} was once named {name}, and still answers to that."
    return Conflict(cause, GiveOption("Give another {}.", "name"))
