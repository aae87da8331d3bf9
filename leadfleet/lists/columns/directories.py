"""Detects directories and booking sites that config/hosts.toml lacks, from the rows on them."""

import re

from leadfleet.domains.names import own_label, page_in
from leadfleet.records.clean_text import folded

_MIN_TENANTS = 3
_SHORTEST_WORD = 3
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


class Directories:
    """Collects the hosts whose pages are the websites of several different companies."""

    def __init__(self) -> None:
        self.found: set[str] = set()
        # For each host, the hash of a company's name leads to the hash of its page.
        self._tenants: dict[str, dict[int, int]] = {}

    def record(self, domain: str, page: str, name: str) -> None:
        """Note that the company called `name` gives a page on `domain` as its website."""
        if name and domain not in self.found:
            tenants = self._tenants.setdefault(domain, {})
            tenants.setdefault(hash(folded(name)), hash(page))
            if len(set(tenants.values())) == _MIN_TENANTS:
                self.found.add(domain)


def foreign_page(domain: str, cell: str, name: str) -> str:
    """Return the page that a cell links to, if the site may be another company's, or else "".

    A front page does not count, nor does a branch of a chain, which shares its domain's name.
    """
    page = page_in(cell, domain)
    return page if page and not is_named_for(domain, name) else ""


def is_named_for(domain: str, name: str) -> bool:
    """Tell whether a name's words make up most of a domain, as Pace Physio's do pacephysios.com."""
    label = folded(own_label(domain)).replace("-", "")
    words = re.findall(r"[^\W_]+", folded(f"{name} {name.lower().translate(_UMLAUTS)}"))
    if label in words or "".join(words).startswith(label):
        return True
    unmatched = label
    for word in sorted(words, key=len, reverse=True):
        if len(word) >= _SHORTEST_WORD:
            unmatched = unmatched.replace(word, "")
    return len(unmatched) * 2 < len(label)
