"""Reads a company's record: its visits, its history and where it has moved to."""

import json
from collections.abc import Iterable, Sequence
from io import BytesIO
from typing import Any

from leadfleet.findings.company import Company, current_visits
from leadfleet.findings.history import shared_history
from leadfleet.ledger import codec, keys
from leadfleet.ledger.jobs.refs import unpack_milestones, visit_name
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.store import Store
from leadfleet.records.finding import Visit


def read_companies(
    run: Run, domains: Iterable[str], *, follows_moves: bool = True
) -> dict[str, Company]:
    """Return the record of each domain that has one, with its history under the run's ICP.

    With `follows_moves`, a company that has moved gets the visits to its new site.
    """
    # The packed visits come as one string, and each record gives the sizes of its own.
    records, joined = run.script("companies", run.version_id, int(follows_moves), " ".join(domains))
    blobs = BytesIO(joined)
    companies = {}
    for domain, site, follows, stored_milestones, sizes in json.loads(records):
        visits = [codec.unpack(Visit, blobs.read(size)) for size in sizes or ()]
        history = shared_history(unpack_milestones(stored_milestones))
        companies[domain] = Company(visits, history, site or "", follows or "")
    return companies


def read_company(run: Run, domain: str) -> Company:
    """Return the record of this very domain, even if the company has moved."""
    return read_companies(run, [domain], follows_moves=False).get(domain, Company())


def visit_for_lua(domain: str, visit: Visit, before: Sequence[Visit]) -> dict[str, Any]:
    """Return what `store_visit` in company.lua takes. `before` are the current visits so far."""
    current = current_visits([*before, visit])
    return {
        "name": visit_name(domain, visit),
        "is_current": visit.id in current,
        "replaces": [old.id for old in before if old.id not in current],
    }


def part_of_visit(store: Store, company: str, visit_id: str, part: str) -> bytes | None:
    """Return the `journal` or the `lines` that are stored beside a visit."""
    stored: bytes | None = store.command("HGET", keys.company_key(company), f"{part}:{visit_id}")
    return stored
