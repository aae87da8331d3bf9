"""Builds the names of the ledger's Redis keys. lua/README.md describes every key."""

import hashlib
from typing import NamedTuple

RUNS = "lf:runs"
RUN_NAMES = "lf:run_names"
ACTIVE = "lf:active"
WORKERS = "lf:workers"
ICPS = "lf:icps"


class Job(NamedTuple):
    """Identifies one domain under one version of one run. A queue message holds nothing else."""

    run: str
    version: str
    domain: str


def run_id(name: str) -> str:
    """Return the short hash of a run's first name, which stands for it in keys and URLs."""
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:10]


def run_key(run: str, *parts: str) -> str:
    return ":".join(("lf:run", run, *parts))


def company_key(domain: str) -> str:
    return f"lf:company:{domain}"


def snapshot_key(domain: str) -> str:
    return f"lf:snapshot:{domain}"


def snapshot_keys(domain: str) -> tuple[str, str]:
    """Return the keys of a snapshot's start and of the rest of it, which only a large one has."""
    return snapshot_key(domain), f"{snapshot_key(domain)}:rest"


def icp_key(icp_id: str, *parts: str) -> str:
    return ":".join(("lf:icp", icp_id, *parts))


def queue_name(run: str) -> str:
    return run_key(run, "queue")
