"""Finds the other domains under which a company that has moved is stored."""

from leadfleet.ledger import keys
from leadfleet.ledger.icps import icp_records
from leadfleet.ledger.jobs.refs import sites_in
from leadfleet.ledger.runs import membership
from leadfleet.ledger.runs.catalog import all_runs
from leadfleet.ledger.store import Store

_HASHES_OF_REFS = ("refs", "refs_before")


def domains_read_at(store: Store, site: str) -> set[str]:
    """Return the domains that any run has judged by reading this site, now or earlier."""
    found = set()
    for run in all_runs(store):
        if not store.command("SISMEMBER", f"{run.key}:sites", site):
            continue
        for version in run.at_each_version():
            for name in _HASHES_OF_REFS:
                for domain, refs in store.command("HGETALL", version.key_of(name)).items():
                    if site in sites_in(refs):
                        found.add(domain.decode())

    for companies in store.scan(keys.company_key("*")):
        sites = store.commands([("HGET", key, "site") for key in companies])
        for key, its_site in zip(companies, sites, strict=True):
            if its_site == site.encode():
                found.add(key.removeprefix(keys.company_key("")))
    return found


def sites_read_for(store: Store, domain: str) -> set[str]:
    """Return the sites that any run has read in place of this domain, now or earlier."""
    latest = store.command("HGET", keys.company_key(domain), "site")
    found = {latest.decode()} if latest else set()
    for run in all_runs(store):
        for version in run.at_each_version():
            for name in _HASHES_OF_REFS:
                found |= sites_in(store.command("HGET", version.key_of(name), domain) or b"")
    return found


def is_a_lead(store: Store, domain: str) -> bool:
    """Tell whether the domain is on any run's list, or has a decision of its own."""
    for known in icp_records.known_icps(store):
        if store.command("HEXISTS", keys.icp_key(known.id, "decisions"), domain):
            return True
    versions = (version for run in all_runs(store) for version in run.at_each_version())
    return any(membership.has(version, domain) for version in versions)
