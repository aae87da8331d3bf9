"""Tests how a run responds to each way in which the API or the network can fail."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from leadfleet.errors import BadInput, Fault
from leadfleet.ledger.fleet.call_rate import CallRate
from leadfleet.ledger.jobs import audit
from leadfleet.ledger.runs import run_state
from leadfleet.producer.requeue import requeue, select
from leadfleet.records.journal import Attempt, ModelFault
from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.messages import error
from leadfleet.sandbox.standin import StandIn
from leadfleet.worker.fetch.route import Route
from leadfleet.worker.model.access import Access
from tests.rig import ACME, acme, eventually, note


def attempts(rig, domain=ACME):
    """Return how many attempts the domain has had."""
    return max(
        event.number for event in audit.journal(rig.run, domain) if isinstance(event, Attempt)
    )


def many(rig, count, name="firm"):
    """Serve `count` sites that fit, and return their domains."""
    domains = [f"{name}{n}.many.example" for n in range(count)]
    rig.web.sites |= {domain: acme() for domain in domains}
    return domains


def closed_url():
    """Return a loopback URL at which nothing listens any more."""
    with StandIn() as gone:
        return gone.url


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        (error(429, code="enforced_spend_limit_reached"), "credit"),
        (error(429, code="contract_spend_limit_reached", retry_after_s=5), "credit"),
        (error(400, "Your credit balance is too low to access the API."), "credit"),
        (error(400, "You have reached your specified API usage limits."), "credit"),
        (error(400, code="organization_on_hold"), "credit"),
        (error(401), "key"),
        (error(402), "credit"),
        (error(404), "model"),
    ],
)
def test_no_credit_or_a_bad_key_pauses_the_run_and_fails_no_domain(rig, reply, why):
    rig.judge(None, reply)
    status = rig.run.status()
    assert (status.pause, status.failed, status.queued, status.spent) == (why, 0, 1, 0)

    run_state.resume(rig.run)
    rig.drain()
    assert (rig.entry().segment, attempts(rig), len(rig.paths)) == ("fit", 1, 4)


@pytest.mark.parametrize("status", [400, 403, 413])
def test_a_refused_request_fails_its_domain_at_once(rig, status):
    entry = rig.judge(None, error(status))

    assert (entry.status, entry.reason, len(rig.api.calls)) == ("failed", "model_error", 1)


@pytest.mark.parametrize("status", [400, 403, 413])
def test_requeue_starts_a_refused_domain_afresh(rig, status):
    rig.judge(None, error(status))
    requeue(rig.run, select(rig.run, [], []), rig.settings)
    rig.drain()

    assert rig.entry().segment == "fit"
    assert [e.round for e in audit.journal(rig.run, ACME) if isinstance(e, Attempt)] == [1, 2]


@pytest.mark.parametrize("status", [500, 504, 529])
def test_a_transient_error_is_retried(rig, status):
    entry = rig.judge(None, error(status))

    assert (entry.segment, attempts(rig), rig.run.status().doubtful) == ("fit", 1, 0)


@pytest.mark.parametrize(
    "reply",
    [
        Reply("<html>Sign in to the Wi-Fi</html>"),
        Reply('{"content": [', content_type="application/json"),
        Reply('{"content": null, "stop_reason": "end_turn"}', content_type="application/json"),
        Reply('{"content": [{"type": "tool_use"}], "stop_reason": "tool_use"}'),
        Reply("[]", content_type="application/json"),
        Reply(hang_up=True),
    ],
)
def test_malformed_replies_end_as_a_model_error_at_a_doubtful_cost(rig, reply):
    rig.api.always = reply
    entry = rig.judge()

    assert (entry.status, entry.reason, len(rig.api.calls)) == ("failed", "model_error", 3)
    faults = [event for event in audit.journal(rig.run, ACME) if isinstance(event, ModelFault)]
    assert rig.run.status().doubtful == sum(fault.doubtful for fault in faults) > 0


def test_a_reply_with_a_lone_surrogate_and_sparse_usage_is_used(rig):
    ((name, arguments),) = note().calls
    block = {
        "type": "tool_use",
        "id": "x",
        "name": name,
        "input": arguments | {"company": "A\ud83d"},
    }
    usage = {"input_tokens": 1000, "output_tokens": 100}
    entry = rig.judge(
        None, Reply(json.dumps({"content": [block], "stop_reason": "tool_use", "usage": usage}))
    )

    assert (entry.segment, entry.note.company, entry.cost) == ("fit", "A?", 150)


def test_a_429_holds_every_worker_and_uses_no_attempt(rig):
    rig.web.sites |= {ACME: acme(), "other.example": acme()}
    rig.api.script(ACME, error(429, retry_after_s=2))
    rig.enqueue(ACME, "other.example")
    pace = CallRate(rig.store, Access(rig.settings).account, rig.run.version().model)
    with ThreadPoolExecutor() as pool:
        first = pool.submit(rig.runner().handle, rig.job())
        eventually(lambda: "epoch" in rig.store.fields(pace.key))
        assert rig.runner().handle(rig.job("other.example")) == first.result() == "fit"

    refused, *later = rig.api.calls
    assert min(call.at for call in later) - refused.at >= 1.99
    assert attempts(rig) == 1


def refuse_a_burst(pace):
    """Refuse five calls that were in flight together, and return their slots."""
    slots = [pace.slot() for _ in range(5)]
    for slot in slots:
        pace.slow_down(slot, 1)
    return slots


def test_the_rate_is_cut_once_for_a_burst_of_refusals(store):
    pace = CallRate(store, "account", "model")
    slots = refuse_a_burst(pace)

    assert pace.slot().rate == pytest.approx(slots[0].rate / 2, rel=0.01)


def test_the_rate_climbs_again_after_a_cut(store):
    pace = CallRate(store, "account", "model")
    slots = refuse_a_burst(pace)
    rates = [pace.slot().rate for _ in range(600)]

    assert rates == sorted(rates)
    assert rates[-1] > slots[-1].rate


def test_the_rate_keeps_to_the_accounts_limit(store):
    pace = CallRate(store, "account", "model")
    assert pace.slot().rate > 3

    pace.ceiling = 3
    assert pace.slot().rate == 3


@pytest.mark.parametrize("status", [500, 529])
def test_an_api_outage_is_waited_out(rig, status):
    domains = many(rig, 4)
    rig.api.always = lambda _: error(status) if len(rig.api.calls) < 18 else None
    rig.enqueue(*domains, max_attempts=1)

    assert rig.drain(threads=4).segments["fit"] == 4


def test_one_domain_that_always_gets_a_500_is_no_outage(rig):
    domains = many(rig, 3)
    rig.api.script(domains[0], *[error(500)] * 9)
    rig.enqueue(*domains, max_attempts=1)
    status = rig.drain(threads=3)

    assert (status.done, status.reasons) == (2, {"model_error": 1})


def test_a_long_api_outage_pauses_the_run(rig):
    rig.judge(outage_s=1, anthropic_base_url=closed_url())
    status = rig.run.status()

    assert (status.pause, status.failed, status.spent) == ("api_outage", 0, 0)


def test_a_rate_limit_that_never_lifts_pauses_the_run_too(rig):
    rig.api.always = error(429)
    rig.judge(outage_s=0.5)

    assert rig.run.status().pause == "api_outage"


def test_good_domains_do_not_fail_while_the_network_is_away(rig):
    earlier, later = many(rig, 3, "early"), many(rig, 12, "late")
    rig.enqueue(*earlier, max_attempts=2)
    rig.drain()
    rig.web.offline = True
    rig.enqueue(*earlier, *later)
    with ThreadPoolExecutor() as pool:
        draining = pool.submit(rig.drain, threads=12)
        eventually(lambda: rig.run.status().wait == "network")
        rig.web.offline = False
        status = draining.result()

    assert (status.segments["fit"], status.wait) == (15, None)


def test_a_list_of_dead_domains_is_no_outage(rig):
    alive = many(rig, 3)
    rig.enqueue(*alive, max_attempts=1)
    rig.drain()
    visits = len(rig.web.visits)
    rig.enqueue(*alive, *(f"dead{n}.example" for n in range(30)))

    assert rig.drain(threads=30).reasons == {"unreachable": 30}
    assert len(rig.web.visits) == visits


def test_a_long_network_outage_pauses_the_run(rig):
    rig.route = replace(Route.from_settings(rig.settings), proxy=closed_url())
    rig.judge(outage_s=1)
    status = rig.run.status()

    assert (status.pause, status.failed, attempts(rig)) == ("network_outage", 0, 1)


@pytest.mark.parametrize(
    ("settings", "model", "says"),
    [
        ({"anthropic_api_key": "wrong"}, "claude-haiku-5-5", "ANTHROPIC_API_KEY"),
        ({}, "claude-sonnet-4-5", "retired"),
        ({}, "claude-haiku-9", "LEADFLEET_MODEL"),
    ],
)
def test_the_key_and_the_model_are_checked_before_any_work(rig, settings, model, says):
    rig.overrides |= settings

    with pytest.raises(BadInput, match=says):
        Access(rig.settings).check_model(model)


def test_the_check_says_when_the_api_cannot_be_reached(rig):
    rig.overrides["anthropic_base_url"] = closed_url()

    with pytest.raises(Fault, match="could not be reached"):
        Access(rig.settings).check_model("claude-haiku-5-5")
