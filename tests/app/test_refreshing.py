"""A second pass: it pays only for what has changed, and loses nothing."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from functools import partial
from pathlib import Path

import pytest

from leadfleet.app.results import company_details
from leadfleet.app.runs import deleting, inbound, refreshing
from leadfleet.config.icp_file import example_text
from leadfleet.errors import Conflict
from leadfleet.ledger.jobs import audit
from leadfleet.producer.requeue import queue_again
from leadfleet.records.codes import Segment
from leadfleet.sandbox.loopback_server import Reply, redirect
from leadfleet.sandbox.messages import Say, error
from leadfleet.sandbox.templates import page, sales_only
from leadfleet.sandbox.web import MadeUpSite
from tests.app.steps import days_old, refreshed
from tests.rig import ACME, AGENCY, HIRING, PITCH, SDR, acme, asked, employer, note
from tests.shell import read_csv

ICP = example_text() + HIRING
BLOCKED = MadeUpSite({"/": Reply(status=403)})


def exported(command, *names):
    command("export", "--out", "out.csv")
    return [read_csv(Path("out.csv"))[0][f"lf_{name}"] for name in names]


@pytest.fixture
def started_hiring(rig):
    """Refresh a company that has posted a job since it was judged, and return its entry."""
    rig.judge(employer(), icp=ICP)
    return refreshed(rig, employer(SDR))


def test_a_company_that_starts_hiring_becomes_a_fit_for_one_more_call(started_hiring, rig):
    assert (started_hiring.segment, days_old(started_hiring), len(rig.api.calls)) == ("fit", 0, 2)


def test_a_flip_in_a_refresh_is_reported_with_its_cause(started_hiring, command):
    (flip,) = command("diff", "--json")["flips"]
    (cause,) = flip["causes"]

    assert (flip["to"], cause["old"]["verdict"], cause["new"]["quote"]) == ("fit", "not_met", SDR)
    assert "Before. Evidence: not found on" in command("diff")
    assert f'hiring: not_met -> met (model) "{SDR}"' in command("show", ACME)
    assert exported(command, "previous_segment", "next_action") == ["not_fit", "Reach out."]


def test_the_next_refresh_does_not_report_the_same_flip(started_hiring, rig, command):
    changed_at = exported(command, "changed_at")
    rig.refresh(max_age=0)
    rig.drain()

    assert (command("diff", "--json")["flips"], len(rig.api.calls)) == ([], 2)
    assert exported(command, "changed_at") == changed_at != [""]


def test_a_job_that_appears_in_a_frame_is_a_change_though_its_page_is_the_same(rig):
    site = employer()
    site.pages["/careers"] += '<iframe src="/list"></iframe>'
    site.pages["/list"] = page("List", "Backend Engineer")
    rig.judge(site, icp=ICP)
    site.pages["/list"] = page("List", "Backend Engineer", SDR)

    assert refreshed(rig, site).segment == "fit"


@pytest.mark.parametrize("icp", [f'context = "Us."\n{ICP}', f'{ICP}look_at = ["jobs"]\n'])
def test_an_answer_to_the_same_words_stands_until_they_can_be_asked_again(rig, command, icp):
    rig.judge(employer(SDR), icp=ICP)
    rig.age(None, 8)
    rig.judge(BLOCKED, icp=icp)
    assert exported(command, "segment", "reason") == ["fit", "blocked"]

    assert (refreshed(rig, employer(SDR), days=0).last_error, len(rig.api.calls)) == (None, 2)
    assert "hiring" in asked(rig.api.calls[-1])


def test_a_followed_move_is_checked_again(rig):
    rig.web.sites["acmehq.example"] = acme()
    rig.judge(MadeUpSite({"*": redirect("https://acmehq.example/")}))
    queue_again(rig.run, {ACME: "acmehq.example"})
    rig.drain()
    assert (refreshed(rig).site, len(rig.api.calls)) == ("acmehq.example", 1)

    entry = refreshed(rig, sales_only("Acme", PITCH))
    assert (entry.site, entry.segment) == ("", "not_fit")


def test_a_fit_that_is_now_parked_waits_for_a_person_in_later_runs_too(rig, command):
    rig.judge()
    rig.web.sites[ACME] = MadeUpSite({"/": page("x", "Buy this domain")})
    rig.refresh(max_age=0)
    rig.drain()
    rig.enqueue(ACME, name="week2")

    assert exported(command, "segment", "reason", "needs_review") == ["fit", "parked", "true"]
    assert command("status", "--json")["needs_review"] == 1


def test_a_fit_whose_site_had_failed_is_reported(rig, command):
    rig.judge(BLOCKED)
    refreshed(rig, acme())

    assert command("diff", "--json")["first_fits"] == [ACME]


def test_a_change_keeps_its_date_when_an_older_run_is_used_again(rig, command):
    rig.judge(employer(), icp=ICP)
    rig.age(None, 31)
    history = rig.judge(employer(SDR), name="week2").note.history
    rig.enqueue(ACME)
    rig.enqueue(ACME, name="week3")
    assert (rig.entry().note.history, command("diff", "--json")["flips"]) == (history, [])

    rig.enqueue(ACME, order={"max_age": timedelta(days=9)})
    assert rig.entry().note.history == history


@pytest.mark.parametrize("way", ["fresh", "refresh"])
def test_a_pass_that_was_paused_reads_the_site_as_it_is_when_it_goes_on(rig, way):
    rig.judge(employer(), icp=ICP)
    rig.web.sites[ACME] = employer(SDR)
    if way == "fresh":
        rig.enqueue(ACME, order={"fresh": True, "budget": Decimal(0)})
        rig.drain()
        entry = rig.judge(employer(), order={"fresh": True, "budget": Decimal(1)})
    else:
        rig.refresh(max_age=0, budget=Decimal(0))
        rig.drain()
        entry = rig.judge(employer(SDR), icp=ICP + AGENCY)

    assert entry.segment == {"fresh": "not_fit", "refresh": "fit"}[way]


def test_a_question_is_rechecked_only_once_it_is_past_its_own_max_age(rig):
    rig.judge(employer(), icp=ICP)
    work = rig.work_done
    assert (refreshed(rig, employer(SDR), days=8).segment, rig.work_done) == ("not_fit", work)

    Path("icp.toml").write_text(f"{ICP}max_age_days = 7\n")
    entry = refreshed(rig, days=0)
    assert (entry.segment, len(rig.api.calls)) == ("fit", 2)


@pytest.mark.parametrize("days", [1, 31])
def test_requests_are_conditional_whether_or_not_the_text_is_still_held(rig, days):
    rig.web.gives_etags = True
    rig.judge(employer(), icp=ICP)
    rig.age(None, days)
    rig.refresh(max_age=0)
    rig.drain()

    again = [e for e in audit.journal(rig.run, ACME) if e.kind == "request"][5:]
    assert [e.status for e in again if "robots" not in e.url] == [304] * 4
    assert (days_old(rig.entry()), len(rig.api.calls)) == (0, 1)
    assert refreshed(rig, employer(SDR)).segment == "fit"


@pytest.mark.parametrize(
    ("site", "reason"),
    [
        (BLOCKED, "blocked"),
        (MadeUpSite({"/": page("x", "Buy this domain")}), "parked"),
        (MadeUpSite({"/": page("Acme", "Coming soon")}), "partial"),
        (MadeUpSite({"*": redirect("https://buyer.example/")}), "moved"),
        (MadeUpSite(acme().pages | {"/pricing": Reply(status=503)}), "http_error"),
        (MadeUpSite(acme().pages | {"/pricing": Reply(status=404)}), "http_error"),
    ],
)
def test_a_verdict_stands_with_its_date_while_the_site_cannot_be_read(rig, command, site, reason):
    rig.judge()
    entry = refreshed(rig, site)

    assert (entry.status, entry.segment, days_old(entry)) == ("done", "fit", 31)
    assert exported(command, "reason", "public_pricing") == [reason, "met"]
    assert f"the last verdict stands: 1 {reason}" in command("status")
    rig.web.sites[ACME] = acme()
    command("requeue")
    rig.drain()
    assert (rig.entry().last_error, days_old(rig.entry()), len(rig.api.calls)) == (None, 0, 1)


@pytest.mark.parametrize("way", ["a new row", "a new run", "fresh", "requeue", "a new criterion"])
def test_however_it_is_judged_again_a_verdict_stands_meanwhile_and_if_that_fails(rig, command, way):
    rig.judge(icp=example_text())
    rig.age(None, 31)
    rig.web.sites[ACME] = BLOCKED
    {
        "a new row": lambda: rig.enqueue(ACME, "new.example"),
        "a new run": lambda: rig.enqueue(ACME, name="week2"),
        "fresh": lambda: rig.enqueue(ACME, order={"fresh": True}),
        "requeue": lambda: command("requeue", "--domain", ACME),
        "a new criterion": lambda: rig.enqueue(ACME, icp=example_text() + AGENCY),
    }[way]()

    assert exported(command, "status", "segment") == ["queued", "fit"]
    rig.drain()
    assert exported(command, "segment", "reason") == ["fit", "blocked"]
    assert days_old(rig.entry()) == 31


@pytest.mark.parametrize(
    "turns",
    [
        [Say(text="No.", stop_reason="refusal")],
        [Say(text="Hm.")] * 2,
        [error(400)],
        [note(b2b_saas=("met", "Words from nowhere."), self_serve=None, public_pricing=None)] * 2,
    ],
)
def test_a_second_opinion_that_gives_none_leaves_the_first_for_later_runs_too(rig, command, turns):
    first = rig.judge(None, note(), *turns).note
    command("requeue", "--segment", "fit", "--model", "claude-sonnet-5-6")
    rig.drain()

    assert rig.entry().note == first
    rig.enqueue(ACME, name="week2")
    assert rig.entry().segment == "fit"


def test_an_unknown_displaces_an_answer_only_once_its_quote_has_gone(rig):
    rig.judge(None, note(), note(b2b_saas=("unknown", "")))
    queue_again(rig.run, {ACME: ""})
    assert rig.drain().segments["fit"] == 1

    vague = acme()
    vague.pages["/"] = vague.pages["/"].replace(PITCH, "Do your best work. " * 12)
    assert refreshed(rig, vague).segment == "unknown"


def test_a_refresh_spends_only_its_own_budget(rig):
    rig.judge(employer(), icp=ICP, order={"budget": Decimal("0.01")})
    left = (status := rig.run.status()).budget - status.spent
    rig.web.sites[ACME] = employer(SDR)
    rig.refresh(max_age=0, budget=Decimal(0))
    assert (rig.drain().pause, rig.entry().segment) == ("budget", "not_fit")

    rig.refresh(budget=Decimal(1))
    status = rig.drain()
    assert (status.segments["fit"], status.budget - status.spent) == (1, left)


def test_a_refresh_does_not_spend_on_a_run_that_was_never_finished(rig):
    rig.judge(order={"budget": Decimal(0)})

    with pytest.raises(Conflict, match="resume"):
        rig.refresh()


def test_idle_refreshes_leave_the_journal_as_long_as_one_does(rig):
    rig.judge()
    lengths = [len(audit.journal(rig.run, refreshed(rig).domain)) for _ in range(4)]

    assert len(set(lengths)) == 1
    assert any(event.kind == "turn" and event.model for event in audit.journal(rig.run, ACME))


def test_no_new_version_makes_a_page_or_its_evidence_younger(rig):
    rig.judge(icp=example_text())
    for draft, fetches_and_age in enumerate([(1, 4), (2, 0)]):
        rig.age(None, 4)
        rig.enqueue(ACME, icp=f'context = "Draft {draft}."\n{example_text()}')
        rig.drain()
        assert (rig.paths.count("/"), days_old(rig.entry())) == fetches_and_age


def test_the_pages_of_a_paused_domain_expire(rig):
    rig.judge(order={"budget": Decimal(0)})

    assert 0 < rig.store.command("TTL", f"{rig.run.key}:pages:{ACME}") <= 7 * 86_400


def test_fresh_after_a_budget_pause_reads_every_site_anew_even_a_failed_one(rig):
    rig.web.sites |= {ACME: acme(), "a-down.example": BLOCKED}
    rig.enqueue(ACME, "a-down.example", order={"budget": Decimal(0)})
    assert rig.drain().failed == 1
    rig.web.sites |= {ACME: sales_only("Acme", PITCH), "a-down.example": acme()}
    rig.enqueue(ACME, "a-down.example", order={"budget": Decimal(1), "fresh": True})
    rig.drain()

    assert (rig.entry().segment, rig.entry("a-down.example").segment) == ("not_fit", "fit")


def test_a_decision_follows_the_company_through_lists_and_icps_and_sets_the_advice(rig, command):
    rig.judge(sales_only("Acme", PITCH), icp=example_text())
    first = rig.run
    command("override", ACME, "fit", "--comment", "Met them")
    rig.enqueue(ACME, name="week2", icp=example_text() + AGENCY)
    rig.drain()
    assert exported(command, "segment", "next_action") == ["fit", "Reach out."]

    company_details.decide(rig.app, "week2", ACME, Segment.UNKNOWN)
    assert next(first.entries([ACME])).final_segment == "unknown"


def test_under_another_icp_of_the_same_name_a_decision_is_taken_only_when_asked(rig, command):
    rig.enqueue(ACME, icp=example_text())
    command("override", ACME, "fit")
    Path("icp.toml").write_text(f'name = "Self-serve B2B SaaS"\n{HIRING}')
    Path("jobs.csv").write_text(ACME)

    assert "add --take-overrides" in command("enqueue", "jobs.csv")
    assert exported(command, "segment") == [""]
    command("enqueue", "jobs.csv", "--take-overrides")
    assert exported(command, "segment") == ["fit"]


def test_next_weeks_run_is_compared_with_last_weeks(rig, command):
    rig.judge(employer(), icp=ICP)
    rig.age(None, 31)
    rig.judge(employer(SDR), name="week2")

    for options in ([], ["--against", "leads"]):
        told = command("diff", *options, "--json")
        assert (told["against"], [flip["to"] for flip in told["flips"]]) == ("leads", ["fit"])
    deleting.delete_run(rig.app, "leads")
    assert exported(command, "previous_segment") == ["not_fit"]


def test_a_retry_that_overtakes_a_request_to_refresh_starts_no_second_refresh(rig, monkeypatch):
    rig.judge()
    started, both_are_in = [], threading.Barrier(2)

    def slowly(*arguments, **options):
        with suppress(threading.BrokenBarrierError):
            both_are_in.wait(0.3)
        started.append(arguments)
        return refreshing.refresh(*arguments, **options)

    monkeypatch.setattr(inbound, "refresh", slowly)
    request = partial(inbound.refresh_once, rig.app, "leads", timedelta(0), None)
    with ThreadPoolExecutor() as pool:
        list(pool.map(request, ["monday", "monday"]))

    assert len(started) == 1
