"""A renamed run keeps all that it had, and answers to each of its names."""

import pytest

import leadfleet
from leadfleet.app.crm import pushing
from leadfleet.app.runs import watching
from leadfleet.app.runs.renaming import rename
from leadfleet.config.icp_file import example_text
from leadfleet.errors import BadInput, Conflict
from leadfleet.ledger.runs.catalog import all_runs
from leadfleet.ledger.runs.watches import watched_runs
from tests.crm.steps import decided, define_ours, hurry, settings_for
from tests.rig import ACME, NICE, acme
from tests.shell import Api
from tests.standins.portal import Portal

NEW = "Q1 Süd"


def test_commands_know_it_by_either_name(rig, command):
    rig.judge()
    rename(rig.app, "leads", NEW)

    statuses = [command("status", name, "--json") for name in (NEW, "leads")]
    assert [(status["name"], status["done"]) for status in statuses] == [(NEW, 1)] * 2


def test_python_knows_it_by_its_new_name(rig, command):
    rig.judge()
    rename(rig.app, "leads", NEW)

    with leadfleet.Client() as client:
        assert client.run(NEW).status().done == 1


def test_a_program_that_adds_leads_under_the_old_name_goes_on_working(rig, review):
    api = Api(review(None, api_token=Api.TOKEN))
    api.post("/runs", 201, name="inbound")
    rename(rig.app, "inbound", NEW)
    api.post("/runs/inbound/leads", 202, leads=[ACME])
    api.post(f"/runs/{NEW}/leads", 202, leads=["other.example"])

    assert api.get(f"/runs/{NEW}")["total"] == 2


def test_work_in_progress_goes_on(rig):
    rig.web.sites[ACME] = acme()
    rig.enqueue(ACME)
    rename(rig.app, "leads", NEW)
    status = rig.drain()

    assert (status.name, status.done) == (NEW, 1)


def test_its_file_goes_on_with_it_under_the_new_name(rig):
    rig.judge(icp=example_text())
    rename(rig.app, "leads", NEW)
    rig.enqueue(ACME, icp=example_text() + NICE)

    assert [(run.name, len(run.version_ids())) for run in all_runs(rig.store)] == [(NEW, 2)]


def test_another_folders_file_of_the_old_name_gets_a_run_of_its_own(rig):
    rig.enqueue(ACME)
    rename(rig.app, "leads", NEW)
    rig.folder /= "other"
    rig.folder.mkdir()
    rig.enqueue("other.example")

    assert {run.name for run in all_runs(rig.store)} == {NEW, "leads-2"}


def test_its_pushes_stay_its_own(rig, command, monkeypatch):
    hurry(monkeypatch)
    with define_ours(Portal()) as portal:
        for name, value in settings_for(portal).items():
            monkeypatch.setenv(name, value)
        decided(rig, portal, 1)
        command("push", "hubspot", "--apply", "--yes")
    rename(rig.app, "leads", NEW)

    (summary,) = pushing.summaries(rig.app, NEW)
    assert (summary.push.run, summary.is_run_deleted) == (NEW, False)


@pytest.mark.parametrize(("name", "says"), [(NEW, "already"), ("first", "was once named")])
def test_a_name_that_leads_to_another_run_is_refused(rig, name, says):
    rig.enqueue(ACME, name="first")
    rename(rig.app, "first", NEW)
    rig.enqueue(ACME, name="second")

    with pytest.raises(Conflict, match=says):
        rename(rig.app, "second", name)


def test_an_empty_name_is_refused(rig):
    rig.enqueue(ACME)

    with pytest.raises(BadInput, match="1 to 255"):
        rename(rig.app, "leads", "  ")


def test_it_can_take_its_old_name_back(rig):
    rig.enqueue(ACME)
    rename(rig.app, "leads", NEW)
    rename(rig.app, NEW, "leads")

    assert [run.name for run in all_runs(rig.store)] == ["leads"]


def test_deleting_it_frees_all_its_names(rig, command):
    rig.enqueue(ACME)
    rename(rig.app, "leads", NEW)
    command("delete", NEW)

    assert not rig.store.command("EXISTS", "lf:run_names")


def test_its_schedule_stays_its_own(rig):
    rig.judge()
    watching.watch(rig.app, "leads")
    rename(rig.app, "leads", NEW)

    assert [run.name for run in watched_runs(rig.store)] == [NEW]
