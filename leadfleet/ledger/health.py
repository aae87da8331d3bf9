"""Whether a Redis is fit to hold the ledger."""

from leadfleet.errors import BadInput
from leadfleet.ledger.store import Store

BYTES_PER_DOMAIN = 20_000


def check_server(store: Store, domains: int = 0) -> list[str]:
    """Refuse a server that could lose the ledger silently; return warnings about the rest."""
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
    if (policy := info.get("maxmemory_policy", "noeviction")) != "noeviction":
        raise BadInput(
            f"Redis at {store.address} has maxmemory-policy {policy}, so it could evict the "
            "ledger. Set maxmemory-policy to noeviction, or use a Redis of its own."
        )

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
