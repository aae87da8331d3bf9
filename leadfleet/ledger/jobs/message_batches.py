"""A run's message batches. Each is stored before it is sent, and forgotten once it is collected."""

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
MOST_REQUESTS, MOST_BYTES = 2000, 30_000_000
_DELIVERED_AT_ONCE = 200


class BatchState(StrEnum):
    DRAFTED = auto()  # the API cannot have it
    SENT = auto()  # the API may have it
    OPEN = auto()  # the API has it, under a known id


class Batch(Record):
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
    def __init__(self, run: Run) -> None:
        self._run = run
        self._key = f"{run.key}:batches"

    def all(self) -> list[Batch]:
        names = self._run.store.command("ZRANGE", self._key, 0, -1)
        stored = (self._run.store.fields(self._key_of(name.decode())) for name in names)
        return [Batch.model_validate(fields) for fields in stored if fields]

    def draft(self, account: str, longest_wait_s: float, hold_s: float) -> Batch | None:
        """A new batch, if one is due. It is the caller's to send, for `hold_s`."""
        limits = MOST_REQUESTS, MOST_BYTES, milliseconds(longest_wait_s)
        name = uuid.uuid4().hex
        return _batch(self._run.script("batch_draft", name, milliseconds(hold_s), *limits, account))

    def take(self, hold_s: float) -> Batch | None:
        """One that is due to be looked at. Nobody else gets it for `hold_s`."""
        return _batch(self._run.script("batch_take", milliseconds(hold_s)))

    def postpone(self, batch: Batch, seconds: float) -> None:
        due_at = self.now_ms() + milliseconds(seconds)
        self._run.store.command("ZADD", self._key, "XX", due_at, batch.name)

    def bodies(self, batch: Batch) -> Iterator[bytes | None]:
        """Its requests, in order. They are None if the run has been deleted."""
        for part in batched(domain for domain, _ in batch.requests):
            stored = self._run.store.command("HMGET", self._bodies_key(batch), *part)
            yield from (packed and codec.decompress(packed) for packed in stored)

    def update(self, batch: Batch, **fields: str | int) -> Batch | None:
        """None if someone else has moved it on, or given it up."""
        pairs = (part for pair in fields.items() for part in pair)
        has_landed = self._run.script("batch_update", batch.name, batch.state, *pairs)
        return batch.model_copy(update=fields) if has_landed else None

    def undo(self, batch: Batch, delay_s: float = 0) -> None:
        self._run.script("batch_undo", batch.name, batch.state, milliseconds(delay_s))

    def deliver(self, batch: Batch, results: Mapping[str, Turn | ModelFault]) -> None:
        """A domain that has had its result keeps it."""
        for part in batched(results.items(), _DELIVERED_AT_ONCE):
            args: list[str | int | bytes] = []
            for domain, event in part:
                doubtful = 0 if isinstance(event, Turn) else event.doubtful
                args += (domain, event.kind, event.cost, doubtful, codec.pack_events([event]))
            self._run.script("batch_deliver", batch.name, batch.version, *args)

    def close(self, batch: Batch) -> None:
        self._run.script("batch_close", batch.name)

    def hold_back(self, seconds: float) -> None:
        """Draft none for a while."""
        until = self.now_ms() + milliseconds(seconds)
        self._run.store.command("HSET", self._run.key, "next_batch_at", until)

    def has_had_answers(self) -> bool:
        return any(
            self._run.store.command("HMGET", self._run.key, "last_answered", "batch_answered")
        )

    def answers_waiting(self) -> int:
        keys = (self._run.key_of(name) for name in ("answered", "listed"))
        return int(self._run.store.command("SINTERCARD", 2, *keys))

    def now_ms(self) -> int:
        seconds, micros = self._run.store.command("TIME")
        return int(seconds) * 1000 + int(micros) // 1000

    def _key_of(self, name: str) -> str:
        return f"{self._run.key}:batch:{name}"

    def _bodies_key(self, batch: Batch) -> str:
        return f"{self._run.key}:{batch.version}:bodies"


def has_batch_work(store: Store, run_id: str) -> bool:
    key = keys.run_key(run_id)
    version = (store.command("HGET", key, "version") or b"").decode()
    return bool(store.command("EXISTS", f"{key}:batches", f"{key}:{version}:ready"))


def _batch(flat: list[bytes] | None) -> Batch | None:
    parts = [part.decode() for part in flat or ()]
    return Batch.model_validate(dict(zip(parts[::2], parts[1::2], strict=True))) if parts else None
