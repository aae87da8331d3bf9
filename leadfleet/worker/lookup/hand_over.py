"""Ends a look-up, and puts the domain that it found into the run as any other."""

from leadfleet.findings.derive_note import make_note
from leadfleet.findings.matching import matching
from leadfleet.findings.outcome import Outcome, interim_outcome, note_as_known
from leadfleet.ledger.companies.company_records import read_company
from leadfleet.ledger.companies.earlier_findings import known_to_the_icp
from leadfleet.ledger.jobs.lease import Deferred, Lease
from leadfleet.ledger.jobs.lookups import end_lookup
from leadfleet.ledger.jobs.moved_domains import Suppressed
from leadfleet.ledger.jobs.updates import Update, put
from leadfleet.ledger.runs import doubts, intake, membership
from leadfleet.ledger.runs.websites import marked
from leadfleet.lists.rules.column_source import with_rows_of
from leadfleet.records.base import now
from leadfleet.records.entry import Entry
from leadfleet.records.recheck import Recheck
from leadfleet.records.website import Website

LOOKED_UP = "looked up"  # starts the outcome of a look-up that has ended
_WHILE_LOADING_S = 1


def hand_over(lease: Lease, website: Website) -> str:
    """Store the look-up's outcome, and queue its domain. Return the outcome in a few words."""
    run, domain = lease.run, website.domain
    if not domain:
        end_lookup(lease, website, is_judged=False)
        return f"{LOOKED_UP}: {website.skip}"
    if intake.is_loading(run):  # the domain may be further down the list
        raise Deferred("waiting for the rest of the list", _WHILE_LOADING_S)

    website = marked(website, Suppressed(run))
    is_listed = membership.covers(run, domain)
    # A company that another row has put outside the sample is judged with the rest of the list.
    is_judged = not website.skip and (is_listed or not membership.has(run, domain))
    lease.check()
    doubts.flag_doubts(run, [website])
    if is_judged:
        _prepare_job(lease, domain, is_listed=is_listed)
        lease.site = domain
        lease.share_pages()
    end_lookup(lease, website, is_judged=is_judged)
    return f"{LOOKED_UP}: found {domain}"


def _prepare_job(lease: Lease, domain: str, *, is_listed: bool) -> None:
    """Give the domain what the column rules made of the name's rows, beside any rows of its own.

    One that is new to the run also gets what is known of its company.
    """
    icp, ours = lease.run_version.icp, lease.entry.inputs
    while True:  # its worker may change the entry between the reading and the writing
        (entry,) = lease.run.entries([domain], notes=True)
        if is_listed:
            outcome, recheck = Outcome(with_rows_of(icp, entry.inputs, ours, now())), entry.recheck
            if outcome.inputs == entry.inputs:
                return
        else:
            outcome, recheck = _starting_point(lease, entry), _policy_for(lease, entry)
        if not (outcome.inputs.findings or entry.exists):
            return
        update = Update(
            entry, needs_work=True, outcome=outcome, recheck=recheck, restarts=entry.ended
        )
        if not put(lease.run, lease.run_version, [update]):
            return


def _starting_point(lease: Lease, entry: Entry) -> Outcome:
    """Return the name's cells with the company's findings, which a new reading is compared with."""
    version, icp_id, domain = lease.run_version, lease.origin.icp_id, entry.domain
    company, ours = read_company(lease.run, domain), lease.entry.inputs
    # The findings from before a move are of a site that it no longer has.
    found = {} if company.site else matching(version, company.findings)
    history = entry.inputs.history or company.history.milestones
    inputs = ours._replace(findings={**found, **ours.findings}, history=history)
    if not found:
        return Outcome(inputs)

    known = known_to_the_icp(lease.run, {domain: company}).get(domain, ())
    note = make_note(domain, version, icp_id, inputs)
    before = note_as_known(domain, version, icp_id, inputs, known)
    return interim_outcome(inputs, note, before, company.history)._replace(note=None)


def _policy_for(lease: Lease, entry: Entry) -> Recheck:
    """Return the policy that has the job read again those findings that are too old."""
    policy = lease.options.recheck(now(), intake.unfinished_pass(lease.run))
    return entry.recheck.and_then(policy) if entry.recheck else policy
