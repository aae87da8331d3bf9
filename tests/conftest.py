import gc
import io
import json
import os
from contextlib import ExitStack, closing

import pytest
import trustme
from hypothesis import settings as hypothesis_settings

from leadfleet.app.runtime.context import App
from leadfleet.cli import app
from leadfleet.cli.faults import exit_code_of, for_terminal
from leadfleet.config.settings import Settings
from leadfleet.errors import Fault
from leadfleet.ledger.store import Store
from leadfleet.local.redis_server import private_redis
from leadfleet.sandbox.world import sandbox
from leadfleet.web.server import ReviewServer
from tests.rig import Rig
from tests.shell import Shell, origin

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


def pytest_collection_finish():
    """Keep the collector from walking the imported modules and the tests again and again."""
    gc.freeze()


@pytest.fixture(scope="session")
def small_trust_store(tmp_path_factory):
    """Stands in for the system's certificates, which every API client would be slow to load."""
    path = tmp_path_factory.mktemp("trust") / "store.pem"
    trustme.CA().cert_pem.write_to_path(path)
    return path


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path, small_trust_store):
    """No test sees the developer's key, Redis, proxy, .env or icp.toml."""
    for name in list(os.environ):
        if name.upper().startswith(("LEADFLEET_", "ANTHROPIC_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("LEADFLEET_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("LEADFLEET_REDIS_LINGER_S", "0")  # and none leaves a server behind
    monkeypatch.setenv("SSL_CERT_FILE", str(small_trust_store))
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


@pytest.fixture
def command(rig, monkeypatch, capsys):
    """A command in this process, on the rig's ledger: far quicker than `shell`, with no workers."""
    monkeypatch.setenv("LEADFLEET_REDIS_URL", rig.store.url)
    for name, value in rig.world.environment().items():
        monkeypatch.setenv(name, value)

    def give(*arguments, code=0, stdin=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises((SystemExit, Fault)) as ending:
            app(list(map(str, arguments)))
        out, err = capsys.readouterr()
        if isinstance(fault := ending.value, Fault):
            assert exit_code_of(fault) == code, str(fault)
            return out + err + for_terminal(fault.message)
        assert fault.code == code, out + err
        return json.loads(out) if "--json" in arguments else out + err

    return give


@pytest.fixture
def own_ledger(shell, monkeypatch):
    """This process gets the shell's settings, and so its ledger and its workers."""
    for name, value in shell.env.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def review(rig, tmp_path):
    """Serves the review page on the rig's ledger, and gives the address of a run on it."""
    with ExitStack() as pages:

        def serve(run, **settings):
            shared = rig.world.settings() | {"redis_url": rig.store.url, "review_port": 0}
            shared["home"] = tmp_path / "home"
            app = App(Settings.model_validate(shared | settings), rig.store, has_workers=False)
            page = ReviewServer(app, on_demand=False)
            return f"{origin(pages.enter_context(page).url)}/runs/{run and run.id}"

        yield serve
