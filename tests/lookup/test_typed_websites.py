"""Websites that a person types, confirms or rules out on the page."""

import html
import re
import threading

import pytest
import urllib3

from leadfleet.app.icps.deciding import Reviewer
from leadfleet.app.runs import correcting, deleting, run_control
from leadfleet.app.runtime.background import Background
from leadfleet.ledger.runs import intake, run_state
from leadfleet.ledger.runs.pending_corrections import PendingCorrections
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.stored_list import StoredList
from leadfleet.producer import corrections
from leadfleet.records.status import Pause
from tests.lookup.steps import OAK, drain, firm, look_up, records
from tests.rig import eventually, workbook
from tests.shell import signed_in
from tests.web.http import OURS, get, post

ELM = "Elm,,elm.example"


def text_of(url):
    return html.unescape(get(url).data.decode())


def send_form(url, path, headers=OURS, **fields):
    """Post the first form for a website that a page has, once it has one."""
    form = eventually(
        lambda: re.search(
            r'name="key" value="(.*?)".*?name="own_domain" value="(.*?)"',
            text_of(url + path),
            re.DOTALL,
        ),
        10,
    )
    return post(f"{url}/website", headers, key=form[1], own_domain=form[2], **fields)


@pytest.fixture(autouse=True)
def _sites(rig):
    rig.web.sites = {"oak.com": firm("Oak", address=""), "timber.example": firm("Timber")}
    rig.web.sites["elm.example"] = firm("Elm")


@pytest.mark.parametrize(
    ("line", "path"), [("Oak Ltd,Leeds,", "/rows"), ("Oak Ltd,Leeds,oak.com", "/domains/oak.com")]
)
def test_a_typed_website_is_judged_and_kept_for_later_lists(rig, review, line, path):
    look_up(rig, line, ELM, find_domains=False)

    answer = send_form(review(rig.run), path, website="https://www.timber.example/")
    drain(rig)

    assert answer.headers["location"].endswith("/domains/timber.example")
    assert rig.run.domains() == {"timber.example", "elm.example"}
    for rows in (
        records(rig),
        look_up(rig, line.replace(" Ltd", ""), ELM, name="later", find_domains=False),
    ):
        found = [rows[0][name] for name in ("lf_domain", "lf_segment", "lf_address_from")]
        assert found == ["timber.example", "fit", "given by a person"]


def test_undo_after_a_change_of_website_does_not_take_back_the_decision_before(rig, review):
    look_up(rig, "Oak Ltd,Leeds,oak.com", ELM, find_domains=False)
    url, me = review(rig.run), Reviewer(rig.app, rig.run.name, "me")
    as_me = OURS | {"Cookie": "leadfleet-reviewer=me"}
    me.decide("earlier", {"oak.com": ""}, "not_fit", "")
    send_form(url, "/domains/oak.com", as_me, website="timber.example")
    assert b"You last gave a row the website" in get(f"{url}/domains", **as_me).data

    assert post(f"{url}/undo", as_me, step=me.latest().id).status == 409
    assert me.latest().id == "earlier"
    # That company is no longer in the run, so it has no page to go back to.
    assert post(f"{url}/undo", as_me, step="earlier").headers["location"].endswith("/domains")


def test_a_row_in_a_list_of_names_does_not_show_its_name_as_an_address(rig, review):
    rig.enqueue(text="Company\nNowhere Brewery", order={"find_domains": True})
    rig.drain()
    url = f"{review(rig.run)}/rows"

    assert eventually(lambda: text_of(url).count(">Nowhere Brewery<")) == 1


def test_a_typed_website_is_not_given_to_a_namesake_in_another_city(rig, review):
    look_up(rig, OAK, ELM, find_domains=False)
    send_form(review(rig.run), "/rows", website="timber.example")

    rows = look_up(rig, "Oak Ltd,York,", ELM, name="later", find_domains=False)

    assert rows[0]["lf_reason"] == "blank"


def test_confirming_a_website_takes_it_out_of_review_and_decides_nothing(rig, review):
    look_up(rig, OAK)
    url = review(rig.run)
    assert "This is the right website" in text_of(f"{url}/queue")

    send_form(url, "/queue", website="oak.com")

    (row,) = records(rig)
    assert (row["lf_needs_review"], row["lf_overridden"], row["lf_segment"]) == (
        False,
        False,
        "fit",
    )


def test_a_website_that_is_ruled_out_is_not_found_again(rig, review):
    look_up(rig, OAK)

    send_form(review(rig.run), "/queue", has_none="true")

    assert rig.run.domains() == set()
    assert look_up(rig, OAK, name="later", fresh=True)[0]["lf_reason"] == "no_website_found"


def test_a_website_can_be_typed_while_its_look_up_waits_and_the_run_stays_paused(rig, review):
    rig.enqueue(text="Company\nOak", order={"find_domains": True})
    run_state.pause(rig.run, Pause.USER)
    (key,) = rig.run.domains()

    send_form(review(rig.run), f"/domains/{key}", website="timber.example")

    assert (rig.run.domains(), rig.run.status().pause) == ({"timber.example"}, Pause.USER)


def test_a_typed_website_does_not_start_the_rest_of_a_stopped_run(rig, review, monkeypatch):
    monkeypatch.setattr(Background, "run_to_completion", lambda _, work: None)
    rig.enqueue(text="Company,Website\nOak Ltd,\nElm,elm.example")

    send_form(review(rig.run, redis_url=None), "/rows", website="timber.example")

    assert (rig.run.status().queued, rig.run.status().pause) == (2, Pause.USER)


def test_what_is_no_website_is_refused_and_changes_nothing(rig, review):
    before = look_up(rig, OAK)

    answer = send_form(review(rig.run), "/queue", website="linkedin.com/company/oak")

    assert (answer.status, records(rig)) == (400, before)


def test_forgetting_a_company_removes_it_from_what_was_typed(rig, review):
    look_up(rig, OAK, ELM, find_domains=False)
    send_form(review(rig.run), "/rows", website="timber.example")

    deleting.forget(rig.app, "timber.example")

    assert look_up(rig, OAK, ELM, name="later", find_domains=False)[0]["lf_reason"] == "blank"


def test_the_set_up_form_offers_sheets_and_look_ups_and_starts_a_run_with_them(rig, review):
    origin = review(None).partition("/runs")[0]
    book = workbook([["Company"], ["Elm"]], [["Company", "City"], ["Oak", "Leeds"], ["Ash", ""]])
    sent = urllib3.PoolManager().request(
        "POST",
        f"{origin}/new",
        fields={"file": ("fair.xlsx", book)},
        headers=signed_in() | OURS,
        redirect=False,
    )
    url = origin + sent.headers["location"]
    page = text_of(url)
    assert all(
        words in page for words in ("Sheet2", "Look their websites up", 'sent their "Company"')
    )
    icp = dict(re.findall(r'<input[^>]* name="([^"]+)" value="([^"]*)"', page))
    icp |= dict(re.findall(r'<textarea[^>]* name="([^"]+)"[^>]*>\n?([^<]*)', page))

    post(url, **icp | {"do": "all", "sheet": "Sheet2", "names": "search", "name": "fair"})

    run = Run(rig.store, "fair")
    assert (run.options().search_web, run.status().total) == (True, 2)


@pytest.fixture
def type_on_a_long_list(rig, monkeypatch):
    """Judge Oak at oak.com, and give a function that only stores another website for it."""
    monkeypatch.setattr(StoredList, "is_one_chunk", lambda _: False)
    look_up(rig, OAK, ELM)
    (key,) = rig.run.stored_list().websites()
    return lambda domain: correcting.set_website(rig.app, rig.run.name, key, "", domain)


def wait_until_applied(rig):
    eventually(lambda: not PendingCorrections(rig.run).count(), 10)


def test_on_a_long_list_the_page_answers_before_the_list_is_planned(
    rig, review, type_on_a_long_list, monkeypatch
):
    url, may_plan, enqueue = review(rig.run), threading.Event(), corrections.enqueue
    monkeypatch.setattr(corrections, "enqueue", lambda plan: may_plan.wait(20) and enqueue(plan))

    send_form(url, "/queue", website="timber.example")

    assert "change of website is saved" in text_of(f"{url}/rows")
    may_plan.set()
    wait_until_applied(rig)
    assert rig.run.domains() == {"timber.example", "elm.example"}
    assert "change of website is saved" not in text_of(f"{url}/rows")


@pytest.mark.parametrize("step", ["drop", "admit", "seal"])
def test_the_next_page_finishes_a_correction_that_was_cut_short(
    rig, review, type_on_a_long_list, monkeypatch, step
):
    type_on_a_long_list("timber.example")
    with monkeypatch.context() as patch:
        patch.delattr(intake, step)
        with pytest.raises(AttributeError):
            corrections.apply_pending(rig.run)

    review(rig.run)

    wait_until_applied(rig)
    drain(rig)
    assert rig.run.domains() == {"timber.example", "elm.example"}
    assert records(rig)[0]["lf_segment"] == "fit"


def test_the_last_of_two_waiting_corrections_holds_after_a_resume(rig, type_on_a_long_list):
    type_on_a_long_list("timber.example")
    type_on_a_long_list("oak.com")

    run_control.resume(rig.app, rig.run.name)

    assert rig.run.domains() == {"oak.com", "elm.example"}
    assert records(rig)[0]["lf_address_from"] == "given by a person"


def test_forgetting_a_company_removes_a_correction_that_waits(rig, type_on_a_long_list):
    type_on_a_long_list("timber.example")

    deleting.forget(rig.app, "timber.example")

    assert PendingCorrections(rig.run).all() == []
