"""Requests that are carried out once, however often they are sent."""

import hashlib
import uuid
from typing import NamedTuple, Self

from leadfleet.errors import Conflict
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.store import Store

_KEEP_S = 7 * 86_400


class RequestKey(NamedTuple):
    name: str  # in Redis
    fingerprint: str
    keep_s: int

    @classmethod
    def of(cls, run: Run, key: str | None, content: str) -> Self:
        """With no key from the sender, it guards only against our own retries to Redis."""
        name = f"{run.key}:request:{_hash(key or uuid.uuid4().hex)}"
        return cls(name, _hash(content), _KEEP_S if key else 3600)

    def was_seen(self, store: Store) -> bool:
        stored = store.command("GET", self.name)
        if stored and stored.decode() != self.fingerprint:
            raise Conflict("This Idempotency-Key came with another request. Give each its own.")
        return bool(stored)

    def remember(self, store: Store) -> None:
        store.command("SET", self.name, self.fingerprint, "EX", self.keep_s)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]
