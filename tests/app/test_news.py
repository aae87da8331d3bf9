"""Every changed answer is news, and is reported once."""

from datetime import timedelta
from pathlib import Path

import pytest

from leadfleet.app.results import company_details
from leadfleet.app.results.changes import changes
from leadfleet.app.runs import deleting, refreshing
from leadfleet.config.icp_file import example_text
from leadfleet.ledger.runs.run import Run
from leadfleet.producer.requeue import queue_again
from leadfleet.records.base import now
from leadfleet.records.codes import Segment
from tests.app.steps import refreshed
from tests.rig import ACME, AGENCY, HIRING, SDR, employer, note
from tests.shell import read_csv

ICP = example_text() + HIRING + 'kind = "nice"\n'
CLOSED = "We have closed our doors."


@pytest.fixture
def fit_starts_hiring(rig):
    rig.judge(employer(), icp=ICP)
    return refreshed(rig, employer(SDR))


def digest(rig, days=7):
    return changes(rig.app, timedelta(days=days)).as_json()["changes"]


def refresh_run(rig, name, max_age=0):
    rig.run = Run(rig.store, name)
    refreshing.refresh(rig.app, name, timedelta(days=max_age))
    rig.drain()


def test_a_fit_that_starts_hiring_is_in_the_diff_with_both_sides(fit_starts_hiring, command):
    found = command("diff", "--json")
    ((answer,),) = [company["answers"] for company in found["news"]]

    assert (found["flips"], answer["from"], answer["new"]["quote"]) == ([], "not_met", SDR)
    assert "Before: Evidence: not found on" in command("diff")


def test_show_and_the_export_have_the_change(fit_starts_hiring, command):
    command("export", "--out", "out.csv")
    (row,) = read_csv(Path("out.csv"))

    assert row["lf_signals"] == f"hiring: met ({now().date()})"
    assert (row["lf_previous_segment"], row["lf_changed_at"]) == ("", "")
    assert f'hiring: not_met -> met (model) "{SDR}"' in command("show", ACME)


def test_the_json_history_still_has_only_segments(fit_starts_hiring, command):
    shown = command("show", ACME, "--json")["note"]

    assert [step["segment"] for step in shown["history"]] == ["fit"]
    assert [change["new"]["verdict"] for change in shown["changes"]] == ["met"]


def test_news_grows_old(fit_starts_hiring, rig):
    rig.age(None, 31)

    assert (digest(rig), len(digest(rig, days=40)), rig.entry().note.signals) == ([], 1, {})


def test_the_command_prints_the_digest(fit_starts_hiring, command):
    assert f"{ACME} (Acme): fit, score 100" in command("changes", "--since", "1w")


def test_a_first_run_is_no_news(rig):
    rig.judge(employer(SDR), icp=ICP)

    assert digest(rig) == []


def test_a_company_on_three_lists_is_in_the_digest_once_and_keeps_its_date(rig):
    for name in ("a", "b", "c"):
        rig.judge(employer(), icp=ICP, name=name)
    rig.age(None, 8)
    rig.web.sites[ACME] = employer(SDR)
    refresh_run(rig, "a")
    (first,) = digest(rig)
    refresh_run(rig, "b", max_age=3)
    refresh_run(rig, "c")

    (company,) = digest(rig)
    assert (sorted(company["runs"]), company["answers"]) == (["a", "b", "c"], first["answers"])
    assert len(rig.api.calls) == 2


def test_next_weeks_list_has_the_news_in_its_diff(rig, command):
    rig.judge(employer(), icp=ICP)
    rig.age(None, 31)
    rig.judge(employer(SDR), name="week2")

    assert [company["domain"] for company in command("diff", "--json")["news"]] == [ACME]


def test_news_that_another_icp_paid_for_is_news_under_this_one(rig):
    rig.judge(employer(), icp=ICP, name="ours")
    rig.judge(employer(), icp=ICP.replace("Self-serve B2B SaaS", "Other"), name="theirs")
    rig.age(None, 8)
    rig.web.sites[ACME] = employer(SDR)
    refresh_run(rig, "theirs")
    rig.age(None, 4)
    refresh_run(rig, "ours", max_age=3)

    assert sorted(company["runs"] for company in digest(rig)) == [["ours"], ["theirs"]]


def test_an_edit_of_the_icp_or_a_second_try_is_no_news(rig):
    rig.judge(employer(SDR), note(hiring=("unknown", "")), icp=ICP)
    queue_again(rig.run, {ACME: ""})
    rig.drain()
    rig.judge(employer(SDR, at_home="We are an agency."), icp=ICP + AGENCY, keep_pages_days=1e-9)

    assert (rig.entry().segment, digest(rig)) == ("not_fit", [])


def test_a_changed_cell_is_news_but_is_not_kept_in_the_history(rig):
    icp = '[[criteria]]\nid = "size"\ncolumn = "Staff"\nmin = 50\n'
    for staff in (4321, 7):
        rig.enqueue(text=f"Website,Staff\n{ACME},{staff}", icp=icp)

    (company,) = digest(rig)
    assert (company["from"], company["to"]) == ("fit", "not_fit")
    assert "4321" not in str(rig.entry().note.history)


def test_the_best_call_comes_first(rig):
    closes, hires, stops, decided = firms = rig.firms(4)
    rig.web.sites |= dict.fromkeys(firms, employer()) | {stops: employer(SDR)}
    rig.enqueue(*firms, icp=ICP)
    rig.drain()
    company_details.decide(rig.app, "leads", decided, Segment.NOT_FIT)
    rig.web.sites |= dict.fromkeys(firms, employer(SDR))
    rig.web.sites |= {closes: employer(at_home=CLOSED), stops: employer()}
    refresh_run(rig, "leads")

    assert [company["domain"] for company in digest(rig)] == [hires, stops, closes, decided]


def test_a_forgotten_company_is_in_no_digest(fit_starts_hiring, rig):
    deleting.forget(rig.app, ACME)

    assert (digest(rig), rig.store.command("KEYS", "lf:run:*:news")) == ([], [])


def test_the_last_flip_outlasts_any_number_of_changed_answers(rig, monkeypatch):
    monkeypatch.setattr("leadfleet.findings.history.MOST_SHOWN", 2)
    rig.judge(employer(at_home=CLOSED), icp=ICP)
    rig.api.script(ACME, note(hiring=None))
    for jobs in ((), (SDR,), (), (SDR,)):
        entry = refreshed(rig, employer(*jobs))

    assert (entry.note.previous_segment, len(entry.note.history)) == ("not_fit", 4)


def test_a_sample_of_a_changed_icp_hides_no_news(rig):
    firms = rig.firms(4)
    rig.web.sites |= dict.fromkeys(firms, employer())
    rig.enqueue(*firms, icp=ICP)
    rig.drain()
    rig.web.sites |= dict.fromkeys(firms, employer(SDR))
    refresh_run(rig, "leads")
    rig.enqueue(*firms, icp=ICP + AGENCY, order={"sample": 1})

    assert len(digest(rig)) == 4


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_lists_on_two_versions_give_the_changed_answers_of_both(rig, order):
    rig.judge(employer(), icp=ICP, name="a")
    rig.judge(employer(), icp=ICP + AGENCY, name="b")
    rig.web.sites[ACME] = employer(SDR, at_home="We are a done-for-you studio.")
    for name in order:
        refresh_run(rig, name)

    (company,) = digest(rig)
    assert [answer["id"] for answer in company["answers"]] == ["hiring", "agency"]


def test_a_change_that_a_run_with_a_second_opinion_found_is_not_found_again(rig, command):
    for name in "ba":
        rig.judge(employer(), icp=ICP, name=name)
    command("requeue", "a", "--segment", "fit", "--model", "claude-sonnet-5-6")
    rig.drain()
    rig.web.sites[ACME] = employer(SDR)
    refresh_run(rig, "a")
    (first,) = rig.entry().note.changes
    refresh_run(rig, "b")

    assert rig.entry().note.changes == [first]


@pytest.mark.parametrize(("jobs", "companies"), [((SDR,), 1), ((), 0)])
def test_news_is_found_under_a_new_context_if_the_site_has_changed(rig, jobs, companies):
    rig.judge(employer(), icp=ICP)
    rig.age(None, 8)
    verdict = ("met", SDR if jobs else "We work in small teams.")
    rig.judge(employer(*jobs), note(hiring=verdict), icp=f'context = "We sell tyres."\n{ICP}')

    assert len(digest(rig)) == companies


@pytest.fixture
def comes_back_as_a_fit(rig):
    """Refresh a list on which a company that was suppressed no longer is."""
    customers = rig.folder / "customers.csv"
    customers.write_text(ACME)
    rig.web.sites[ACME] = employer()
    rig.enqueue(ACME, icp=ICP, order={"suppress": customers})
    customers.write_text("other.example")
    refresh_run(rig, "leads")
    return customers


def test_a_fit_that_joins_in_a_refresh_is_in_its_diff_and_its_report(comes_back_as_a_fit, command):
    assert command("diff", "--json")["first_fits"] == [ACME]
    assert command("status", "--json")["last_refresh"]["changed"] == 1


def test_a_new_fit_stays_in_the_digest_after_an_edit_of_the_icp(comes_back_as_a_fit, rig):
    rig.judge(employer(), icp=ICP + AGENCY)

    assert [(company["from"], company["to"]) for company in digest(rig)] == [(None, "fit")]


def test_a_new_customer_leaves_the_digest_once_any_run_has_read_the_list(comes_back_as_a_fit, rig):
    comes_back_as_a_fit.write_text(ACME)
    rig.enqueue("else.example", name="other", order={"suppress": comes_back_as_a_fit})

    assert digest(rig) == []
