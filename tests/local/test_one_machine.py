"""Tests of the private Redis and fleet: a full disk, killed workers, macOS, and deleted data."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement

import leadfleet
from leadfleet.config.settings import load_settings
from leadfleet.local.redis_server import open_store
from tests.docs import ROOT
from tests.rig import ACME, acme, eventually, firms, hold_the_model


@pytest.fixture
def small_disk(tmp_path):
    disk = tmp_path / "disk"
    disk.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=20m", "tmpfs", disk]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("a small disk can only be mounted by root, on Linux")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk):
    with suppress(OSError), (disk / "filler").open("wb", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))


def test_a_run_waits_out_a_full_disk_with_the_cause_named(small_disk, shell, world):
    shell.env["LEADFLEET_HOME"] = str(small_disk / "home")
    arrived, release = hold_the_model(world)
    run = shell.start("run", shell.write_list(firms(world, 6)))
    assert arrived.wait(60)
    fill(small_disk)
    release.set()

    eventually(lambda: "disk that holds" in run.output)
    assert "is full" in shell("status", code=1)
    (small_disk / "filler").unlink()
    assert "6 fit" in run.ends_with(0)


def before_every_process(shell, code):
    """Have every Python process that the shell starts run this code first."""
    folder = Path("site")
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(code)
    paths = [str(folder.resolve()), shell.env.get("PYTHONPATH")]
    shell.env["PYTHONPATH"] = os.pathsep.join(filter(None, paths))


@pytest.mark.parametrize(
    "code",
    [
        "os.kill(os.getpid(), 9)",
        "os.register_at_fork(after_in_child=lambda: os.kill(os.getpid(), 9))",
    ],
)
def test_workers_that_are_killed_at_their_start_end_the_command(shell, world, code):
    before_every_process(shell, f"import os, sys\nif 'worker' in sys.orig_argv: {code}")
    said = shell("run", shell.write_list([ACME]), code=1)

    assert "was killed" in said + "".join(log.read_text() for log in Path("home/logs").iterdir())


@pytest.mark.usefixtures("own_ledger")
def test_on_macos_no_worker_is_forked(shell, world, monkeypatch):
    before_every_process(shell, "import os\ndel os.fork")
    monkeypatch.setenv("PYTHONPATH", shell.env["PYTHONPATH"])
    monkeypatch.setattr(
        "leadfleet.local.fleet.sys", SimpleNamespace(platform="darwin", executable=sys.executable)
    )
    world.web.sites[ACME] = acme()

    assert leadfleet.qualify([ACME])[0]["lf_segment"] == "fit"


@pytest.mark.parametrize("file", ["pyproject.toml", "requirements.lock"])
def test_an_intel_mac_gets_a_cryptography_that_has_a_wheel(file):
    mac = {"sys_platform": "darwin", "platform_machine": "x86_64"}
    lines = re.findall(r'cryptography[<>=][^"\n]*', (ROOT / file).read_text())
    asked = [r.specifier for r in map(Requirement, lines) if not r.marker or r.marker.evaluate(mac)]

    assert all("48.0.1" in limit for limit in asked)
    assert not all("49.0" in limit for limit in asked)


def stored_bytes(shell):
    files = (shell.folder / "home").rglob("*")
    return b"".join(path.read_bytes() for path in files if path.is_file())


def test_a_deleted_run_is_gone_from_the_disk(shell):
    rows = (f"person{n}@secret{n}.example" for n in range(100))
    shell("enqueue", shell.write_list(rows))
    assert b"secret7.example" in stored_bytes(shell)
    shell("delete", "leads")

    assert b"secret" not in stored_bytes(shell)


def test_the_file_follows_the_live_data_across_many_brief_commands(shell, own_ledger):
    with open_store(load_settings()) as store:
        for _ in range(10):
            store.command("SET", "lf:large", os.urandom(1_000_000))

    assert len(stored_bytes(shell)) < 2_000_000


def test_a_forgotten_company_and_a_deleted_icp_are_gone_from_the_disk(shell, world):
    secret, other = firms(world, 2)
    shell("run", shell.write_list([secret, other]))
    shell("override", other, "fit", "--comment", "Private words")

    shell("forget", secret)
    assert secret.encode() not in stored_bytes(shell)
    shell("delete", "leads")
    assert b"Private words" in stored_bytes(shell)
    shell("delete", "--icp", "Self-serve B2B SaaS")

    assert b"Private words" not in stored_bytes(shell)
