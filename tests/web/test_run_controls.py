"""Tests the buttons that control a run: none of them spends what was not asked for."""

from contextlib import closing
from datetime import datetime
from decimal import Decimal

import pytest

from leadfleet.app.runs.run_control import RequeueSelection
from leadfleet.app.runtime.background import Background
from leadfleet.errors import BadInput
from leadfleet.ledger.runs import run_state
from leadfleet.records.money import budget_of
from leadfleet.records.status import Pause
from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.web import MadeUpSite
from tests.rig import ACME, acme, eventually
from tests.shell import origin
from tests.web.http import get, post

DEAD = "dead.example"


@pytest.fixture
def stopped(rig):
    """Leave a run with one domain failed, one still queued, and nobody at work on it."""
    rig.web.sites[ACME] = acme()
    rig.enqueue(DEAD, ACME, max_attempts=1)
    rig.runner().handle(rig.job(DEAD))
    return rig.run


@pytest.fixture
def try_again(rig, monkeypatch):
    """Return a function that presses Try again on one machine, and does what the sweeps send."""
    monkeypatch.setattr(Background, "run_to_completion", lambda _, work: None)

    def has_stopped():
        _, jobs = rig.run.script("sweep", 500, 2500)
        for job in jobs:
            rig.runner().handle(rig.job(job.decode().split()[1]))
        return rig.run.status().state != "running"

    def press(domain):
        background.try_again("leads", RequeueSelection(domains=[domain]), None)
        rig.runner().handle(rig.job(ACME))  # as if its message were left from before
        eventually(has_stopped)

    with closing(Background(rig.app)) as background:
        yield press


@pytest.mark.parametrize("is_paused", [False, True])
def test_trying_one_again_judges_it_and_not_the_rest(rig, stopped, try_again, is_paused):
    if is_paused:
        run_state.pause(stopped, Pause.USER)
    rig.web.sites[DEAD] = acme()
    try_again(DEAD)

    assert (rig.entry(DEAD).status, rig.entry(ACME).status) == ("done", "queued")
    assert [call.domain for call in rig.api.calls] == [DEAD]
    assert stopped.status().pause is Pause.USER


def test_a_retried_company_that_has_moved_to_a_waiting_one_has_that_judged(rig, stopped, try_again):
    rig.web.sites[DEAD] = MadeUpSite(
        {"*": Reply("", 301, headers={"Location": f"https://{ACME}/"})}
    )
    try_again(DEAD)
    try_again(DEAD)  # this follows the move

    assert rig.entry(DEAD).segment == "fit"


def test_the_command_too_tries_only_the_chosen_of_a_paused_run(rig, stopped, command):
    run_state.pause(stopped, Pause.USER)
    command("requeue")

    outcomes = [rig.runner().handle(rig.job(domain)) for domain in (ACME, DEAD)]
    assert outcomes == ["skipped: halted", "failed: unreachable"]


def test_the_rest_can_be_resumed_while_one_is_tried_again(rig, stopped, review):
    run_state.pause(stopped, Pause.USER)
    url = review(stopped)
    post(f"{url}/requeue", domain=DEAD)
    assert stopped.status().is_limited
    post(f"{url}/resume")

    assert rig.drain().done == 1


def test_trying_again_in_a_stopped_run_of_batches_starts_nothing(rig, try_again):
    rig.enqueue(DEAD, ACME, max_attempts=1, order={"batch": True})
    rig.runner().handle(rig.job(DEAD))
    try_again(DEAD)

    assert rig.run.status().queued == 2


def test_trying_again_in_a_run_that_is_out_of_budget_says_that_it_waits(stopped, review):
    run_state.pause(stopped, Pause.BUDGET)
    url = review(stopped)
    post(f"{url}/requeue", reason="unreachable")
    page = get(f"{url}?tried=1").data.decode()

    assert "Queued 1 again. Nothing is tried" in page
    assert "Trying 1 again" not in page


def test_a_run_is_renamed_at_the_same_address(rig, review):
    rig.enqueue(ACME)
    url = review(rig.run)
    post(f"{url}/rename", name="<Q1>")

    assert "<h1>&lt;Q1&gt; " in get(url).data.decode()


def test_the_list_of_runs_shows_when_each_was_started(rig, review):
    rig.enqueue(ACME)
    noon = datetime(2026, 3, 9, 12).astimezone()
    rig.store.command("HSET", rig.run.key, "created_at", int(noon.timestamp() * 1000))

    assert "09 Mar 2026" in get(origin(review(rig.run))).data.decode()


def test_a_cancelled_run_is_reopened_with_what_it_had_done(rig, stopped, review):
    run_state.cancel(stopped)
    url = review(stopped)
    assert "cancelled, with 1 company to go" in get(url).data.decode()
    post(f"{url}/reopen", budget="10")

    assert (stopped.status().state, rig.entry(DEAD).status) == ("running", "failed")
    assert rig.drain().done == 1


def test_a_reopened_sample_stays_a_sample(rig, review):
    rig.enqueue(*rig.firms(5), order={"sample": 2})
    run_state.cancel(rig.run)
    post(f"{review(rig.run)}/reopen", budget="10")

    assert (rig.run.status().state, rig.run.status().total) == ("running", 2)


def test_the_page_takes_any_budget_on_which_the_work_can_be_done(rig, review):
    rig.enqueue(*rig.firms(2), order={"sample": 1})
    rig.drain()

    assert post(f"{review(rig.run)}/rest", budget="0.007").status == 303
    assert rig.drain().done == 2


def test_a_budget_that_buys_no_call_is_refused(rig, review):
    rig.enqueue(*rig.firms(2), order={"sample": 1})
    rig.drain()

    assert b"too small" in post(f"{review(rig.run)}/rest", budget="0.001").data


def test_a_retry_asks_for_its_worst_case_but_takes_less(rig, review):
    rig.enqueue(DEAD, order={"budget": Decimal("0.01")}, max_attempts=1, model="claude-sonnet-5-6")
    rig.drain()
    requeue = f"{review(rig.run)}/requeue"

    assert b"needs a little more budget" in post(requeue).data
    assert post(requeue, budget="0.05").status == 303
    assert (rig.run.status().queued, rig.run.budget()) == (1, 50_000)


@pytest.mark.parametrize(("text", "dollars"), [("1,000", "1000"), ("$12,345.50", "12345.5")])
def test_a_budget_may_have_thousands_separators(text, dollars):
    assert budget_of(text) == Decimal(dollars)


@pytest.mark.parametrize("text", ["1,50", "0,500", "1,0000", ",100"])
def test_a_comma_that_may_be_a_decimal_one_is_refused(text):
    with pytest.raises(BadInput):
        budget_of(text)
