"""Lets a person type the right website for a row, confirm the one it has, or rule that out."""

from typing import NamedTuple

from leadfleet.app.runs.run_control import refuse_if_cancelled
from leadfleet.app.runtime.context import App
from leadfleet.app.runtime.work import Work, subscribe_webhook
from leadfleet.errors import BadInput, Conflict
from leadfleet.ledger.runs import membership
from leadfleet.ledger.runs.catalog import find_run
from leadfleet.ledger.runs.pending_corrections import PendingCorrections
from leadfleet.producer import corrections
from leadfleet.producer.corrections import RowName
from leadfleet.producer.requeue import domain_of
from leadfleet.records.website import ROW_KEY, is_row_key


class Corrected(NamedTuple):
    """Describes what a correction has led to."""

    work: Work  # not yet started
    domain: str  # the row's company, if the run judges it
    is_pending: bool  # the run's list has yet to be given it


def set_website(app: App, name: str, key: str, own_domain: str, text: str | None) -> Corrected:
    """Give the rows with this key the website in `text` or, with None, no website at all.

    It holds for later lists too. `own_domain` is the one that those rows give themselves, if any.
    A long list takes seconds to plan, so there it is only stored: see `CorrectionJobs`.
    """
    domain = "" if text is None else domain_of(text)
    if is_row_key(domain):
        raise BadInput("Give a website, such as acme.com.")
    if not ROW_KEY.fullmatch(key):
        raise BadInput("That is no row of the run's list. Open the page again.")
    run, rows = find_run(app.store, name), RowName(key, own_domain)
    pending = PendingCorrections(run)
    refuse_if_cancelled(run)
    if run.status().loading and not pending.count():
        raise Conflict("The run's list is still being read. Try again in a moment.")
    subscribe_webhook(app, run)
    if run.stored_list().is_one_chunk():
        with app.list_lock(run.name):
            corrections.require_row(run, rows)
            corrections.record(run, rows, domain)
            corrections.apply_pending(run)
    else:
        corrections.record(run, rows, domain)
    judged = domain if membership.covers(run, domain) else ""
    return Corrected(Work(app, run), judged, is_pending=pending.count() > 0)
