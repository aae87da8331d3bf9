"""Stores the compressed copy that a run keeps of its list."""

import hashlib
import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date, datetime
from typing import Any, NamedTuple

from leadfleet.ledger.runs.websites import Websites
from leadfleet.ledger.store import Store
from leadfleet.records.chunks import BATCH
from leadfleet.records.codes import Skip
from leadfleet.records.percent import Percent
from leadfleet.records.row import Row
from leadfleet.records.website import Website, is_row_key

FORGOTTEN_ROW = Row("", Skip.FORGOTTEN, ())


class Tail(NamedTuple):
    """Holds a list's header and last chunk, which are all that adding rows can change."""

    header: list[str]
    number: int  # of the last chunk
    rows: list[Row]
    state: str  # by which append.lua tells that they have not changed


class ListState(NamedTuple):
    """Identifies a stored list as it was at one time, before any more rows were added."""

    digest: str
    tail_state: str


class StoredList:
    """Reads and writes a list's header, its numbered chunks of rows, and an index of its domains.

    It is named by a hash of its content, so that storing the same list twice changes nothing. Rows
    that are added later leave its name as it is, and so does finding a row's website: the row keeps
    its key, and gets the website each time that it is read.
    """

    def __init__(self, store: Store, run_key: str, digest: str) -> None:
        self.digest = digest
        self._store = store
        self._websites = Websites(store, run_key)
        self._key = f"{run_key}:rows:{digest}"
        self._domain_index = f"{self._key}:homes"

    def write(self, header: list[str], chunks: Iterable[bytes], *, overwrite: bool = True) -> None:
        """Store the header, and the chunks that `pack_rows` has made."""
        command = "HSET" if overwrite else "HSETNX"
        self._store.command(command, self._key, "header", json.dumps(header))
        for number, chunk in enumerate(chunks):
            self._store.command(command, self._key, number, chunk)

    def write_domain_index(
        self, first_chunks: Mapping[str, int], *, overwrite: bool = True
    ) -> None:
        """Store the number of the chunk in which each domain first occurs."""
        command = "HSET" if overwrite else "HSETNX"
        by_chunk = defaultdict(list)
        for domain, number in first_chunks.items():
            by_chunk[number].append(domain)
        for number, domains in by_chunk.items():
            self._store.command(command, self._domain_index, number, f" {' '.join(domains)} ")

    def domains(self) -> set[str]:
        """Return the domain of every row that is not skipped."""
        domains = self._indexed()
        found = self._websites.get(filter(is_row_key, domains))
        return (domains - found.keys()) | {site.domain for site in found.values() if not site.skip}

    def websites(self) -> dict[str, Website]:
        """Return what is known of the websites of the rows that have keys."""
        return self._websites.get(filter(is_row_key, self._indexed()))

    def _indexed(self) -> set[str]:
        by_chunk = self._store.command("HVALS", self._domain_index)
        return {domain for names in by_chunk for domain in names.decode().split()}

    def first_row(self, domain: str) -> Row | None:
        """Return the first row that has this domain, if the domain index has it."""
        for name in (domain, *self._websites.at(domain)):
            number = self._store.script("find_row", [self._domain_index], name)
            rows = unpack_rows(self._store.command("HGET", self._key, number)) if number else ()
            if row := next((row for row in rows if row.domain == name), None):
                (row,) = self.resolved([row])
                return row if row.domain == domain and not (row.key and row.skip) else None
        return None

    def rows_of(self, domain: str) -> Iterator[Row]:
        """Yield all the rows that have this domain. Only the chunks that name it are parsed."""
        names = [json.dumps(name).encode() for name in (domain, *self._websites.at(domain))]
        for number in range(self._store.command("HLEN", self._key) - 1):
            chunk = self._store.command("HGET", self._key, number)
            text = zlib.decompress(chunk)
            if any(name in text for name in names):
                yield from (
                    row for row in self.resolved(unpack_rows(chunk)) if row.domain == domain
                )

    def resolved(self, rows: list[Row]) -> list[Row]:
        """Return the rows, with each key replaced by what is known of its website."""
        keys = {row.domain for row in rows if is_row_key(row.domain)}
        if not keys:
            return rows
        found = self._websites.get(keys)
        return [row.resolved(found.get(row.domain)) if row.domain in keys else row for row in rows]

    def is_one_chunk(self) -> bool:
        """Tell whether the list has at most BATCH rows."""
        return bool(self._store.command("HLEN", self._key) <= 2)  # one field is the header

    def header(self) -> list[str]:
        return list(json.loads(self._store.command("HGET", self._key, "header")))

    def chunks(self, start: int = 0) -> Iterator[list[Row]]:
        """Yield the rows from index `start`, a chunk at a time. A full chunk has BATCH rows."""
        return map(self.resolved, self.keyed_chunks(start))

    def keyed_chunks(self, start: int = 0) -> Iterator[list[Row]]:
        """Yield the same chunks as they are stored, with their keys."""
        first, skipped = divmod(start, BATCH)
        for number, rows in enumerate(map(unpack_rows, self.packed_chunks(first)), first):
            yield rows[skipped:] if number == first else rows

    def packed_chunks(self, first: int = 0) -> Iterator[bytes]:
        """Yield the chunks from the number `first`, as `pack_rows` made them."""
        for number in range(first, self._store.command("HLEN", self._key) - 1):
            yield self._store.command("HGET", self._key, number)

    def tail(self) -> Tail:
        size, header, last, state = self._tail()
        rows = unpack_rows(last) if last else []
        return Tail(json.loads(header), max(size - 2, 0), rows, state)

    def tail_state(self) -> str:
        """Return a token that changes whenever rows are added."""
        return self._tail()[-1]

    def _tail(self) -> tuple[int, bytes, bytes | None, str]:
        size = self._store.command("HLEN", self._key)  # the header, and chunks 0 to size - 2
        header, last = self._store.command("HMGET", self._key, "header", size - 2)
        digest = hashlib.sha1(header + (last or b""), usedforsecurity=False).hexdigest()
        return size, header, last, f"{size} {digest}"

    def blank_out(self, domain: str) -> bool:
        """Empty a domain's rows, which keep their places. Tell whether any was to be judged."""
        was_listed = False
        for number in range(self._store.command("HLEN", self._key) - 1):
            chunk = self._store.command("HGET", self._key, number)
            if json.dumps(domain).encode() not in zlib.decompress(chunk):
                continue
            rows = [FORGOTTEN_ROW if row.domain == domain else row for row in unpack_rows(chunk)]
            self._store.command("HSET", self._key, number, pack_rows(rows))
            listed = self._store.command("HGET", self._domain_index, number) or b""
            if f" {domain} " in listed.decode():
                was_listed = True
                rest = listed.decode().replace(f" {domain} ", " ")
                self._store.command("HSET", self._domain_index, number, rest)
        return was_listed

    def rewrite(self, change: Callable[[Row], Row]) -> None:
        """Replace each stored row with what `change` makes of it."""
        for number, rows in enumerate(self.keyed_chunks()):
            changed = list(map(change, rows))
            if changed != rows:
                domains = dict.fromkeys(row.domain for row in changed if not row.skip)
                self._store.command("HSET", self._key, number, pack_rows(changed))
                self._store.command("HSET", self._domain_index, number, f" {' '.join(domains)} ")

    def discard(self) -> None:
        self._store.command("UNLINK", self._key, self._domain_index)


def pack_rows(rows: list[Row]) -> bytes:
    """Return a chunk of rows as compressed JSON."""
    short = [row[:4] if row.source else row[:3] for row in map(_encode_percentages, rows)]
    text = json.dumps(short, separators=(",", ":"), default=_encode_date)
    return zlib.compress(text.encode(), 1)


def unpack_rows(chunk: bytes) -> list[Row]:
    rows = json.loads(zlib.decompress(chunk), object_hook=_decode_cell)
    return [Row(row[0], Skip(row[1]) if row[1] else None, *row[2:]) for row in rows]


def _encode_date(when: date) -> dict[str, str]:
    return {"when": when.isoformat()}


def _encode_percentages(row: Row) -> Row:
    """Mark the percentages in a row, which JSON would store as plain numbers."""
    if Percent not in map(type, row.cells):
        return row
    cells: list[Any] = [{"percent": c} if isinstance(c, Percent) else c for c in row.cells]
    return row._replace(cells=cells)


def _decode_cell(stored: dict[str, Any]) -> date | Percent:
    if "percent" in stored:
        return Percent(stored["percent"])
    text = stored["when"]
    return datetime.fromisoformat(text) if "T" in text else date.fromisoformat(text)
