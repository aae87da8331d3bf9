"""Changes which findings a run's domains point to, and queues the domains that have work left."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from leadfleet.config.version import Version
from leadfleet.findings.outcome import Outcome
from leadfleet.ledger import codec
from leadfleet.ledger.jobs.refs import outcome_for_lua, pack_refs
from leadfleet.ledger.runs.run import Run
from leadfleet.records.codes import Failure
from leadfleet.records.entry import Entry
from leadfleet.records.recheck import Recheck


class Location(NamedTuple):
    """Says where a company that has moved is read. Both fields are empty if it has not moved."""

    site: str = ""
    follows: str = ""  # set if a person chose it


class Update(NamedTuple):
    """Changes an entry, but only if the entry is still as it was read."""

    entry: Entry
    needs_work: bool
    outcome: Outcome | None = None  # None leaves its findings as they are
    recheck: Recheck | None = None
    last_error: Failure | None = None  # for one that needs no work
    location: Location | None = None  # None leaves it as it is
    restarts: bool = False  # its work begins a new round, rather than go on from its last step
    begins_pass: bool = False


def put(run: Run, version: Version, updates: Sequence[Update]) -> list[str]:
    """Store a batch of updates. Return the domains that had changed, and were left alone."""
    args: list[bytes] = []
    for update in updates:
        refs = pack_refs(update.entry.domain, update.outcome.inputs) if update.outcome else b""
        args += (codec.for_lua(_for_lua(update, version)), refs)
    conflicts = run.script("put", run.version_id, *args) if args else []
    return [domain.decode() for domain in conflicts]


def pass_began_at(run: Run) -> datetime | None:
    """Return when the run last began to go over its current version again, if it has."""
    at = run.store.command("HGET", run.key, "pass_at")
    return datetime.fromtimestamp(int(at) / 1000, UTC) if at else None


def _for_lua(update: Update, version: Version) -> dict[str, Any]:
    # Lua takes JSON's null for true, so what is absent is false.
    recheck = update.recheck
    last_error = update.last_error
    location = update.location
    return {
        "domain": update.entry.domain,
        "revision": update.entry.revision,
        "needs_work": update.needs_work,
        "outcome": outcome_for_lua(update.outcome, version) if update.outcome else {},
        "recheck": recheck.as_stored() if recheck else False,
        "setback": last_error.model_dump() if last_error else False,
        "location": location._asdict() if location else False,
        "restarts": update.restarts,
        "begins_pass": update.begins_pass,
    }
