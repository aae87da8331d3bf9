"""Noticing a directory or a booking site that no list of platforms names, from the rows on it."""

import re

from leadfleet.domains.names import own_label, page_in
from leadfleet.records.clean_text import folded

_ENOUGH = 3
_SHORTEST_WORD = 3
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


class Directories:
    """Hosts whose pages are given as the websites of several differently named companies."""

    def __init__(self) -> None:
        self.found: set[str] = set()
        self._tenants: dict[str, dict[int, int]] = {}  # by host: hashes of pages, by those of names

    def see(self, domain: str, page: str, name: str) -> None:
        if name and domain not in self.found:
            tenants = self._tenants.setdefault(domain, {})
            tenants.setdefault(hash(folded(name)), hash(page))
            if len(set(tenants.values())) == _ENOUGH:
                self.found.add(domain)


def page_of_another(domain: str, cell: str, name: str) -> str:
    """Empty for a front page, and for a branch of a chain, which shares its domain's name."""
    page = page_in(cell, domain)
    return page if page and not is_named_for(domain, name) else ""


def is_named_for(domain: str, name: str) -> bool:
    """Whether the name's words make up most of the domain, as in Pace Physio's pacephysios.com."""
    label = rest = folded(own_label(domain)).replace("-", "")
    words = re.findall(r"[^\W_]+", folded(f"{name} {name.lower().translate(_UMLAUTS)}"))
    if label in words or "".join(words).startswith(label):
        return True
    for word in sorted(words, key=len, reverse=True):
        rest = rest.replace(word, "") if len(word) >= _SHORTEST_WORD else rest
    return len(rest) * 2 < len(label)
