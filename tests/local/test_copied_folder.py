"""A data folder that is copied while its Redis is up shares nothing with the original."""

import shutil
from pathlib import Path

import pytest

from leadfleet.ledger.store import answers
from leadfleet.local import keeper
from leadfleet.local.redis_server import private_redis
from tests.rig import ACME, eventually

# It pauses where the real keeper holds the owner's lock but has not yet written its pid.
SLOW_KEEPER = """
import fcntl, pathlib, runpy, sys, time
with open(sys.argv[1] + "/owner.lock", "a") as owner:
    fcntl.flock(owner, fcntl.LOCK_EX)
    pathlib.Path("keeper-has-the-lock").touch()
    time.sleep(1)
runpy.run_path({real!r}, run_name="__main__")
"""


@pytest.fixture
def original_url(tmp_path):
    with private_redis(tmp_path / "home" / "redis") as url:
        yield url


def test_deleting_a_run_in_the_copy_leaves_it_in_the_original(shell, original_url, tmp_path):
    shell("enqueue", shell.write_list([ACME]))
    copy = shutil.copytree(tmp_path / "home", tmp_path / "copy")
    shell("delete", "leads", LEADFLEET_HOME=str(copy))

    assert shell.json("status", "leads")["total"] == 1


def test_leaving_the_copy_does_not_stop_the_originals_redis(original_url, tmp_path, monkeypatch):
    copy = shutil.copytree(tmp_path / "home", tmp_path / "copy")
    slow_keeper = tmp_path / "slow_keeper.py"
    slow_keeper.write_text(SLOW_KEEPER.format(real=keeper.__file__))
    monkeypatch.setattr(keeper, "__file__", str(slow_keeper))
    with private_redis(copy / "redis"):
        eventually(Path("keeper-has-the-lock").exists)

    assert answers(original_url)
