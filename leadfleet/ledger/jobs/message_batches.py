"""Stores a run's message batches, from before each is sent until its results are collected."""

import uuid
from collections.abc import Iterator, Mapping
from enum import StrEnum, auto

from pydantic import Json

from leadfleet.ledger import codec, keys
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.store import Store, milliseconds
from leadfleet.records.base import Record
from leadfleet.records.chunks import batched
from leadfleet.records.journal import ModelFault, Turn
from leadfleet.records.money import Micros

# Far below the API's limits: a worker holds a batch in memory, and a gateway may take less.
MOST_REQUESTS = 2000
MOST_BYTES = 30_000_000
_RESULTS_PER_SCRIPT = 200


class BatchState(StrEnum):
    DRAFTED = auto()  # the API cannot have it
    SENT = auto()  # the API may have it
    OPEN = auto()  # the API has it, under a known id


class Batch(Record):
    """Records one batch's requests, and how far it has got."""

    name: str  # ours, with which each of its custom ids begins
    version: str
    requests: Json[list[tuple[str, Micros]]]  # each domain, with its worst case
    state: BatchState
    account: str
    made_at: int  # times are milliseconds, by Redis's clock
    missed_at: int = 0  # since when the API has not known it
    incomplete_at: int = 0  # since when the API has lacked some of its results
    newest_before: str = ""  # when the API made the last batch before it, by the API's clock
    id: str = ""


class Batches:
    """Moves one run's batches through their states. Any number of workers may do so at once."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._key = f"{run.key}:batches"

    def all(self) -> list[Batch]:
        names = self._run.store.command("ZRANGE", self._key, 0, -1)
        stored = (self._run.store.fields(self._key_of(name.decode())) for name in names)
        return [Batch.model_validate(fields) for fields in stored if fields]

    def draft(self, account: str, longest_wait_s: float, hold_s: float) -> Batch | None:
        """Return a new batch if one is due. Only the caller may send it, for `hold_s`."""
        limits = MOST_REQUESTS, MOST_BYTES, milliseconds(longest_wait_s)
        name = uuid.uuid4().hex
        return _parse_batch(
            self._run.script("batch_draft", name, milliseconds(hold_s), *limits, account)
        )

    def take(self, hold_s: float) -> Batch | None:
        """Return a batch that is due to be checked, if any. Nobody else gets it for `hold_s`."""
        return _parse_batch(self._run.script("batch_take", milliseconds(hold_s)))

    def postpone(self, batch: Batch, seconds: float) -> None:
        """Make the batch due to be checked again after this long."""
        due_at = self.now_ms() + milliseconds(seconds)
        self._run.store.command("ZADD", self._key, "XX", due_at, batch.name)

    def bodies(self, batch: Batch) -> Iterator[bytes | None]:
        """Yield the batch's request bodies in order. Each is None if the run has been deleted."""
        for part in batched(domain for domain, _ in batch.requests):
            stored = self._run.store.command("HMGET", self._bodies_key(batch), *part)
            for packed in stored:
                yield codec.decompress(packed) if packed else None

    def update(self, batch: Batch, **fields: str | int) -> Batch | None:
        """Store the fields and return the batch, or None if it has changed state or gone."""
        pairs = (part for pair in fields.items() for part in pair)
        was_stored = self._run.script("batch_update", batch.name, batch.state, *pairs)
        return batch.model_copy(update=fields) if was_stored else None

    def undo(self, batch: Batch, delay_s: float = 0) -> None:
        """Drop a batch that the API does not have. Its requests wait for another, after a delay."""
        self._run.script("batch_undo", batch.name, batch.state, milliseconds(delay_s))

    def deliver(self, batch: Batch, results: Mapping[str, Turn | ModelFault]) -> None:
        """Store and charge the result of each domain, unless it has had one from this batch."""
        for part in batched(results.items(), _RESULTS_PER_SCRIPT):
            args: list[str | int | bytes] = []
            for domain, event in part:
                doubtful = 0 if isinstance(event, Turn) else event.doubtful
                args += (domain, event.kind, event.cost, doubtful, codec.pack_events([event]))
            self._run.script("batch_deliver", batch.name, batch.version, *args)

    def close(self, batch: Batch) -> None:
        """Delete a batch whose results have all been delivered."""
        self._run.script("batch_close", batch.name)

    def hold_back(self, seconds: float) -> None:
        """Keep any batch from being drafted for this long."""
        until = self.now_ms() + milliseconds(seconds)
        self._run.store.command("HSET", self._run.key, "next_batch_at", until)

    def has_had_answers(self) -> bool:
        """Tell whether the API has answered any request of this run, in a batch or not."""
        return any(
            self._run.store.command("HMGET", self._run.key, "last_answered", "batch_answered")
        )

    def answers_waiting(self) -> int:
        """Return how many listed domains have an answer from a batch, and have not ended."""
        answered = self._run.key_of("answered")
        listed = self._run.key_of("listed")
        return int(self._run.store.command("SINTERCARD", 2, answered, listed))

    def now_ms(self) -> int:
        """Return the time by Redis's clock."""
        seconds, micros = self._run.store.command("TIME")
        return int(seconds) * 1000 + int(micros) // 1000

    def _key_of(self, name: str) -> str:
        return f"{self._run.key}:batch:{name}"

    def _bodies_key(self, batch: Batch) -> str:
        return f"{self._run.key}:{batch.version}:bodies"


def has_batch_work(store: Store, run_id: str) -> bool:
    """Tell whether the run has a batch, or requests that are waiting for one."""
    key = keys.run_key(run_id)
    version = (store.command("HGET", key, "version") or b"").decode()
    return bool(store.command("EXISTS", f"{key}:batches", f"{key}:{version}:ready"))


def _parse_batch(flat: list[bytes] | None) -> Batch | None:
    if not flat:
        return None
    parts = [part.decode() for part in flat]
    return Batch.model_validate(dict(zip(parts[::2], parts[1::2], strict=True)))
