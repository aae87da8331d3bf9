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


def save(store, path):
    """As plain commands, which any Redis or Valkey can replay."""
    commands = []
    for key in sorted(store.command("KEYS", "lf:*")):
        kind = store.command("TYPE", key).decode()
        verb, *rest = _READ[kind]
        value = store.command(verb, key, *rest)
        if kind == "hash":
            value = [part for pair in value.items() for part in pair]
        elif kind == "zset":
            value = [
                p
                for member in value
                for p in (b"%d" % store.command("ZSCORE", key, member), member)
            ]
        parts = [value] if kind == "string" else value
        commands.append(
            [_WRITE[kind], key.decode(), *(base64.b64encode(part).decode() for part in parts)]
        )
    with path.open("x") as stream:
        stream.writelines(json.dumps(command) + "\n" for command in commands)


def load(store, path):
    for verb, key, *parts in map(json.loads, path.read_text().splitlines()):
        store.command(verb, key, *map(base64.b64decode, parts))
