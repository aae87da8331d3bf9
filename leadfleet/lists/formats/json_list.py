"""A list in JSON or JSON Lines."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from leadfleet.domains.names import clean
from leadfleet.errors import BadInput
from leadfleet.lists.columns.website_column import AddressKind, address_kind
from leadfleet.lists.formats.table import Table
from leadfleet.lists.formats.value_lists import table_of
from leadfleet.records.codes import Skip

MAX_DOCUMENT_BYTES = 200_000_000  # it is read whole, unlike JSON Lines
_OPENING = re.compile(r'\s*(\{\s*["}]|\[\s*[{"\]])')
_NOT_SPACE = re.compile(r"\S")
_SUFFIXES = (".json", ".jsonl", ".ndjson")


def is_json(name: str, start: bytes) -> bool:
    opening = start.decode(json.detect_encoding(start), errors="ignore")
    return name.lower().endswith(_SUFFIXES) or bool(_OPENING.match(opening))


def read_json(path: Path, name: str) -> Table:
    with path.open("rb") as stream:
        encoding = json.detect_encoding(stream.read(4))

    def lines() -> Iterator[tuple[int, str]]:
        with path.open(encoding=encoding, newline="\n") as text:
            yield from ((number, line) for number, line in enumerate(text, 1) if line.strip())

    try:
        if _has_a_value_a_line(lines(), path.stat().st_size, name):
            return table_of(lambda: (_parsed(line, name, number) for number, line in lines()), name)
        leads = _documents(path.read_text(encoding=encoding).rstrip(), name)
        if len(leads) == 1:
            leads = _leads_in(leads[0], name)
    except UnicodeDecodeError:
        raise BadInput(f"{name} is not UTF-8 text, as JSON must be. Save it as UTF-8.") from None
    return table_of(lambda: leads, name)


def _has_a_value_a_line(lines: Iterator[tuple[int, str]], size: int, name: str) -> bool:
    first = next(lines, (0, ""))[1].strip()
    if not first or (first[0] + first[-1] in ("{}", '""') and next(lines, None)):
        return True
    if size > MAX_DOCUMENT_BYTES:
        raise BadInput(
            f"{name} is too large for JSON, where the limit is {MAX_DOCUMENT_BYTES // 10**6} MB. "
            "Save it as JSON Lines or CSV."
        )
    return False


def _parsed(text: str, name: str, first_line: int) -> object:
    with _refusing_bad_json(name, first_line):
        return json.loads(text.rstrip())


@contextmanager
def _refusing_bad_json(name: str, first_line: int) -> Iterator[None]:
    try:
        yield
        return
    except json.JSONDecodeError as error:
        problem = f"{error.msg} on line {first_line + error.lineno - 1}"
    except (RecursionError, ValueError):
        problem = "a value is nested too deeply, or is too long a number"
    raise BadInput(f"{name} is not valid JSON: {problem}. Correct it, or export the list again.")


def _documents(text: str, name: str) -> list[object]:
    """One, or several in a row as jq prints them."""
    decoder, found, at = json.JSONDecoder(), [], 0
    with _refusing_bad_json(name, 1):
        while start := _NOT_SPACE.search(text, at):
            document, at = decoder.raw_decode(text, start.start())
            found.append(document)
    return found


def _leads_in(document: object, name: str) -> list[object]:
    """An API's answer often has them under one key, beside its own address and its paging."""
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        return [document]
    values = dict(_leaves(document))
    if len(values) > 1 and all(key.rpartition(".")[2].isdecimal() for key in values):
        raise BadInput(
            f"{name} has an object for each column, as pandas writes by default. Save it with "
            'to_json(orient="records").'
        )
    arrays = {key: value for key, value in values.items() if isinstance(value, list) and value}
    own = {
        address_kind(k) for k, v in values.items() if isinstance(v, str) and v[:1] not in ("", "/")
    }
    holds_leads = any(_is_a_lead(array[0]) for array in arrays.values())
    if own - {None, AddressKind.LINK} or (AddressKind.LINK in own and not holds_leads):
        return [document]
    if len(arrays) > 1:
        raise BadInput(
            f"{name} has several arrays that could be the list: {', '.join(map(repr, arrays))}. "
            "Give only that array."
        )
    return next(iter(arrays.values()), [document])


def _leaves(document: dict[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in document.items():
        if isinstance(value, dict) and prefix.count(".") < 2:
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _is_a_lead(item: object) -> bool:
    if isinstance(item, dict):
        return any(address_kind(key) for key, _ in _leaves(item))
    return isinstance(item, str) and not isinstance(clean(item), Skip)
