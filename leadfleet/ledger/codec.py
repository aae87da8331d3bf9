"""Serializes records and journal events as compressed JSON, for storage in Redis."""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import TypeVar

from pydantic import TypeAdapter

from leadfleet.records.base import Record
from leadfleet.records.journal import Event, ToolResult
from leadfleet.records.snapshot import ShownText, text_id

R = TypeVar("R", bound=Record)

# A preset dictionary of the words that most records hold. Stored data cannot be read without
# this very file, so it may never change.
_ZLIB_DICTIONARY = (files("leadfleet.ledger") / "usual_words.bin").read_bytes()


def compress(text: bytes, dictionary: bytes = _ZLIB_DICTIONARY) -> bytes:
    """Compress with zlib and a preset dictionary, which `decompress` must be given too."""
    compressor = zlib.compressobj(zdict=dictionary)
    return compressor.compress(text) + compressor.flush()


def decompress(data: bytes, dictionary: bytes = _ZLIB_DICTIONARY) -> bytes:
    return zlib.decompressobj(zdict=dictionary).decompress(data)


def for_lua(value: object) -> bytes:
    """Encode a value as JSON for a Lua script. A lone surrogate becomes a question mark."""
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")


def pack(record: Record) -> bytes:
    """Return the record as compressed JSON, without the fields that have their defaults."""
    return compress(record.model_dump_json(exclude_defaults=True).encode())


def unpack(kind: type[R], data: bytes) -> R:
    """Return the record that `pack` stored."""
    return kind.model_validate_json(decompress(data))


def pack_events(events: Iterable[Event]) -> bytes:
    """Pack a batch for the journal, with a reference in place of each page's text."""
    return compress(_events_adapter().dump_json(list(map(_without_page_text, events))))


def unpack_events(batches: Iterable[bytes]) -> list[Event]:
    """Return the events as they are stored. `with_page_texts` puts the pages' text back."""
    # Lua cannot compress, so the batches that it writes are plain JSON.
    texts = (batch if batch.startswith(b"[") else decompress(batch) for batch in batches)
    return [event for text in texts for event in _events_adapter().validate_json(text)]


def with_page_texts(events: Iterable[Event], shown: Mapping[str, ShownText]) -> Iterator[Event]:
    """Yield the events with the text that each refers to, or with none if that has expired."""
    for event in events:
        if isinstance(event, ToolResult) and event.text_id:
            text = shown[event.text_id].text if event.text_id in shown else ""
            yield event.model_copy(update={"text": text})
        else:
            yield event


def _without_page_text(event: Event) -> Event:
    if isinstance(event, ToolResult) and event.shows_page and event.text:
        return event.model_copy(update={"text": "", "text_id": text_id(event.text)})
    return event


@cache
def _events_adapter() -> TypeAdapter[list[Event]]:
    return TypeAdapter(list[Event])
