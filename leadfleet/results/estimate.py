"""Estimates the whole list's fits, cost and time from a sample."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from leadfleet.config.version import Version
from leadfleet.findings.derive_note import ruling_evidence
from leadfleet.ledger.jobs import audit
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Sample
from leadfleet.ledger.runs.versions import RunVersion, latest_first
from leadfleet.records.codes import FoundBy, Segment
from leadfleet.records.entry import Entry
from leadfleet.records.journal import Attempt, Ending, Event, Reused, Turn, cost_of, of_round
from leadfleet.records.money import Micros
from leadfleet.records.price import BATCH_PRICE_FACTOR
from leadfleet.records.sample import sample_of
from leadfleet.results.forecast import cost_of_new_companies
from leadfleet.results.pass_rates import PassRates, pass_rates

_MAX_JOURNALS_READ = 500
_Z = 1.96  # for a 95% interval
_LOWEST_TIER_CALLS_PER_S = 1000 / 60
_MOST_DOMAINS_PER_S = 50  # about what the processes of one `run` get through
_START_S = 5
_RESERVED_TO_SPENT = 6  # how many times its likely cost a batch reserves


class Range(NamedTuple):
    low: float
    high: float


@dataclass(frozen=True)
class Estimate:
    """Holds what a sample predicts for the rest of its list."""

    sample: Sample
    pass_rates: PassRates
    fits: Range  # in the whole list
    remaining: int
    cost: Range  # of the remaining domains, in micro-dollars and without batches
    seconds: Range
    in_batches: bool  # as the run is set now
    spent: Micros
    budget_left: Micros

    @property
    def batch_cost(self) -> Range:
        """Return the cost of the remaining domains at the batch price."""
        return Range(*(end * float(BATCH_PRICE_FACTOR) for end in self.cost))

    @property
    def budget_for_one_batch(self) -> Micros:
        """Return the total budget that lets all the rest be sent at once.

        With less, each batch waits for the one before to release its reservation.
        """
        return self.spent + round(self.batch_cost.high * _RESERVED_TO_SPENT)

    @property
    def budget_needed(self) -> Range:
        """Return the cost of the remaining domains, as the run is set now."""
        return self.batch_cost if self.in_batches else self.cost


class _Work(NamedTuple):
    """Measures what one domain took."""

    cost: Micros = 0
    calls: int = 0
    busy_s: float = 0
    span_s: float = 0  # waits between attempts included


def estimate(run: Run, sample: Sample, concurrency: int) -> Estimate:
    """Extrapolate from a sample that has ended to the whole list."""
    run = run.at()
    icp = run.version().icp
    status = run.status()
    domains = sample_of(run.domains(), sample.size)
    entries = list(run.entries(domains, notes=True))

    fits = sum(entry.segment is Segment.FIT for entry in entries)
    # A name for which no website was found has left the run, but was part of the sample.
    not_found = sample.size - len(entries) if run.options().find_domains else 0
    rate = _wilson_interval(fits, len(entries) + not_found)
    unseen = sample.of - len(entries) - not_found
    remaining = max(sample.of - status.ended - not_found, 0)
    versions = latest_first(run)
    work = [_work_on(entry, versions) for entry in entries[:_MAX_JOURNALS_READ]] or [_Work()]
    cost = _projected_total([w.cost for w in work], remaining)
    if not cost.high:  # a sample that happened to cost nothing does not make the rest free
        cost = Range(0, remaining * _forecast_per_company(run.version()))
    if lookups := int(run.about().get("lookup_cost", 0)):
        cost = Range(*(end + lookups * remaining / sample.size for end in cost))
    return Estimate(
        sample=sample,
        pass_rates=pass_rates(icp, entries),
        fits=Range(fits + rate.low * unseen, fits + rate.high * unseen),
        remaining=remaining,
        cost=cost,
        seconds=_seconds(work, remaining, concurrency),
        in_batches=run.options().batch,
        spent=status.spent,
        budget_left=max(status.budget - status.spent, 0),
    )


def _work_on(entry: Entry, versions: Sequence[RunVersion]) -> _Work:
    """Return what a domain would take if it were asked every question, as the rest will be.

    After a change to the ICP, its latest journal may cover only a few questions. So this takes the
    latest version that reused nothing, and scales that cost to the current ICP.
    """
    current = versions[0]
    ruled_out = ruling_evidence(current.version.icp, entry.note)
    if any(item.source is FoundBy.COLUMN for _, item in ruled_out):
        return _Work()
    for past in versions:
        events = audit.journal(past.run, entry.domain)
        if not events or any(isinstance(event, Reused) for event in events):
            continue
        work = _first_round(events)
        if work.calls:
            forecast_now = _forecast_per_company(current.version)
            forecast_then = _forecast_per_company(past.version) or 1
            return work._replace(cost=round(work.cost * forecast_now / forecast_then))
    return _first_round(audit.journal(current.run, entry.domain))


def _forecast_per_company(version: Version) -> float:
    """Return the high end of what one company would cost, going by the questions alone."""
    return cost_of_new_companies(version, 1, batch=False).high


def _first_round(events: Sequence[Event]) -> _Work:
    """Measure a journal's first round at full price, since the rest of the list gets just one."""
    if any(isinstance(event, Reused) and not event.questions for event in events):
        return _Work()
    first = events[: len(events) - len(of_round(events, 2))]
    attempts = _split_into_attempts(first)
    batch_cost = sum(e.cost for e in first if isinstance(e, Turn) and e.usage.in_batch)
    batch_discount = round(batch_cost / BATCH_PRICE_FACTOR) - batch_cost
    return _Work(
        cost=cost_of(first) + batch_discount,
        calls=sum(isinstance(event, Turn) and bool(event.model) for event in first),
        busy_s=sum((attempt[-1].at - attempt[0].at).total_seconds() for attempt in attempts),
        span_s=(first[-1].at - first[0].at).total_seconds() if first else 0,
    )


def _split_into_attempts(events: Sequence[Event]) -> list[list[Event]]:
    """Group events by attempt, leaving out those between one's ending and the next one's start."""
    attempts: list[list[Event]] = []
    for event in events:
        if isinstance(event, Attempt) or not attempts:  # a lease may be lost before any attempt
            attempts.append([event])
        elif not isinstance(attempts[-1][-1], Ending):
            attempts[-1].append(event)
    return attempts


def _projected_total(values: Sequence[float], count: int) -> Range:
    """Return about a 95% range for the sum of `count` more values, at least 20% each way."""
    n = len(values)
    mean = statistics.fmean(values)
    spread = statistics.stdev(values) if n > 1 else mean
    error = _Z * spread * math.sqrt(1 / n + 1 / max(count, 1))
    margin = max(error, mean / 5, mean / n)
    return Range(max(mean - margin, 0) * count, (mean + margin) * count)


def _seconds(work: Sequence[_Work], remaining: int, concurrency: int) -> Range:
    """Return the time that the rest takes, from no rate limit to the API's lowest tier."""
    busy = _projected_total([w.busy_s for w in work], remaining)
    calls = _projected_total([w.calls for w in work], remaining)
    slots = max(min(concurrency, remaining), 1)
    # A sample's domains all wait for the fleet to start, which the rest mostly will not.
    low = max(busy.low / 2 / slots, remaining / _MOST_DOMAINS_PER_S)
    high = max(busy.high / slots, calls.high / _LOWEST_TIER_CALLS_PER_S, low)
    return Range(low, _START_S + high + min(max(w.span_s for w in work), 300))


def _wilson_interval(hits: int, trials: int) -> Range:
    """Return the Wilson score interval for a proportion."""
    centre = hits + _Z**2 / 2
    margin = _Z * math.sqrt(hits * (trials - hits) / trials + _Z**2 / 4)
    return Range(max(centre - margin, 0) / (trials + _Z**2), (centre + margin) / (trials + _Z**2))
