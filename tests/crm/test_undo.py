"""Tests undoing a push."""

import pytest

from leadfleet.ledger.runs.deletion import delete_run
from leadfleet.sandbox.loopback_server import Reply
from tests.crm.steps import SEGMENT, answering, batch_of, decided, is_a_write, left, queue
from tests.standins.org.ids import mint

USED_UP = {
    "hubspot": Reply('{"policyName": "DAILY"}', 429),
    "salesforce": Reply(
        '[{"errorCode": "REQUEST_LIMIT_EXCEEDED", "message": "TotalRequests Limit exceeded."}]', 403
    ),
}


def test_a_push_that_died_can_be_undone_without_being_finished(rig, portal, push, undo):
    decided(rig, portal, batch_of(portal) + 5)
    start = portal.snapshot()
    portal.on_write = lambda: portal.daily_limit_after(0)
    push(code=1)
    portal.on_write = None
    portal.daily_limit_after(1000)

    assert undo("--json")["done"] == batch_of(portal)
    assert portal.snapshot() == start


def test_a_push_leaves_alone_what_a_person_has_changed_since(rig, portal, push):
    edited, _ = decided(rig, portal, 2)
    push()
    portal.edit(edited, **{SEGMENT: "not_fit"})

    assert left(push("--json")) == {"firm000.example": "changed_since"}
    assert portal.companies[edited][SEGMENT] == "not_fit"


def test_undo_leaves_alone_what_a_person_has_changed_since(rig, portal, push, undo):
    edited, plain, deleted = decided(rig, portal, 3)
    start = portal.snapshot()
    push()
    portal.edit(edited, **{SEGMENT: "not_fit"})
    push()
    portal.archive(deleted)
    portal.edit(plain, **{SEGMENT: ""})
    delete_run(rig.run)
    said = undo()
    assert f'firm000.example ({edited}): leadfleet_segment is now "not_fit"' in said
    assert f"firm001.example ({plain}): leadfleet_segment is now empty" in said
    assert f"firm002.example ({deleted}): deleted" in said
    assert portal.snapshot()[edited] == start[edited] | {SEGMENT: "not_fit"}
    assert portal.snapshot()[plain] == start[plain]


def test_undo_refuses_another_portal(rig, portal, push, undo, crm):
    decided(rig, portal, 1)
    push()
    portal.portal_id = 7 if crm == "hubspot" else mint("00D", 2)

    assert "the settings are for" in undo(code=2)
    assert len(portal.writes) == 1


@pytest.mark.parametrize("segment", ["fit", "not_fit"])
@pytest.mark.parametrize("fault", ["daily limit", "no answer"])
def test_undo_does_not_take_a_persons_value_for_a_write_that_never_landed(
    rig, portal, push, undo, crm, fault, segment
):
    (company,) = decided(rig, portal, 1)
    reply = USED_UP[crm] if fault == "daily limit" else Reply(status=502)

    def edit_and_fail():
        portal.edit(company, **{SEGMENT: segment})
        return reply

    answering(portal, is_a_write, edit_and_fail)
    report = push("--json", code=1 if fault == "daily limit" else 0)

    assert (report["done"], queue(rig)) == (0, [])
    assert left(undo("--json")) == {"firm000.example": "changed_since"}
    assert (portal.companies[company][SEGMENT], portal.writes) == (segment, [])


def test_undo_passes_over_a_push_that_wrote_nothing(rig, portal, push, undo):
    ids = decided(rig, portal, 2)
    start = portal.snapshot()
    portal.refuse(ids[0])
    push(code=1)

    assert "To take it back" not in push(code=1)
    undo()
    assert (portal.snapshot(), queue(rig)) == (start, [])


def test_the_next_undo_finishes_one_that_was_stopped_or_distorted(rig, portal, push, undo):
    ids = decided(rig, portal, batch_of(portal) + 50)
    start = portal.snapshot()
    push()
    portal.distort(ids[0], SEGMENT, "unknown")

    def reach_the_limit_after_the_last_write():
        if len(portal.writes) == 2 * len(ids):
            portal.daily_limit_after(0)

    portal.on_write = reach_the_limit_after_the_last_write
    report = undo("--json", code=1)

    assert (report["done"], left(report)) == (batch_of(portal) - 1, {"firm000.example": "mismatch"})
    assert "used up" in report["stopped"]
    portal.daily_limit_after(1000)
    portal.distortions.clear()
    assert undo("--json")["done"] == 1
    assert portal.snapshot() == start
