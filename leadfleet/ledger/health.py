"""Checks that a Redis is fit to hold the ledger, and compacts a private one's file."""

import time
from typing import Any

from leadfleet.errors import BadInput, Fault
from leadfleet.ledger.store import Store

BYTES_PER_DOMAIN = 20_000
_SLACK_BYTES = 4_000_000


def check_server(store: Store, domains: int = 0) -> list[str]:
    """Raise BadInput if the server could lose the ledger silently, and else return warnings.

    `domains` is the size of the list for which it must have room.
    """
    info = store.info()
    if not info:
        return [f"Redis at {store.address} does not allow INFO, so its settings are unchecked."]
    if int(str(info["redis_version"]).partition(".")[0]) < 7:
        raise BadInput(
            f"Redis at {store.address} is version {info['redis_version']}. Use Redis 7 or later, "
            "or Valkey."
        )
    if info.get("cluster_enabled"):
        raise BadInput(f"Redis at {store.address} is a cluster. Use a single server.")
    policy = info.get("maxmemory_policy", "noeviction")
    if policy != "noeviction":
        raise BadInput(
            f"Redis at {store.address} has maxmemory-policy {policy}, so it could evict the "
            "ledger. Set maxmemory-policy to noeviction, or use a Redis of its own."
        )
    return _warnings(store, info, domains)


def _warnings(store: Store, info: dict[str, Any], domains: int) -> list[str]:
    warnings = []
    if not info.get("aof_enabled"):
        warnings.append(
            f"Redis at {store.address} does not persist each write, so a restart would lose "
            "finished work. Set appendonly to yes."
        )
    needed = domains * BYTES_PER_DOMAIN
    free = info.get("maxmemory", 0) - info["used_memory"]
    if info.get("maxmemory") and needed > free:
        warnings.append(
            f"Redis at {store.address} is too small for this list: it has "
            f"{max(free, 0) / 1e6:,.0f} MB free and may need {needed / 1e6:,.0f} MB. Raise "
            "maxmemory; work waits while it is full."
        )
    return warnings


def has_outgrown_its_data(store: Store) -> bool:
    """Tell whether the append-only file is much larger than the data in it.

    Redis itself rewrites a file that has doubled since the server started, which never happens to a
    server that runs only briefly.
    """
    info = store.info()
    return bool(info["aof_current_size"] > info["used_memory"] + _SLACK_BYTES)


def rewrite_file(store: Store) -> None:
    """Rewrite the append-only file so that it holds only the live data, and wait for that."""
    _wait_for_rewrite(store)  # one that is under way may have begun before the latest change
    try:
        store.command("BGREWRITEAOF")
    except Fault as error:
        if "already in progress" not in str(error):  # another command's serves as well
            raise
    if not _wait_for_rewrite(store):
        raise Fault("Redis could not rewrite its file. Free some disk space, and try again.")


def _wait_for_rewrite(store: Store) -> bool:
    """Wait until no rewrite is running or scheduled, and tell whether the last one succeeded."""
    while True:
        info = store.info()
        if not (info["aof_rewrite_in_progress"] or info["aof_rewrite_scheduled"]):
            return bool(info["aof_last_bgrewrite_status"] == "ok")
        time.sleep(0.02)
