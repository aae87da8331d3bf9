"""Chooses domains that have ended, and queues them again."""

from collections.abc import Collection, Mapping
from datetime import datetime
from pathlib import Path

from leadfleet.config.settings import Settings
from leadfleet.config.version import overlay
from leadfleet.domains.names import clean, site_at
from leadfleet.errors import BadInput
from leadfleet.findings.open_questions import ruling_out
from leadfleet.ledger.jobs.moved_domains import Suppressed
from leadfleet.ledger.jobs.updates import Location, Update, put
from leadfleet.ledger.runs import intake, membership, run_state
from leadfleet.ledger.runs.run import Run
from leadfleet.lists.lead_list import read_suppressed
from leadfleet.producer.job_plan import can_resume
from leadfleet.records.base import now
from leadfleet.records.chunks import batched
from leadfleet.records.codes import NOTHING_TO_JUDGE, Reason, Segment, Skip
from leadfleet.records.entry import Entry
from leadfleet.records.price import PricedModel
from leadfleet.records.recheck import Recheck
from leadfleet.records.website import ROW_KEY


def domain_of(text: str) -> str:
    """Return the domain in what a person typed, or raise `BadInput` if it holds none.

    The key of a row that has no website yet counts as a domain, since its job goes by that.
    """
    domain = text if ROW_KEY.fullmatch(text) else clean(text)
    if isinstance(domain, Skip):
        is_shared = domain is Skip.SHARED_PLATFORM
        why = ", since many companies share that site" if is_shared else ""
        raise BadInput(f"{text!r} is not a company's domain{why}. Give one like acme.com.")
    return domain


def select(
    run: Run,
    reasons: Collection[Reason] = (),
    domains: Collection[str] = (),
    segments: Collection[Segment] = (),
    second_model: str = "",
) -> list[Entry]:
    """Return the entries to try again: the failed ones, unless the caller names others."""
    for domain in domains:
        membership.require(run, domain)

    candidates = run.entries(sorted(set(domains) or run.domains()))
    chosen_domains = [
        entry.domain
        for entry in candidates
        if _is_chosen(entry, reasons, segments, is_named=bool(domains))
    ]
    chosen = list(run.entries(chosen_domains, notes=True))
    if domains:
        return chosen
    if second_model:  # so that the same command again pays for nothing twice
        chosen = [entry for entry in chosen if not entry.has_an_opinion_of(second_model)]
    if segments:  # the model could not change what a rule or a tool has decided
        icp = run.version().icp
        chosen = [entry for entry in chosen if not ruling_out(icp, entry.inputs.findings)]
    return chosen


def _is_chosen(
    entry: Entry, reasons: Collection[Reason], segments: Collection[Segment], *, is_named: bool
) -> bool:
    if not entry.ended:
        return False
    if reasons and entry.reason not in reasons and entry.last_error not in reasons:
        return False
    if not segments:
        return is_named or bool(reasons) or entry.has_failed
    if entry.segment not in segments:
        return False
    # No judging could change a person's decision, or a site with nothing on it.
    is_final = entry.override or (entry.reason in NOTHING_TO_JUDGE and not reasons)
    return is_named or not is_final


def requeue(
    run: Run,
    entries: list[Entry],
    settings: Settings | None = None,
    second: PricedModel | None = None,
    *,
    follows_moves: bool = False,
) -> None:
    """Queue the entries again, with `second` as the model if a second opinion is wanted.

    A domain that ended as `moved` is read at its new address. With `follows_moves`, so is one
    that had a verdict before it moved.
    """
    if settings:
        take_timing(run, settings)
    sites = {}
    for entry in entries:
        moved_to = entry.note.moved_to if entry.note else ""
        if follows_moves and entry.moved_to:
            moved_to = entry.moved_to
        sites[entry.domain] = site_at(moved_to)
    suppressed, path = Suppressed(run), run.options().suppress
    if isinstance(path, Path) and any(sites.values()) and not suppressed.is_known():
        suppressed.replace(read_suppressed(path))
    queue_again(run, sites, second)


def queue_again(run: Run, sites: Mapping[str, str], second: PricedModel | None = None) -> None:
    """Queue ended domains again. Each maps to the site to read in its place, or to ""."""
    run, asked_at = run.at(), now()
    version = run.version()
    if second and sites:
        run.record_second_opinions()
    if sites:
        intake.tell_of_its_end(run, True)
    for domains in batched(sites):
        while domains:  # those that have changed meanwhile are read again
            ended = (entry for entry in run.entries(domains, notes=True) if entry.ended)
            updates = [_requeued(entry, sites[entry.domain], second, asked_at) for entry in ended]
            domains = put(run, version, updates)


def _requeued(entry: Entry, site: str, second: PricedModel | None, at: datetime) -> Update:
    """Return the update by which a failed domain goes on, and any other is judged again."""
    recheck = entry.recheck
    if site:
        recheck = Recheck(site=site)
    elif not entry.has_failed:
        recheck = Recheck(asked_since=at)
    if second:
        recheck = Recheck(site=site, asked_since=at, second_opinion=second)
    return Update(
        entry,
        needs_work=True,
        recheck=recheck,
        location=Location(site, site) if site else None,
        restarts=second is not None or not can_resume(entry),
    )


def take_timing(run: Run, settings: Settings) -> None:
    """Give the run today's timeouts, since a longer one is often the very reason to try again."""
    version = run.version()
    run_state.update_version(
        run, version.model_copy(update={"timing": overlay(version.timing, settings)})
    )
