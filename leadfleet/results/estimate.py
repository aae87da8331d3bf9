"""What a sample says of the whole list."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from leadfleet.config.version import Version
from leadfleet.ledger.jobs import audit
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Sample
from leadfleet.ledger.runs.versions import RunVersion, history
from leadfleet.records.codes import FoundBy, Segment
from leadfleet.records.entry import Entry
from leadfleet.records.journal import Attempt, Ending, Event, Reused, Turn, cost_of, of_round
from leadfleet.records.money import Micros
from leadfleet.records.price import BATCH_SHARE
from leadfleet.records.sample import sample_of
from leadfleet.results.compare import ruled_out_by
from leadfleet.results.forecast import cost_of_asking
from leadfleet.results.pass_rates import PassRates, pass_rates

_JOURNALS_READ = 500
_Z = 1.96
_LOWEST_TIER_CALLS_PER_S = 1000 / 60
_MOST_DOMAINS_PER_S = 50  # about what the processes of one `run` get through
_START_S = 5
_RESERVED_TO_SPENT = 6


class Range(NamedTuple):
    low: float
    high: float


@dataclass(frozen=True)
class Estimate:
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
        return Range(*(end * float(BATCH_SHARE) for end in self.cost))

    @property
    def budget_for_one_batch(self) -> Micros:
        """With less, each batch waits for the one before to give back what was set aside."""
        return self.spent + round(self.batch_cost.high * _RESERVED_TO_SPENT)

    @property
    def budget_needed(self) -> Range:
        return self.batch_cost if self.in_batches else self.cost


class _Work(NamedTuple):
    cost: Micros = 0
    calls: int = 0
    busy_s: float = 0
    span_s: float = 0  # waits between attempts included


def estimate(run: Run, sample: Sample, concurrency: int) -> Estimate:
    """For a sample that has ended."""
    icp, status = (run := run.at()).version().icp, run.status()
    domains = sample_of(run.domains(), sample.size)
    entries = list(run.entries(domains, notes=True))

    fits = sum(entry.segment is Segment.FIT for entry in entries)
    rate, unseen = _wilson(fits, len(entries)), sample.of - len(entries)
    remaining = sample.of - status.ended
    versions = sorted(history(run), key=lambda past: past.opened_at, reverse=True)
    work = [_work_on(entry, versions) for entry in entries[:_JOURNALS_READ]]
    cost = _total([w.cost for w in work], remaining)
    if not cost.high:  # a sample that happened to cost nothing does not make the rest free
        cost = Range(0, remaining * _forecast(run.version()))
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
    """The rest will be asked every question, however few a change to the ICP left for this one."""
    now = versions[0]
    if any(item.source is FoundBy.COLUMN for _, item in ruled_out_by(now.version.icp, entry.note)):
        return _Work()
    for past in versions:
        events = audit.journal(past.run, entry.domain)
        if events and not any(isinstance(event, Reused) for event in events):
            work, then = _first_round(events), _forecast(past.version)
            if work.calls:
                return work._replace(cost=round(work.cost * _forecast(now.version) / (then or 1)))
    return _first_round(audit.journal(now.run, entry.domain))


def _forecast(version: Version) -> float:
    """For one company, at most."""
    return cost_of_asking(version, len(version.icp.for_the_model), 1, batch=False).high


def _first_round(events: Sequence[Event]) -> _Work:
    """What the rest of the list will take too: no requeue, no second opinion, nothing reused."""
    if any(isinstance(event, Reused) and not event.questions for event in events):
        return _Work()
    first = events[: len(events) - len(of_round(events, 2))]
    attempts: list[list[Event]] = []
    for event in first:
        if isinstance(event, Attempt) or not attempts:  # a lease may be lost before any attempt
            attempts.append([])
        if not (attempts[-1] and isinstance(attempts[-1][-1], Ending)):  # then it only waits
            attempts[-1].append(event)
    halved = sum(e.cost for e in first if isinstance(e, Turn) and e.usage.in_batch)
    return _Work(
        cost=cost_of(first) + round(halved / BATCH_SHARE) - halved,
        calls=sum(isinstance(event, Turn) and bool(event.model) for event in first),
        busy_s=sum((attempt[-1].at - attempt[0].at).total_seconds() for attempt in attempts),
        span_s=(first[-1].at - first[0].at).total_seconds() if first else 0,
    )


def _total(values: Sequence[float], count: int) -> Range:
    """About a 95% range for the sum of `count` more, and never narrower than a fifth each way."""
    mean, n = statistics.fmean(values), len(values)
    spread = statistics.stdev(values) if n > 1 else mean
    error = _Z * spread * math.sqrt(1 / n + 1 / max(count, 1))
    margin = max(error, mean / 5, mean / n)
    return Range(max(mean - margin, 0) * count, (mean + margin) * count)


def _seconds(work: Sequence[_Work], remaining: int, concurrency: int) -> Range:
    """From a fleet that nothing holds up, to one on the API's lowest tier."""
    busy = _total([w.busy_s for w in work], remaining)
    calls = _total([w.calls for w in work], remaining)
    slots = max(min(concurrency, remaining), 1)
    # A sample's domains all wait for the fleet to start, which the rest mostly will not.
    low = max(busy.low / 2 / slots, remaining / _MOST_DOMAINS_PER_S)
    high = max(busy.high / slots, calls.high / _LOWEST_TIER_CALLS_PER_S, low)
    return Range(low, _START_S + high + min(max(w.span_s for w in work), 300))


def _wilson(hits: int, trials: int) -> Range:
    centre = hits + _Z**2 / 2
    reach = _Z * math.sqrt(hits * (trials - hits) / trials + _Z**2 / 4)
    return Range(max(centre - reach, 0) / (trials + _Z**2), (centre + reach) / (trials + _Z**2))
