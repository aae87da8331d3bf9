"""Lets a person type the right website for a row, confirm the one it has, or rule that out."""

from typing import NamedTuple

from leadfleet.app.runs.run_control import refuse_if_cancelled
from leadfleet.app.runtime.context import App
from leadfleet.app.runtime.work import Work, subscribe_webhook
from leadfleet.errors import BadInput, Conflict
from leadfleet.ledger.runs import membership
from leadfleet.ledger.runs.catalog import find_run
from leadfleet.producer import corrections
from leadfleet.producer.corrections import RowName
from leadfleet.producer.requeue import domain_of
from leadfleet.records.website import is_row_key


class Corrected(NamedTuple):
    """Describes what a correction has led to."""

    work: Work  # not yet started
    domain: str  # the row's company, if the run judges it


def set_website(app: App, name: str, key: str, own_domain: str, text: str | None) -> Corrected:
    """Give the rows with this key the website in `text` or, with None, no website at all.

    It holds for later lists too. `own_domain` is the one that those rows give themselves, if any.
    """
    domain = "" if text is None else domain_of(text)
    if is_row_key(domain):
        raise BadInput("Give a website, such as acme.com.")
    run = find_run(app.store, name)
    with app.list_lock(run.name):
        refuse_if_cancelled(run)
        if run.status().loading:
            raise Conflict("The run's list is still being read. Try again in a moment.")
        subscribe_webhook(app, run)
        corrections.correct(run, RowName(key, own_domain), domain)
    return Corrected(Work(app, run), domain if membership.covers(run, domain) else "")
