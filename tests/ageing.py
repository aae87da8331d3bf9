"""Making the ledger older, in place of waiting."""

import re
from datetime import datetime

import brotli

from leadfleet.ledger import codec

_MOMENT = re.compile(rb"2\d{3}-\d\d-\d\dT[\d:.]+Z")


def age(store, domain, by):
    """A domain's findings, pages and journals or, with None, everything that has a time."""
    name = domain or "*"

    def older(text):
        def earlier(found):
            moment = datetime.fromisoformat(found[0].decode()) - by
            return moment.isoformat().replace("+00:00", "Z").encode()

        return _MOMENT.sub(earlier, text)

    def repacked(data):
        return data if data[:1] == b"[" else codec.compress(older(codec.decompress(data)))

    def older_refs(stored):
        visits, tab, rest = stored.partition(b"\t")
        return visits + tab + (rest and repacked(rest))

    def change(pattern, how, wanted=lambda field: True):
        for key in store.command("KEYS", pattern):
            for field, value in store.command("HGETALL", key).items():
                if wanted(field.decode()) and (changed := how(value)) != value:
                    store.command("HSET", key, field, changed)

    change(f"lf:company:{name}", repacked, lambda field: field.startswith(("visit:", "journal:")))
    change(f"lf:company:{name}", older, lambda field: field.startswith("history:"))
    change("lf:run:*:refs*", older_refs, lambda field: domain in (None, field))
    change(f"lf:run:*:pages:{name}", repacked, lambda field: not field.startswith("shown"))
    for key in store.command("KEYS", f"lf:run:*:journal:{name}"):
        for place, batch in enumerate(store.command("LRANGE", key, 0, -1)):
            store.command("LSET", key, place, repacked(batch))
    for key in store.command("KEYS", f"lf:snapshot:{name}"):
        if key.endswith(b":rest"):
            continue
        stored = store.command("GET", key) + (store.command("GETDEL", key + b":rest") or b"")
        text = older(brotli.decompress(stored))
        store.command("SET", key, brotli.compress(text, quality=1), "KEEPTTL")
    for pattern in (f"lf:snapshot:{name}", f"lf:run:*:pages:{name}"):
        for key in store.command("KEYS", pattern):
            left_ms = store.command("PTTL", key) - int(by.total_seconds() * 1000)
            store.command("PEXPIRE", key, left_ms)
    for key in store.command("KEYS", f"lf:run:*:entry:{name}"):
        if read_at := store.command("HGET", key, "read_at"):
            store.command("HSET", key, "read_at", float(read_at) - by.total_seconds())
    for key in store.command("KEYS", "lf:run:??????????:revision"):
        store.command("INCR", key)
    if domain is None:
        change("lf:icp:*:decisions", older)
        _age_scores(store, by)
        change("lf:run:*:rechecks", older)
        change("lf:run:*:websites", older)
        change("lf:run:??????????", older, lambda field: field == "options")
        for key in store.command("KEYS", "lf:robots:*"):
            store.command("DEL", key)


def _age_scores(store, by):
    """The times of news and of schedules."""
    for key in [b"lf:watches", *store.command("KEYS", "lf:run:*:news")]:
        for member in store.command("ZRANGE", key, 0, -1):
            store.command("ZINCRBY", key, -int(by.total_seconds() * 1000), member)
