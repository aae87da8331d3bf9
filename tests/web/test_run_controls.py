"""Tests the buttons that control a run: none of them spends what was not asked for."""

from contextlib import closing
from datetime import datetime

import pytest

from leadfleet.app.runs.run_control import RequeueSelection
from leadfleet.app.runtime.background import Background
from leadfleet.ledger.runs import run_state
from leadfleet.records.status import Pause
from tests.rig import ACME, acme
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


def test_trying_one_again_does_not_start_the_rest_of_a_stopped_run(rig, stopped, monkeypatch):
    started = []
    monkeypatch.setattr(Background, "run_to_completion", lambda _, work: started.append(work))
    with closing(Background(rig.app)) as background:
        background.try_again("leads", RequeueSelection(domains=[DEAD]), None)

    assert (rig.entry(DEAD).status, started) == ("queued", [])


def test_trying_again_in_a_paused_run_says_that_it_waits(stopped, review):
    run_state.pause(stopped, Pause.USER)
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
