"""Add the passwords that docker-compose.yml needs to .env, unless they are there."""

import secrets
from pathlib import Path

env = Path(".env")
env.touch(mode=0o600)
for name in ("REDIS_PASSWORD", "LEADFLEET_FLOWER_PASSWORD"):
    if f"{name}=" not in env.read_text():
        with env.open("a") as stream:
            stream.write(f"\n{name}={secrets.token_hex(16)}\n")
        print(f"Wrote a new {name} to .env")
