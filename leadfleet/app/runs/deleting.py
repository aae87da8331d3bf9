"""Deletes stored data: a run, an ICP with its decisions, or everything about one company."""

import re
from pathlib import Path
from typing import NamedTuple

from leadfleet.app.runs.run_control import cancel_batches
from leadfleet.app.runtime.context import App
from leadfleet.errors import Conflict, Fault, NotFound
from leadfleet.findings.identity import KnownIcp
from leadfleet.ledger import health, pushes
from leadfleet.ledger.companies import aliases
from leadfleet.ledger.icps import decisions, icp_records
from leadfleet.ledger.jobs.moved_domains import Suppressed
from leadfleet.ledger.runs import deletion, news
from leadfleet.ledger.runs.catalog import all_runs, find_run, is_listed
from leadfleet.ledger.runs.output_hashes import OutputHashes
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Options
from leadfleet.ledger.runs.websites import Websites
from leadfleet.ledger.store import Store
from leadfleet.local.fleet import log_path
from leadfleet.producer.requeue import domain_of
from leadfleet.records.clean_text import tidy


class IcpSummary(NamedTuple):
    """Describes an ICP by the runs that use it and its number of decisions."""

    id: str
    name: str
    runs: list[str]
    decisions: int  # not counting those that were taken back


class Deleted(NamedTuple):
    """Describes what is left after a run has been deleted."""

    icp: IcpSummary | None  # None if it went with the run
    pushes: list[int]  # the numbers of those that can still be undone
    warning: str


class Forgotten(NamedTuple):
    """Describes the effects of forgetting a company."""

    domains: list[str]  # the one that was named, and then the company's other domains
    undoable_writes: int  # to a CRM, which can now no longer be undone
    suppressed_in: list[str]  # the runs whose suppression list still has it
    shared_sites: list[str]  # that it has moved to, and that stay since other leads use them
    crm_runs: list[str]  # those that follow a CRM, and keep a hash so as to leave it out


def icp_summaries(app: App) -> list[IcpSummary]:
    """Return every ICP, with the latest used first."""
    return [_summary(app, known) for known in icp_records.known_icps(app.store)]


def delete_run(app: App, name: str) -> Deleted:
    """Delete a run. Decisions are its ICP's, and pushes the CRM's history, so both stay."""
    run = Run(app.store, name)
    if not is_listed(run):  # one that is half deleted is still listed
        run = find_run(app.store, name)
    app.release(run)
    icp_id = ""
    undoable = []
    warning = ""
    if run.exists():
        icp_id = run.icp_id()
        others = (other for other in icp_records.runs_of(app.store, icp_id) if other.id != run.id)
        news.hand_over_unreported(run, others)
        undoable = pushes.undoable_pushes(run)
        try:
            cancel_batches(app, run)
        except Fault as fault:  # nothing may stand in the way of deleting data
            warning = (
                f"A batch of it may still be billed: cancel that in the API's console. {fault}"
            )

    deletion.forget_robots(run)
    deletion.delete_run(run)
    log_path(app.settings, run).unlink(missing_ok=True)
    _purge_redis_file(app)
    for known in icp_records.known_icps(app.store):
        if known.id == icp_id:
            return Deleted(_summary(app, known), undoable, warning)
    return Deleted(None, undoable, warning)


def delete_icp(app: App, name_or_id: str) -> IcpSummary:
    """Delete an ICP that no run uses, with its decisions. Return what it had."""
    found = _find_icp(app, name_or_id)
    if not icp_records.delete(app.store, found.id):
        raise Conflict(
            f"The ICP {found.name!r} is used by these runs: {', '.join(found.runs)}. "
            "Delete them first."
        )
    _purge_redis_file(app)
    return found


def forget(app: App, text: str) -> Forgotten:
    """Remove all that is stored about a company, from every run and ICP.

    A suppression list keeps it, or a later lead could get through. A run that follows a CRM
    keeps a hash of its domain, or the next refresh would bring it back.
    """
    store = app.store
    domain = domain_of(text)
    runs = all_runs(store)
    others, shared_sites = _other_domains(store, domain)
    domains = [*others, domain]  # the named one last, so that a repeat can find the rest
    was_known, undoable = False, 0
    for name in domains:
        undoable += pushes.forget_domain(store, name)
        for run in runs:
            for logged_as in (name, *Websites(store, run.key).at(name)):
                _forget_in_log(log_path(app.settings, run), logged_as)
        was_known |= deletion.forget_company(store, name)
    _purge_redis_file(app)
    suppressed_in = [run.name for run in runs if domain in Suppressed(run)]
    if not (was_known or undoable or suppressed_in):
        raise NotFound(f"Nothing is stored about {domain}. Check its spelling.")
    crm_runs = [run.name for run in runs if run.options().crm_list]
    return Forgotten(domains[::-1], undoable, suppressed_in, shared_sites, crm_runs)


def _other_domains(store: Store, domain: str) -> tuple[list[str], list[str]]:
    """Return the domains to forget along with this one, and the sites that are not its alone.

    A site that it has moved to may be another company's, as after a takeover.
    """
    own = aliases.domains_read_at(store, domain) | {domain}
    sites = {site for name in own for site in aliases.sites_read_for(store, name)} - own
    shared = {
        site
        for site in sites
        if aliases.is_a_lead(store, site) or aliases.domains_read_at(store, site) - own
    }
    return [*sorted(sites - shared), *sorted(own - {domain})], sorted(shared)


def start_afresh(app: App, name: str, *outs: Path) -> None:
    """Delete the run, if there is one, but remember that `outs` are its own to replace."""
    run = Run(app.store, name)
    outputs = OutputHashes(run, Options())
    written = {out: outputs.hashes(out) for out in outs}
    deletion.delete_run(run)
    for out, hashes in written.items():
        outputs.remember(out, hashes)


def _summary(app: App, known: KnownIcp) -> IcpSummary:
    runs = sorted(run.name for run in icp_records.runs_of(app.store, known.id))
    made = decisions.decisions_of(app.store, known.id).values()
    standing = sum(decision.segment is not None for decision in made)
    return IcpSummary(known.id, known.icp.name, runs, standing)


def _find_icp(app: App, name_or_id: str) -> IcpSummary:
    all_icps = icp_summaries(app)
    wanted = tidy(name_or_id).casefold()
    found = [icp for icp in all_icps if wanted in (icp.id, icp.name.casefold())]
    if len(found) == 1:
        return found[0]
    candidates = found or all_icps[:10]
    listed = ", ".join(f"{icp.name} ({icp.id})" for icp in candidates) or "none"
    if found:
        raise Conflict(f"Several ICPs have that name: {listed}. Give the id of one.")
    raise NotFound(f"There is no ICP {name_or_id!r}. The latest are: {listed}.")


def _forget_in_log(path: Path, domain: str) -> None:
    """Take a domain's lines out of a log, in place, since a worker may be appending to it."""
    if not path.exists():
        return
    whole_name = re.compile(rb"(?<![\w-])" + re.escape(domain.encode()) + rb"(?!\.?[\w-])")
    with path.open("r+b") as log:
        lines = log.readlines()
        kept = [line for line in lines if not whole_name.search(line)]
        if len(kept) < len(lines):
            log.seek(0)
            log.writelines(kept)
            log.truncate()


def _purge_redis_file(app: App) -> None:
    """Rewrite a private Redis's file. A shared one is its owner's to rewrite."""
    if not app.is_shared:
        health.rewrite_file(app.store)
