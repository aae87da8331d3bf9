"""Runs the steps of an upgrade in their order."""

from collections.abc import Iterator

from leadfleet.ledger.runs import ranking
from leadfleet.ledger.runs.catalog import all_runs
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.versions import history
from leadfleet.ledger.store import Store
from leadfleet.ledger.upgrade import old_runs
from leadfleet.ledger.upgrade.old_icps import give_icps_identities
from leadfleet.ledger.upgrade.old_jobs import upgrade_jobs
from leadfleet.ledger.upgrade.old_pages import merge_pages
from leadfleet.ledger.upgrade.old_pushes import upgrade_pushes


def upgrade(store: Store, stored_format: int) -> Iterator[None]:
    """Upgrade the ledger, and yield after each small part of the work."""
    oldest_first = all_runs(store)[::-1]  # by last use, for those with no time of creation
    oldest_first.sort(key=Run.created_at_ms)
    for run in oldest_first:
        old_runs.unset_default_bounds(run, stored_format)
        if stored_format == 1:
            old_runs.number_versions(run)
        old_runs.upgrade_undo_logs(run)
        yield
    give_icps_identities(store, oldest_first)
    upgrade_pushes(store)
    for run in oldest_first:
        yield from merge_pages(run)

    # The jobs that did the work come first, so that their copies can point to them.
    versions = [known.run for run in oldest_first for known in history(run)]
    for copies_too in (False, True):
        for version in versions:
            yield from upgrade_jobs(version, copies_too=copies_too)

    for holders in store.scan("lf:holders:*"):
        store.command("UNLINK", *holders)
    for version in versions:  # no earlier format kept the verdicts in its entries
        ranking.rebuild(version, version.version().icp)
        yield
