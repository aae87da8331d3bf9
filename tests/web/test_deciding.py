"""A key acts on the company on screen or on none, however slow the server, and Z is exact."""

import pytest
from playwright.sync_api import expect

from tests.rig import decide, note
from tests.web.steps import names, press, settle, shows


@pytest.fixture
def waiting(tab, rig, review):
    """Set up three companies that need review, with the first on screen."""
    domains = rig.firms(3)
    rig.api.always = note(b2b_saas=("met", "Words that are nowhere."))
    rig.enqueue(*domains)
    rig.drain()
    tab.goto(f"{review(rig.run)}/queue")
    return domains


@pytest.fixture
def decisions(rig, waiting):
    def made():
        overrides = (entry.override for entry in rig.run.entries(waiting))
        return [it and f"{it.segment} {it.comment}".strip() for it in overrides]

    return made


def is_at(tab, domain):
    expect(tab.locator(".heading p")).to_contain_text(domain)
    settle(tab)


def test_keys_and_clicks_that_outrun_the_server_decide_no_other_company(
    tab, waiting, decisions, slow_server
):
    first, second, third = waiting
    with slow_server():
        tab.keyboard.type("jf")
    is_at(tab, second)
    assert decisions() == [None] * 3

    with tab.expect_response("**/undo"), slow_server():
        tab.keyboard.type("nz")
    is_at(tab, second)
    assert decisions() == [None] * 3

    tab.keyboard.press("f")
    is_at(tab, third)
    button = tab.get_by_role("button", name="Unknown")
    button.click()
    is_at(tab, first)
    button.dispatch_event("click", {"detail": 2})  # a double click's second, on the next company
    settle(tab)
    assert decisions() == [None, "fit", "unknown"]


def test_z_takes_back_each_step_in_turn_wherever_one_has_gone_since(tab, waiting, decisions):
    first, second, third = waiting
    tab.keyboard.type("cKnown\nn")
    is_at(tab, second)
    tab.goto(tab.url.partition("/queue")[0] + f"/domains/{first}")
    tab.get_by_label("Comment").fill("Known, and since won")
    tab.keyboard.press("Enter")
    shows(tab, "“Known, and since won”")
    tab.keyboard.press("f")
    expect(tab.locator("h1 .badge")).to_have_text("Fit")
    with tab.expect_navigation():
        tab.get_by_role("link", name="To review").click()
    tab.keyboard.press("j")
    is_at(tab, third)
    with tab.expect_event("load"):
        tab.go_back()
    is_at(tab, second)

    for restored in ("not_fit Known, and since won", "not_fit Known", None):
        tab.keyboard.press("z")
        is_at(tab, first)
        assert decisions() == [restored, None, None]


def test_a_second_reviewer_is_warned_without_losing_what_they_typed(
    tab, new_tab, waiting, decisions
):
    other = new_tab()
    other.goto(tab.url.replace("/queue", f"/domains/{waiting[0]}"))
    tab.keyboard.type("cOurs already\nn")
    settle(tab)
    other.keyboard.type("cLooks good\nf")

    expect(other.locator("#overtaken")).to_contain_text("Ours already")
    expect(other.get_by_label("Comment")).to_have_value("Looks good")
    expect(other.locator("#save")).to_have_count(0)
    other.keyboard.type("c!\n")
    assert decisions() == ["not_fit Ours already", None, None]

    other.keyboard.press("f")
    expect(other.locator("h1 .badge")).to_have_text("Fit")
    assert decisions() == ["fit Looks good!", None, None]


def test_the_queue_goes_on_after_a_conflict_and_a_click_insists(tab, rig, waiting, decisions):
    first, second, third = waiting
    decide(rig.run, first, "not_fit", "Ours already")
    tab.keyboard.type("cLooks good\nf")
    expect(tab.locator("#overtaken")).to_contain_text("Ours already")
    expect(tab.locator(".heading p")).to_contain_text(second)
    expect(tab.get_by_label("Comment")).to_have_value("")

    press(tab, "Mark it Fit anyway")
    tab.keyboard.press("u")
    is_at(tab, third)
    assert decisions() == ["fit Looks good", "unknown", None]


def test_a_decision_on_many_companies_is_undone_as_one(tab, waiting, decisions):
    tab.goto(tab.url.replace("/queue", "/domains"))
    tab.get_by_label("All on this page").check()
    tab.locator(f'[id="row-{waiting[1]}"] input').uncheck()
    tab.get_by_label("Comment").fill("Resellers")
    press(tab, "Not a fit")
    assert decisions() == ["not_fit Resellers", None, "not_fit Resellers"]

    tab.keyboard.press("z")
    expect(tab.locator("#undo")).to_have_count(0)
    assert decisions() == [None] * 3


def test_z_after_a_key_that_did_nothing_does_nothing(tab, waiting, decisions, slow_server):
    _, second, third = waiting
    tab.keyboard.press("n")
    is_at(tab, second)
    with slow_server():
        tab.keyboard.type("jfz")
    is_at(tab, third)

    shows(tab, "so that did nothing")
    assert decisions() == ["not_fit", None, None]


def test_what_follows_a_comment_is_not_lost_to_its_saving(tab, waiting, decisions, slow_server):
    first, second, _ = waiting
    tab.keyboard.press("n")
    is_at(tab, second)

    tab.goto(tab.url.partition("/queue")[0] + f"/domains/{first}")
    with slow_server():
        tab.get_by_label("Comment").fill("Unsure")
        tab.keyboard.type("\nu")
    expect(tab.locator("h1 .badge")).to_have_text("Unknown")
    tab.get_by_label("Comment").fill("Ask Sam")
    tab.get_by_role("link", name="Companies").click(delay=100)
    expect(tab.locator("h1")).to_have_text("Companies")
    assert decisions()[0] == "unknown Ask Sam"


def test_a_comment_begun_after_a_skip_is_for_the_next_company(tab, waiting, decisions, slow_server):
    with slow_server():
        tab.keyboard.type("jcnot f")
    is_at(tab, waiting[1])
    tab.keyboard.type("or us\nn")
    is_at(tab, waiting[2])
    assert decisions() == [None, "not_fit not for us", None]

    tab.keyboard.press("k")
    is_at(tab, waiting[0])
    expect(tab.get_by_label("Comment")).to_have_value("")


def test_a_comment_begun_after_a_decision_is_for_the_company_that_comes_up(
    tab, waiting, decisions, slow_server
):
    _, second, third = waiting
    with slow_server():
        tab.keyboard.type("fcfun, and")
    tab.keyboard.type(" not for us\n")
    is_at(tab, second)
    tab.keyboard.press("n")
    is_at(tab, third)
    assert decisions() == ["fit", "not_fit fun, and not for us", None]

    with tab.expect_response("**/queue?*"), slow_server():
        tab.keyboard.type("fca")
    tab.keyboard.type("mazing\n")  # its Z must not undo, though the queue is now empty
    shows(tab, "this comment was not saved: “amazing”")

    tab.goto(tab.url.partition("/queue")[0] + f"/domains/{third}")
    with slow_server():
        tab.keyboard.type("ucOn second thoughts\n")
    expect(tab.locator("#decided")).to_contain_text("On second thoughts")
    assert decisions()[2] == "unknown On second thoughts"


def test_z_gives_back_the_comment_of_the_decision_that_it_undoes(tab, waiting, decisions):
    tab.keyboard.type("cA reseller\nf")
    is_at(tab, waiting[1])
    tab.keyboard.press("z")
    is_at(tab, waiting[0])
    assert tab.get_by_label("Comment").input_value() == "A reseller"


def test_every_fast_press_of_z_undoes_a_step_or_says_why_not(tab, waiting, decisions, slow_server):
    for following in waiting[1:]:
        tab.keyboard.press("n")
        is_at(tab, following)
    with slow_server():
        tab.keyboard.type("nzzzz")

    shows(tab, "There is nothing more to undo.")
    assert decisions() == [None] * 3


def test_z_goes_on_to_the_step_before_one_that_was_refused(tab, rig, waiting, decisions):
    first, second, _ = waiting
    for following in waiting[1:]:
        tab.keyboard.press("n")
        is_at(tab, following)
    decide(rig.run, second, "fit")
    tab.keyboard.press("z")
    shows(tab, f"Someone else has decided {second}")
    settle(tab)

    tab.keyboard.press("z")
    is_at(tab, first)
    assert decisions() == [None, "fit", None]


def test_ticks_and_their_comment_outlast_a_look_at_a_company(tab, waiting, decisions):
    tab.goto(tab.url.replace("/queue", "/domains"))
    tab.get_by_label("All on this page").check()
    tab.locator(f'[id="row-{waiting[1]}"] input').uncheck()
    tab.get_by_label("Comment").fill("Resellers")
    with tab.expect_navigation():
        names(tab).first.click()
    tab.go_back()

    expect(tab.locator("tbody :checked")).to_have_count(2)
    press(tab, "Not a fit")
    assert decisions() == ["not_fit Resellers", None, "not_fit Resellers"]
    expect(tab.locator("tbody :checked")).to_have_count(0)
