"""Stores a plan: starts a new run, or brings a run up to date with its list and its ICP."""

from collections.abc import Callable
from dataclasses import dataclass

from leadfleet.domains.names import is_covered
from leadfleet.ledger.jobs import moved_domains
from leadfleet.ledger.runs import intake, preferences, ranking, run_state
from leadfleet.ledger.runs.forgotten import ForgottenNames
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Pass
from leadfleet.ledger.runs.stored_list import StoredList
from leadfleet.lists.lead_list import Lookups
from leadfleet.producer.last_reading import remember_reading
from leadfleet.producer.plan import Plan
from leadfleet.producer.reuse import Reuse
from leadfleet.producer.websites import review_websites, store_websites
from leadfleet.records.chunks import BATCH, batched


@dataclass(frozen=True)
class EnqueueCounts:
    """Counts what became of a list's domains."""

    kept: int  # were on the run's list before
    new: int
    gone: int  # were on it before, and no longer are
    notes_kept: int = 0  # had a note under this version, which stands
    notes_reused: int = 0  # got a whole note from another run's findings
    with_some_answers: int = 0  # only their other questions are asked
    too_old: int = 0  # their evidence, here or in an earlier run, is read again
    queued: int = 0  # had ended, and were queued again by this call; in a refresh, the new ones too


def enqueue(plan: Plan, *, on_open: Callable[[], None] = lambda: None) -> EnqueueCounts:
    """Store the plan's list and queue its domains. `on_open` is called before the first is queued.

    It is safe to repeat and to kill: the same call resumes where it stopped.
    """
    run = plan.run.at(plan.version.id)
    rows = StoredList(run.store, run.key, plan.leads.digest())
    rows_before = plan.run.stored_list() if plan.earlier else None
    is_same_list = rows_before is not None and rows_before.digest == rows.digest
    lookups = plan.leads.lookups
    # The same rows have other domains once a name or a found website is suppressed.
    has_the_same_domains = is_same_list and not (lookups.websites or lookups.queries)
    domains_before = set()
    if rows_before and not has_the_same_domains:
        domains_before = _domains_before(rows_before, lookups)

    _open(run, plan, rows)
    on_open()

    wanted, listed = plan.domains(), run.domains()
    may_have_new_cells = bool(plan.version.icp.rules) and (plan.is_new_version or not is_same_list)
    intake.drop(run, _domains_to_drop(plan, listed.difference(wanted), may_have_new_cells))

    reuse = Reuse(plan)
    done_before = run.status().done
    for batch in batched(domain for domain in wanted if domain in listed):
        reuse.settle(reuse.may_change(batch))
        _suppress_moves(run, batch, plan)
    notes_kept = max(done_before - reuse.too_old, 0)
    queued = reuse.reopened

    for number, batch in enumerate(batched(domain for domain in wanted if domain not in listed)):
        reuse.settle(batch)
        suppressed = _suppress_moves(run, batch, plan)
        admitted = [domain for domain in batch if domain not in suppressed]
        if plan.again is Pass.REFRESH:
            queued += sum(not entry.ended for entry in run.entries(admitted))
        intake.admit(run, rows.digest, number * BATCH, admitted)
    review_websites(run, plan.leads.lookups, is_whole_list=True)
    intake.seal(run, rows.digest)

    domains = plan.leads.domains.keys()
    kept = len(domains) if has_the_same_domains else len(domains_before & domains)
    return EnqueueCounts(
        kept=kept,
        new=len(domains) - kept,
        gone=len(domains_before - domains),
        notes_kept=notes_kept,
        notes_reused=reuse.notes,
        with_some_answers=reuse.some_answers,
        too_old=reuse.too_old,
        queued=queued,
    )


def _domains_before(rows: StoredList, lookups: Lookups) -> set[str]:
    """Return a stored list's domains, so that a name that is merely looked up is not a change."""
    found = {key: site.domain for key, site in lookups.websites.items() if not site.skip}
    unsuppressed = {key for key, site in rows.websites().items() if not site.is_name_suppressed}
    tried_again = unsuppressed & lookups.queries.keys()
    return {found.get(domain, domain) for domain in rows.domains()} | tried_again


def _open(run: Run, plan: Plan, rows: StoredList) -> None:
    """Store the list, and make it and the plan's version the run's current ones."""
    icp, leads = plan.version.icp, plan.leads
    has_the_version = run.version_id in run.version_ids()
    if has_the_version and run.version().icp.criteria != icp.criteria:
        ranking.rescore(run, icp)  # weights can change within a version
    if not leads.stored_as:
        # Another process may have made the same revision, and added leads to it since.
        overwrite = leads.revises is None
        rows.write(leads.header, leads.as_stored.chunks, overwrite=overwrite)
        rows.write_domain_index(leads.as_stored.domains, overwrite=overwrite)
    store_websites(run, leads.lookups)
    if plan.only_the_list:
        _replace_list(run, plan, rows)
    else:
        intake.open_run(
            run,
            plan.version,
            plan.icp_id,
            rows,
            plan.options,
            plan.budget,
            plan.listing,
            plan.again,
            leads.revises,
        )
    moved_domains.Suppressed(run).replace(leads.suppressed)
    moved_domains.clear_suppressed_moves(run)
    remember_reading(run, leads)
    if plan.again is not Pass.REFRESH and not leads.is_the_runs_own:
        ForgottenNames(run).remove(leads.as_stored.domains)
    if leads.crm_columns:
        preferences.choose(run, "crm_columns", leads.crm_columns)


def _replace_list(run: Run, plan: Plan, rows: StoredList) -> None:
    sample = plan.options.sample
    intake.replace_list(run, rows, sample.of if sample else 0, plan.leads.revises)
    if sample:
        run_state.set_options(run, plan.options)


def _suppress_moves(run: Run, batch: list[str], plan: Plan) -> set[str]:
    """Take the domains that lead to a suppressed site out of the run, and return them."""
    suppressed = plan.leads.suppressed
    if not suppressed:
        return set()
    sites = {}
    for entry in run.entries(batch):
        if plan.again and not entry.ended:
            continue  # it is about to be read again, and may no longer lead there
        if entry.site and is_covered(entry.site, suppressed):
            sites[entry.domain] = entry.site
    moved_domains.suppress(run, sites)
    return set(sites)


def _domains_to_drop(plan: Plan, unwanted: set[str], may_have_new_cells: bool) -> list[str]:
    """Return the domains that leave the run. One outside a sample stays if it has a result."""
    outside_the_sample = {domain for domain in unwanted if domain in plan.leads.domains}
    to_drop = unwanted
    if plan.leads.is_the_runs_own and plan.options.from_values:
        # Any other domain that the plan lacks is a lead that was added meanwhile.
        suppressed = {domain for domain in unwanted if is_covered(domain, plan.leads.suppressed)}
        suppressed |= unwanted & plan.leads.lookups.suppressed_by_name
        to_drop = outside_the_sample | suppressed
    if may_have_new_cells:
        return sorted(to_drop)
    entries = plan.run.at(plan.version.id).entries(outside_the_sample)
    return sorted(to_drop - {entry.domain for entry in entries if entry.ended})
