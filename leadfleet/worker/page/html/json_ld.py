"""Summarises what a page's JSON-LD says about the company and its offers."""

import html
import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from leadfleet.config import markup
from leadfleet.config.patterns import FilteredPattern
from leadfleet.records.clean_text import tidy
from leadfleet.records.page import escape_marks

_SKIPPED_TYPES = markup.words("json_ld_skipped_types")
_COMPANY_PROPERTIES = markup.words("json_ld_company_properties")
_FACTS = markup.words("json_ld_facts")
_PARTS = markup.words("json_ld_parts")
_LABELLED_PARTS = markup.words("json_ld_labelled_parts")
_NOT_RECURSED_INTO = {*_FACTS, *markup.words("json_ld_skipped_properties")}
_URI_PREFIX = re.compile(r"^(?:https?://schema\.org/|mailto:|tel:)")
_CDATA = FilteredPattern(re.compile(r"(?:/\* ?|// ?)?(?:<!\[CDATA\[|\]\]>)(?: ?\*/)?"))
_MAX_LINES = 40
_LONGEST_TEXT = 200
_LONGEST_FACT = 500


def facts_in(scripts: Iterable[str]) -> tuple[str, ...]:
    """Return one line for each thing that the scripts describe."""
    lines: list[str] = []
    for script in scripts:
        try:
            data = json.loads(_CDATA.sub("", script), strict=False)
            lines += islice(_lines(data, _objects_by_id(data)), _MAX_LINES)
        except (ValueError, RecursionError):
            continue
    return tuple(dict.fromkeys(lines))[:_MAX_LINES]


def _objects_by_id(data: Any) -> dict[str, Any]:
    """Index the top-level objects, which others may refer to by their id."""
    items = data.get("@graph", [data]) if isinstance(data, dict) else data
    if not isinstance(items, list):
        return {}
    objects = (item for item in items if isinstance(item, dict))
    # An object with only an id and a type is itself a reference.
    return {str(item["@id"]): item for item in objects if "@id" in item and len(item) > 2}


def _lines(data: Any, by_id: dict[str, Any]) -> Iterator[str]:
    """Yield a line such as "Store - name: Acme; telephone: 123" for each object with facts."""
    if isinstance(data, list):
        for item in data:
            yield from _lines(item, by_id)
    elif isinstance(data, dict):
        types = data.get("@type", "")
        types = list(map(str, types)) if isinstance(types, list) else [str(types)]
        kind = next((kind for kind in types if kind not in _SKIPPED_TYPES), None)
        if kind is None:
            yield from _lines([data.get(key) for key in _COMPANY_PROPERTIES], by_id)
            return
        values = ((key, _value(data[key], by_id)) for key in _FACTS if key in data)
        if facts := [f"{key}: {value}" for key, value in values if value]:
            yield escape_marks(tidy(f"{kind[:40]} - {'; '.join(facts)}"))
        yield from _lines([data[key] for key in data if key not in _NOT_RECURSED_INTO], by_id)


def _value(value: Any, by_id: dict[str, Any]) -> str:
    """Format a fact's value, which may be a list or an object such as an address."""
    if value is None:
        return ""
    if isinstance(value, list):
        texts = (_value(item, by_id) for item in value[:20])
        return ", ".join(filter(None, texts))[:_LONGEST_FACT]
    if isinstance(value, dict):
        referenced = by_id.get(str(value.get("@id")), {})
        return _object_text(referenced | value)
    return _URI_PREFIX.sub("", html.unescape(str(value)))[:_LONGEST_TEXT]


def _object_text(properties: dict[str, Any]) -> str:
    parts = []
    for key in _PARTS:
        if text := _value(properties.get(key), {}):
            parts.append(f"{key} {text}" if key in _LABELLED_PARTS else text)
    return " ".join(parts)
