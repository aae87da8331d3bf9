"""Claims a job for a worker, and makes every write to it check the claim's fencing token."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import timedelta
from enum import StrEnum, auto
from functools import lru_cache, partial
from typing import Any

from leadfleet.findings.outcome import Outcome
from leadfleet.ledger import codec, keys
from leadfleet.ledger.companies.company_records import visit_for_lua
from leadfleet.ledger.companies.line_hashes import pack_lines, read_lines
from leadfleet.ledger.fleet.call_rate import CallRate, Slot
from leadfleet.ledger.fleet.outages import Outages
from leadfleet.ledger.jobs.audit import with_reuse
from leadfleet.ledger.jobs.job_pages import JobPages
from leadfleet.ledger.jobs.refs import outcome_for_lua, pack_refs
from leadfleet.ledger.runs.run import Run, parse_version
from leadfleet.ledger.runs.run_options import Options
from leadfleet.ledger.store import Store, milliseconds
from leadfleet.records.codes import Failure
from leadfleet.records.finding import Origin, Visit
from leadfleet.records.journal import (
    Ending,
    Event,
    ModelFault,
    Turn,
    of_round,
    paid_pages,
    without_idle_rounds,
)
from leadfleet.records.money import Micros
from leadfleet.records.note import Source
from leadfleet.records.page import Page
from leadfleet.records.recheck import Recheck
from leadfleet.records.snapshot import LineHashes

# All that a worker has in flight shares its crash, and restarts together. After two crashes a
# domain is a suspect, and a process runs one at a time; two more are taken to be its own doing.
SUSPECT_AFTER_CRASHES = 2
MAX_CRASHES = 4


class Fenced(Exception):
    """Another claim has replaced this lease."""


class Halted(Exception):
    """No new work may start: the job is to be handed back."""


class Deferred(Exception):
    """The job is to be handed back, and taken up again after a delay."""

    def __init__(self, why: str, delay_s: float) -> None:
        super().__init__(why)
        self.delay_s = delay_s


class Waiting(Exception):
    """The job is back in the ledger, until a batch or another job has its result."""


class Unclaimed(StrEnum):
    """Says why a job could not be claimed."""

    HELD = auto()  # by another worker, or by a batch
    ENDED = auto()  # it is neither queued nor running
    EARLY = auto()  # it is not due yet
    HALTED = auto()  # the run was paused, cancelled or changed
    SUSPECT = auto()  # it may crash its worker, and must be claimed `alone`
    CRASHED = auto()  # it has just been failed, after MAX_CRASHES


class Reservation(StrEnum):
    """Answers a request to reserve money for a model call."""

    OK = auto()
    WAIT = auto()  # too much of the budget is reserved; ask again
    MAKE_WAY = auto()  # the same, but a dead worker's job needs this thread to settle its money
    SLOWED = auto()  # the call rate was cut, so a new slot is needed


class Lease:
    """Gives a worker one job's state, and the right to change it until another claim is made."""

    def __init__(self, store: Store, job: keys.Job, claimed: list[Any], keep: timedelta) -> None:
        """Load the job from claim.lua's reply. A page lasts for `keep` from its fetch."""
        flat_fields, spec, kept_journal, batches, flat_pages, (name, options, icp_id) = claimed
        fields = _pairs(flat_fields)
        self.store = store
        self.job = job
        self.run = Run(store, name.decode(), job.version, run_id=job.run)
        self.run_key = self.run.key
        self.options = _options(options)
        self.token = int(fields["token"])
        self.round = int(fields.get("reopened", 0)) + 1
        self.failed_attempts = int(fields.get("attempts", 0))
        self.origin = Origin(
            run=self.run.name, version=job.version, icp_id=icp_id.decode(), domain=job.domain
        )
        (self.entry,) = self.run.entries([job.domain], notes=True)
        self.site = self.entry.follows or job.domain
        self.recheck = self.entry.recheck or Recheck()
        self.run_version = parse_version(spec)
        second = self.recheck.second_opinion
        self.version = self.run_version.with_model(second) if second else self.run_version
        self.outages = Outages(store, self.run_key, self.version.timing.outage_s)

        self._revision = int(fields.get("revision", 0))
        self._recorded = len(batches)
        self._events = codec.unpack_events([kept_journal, *batches] if kept_journal else batches)
        self._pages = JobPages(store, _pairs(flat_pages), keep)
        self._lines: dict[str, dict[Source, LineHashes]] = {}  # by the id of a visit

    @property
    def is_second_opinion(self) -> bool:
        return self.recheck.second_opinion is not None

    @property
    def pages(self) -> dict[str, Page]:
        """Return the pages that the job can use, by the URL that was requested."""
        return self._pages.usable

    @property
    def outdated(self) -> dict[str, Page]:
        """Return the stored pages that `choose_pages` has set aside."""
        return self._pages.outdated

    def choose_pages(self, is_usable: Callable[[Page], bool]) -> dict[str, Page]:
        """Set aside the pages that will not do. Return those that are taken from a snapshot."""
        domains = dict.fromkeys(filter(None, (self.job.domain, self.entry.site, self.site)))
        taken = self._pages.choose(domains, is_usable, paid_pages(self.events))
        self._events = list(codec.with_page_texts(self._events, self._pages.shown))
        return taken

    @property
    def events(self) -> list[Event]:
        """Return the journal of this round."""
        return of_round(self._events, self.round)

    @property
    def history(self) -> list[Event]:
        """Return the journal of every round."""
        return self._events

    def lines_read_in(self, visit: Visit) -> Mapping[Source, LineHashes]:
        """Return the hashes of the lines of each page that an earlier visit read."""
        if visit.id not in self._lines:
            self._lines[visit.id] = read_lines(self.store, visit)
        return self._lines[visit.id]

    def check(self) -> None:
        """Raise Fenced or Halted if the job may not go on."""
        self.fenced("check")

    def record(self, *events: Event, pages: Mapping[str, Page] | None = None) -> None:
        """Store events and pages at once. A model's turn or fault settles the reservation."""
        charge: tuple[str, Micros, Micros] = ("", 0, 0)
        for event in events:
            if isinstance(event, Turn) and event.model:
                charge = ("answered", event.cost, 0)
            elif isinstance(event, ModelFault):
                charge = ("unanswered", 0, event.doubtful)
        fields = self._pages.add(pages or {}, events)
        batch = codec.pack_events(events)
        self.fenced("record", self._recorded, batch, *charge, self._pages.remaining_ttl_ms, *fields)
        self._recorded += 1
        self._events.extend(events)

    def reserve(self, amount: Micros, pace: CallRate, slot: Slot) -> Reservation:
        """Reserve the worst-case cost of one model call from the run's budget."""
        answer = self.fenced("reserve", amount, slot.epoch, key=pace.key)
        return Reservation(answer.decode())

    def take_site(self, site: str, seen: Iterable[str]) -> bool:
        """Become the job that reads `site`, or raise Waiting if another job is reading it.

        Return False if a domain that is not in `seen` has just ended there.
        """
        batch = codec.pack_events([Ending(result="handed_back", detail=f"it waits for {site}")])
        answer = self.fenced("take_site", site, f" {' '.join(seen)} ", batch)
        if answer == b"waiting":
            raise Waiting(f"waiting for {site}")
        return bool(answer == b"ok")

    def join_next_batch(self, request: bytes, worst_case: Micros) -> None:
        """Leave the job to wait in the ledger, for the answer to this request."""
        events = codec.pack_events([Ending(result="handed_back", detail="it waits for a batch")])
        packed = codec.compress(request)
        self.fenced("batch_join", self._revision, worst_case, len(request), packed, events)

    def finish(
        self,
        visit: Visit,
        outcome: Outcome,
        failure: Failure | None,
        current: Sequence[Visit],
        lines: Mapping[Source, LineHashes],
    ) -> None:
        """Store the visit beside the company's `current` ones, and end the job.

        With a failure, the outcome's verdict or else the last one stands. `lines` are those of
        the visit's pages.
        """
        domain = self.job.domain
        how: dict[str, Any] = {
            "revision": self._revision,
            "site": self.site if self.site != domain else "",
            "visit": visit_for_lua(domain, visit, current),
            "outcome": outcome_for_lua(outcome, self.run_version),
        }
        if outcome.note:
            note = outcome.note
            ending = Ending(result="done", reason=note.reason or "", detail=note.segment)
        else:
            how["outcome"]["summary"] = False
        if failure:
            ending = Ending(result="failed", reason=failure.reason, detail=failure.detail)
            how["failure"] = failure.model_dump(include={"reason", "detail", "moved_to"})
            # No setting could mend the model of a second opinion, so it never pauses the run.
            how["may_be_general"] = failure.may_be_general and not self.is_second_opinion

        events = with_reuse([*self._events, ending], self.entry.inputs, self.origin)
        self.share_pages()
        self.fenced(
            "finish",
            pack_refs(domain, outcome.inputs),
            codec.pack(visit),
            codec.pack_events(without_idle_rounds(events)),
            pack_lines(visit, lines),
            codec.for_lua(how),
        )

    def share_pages(self) -> None:
        """Put the pages that the job has read in the company's snapshot, for any run to use."""
        self._pages.share(self.job.domain, self.site, partial(self.fenced, "snapshot"))

    def retry(self, failure: Failure, delay_s: float) -> None:
        """Give the job back as a failed attempt, to be tried again after the delay."""
        ending = Ending(result="retry", reason=failure.reason, detail=failure.detail)
        batch = codec.pack_events([ending])
        self.fenced("release", milliseconds(delay_s), self.failed_attempts + 1, batch)

    def hand_back(self, why: str, delay_s: float = 0) -> None:
        """Give the job back without using up an attempt."""
        batch = codec.pack_events([Ending(result="handed_back", detail=why)])
        self.fenced("release", milliseconds(delay_s), self.failed_attempts, batch)

    def fenced(self, script: str, *args: str | bytes | int, key: str | None = None) -> Any:
        """Run a script with this lease's token. Raise Fenced or Halted if the script refuses."""
        script_keys = [self.run_key, key] if key else [self.run_key]
        answer = self.store.script(
            script, script_keys, self.job.version, self.job.domain, self.token, *args
        )
        if answer == b"fenced":
            raise Fenced
        if answer == b"halted":
            raise Halted("the run was paused, cancelled or changed")
        return answer


def claim(
    store: Store, job: keys.Job, lease_s: float, *, keep_pages_days: float = 7, alone: bool = False
) -> Lease | Unclaimed:
    """Return a lease on the job, or the reason why there is none.

    `alone` says that this process runs no other job that is suspected of causing crashes.
    """
    holder = uuid.uuid4().hex  # lets the script know this claim again if its reply is lost
    args = (job.version, job.domain, holder, milliseconds(lease_s), int(alone))
    answer, *claimed = store.script(
        "claim", [keys.run_key(job.run)], *args, SUSPECT_AFTER_CRASHES, MAX_CRASHES
    )
    if answer != b"claimed":
        return Unclaimed(answer.decode())
    return Lease(store, job, claimed, timedelta(days=keep_pages_days))


def renew(store: Store, leases: Iterable[Lease], lease_s: float) -> None:
    """Extend the leases to `lease_s` from now, except those that another claim has replaced."""
    by_run = defaultdict(list)
    for lease in leases:
        by_run[lease.run_key].append(f"{lease.job.version} {lease.job.domain} {lease.token}")
    for run_key, held in by_run.items():
        store.script("renew", [run_key], milliseconds(lease_s), " ".join(held))


@lru_cache(maxsize=32)
def _options(stored: bytes) -> Options:
    return Options.model_validate_json(stored)


def _pairs(flat: list[bytes]) -> dict[str, bytes]:
    return {name.decode(): value for name, value in zip(flat[::2], flat[1::2], strict=True)}
