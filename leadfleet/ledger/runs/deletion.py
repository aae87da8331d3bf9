"""Deletes a run, or all that is stored of a company. Either can be repeated if cut short."""

from collections.abc import Iterable

from leadfleet.domains.names import is_covered
from leadfleet.ledger import keys
from leadfleet.ledger.icps import icp_records
from leadfleet.ledger.runs import watches
from leadfleet.ledger.runs.catalog import all_runs
from leadfleet.ledger.runs.forgotten import ForgottenNames
from leadfleet.ledger.runs.pending_corrections import PendingCorrections
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.websites import Websites, forget_typed
from leadfleet.ledger.store import Store
from leadfleet.records.chunks import batched

_ORIGIN_PREFIXES = ("https://", "https://www.", "http://", "http://www.")


def delete_run(run: Run) -> None:
    """Delete all that is the run's own, and the companies that no other run has."""
    store = run.store
    # Without its hash the run takes no claim, and without their entries its workers cannot write.
    store.command("UNLINK", run.key)
    for entry_keys in store.scan(f"{run.key}:*:entry:*"):
        jobs = (key.removeprefix(f"{run.key}:").replace(":entry:", " ") for key in entry_keys)
        _delete_jobs(run, jobs)
    sites = store.command("SMEMBERS", f"{run.key}:sites")
    _delete_jobs(run, (f"none {site.decode()}" for site in sites))
    icp_records.leave(run)
    for own_keys in store.scan(f"*{run.key}*"):
        store.command("UNLINK", *own_keys)
    store.command("SREM", keys.ACTIVE, run.id)
    watches.turn_off(run)
    # These go last, so that the run can still be named till then.
    names = [name for name, run_id in store.fields(keys.RUN_NAMES).items() if run_id == run.id]
    forget_names = [("HDEL", keys.RUN_NAMES, name) for name in names]
    store.commands([*forget_names, ("ZREM", keys.RUNS, run.id)])


def forget_robots(run: Run) -> None:
    """Delete the fleet's copies of robots.txt, which are named after the run's domains."""
    for hosts in batched(run.store.command("HKEYS", f"{run.key}:requests")):
        _forget_robots(run.store, (host.decode() for host in hosts))


def forget_company(store: Store, domain: str) -> bool:
    """Delete a company's record, rows, jobs and decisions. Tell whether there were any."""
    was_known = bool(store.command("EXISTS", keys.company_key(domain)))
    for run in all_runs(store):
        websites = Websites(store, run.key)
        follows_a_crm = run.options().crm_list is not None
        for name in (domain, *websites.at(domain)):  # and the keys of the rows that were given it
            was_known |= _blank_out_rows(run, name)
            if follows_a_crm:
                ForgottenNames(run).add(name)
            run.script("forget", name)
            PendingCorrections(run).forget(name)
            if name != domain:
                store.command("UNLINK", keys.company_key(name))
        websites.forget(domain)
        _forget_requests(run, domain)
    was_known |= forget_typed(store, domain)
    for known in icp_records.known_icps(store):
        was_known |= bool(store.command("HDEL", keys.icp_key(known.id, "decisions"), domain))
        icp_records.drop_if_empty(store, known.id)
    _forget_in_undo_logs(store, domain)
    _forget_in_events(store, domain)
    _forget_robots(store, [domain])
    store.command("UNLINK", keys.company_key(domain), *keys.snapshot_keys(domain))
    return was_known


def _delete_jobs(run: Run, jobs: Iterable[str]) -> None:
    """Delete jobs, given as "version domain", and any company that no other run has."""
    for batch in batched(jobs):
        run.script("leave", " ".join(batch))


def _blank_out_rows(run: Run, domain: str) -> bool:
    """Empty the domain's rows in each of the run's lists, and tell whether any listed it."""
    versions = run.at_each_version()
    lists = {stored.digest: stored for stored in map(Run.stored_list, versions)}
    had_it = {digest for digest, stored in lists.items() if stored.blank_out(domain)}
    for version in versions:
        about = version.about()
        if about["list"] in had_it and int(about.get("sampled_from", 0)):
            run.store.command("HINCRBY", version.key_of("about"), "sampled_from", -1)
    return bool(had_it)


def _forget_requests(run: Run, domain: str) -> None:
    key = f"{run.key}:requests"
    names = (host.decode() for host in run.store.command("HKEYS", key))
    hosts = [host for host in names if host.endswith(domain) and is_covered(host, [domain])]
    if hosts:
        _forget_robots(run.store, hosts)
        run.store.command("HDEL", key, *hosts)


def _forget_robots(store: Store, hosts: Iterable[str]) -> None:
    store.command(
        "UNLINK", *(f"lf:robots:{prefix}{host}" for host in hosts for prefix in _ORIGIN_PREFIXES)
    )


def _forget_in_undo_logs(store: Store, domain: str) -> None:
    for logs in store.scan("lf:run:*:undo:*"):
        for key in logs:
            for step in store.command("LRANGE", key, 0, -1):
                if f'"{domain}"'.encode() in step:
                    store.command("LREM", key, 0, step)


def _forget_in_events(store: Store, domain: str) -> None:
    for events in store.scan("lf:event:*"):
        for key in events:
            for field in ("new_fits", "news"):
                words = (store.command("HGET", key, field) or b"").decode().split()
                others = [word for word in words if domain not in word.split("/")]
                if others != words:
                    store.command("HSET", key, field, " ".join(others))
