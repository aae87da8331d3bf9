"""Handles the Swedish legal form AB where it comes before a name.

Elsewhere those letters are initials, and "AB Plumbing" is not "Plumbing". So unlike other legal
forms, it is left aside only where something shows that the company is Swedish.
"""

import re

_LEADING_FORM = re.compile(r"^(?:ab|aktiebolaget)\s+(?=\w)", re.IGNORECASE)
_COUNTRIES = frozenset({"SE", "FI", "AX"})  # where companies have Swedish names


def without_leading_form(name: str) -> str:
    """Return "Åkeri Ek" for "AB Åkeri Ek", and any other name as it is."""
    return _LEADING_FORM.sub("", name)


def is_swedish(name: str, country: str) -> bool:
    """Tell whether a name is Swedish, by its country's code or, with none, by the letter å."""
    return country in _COUNTRIES if country else "å" in name.lower()


def spellings(name: str, country: str) -> list[str]:
    """Return the name and, if it is Swedish, the same with or without a leading AB."""
    if not is_swedish(name, country):
        return [name]
    bare = without_leading_form(name)
    return list(dict.fromkeys([name, bare, f"AB {bare}"]))
