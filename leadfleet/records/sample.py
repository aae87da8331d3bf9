"""Chooses the domains of a sample."""

import hashlib
import heapq
from collections.abc import Iterable


def sample_of(domains: Iterable[str], size: int) -> list[str]:
    """Return the domains with the lowest hashes.

    So a sample does not depend on the list's order, and a larger one contains a smaller one.
    """
    return heapq.nsmallest(size, domains, key=lambda name: hashlib.sha256(name.encode()).digest())
