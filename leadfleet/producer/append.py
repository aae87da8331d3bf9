"""Adds leads to a run, at a cost that does not grow with the run."""

from dataclasses import replace

from leadfleet.errors import BadInput
from leadfleet.ledger.jobs.moved_domains import Suppressed
from leadfleet.ledger.runs import intake, membership
from leadfleet.ledger.runs.idempotency import RequestKey
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Budget
from leadfleet.ledger.runs.stored_list import unpack_rows
from leadfleet.lists.formats.value_lists import MAX_COLUMNS
from leadfleet.lists.lead_list import LeadList, read_values
from leadfleet.lists.rules.screening import screen
from leadfleet.producer.plan import Plan, policy_of
from leadfleet.producer.reuse import Reuse
from leadfleet.producer.websites import (
    review_websites,
    store_websites,
    with_row_keys,
    with_websites,
)
from leadfleet.records.base import now
from leadfleet.records.header import place_of
from leadfleet.records.recheck import Retry
from leadfleet.records.row import Row


def read_added(run: Run, values: list[object]) -> LeadList:
    """Read leads that are to be added, with the run's columns and its suppression list."""
    options, suppressed = run.options(), Suppressed(run)
    by_name = options.find_domains
    leads = read_values(values, options.columns, suppressed, may_lack_column=True, by_name=by_name)
    leads = _with_the_runs_headings(run, leads)
    keyed = with_row_keys(run.store, leads, find_domains=by_name)
    return with_websites(run, keyed, options, suppressed)


def append(run: Run, leads: LeadList, request: RequestKey, *, tells_of_each: bool = False) -> None:
    """Add the leads' rows to the run's list, and queue their domains.

    A domain that the run has already is judged again only if it failed or its note is old.
    """
    store_websites(run, leads.lookups)
    intake.tell_of_its_end(run, not tells_of_each)
    while True:  # another request may add rows between the reading and the writing
        current = run.at()
        tail = current.stored_list().tail()
        header = tail.header + [name for name in leads.header if name not in tail.header]
        if len(header) > MAX_COLUMNS:
            raise BadInput(f"The run would have over {MAX_COLUMNS:,} columns. Send fewer keys.")
        domains = [entry.domain for entry in current.entries(leads.domains) if not entry.suppressed]
        new = [domain for domain in domains if not membership.covers(current, domain)]

        # Before the rows are stored, so that a request that is sent again has nothing left to do.
        Reuse(_plan_for(current, leads)).settle(domains)
        review_websites(current, leads.lookups, is_whole_list=False)
        rows = rows_under(header, leads)
        if intake.append(current, request, tail, header, rows, new, tells_of_each=tells_of_each):
            return


def _with_the_runs_headings(run: Run, leads: LeadList) -> LeadList:
    """Put a rule's cells under the run's own heading, so that a refresh finds "status" too."""
    rules = run.version().icp.rules
    if not rules:
        return leads
    names, header = list(leads.header), run.stored_list().header()
    for rule in rules:
        theirs, ours = place_of(names, rule.column), place_of(header, rule.column)
        if theirs is not None and ours is not None and header[ours] not in names:
            names[theirs] = header[ours]
    return replace(leads, header=names)


def _plan_for(run: Run, leads: LeadList) -> Plan:
    version, options = run.version(), run.options()
    screening = screen(leads, version.icp, may_lack_columns=True)
    return Plan(
        run,
        leads,
        version,
        run.icp_id(),
        options,
        Budget(run.budget(), given=False),
        earlier=version,
        screening=replace(screening, adds_rows=True),
        recheck=policy_of(options, None, now(), Retry.RESUME),
    )


def rows_under(header: list[str], leads: LeadList) -> list[Row]:
    """Return the leads' rows, as they are stored, with their cells in another header's order."""
    rows = []
    for chunk in leads.as_stored.chunks:
        for row in unpack_rows(chunk):
            by_name = dict(zip(leads.header, row.cells, strict=False))
            cells = [by_name.get(name, "") for name in header]
            rows.append(row._replace(cells=cells, source=row.source or leads.column))
    return rows
