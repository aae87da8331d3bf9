"""A ledger that is too large loses its oldest pages, and nothing else."""

import pytest

from leadfleet.ledger import keys
from leadfleet.ledger.companies.eviction import SnapshotEviction

DOMAINS = [f"firm{n}.example" for n in range(40)]  # the oldest first


@pytest.fixture(autouse=True)
def snapshots(store):
    store.command("SET", "lf:host:firm0.example", "", "EX", 100)
    for number, domain in enumerate(DOMAINS):
        for key in keys.snapshot_keys(domain):
            store.command("SET", key, "pages", "EX", 1000 + 10 * number)


def kept(store):
    return [domain for domain in DOMAINS if store.command("EXISTS", *keys.snapshot_keys(domain))]


def test_a_ledger_within_its_size_keeps_every_page(store):
    SnapshotEviction(store, 10**9).step()

    assert kept(store) == DOMAINS


def test_only_the_oldest_pages_go(store):
    SnapshotEviction(store, 1).step()

    assert kept(store) == DOMAINS[10:]
    assert store.command("EXISTS", "lf:host:firm0.example")


def test_the_newest_pages_stay_however_large_the_rest_is(store):
    eviction = SnapshotEviction(store, 1)
    while eviction.step():
        pass

    assert kept(store) == DOMAINS[-18:]
