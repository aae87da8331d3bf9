"""Reads a list in JSON or JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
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
    """Tell whether a file is JSON, by its name or its first bytes."""
    opening = start.decode(json.detect_encoding(start), errors="ignore")
    return name.lower().endswith(_SUFFIXES) or bool(_OPENING.match(opening))


def read_json(path: Path, name: str) -> Table:
    """Return the table of the leads in a file. `name` is what errors call the file."""
    with path.open("rb") as stream:
        encoding = json.detect_encoding(stream.read(4))

    def lines() -> Iterator[tuple[int, str]]:
        with path.open(encoding=encoding, newline="\n") as text:
            yield from ((number, line) for number, line in enumerate(text, 1) if line.strip())

    try:
        if _is_json_lines(lines(), path.stat().st_size, name):
            return table_of(lambda: (_parsed(line, name, number) for number, line in lines()), name)
        leads = _documents(path.read_text(encoding=encoding).rstrip(), name)
        if len(leads) == 1:
            leads = _leads_in(leads[0], name)
    except UnicodeDecodeError:
        raise BadInput(f"{name} is not UTF-8 text, as JSON must be. Save it as UTF-8.") from None
    return table_of(lambda: leads, name)


def _is_json_lines(lines: Iterator[tuple[int, str]], size: int, name: str) -> bool:
    """Tell whether a file is JSON Lines, and refuse any other that is too large to read whole."""
    _, first = next(lines, (0, ""))
    first = first.strip()
    if not first:
        return True
    is_a_whole_value = first[0] + first[-1] in ("{}", '""')
    if is_a_whole_value and next(lines, None):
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
    """Parse one JSON document, or several in a row as jq prints them."""
    decoder = json.JSONDecoder()
    documents = []
    position = 0
    with _refusing_bad_json(name, 1):
        while start := _NOT_SPACE.search(text, position):
            document, position = decoder.raw_decode(text, start.start())
            documents.append(document)
    return documents


def _leads_in(document: object, name: str) -> list[object]:
    """Return a document's leads. An API often has them under one key, beside its paging."""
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
    if _is_a_single_lead(values, arrays.values()):
        return [document]
    if len(arrays) > 1:
        raise BadInput(
            f"{name} has several arrays that could be the list: {', '.join(map(repr, arrays))}. "
            "Give only that array."
        )
    return next(iter(arrays.values()), [document])


def _is_a_single_lead(values: dict[str, object], arrays: Iterable[list[object]]) -> bool:
    """Tell whether an object is itself a lead, and not a wrapper around an array of them."""
    kinds = {
        address_kind(key)
        for key, value in values.items()
        if isinstance(value, str) and value and not value.startswith("/")
    }
    if AddressKind.WEBSITE in kinds or AddressKind.EMAIL in kinds:
        return True
    # Beside an array of leads, a bare "url" is the API's own.
    return AddressKind.LINK in kinds and not any(_is_a_lead(array[0]) for array in arrays)


def _leaves(document: dict[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    """Yield the values of a nested object under dotted keys, up to three levels deep."""
    for key, value in document.items():
        if isinstance(value, dict) and prefix.count(".") < 2:
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _is_a_lead(item: object) -> bool:
    if isinstance(item, dict):
        return any(address_kind(key) for key, _ in _leaves(item))
    return isinstance(item, str) and not isinstance(clean(item), Skip)
