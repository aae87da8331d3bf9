"""Tests in Chromium that a typed ICP is kept until it is used or discarded."""

from pathlib import Path

from playwright.sync_api import expect

from tests.rig import ACME
from tests.shell import origin
from tests.web.steps import go_to, press, settle, shows

QUESTION = "Is it an agency?"


def type_a_question(tab):
    press(tab, "Add a question")
    tab.locator("#q3-question").fill(QUESTION)


def test_a_runs_typed_icp_outlasts_other_tabs_until_it_is_saved(tab, rig, review):
    rig.judge()
    tab.goto(f"{review(rig.run)}/icp")
    type_a_question(tab)
    go_to(tab, "Companies")
    go_to(tab, "ICP")
    expect(tab.locator("#q3-question")).to_have_value(QUESTION)
    shows(tab, "This is your draft")

    press(tab, "See what it would cost")
    press(tab, "Judge again")
    go_to(tab, "ICP")
    settle(tab)
    assert rig.run.version().icp.criteria[3].question == QUESTION
    expect(tab.locator("#draft")).to_be_hidden()


def test_a_new_runs_form_outlasts_back_and_forward_until_it_is_discarded(tab, review):
    Path("q1.csv").write_text(f"Website\n{ACME}")
    tab.goto(f"{origin(review(None))}/new")
    tab.locator("#file").set_input_files("q1.csv")
    type_a_question(tab)
    tab.get_by_label("Name of the run").fill("Spring")
    with tab.expect_event("load"):
        tab.go_back()
    with tab.expect_event("load"):
        tab.go_forward()
    expect(tab.locator("#q3-question")).to_have_value(QUESTION)
    expect(tab.get_by_label("Name of the run")).to_have_value("Spring")

    with tab.expect_event("load"):
        tab.get_by_role("button", name="Discard it").click()
    settle(tab)
    expect(tab.locator("#q3-question")).to_have_count(0)


def test_an_arrow_key_in_the_list_of_icps_replaces_nothing(tab, rig, review):
    rig.enqueue(ACME)
    tab.goto(f"{review(rig.run)}/icp")
    type_a_question(tab)
    tab.get_by_text("Start from something else").click()
    tab.locator("#start").press("ArrowDown")
    settle(tab)
    assert tab.locator("#q3-question").input_value() == QUESTION

    press(tab, "Use it")
    expect(tab.get_by_text(QUESTION)).to_have_count(0)
