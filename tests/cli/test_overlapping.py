"""Commands that overlap, are cut short, or find their files changed."""

import csv
import errno
import io
import json
import os
import shlex
import sys
from pathlib import Path

import pytest

from leadfleet.config.icp_file import example_text
from leadfleet.ledger.jobs.lease import claim
from leadfleet.ledger.runs import intake
from leadfleet.ledger.runs.run import Run
from tests.rig import ACME, AGENCY, acme, eventually, firms, hold_the_model, workbook
from tests.shell import read_csv


def piped(shell, domain, *arguments):
    command = shlex.join([sys.executable, "-m", "leadfleet", "run", "-", *arguments])
    return shell.spawn(["sh", "-c", f"echo {domain} | {command}"])


def test_overlapping_piped_runs_each_write_their_own_file(shell, world):
    one, two = firms(world, 2)
    arrived, release = hold_the_model(world)
    first = piped(shell, one, "--out", "1.csv")
    assert arrived.wait(60)
    others = [piped(shell, two, "--out", "2.csv"), piped(shell, one, "--out", "3.csv")]
    eventually(lambda: all("Flower:" in other.output for other in others))
    release.set()
    for run in (first, *others):
        run.ends_with(0)

    rows = [read_csv(Path(f"{n}.csv")) for n in (1, 2, 3)]
    assert [(row["lf_domain"], row["lf_segment"]) for (row,) in rows] == [
        (one, "fit"),
        (two, "fit"),
        (one, "fit"),
    ]
    assert len(world.api.calls) == 2


def test_a_piped_run_takes_the_icp_of_its_own_folder(command, monkeypatch, tmp_path):
    Path("icp.toml").write_text(example_text().replace("Self-serve B2B SaaS", "Mine") + AGENCY)
    assert "ICP: Mine" in command("enqueue", "-", stdin=ACME)
    (tmp_path / "other").mkdir()
    monkeypatch.chdir("other")

    assert "ICP: Self-serve" in command("enqueue", "-", stdin=ACME)


def test_run_can_be_used_repeatedly_in_a_pipeline(shell, world):
    one, two = firms(world, 2)
    told = json.loads(shell("run", "-", "--json", stdin=json.dumps([{"url": one}])))
    assert (told["state"], told["segments"]["fit"]) == ("finished", 1)
    assert read_csv(Path(told["output"]))[0]["lf_domain"] == one

    shell("run", "-", stdin=two)
    assert [path.name for path in Path().glob("*.csv")] == ["stdin.qualified.csv"]
    (line,) = shell("run", "-", "--out", "-", "--json", stdin=one).splitlines()
    assert json.loads(line)["lf_segment"] == "fit"
    (row,) = csv.DictReader(io.StringIO(shell("export", told["name"], "--out", "-")))
    assert (row["lf_domain"], len(world.api.calls)) == (one, 2)


def test_a_sample_does_not_cut_a_live_run_short(shell, world):
    leads = shell.write_list(firms(world, 6))
    _, release = hold_the_model(world)
    run = shell.start("run", leads, LEADFLEET_CONCURRENCY="2")
    eventually(lambda: "0 of 6 domains" in run.output)

    assert "--name" in shell("run", leads, "--sample", 3, code=2)
    release.set()
    assert "finished: 6 of 6" in run.ends_with(0)


def test_a_run_that_another_command_restarts_does_not_claim_to_have_finished(shell, world):
    domains = firms(world, 4)
    arrived, release = hold_the_model(world)
    run = shell.start("run", shell.write_list(domains))
    assert arrived.wait(60)
    shell("enqueue", shell.write_list(domains[:1]))

    assert "Another command has started" in run.ends_with(2)
    release.set()


def test_a_second_name_on_one_list_has_a_file_of_its_own(rig, command):
    Path("leads.csv").write_text(ACME)
    for name in ("first", "second", "first"):
        command("enqueue", "leads.csv", "--name", name)

    outs = {name: Run(rig.store, name).options().out.name for name in ("first", "second")}
    assert outs == {"first": "leads.qualified.csv", "second": "leads.second.qualified.csv"}


@pytest.mark.parametrize("sample", [None, 1200])
def test_resume_finishes_a_list_that_was_half_enqueued(rig, command, monkeypatch, sample):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patched.setattr(intake, "admit", interrupt)
        rig.enqueue(*(f"firm{n}.example" for n in range(1500)), order={"sample": sample})
    Path("leads.csv").unlink()
    command("resume")

    assert (rig.run.status().loading, rig.run.status().queued) == (False, sample or 1500)


def test_after_the_folder_is_renamed_the_advice_can_be_followed(shell, world):
    world.web.sites[ACME] = acme()
    Path("old").mkdir()
    shell("enqueue", shell.write_list([ACME], "old/leads.csv"))
    Path("old").rename("new")

    assert "--out" in shell("resume", code=2)
    shell("resume", "--out", "new/done.csv")
    assert read_csv(Path("new/done.csv"))[0]["lf_segment"] == "fit"


def test_a_stored_suppression_list_can_be_cleared(command):
    Path("leads.csv").write_text(f"{ACME}\nb.example")
    Path("customers.csv").write_text(ACME)
    totals = []
    for options in (["--suppress", "customers.csv"], [], ["--no-suppress"], []):
        command("enqueue", "leads.csv", *options)
        totals.append(command("status", "--json")["total"])

    assert totals == [1, 1, 2, 2]


def test_check_holds_to_an_override_made_under_the_same_icp(shell, world):
    world.web.sites[ACME] = acme()
    shell("enqueue", shell.write_list([ACME]))
    shell("override", ACME, "not_fit", "--comment", "A competitor")
    note = json.loads(shell("check", ACME))

    assert (note["segment"], note["machine_segment"]) == ("not_fit", "fit")
    assert note["override"]["comment"] == "A competitor"


def test_a_sample_whose_first_lease_was_lost_has_an_estimate(rig, command):
    rig.enqueue(*rig.firms(3), order={"sample": 1})
    (domain,) = rig.run.domains()
    claim(rig.store, rig.job(domain), 30)
    rig.lapse(domain)
    rig.drain()

    assert "Cost of the other 2" in command("status")


def test_a_workbook_that_does_not_fit_the_disk_is_an_error_with_a_fix(rig, command, monkeypatch):
    def disk_is_full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    rig.judge()
    monkeypatch.setattr("xlsxwriter.workbook.Workbook._store_workbook", disk_is_full)

    assert "No space left on device. The results are safe" in command(
        "export", "--out", "out.xlsx", code=1
    )
    assert list(Path().glob("*.xlsx")) == []


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_list_whose_name_is_not_utf_8_is_judged(shell, world, suffix):
    world.web.sites[ACME] = acme()
    name = os.fsdecode(b"m\xfcller")
    Path(f"{name}.{suffix}").write_bytes(workbook([[ACME]]) if suffix == "xlsx" else ACME.encode())

    for _ in range(2):
        assert "1 fit" in shell("run", f"{name}.{suffix}")
    assert Path(f"{name}.qualified.{suffix}").exists()
