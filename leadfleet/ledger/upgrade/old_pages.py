"""Merges each old run's copies of a company's pages into the company's snapshot."""

import zlib
from collections.abc import Iterator, Mapping
from contextlib import suppress

from leadfleet.ledger import codec, keys
from leadfleet.ledger.companies import snapshots
from leadfleet.ledger.runs.run import Run
from leadfleet.records.journal import Event, ToolResult
from leadfleet.records.page import Page
from leadfleet.records.snapshot import ShownText, Snapshot

_SHOWN_PREFIX = "shown "
_DEFAULT_TTL_MS = 7 * 86_400_000  # for pages that formats 1 and 2 stored with no expiry


def merge_pages(run: Run) -> Iterator[None]:
    """Merge the run's pages, and yield after each domain."""
    prefix = f"{run.key}:pages:"
    version_ids = run.version_ids()
    for page_keys in run.store.scan(f"{prefix}*"):
        for key in page_keys:
            _merge(run, key.removeprefix(prefix), version_ids)
            yield


def _merge(run: Run, domain: str, version_ids: list[str]) -> None:
    store = run.store
    key = f"{run.key}:pages:{domain}"
    stored = {name.decode(): data for name, data in store.command("HGETALL", key).items()}
    pages = {
        url: codec.unpack(Page, data)
        for url, data in stored.items()
        if not url.startswith(_SHOWN_PREFIX)
    }
    shown: dict[str, ShownText] = {}
    journals: list[str | bytes] = []
    for version_id in version_ids:
        batches = store.command("LRANGE", f"{run.key}:{version_id}:journal:{domain}", 0, -1)
        if batches:
            events = _with_texts(codec.unpack_events(batches), version_id, stored, pages)
            shown |= snapshots.texts_shown_to_model(events, pages)
            journals += (version_id, codec.pack_events(events))

    ours = Snapshot(pages=pages, shown=shown)
    merged = snapshots.read_snapshot(store, domain).snapshot.merged(ours)
    pages_ttl_ms = store.command("PTTL", key)
    if pages_ttl_ms <= 0:
        pages_ttl_ms = _DEFAULT_TTL_MS
    ttl_ms = max(pages_ttl_ms, store.command("PTTL", keys.snapshot_key(domain)))
    run.script("upgrade_pages", domain, snapshots.pack_snapshot(merged), ttl_ms, *journals)


def _with_texts(
    events: list[Event], version_id: str, stored: Mapping[str, bytes], pages: Mapping[str, Page]
) -> list[Event]:
    """Put back each page's text, which was stored under the place of its event."""
    for place, event in enumerate(events):
        packed = stored.get(f"{_SHOWN_PREFIX}{version_id} {place}")
        if not (isinstance(event, ToolResult) and packed):
            continue
        if url := snapshots.asked_url(event.url, pages):
            with suppress(zlib.error):  # the page has changed since, so the text had expired
                text = codec.decompress(packed, snapshots.dictionary_for(pages[url]))
                events[place] = event.model_copy(update={"text": text.decode()})
    return events
