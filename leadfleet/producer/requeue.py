"""Choosing ended domains to try again."""

from collections.abc import Collection

from leadfleet.config.settings import Settings
from leadfleet.config.version import overlay
from leadfleet.errors import BadInput
from leadfleet.ledger.run import Entry, Run
from leadfleet.producer import platforms
from leadfleet.producer.domains import clean
from leadfleet.records.outcome import Reason, Skip, Status


def domain_of(text: str) -> str:
    domain = clean(text)
    if isinstance(domain, Skip):
        raise BadInput(f"{text!r} is not a company's domain ({domain}). Give one like acme.com.")
    return domain


def select(run: Run, reasons: Collection[Reason], domains: Collection[str]) -> list[Entry]:
    """The failed domains, unless reasons or domains are named."""
    for domain in domains:
        if not run.lists(domain):
            raise BadInput(f"{domain} is not in the run {run.name!r}. Check the spelling and RUN.")
    ended = (Status.DONE, Status.FAILED) if reasons or domains else (Status.FAILED,)
    entries = run.entries(sorted(set(domains) or run.domains()))
    chosen = [e for e in entries if e.status in ended and (not reasons or e.reason in reasons)]
    moved = run.entries((e.domain for e in chosen if e.reason is Reason.MOVED), notes=True)
    with_notes = {entry.domain: entry for entry in moved}
    return [with_notes.get(entry.domain, entry) for entry in chosen]


def new_site(entry: Entry) -> str:
    """Where a moved domain is followed to. A page on a shared platform is not a new site."""
    target = clean(entry.note.moved_to) if entry.note else Skip.BLANK
    return "" if isinstance(target, Skip) or platforms.is_platform(target) else target


def requeue(run: Run, entries: list[Entry], settings: Settings) -> None:
    # A longer timeout is often the very reason to try again.
    version = run.version()
    run.retime(version.model_copy(update={"timing": overlay(version.timing, settings)}))
    run.requeue({entry.domain: new_site(entry) for entry in entries})
