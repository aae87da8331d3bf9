"""Ends a look-up, and puts the domain that it found into the run as any other."""

from leadfleet.findings.outcome import Outcome
from leadfleet.ledger.jobs.lease import Deferred, Lease
from leadfleet.ledger.jobs.lookups import end_lookup
from leadfleet.ledger.jobs.moved_domains import Suppressed
from leadfleet.ledger.jobs.updates import Update, put
from leadfleet.ledger.runs import doubts, intake, membership
from leadfleet.ledger.runs.websites import marked
from leadfleet.lists.rules.column_source import with_rows_of
from leadfleet.records.base import now
from leadfleet.records.website import Website

_WHILE_LOADING_S = 1


def hand_over(lease: Lease, website: Website) -> str:
    """Store the look-up's outcome, and queue its domain. Return the outcome in a few words."""
    run, domain = lease.run, website.domain
    if not domain:
        end_lookup(lease, website, is_judged=False)
        return str(website.skip)
    if intake.is_loading(run):  # the domain may be further down the list
        raise Deferred("waiting for the rest of the list", _WHILE_LOADING_S)

    website = marked(website, Suppressed(run))
    is_listed = membership.covers(run, domain)
    # A company that another row has put outside the sample is judged with the rest of the list.
    is_judged = not website.skip and (is_listed or not membership.has(run, domain))
    lease.check()
    doubts.flag_doubts(run, [website])
    if is_judged:
        _pass_cells_on(lease, domain, is_listed=is_listed)
        lease.site = domain
        lease.share_pages()
    end_lookup(lease, website, is_judged=is_judged)
    return f"found {domain}"


def _pass_cells_on(lease: Lease, domain: str, *, is_listed: bool) -> None:
    """Give the domain what the column rules made of the name's rows, beside any rows of its own."""
    icp, ours = lease.run_version.icp, lease.entry.inputs
    while True:  # its worker may change the entry between the reading and the writing
        (entry,) = lease.run.entries([domain], notes=True)
        theirs = entry.inputs
        if is_listed:
            inputs = with_rows_of(icp, theirs, ours, now())
        else:
            # What an earlier list has left is dropped, since it may be too old by now. The job
            # takes again from the company's record whatever still does.
            inputs = ours._replace(history=theirs.history)
        if inputs == theirs or not (inputs.findings or entry.exists):
            return
        update = Update(
            entry,
            needs_work=True,
            outcome=Outcome(inputs),
            recheck=entry.recheck,
            restarts=entry.ended,
        )
        if not put(lease.run, lease.run_version, [update]):
            return
