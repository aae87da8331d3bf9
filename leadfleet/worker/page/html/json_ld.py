"""What a page's JSON-LD says about the company and its offers."""

import html
import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from leadfleet.config import markup
from leadfleet.records.clean_text import tidy
from leadfleet.records.page import escape_marks

_SKIPPED_TYPES = markup.words("json_ld_skipped_types")
_COMPANY_PROPERTIES = markup.words("json_ld_company_properties")
_FACTS, _PARTS = markup.words("json_ld_facts"), markup.words("json_ld_parts")
_NOT_ENTERED = {*_FACTS, *markup.words("json_ld_skipped_properties")}
_VOCABULARY = re.compile(r"^(?:https?://schema\.org/|mailto:|tel:)")
_CDATA = re.compile(r"(?:/\* ?|// ?)?(?:<!\[CDATA\[|\]\]>)(?: ?\*/)?")
_MAX_LINES = 40
_LONGEST_TEXT, _LONGEST_FACT = 200, 500


def facts_in(scripts: Iterable[str]) -> tuple[str, ...]:
    """Return one line for each thing that the scripts describe."""
    lines: list[str] = []
    for script in scripts:
        try:
            data = json.loads(_CDATA.sub("", script), strict=False)
            by_id = {str(x["@id"]): x for x in _objects(data) if "@id" in x and len(x) > 2}
            lines += islice(_lines(data, by_id), _MAX_LINES)
        except (ValueError, RecursionError):
            continue
    return tuple(dict.fromkeys(lines))[:_MAX_LINES]


def _objects(data: Any) -> Iterator[dict[str, Any]]:
    """Yield the top-level objects, which others may refer to by their id."""
    items = data.get("@graph", [data]) if isinstance(data, dict) else data
    return (
        (item for item in items if isinstance(item, dict)) if isinstance(items, list) else iter(())
    )


def _lines(data: Any, by_id: dict[str, Any]) -> Iterator[str]:
    if isinstance(data, list):
        for item in data:
            yield from _lines(item, by_id)
    elif isinstance(data, dict):
        kinds = data.get("@type", "")
        kinds = list(map(str, kinds)) if isinstance(kinds, list) else [str(kinds)]
        kind = next((kind for kind in kinds if kind not in _SKIPPED_TYPES), None)
        if kind is None:
            yield from _lines([data.get(key) for key in _COMPANY_PROPERTIES], by_id)
            return
        values = ((key, _value(data[key], by_id)) for key in _FACTS if key in data)
        if facts := [f"{key}: {value}" for key, value in values if value]:
            yield escape_marks(tidy(f"{kind[:40]} - {'; '.join(facts)}"))
        yield from _lines([data[key] for key in data if key not in _NOT_ENTERED], by_id)


def _value(value: Any, by_id: dict[str, Any]) -> str:
    """Write a fact's value as text, be it a list or an object such as an address."""
    if isinstance(value, list):
        return ", ".join(filter(None, (_value(item, by_id) for item in value[:20])))[:_LONGEST_FACT]
    if isinstance(value, dict):
        value = by_id.get(str(value.get("@id")), {}) | value
        parts = ((key, _value(value.get(key), {})) for key in _PARTS)
        is_labelled = ("opens", "closes", "validFrom", "validThrough", "minValue", "maxValue")
        return " ".join(f"{key} {x}" if key in is_labelled else x for key, x in parts if x)
    return "" if value is None else _VOCABULARY.sub("", html.unescape(str(value)))[:_LONGEST_TEXT]
