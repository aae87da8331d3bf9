"""One run: its options, its state, and the state of its domains."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from leadfleet.config.version import Version
from leadfleet.errors import Fault
from leadfleet.ledger import codec, keys, presence
from leadfleet.ledger.rows import StoredList
from leadfleet.ledger.status import Pause, RunStatus, State, read_status
from leadfleet.ledger.store import Store
from leadfleet.records.base import Record
from leadfleet.records.journal import Event
from leadfleet.records.money import Micros
from leadfleet.records.note import Note
from leadfleet.records.outcome import Reason, Segment, Status

T = TypeVar("T")
BATCH = 1000
_FIRST_TIMESTAMP = 10**12  # a domain that is due at once has its place in the list as its score


class Options(Record):
    """What the run was last started with. An option left out later keeps this value."""

    list_path: Path | None  # None for standard input
    out: Path
    icp_path: Path | None = None
    column: str | None = None
    suppress: Path | None = None


class Budget(NamedTuple):
    amount: Micros
    given: bool = True  # else it yields to the run's own, which `resume` may just have changed


@dataclass(frozen=True, slots=True)
class Entry:
    domain: str
    status: Status
    segment: Segment | None
    reason: Reason | None
    detail: str
    cost: Micros  # all rounds together
    note: Note | None


class Run:
    def __init__(self, store: Store, name: str) -> None:
        self.name = name
        self.id = keys.run_id(name)
        self.key = keys.run_key(self.id)
        self.store = store

    def exists(self) -> bool:
        return bool(self.store.command("EXISTS", self.key))

    def options(self) -> Options:
        return Options.model_validate_json(self._field("options"))

    def budget(self) -> Micros:
        return int(self._field("budget"))

    def version(self) -> Version:
        spec = self.store.command("HGET", f"{self.key}:versions", self._field("version"))
        return Version.model_validate_json(spec)

    def stored_list(self) -> StoredList:
        return StoredList(self.store, self.key, self._field("list"))

    def status(self) -> RunStatus:
        # In this order: a run seen as sealed has all its domains in the counts read after it.
        run = self._fields()
        counts = self.store.fields(f"{self.key}:{run['version']}:counts")
        due = f"{self.key}:{run['version']}:due"
        counts["retrying"] = self.store.command("ZCOUNT", due, _FIRST_TIMESTAMP, "+inf")
        if "loading" not in run:
            run = self._fields()  # for the spend of the last domains counted
        workers = presence.count(self.store, self.id)
        outage = next((kind for kind in ("network", "API") if self._is_out(kind.lower())), "")
        return read_status(run, {name: int(n) for name, n in counts.items()}, workers, outage)

    def domains(self) -> set[str]:
        key = f"{self.key}:{self._field('version')}:listed"
        found: set[str] = set()
        cursor = 0
        while True:
            cursor, page = self.store.command("SSCAN", key, cursor, "COUNT", 10 * BATCH)
            found.update(domain.decode() for domain in page)
            if cursor == 0:
                return found

    def lists(self, domain: str) -> bool:
        key = f"{self.key}:{self._field('version')}:listed"
        return bool(self.store.command("SISMEMBER", key, domain))

    def entries(self, domains: Iterable[str], *, notes: bool = False) -> Iterator[Entry]:
        version = self._field("version")
        for batch in batched(domains):
            states, packed = self._script("entries", version, int(notes), " ".join(batch))
            start = 0
            for domain, state in zip(batch, json.loads(states), strict=True):
                status, segment, reason, detail, cost, size = state
                yield Entry(
                    domain=domain,
                    status=Status(status or Status.QUEUED),
                    segment=Segment(segment) if segment else None,
                    reason=Reason(reason) if reason else None,
                    detail=detail or "",
                    cost=int(cost or 0),
                    note=codec.unpack_note(packed[start : start + size]) if size else None,
                )
                start += size

    def journal(self, domain: str) -> list[Event]:
        version = self._field("version")
        batches = self.store.command("LRANGE", f"{self.key}:{version}:journal:{domain}", 0, -1)
        fields = self.store.command("HGETALL", f"{self.key}:pages:{domain}")
        stored = {name.decode(): data for name, data in fields.items()}
        return codec.unpack_journal(version, batches, stored, codec.unpack_pages(stored))

    def requests(self, host: str) -> int:
        """How many requests the run has made to `host`."""
        return int(self.store.command("HGET", f"{self.key}:requests", host) or 0)

    def open(
        self, version: Version, rows: StoredList, options: Options, budget: Budget, *, shared: bool
    ) -> None:
        """Start or restart the run. One that is not `shared` is hidden from lists and sweepers."""
        earlier = self.store.command("HGET", self.key, "list")
        stored = (version.id, version.model_dump_json(), rows.digest, options.model_dump_json())
        self._script("open", self.name, *stored, budget.amount, int(budget.given), int(shared))
        if earlier and earlier.decode() != rows.digest:
            StoredList(self.store, self.key, earlier.decode()).discard()

    def admit(self, version: str, digest: str, position: int, domains: Sequence[str]) -> None:
        if self._script("admit", version, digest, position, " ".join(domains)) != b"ok":
            raise Fault(
                f"Another command started the run {self.name!r} with other input meanwhile. "
                "Let it finish, or give this one its own --name."
            )

    def drop(self, version: str, domains: Iterable[str]) -> None:
        for batch in batched(domains):
            self._script("drop", version, " ".join(batch))

    def seal(self, version: str, digest: str) -> None:
        self._script("seal", version, digest)

    def retime(self, version: Version) -> None:
        """Store a change to the current version that leaves its id as it is."""
        self.store.command("HSET", f"{self.key}:versions", version.id, version.model_dump_json())

    def requeue(self, domains: Mapping[str, str]) -> None:
        """Queue ended domains again; each maps to the site to read in its place, or to ""."""
        version = self._field("version")
        for batch in batched(f"{domain}>{target}" for domain, target in domains.items()):
            self._script("requeue", version, " ".join(batch))

    def pause(self, why: Pause) -> None:
        self._script("control", State.PAUSED, why, "")

    def resume(self, budget: Micros | None = None) -> None:
        self._script("control", State.RUNNING, "", "" if budget is None else budget)

    def cancel(self) -> None:
        self._script("control", State.CANCELLED, "", "")

    def delete(self) -> None:
        # Without its hash the run takes no claim. The second pass catches a write that a worker
        # made before its own entry was gone. Unlisting comes last, so a killed delete can resume.
        self.store.command("UNLINK", self.key)
        for _ in range(2):
            cursor = None
            while cursor != 0:
                cursor, found = self.store.command(
                    "SCAN", cursor or 0, "MATCH", f"*{self.key}*", "COUNT", 10 * BATCH
                )
                if found:
                    self.store.command("UNLINK", *found)
        self.store.command("SREM", keys.ACTIVE, self.id)
        self.store.command("ZREM", keys.RUNS, self.id)

    def fingerprints(self, path: Path) -> list[str]:
        """Hashes of the files that this run last wrote to `path`."""
        stored = self.store.command("HGET", f"{self.key}:outputs", bytes(path))
        return list(stored.decode().split()) if stored else []

    def remember_output(self, path: Path, fingerprints: list[str]) -> None:
        self.store.command("HSET", f"{self.key}:outputs", bytes(path), " ".join(fingerprints))

    def _is_out(self, kind: str) -> bool:
        return bool(self.store.command("HEXISTS", f"{self.key}:outage:{kind}", "since"))

    def _script(self, name: str, *args: str | int) -> Any:
        return self.store.script(name, [self.key], *args)

    def _fields(self) -> dict[str, str]:
        fields = self.store.fields(self.key)
        if "state" not in fields:
            raise Fault(f"The run {self.name!r} has been deleted.")
        return fields

    def _field(self, name: str) -> str:
        return self._fields()[name]


def batched(items: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
