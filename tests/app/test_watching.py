"""A schedule is carried out once a period, by whichever process is running."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from decimal import Decimal

import pytest

from leadfleet.app.results import reports
from leadfleet.app.runs import deleting, run_control, watching
from leadfleet.app.runtime.scheduler import Scheduler
from leadfleet.ledger.runs import run_state, watches
from leadfleet.ledger.runs.run import Run
from leadfleet.records.base import now
from leadfleet.records.status import Pause
from tests.rig import ACME, HIRING, SDR, employer

WEEK = timedelta(days=7)


@pytest.fixture
def watched(rig):
    rig.judge(employer(), icp=HIRING)
    watching.watch(rig.app, "leads", WEEK, Decimal(1))
    rig.web.sites[ACME] = employer(SDR)
    return rig


def tick(rig):
    """Let a new scheduler take a step, and return the names of the runs that it started."""
    started = []
    Scheduler(rig.app, lambda work: started.append(work.name)).tick()
    return started


def overview(rig):
    return reports.overview(rig.app, "leads")


def days_to_next(rig):
    return round((overview(rig).watch.next_at - now()) / timedelta(days=1))


def test_a_run_has_no_schedule_unless_it_is_given_one(rig, command):
    rig.judge()
    rig.age(None, 60)

    assert (tick(rig), command("status", "--json")["watch"]) == ([], None)
    assert "has no schedule" in command("watch")


def test_nothing_happens_before_the_time(watched):
    watched.age(None, 6.9)

    assert tick(watched) == []


def test_of_many_schedulers_one_starts_the_refresh(watched):
    watched.age(None, 7)
    with ThreadPoolExecutor(6) as pool:
        started = [name for names in pool.map(tick, [watched] * 6) for name in names]
    watched.drain()

    assert (started, tick(watched), watched.entry().segment) == (["leads"], [], "fit")


@pytest.mark.parametrize(("asleep", "to_next"), [(7, 7), (23, 5), (27, 8)])
def test_missed_periods_are_made_up_for_once_on_the_same_weekday(watched, asleep, to_next):
    watched.age(None, asleep)
    tick(watched)
    watched.drain()

    assert (tick(watched), days_to_next(watched)) == ([], to_next)


def test_a_period_that_was_cut_short_does_not_get_its_budget_twice(watched, monkeypatch):
    watched.age(None, 7)
    with monkeypatch.context() as patch:
        patch.setattr(watches, "confirm_period", lambda run: None)
        tick(watched)
    watched.drain()
    spent = overview(watched).last_refresh.cost

    assert watches.begin_period(watched.run) == 1_000_000 - spent < 1_000_000


def test_those_whom_a_period_had_no_budget_for_are_first_in_the_next(rig):
    first, second = rig.firms(2)
    rig.enqueue(first, second)
    rig.drain()
    rig.refresh(max_age=0)
    rig.runner().handle(rig.job(first))
    run_state.pause(rig.run, Pause.BUDGET)
    rig.refresh(max_age=0)

    due = rig.store.command("ZRANGE", rig.run.key_of("due"), 0, -1)
    assert due == [second.encode(), first.encode()]


def test_a_pause_by_a_person_holds_and_the_schedule_says_so(watched, command):
    watched.refresh(max_age=0)
    run_control.pause(watched.app, "leads")
    watched.age(None, 7)

    assert (tick(watched), watched.run.status().pause) == ([], "user")
    assert "Someone has paused the run" in command("status")


def test_a_refresh_that_an_outage_paused_is_resumed(watched):
    watched.age(None, 7)
    tick(watched)
    run_state.pause(watched.run, Pause.NETWORK_OUTAGE)

    assert (tick(watched), watched.drain().segments["fit"]) == (["leads"], 1)


def test_lists_take_turns_so_that_a_company_on_both_is_read_once(watched):
    watched.enqueue(ACME, name="other")
    watching.watch(watched.app, "other", WEEK)
    watched.age(None, 7)
    requests = len(watched.web.visits)

    assert (tick(watched), tick(watched)) == (["leads"], [])
    watched.run = Run(watched.store, "leads")
    watched.drain()
    assert tick(watched) == ["other"]
    assert watched.paths[requests:].count("/") == 1
    assert "It updated 1 company" in reports.overview(watched.app, "other").last_refresh.summary


@pytest.mark.parametrize(
    ("days", "jobs", "summary"),
    [
        (1, (), "Nothing was due"),
        (31, (), "It read 1 site for $0.00. No answer has changed."),
        (31, (SDR,), "1 company has changed."),
    ],
)
def test_the_last_refresh_says_what_it_read_cost_and_found(rig, command, days, jobs, summary):
    rig.judge(employer(), icp=HIRING)
    rig.web.sites[ACME] = employer(*jobs)
    rig.age(None, days)
    rig.refresh()
    rig.drain()

    assert summary in command("status")
    assert (command("status", "--json")["last_refresh"]["cost_usd"] > 0) == bool(jobs)


def test_a_new_budget_leaves_the_next_time_as_it_is(watched, command):
    watched.age(None, 3)
    command("watch", "leads", "--budget", "2")

    assert (days_to_next(watched), overview(watched).watch.budget) == (4, 2_000_000)


@pytest.mark.parametrize(
    "options", [("--every", "0"), ("--budget", "0"), ("--off", "--every", "7")]
)
def test_a_schedule_that_could_do_nothing_is_refused(rig, command, options):
    rig.judge()
    command("watch", *options, code=2)

    assert overview(rig).watch is None


def test_off_ends_the_schedule(watched, command):
    command("watch", "leads", "--off")
    watched.age(None, 7)

    assert tick(watched) == []


def test_a_schedule_goes_with_its_run(watched):
    deleting.delete_run(watched.app, "leads")

    assert watched.store.command("KEYS", "*watch*") == []
