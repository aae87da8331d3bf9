"""Upgrades old pushes: names the CRM of each, and links it to the run that made it."""

import json

from leadfleet.ledger.pushes import PUSHES_KEY, all_pushes, run_pushes_key
from leadfleet.ledger.runs.catalog import all_runs
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.versions import history
from leadfleet.ledger.store import Store, milliseconds
from leadfleet.records.crm_name import CrmName


def upgrade_pushes(store: Store) -> None:
    """Bring the pushes of formats 1 to 3 up to date. It is safe to repeat."""
    for number, stored in store.fields(PUSHES_KEY).items():
        fields = json.loads(stored)
        if "crm" not in fields:  # format 2 could push only to HubSpot
            fields["crm"] = CrmName.HUBSPOT
            store.command("HSET", PUSHES_KEY, number, json.dumps(fields))

    runs = {run.name: run for run in all_runs(store)}
    for push in all_pushes(store):
        run = runs.get(push.run)
        # A push that may be older than the run is left out. It can be undone all the same.
        if run and milliseconds(push.started_at.timestamp()) >= _first_seen_ms(run):
            store.command("SADD", run_pushes_key(run), push.number)


def _first_seen_ms(run: Run) -> int:
    """Return the earliest time at which the run is known to have existed, or 0 if unknown."""
    # A run from format 2 got its creation time when it was next opened, so a version may be older.
    opened = [milliseconds(version.opened_at.timestamp()) for version in history(run)]
    return min([run.created_at_ms(), *opened])
