"""Storing a plan: a new run, or a run brought up to date with its list and its ICP."""

from collections.abc import Callable
from dataclasses import dataclass

from leadfleet.domains.names import is_covered
from leadfleet.ledger.jobs import moved_domains
from leadfleet.ledger.runs import intake, ranking
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.stored_list import StoredList
from leadfleet.producer.plan import Plan
from leadfleet.producer.reuse import Reuse
from leadfleet.records.chunks import BATCH, batched
from leadfleet.records.recheck import Retry


@dataclass(frozen=True)
class EnqueueCounts:
    """How many domains."""

    kept: int
    new: int
    gone: int
    notes_kept: int = 0  # the run's own, under this version
    notes_reused: int = 0
    with_some_answers: int = 0  # only their other questions are asked
    too_old: int = 0  # their evidence, here or in an earlier run, is read again
    queued: int = 0  # by this call, of those that had ended


def enqueue(plan: Plan, *, on_open: Callable[[], None] = lambda: None) -> EnqueueCounts:
    """Safe to repeat, and to kill: the same call goes on where it stopped."""
    run, leads = plan.run.at(plan.version.id), plan.leads
    rows = StoredList(run.store, run.key, leads.digest())
    earlier_rows = plan.run.stored_list() if plan.earlier else None
    same_list = earlier_rows is not None and earlier_rows.digest == rows.digest
    before = earlier_rows.domains() if earlier_rows and not same_list else set()
    if (
        run.version_id in run.version_ids()
        and run.version().icp.criteria != plan.version.icp.criteria
    ):
        ranking.rebuild(run, plan.version.icp)  # the same version, with other weights
    if not leads.stored_as:
        rows.write(leads.header, leads.chunks)
        rows.write_domain_index(leads.domains)
    moved_domains.Suppressed(run).replace(leads.suppressed)
    moved_domains.recount_suppressed(run)
    intake.open_run(
        run, plan.version, plan.icp_id, rows, plan.options, plan.budget, plan.listing, plan.again
    )
    on_open()

    reuse, wanted, listed = Reuse(plan), plan.domains(), run.domains()
    may_have_new_cells = bool(plan.version.icp.rules) and (plan.is_new_version or not same_list)
    intake.drop(run, _unwanted(plan, listed.difference(wanted), may_have_new_cells))
    notes_kept = run.status().done
    for batch in batched(domain for domain in wanted if domain in listed):
        reuse.settle(_to_look_at_again(run, batch, plan))
        _without_suppressed_moves(run, batch, plan)
    notes_kept = max(notes_kept - reuse.too_old, 0)
    for number, batch in enumerate(batched(d for d in wanted if d not in listed)):
        reuse.settle(batch)
        admitted = _without_suppressed_moves(run, batch, plan)
        intake.admit(run, rows.digest, number * BATCH, admitted)
    intake.seal(run, rows.digest)

    kept = len(leads.domains if same_list else before & leads.domains.keys())
    gone = 0 if same_list else len(before) - kept
    return EnqueueCounts(
        kept=kept,
        new=len(leads.domains) - kept,
        gone=gone,
        notes_kept=notes_kept,
        notes_reused=reuse.notes,
        with_some_answers=reuse.some_answers,
        too_old=reuse.too_old,
        queued=reuse.reopened,
    )


def _to_look_at_again(run: Run, listed: list[str], plan: Plan) -> list[str]:
    """Return the domains that may change. Another run may have judged the queued ones since."""
    if plan.is_new_version or plan.recheck.as_of:
        return listed
    retries = plan.recheck.retry is not Retry.NEVER
    return [e.domain for e in run.entries(listed) if not e.ended or (retries and e.has_failed)]


def _without_suppressed_moves(run: Run, batch: list[str], plan: Plan) -> list[str]:
    """Takes out of the run the domains that are known to lead to a suppressed one."""
    suppressed = plan.leads.suppressed
    entries = run.entries(batch) if suppressed else ()
    entries = (e for e in entries if e.ended or not plan.again)  # the move may be over
    sites = {e.domain: e.site for e in entries if e.site and is_covered(e.site, suppressed)}
    moved_domains.suppress(run, sites)
    return [domain for domain in batch if domain not in sites]


def _unwanted(plan: Plan, unchosen: set[str], may_have_new_cells: bool) -> list[str]:
    """Outside a sample no more work is done, but a result that is there already stays."""
    on_the_list = {domain for domain in unchosen if domain in plan.leads.domains}
    unsampled = plan.run.at(plan.version.id).entries(() if may_have_new_cells else on_the_list)
    # With the run's own list, a domain that the plan lacks is a lead that was added meanwhile.
    candidates = on_the_list if plan.leads.stored_as else unchosen
    return sorted(candidates - {entry.domain for entry in unsampled if entry.ended})
