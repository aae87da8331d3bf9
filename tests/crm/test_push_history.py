"""Pushes outlive their run, and no later run of the same name takes them for its own."""

import pytest

from leadfleet.ledger.formats import open_format
from leadfleet.ledger.icps import decisions
from leadfleet.ledger.pushes import (
    all_pushes,
    forget_domain,
    pushes_of,
    undoable_pushes,
    writes_of,
)
from leadfleet.ledger.runs.catalog import find_run
from leadfleet.ledger.runs.deletion import delete_run
from leadfleet.ledger.upgrade.old_pushes import upgrade_pushes
from leadfleet.records.codes import Segment
from tests import stored
from tests.crm.steps import decided
from tests.rig import ACME, decide

FIRST, SECOND = "firm000.example", "firm001.example"


@pytest.fixture
def crm():
    """None of this depends on the CRM, so one is enough."""
    return "hubspot"


def delete_and_run_again(rig):
    delete_run(rig.run)
    rig.enqueue(text=(rig.folder / "leads.csv").read_text())


def as_in_format_3(rig):
    rig.store.command("DEL", f"{rig.run.key}:pushes")


def numbers(pushes):
    return [push.number for push in pushes]


def test_the_list_marks_the_pushes_of_a_deleted_run(rig, portal, push, command):
    decided(rig, portal, 1)
    push()
    assert "(deleted)" not in command("pushes")

    delete_and_run_again(rig)
    assert "leads (deleted)" in command("pushes")


def test_a_new_run_does_not_go_on_with_a_deleted_runs_open_push(rig, portal, push):
    decided(rig, portal, 2)
    push("--limit", 1)
    delete_and_run_again(rig)
    decide(rig.run, SECOND, Segment.FIT)

    assert push("--json")["push"] == 2


def test_undoing_a_deleted_runs_push_leaves_a_new_runs_flags(rig, portal, push, undo):
    decided(rig, portal, 1)
    push()
    delete_and_run_again(rig)
    decisions.flag(rig.run, FIRST, "HubSpot refused it")
    undo()

    assert list(decisions.flags(rig.run)) == [FIRST]


def test_undoing_a_deleted_runs_push_does_not_give_it_to_a_new_run(rig, portal, push, undo):
    decided(rig, portal, 1)
    push()
    delete_and_run_again(rig)
    undo()

    assert pushes_of(rig.run) == []


def test_a_push_is_undoable_until_it_is_undone(rig, portal, push, undo):
    decided(rig, portal, 1)
    push()
    assert undoable_pushes(rig.run) == [1]

    undo()
    assert undoable_pushes(rig.run) == []


def test_a_push_that_was_wholly_refused_is_not_undoable(rig, portal, push):
    (company,) = decided(rig, portal, 1)
    portal.refuse(company)
    push(code=1)

    assert undoable_pushes(rig.run) == []


def test_a_forgotten_domain_leaves_every_push(rig, portal, push, undo):
    decided(rig, portal, 2)
    push()
    undo()
    push()
    still_undoable = forget_domain(rig.store, FIRST)

    left = [write.domain for it in all_pushes(rig.store) for write in writes_of(rig.store, it)]
    assert (still_undoable, left) == (1, [SECOND, SECOND])


@pytest.mark.parametrize("number", [2, 3])
def test_an_older_ledgers_run_keeps_its_push(store, number):
    stored.load(store, stored.FOLDER / f"format-{number}.jsonl")
    open_format(store)

    assert numbers(pushes_of(find_run(store, "leads"))) == [1]


def test_the_upgrade_gives_a_run_no_push_from_before_it_was_made(rig, portal, push):
    decided(rig, portal, 1)
    push()
    delete_and_run_again(rig)
    decide(rig.run, FIRST, Segment.NOT_FIT)
    push()
    as_in_format_3(rig)
    for _ in range(2):
        upgrade_pushes(rig.store)

    assert numbers(pushes_of(rig.run)) == [2]


def test_the_upgrade_dates_a_run_by_a_version_older_than_its_creation_time(rig, portal, push):
    decided(rig, portal, 1)
    push()
    as_in_format_3(rig)
    rig.store.command("HDEL", rig.run.key, "created_at")  # format 2 stored none
    rig.enqueue(ACME, max_pages=3)  # a second version
    upgrade_pushes(rig.store)

    assert numbers(pushes_of(rig.run)) == [1]
