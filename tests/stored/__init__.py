"""Ledgers as releases stored them. Every later release must open each, so none is ever rewritten.

After a change of format, add one:  python -m tests.stored
"""

import base64
import json
from pathlib import Path

FOLDER = Path(__file__).parent
_READ = {
    "string": ["GET"],
    "hash": ["HGETALL"],
    "set": ["SMEMBERS"],
    "list": ["LRANGE", 0, -1],
    "zset": ["ZRANGE", 0, -1],
}
_WRITE = {"string": "SET", "hash": "HSET", "set": "SADD", "list": "RPUSH", "zset": "ZADD"}


def contents(store):
    """Yield each key with its type and its parts, in the order in which a command writes them."""
    for key in sorted(store.command("KEYS", "lf:*")):
        kind = store.command("TYPE", key).decode()
        if kind not in _READ:  # it has just expired
            continue
        verb, *rest = _READ[kind]
        value = store.command(verb, key, *rest)
        if kind == "hash":
            value = [part for pair in value.items() for part in pair]
        elif kind == "zset":
            scores = (b"%d" % store.command("ZSCORE", key, member) for member in value)
            value = [part for pair in zip(scores, value, strict=True) for part in pair]
        yield key, kind, [value or b""] if kind == "string" else value


def save(store, path):
    """As plain commands, which any Redis or Valkey can replay."""
    commands = [
        [_WRITE[kind], key.decode(), *(base64.b64encode(part).decode() for part in parts)]
        for key, kind, parts in contents(store)
    ]
    with path.open("x") as stream:
        stream.writelines(json.dumps(command) + "\n" for command in commands)


def load(store, path):
    for verb, key, *parts in map(json.loads, path.read_text().splitlines()):
        store.command(verb, key, *map(base64.b64decode, parts))
