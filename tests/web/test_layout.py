"""Tests in Chromium that nothing on the page hides or squeezes something else."""

from playwright.sync_api import expect

from leadfleet.app.results.list_view import choose_columns
from tests.rig import ACME, decide
from tests.web.steps import shows

PHONE = {"width": 390, "height": 800}


def test_on_a_phone_a_decision_shows_and_an_error_leaves_the_tabs_free(tab, rig, review):
    rig.enqueue(ACME)
    decide(rig.run, ACME, "fit")
    tab.set_viewport_size(PHONE)
    tab.goto(f"{review(rig.run)}/domains/{ACME}")
    expect(tab.get_by_text("A person marked it")).to_be_in_viewport(ratio=0.99)

    tab.keyboard.press("z")
    shows(tab, "nothing more to undo")
    tabs, notice = (tab.locator(part).bounding_box() for part in ("#tabs", "#problem"))
    assert notice["y"] >= tabs["y"] + tabs["height"]
    tab.get_by_role("button", name="Close").click()
    expect(tab.locator("#problem")).to_be_hidden()


def test_the_table_has_one_menu_open_and_room_for_notes(tab, rig, review):
    notes = "We met at the fair and may go on in May if all is well"
    rig.judge(text=f"Website,A,B,C,D,E,Notes\n{ACME},{'Manufacturing,' * 5}{notes}")
    choose_columns(rig.app, rig.run.name, [*"ABCDE", "Notes"])
    tab.goto(f"{review(rig.run)}/domains")
    assert tab.get_by_role("cell", name=notes).bounding_box()["width"] > 150
    assert tab.locator(".flush").evaluate("card => card.scrollWidth - card.clientWidth") == 0
    expect(tab.get_by_text(rig.entry().note.summary)).to_be_in_viewport(ratio=0.99)

    for menu in ("The marks", "Columns"):
        tab.locator("summary", has_text=menu).press("Enter")
    expect(tab.locator(".menu[open] summary")).to_have_text(["Columns"])
    tab.locator("h1").click()
    expect(tab.locator(".menu[open]")).to_have_count(0)
