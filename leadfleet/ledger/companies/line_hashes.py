"""Stores hashes of the lines that a visit read. They stay when the pages' text expires."""

import struct
from collections.abc import Mapping

from leadfleet.ledger.companies.company_records import part_of_visit
from leadfleet.ledger.store import Store
from leadfleet.records.finding import Visit


def pack_lines(visit: Visit, hashes: Mapping[str, set[int]]) -> bytes:
    """Pack the line hashes of the visit's pages, given by URL.

    For each page in turn come a count and that many 32-bit hashes. A hash that is on several pages
    is stored only for the first.
    """
    packed = []
    seen: set[int] = set()
    for url in _urls(visit):
        own = hashes.get(url, set()) - seen
        seen |= own
        packed.append(struct.pack(f"<I{len(own)}I", len(own), *sorted(own)))
    return b"".join(packed) if seen else b""


def read_lines(store: Store, visit: Visit) -> dict[str, set[int]]:
    """Return the visit's line hashes by the URL of their page. It may have none."""
    stored = part_of_visit(store, visit.company, visit.id, "lines")
    if not stored:
        return {}
    numbers = (number for (number,) in struct.iter_unpack("<I", stored))
    hashes = {}
    for url in _urls(visit):
        count = next(numbers)
        hashes[url] = {next(numbers) for _ in range(count)}
    return hashes


def _urls(visit: Visit) -> list[str]:
    return list(dict.fromkeys(page.url for reading in visit.readings for page in reading.pages))
