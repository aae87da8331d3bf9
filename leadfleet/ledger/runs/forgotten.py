"""Remembers whom a run has forgotten, so that pulling its list from a CRM brings nobody back."""

import hashlib
from collections.abc import Iterable
from functools import cached_property

from leadfleet.ledger.runs.run import Run


class ForgottenNames:
    """Holds a hash of each forgotten domain or row key, and nothing else about the company."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._key = f"{run.key}:forgotten"

    def __bool__(self) -> bool:
        return bool(self._hashes)

    def __contains__(self, name: str) -> bool:
        return bool(name) and self._hash(name) in self._hashes

    def add(self, name: str) -> None:
        self._run.store.command("SADD", self._key, self._hash(name))

    def remove(self, names: Iterable[str]) -> None:
        """Let these back in, since a person has given the run a list that has them."""
        if self and (hashes := self._hashes.intersection(map(self._hash, names))):
            self._run.store.command("SREM", self._key, *hashes)

    @cached_property
    def _hashes(self) -> set[str]:
        return {stored.decode() for stored in self._run.store.command("SMEMBERS", self._key)}

    def _hash(self, name: str) -> str:
        return hashlib.sha256(f"{self._run.id} {name}".encode()).hexdigest()[:16]
