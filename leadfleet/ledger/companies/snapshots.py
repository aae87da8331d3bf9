"""Stores fetched pages, and the text of them that the model was shown.

While a job runs, its pages are "loose": each is a field of the job's Redis hash. When it ends, they
are merged into the company's snapshot, which is one compressed value.
"""

import hashlib
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import takewhile
from typing import NamedTuple

import brotli

from leadfleet.ledger import codec, keys
from leadfleet.ledger.store import Store, milliseconds
from leadfleet.records.base import now
from leadfleet.records.journal import Event, ToolResult
from leadfleet.records.page import Page
from leadfleet.records.snapshot import ShownText, Snapshot, text_id

_SHOWN_PREFIX = "shown "
_ZLIB_WINDOW = 24_000  # zlib looks back 32 KB, and the text itself takes the rest


class StoredSnapshot(NamedTuple):
    snapshot: Snapshot
    checksum: str  # by which snapshot.lua tells that it is still the one stored


def read_snapshot(store: Store, domain: str) -> StoredSnapshot:
    """Return the company's snapshot, which is empty if none is stored, and its checksum."""
    parts = store.command("MGET", *keys.snapshot_keys(domain))
    stored = b"".join(takewhile(bool, parts))
    checksum = hashlib.sha1(stored, usedforsecurity=False).hexdigest()
    return StoredSnapshot(unpack_snapshot(stored) if stored else Snapshot(), checksum)


def pack_snapshot(snapshot: Snapshot) -> bytes:
    """Compress a snapshot whole, so that what its pages and texts share is stored once."""
    text = snapshot.model_dump_json(exclude_defaults=True).encode()
    # Quality 10 would be a tenth smaller, and take twenty times as long.
    return bytes(brotli.compress(text, quality=7, lgwin=18))


def unpack_snapshot(stored: bytes) -> Snapshot:
    return Snapshot.model_validate_json(brotli.decompress(stored))


def remaining_ttl_ms(pages: Iterable[Page], keep: timedelta) -> int:
    """Return the milliseconds that are left until `keep` after the newest fetch, at least 1."""
    latest: datetime = max((page.fetched_at for page in pages), default=now())
    return max(milliseconds((latest + keep - now()).total_seconds()), 1)


def texts_shown_to_model(
    events: Iterable[Event], pages: Mapping[str, Page]
) -> dict[str, ShownText]:
    """Return the page texts that these events showed to the model, by their ids."""
    shown = {}
    for event in events:
        if not (isinstance(event, ToolResult) and event.shows_page and event.text):
            continue
        if url := asked_url(event.url, pages):
            shown[text_id(event.text)] = ShownText.of(url, event.text)
    return shown


def asked_url(url: str, pages: Mapping[str, Page]) -> str | None:
    """Return the URL under which a page is stored, given that URL or the one that it led to."""
    if url in pages:
        return url
    return next((asked for asked in sorted(pages) if pages[asked].url == url), None)


def pack_loose(
    new_pages: Mapping[str, Page], shown: Mapping[str, ShownText], all_pages: Mapping[str, Page]
) -> list[bytes]:
    """Return the fields and values that add pages and shown texts to a job's hash of pages."""
    fields = []
    for url, page in new_pages.items():
        fields += [url.encode(), codec.pack(page)]
    for name, text in shown.items():
        packed = codec.compress(text.text.encode(), dictionary_for(all_pages[text.url]))
        fields += [f"{_SHOWN_PREFIX}{name} {text.url}".encode(), packed]
    return fields


def unpack_loose(stored: Mapping[str, bytes]) -> Snapshot:
    """Read a job's hash of pages. A shown text whose page has changed since is left out."""
    pages = {
        url: codec.unpack(Page, data)
        for url, data in stored.items()
        if not url.startswith(_SHOWN_PREFIX)
    }
    shown = {}
    for field in stored.keys() - pages.keys():
        _, name, url = field.split(" ", 2)
        with suppress(KeyError, zlib.error):
            text = codec.decompress(stored[field], dictionary_for(pages[url]))
            shown[name] = ShownText.of(url, text.decode())
    return Snapshot(pages=pages, shown=shown)


def dictionary_for(page: Page) -> bytes:
    """Return the page's text as a zlib dictionary, against which an excerpt compresses well."""
    return "\n".join((page.title, page.description, *page.body)).encode()[:_ZLIB_WINDOW]
