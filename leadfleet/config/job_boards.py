"""Loads the job boards that can be read from job_boards.toml, which says how to add one."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from leadfleet.config.data_files import read_table
from leadfleet.config.tools import vendor_sites

_NAME = r"(?P<name>[A-Za-z0-9](?:[\w-]|%20|\.(?=\w)){0,80})(?=[/?#&]|$)"
# One label and no more, since this goes into the host of a request.
_SUBDOMAIN = r"(?P<name>[A-Za-z0-9][A-Za-z0-9-]{0,62})"


class BoardVendor(NamedTuple):
    """Describes where one vendor's job boards are, and how to fetch their jobs."""

    tool: str
    page: str
    list_url: str
    rate_limit: str
    addresses: list[re.Pattern[str]]


class BoardTable(NamedTuple):
    """Holds job_boards.toml with its patterns compiled. That file describes each key."""

    vendors: dict[str, BoardVendor]
    customer_path: re.Pattern[str]
    job_words: re.Pattern[str]
    name_prefix: re.Pattern[str]
    name_suffix: re.Pattern[str]


@cache
def board_table() -> BoardTable:
    """Read the table, and compile its patterns and word lists."""
    table = read_table("job_boards.toml")
    reserved = _any_of([*table["reserved_subdomains"], *vendor_sites().subdomains])

    def compiled(pattern: str) -> re.Pattern[str]:
        pattern = pattern.replace("NAME", _NAME)
        pattern = pattern.replace("SUBDOMAIN", rf"(?!(?i:{reserved})\.){_SUBDOMAIN}")
        return re.compile(f"https?://{pattern}")

    vendors = {}
    for name, entry in table["boards"].items():
        addresses = [compiled(pattern) for pattern, _example in entry["addresses"]]
        vendors[name] = BoardVendor(
            entry["tool"], entry["page"], entry["list"], entry["rate_limit"], addresses
        )
    return BoardTable(
        vendors,
        customer_path=re.compile(rf"/(?:{_any_of(table['customer_sections'])})/\w"),
        job_words=re.compile(rf"\b(?:{_any_of(table['job_words'])})", re.IGNORECASE),
        name_prefix=re.compile(rf"^(?:{_any_of(table['name_prefixes'])})(?=...)"),
        name_suffix=re.compile(rf"(?<=...)(?:{_any_of(table['name_suffixes'])}|\d+)$"),
    )


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, words))
