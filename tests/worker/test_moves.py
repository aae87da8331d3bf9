"""A domain that leads to another: which moves are followed, and that the target is read once."""

import pytest

from leadfleet.domains.names import with_suffix_of
from leadfleet.ledger.formats import open_format
from leadfleet.producer.requeue import requeue, select
from leadfleet.records.codes import Reason
from leadfleet.sandbox.loopback_server import Reply, redirect
from leadfleet.sandbox.web import MadeUpSite
from tests.rig import ACME, acme, acme_with, export
from tests.shell import read_csv

NEW = "acme.test"


def moved(rig, target, *domains):
    rig.web.sites[target] = acme()
    rig.web.sites |= {
        domain: MadeUpSite({"*": redirect(f"https://{target}/")}) for domain in domains
    }
    return domains


def sold(rig, count=12):
    return moved(rig, "buyer.example", *(f"old{n}.sold.example" for n in range(count)))


def follow_moved(rig):
    requeue(rig.run, select(rig.run, [Reason.MOVED]), rig.settings)
    return rig.drain(threads=6)


def rows(rig):
    export(rig.run, out := rig.folder / f"{rig.run.name}.out.csv")
    keys = ("lf_status", "lf_segment", "lf_reason", "lf_final_domain")
    return [tuple(row[key] for key in keys) for row in read_csv(out)]


def suppressing(rig, *domains):
    (path := rig.folder / "customers.csv").write_text("\n".join(("Website", *domains)))
    return {"suppress": path}


def home_visits(rig, host):
    return sum((visit.host, visit.target) == (host, "/") for visit in rig.web.visits)


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("acme.com", "acme.io", True),
        ("acme.de", "acme.co.uk", True),
        ("acme.com", "app.acme.io", True),
        ("shop.acme.com", "shop.acme.io", True),
        ("shop.acme.com", "acme.io", False),
        ("shop.acme.com", "acme.com", False),
        ("acme.com", "getacme.com", False),
        ("acme.com", "acme.buyer.com", False),
        ("acme.com", "acme.github.io", False),
        ("github.com", "acme.github.io", False),
        ("acme.com", "", False),
    ],
)
def test_the_same_name_under_another_ending(old, new, same):
    assert with_suffix_of(old, new) == (new.removeprefix("app.") if same else "")


def test_only_a_move_to_the_same_name_is_followed_unasked(rig):
    rig.web.sites["plain.example"] = acme()
    rig.enqueue(*moved(rig, NEW, ACME), *sold(rig, 1), "plain.example")
    rig.drain()

    assert rows(rig) == [
        ("done", "fit", "", NEW),
        ("done", "unknown", "moved", "buyer.example"),
        ("done", "fit", "", "plain.example"),
    ]
    assert home_visits(rig, "buyer.example") == 0


def test_a_new_version_fetches_nothing_for_a_move(rig):
    rig.enqueue(*moved(rig, NEW, ACME))
    rig.drain()
    rig.web.visits.clear()
    rig.enqueue(ACME, max_steps=7)
    rig.drain()

    assert (rows(rig), rig.web.visits) == ([("done", "fit", "", NEW)], [])


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("threads", [1, 3])
def test_a_target_that_is_on_the_list_too_is_paid_for_once(rig, order, threads):
    rig.enqueue(*[*moved(rig, NEW, ACME, "acme.org"), NEW][::order])
    status = rig.drain(threads)

    assert (status.segments["fit"], len(rig.api.calls), home_visits(rig, NEW)) == (3, 1, 1)


def test_domains_sold_to_one_buyer_share_one_reading(rig):
    rig.enqueue(*(domains := sold(rig)))
    rig.drain()
    status = follow_moved(rig)

    assert set(rows(rig)) == {("done", "fit", "", "buyer.example")}
    assert (len(rig.api.calls), home_visits(rig, "buyer.example")) == (1, 1)
    assert sorted(rig.entry(domain).cost for domain in domains)[-2:] == [0, status.spent]
    assert [rig.entry(domain).note.domain for domain in domains] == list(domains)

    requeue(rig.run, select(rig.run, domains=domains), rig.settings)
    assert (rig.drain(threads=6).segments["fit"], len(rig.api.calls)) == (12, 2)


def test_they_share_a_failure_too_until_they_are_requeued(rig):
    rig.enqueue(*sold(rig))
    rig.web.sites["buyer.example"] = MadeUpSite({"/": Reply(status=403)})
    rig.drain()

    assert (follow_moved(rig).failed, home_visits(rig, "buyer.example")) == (12, 1)
    rig.web.sites["buyer.example"] = acme()
    requeue(rig.run, select(rig.run), rig.settings)
    assert (rig.drain(threads=6).segments["fit"], len(rig.api.calls)) == (12, 1)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("second_run", ["leads", "next week"])
def test_a_later_list_reuses_the_reading_under_either_name(rig, order, second_run):
    first, second = [*moved(rig, NEW, ACME), NEW][::order]
    for domain, name in ((first, "leads"), (second, second_run)):
        rig.enqueue(domain, name=name)
        rig.drain()

    assert (rows(rig), len(rig.api.calls)) == ([("done", "fit", "", NEW)], 1)


def test_a_suppressed_target_is_not_read(rig):
    domains = (*moved(rig, NEW, ACME), *sold(rig, 1))
    rig.enqueue(*domains, order=suppressing(rig, NEW, "buyer.example"))
    rig.drain()
    follow_moved(rig)
    rig.enqueue(*domains)

    assert rig.drain().total == 0
    assert rows(rig) == [("skipped", "", "suppressed", site) for site in (NEW, "buyer.example")]
    assert {visit.host for visit in rig.web.visits} == set(domains)


@pytest.mark.parametrize("name", ["leads", "next week"])
def suppress_target_after_reading(rig, name):
    """Follow a move to its target, then enqueue the run `name` with that target suppressed."""
    rig.enqueue(*moved(rig, NEW, ACME))
    rig.drain()
    rig.enqueue(ACME, name=name, order=suppressing(rig, NEW))


@pytest.mark.parametrize("name", ["leads", "next week"])
def test_a_target_that_is_suppressed_later_is_no_fit(rig, name):
    suppress_target_after_reading(rig, name)

    assert (rows(rig), rig.run.status().total) == ([("skipped", "", "suppressed", NEW)], 0)


@pytest.mark.parametrize("name", ["leads", "next week"])
def test_a_target_that_is_no_longer_suppressed_gets_its_note_back(rig, name):
    suppress_target_after_reading(rig, name)
    rig.enqueue(ACME, name=name, order=suppressing(rig, "other.example"))

    assert (rows(rig), len(rig.api.calls)) == ([("done", "fit", "", NEW)], 1)


@pytest.mark.parametrize("listed", [(ACME,), (ACME, NEW)])
def test_two_names_that_lead_to_each_other_end_as_moved(rig, listed):
    moved(rig, NEW, ACME)
    rig.web.sites[NEW] = MadeUpSite({"*": redirect(f"https://{ACME}/")})
    rig.enqueue(*listed)

    assert rig.drain().reasons == {Reason.MOVED: len(listed)}


def test_a_move_to_a_page_or_a_subdomain_is_a_move_to_its_domain(rig):
    rig.web.sites[NEW] = acme_with(home=Reply(status=404), start=acme().pages["/"])
    rig.web.sites[f"en.{NEW}"] = acme()
    rig.web.sites[ACME] = MadeUpSite({"/": redirect(f"https://{NEW}/start")})
    rig.web.sites["acme.org"] = MadeUpSite({"/": redirect(f"https://en.{NEW}/")})
    rig.enqueue(ACME, "acme.org")
    rig.drain()

    assert (rows(rig), len(rig.api.calls)) == ([("done", "fit", "", NEW)] * 2, 1)


def test_a_move_that_led_nowhere_is_asked_for_again(rig):
    assert rig.judge(MadeUpSite({"/": redirect(f"https://{NEW}/", 302)})).reason == "unreachable"
    rig.web.sites[ACME] = acme()
    requeue(rig.run, select(rig.run))
    rig.drain()

    assert rows(rig) == [("done", "fit", "", ACME)]


def test_a_domain_that_is_skipped_for_its_target_is_accounted_for(rig, command):
    rig.enqueue(*moved(rig, NEW, ACME), order=suppressing(rig, NEW))
    rig.drain()

    assert "moved to a suppressed domain: 1" in command("status")
    assert f"it has moved to {NEW}" in command("show", ACME, code=2)

    rig.web.sites[ACME] = acme()
    rig.enqueue(ACME, order={"fresh": True})
    assert rig.drain().segments["fit"] == 1
    assert "suppressed" not in command("status")


def test_moves_are_followed_as_before_after_an_upgrade_from_format_2(rig):
    first, second = sold(rig, 2)
    rig.enqueue(
        first,
        second,
        *moved(rig, "customer.example", ACME),
        order=suppressing(rig, "customer.example"),
    )
    rig.drain()
    requeue(rig.run, select(rig.run, domains=[first]))
    rig.drain()
    rig.store.command(
        "DEL", f"{rig.run.key}:suppressed", f"{rig.run.key}:{rig.run.version_id}:readers"
    )
    rig.store.command("SET", "lf:format", 2)
    open_format(rig.store)
    follow_moved(rig)

    assert ([row[2] for row in rows(rig)], len(rig.api.calls)) == (["", "", "suppressed"], 1)
