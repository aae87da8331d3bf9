"""Tests the Settings page, and the way from the demo to real work."""

import signal
from pathlib import Path

import pytest
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from leadfleet.config import saved_settings
from leadfleet.sandbox.standin import KEY
from tests.rig import ACME, acme, eventually, firms, hold_the_model
from tests.shell import Api, origin, printed_url
from tests.standins.portal import Portal
from tests.web.http import get, post
from tests.web.steps import download, go_to, press, shows


def test_from_the_demo_through_settings_to_a_call_sheet(new_tab, shell, world):
    world.web.sites[ACME] = acme()
    shell.write_list([ACME], "q1.csv")
    server = shell.start("app", BROWSER="true", ANTHROPIC_API_KEY="")
    tab = new_tab(is_signed_in=False)
    tab.goto(printed_url(server))
    press(tab, "Try the demo’s list")
    tab.get_by_label("Companies to try").fill("1")
    press(tab, "Try a sample")
    expect(tab.locator("h1")).to_have_text("demo Sample done")

    go_to(tab, "Settings")
    tab.get_by_label("API key").fill("sk-mistyped")
    tab.keyboard.press("Enter")
    shows(tab, "The API refused the key")
    shows(tab, "This is a demo")
    tab.get_by_label("API key").fill(KEY)
    tab.keyboard.press("Enter")
    shows(tab, "ready for real lists")
    expect(tab.get_by_text("This is a demo")).to_have_count(0)
    go_to(tab, "leadfleet")
    shows(tab, "No runs yet")

    go_to(tab, "New run")
    tab.locator("#file").set_input_files("q1.csv")
    press(tab, "Or judge all 1 now")
    expect(tab.locator("h1")).to_have_text("q1 Finished")
    workbook = CalamineWorkbook.from_path(download(tab, "Download the call sheet"))
    header, cells = workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()
    call = dict(zip(header, cells, strict=True))
    assert (call["company"], call["website"]) == ("Acme", f"https://{ACME}")
    assert call["why_it_fits"]

    # The check and one company reached the user's API, and nothing of the demo's did.
    assert [call.domain for call in world.api.calls] == ["", ACME]
    holders = [p for p in Path().rglob("*") if p.is_file() and KEY.encode() in p.read_bytes()]
    assert holders == [Path("home/settings.json")]


@pytest.fixture
def portal():
    with Portal() as portal:
        yield portal


@pytest.fixture
def run_url(rig, review, portal):
    """Serve a page that only this user has, and give the address of a run on it."""
    rig.judge()
    return review(rig.run, redis_url=None, hubspot_url=portal.url)


def test_a_saved_crm_is_offered_at_once(run_url, portal):
    assert b"Preview for HubSpot" not in get(f"{run_url}/crm").data
    post(f"{origin(run_url)}/settings/hubspot", hubspot_token=portal.TOKEN)

    assert b"Preview for HubSpot" in get(f"{run_url}/crm").data


def test_no_secret_is_sent_back(run_url, portal):
    settings = f"{origin(run_url)}/settings"
    refused = post(f"{settings}/hubspot", hubspot_token="mistyped-token")
    post(f"{settings}/hubspot", hubspot_token=portal.TOKEN)
    shown = (refused.data + get(settings).data).decode()

    assert "refused the token" in shown
    assert [secret for secret in ("mistyped-token", portal.TOKEN, KEY) if secret in shown] == []


def test_the_page_says_what_the_environment_decides(run_url):
    page = get(f"{origin(run_url)}/settings").data.decode()

    assert "<code>ANTHROPIC_API_KEY</code>" in page
    assert "wins over this page" in page
    assert 'name="anthropic_api_key"' not in page


def test_the_page_says_where_the_environment_sends_a_secret(run_url):
    assert b"is sent to <strong>127.0.0.1" in get(f"{origin(run_url)}/settings").data


@pytest.mark.parametrize("headers", [{"Sec-Fetch-Site": "same-site"}, {"Origin": "null"}, {}])
def test_another_site_cannot_save_a_setting(run_url, portal, headers):
    answer = post(f"{origin(run_url)}/settings/hubspot", headers, hubspot_token=portal.TOKEN)

    assert (answer.status, saved_settings.read(Path("home"))) == (403, {})


def test_a_shared_fleets_page_says_where_to_set_them(review):
    page = get(f"{origin(review(None))}/settings").data.decode()

    assert "<code>.env</code>" in page
    assert "<code>LEADFLEET_HUBSPOT_TOKEN</code>" in page
    assert "<input" not in page


def test_workers_that_are_running_take_new_credentials(shell, world):
    first, second = firms(world, 2)
    saved = {"anthropic_api_key": KEY, "anthropic_base_url": world.api.url}
    saved_settings.write(Path("home"), saved)
    del shell.env["ANTHROPIC_API_KEY"]
    api = Api.started_by(shell)
    api.post("/runs", 201, name="inbound")
    api.post("/runs/inbound/leads", 202, leads=[first])
    api.finished("inbound")

    world.api.workspace = "new"  # calls without it are refused from now on
    post(f"{origin(api.url)}/settings/anthropic", anthropic_workspace_id="new")
    api.post("/runs/inbound/leads", 202, leads=[second])

    assert api.finished("inbound")["segments"]["fit"] == 2


def test_ctrl_c_answers_at_once_and_names_the_run_that_will_go_on(shell, world):
    world.web.sites[ACME] = acme()
    arrived, release = hold_the_model(world)
    server = shell.start("app", BROWSER="true", LEADFLEET_API_TOKEN=Api.TOKEN)
    Api(printed_url(server)).post("/runs", 201, name="q1", leads=[ACME], budget=3)
    assert arrived.wait(60)
    server.send_signal(signal.SIGINT)

    eventually(lambda: "leadfleet pause q1" in " ".join(server.output.split()))
    assert "may spend up to $3.00 more" in " ".join(server.output.split())
    assert server.poll() is None
    release.set()
    server.ends_with(0)
