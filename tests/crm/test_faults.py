"""Tests a push that meets limits, refusals, lost replies and kill -9."""

import signal

import pytest

from leadfleet.ledger.pushes import all_pushes, lock_portal, writes_of
from leadfleet.records.codes import Segment
from tests.crm.steps import (
    SEGMENT,
    batch_of,
    decided,
    is_a_read,
    left,
    queue,
    settings_for,
    written,
)
from tests.rig import decide


def test_a_paged_search_under_rate_limits_still_writes_every_record(rig, crm, portal, push):
    ids = decided(rig, portal, 40, with_ids=False)
    portal.page_size = 15
    portal.limit(4, 0.3)
    if crm == "hubspot":  # it tells how near that limit is, but not the one on search
        portal.limit_search(1, 0.5)
    push()

    assert {403, 429} & {*portal.statuses}
    assert written(portal) == sorted(ids)


@pytest.mark.parametrize("requests", range(6))
def test_wherever_the_daily_limit_stops_a_push_it_goes_on_with_each_record_written_once(
    rig, portal, preview, push, undo, requests
):
    ids = decided(rig, portal, batch_of(portal) + 1)
    start = portal.snapshot()
    preview()
    to_plan = sum("oauth2" not in path for _, path, _ in portal.requests)
    portal.daily_limit_after(to_plan + requests)

    assert "are used up" in push(code=1)
    portal.daily_limit_after(1000)
    push()
    assert written(portal) == sorted(ids)
    (only,) = all_pushes(rig.store)
    assert {write.state for write in writes_of(rig.store, only)} == {"verified"}
    undo()
    assert portal.snapshot() == start


@pytest.mark.parametrize(
    "fault",
    [lambda p: p.lose_reply(2), lambda p: p.fail(2, lands=True), lambda p: p.fail(2, lands=False)],
    ids=["lost reply", "502 that landed", "502 that did not"],
)
@pytest.mark.parametrize("verb", ["push", "undo"])
def test_after_a_lost_reply_it_reads_before_it_writes_again(rig, portal, push, undo, fault, verb):
    ids = decided(rig, portal, batch_of(portal) + 5)
    if verb == "undo":
        push()
        portal.writes.clear()
    fault(portal)

    assert (undo if verb == "undo" else push)("--json")["done"] == len(ids)
    assert written(portal) == sorted(ids)
    lost = next(n for n, status in enumerate(portal.statuses) if status in (None, 502))
    assert is_a_read(*portal.requests[lost + 1][:2])


@pytest.mark.parametrize("hook", ["on_write", "before_write"])
def test_after_kill_9_in_mid_push_each_record_is_written_once_and_undo_restores_all(
    rig, portal, command, push, undo, shell, crm, hook
):
    ids = decided(rig, portal, 2 * batch_of(portal) + 50)
    portal.edit(
        ids[-60], **{SEGMENT: "not_fit", "leadfleet_score": "12.5", "leadfleet_date": "2026-01-02"}
    )
    start = portal.snapshot()
    batches = iter(range(9))

    def kill_at_the_second_batch():
        if next(batches) == 1:
            process.kill()
            process.wait()

    setattr(portal, hook, kill_at_the_second_batch)
    env = settings_for(portal) | {"LEADFLEET_REDIS_URL": rig.store.url}
    process = shell.start("push", crm, "--apply", "--yes", **env)
    process.ends_with(-signal.SIGKILL)

    assert push("--json")["done"] == 50
    assert written(portal) == sorted(ids)
    assert f"{len(ids)} verified" in command("pushes")
    undo()
    assert portal.snapshot() == start


@pytest.mark.parametrize("whole_batch", [False, True])
def test_only_a_refused_record_waits_in_the_queue_for_the_next_push(rig, portal, push, whole_batch):
    ids = decided(rig, portal, 20)
    secret = getattr(portal, "CLIENT_SECRET", portal.TOKEN)
    portal.refuse(ids[7], f"Rule 9 forbids it for {secret}.", whole_batch)
    report = push("--json", code=1)

    assert report["done"] == 19
    assert left(report) == {"firm007.example": "refused"}
    assert queue(rig) == ["firm007.example"]
    assert "Rule 9 forbids it for [token]" in rig.entry("firm007.example").flag
    portal.refused.clear()
    assert push("--json")["done"] == 1
    assert (written(portal), queue(rig)) == (sorted(ids), [])


def test_a_mismatch_is_never_done_waits_for_a_person_and_is_undone_too(
    rig, portal, command, push, undo
):
    ids = decided(rig, portal, 3)
    start = portal.snapshot()
    portal.distort(ids[1], SEGMENT, "not_fit")
    said = push(code=1)

    assert 'leadfleet_segment is "not_fit", not "fit"' in said
    assert "Written and read back: 2 companies" in said
    assert left(push("--json", code=1)) == {"firm001.example": "mismatch"}
    assert (written(portal), queue(rig)) == (sorted(ids), ["firm001.example"])

    portal.distortions.clear()
    decide(rig.run, "firm001.example", Segment.FIT)
    assert push("--json")["done"] == 1
    assert left(command("undo", 1, "--json")) == {"firm001.example": "pushed_since"}
    undo()
    assert "undone already" in undo()
    undo(1)
    assert portal.snapshot() == start


def test_a_company_that_changes_after_it_was_shown_is_not_written(rig, portal, push):
    ids = decided(rig, portal, batch_of(portal) + 1)
    portal.on_write = lambda: portal.edit(ids[-1], **{SEGMENT: "not_fit"})

    assert left(push("--json")) == {f"firm{len(ids) - 1}.example": "changed_since"}
    assert written(portal) == sorted(ids[:-1])


def test_two_commands_never_write_to_one_portal_at_once(
    rig, portal, command, preview, push, monkeypatch
):
    decided(rig, portal, 1)
    monkeypatch.setattr("leadfleet.ledger.pushes._WAIT_S", 0)
    with lock_portal(rig.store, str(portal.portal_id)):
        assert "Another push or undo" in push(code=1)
        assert "dry run" in preview()
    portal.before_write = lambda: rig.store.command(
        "SET", f"lf:portal:{portal.portal_id}", "another"
    )

    assert "may have taken over" in push(code=1)


def test_refused_records_never_starve_the_rest_of_a_limited_push_or_undo(rig, portal, push, undo):
    ids = decided(rig, portal, 6)
    start = portal.snapshot()
    for company in ids[:3]:
        portal.refuse(company)
    push("--limit", 2, code=1)
    decide(rig.run, "firm000.example", Segment.FIT)  # which takes its flag down
    push("--limit", 2, code=1)
    push("--limit", 2)
    assert written(portal) == sorted(ids[3:])

    del portal.refused[ids[2]]  # the others that were refused still are
    push("--limit", 2, code=1)
    push("--limit", 2, code=1)
    assert written(portal) == sorted(ids[2:])

    portal.refuse(ids[2])
    portal.refuse(ids[3])
    undo("--limit", 2, code=1)
    undo("--limit", 2)
    assert [company for company in ids if portal.snapshot()[company] != start[company]] == ids[2:4]
