"""Reads one run from the ledger: its options, its status and the entries of its domains."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any, Self

from leadfleet.config.version import Version
from leadfleet.errors import Fault
from leadfleet.findings.derive_note import make_note
from leadfleet.ledger import keys
from leadfleet.ledger.fleet import presence
from leadfleet.ledger.jobs.entries import read_entries
from leadfleet.ledger.runs.run_options import Options, Sample
from leadfleet.ledger.runs.stored_list import StoredList
from leadfleet.ledger.store import Store
from leadfleet.records.chunks import BATCH, NOTES_AT_ONCE, batched
from leadfleet.records.entry import NO_INPUTS, Entry
from leadfleet.records.finding import NoteInputs
from leadfleet.records.money import Micros
from leadfleet.records.note import Note
from leadfleet.records.status import RunStatus, State, Wait, read_status


class Run:
    """Refers to a run by its name, and reads the ledger at each call.

    Domains are read under the run's current version, unless `at` has pinned one.
    """

    def __init__(self, store: Store, name: str, version_id: str = "", *, run_id: str = "") -> None:
        """Look up any name that the run has had, unless `run_id` comes with its present one."""
        self.id, self.name = (run_id, name) if run_id else _identify(store, name)
        self.key = keys.run_key(self.id)
        self.store = store
        self._version_id = version_id

    def at(self, version_id: str = "") -> Self:
        """Return the run pinned to that version or, with none, to the one that it has now."""
        return type(self)(self.store, self.name, version_id or self.version_id, run_id=self.id)

    @property
    def version_id(self) -> str:
        return self._version_id or self._field("version")

    def version_ids(self) -> list[str]:
        return [name.decode() for name in self.store.command("HKEYS", f"{self.key}:versions")]

    def at_each_version(self) -> list[Self]:
        """Return the run under each of its versions, in no particular order."""
        return [self.at(version_id) for version_id in self.version_ids()]

    def exists(self) -> bool:
        return bool(self.store.command("EXISTS", self.key))

    def options(self) -> Options:
        return Options.model_validate_json(self._field("options"))

    def created_at_ms(self) -> int:
        """Return when the run was created, or 0 if it has not been opened since format 2."""
        return int(self._fields().get("created_at", 0))

    def budget(self) -> Micros:
        return int(self._field("budget"))

    def version(self) -> Version:
        spec = self.store.command("HGET", f"{self.key}:versions", self.version_id)
        return parse_version(spec)

    def icp_id(self) -> str:
        """Return the identity of the version's ICP, under which its decisions are stored."""
        return self.about().get("icp", "")

    def has_second_opinions(self) -> bool:
        """Tell whether a second opinion was ever asked for under this version."""
        return "has_second_opinions" in self.about()

    def record_second_opinions(self) -> None:
        self.store.command("HSET", self.key_of("about"), "has_second_opinions", 1)

    def about(self) -> dict[str, str]:
        """Return the version's metadata: `number`, `list`, `opened_at` and `sampled_from`."""
        return self.store.fields(self.key_of("about"))

    def is_sampled(self) -> bool:
        """Tell whether the version covers only some of its list's domains."""
        listed = self.store.command("SCARD", self.key_of("listed"))
        return bool(listed < int(self.about().get("sampled_from", 0)))

    def sample(self) -> Sample | None:
        """Return the sample that the run was started with, unless the rest has been added since."""
        return self.options().sample if self.is_sampled() else None

    def stored_list(self) -> StoredList:
        return StoredList(self.store, self.key, self.about()["list"])

    def status(self) -> RunStatus:
        """Return the run's state, counts and spend, and what it is waiting for."""
        # In this order: a run seen as sealed has all its domains in the counts read after it.
        run = self._fields()
        version = self._version_id or run["version"]
        counts = self.store.fields(f"{self.key}:{version}:counts")
        retrying, ready, batches, is_limited, wait = self.script("waits", version)
        if "loading" not in run:
            run = self._fields()  # for the spend of the last domains counted
        workers, is_starting = presence.count(self.store, self.id)
        numbers = {name: int(count) for name, count in counts.items()}
        numbers |= {"retrying": retrying, "ready": ready, "batches": batches}
        waiting_for = Wait(wait.decode()) if wait else None
        status = read_status(run, numbers, workers, waiting_for)
        return replace(
            status,
            is_starting=is_starting and not workers,
            is_limited=bool(is_limited) and status.state is State.RUNNING,
        )

    def domains(self) -> set[str]:
        """Return the domains that the version covers."""
        key = self.key_of("listed")
        found: set[str] = set()
        cursor = 0
        while True:
            cursor, page = self.store.command("SSCAN", key, cursor, "COUNT", 10 * BATCH)
            found.update(domain.decode() for domain in page)
            if cursor == 0:
                return found

    def entries(self, domains: Iterable[str], *, notes: bool = False) -> Iterator[Entry]:
        """Yield an entry for each domain. With `notes`, it has its findings and its note too."""
        return self._entries(domains, "refs" if notes else "")

    def notes_before_the_pass(self) -> dict[str, Note | None]:
        """Return the note from before this pass of each domain whose segment has changed in it.

        A domain that had failed has None.
        """
        names = self.store.command("HKEYS", self.key_of("refs_before"))
        version = self.version()
        icp_id = self.icp_id()
        notes: dict[str, Note | None] = {}
        for entry in self._entries((name.decode() for name in names), "before"):
            had_a_note = entry.inputs is not NO_INPUTS
            notes[entry.domain] = (
                make_note(entry.domain, version, icp_id, entry.inputs) if had_a_note else None
            )
        return notes

    def _entries(self, domains: Iterable[str], source: str) -> Iterator[Entry]:
        run = self.at()
        # These are read once, and only if there is a note.
        version = cache(run.version)
        icp_id = cache(run.icp_id)

        def derive(domain: str, inputs: NoteInputs) -> Note:
            return make_note(domain, version(), icp_id(), inputs)

        for batch in batched(domains, NOTES_AT_ONCE if source else BATCH):
            reply = self.script("entries", run.version_id, source, " ".join(batch))
            yield from read_entries(batch, reply, derive)

    def script(self, name: str, *args: str | bytes | int) -> Any:
        """Run a Lua script with this run's key as KEYS[1], and return its reply."""
        return self.store.script(name, [self.key], *args)

    def key_of(self, name: str) -> str:
        """Return the Redis key of something that belongs to the version."""
        return f"{self.key}:{self.version_id}:{name}"

    def _fields(self) -> dict[str, str]:
        fields = self.store.fields(self.key)
        if "state" not in fields:
            raise Fault(f"The run {self.name!r} has been deleted.")
        return fields

    def _field(self, name: str) -> str:
        return self._fields()[name]


def _identify(store: Store, name: str) -> tuple[str, str]:
    """Return the id and the present name of the run that has, has had or would get this name."""
    renamed_id = store.command("HGET", keys.RUN_NAMES, name.encode(errors="replace"))
    if renamed_id is None:
        return keys.run_id(name), name
    run_id = renamed_id.decode()
    present_name = store.command("HGET", keys.run_key(run_id), "name")
    return run_id, present_name.decode() if present_name else name


@lru_cache(maxsize=64)
def parse_version(stored: bytes) -> Version:
    """Parse a stored version, with a cache, since every claim of a job needs one."""
    return Version.model_validate_json(stored)
