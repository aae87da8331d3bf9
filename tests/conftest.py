import os
from contextlib import closing

import pytest
from hypothesis import settings as hypothesis_settings

from leadfleet.ledger.store import Store
from leadfleet.local.redis_server import private_redis
from leadfleet.sandbox.world import sandbox
from tests.rig import Rig
from tests.shell import Shell

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    """No test sees the developer's key, Redis, proxy, .env or icp.toml."""
    for name in list(os.environ):
        if name.upper().startswith(("LEADFLEET_", "ANTHROPIC_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("LEADFLEET_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def redis_url(tmp_path_factory):
    with private_redis(tmp_path_factory.mktemp("ledger") / "redis") as url:
        yield url


@pytest.fixture
def store(redis_url):
    with closing(Store(redis_url)) as store:
        store.command("FLUSHALL")
        yield store


@pytest.fixture
def world():
    with sandbox() as world:
        yield world


@pytest.fixture
def rig(world, store, tmp_path):
    return Rig(world, store, tmp_path)


@pytest.fixture
def shell(world, tmp_path):
    with Shell(tmp_path, world.environment()) as shell:
        yield shell
