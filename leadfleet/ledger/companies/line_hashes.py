"""Stores hashes of the lines that a visit read. They stay when the pages' text expires."""

import zlib
from collections.abc import Mapping

from leadfleet.ledger.companies.company_records import part_of_visit
from leadfleet.ledger.store import Store
from leadfleet.records.finding import Visit
from leadfleet.records.note import Source
from leadfleet.records.snapshot import LINE_HASH_BYTES, LineHashes

_UNKNOWN = 256**LINE_HASH_BYTES - 1  # in place of a count, for a page whose lines were never hashed


def pack_lines(visit: Visit, hashes: Mapping[Source, LineHashes]) -> bytes:
    """Pack, for each of the visit's pages in turn, a count and that many hashes."""
    if not hashes:
        return b""
    numbers: list[int] = []
    for source in visit.sources:
        numbers += (len(hashes[source]), *hashes[source]) if source in hashes else (_UNKNOWN,)
    return zlib.compress(b"".join(number.to_bytes(LINE_HASH_BYTES) for number in numbers))


def read_lines(store: Store, visit: Visit) -> dict[Source, LineHashes]:
    """Return the hashes of each page's lines, in order. A visit from before format 4 has none."""
    stored = part_of_visit(store, visit.company, visit.id, "lines")
    if not stored:
        return {}
    packed = zlib.decompress(stored)
    starts = range(0, len(packed), LINE_HASH_BYTES)
    numbers = (int.from_bytes(packed[start : start + LINE_HASH_BYTES]) for start in starts)
    hashes = {}
    for source in visit.sources:
        count = next(numbers)
        if count != _UNKNOWN:
            hashes[source] = tuple(next(numbers) for _ in range(count))
    return hashes
