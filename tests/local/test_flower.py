"""Flower shows one run at a time, and says only what is true of it."""

import pytest
from celery.exceptions import Retry

from leadfleet.local.flower.tasks import Tasks
from leadfleet.sandbox.messages import error
from leadfleet.worker.serve import end_task
from tests.rig import ACME, acme
from tests.shell import flower_get, origin, printed_url

TABLE = "/tasks/datatable?draw=1&start=0&length=9&order[0][column]=0"


@pytest.fixture
def start_flower(rig, shell):
    def start():
        return origin(
            printed_url(shell.start("flower", LEADFLEET_REDIS_URL=rig.store.url), "Flower")
        )

    return start


def test_the_table_has_the_tasks_of_the_run_in_its_heading_alone(rig, start_flower):
    rig.judge(name="first")
    first = rig.run.id
    rig.enqueue("dead.example", name="second", max_attempts=1)
    rig.drain()
    flower = start_flower()

    def shown(run, search=""):
        heading = flower_get(f"{flower}/leadfleet/runs?run={run}").json()["says"]
        table = flower_get(f"{flower}{TABLE}&run={run}&search[value]={search}").json()
        return heading.split()[0], [task["args"] for task in table["data"]]

    assert shown("") == ("second", ["dead.example"])
    assert shown(first) == shown(first, "acme+OR+dead") == ("first", [ACME])


def test_a_run_that_nobody_works_on_is_said_to_be_stopped(rig, start_flower):
    rig.enqueue(ACME)

    assert (
        "leads is stopped: 0 of 1" in flower_get(f"{start_flower()}/leadfleet/runs").json()["says"]
    )


def test_the_link_to_a_worker_that_has_ended_says_so(rig, start_flower):
    rig.judge()
    flower = start_flower()
    (task,) = flower_get(flower + TABLE).json()["data"]
    page = flower_get(f"{flower}/worker/{task['worker']}")

    assert (page.status, b"This worker has ended" in page.data) == (200, True)


def test_no_domain_is_a_success_when_the_api_pauses_its_run(rig):
    rig.web.sites |= {ACME: acme(), "next.example": acme()}
    rig.api.always = error(400, "Your credit balance is too low")
    rig.enqueue(*rig.web.sites)

    for domain in rig.web.sites:
        with pytest.raises(Retry):
            end_task(rig.runner().handle(rig.job(domain)))


def test_a_look_up_that_has_ended_is_a_success(rig):
    rig.enqueue(text="Company\nNowhere Brewery", order={"find_domains": True})
    (key,) = rig.run.domains()

    assert end_task(rig.runner().handle(rig.job(key))) == "looked up: no_website_found"


def test_a_domain_that_was_in_flight_when_flower_started_is_looked_up_at_its_end(rig):
    rig.enqueue(ACME)
    tasks = Tasks()
    tasks.add_results(rig.run, [])
    times = {"timestamp": 1, "local_received": 1, "clock": 1}
    tasks.event({"type": "task-succeeded", "uuid": "a", "hostname": "a worker", **times})

    assert not tasks.has_results_of(rig.run)
