"""Records as bytes: JSON, compressed."""

import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache

from pydantic import TypeAdapter

from leadfleet.records.base import Record
from leadfleet.records.journal import Event, ToolResult
from leadfleet.records.note import Note
from leadfleet.records.page import Page

_SHOWN = "shown "
_WINDOW = 24_000  # zlib looks back 32 KB, and the text itself takes the rest


@cache
def _events() -> TypeAdapter[list[Event]]:
    return TypeAdapter(list[Event])


def pack(record: Record) -> bytes:
    return zlib.compress(record.model_dump_json().encode())


def unpack_note(data: bytes) -> Note:
    return Note.model_validate_json(zlib.decompress(data))


def unpack_pages(stored: Mapping[str, bytes]) -> dict[str, Page]:
    return {
        url: Page.model_validate_json(zlib.decompress(data))
        for url, data in stored.items()
        if not url.startswith(_SHOWN)
    }


def pack_events(events: Iterable[Event]) -> bytes:
    """A batch for the journal. Page text is left out: see `page_texts`."""
    kept = [e.model_copy(update={"text": ""}) if _shows_page(e) else e for e in events]
    return zlib.compress(_events().dump_json(kept))


def page_texts(
    version: str, position: int, events: Sequence[Event], pages: Mapping[str, Page]
) -> dict[str, bytes]:
    """The page text in `events`, to be stored beside the pages and to expire with them."""
    texts = {}
    for index, event in enumerate(events, position):
        if isinstance(event, ToolResult) and event.shows_page:
            packer = zlib.compressobj(zdict=_known_text(event.url, pages))
            texts[f"{_SHOWN}{version} {index}"] = (
                packer.compress(event.text.encode()) + packer.flush()
            )
    return texts


def unpack_journal(
    version: str, batches: list[bytes], stored: Mapping[str, bytes], pages: Mapping[str, Page]
) -> list[Event]:
    # Lua cannot compress, so the batches that it writes are plain JSON.
    texts = (batch if batch.startswith(b"[") else zlib.decompress(batch) for batch in batches)
    events = [event for text in texts for event in _events().validate_json(text)]
    for index, event in enumerate(events):
        if isinstance(event, ToolResult) and (shown := stored.get(f"{_SHOWN}{version} {index}")):
            # Had another version stored its own copy of the page since, the text counts as expired.
            with suppress(zlib.error):
                text = zlib.decompressobj(zdict=_known_text(event.url, pages)).decompress(shown)
                events[index] = event.model_copy(update={"text": text.decode()})
    return events


def _known_text(url: str, pages: Mapping[str, Page]) -> bytes:
    """What was shown of a page is mostly its own lines, so against them it packs to little."""
    page = pages.get(url) or next((pages[u] for u in sorted(pages) if pages[u].url == url), None)
    return (
        "\n".join((page.title, page.description, *page.body)).encode()[:_WINDOW] if page else b"\n"
    )


def _shows_page(event: Event) -> bool:
    return isinstance(event, ToolResult) and event.shows_page
