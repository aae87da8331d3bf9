"""A server that closes can say which runs the next one will go on with."""

from datetime import timedelta

from leadfleet.app.runs import watching
from leadfleet.app.runtime.scheduler import unfinished_at_next_start
from tests.rig import ACME, eventually


def test_a_commands_unfinished_run_waits_for_its_command(rig):
    rig.enqueue(ACME)

    assert unfinished_at_next_start(rig.app) == []


def test_its_scheduled_refresh_goes_on(rig):
    rig.judge()
    rig.age(ACME, days=1)
    watching.watch(rig.app, "leads", timedelta(seconds=1))
    eventually(lambda: watching.refresh_if_due(rig.app, rig.run))

    assert [status.name for status in unfinished_at_next_start(rig.app)] == ["leads"]
