"""Stores the ICPs that the ledger knows. Each outlives its runs while it has decisions."""

from pathlib import Path

from leadfleet.config.icp import Icp
from leadfleet.findings.identity import KnownIcp, file_key
from leadfleet.ledger import keys
from leadfleet.ledger.runs.catalog import run_with_id
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.store import Store

# The fields of an ICP's hash.
_LATEST = "latest"
_VERSION = "version:"  # followed by a fingerprint
_FILE = "file:"  # followed by a file's key


def known_icps(store: Store) -> list[KnownIcp]:
    """Return every ICP, the most recently used first."""
    known = []
    for stored_id in store.command("ZRANGE", keys.ICPS, 0, -1, "REV"):
        icp_id = stored_id.decode()
        fields = store.fields(keys.icp_key(icp_id))
        if not fields:
            continue  # it has just been deleted
        fingerprints = {name.removeprefix(_VERSION) for name in fields if name.startswith(_VERSION)}
        files = {
            name.removeprefix(_FILE): Icp.model_validate_json(text)
            for name, text in fields.items()
            if name.startswith(_FILE)
        }
        known.append(
            KnownIcp(icp_id, Icp.model_validate_json(fields[_LATEST]), fingerprints, files)
        )
    return known


def fields_for(icp: Icp, path: Path | None) -> list[str]:
    """Return the fields and values that record a version in its ICP's hash."""
    text = icp.model_dump_json(exclude_defaults=True)
    fields = [_LATEST, text, f"{_VERSION}{icp.fingerprint}", ""]
    if path:
        fields += [f"{_FILE}{file_key(path)}", text]
    return fields


def runs_of(store: Store, icp_id: str) -> list[Run]:
    ids = sorted(store.command("SMEMBERS", keys.icp_key(icp_id, "runs")))
    runs = (run_with_id(store, run_id.decode()) for run_id in ids)
    return [run for run in runs if run]


def leave(run: Run) -> None:
    """Take a deleted run out of its ICP. An ICP with no run and no decision goes too."""
    for name in run.store.command("ZRANGE", keys.ICPS, 0, -1):
        icp_id = name.decode()
        if run.store.command("SISMEMBER", keys.icp_key(icp_id, "runs"), run.id):
            _drop_if_unused(run.store, icp_id, run.id, with_decisions=False)


def drop_if_empty(store: Store, icp_id: str) -> None:
    """Delete the ICP if it has no run and no decision."""
    _drop_if_unused(store, icp_id, "", with_decisions=False)


def delete(store: Store, icp_id: str) -> bool:
    """Delete an ICP with its decisions, unless it has a run. Tell whether it has gone."""
    return _drop_if_unused(store, icp_id, "", with_decisions=True)


def _drop_if_unused(store: Store, icp_id: str, leaving_run: str, *, with_decisions: bool) -> bool:
    if not store.script("leave_icp", [], icp_id, leaving_run, int(with_decisions)):
        return False
    # Companies that other runs have joined may still have a history under it.
    for companies in store.scan(keys.company_key("*")):
        store.commands([("HDEL", key, f"history:{icp_id}") for key in companies])
    return True
