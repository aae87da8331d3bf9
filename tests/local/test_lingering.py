"""The private Redis waits a while for the next command, and never serves another folder's data."""

import shutil
import time
from contextlib import closing

import pytest

from leadfleet.ledger.store import Store, answers
from leadfleet.local import keeper
from leadfleet.local.redis_server import private_redis
from tests.rig import eventually


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "redis"
    yield folder
    with private_redis(folder):  # which stops one that still lingers
        pass


def use(folder, *command, linger_s=60):
    """Return Redis's URL and its reply, once the keeper has seen that the user has left."""
    with private_redis(folder, linger_s) as url, closing(Store(url)) as store:
        reply = store.command(*command)

    def is_idle():
        with (folder / keeper.GATE).open() as gate:
            return not keeper.try_lock(gate) or not answers(url)

    eventually(is_idle)
    time.sleep(0.05)
    return url, reply


def test_the_next_command_gets_the_same_server(folder):
    first, _ = use(folder, "SET", "a", "1")

    assert use(folder, "GET", "a") == (first, b"1")


def test_redis_stops_when_no_command_has_come(folder):
    url, _ = use(folder, "PING", linger_s=0.3)

    assert eventually(lambda: not answers(url), seconds=10)


def test_a_command_that_asks_for_no_lingering_stops_it(folder):
    url, _ = use(folder, "PING")
    use(folder, "PING", linger_s=0)

    assert eventually(lambda: not answers(url), seconds=10)


def test_redis_stops_when_its_folder_is_deleted(folder):
    url, _ = use(folder, "SET", "a", "1")
    shutil.rmtree(folder)

    assert use(folder, "GET", "a")[1] is None
    assert eventually(lambda: not answers(url), seconds=10)


@pytest.mark.parametrize("part", ["", "appendonlydir"])
def test_a_backup_that_is_copied_over_the_folder_is_what_the_next_command_reads(
    folder, tmp_path, part
):
    use(folder, "SET", "a", "old")
    backup = shutil.copytree(folder / part, tmp_path / "backup")
    use(folder, "SET", "a", "new")
    shutil.copytree(backup, folder / part, dirs_exist_ok=True)

    assert use(folder, "GET", "a")[1] == b"old"


@pytest.mark.parametrize("restore", [shutil.move, shutil.copyfile], ids=["renamed", "in place"])
def test_a_restore_of_only_the_file_that_differs_is_read_and_loses_no_later_work(
    folder, tmp_path, restore
):
    use(folder, "SET", "a", "old")
    (appended,) = folder.glob("appendonlydir/*.incr.aof")
    backup = shutil.copyfile(appended, tmp_path / "backup")
    use(folder, "SET", "a", "new")
    restore(backup, appended)

    assert use(folder, "GETSET", "a", "later", linger_s=0)[1] == b"old"
    assert use(folder, "GET", "a")[1] == b"later"


def test_a_key_that_expires_does_not_stop_an_idle_redis(folder):
    first, _ = use(folder, "SET", "a", "1", "PX", 300)
    time.sleep(0.5)

    assert use(folder, "GET", "a") == (first, None)
