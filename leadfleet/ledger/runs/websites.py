"""Stores the websites of the rows that have a key in place of a domain: see records/website.py.

A run has its own copy of each. Those that people have typed are also kept for the whole ledger.
"""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass

from leadfleet.domains.names import is_covered
from leadfleet.domains.suppressed_names import has_name
from leadfleet.ledger.store import Store
from leadfleet.records.chunks import batched
from leadfleet.records.website import NameQuery, Website

_TYPED = "lf:websites"


@dataclass(frozen=True)
class Websites:
    """Reads and writes one run's websites, and the names that it has yet to look up."""

    store: Store
    run_key: str

    def get(self, keys: Iterable[str]) -> dict[str, Website]:
        """Return the websites of those keys that have one."""
        found = _stored_values(self.store, self._key, keys)
        return {key: Website.model_validate_json(stored) for key, stored in found.items()}

    def at(self, domain: str) -> dict[str, Website]:
        """Return the websites that are this domain, by their keys."""
        keys = self.store.command("HGET", f"{self._key}:keys", domain) or b""
        once_there = self.get(keys.decode().split())
        return {key: website for key, website in once_there.items() if website.domain == domain}

    def revision(self) -> int:
        """Return a number that grows whenever a website is stored."""
        return int(self.store.command("GET", f"{self._key}:revision") or 0)

    def put(self, websites: Mapping[str, Website]) -> None:
        for batch in batched(websites.items()):
            args = (part for key, site in batch for part in (key, packed(site), site.domain))
            self.store.script("put_websites", [self.run_key], *args)

    def remove(self, keys: Iterable[str]) -> None:
        for batch in batched(keys):
            self.store.command("HDEL", self._key, *batch)

    def queries(self, keys: Iterable[str]) -> dict[str, NameQuery]:
        """Return what is to be looked up for each of these keys that has no website yet."""
        found = _stored_values(self.store, f"{self.run_key}:names", keys)
        return {key: NameQuery.model_validate_json(stored) for key, stored in found.items()}

    def put_queries(self, queries: Mapping[str, NameQuery]) -> None:
        for batch in batched(queries.items()):
            pairs = ((key, query.model_dump_json(exclude_defaults=True)) for key, query in batch)
            flat = (part for pair in pairs for part in pair)
            self.store.command("HSET", f"{self.run_key}:names", *flat)

    def forget(self, domain: str) -> None:
        """Remove the websites that are this domain, and its name from the others.

        Given a row's key, remove all that there is of its look-up.
        """
        for name in ("websites", "names", "suggestions"):
            self.store.command("HDEL", f"{self.run_key}:{name}", domain)
        _forget(self.store, self._key, domain)
        self.store.command("HDEL", f"{self._key}:keys", domain)

    @property
    def _key(self) -> str:
        return f"{self.run_key}:websites"


def packed(website: Website) -> str:
    return website.model_dump_json(exclude_defaults=True)


def marked(website: Website, suppressed: Container[str]) -> Website:
    """Return the website, marked with whether a suppression list has its domain or its name."""
    has_only_a_name = not website.replaces
    marks = {
        "is_suppressed": bool(website.domain) and is_covered(website.domain, suppressed),
        "is_name_suppressed": has_only_a_name and has_name(suppressed, website.name),
    }
    if all(getattr(website, mark) == value for mark, value in marks.items()):
        return website
    return website.model_copy(update=marks)


def with_websites(store: Store, run_keys: Iterable[str]) -> list[Websites]:
    """Return the websites of those runs that have any."""
    of_runs = [Websites(store, run_key) for run_key in run_keys]
    exist = store.commands([("EXISTS", f"{each.run_key}:websites") for each in of_runs])
    return [each for each, exists in zip(of_runs, exist, strict=True) if exists]


def typed_websites(store: Store) -> dict[str, Website]:
    """Return every website that a person has typed, by its rows' key."""
    return _all_in(store, _TYPED)


def keep_typed(store: Store, key: str, website: Website) -> None:
    store.command("HSET", _TYPED, key, packed(website))


def forget_typed(store: Store, domain: str) -> bool:
    """Remove a domain from what people have typed. Tell whether anyone had typed it."""
    return _forget(store, _TYPED, domain)


def _forget(store: Store, hash_key: str, domain: str) -> bool:
    was_there = False
    for key, website in _all_in(store, hash_key).items():
        if domain in (website.domain, key):
            was_there = True
            store.command("HDEL", hash_key, key)
        elif (rest := website.without(domain)) is not website:
            store.command("HSET", hash_key, key, packed(rest))
    return was_there


def _all_in(store: Store, hash_key: str) -> dict[str, Website]:
    stored = store.fields(hash_key)
    return {key: Website.model_validate_json(text) for key, text in stored.items()}


def _stored_values(store: Store, hash_key: str, keys: Iterable[str]) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    for batch in batched(keys):
        values = store.command("HMGET", hash_key, *batch)
        found |= {key: value for key, value in zip(batch, values, strict=True) if value}
    return found
