"""A large snapshot is stored in two parts, which come and go together."""

import random

import pytest

from leadfleet.ledger.companies.snapshots import read_snapshot
from leadfleet.ledger.keys import snapshot_keys
from leadfleet.sandbox.templates import page
from tests.rig import ACME, PITCH, acme_with

NOISE = [random.Random(number).randbytes(30).hex() for number in range(200)]


@pytest.fixture
def large(rig):
    rig.judge(acme_with(home=page("Acme", PITCH, *NOISE)))
    assert rig.store.command("EXISTS", *snapshot_keys(ACME)) == 2
    return rig


def home_of(rig):
    return read_snapshot(rig.store, ACME).snapshot.pages[f"https://{ACME}/"]


def test_a_large_snapshot_is_read_back_whole(large):
    assert set(NOISE) <= set(home_of(large).body)


def test_both_parts_expire_together(large):
    start, rest = (large.store.command("PTTL", key) for key in snapshot_keys(ACME))

    assert start == pytest.approx(rest, abs=5000)
    assert rest > 0


def test_a_small_snapshot_leaves_nothing_of_the_large_one_that_it_replaces(large):
    large.web.sites[ACME] = acme_with(home=page("Acme", PITCH, "We have a new site."))

    large.refresh(max_age=0)
    large.drain()

    assert "We have a new site." in home_of(large).body
    assert large.store.command("EXISTS", *snapshot_keys(ACME)) == 1


@pytest.mark.parametrize("arguments", [("delete", "leads"), ("forget", ACME)])
def test_both_parts_go_with_the_company(large, command, arguments):
    command(*arguments)

    assert large.store.command("KEYS", "lf:snapshot:*") == []
