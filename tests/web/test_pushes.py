"""Tests the page that lists every push, and undoes one without its run."""

import pytest
from playwright.sync_api import expect

from leadfleet.ledger.runs.deletion import delete_run
from tests.crm.steps import SEGMENT, decided, define_ours, hurry, settings_for
from tests.shell import origin
from tests.standins.portal import Portal
from tests.web.steps import go_to, press, shows


@pytest.fixture
def portal(monkeypatch):
    hurry(monkeypatch)
    with define_ours(Portal()) as portal:
        for name, value in settings_for(portal).items():
            monkeypatch.setenv(name, value)
        yield portal


@pytest.fixture
def run_url(rig, portal, command, review):
    """Push a run of one company, and give the run's address on the page."""
    decided(rig, portal, 1)
    command("push", "hubspot", "--apply", "--yes")
    return review(rig.run, hubspot_url=portal.url, hubspot_token=portal.TOKEN)


def test_a_deleted_runs_push_is_undone_from_the_list_of_runs(tab, rig, portal, run_url):
    delete_run(rig.run)
    tab.goto(origin(run_url))
    go_to(tab, "All pushes to the CRM")
    shows(tab, "from leads (a deleted run)")
    press(tab, "Undo…")
    shows(tab, "1 company to restore")
    press(tab, "Restore them in HubSpot")
    shows(tab, "Restored and checked: 1 company")
    go_to(tab, "Back to the pushes")

    shows(tab, "Undone")
    assert portal.writes[-1][1][SEGMENT] == ""


def test_a_new_run_does_not_show_the_pushes_of_a_deleted_one(tab, rig, run_url):
    delete_run(rig.run)
    rig.enqueue("other.example")
    tab.goto(f"{run_url}/crm")

    shows(tab, "Preview for HubSpot")
    expect(tab.get_by_text("Earlier pushes")).to_have_count(0)


def test_there_is_no_link_before_the_first_push(tab, review):
    tab.goto(origin(review(None)))

    shows(tab, "No runs yet")
    expect(tab.get_by_role("link", name="All pushes")).to_have_count(0)


def test_the_form_for_a_push_starts_with_the_options_of_the_last(tab, run_url):
    tab.goto(f"{run_url}/crm")
    tab.get_by_label("Change at most").fill("5")
    tab.get_by_label("match on the website").check()
    tab.locator("[name=property]").first.check()
    press(tab, "Preview for HubSpot")
    go_to(tab, "Cancel")

    expect(tab.get_by_label("Change at most")).to_have_value("5")
    expect(tab.get_by_label("match on the website")).to_be_checked()
    expect(tab.locator("[name=property]:checked")).to_have_count(1)
