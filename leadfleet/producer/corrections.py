"""Gives rows the website that a person has typed, in a run and in all later lists."""

from contextlib import suppress
from typing import NamedTuple

from leadfleet.errors import NotFound
from leadfleet.ledger.runs import doubts, intake, membership
from leadfleet.ledger.runs.pending_corrections import Correction, PendingCorrections, Replaced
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


def record(run: Run, rows: RowName, domain: str) -> None:
    """Store that a domain is the rows' website or, with "", that they have none.

    It does not read the list. Later lists get the website at once, and this run in `apply_pending`.
    """
    run = run.at()
    pending = PendingCorrections(run)
    earlier = Websites(run.store, run.key).get([rows.key]).get(rows.key)
    is_pending = any(correction.key == rows.key for correction in pending.all())
    if earlier and earlier.match and earlier.domain == domain and not is_pending:
        _confirm(run, rows.key, earlier, earlier.match)
        return
    website = Website(
        name=earlier.name if earlier else "",
        at=now(),
        match=Match(domain=domain, source=Source.PERSON) if domain else None,
        is_ruled_out=not domain,
        replaces=earlier.replaces if earlier else rows.own_domain,
    )
    pending.put(Correction(key=rows.key, own_domain=rows.own_domain, website=website))
    keep_typed(run.store, rows.key, website)


def apply_pending(run: Run) -> bool:
    """Give the run's rows their recorded websites, and queue what is new. It is safe to kill.

    The run's state and budget stay as they are. Return False if the corrections have to wait,
    since another command is storing the run's list.
    """
    pending = PendingCorrections(run)
    while corrections := pending.all():
        if intake.is_loading(run) and not any(each.replaced for each in corrections):
            return False
        # A later correction of the same rows replaces the company that this one gives them.
        oldest = {correction.key: correction for correction in reversed(corrections)}
        with suppress(intake.ListChanged):  # a lead was added meanwhile, so it is done again
            _apply(run.at(), [_begun(run.at(), correction) for correction in oldest.values()])
            for correction in oldest.values():
                pending.remove(correction)
    return True


def require_row(run: Run, rows: RowName) -> None:
    """Raise NotFound unless the run's list has such a row."""
    if _first_of(run, rows) is None:
        raise NotFound("That row is no longer on the run's list. Open the page again.")


def _begun(run: Run, correction: Correction) -> Correction:
    """Return the correction with the company that it replaces, which is stored the first time."""
    if correction.replaced:
        return correction
    key = correction.key
    earlier = Websites(run.store, run.key).get([key]).get(key)
    domain = earlier.domain if earlier else correction.own_domain or key
    replaced = Replaced(domain=domain, was_judged=membership.covers(run, domain))
    begun = correction.model_copy(update={"replaced": replaced})
    PendingCorrections(run).put(begun)
    return begun


def _apply(run: Run, corrections: list[Correction]) -> None:
    """Change the rows of all these corrections, and then plan the list once."""
    applied = [correction for correction in corrections if _change_rows(run, correction)]
    plan = plan_suppression(run, None)
    listed = plan.leads.domains
    for correction in applied:
        old, domain = correction.replaced, correction.website.domain
        assert old is not None
        Reuse(plan).settle([name for name in {old.domain, domain} if name in listed])
        if old.was_judged and domain in listed:  # it takes the old one's place in a sample
            intake.admit(run, run.stored_list().digest, 0, [domain])
        if old.domain and old.domain not in listed:
            intake.drop(run, [old.domain])
    enqueue(plan)


def _change_rows(run: Run, correction: Correction) -> bool:
    """Store the website for the correction's rows. Return False if the list has none of them."""
    rows = RowName(correction.key, correction.own_domain)
    row = _first_of(run, rows)
    if row is None:
        return False
    name = CompanyColumns(run.stored_list().header()).name(row)
    website = correction.website.model_copy(update={"name": name})
    intake.drop(run, [rows.key])  # first, so that a look-up in flight cannot overrule it
    keep_typed(run.store, rows.key, website)
    Websites(run.store, run.key).put({rows.key: website})
    _store_under_their_key(run, rows)
    return True


def _confirm(run: Run, key: str, website: Website, match: Match) -> None:
    """Make a found website a person's word. No row changes its company, so nothing is planned."""
    by_a_person = match.model_copy(update={"source": Source.PERSON})
    confirmed = website.model_copy(update={"match": by_a_person, "at": now()})
    keep_typed(run.store, key, confirmed)
    websites = Websites(run.store, run.key)
    websites.put({key: confirmed})
    doubts.lift_flags(run, [match.domain], websites.at(match.domain).values())


def _first_of(run: Run, rows: RowName) -> Row | None:
    stored = run.stored_list()
    columns = CompanyColumns(stored.header())
    for chunk in stored.keyed_chunks():
        for row in chunk:
            if _is_one_of(rows, row, columns):
                return row
    return None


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
