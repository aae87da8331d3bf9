"""Tells whether anything that a run's rows are made from has changed in the ledger."""

import hashlib

from leadfleet.ledger.runs.run import Run


def revision_of(run: Run) -> str:
    """Return a token that changes with the run's list, websites, entries, decisions and flags.

    It stays as it is when only the weights change.
    """
    store = run.store
    digest = hashlib.sha256(store.command("GET", f"{run.key}:revision") or b"")
    for key in (f"{run.key}:rows:{run.about()['list']}", f"{run.key}:websites"):
        for field, value in sorted(store.command("HGETALL", key).items()):
            digest.update(field)
            digest.update(value)
    return digest.hexdigest()
