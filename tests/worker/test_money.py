"""Tests that calls are priced correctly, and that a run keeps to its budget."""

from decimal import Decimal

import pytest

from leadfleet.config.price_lookup import list_price
from leadfleet.errors import BadInput
from leadfleet.ledger.fleet.call_rate import CallRate
from leadfleet.ledger.jobs.lease import Reservation, claim
from leadfleet.ledger.runs import run_state
from leadfleet.records.journal import Usage
from leadfleet.sandbox.messages import Say
from tests.rig import ACME, acme, billed, note


def test_a_capped_run_uses_most_of_a_small_budget_and_never_more(rig):
    domains = [f"firm{n}.many.example" for n in range(60)]
    rig.web.sites |= {domain: acme() for domain in domains}
    rig.api.always = Say(note().calls, output_tokens=2000)
    rig.enqueue(*domains, order={"budget": Decimal("0.03")})
    status = rig.drain(threads=20)

    assert (status.pause, status.failed) == ("budget", 0)
    assert 24_000 <= billed(rig.api) <= status.spent <= 30_000

    run_state.resume(rig.run, 1_000_000)
    assert rig.drain(threads=20).done == len(rig.api.calls) == 60


def test_open_reservations_hold_a_quarter_of_what_is_left_but_always_one_call(rig):
    domains = [f"{name}.example" for name in "abcd"]
    rig.enqueue(*domains, order={"budget": Decimal(1)})
    a, b, c, d = (claim(rig.store, rig.job(domain), 30) for domain in domains)
    pace = CallRate(rig.store, "account", "model")

    assert a.reserve(900_000, pace, pace.slot()) is Reservation.OK
    assert b.reserve(1, pace, pace.slot()) is Reservation.WAIT
    rig.lapse("a.example")
    assert b.reserve(1, pace, pace.slot()) is Reservation.MAKE_WAY

    claim(rig.store, rig.job("a.example"), 30)
    assert rig.run.status().doubtful == rig.run.status().spent == 900_000
    assert b.reserve(15_000, pace, pace.slot()) is Reservation.OK
    assert c.reserve(10_000, pace, pace.slot()) is Reservation.OK
    assert d.reserve(1, pace, pace.slot()) is Reservation.WAIT


def test_a_budget_of_nothing_buys_no_call(rig):
    rig.judge(order={"budget": Decimal(0)})

    assert (rig.run.status().pause, rig.api.calls) == ("budget", [])


def test_cached_tokens_are_priced_as_cached():
    price = list_price("claude-sonnet-5-6")
    usage = Usage(
        input_tokens=100, cache_write_tokens=1000, cache_read_tokens=10_000, output_tokens=10
    )

    assert price.of(usage) == 100 * 2 + 1000 * 2.5 + 10_000 * 0.1 + 10 * 10


def test_a_long_prompt_is_priced_at_its_tier():
    price = list_price("claude-haiku-5-5")

    assert price.of(Usage(input_tokens=100_000)) == 10_000
    assert price.of(Usage(input_tokens=200_000)) == 100_000


def test_the_prompt_is_cached_across_domains(rig):
    rig.web.sites |= {ACME: acme(), "other.example": acme()}
    rig.enqueue(ACME, "other.example")
    rig.drain()

    first, second = (call.usage for call in rig.api.calls)
    assert first["cache_creation_input_tokens"] == second["cache_read_input_tokens"] > 0


def test_a_model_with_no_known_price_is_refused(rig):
    with pytest.raises(BadInput, match="LEADFLEET_PRICE_INPUT"):
        rig.enqueue(ACME, model="my-local-model")


def test_a_local_model_can_be_given_the_price_zero(rig, monkeypatch):
    monkeypatch.setattr("leadfleet.sandbox.standin.MODELS", {"my-local-model": "active"})
    entry = rig.judge(
        model="my-local-model", price_input=0, price_output=0, order={"budget": Decimal(0)}
    )

    assert (entry.segment, entry.cost) == ("fit", 0)
