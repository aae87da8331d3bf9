"""Gives rows the website that a person has typed, in a run and in all later lists."""

from typing import NamedTuple

from leadfleet.errors import NotFound
from leadfleet.ledger.runs import doubts, intake, membership
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.websites import Websites, keep_typed
from leadfleet.lists.names.company_columns import CompanyColumns
from leadfleet.producer.enqueue import enqueue
from leadfleet.producer.reuse import Reuse
from leadfleet.producer.stored_plans import plan_suppression
from leadfleet.records.base import now
from leadfleet.records.codes import Skip
from leadfleet.records.row import Row
from leadfleet.records.website import Match, Source, Website

_NOT_TO_CORRECT = (Skip.SUPPRESSED, Skip.FORGOTTEN)


class RowName(NamedTuple):
    """Identifies the rows that a correction is for."""

    key: str
    own_domain: str  # that they give, if they are not stored under the key


def row_name(columns: CompanyColumns, row: Row) -> RowName | None:
    """Return what identifies a row and those that say the same, or None if nothing does."""
    if row.skip in _NOT_TO_CORRECT:
        return None
    if row.key:
        return RowName(row.key, "")
    key = columns.key(row)
    return RowName(key, row.domain) if key else None


def correct(run: Run, rows: RowName, domain: str) -> None:
    """Make a domain the rows' website or, with "", say that they have none. Queue what is new.

    The run's state and budget stay as they are.
    """
    run = run.at()
    websites = Websites(run.store, run.key)
    earlier = websites.get([rows.key]).get(rows.key)
    if earlier and earlier.match and earlier.domain == domain:
        _confirm(run, rows.key, earlier, earlier.match)
        return
    old_domain = earlier.domain if earlier else rows.own_domain or rows.key
    was_judged = membership.covers(run, old_domain)

    row = _first_of(run, rows)
    website = Website(
        name=CompanyColumns(run.stored_list().header()).name(row),
        at=now(),
        match=Match(domain=domain, source=Source.PERSON) if domain else None,
        is_ruled_out=not domain,
        replaces=earlier.replaces if earlier else rows.own_domain,
    )
    intake.drop(run, [rows.key])  # first, so that a look-up in flight cannot overrule it
    keep_typed(run.store, rows.key, website)
    websites.put({rows.key: website})
    _store_under_their_key(run, rows)

    plan = plan_suppression(run, None)
    Reuse(plan).settle([name for name in {old_domain, domain} if name in plan.leads.domains])
    if was_judged and domain in plan.leads.domains:  # it takes the old one's place in a sample
        intake.admit(run, run.stored_list().digest, 0, [domain])
    if old_domain and old_domain not in plan.leads.domains:
        intake.drop(run, [old_domain])
    enqueue(plan)


def _confirm(run: Run, key: str, website: Website, match: Match) -> None:
    """Make a found website a person's word. No row changes its company, so nothing is planned."""
    by_a_person = match.model_copy(update={"source": Source.PERSON})
    confirmed = website.model_copy(update={"match": by_a_person, "at": now()})
    keep_typed(run.store, key, confirmed)
    websites = Websites(run.store, run.key)
    websites.put({key: confirmed})
    doubts.lift_flags(run, [match.domain], websites.at(match.domain).values())


def _first_of(run: Run, rows: RowName) -> Row:
    stored = run.stored_list()
    columns = CompanyColumns(stored.header())
    for chunk in stored.keyed_chunks():
        for row in chunk:
            if _is_one_of(rows, row, columns):
                return row
    raise NotFound("That row is no longer on the run's list. Open the page again.")


def _store_under_their_key(run: Run, rows: RowName) -> None:
    stored = run.stored_list()
    columns = CompanyColumns(stored.header())

    def keyed(row: Row) -> Row:
        return row._replace(domain=rows.key, skip=None) if _is_one_of(rows, row, columns) else row

    stored.rewrite(keyed)


def _is_one_of(rows: RowName, stored: Row, columns: CompanyColumns) -> bool:
    if stored.domain == rows.key:
        return True
    return stored.domain == rows.own_domain and row_name(columns, stored) == rows
