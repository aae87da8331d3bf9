"""Tests the whole job in Chromium, with no terminal."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from leadfleet.config.icp_file import EXAMPLES, example, example_text, load_icp
from leadfleet.errors import Conflict
from leadfleet.sandbox.templates import sales_only
from tests.crm.steps import SEGMENT, decided, define_ours, hurry, queue, settings_for
from tests.rig import ACME, NICE, PITCH, acme, agency, hold_the_model
from tests.shell import printed_url, read_csv
from tests.standins.portal import Portal
from tests.web.steps import download, go_to, names, press, settle, shows


def test_from_an_empty_page_to_a_file_of_fits_with_flower_following(new_tab, shell, world):
    sites = {f"{name}.example": acme() for name in "abcd"} | {"e.example": sales_only("E", PITCH)}
    world.web.sites |= sites
    rows = [f"Firm {d[0]},{d},{9 if d[0] == 'd' else 90}" for d in sites]
    rows += ["Late,late.example,60", "Firm a UK,www.a.example,90", "Birch,,"]
    Path("q1.csv").write_text("\n".join(("Company,Website,Staff", *rows)))
    server = shell.start("app", BROWSER="true", LEADFLEET_MAX_ATTEMPTS="2")
    tab = new_tab(is_signed_in=False)
    tab.goto(printed_url(server))

    go_to(tab, "New run")
    tab.locator("#file").set_input_files("q1.csv")
    expect(tab.locator("dd.figure")).to_have_text(["8", "6", "1", "1"])
    press(tab, "Add a rule on a column")
    press(tab, "Try a sample")
    shows(tab, "Fill this in, or remove it.")
    tab.locator("#q3-column").select_option("Staff")
    tab.get_by_label("At least").fill("50")
    tab.get_by_label("Companies to try").fill("2")
    press(tab, "Try a sample")
    shows(tab, "The other 4 companies are still to be judged")
    expect(tab.locator("h1")).to_have_text("q1 Sample done")
    assert download(tab, "Download CSV").name == "q1.sample.csv"

    with tab.context.expect_page() as opened:
        tab.get_by_role("link", name="Watch in Flower").click()
    flower = opened.value
    shows(flower, "A sample of 2 from 6")
    arrived, release = hold_the_model(world)
    press(tab, "Judge the rest")
    assert arrived.wait(60)
    shows(flower, re.compile(r"[2-5] of 6.*\$"))
    assert download(tab, "Download CSV").name == "q1.partial.csv"
    release.set()
    expect(tab.locator("h1")).to_have_text("q1 Finished")

    shows(flower, "6 of 6")
    tasks = flower.locator("#tasks-table tbody tr")
    expect(tasks.filter(has_text="late.example").filter(has_text="FAILURE")).to_have_count(1)
    expect(tasks.filter(has_text="late.example").filter(has_text="RETRY")).to_have_count(1)
    flower.get_by_role("searchbox").press_sequentially("fit\n")
    expect(tasks).to_have_count(3)
    go_to(flower, "Open it in leadfleet")
    expect(flower.locator("h1")).to_have_text("q1 Finished")

    world.web.sites["late.example"] = acme()
    tab.get_by_role("button", name="Try again").dblclick()
    shows(tab, "Tried 1 again: 1 could be read this time")
    go_to(tab, "Companies")
    expect(tab.locator("#row-d\\.example")).to_contain_text('Ruled out by: "Staff" is 9')
    go_to(tab, re.compile("^Fit 4"))
    go_to(tab, "Staff")
    expect(names(tab)).to_have_text(["Late", "Firm a", "Firm b", "Firm c"])
    tab.get_by_text("Download these 4").click()
    fits = download(tab, "CSV")
    assert fits.name == "q1.fit.csv"
    assert [row["Company"] for row in read_csv(fits)] == names(tab).all_inner_texts()
    assert CalamineWorkbook.from_path(download(tab, "For Excel")).sheet_names == ["Leads", "ICP"]

    go_to(tab, "Companies")
    go_to(tab, "Skipped and duplicate rows")
    expect(tab.locator("tbody tr")).to_contain_text(["An earlier row", "no website"])
    assert len(world.api.calls) == 5


def test_an_icp_changed_on_the_page_takes_effect_without_overwriting_its_file(tab, rig, review):
    rig.web.sites |= {ACME: acme(), "studio.example": agency()}
    rig.enqueue(*rig.web.sites, icp=example_text())
    rig.drain()
    tab.goto(f"{review(rig.run)}/icp")
    press(tab, "Add a question")
    tab.locator("#q3-question").fill("Is it an agency?")
    tab.locator("#q3-kind").select_option("disqualifier")
    press(tab, "See what it would cost")
    expect(tab.locator("#cost li")).to_have_text(["Is it an agency?"])
    press(tab, "Judge again")
    rig.drain()
    shows(tab, "1 of 2 companies changed segment")
    expect(tab.locator(".flip")).to_contain_text("We are a done-for-you studio.")

    rig.web.sites["studio.example"] = acme()
    tab.get_by_label("Days", exact=True).fill("0")
    press(tab, "Refresh")
    rig.drain()
    expect(tab.locator(".flip .badge")).to_have_text(["Not a fit", "Fit"])

    go_to(tab, "ICP")
    changed = load_icp(download(tab, "Download the saved ICP"))
    assert Path("icp.toml").read_text() == example_text()
    rig.enqueue(*rig.web.sites)
    assert (rig.run.version().icp, len(changed.criteria)) == (changed, 4)
    with pytest.raises(Conflict, match="has been changed too"):
        rig.enqueue(*rig.web.sites, icp=example_text() + NICE)


def test_every_step_of_a_partly_refused_push_can_be_undone_on_the_page(
    tab, rig, review, monkeypatch
):
    with define_ours(Portal()) as portal:
        hurry(monkeypatch)
        taken, refused = decided(rig, portal, 2)
        portal.refuse(refused)
        given = {k[10:].lower(): value for k, value in settings_for(portal).items()}
        tab.goto(f"{review(rig.run, **given)}/crm")
        press(tab, "Preview for HubSpot")
        shows(tab, "2 companies to change")
        assert portal.writes == []
        press(tab, "Write them to HubSpot")
        shows(tab, "Refused by the CRM: 1")
        assert [company for company, _ in portal.writes] == [taken]

        go_to(tab, "To review")
        tab.keyboard.press("n")
        shows(tab, "Nothing so far")
        tab.keyboard.press("z")
        expect(tab.locator("#flag")).to_have_text(
            "HubSpot refused it: A validation rule refused the value."
        )
        assert (queue(rig), rig.entry("firm001.example").final_segment) == (
            ["firm001.example"],
            "fit",
        )

        go_to(tab, "CRM")
        press(tab, "Undo…")
        press(tab, "Restore them in HubSpot")
        shows(tab, "Restored and checked: 1 company")
        assert portal.writes[-1][1][SEGMENT] == ""


def test_edits_are_taken_from_a_downloaded_file(tab, rig, review):
    rig.judge()
    tab.goto(f"{review(rig.run)}/domains")
    tab.get_by_text("Download these 1").click()
    file = download(tab, "CSV")
    file.write_bytes(file.read_bytes().replace(b",fit,", b",not_fit,"))
    go_to(tab, "Take edits from a file")
    tab.locator("#file").set_input_files(file)
    shows(tab, "1 to take")
    settle(tab)
    assert rig.entry().override is None
    press(tab, "Take them")

    assert rig.entry().final_segment == "not_fit"


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_icp_comes_through_the_form_unchanged(tab, rig, review, name):
    icp = example(name)
    columns = [rule.column for rule in icp.rules]
    rig.enqueue(text=",".join(["Website", *columns]) + f"\n{ACME}", icp=example_text(name))
    tab.goto(f"{review(rig.run)}/icp")
    press(tab, "See what it would cost")

    expect(tab.locator("[name=previewed]")).to_have_value(re.compile(f"^{icp.digest} "))
