"""Tests that Message Batches give the same notes for half the price, each paid for once."""

import json
import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import anthropic
import pytest

from leadfleet.app.runs import run_control, submitting
from leadfleet.config.icp_file import example_text, parse_icp
from leadfleet.config.submission import Submission
from leadfleet.errors import Conflict, Fault
from leadfleet.ledger.jobs.message_batches import Batches
from leadfleet.ledger.runs import run_state
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Sample
from leadfleet.results.estimate import estimate
from leadfleet.sandbox.batch_standin import EXPIRED
from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.messages import Say, error
from leadfleet.sandbox.standin import KEY
from leadfleet.worker.batches.batch_api import BatchApi
from leadfleet.worker.batches.batcher import Batcher
from leadfleet.worker.model.access import Access
from tests.rig import ACME, AGENCY, billed, eventually, fetch, firms, note
from tests.shell import family

BATCH = {"batch": True}
OTHER = {
    "model": "claude-haiku-5-5",
    "max_tokens": 600,
    "messages": [{"role": "user", "content": "Hi"}],
}


def times_billed(api):
    """Count how often each turn of each domain was billed."""
    paid = (call for call in api.calls if call.usage and call.domain)
    return Counter((call.domain, len(call.request["messages"])) for call in paid)


def make_ready(rig, count=3, **order):
    """Enqueue a batch run, work until every domain waits for a batch, and return the domains."""
    domains = rig.firms(count)
    rig.enqueue(*domains, order=BATCH | order, lease_s=1)
    results = {rig.runner().handle(rig.job(domain)) for domain in domains}
    assert results == {"waiting for a batch"}
    return domains


def send_unending_batch(rig):
    """Send three domains in a batch that stays open until `may_end` is set, and return them."""
    rig.api.batches.may_end.clear()
    domains = make_ready(rig)
    rig.runner().tend_batches(rig.run.id)
    return domains


def tend_until(rig, condition):
    """Send and collect batches until `condition` holds for the run's status."""
    runner = rig.runner()
    eventually(lambda: runner.tend_batches(rig.run.id) or condition(rig.run.status()))


def test_a_batch_per_turn_gives_the_same_note_for_half_the_price(rig):
    rig.judge(name="to warm the cache")
    live, batched = (
        rig.judge(None, fetch("/about"), note(), name=name, order={"fresh": True, "batch": batch})
        for name, batch in (("live", False), ("batched", True))
    )

    assert [(e.verdict, e.quote, e.url) for e in batched.note.evidence] == [
        (e.verdict, e.quote, e.url) for e in live.note.evidence
    ]
    assert batched.cost == pytest.approx(live.cost / 2, abs=2)
    assert [len(batch.requests) for batch in rig.api.batches.made] == [1, 1]
    assert rig.paths.count("/about") == 2
    sample = Sample(size=1, of=101, out=None)
    told, told_live = (estimate(Run(rig.store, name), sample, 10) for name in ("batched", "live"))
    assert told.cost == pytest.approx(told_live.cost, rel=0.01)
    assert told.budget_needed == pytest.approx([x / 2 for x in told_live.budget_needed], rel=0.01)


def test_domains_wait_for_their_batch_with_no_lease(rig):
    domains = send_unending_batch(rig)
    status = rig.run.status()

    assert (status.running, status.queued, status.wait) == (0, 3, "batch")
    assert status.batched[:2] == (1, 3)
    assert rig.runner().handle(rig.job(domains[0])) == "skipped: held"


def test_a_batchs_worst_case_is_reserved_until_it_is_collected(rig):
    send_unending_batch(rig)
    reserved = rig.run.status().batched.reserved
    rig.api.batches.may_end.set()
    done = rig.drain()

    assert (done.done, done.batched) == (3, (0, 0, 0, 0))
    assert billed(rig.api) <= done.spent < reserved
    assert rig.store.command("KEYS", "*:batch*") == rig.store.command("KEYS", "*:bodies") == []


def test_a_budget_is_used_in_ever_smaller_batches_and_never_passed(rig):
    rig.api.always = Say(note().calls, output_tokens=2000)
    make_ready(rig, 14, budget=Decimal("0.007"))
    status = rig.drain()

    assert (status.pause, status.failed, status.done) == ("budget", 0, len(rig.api.calls))
    assert 5000 <= billed(rig.api) <= status.spent <= 7000
    run_state.resume(rig.run, 1_000_000)
    assert rig.drain().done == len(rig.api.calls) == 14


def test_a_batched_request_fails_its_domain_only_when_its_attempts_run_out(rig):
    expired, errored, hopeless, refused, _ = make_ready(rig, 5)
    rig.api.script(expired, error(529), EXPIRED, EXPIRED, EXPIRED)
    rig.api.script(errored, error(500))
    rig.api.script(hopeless, *[error(500)] * 9)
    rig.api.script(refused, *[error(400, "Too long")] * 9)
    status = rig.drain()

    assert (status.done, status.reasons, status.doubtful) == (3, {"model_error": 2}, 0)
    tries = Counter(call.domain for call in rig.api.calls)
    assert [tries[d] for d in (expired, errored, hopeless, refused)] == [5, 2, 3, 3]
    assert rig.entry(refused).detail == "400 Too long."


@pytest.mark.parametrize(("reply", "why"), [(error(400), "refused"), (error(402), "credit")])
def test_a_fault_of_the_account_in_mid_batch_only_pauses_the_run(rig, reply, why):
    make_ready(rig)
    rig.api.always = lambda _: reply if rig.api.calls else None
    status = rig.drain()
    assert (status.pause, status.failed, status.batched.reserved) == (why, 0, 0)

    rig.api.always = None
    run_state.resume(rig.run)
    assert rig.drain().segments["fit"] == 3
    assert set(times_billed(rig.api).values()) == {1}


def test_many_domains_that_are_each_refused_fail_without_a_pause(rig):
    for domain in make_ready(rig, 7)[1:]:
        rig.api.script(domain, *[error(403)] * 9)
    status = rig.drain()

    assert (status.state, status.done, status.failed) == ("finished", 1, 6)
    assert billed(rig.api) <= status.spent


def refuse_whole_batch(rig):
    """Have the API refuse a batch of three domains, and return the run's status."""
    make_ready(rig)
    rig.api.batches.script.append(lambda _: error(413))
    return rig.drain()


def test_a_batch_that_is_refused_as_a_whole_pauses_the_run(rig):
    status = refuse_whole_batch(rig)

    assert status.pause == "batch_refused"
    assert "`batch=False`" in status.why_paused


def test_unpausing_after_a_refused_batch_goes_on_without_batches(rig):
    refuse_whole_batch(rig)
    run_control.unpause(rig.app, "leads", None)

    assert (rig.drain().done, rig.api.batches.made) == (3, [])


def test_a_result_that_cannot_be_read_costs_only_one_doubtful_call(rig):
    send_unending_batch(rig)
    eventually(lambda: len(rig.api.batches.made[0].results) == 3)
    rig.api.batches.made[0].results[1]["custom_id"] = None
    rig.api.batches.may_end.set()
    status = rig.drain()

    assert (status.done, len(rig.api.calls)) == (3, 4)
    assert 0 < status.doubtful < status.spent


def test_a_run_stops_a_batch_that_nobody_waits_for_before_it_finishes(rig):
    rig.api.batches.may_start.clear()
    make_ready(rig)
    rig.runner().tend_batches(rig.run.id)
    rig.enqueue("dead.example", max_attempts=1)

    assert rig.drain().batched == (0, 0, 0, 0)
    assert rig.api.calls == []


def test_a_batch_whose_reply_was_lost_is_told_from_others_of_its_size_and_paid_once(rig):
    def among_others(create):
        others = [{"custom_id": f"theirs-{n}", "params": OTHER} for n in range(3)]
        rig.api.batches.create(others)
        create()
        rig.api.batches.create(others)
        return Reply(hang_up=True)

    rig.api.batches.may_end.clear()
    rig.api.batches.script.append(among_others)
    make_ready(rig)
    batcher = Batcher(rig.run, BatchApi(Access(rig.settings)), hold_s=0.01)
    key = f"{rig.run.key}:batches"
    for _ in range(4):  # it is missed for far longer than it may be
        rig.store.command("ZUNIONSTORE", key, 1, key, "WEIGHTS", 0)  # makes it due now
        assert batcher.step()
    rig.api.batches.may_end.set()

    assert rig.drain().segments["fit"] == len(rig.api.batches.made) == 3
    assert set(times_billed(rig.api).values()) == {1}


@pytest.mark.parametrize(
    "reply",
    [Reply(hang_up=True), error(500), error(429, retry_after_s=0.1)],
    ids=["lost", 500, 429],
)
def test_a_batch_that_never_came_to_be_is_sent_again(rig, reply):
    rig.api.batches.script.append(lambda _: reply)
    make_ready(rig, 1)
    status = rig.drain()

    assert (status.done, status.doubtful, len(rig.api.batches.made)) == (1, 0, 1)


def test_a_sender_that_wakes_after_its_batch_was_taken_over_sends_nothing(rig):
    make_ready(rig)
    batches = Batches(rig.run)
    api = BatchApi(Access(rig.settings))
    frozen = batches.draft(api.account, longest_wait_s=0, hold_s=0)
    bodies = list(batches.bodies(frozen))
    assert rig.drain().done == 3

    late = Batcher(rig.run, api, hold_s=30)
    late._batches.bodies = lambda _: bodies
    late._send(frozen)
    assert len(rig.api.batches.made) == 1


def test_results_are_of_use_after_the_pages_would_have_expired(rig):
    (domain,) = make_ready(rig, 1)
    rig.api.script(domain, fetch("/pricing"), note())
    rig.runner().tend_batches(rig.run.id)
    rig.age(None, days=20)
    fetched = len(rig.paths)

    assert rig.drain().segments["fit"] == 1
    assert (len(rig.api.calls), len(rig.paths)) == (2, fetched)
    assert not rig.store.command("EXISTS", f"{rig.run.key}:pages:{domain}")


def pause_between_batches(rig):
    """Pause while a batch is out, and collect it. One of its three domains needs another turn."""
    first, *_ = make_ready(rig)
    rig.api.script(first, fetch("/about"))
    rig.runner().tend_batches(rig.run.id)
    run_control.pause(rig.app, None)
    tend_until(rig, lambda status: not status.batched.sent)
    return rig.drain()


def test_a_paused_run_sends_no_new_batch(rig):
    status = pause_between_batches(rig)

    assert (len(rig.api.batches.made), status.pause) == (1, "user")


def test_a_pause_loses_nothing_that_was_sent(rig):
    pause_between_batches(rig)
    with pytest.raises(Conflict, match="would waste them"):
        submitting.prepare(rig.app, Submission(rig.folder / "leads.csv", fresh=True))

    run_control.resume(rig.app, None)
    assert (rig.drain().done, len(rig.api.calls)) == (3, 4)


def stall_batch_after_one_answer(rig):
    """Send a batch of three domains, of which the API answers only the first."""
    make_ready(rig)
    rig.api.always = lambda _: rig.api.batches.may_start.clear()
    rig.runner().tend_batches(rig.run.id)
    eventually(lambda: rig.api.calls)


def test_a_new_icp_is_refused_while_a_batch_is_out(rig):
    stall_batch_after_one_answer(rig)
    stricter = Submission(rig.folder / "leads.csv", parse_icp(example_text() + AGENCY))

    with pytest.raises(Conflict, match="would waste them"):
        submitting.prepare(rig.app, stricter)


def test_cancel_stops_a_batch_with_no_worker_alive(rig):
    stall_batch_after_one_answer(rig)
    run_control.cancel(rig.app, "leads")

    eventually(lambda: rig.api.batches.made[0].status == "ended")
    assert len(rig.api.calls) == 1


def test_what_a_cancelled_batch_had_done_is_kept(rig):
    stall_batch_after_one_answer(rig)
    run_control.cancel(rig.app, "leads")
    eventually(lambda: rig.api.batches.made[0].status == "ended")
    rig.enqueue(*rig.firms(3), order={"batch": False})

    assert (rig.drain().done, len(rig.api.calls), len(rig.api.batches.made)) == (3, 3, 1)


def test_a_batch_that_the_key_cannot_see_is_never_given_up(rig):
    make_ready(rig)
    rig.runner().tend_batches(rig.run.id)
    hidden = rig.api.batches.made.pop()
    assert rig.drain().pause == "batch_missing"
    with pytest.raises(Fault, match="may still be billed"):
        run_control.cancel(rig.app, "leads")

    rig.api.batches.made.append(hidden)
    rig.enqueue(*rig.firms(3))
    assert (rig.drain().done, len(rig.api.calls)) == (3, 3)


def test_workers_that_tend_at_once_send_each_request_once(rig, monkeypatch):
    monkeypatch.setattr("leadfleet.ledger.jobs.message_batches.MOST_REQUESTS", 2)
    domains = make_ready(rig, 9)
    rig.api.script(domains[0], Say(note().calls, text="A line\u2028break"))
    with ThreadPoolExecutor() as pool:
        assert {status.done for status in pool.map(lambda _: rig.drain(), range(3))} == {9}

    assert sorted(len(batch.requests) for batch in rig.api.batches.made) == [1, 2, 2, 2, 2]


def test_the_sdk_can_use_the_stand_ins_batches(rig):
    with anthropic.Anthropic(api_key=KEY, base_url=rig.api.url, max_retries=0) as client:
        batches = client.messages.batches
        made = [batches.create(requests=[{"custom_id": "a", "params": OTHER}]).id for _ in range(3)]
        assert [batch.id for batch in batches.list(limit=2)] == made[::-1]
        eventually(lambda: batches.retrieve(made[0]).processing_status == "ended")
        assert [line.result.message.content[-1].text for line in batches.results(made[0])] == ["OK"]
        with pytest.raises(anthropic.BadRequestError, match="custom_id"):
            batches.create(requests=[{"custom_id": ACME, "params": OTHER}])


def test_after_kill_9_as_a_batch_is_made_the_same_command_collects_it(shell, world):
    def kill_its_sender(create):
        reply = create()
        for process in (*family(first), first):
            if process is first or "worker" in process.cmdline():
                process.send_signal(signal.SIGKILL)
        return reply

    world.api.batches.script.append(kill_its_sender)
    command = ("run", shell.write_list(firms(world, 4)), "--batch")
    first = shell.start(*command, LEADFLEET_LEASE_S="1")
    assert "at half price" in first.ends_with(-signal.SIGKILL)

    told = json.loads(shell(*command, "--json"))
    assert (told["done"], told["doubtful_usd"], len(world.api.batches.made)) == (4, 0, 1)
