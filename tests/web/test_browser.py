"""Tests what the page shows in Chromium, and to whom."""

import re
from decimal import Decimal

from playwright.sync_api import expect

from leadfleet.config.icp_file import example_text
from leadfleet.ledger.runs import run_state
from leadfleet.records.status import Pause
from leadfleet.sandbox.loopback_server import Handler, Reply, Server
from leadfleet.sandbox.messages import call
from leadfleet.sandbox.templates import self_serve
from tests.rig import ACME, AGENCY, PITCH, acme, agency, note
from tests.shell import signed_in
from tests.web.steps import go_to, names, press, shows

SCRIPT = "<script>document.title='ran'</script>"


def test_the_evidence_that_ruled_a_company_out_can_be_read_on_a_phone(tab, rig, review):
    rig.web.sites |= {ACME: acme(), "studio.example": agency()}
    rig.enqueue(*rig.web.sites, icp=example_text() + AGENCY)
    rig.drain()
    tab.set_viewport_size({"width": 390, "height": 800})
    tab.goto(f"{review(rig.run)}/domains")
    for part in ("td.num >> nth=0", "small.ruling"):
        tab.locator(part).scroll_into_view_if_needed()
        expect(tab.locator(part)).to_be_in_viewport(ratio=0.99)
    assert tab.evaluate("document.querySelector('.flush').scrollLeft") == 0

    names(tab).last.click()
    expect(tab.locator(".ruling")).to_contain_text("A disqualifier rules it out")
    expect(tab.get_by_role("button", name="Not a fit")).to_be_in_viewport()
    expect(tab.locator("blockquote mark")).to_contain_text([PITCH, "$19 per month"])
    expect(tab.locator("blockquote").nth(2)).to_contain_text("Cancel at any time.")
    tab.get_by_text("Audit trail").click()
    shows(tab, "stop reason tool_use")


def test_search_finds_the_lists_own_names_however_they_are_typed(tab, rig, review):
    long_name = "株式会社" + "東京" * 30 + "商事"
    rig.enqueue(
        text=f"Company,Website\nMüller,a.example\nO’Reilly,b.example\nMüller UK,a.example\n{long_name},c.example\nLesen,bücher.example"
    )
    tab.goto(f"{review(rig.run)}/domains")
    typed = {"muller uk": "Müller", "O'Reilly": "O’Reilly", "商事": long_name, "bücher": "Lesen"}
    for text, name in typed.items():
        with tab.expect_navigation():
            tab.get_by_role("searchbox").fill(text)
            tab.keyboard.press("Enter")
        expect(names(tab)).to_have_text([name])
    shows(tab, "bücher.example")

    tab.go_back()
    expect(tab.get_by_role("searchbox")).to_have_value("商事")


def test_open_pages_follow_a_run_without_taking_the_focus(tab, rig, review):
    first, second = rig.firms(2)
    rig.api.always = note(b2b_saas=("met", "Words that are nowhere."))
    rig.enqueue(first, second)
    tab.goto(f"{review(rig.run)}/queue")
    shows(tab, "Nothing so far")
    rig.runner().handle(rig.job(first))
    shows(tab, "1 now needs you")

    go_to(tab, "Overview")
    expect(tab.locator("h1")).to_have_text("leads Stopped")
    tab.get_by_role("link", name="Download CSV").focus()
    rig.runner().handle(rig.job(second))
    expect(tab.locator(".figure").first).to_have_text("2 of 2")
    expect(tab.get_by_role("link", name="Download CSV")).to_be_focused()


def test_an_update_keeps_an_open_form_with_its_text_and_caret(tab, rig, review):
    first, second = rig.firms(2)
    rig.enqueue(first, second)
    tab.goto(review(rig.run))
    tab.get_by_text("Raise the budget").click()
    box = tab.get_by_label("To, $")
    box.fill("47")
    tab.keyboard.press("ArrowLeft")

    rig.runner().handle(rig.job(first))
    expect(tab.locator(".figure").first).to_have_text("1 of 2")
    tab.keyboard.type(".")

    expect(box).to_be_visible()
    expect(box).to_have_value("4.7")


def test_an_update_keeps_a_comment_and_an_open_audit_trail(tab, rig, review):
    (domain,) = rig.firms(1)
    rig.enqueue(domain)
    tab.goto(f"{review(rig.run)}/domains/{domain}")
    tab.get_by_label("Comment").fill("Met them in May")
    tab.get_by_text("Audit trail").click()

    rig.drain()
    expect(tab.locator(".verdict").first).to_be_visible()

    expect(tab.get_by_label("Comment")).to_have_value("Met them in May")
    expect(tab.locator("details[open]")).to_have_count(1)


def test_the_budget_forms_accept_only_a_sufficient_raise(tab, rig, review):
    rig.enqueue(*rig.firms(2), order={"budget": Decimal(0)})
    assert rig.drain().pause == "budget"
    url = review(rig.run)
    tab.goto(url)
    tab.get_by_label("Total budget").fill("0.001")
    press(tab, "Resume")
    shows(tab, "Make it at least $0.0024")
    tab.get_by_label("Total budget").fill("2.5")
    press(tab, "Resume")
    stale = tab.request.post(
        f"{url}/resume", form={"budget": "0.02"}, headers={"Sec-Fetch-Site": "same-origin"}
    )

    assert (stale.status, rig.run.budget(), rig.run.status().state) == (409, 2_500_000, "running")

    tab.get_by_text("Raise the budget").click()
    tab.get_by_label("To, $").fill("4")
    press(tab, "Raise")
    assert rig.run.budget() == 4_000_000


def test_saving_an_icp_resumes_a_paused_run_only_at_the_budget_meant(tab, rig, review):
    rig.enqueue(*rig.firms(2))
    run_state.pause(rig.run, Pause.USER)
    tab.goto(f"{review(rig.run)}/icp")
    press(tab, "See what it would cost")
    expect(tab.locator("#cost")).to_contain_text(
        re.compile(r"to \$0.*2 companies to go", re.DOTALL)
    )

    run_state.set_budget(rig.run, 50_000_000)
    press(tab, "Save and go on")
    expect(tab.get_by_label("Total budget")).to_have_value("50.00")
    tab.get_by_label("Total budget").fill("0.5")
    tab.get_by_label("Name of the ICP").fill("Renamed")
    press(tab, "Save and go on")
    assert rig.run.status().state == "paused"
    press(tab, "Save and go on")
    assert (rig.run.budget(), rig.run.status().state) == (500_000, "running")


def test_a_budget_that_was_typed_outlasts_its_forms_absence(tab, rig, review):
    rig.enqueue(*rig.firms(4), order={"sample": 2})
    rig.drain()
    tab.goto(review(rig.run))
    tab.get_by_label("Total budget").fill("0.30")
    rig.refresh(max_age=0)
    expect(tab.locator("#sample")).to_have_count(0)
    rig.drain()

    expect(tab.get_by_label("Total budget")).to_have_value("0.30")


def test_only_the_printed_address_signs_in_and_a_bookmark_outlasts_a_restart(new_tab, rig, review):
    rig.enqueue(ACME)
    tab, url = new_tab(is_signed_in=False), review(rig.run)
    assert [tab.goto(url + end).status for end in ("", "?token=guess", "/domains")] == [401] * 3

    tab.goto(f"{url}?token={signed_in()['Authorization'].split()[1]}")
    assert tab.url == url
    assert tab.goto(review(rig.run)).status == 200


def test_text_from_lists_sites_the_model_and_people_stays_text(tab, rig, review):
    breakout = '"><img src=x onerror=alert(1)>'
    rig.web.sites[ACME] = self_serve(SCRIPT, f"{PITCH} {SCRIPT}", "$19 per month")
    claims = [
        {
            "id": "b2b_saas",
            "verdict": "met",
            "why": breakout,
            "quote": f"{PITCH} {SCRIPT}",
            "url": "javascript:alert(1)",
        }
    ]
    rig.api.always = call(
        "write_note", company=SCRIPT, criteria=claims, summary=breakout, next_action=SCRIPT
    )
    rig.enqueue(text=f"Website,{SCRIPT}\n{ACME},{SCRIPT}", order={"name": SCRIPT})
    rig.drain()
    url = review(rig.run)

    def only_text(path):
        tab.goto(path)
        assert SCRIPT in tab.locator("body").inner_text()
        assert tab.locator("body script, main img, [onerror], [href^=javascript]").count() == 0
        assert tab.title() != "ran"

    for path in (
        url.partition("runs/")[0],
        url,
        f"{url}/domains",
        f"{url}/domains?q={breakout}",
        f"{url}/queue",
    ):
        only_text(path)
    tab.get_by_label("Comment").fill(breakout)
    tab.get_by_role("button", name="Unknown").click()
    expect(tab.get_by_text("Nothing needs you")).to_be_visible()
    only_text(f"{url}/domains/{ACME}")
    expect(tab.locator("h1 bdi")).to_have_text(SCRIPT)
    expect(tab.locator("dd").last).to_have_text(SCRIPT)
    expect(tab.get_by_label("Comment")).to_have_value(breakout)


class OtherSite(Handler):
    def do_GET(self):
        self.answer(Reply("<title>Another site</title><body></body>"))


def test_another_site_in_the_same_browser_can_neither_read_nor_frame_nor_post(tab, rig, review):
    rig.enqueue(ACME)
    url = review(rig.run)
    with Server(OtherSite) as other:
        tab.goto(other.url)
        read = tab.evaluate("url => fetch(url).then(r => r.text(), () => 'refused')", url)
        tab.evaluate(
            "url => fetch(url + '/pause', {method: 'POST', mode: 'no-cors'}).catch(() => 0)", url
        )
        tab.set_content(
            f'<iframe src="{url}"></iframe><form method="post" action="{url}/pause"><button>Go</button></form>'
        )
        framed = tab.frames[1].content()
        tab.get_by_role("button").click()
        expect(tab.get_by_text("Another site may not use this page")).to_be_visible()

    assert (read, "Download" in framed, rig.run.status().state) == ("refused", False, "running")


def test_the_watch_is_turned_off_by_its_button(tab, rig, review):
    rig.judge()
    tab.goto(f"{review(rig.run)}/changes")
    press(tab, "Keep watch")
    shows(tab, "It is watched")
    press(tab, "Stop watching")

    assert "It is not watched" in tab.locator("#watch").inner_text()
