"""Keeps the names of a suppression list in one set with its domains.

A name's entry has no dot, so it never covers a domain. It is a hash, since a list may name people.
"""

import hashlib
from collections.abc import Collection, Container, Iterable

from leadfleet.domains.company_names import name_key
from leadfleet.domains.swedish_names import without_leading_form

_PREFIX = "name:"


def name_entries(names: Iterable[str]) -> set[str]:
    """Return the entries that stand for these names in a suppression list."""
    return {_entry(name) for name in names if name}


def has_name(suppressed: Container[str], name: str) -> bool:
    """Tell whether a suppression list has a company's name, legal forms aside."""
    return bool(suppressed and name) and _entry(name) in suppressed


def company_count(suppressed: Collection[str]) -> int:
    """Return the number of a suppression list's domains or, if it has more, of its names."""
    names = sum(entry.startswith(_PREFIX) for entry in suppressed)
    return max(names, len(suppressed) - names)


def _entry(name: str) -> str:
    key = name_key(without_leading_form(name))
    return _PREFIX + hashlib.sha256(key.encode(errors="replace")).hexdigest()[:16]
