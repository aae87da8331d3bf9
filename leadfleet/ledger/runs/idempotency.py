"""Remembers idempotency keys, so that a request is carried out once however often it is sent."""

import hashlib
import uuid
from typing import NamedTuple, Self

from leadfleet.errors import Conflict
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.store import Store

_KEEP_S = 7 * 86_400
_KEEP_OWN_KEY_S = 3600


class RequestKey(NamedTuple):
    """Pairs an idempotency key with a hash of the request that came with it."""

    name: str  # in Redis
    fingerprint: str
    keep_s: int

    @classmethod
    def of(cls, run: Run, key: str | None, content: str) -> Self:
        """Return the key of a request. If the sender gave none, make one for our own retries."""
        name = f"{run.key}:request:{_hash(key or uuid.uuid4().hex)}"
        return cls(name, _hash(content), _KEEP_S if key else _KEEP_OWN_KEY_S)

    def was_seen(self, store: Store) -> bool:
        """Tell whether the request was carried out. Raise Conflict if another had its key."""
        stored = store.command("GET", self.name)
        if stored and stored.decode() != self.fingerprint:
            raise Conflict("This Idempotency-Key came with another request. Give each its own.")
        return bool(stored)

    def remember(self, store: Store) -> None:
        store.command("SET", self.name, self.fingerprint, "EX", self.keep_s)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]
