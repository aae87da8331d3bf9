"""A look-up as work of the fleet."""

import json
from decimal import Decimal

import pytest

import leadfleet
from leadfleet.app.results.search import Search, Show, find
from leadfleet.app.runs import deleting, inbound, submitting
from leadfleet.config.submission import Submission
from leadfleet.ledger.jobs import lookups
from leadfleet.ledger.jobs.lease import Fenced, claim
from leadfleet.ledger.runs import run_state
from leadfleet.records.base import now
from leadfleet.records.status import Pause
from leadfleet.records.website import Website
from leadfleet.results.call_sheet import call_sheet
from leadfleet.results.estimate import estimate
from leadfleet.results.selection import Selection
from leadfleet.results.slim import for_import
from leadfleet.sandbox.finding_websites import paused_before_searching, searched
from leadfleet.sandbox.loopback_server import Reply, redirect
from leadfleet.sandbox.messages import Say
from leadfleet.sandbox.templates import page, robots
from leadfleet.sandbox.web import MadeUpSite
from leadfleet.worker.lookup import asking
from tests.lookup.steps import OAK, calls_with, drain, firm, look_up, records
from tests.rig import billed, decide

YORK = "2 High Street, York YO1 7HY"
CUSTOMERS = """
[[criteria]]
id = "software"
question = "Does it sell software to businesses?"

[[criteria]]
id = "customer"
kind = "disqualifier"
column = "Status"
one_of = ["Customer"]
"""


def to_review(rig):
    return find(rig.run, Search(show=Show.REVIEW), length=10)[1]


def test_a_guess_that_the_site_confirms_is_judged_and_exported_with_its_quote(rig):
    rig.web.sites = {"oak.com": firm("Oak", YORK), "oak.io": firm("Oak")}

    (row,) = look_up(rig, OAK)

    assert (row["lf_domain"], row["lf_segment"], row["lf_needs_review"]) == ("oak.io", "fit", False)
    assert row["lf_address_from"] == "guessed from the name; the site has the name and the city"
    assert row["lf_address_quote"] == "Oak … 1 Mill Lane, Leeds LS1 4AB"
    assert not calls_with(rig, "suggest_websites")
    assert [(visit.host, visit.target) for visit in rig.web.visits].count(("oak.io", "/")) == 1


def test_an_address_on_the_contact_page_confirms_a_site_that_a_guess_leads_to(rig):
    site = firm("Oak", '<a href="/contact">Contact</a>')
    site.pages["/contact"] = page("Contact", "Write to us at 1 Mill Lane, Leeds.")
    forward = MadeUpSite({"/": redirect("https://oak.example/")})
    rig.web.sites = {"oak.com": forward, "oak.io": forward, "oak.example": site}

    (row,) = look_up(rig, OAK)

    assert (row["lf_domain"], row["lf_address_url"]) == (
        "oak.example",
        "https://oak.example/contact",
    )


def test_a_match_on_the_name_alone_waits_for_review_until_a_person_decides(rig):
    rig.web.sites["oak.com"] = firm("Oak", YORK)
    (row,) = look_up(rig, OAK)
    assert (row["lf_segment"], row["lf_needs_review"], to_review(rig)) == ("fit", True, ["oak.com"])

    decide(rig.run, "oak.com", "fit")
    (row,) = look_up(rig, OAK, name="next-week")

    assert (row["lf_needs_review"], to_review(rig)) == (False, [])


def test_of_two_matches_neither_is_taken(rig):
    rig.web.sites = {"oak.com": firm("Oak"), "oak.io": firm("Oak")}

    (row,) = look_up(rig, OAK)

    assert (row["lf_domain"], row["lf_reason"]) == ("", "several_websites")
    assert "oak.com, oak.io" in row["lf_summary"]


def test_a_site_that_forbids_robots_is_not_read_and_is_named_as_unread(rig):
    rig.web.sites["oak.com"] = site = firm("Oak")
    site.pages["/robots.txt"] = robots("Disallow: /")

    (row,) = look_up(rig, OAK)

    assert row["lf_summary"].endswith("Could not be read: oak.com.")
    assert set(rig.paths) == {"/robots.txt"}


def test_a_site_in_passing_trouble_is_tried_again_before_anything_is_paid(rig):
    rig.web.sites["oak.com"] = site = firm("Oak")
    answers = iter([Reply(status=503), site.pages["/"]])
    site.pages["/"] = lambda: next(answers)

    (row,) = look_up(rig, OAK)

    assert (row["lf_domain"], calls_with(rig, "suggest_websites")) == ("oak.com", [])


def test_the_model_is_asked_for_many_names_in_one_call_and_gets_no_other_cell(rig, monkeypatch):
    # With no time limit, the group is asked about only once every name has joined it.
    monkeypatch.setattr(asking, "_GATHER_FOR_S", 3600)
    rig.web.sites["timber.example"] = firm("Oak")
    rig.api.websites.suggestions["Oak Ltd"] = ["localhost", "timber.example"]
    lines = ["Oak Ltd,Leeds,Secret", "Elm Ltd,York,Secret", "Ash Ltd,Hull,Secret"]

    rows = look_up(rig, *lines, header="Company,City,Notes")

    assert [row["lf_domain"] or row["lf_reason"] for row in rows] == [
        "timber.example",
        *["no_website_found"] * 2,
    ]
    (asked,) = calls_with(rig, "suggest_websites")
    assert len(json.loads(asked.request["messages"][0]["content"][0]["text"])) == 3
    assert "Secret" not in json.dumps([call.request for call in rig.api.calls])


def test_an_answer_with_no_suggestions_in_it_fails_the_name_and_is_not_remembered(rig):
    rig.api.always = Say(text="I cannot say.")

    (row,) = look_up(rig, OAK)

    assert (row["lf_domain"], row["lf_status"], row["lf_reason"]) == ("", "failed", "model_error")
    rig.api.always = None
    assert look_up(rig, OAK, name="next-week")[0]["lf_reason"] == "no_website_found"
    assert len(calls_with(rig, "suggest_websites")) == 4


def test_a_company_that_the_ledger_knows_is_found_without_reading_or_paying(rig):
    rig.web.sites["timber.example"] = firm("Oak")
    look_up(rig, ",,timber.example", name="last-week")
    before = rig.work_done

    (row,) = look_up(rig, OAK)

    assert (row["lf_domain"], row["lf_segment"]) == ("timber.example", "fit")
    assert rig.work_done == before


@pytest.mark.parametrize("name", ["leads", "next-week"])
def test_what_was_found_and_what_was_not_is_paid_for_once(rig, name):
    rig.web.sites["oak.com"] = firm("Oak")
    first = look_up(rig, OAK, "Elm Ltd,York,", search_web=True)
    before = rig.work_done

    again = look_up(rig, OAK, "Elm Ltd,York,", name=name, search_web=True)

    assert rig.work_done == before
    assert [row["lf_address_from"] for row in again] == [row["lf_address_from"] for row in first]


def test_a_refresh_looks_again_for_a_name_that_was_missed_too_long_ago(rig):
    look_up(rig, OAK)
    rig.web.sites["oak.com"] = firm("Oak")

    rig.refresh(max_age=0)
    drain(rig)

    assert records(rig)[0]["lf_segment"] == "fit"


def test_a_search_is_made_only_for_the_missing_names_and_its_fee_is_counted(rig):
    rig.web.sites = {"oak.com": firm("Oak"), "timber.example": firm("Elm")}
    urls = ["https://www.linkedin.com/company/elm", "https://timber.example/about"]
    rig.api.websites.search_results["Elm"] = urls
    look_up(rig, OAK, "Elm,Leeds,")

    rows = look_up(rig, OAK, "Elm,Leeds,", search_web=True)

    assert rows[1]["lf_address_from"].startswith("a web search")
    assert (len(calls_with(rig, "web_search")), len(calls_with(rig, "suggest_websites"))) == (1, 1)
    assert rig.run.status().spent == pytest.approx(billed(rig.api), abs=10)


@pytest.mark.parametrize(
    "first", [paused_before_searching("Oak"), searched("Oak", [], error_code="unavailable")]
)
def test_a_search_that_is_paused_or_fails_inside_its_answer_is_taken_up_again(rig, first):
    rig.web.sites["timber.example"] = firm("Oak")
    rig.api.websites.search_results["Oak Ltd"] = ["https://timber.example/"]
    rig.api.script("", lambda _: None, first)

    (row,) = look_up(rig, OAK, search_web=True)

    assert row["lf_domain"] == "timber.example"
    assert [call.status for call in calls_with(rig, "web_search")] == [200, 200]


def test_in_a_batch_run_only_the_judging_waits_for_a_batch(rig):
    rig.web.sites["timber.example"] = firm("Oak")
    rig.api.websites.suggestions["Oak Ltd"] = ["timber.example"]
    rig.overrides["batch_wait_s"] = 0

    (row,) = look_up(rig, OAK, batch=True)

    assert row["lf_segment"] == "fit"
    assert [call.usage["service_tier"] for call in rig.api.calls] == ["standard", "batch"]


def test_a_search_waits_for_the_budget_and_the_rest_is_not_done_again(rig):
    look_up(rig, OAK, search_web=True, budget=Decimal("0.01"))
    assert (rig.run.status().pause, calls_with(rig, "web_search")) == (Pause.BUDGET, [])

    run_state.resume(rig.run, 10**6)
    drain(rig)

    assert (len(calls_with(rig, "web_search")), len(calls_with(rig, "suggest_websites"))) == (1, 1)


def test_an_answer_in_the_journal_is_not_paid_for_again_after_a_crash(rig, monkeypatch):
    share = lookups.share_suggestions

    def crash_once(*_):
        monkeypatch.setattr(lookups, "share_suggestions", share)
        raise RuntimeError

    monkeypatch.setattr(lookups, "share_suggestions", crash_once)

    rows = look_up(rig, OAK, "Elm,York,")

    assert {row["lf_reason"] for row in rows} == {"no_website_found"}
    assert len(rig.api.calls) == 1


def test_a_worker_that_has_lost_its_lease_cannot_end_a_look_up(rig):
    rig.enqueue(text="Company\nOak", order={"find_domains": True})
    (key,) = rig.run.domains()
    stale = claim(rig.store, rig.job(key), 30)
    rig.lapse(key)
    claim(rig.store, rig.job(key), 30)

    with pytest.raises(Fenced):
        lookups.end_lookup(stale, Website(name="Oak", at=now()), is_judged=False)


def test_guesses_that_do_not_exist_are_no_outage(rig):
    rig.overrides["outage_s"] = 0.01

    rows = look_up(rig, *(f"Firm {letter}x,," for letter in "abcdefghij"))

    assert {row["lf_reason"] for row in rows} == {"no_website_found"}


def test_an_outage_is_not_remembered_as_a_missing_website(rig):
    rig.web.sites = {name: firm("Oak") for name in ("oak.com", "a.example", "b.example")}
    rig.overrides["outage_s"] = 0.01
    look_up(rig, ",,a.example", ",,b.example")
    rig.store.command("DEL", "lf:snapshot:a.example", "lf:snapshot:b.example")
    rig.web.offline = True

    (row,) = look_up(rig, OAK)

    assert (rig.run.status().pause, row["lf_status"]) == (Pause.NETWORK_OUTAGE, "queued")


def test_a_found_domain_on_the_suppression_list_is_not_judged_until_it_leaves_it(rig, tmp_path):
    rig.web.sites["oak.com"] = firm("Oak")
    (customers := tmp_path / "customers.csv").write_text("oak.com")

    (row,) = look_up(rig, OAK, suppress=customers)

    assert (row["lf_domain"], row["lf_reason"], rig.api.calls) == ("oak.com", "suppressed", [])
    assert look_up(rig, OAK, no_suppress=True)[0]["lf_segment"] == "fit"


def test_a_found_domain_that_is_another_rows_is_one_company(rig):
    rig.web.sites["oak.com"] = firm("Oak")

    rows = look_up(rig, OAK, "Oak Group,,oak.com")

    assert [row["lf_segment"] for row in rows] == ["fit", "fit"]
    assert (rig.run.status().total, len(rig.api.calls)) == (1, 1)


def test_a_name_that_a_rule_excludes_is_not_looked_up(rig):
    (row,) = look_up(rig, "Oak,Customer", header="Company,Status", icp=CUSTOMERS)

    assert (row["lf_domain"], row["lf_segment"], rig.work_done) == ("", "not_fit", (0, 0))


@pytest.mark.parametrize(
    ("other_row", "segment"), [(",,,Lead", "fit"), ("Oak Group,,oak.com,Customer", "not_fit")]
)
def test_a_found_domain_is_judged_with_the_cells_of_all_its_rows(rig, other_row, segment):
    rig.web.sites["oak.com"] = firm("Oak")
    header = "Company,City,Website,Status"

    row, _ = look_up(rig, f"{OAK},Lead", other_row, header=header, icp=CUSTOMERS)

    assert row["lf_segment"] == segment


def test_a_sample_looks_up_only_its_own_names_and_stays_the_same(rig):
    names = ["Oak", "Elm", "Ash", "Fir"]
    rig.web.sites = {f"{name.lower()}.com": firm(name) for name in names}
    lines = [f"{name},Leeds," for name in names]
    rows = look_up(rig, *lines, sample=2)
    before = rig.work_done

    assert look_up(rig, *lines, sample=2) == rows
    assert rig.work_done == before
    assert sorted(row["lf_reason"] or row["lf_segment"] for row in rows) == [
        *["fit"] * 2,
        *["not_sampled"] * 2,
    ]
    assert {row["lf_segment"] for row in look_up(rig, *lines)} == {"fit"}


def test_a_samples_estimate_counts_what_its_look_ups_cost(rig):
    look_up(rig, *(f"Firm {letter}x,," for letter in "abcdef"), sample=2, search_web=True)

    found = estimate(rig.run, rig.run.sample(), concurrency=1)

    assert (found.remaining, found.cost.low) == (4, 2 * rig.run.status().spent)


def test_a_website_in_doubt_is_in_no_call_sheet_and_no_export_for_an_importer(rig):
    rig.web.sites = {"oak.com": firm("Oak"), "elm.com": firm("Elm")}
    look_up(rig, "1,Oak,York", "2,Elm,Leeds", header="Record ID,Company,City")

    calls = call_sheet(rig.run, Selection()).records()
    imported = for_import(rig.run, 0, lambda _: True)[0].records()

    assert [call["website"] for call in calls] == ["https://elm.com"]
    assert [row["Record ID"] for row in imported] == ["2"]


def test_an_added_lead_with_only_a_name_gets_its_verdict(rig):
    rig.web.sites["oak.com"] = firm("Oak")
    rig.run = submitting.submit(rig.app, Submission([], name="in", find_domains=True)).work.run

    added = inbound.add_leads(rig.app, "in", [{"company": "Oak", "city": "Leeds"}])
    assert not added.have_ended()
    drain(rig)

    assert added.have_ended()
    assert added.results()[0]["lf_segment"] == "fit"


def test_a_directorys_verdict_goes_to_review(rig):
    rig.web.sites["hub.example"] = firm("Hub")

    rows = look_up(rig, "Elm,,hub.example/r/1", "Ash,,hub.example/r/2", find_domains=False)

    assert [(row["lf_domain"], row["lf_needs_review"]) for row in rows] == [
        ("hub.example", True)
    ] * 2
    assert to_review(rig) == ["hub.example"]


@pytest.mark.parametrize(("site_name", "is_in_doubt"), [("Elm", False), ("Hub", True)])
def test_a_link_to_an_inner_page_is_in_doubt_unless_the_site_has_the_rows_name(
    rig, site_name, is_in_doubt
):
    rig.web.sites["hub.example"] = firm(site_name)

    for name in ("leads", "next-week"):
        (row,) = look_up(rig, "Elm Ltd,,hub.example/r/1", find_domains=False, name=name)

        assert (row["lf_needs_review"], bool(to_review(rig))) == (is_in_doubt, is_in_doubt)


def stored_text(store):
    keys = [key for batch in store.scan("*") for key in batch]
    hashes = [key for key in keys if store.command("TYPE", key) == b"hash"]
    return repr([keys, [store.command("HGETALL", key) for key in hashes]])


def test_forgetting_a_found_company_removes_its_row_and_its_look_up(rig):
    rig.web.sites["oak.com"] = firm("Oak", YORK)
    look_up(rig, OAK)

    deleting.forget(rig.app, "oak.com")

    assert records(rig)[0]["lf_reason"] == "forgotten"
    left = stored_text(rig.store)
    assert [word for word in ("oak.com", "Oak", ".invalid") if word in left] == []


def test_deleting_a_run_removes_its_look_ups(rig):
    rig.web.sites = {"oak.com": firm("Oak", YORK), "elm.com": firm("Pine")}
    look_up(rig, OAK, "Elm,York,")

    deleting.delete_run(rig.app, "leads")

    left = stored_text(rig.store).lower()
    assert [word for word in ("oak", "elm") if word in left] == []


def test_the_command_says_what_is_sent_and_what_searches_cost_before_it_starts(command, tmp_path):
    (tmp_path / "leads.csv").write_text("Company,City,Notes\nOak,Leeds,Secret\nElm,York,")

    said = " ".join(command("enqueue", "leads.csv", "--search-web").split())

    assert "2 names to look up" in said
    assert 'the model is sent the row\'s "Company", "City", and nothing else' in said
    assert "If all 2 need one, that is $0.02" in said


@pytest.mark.filterwarnings("error:Where a website cannot be guessed")
def test_python_says_what_is_sent_before_it_stores_the_run(command):
    with leadfleet.Client() as client:
        with pytest.raises(UserWarning, match='is sent the row\'s "Company", "City", and nothing'):
            client.submit([{"Company": "Oak", "City": "Leeds", "Notes": "Hot"}], find_domains=True)

        assert client.runs() == []


def test_without_the_option_a_skipped_name_is_told_of_it(command, tmp_path):
    (tmp_path / "leads.csv").write_text("Company,Website\nOak,\nElm,elm.example")

    assert "--find-domains" in command("inspect", "leads.csv")
