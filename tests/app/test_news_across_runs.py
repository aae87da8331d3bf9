"""A change is news under each ICP once, whichever run first reads it."""

from dataclasses import replace

import pytest

from leadfleet.config.icp_file import parse_icp
from leadfleet.config.submission import Submission
from leadfleet.ledger.runs.run_options import Placement
from leadfleet.producer.enqueue import enqueue
from leadfleet.producer.plan import plan
from tests.app.bakeries import MILL, bakery, icp, news, refresh, run
from tests.lookup.conftest import _no_waiting  # noqa: F401
from tests.lookup.steps import calls_with

FLOUR = icp("Flour", sourdough="must", bagels="nice")
OVENS = icp("Ovens", sourdough="nice", bagels="must", pizza="nice")
BY_NAME = {"text": "Company,City,Website\nMill Ltd,Leeds,", "find_domains": True}
BY_SITE = {}


@pytest.mark.parametrize("rows", [BY_SITE, BY_NAME])
def test_a_new_list_has_the_news_that_another_icp_has_found_since_the_last(rig, command, rows):
    rig.web.sites[MILL] = bakery("bagels")
    run(rig, "week1", FLOUR, **rows)
    run(rig, "ovens", OVENS)
    rig.age(None, 31)
    rig.web.sites[MILL] = bakery("bagels", "sourdough")
    refresh(rig, "ovens")

    run(rig, "week2", FLOUR, **rows)
    found = rig.entry(MILL).note.changes
    assert news(rig)[0] == ("Flour", "not_fit", "fit", ["sourdough"])
    assert [company["domain"] for company in command("diff", "week2", "--json")["news"]] == [MILL]

    run(rig, "week3", FLOUR, **rows)
    assert rig.entry(MILL).note.changes == found
    refresh(rig, "week1")
    assert rig.entry(MILL).note.changes == found


def test_the_first_list_of_an_icp_has_no_news_from_other_icps(rig):
    rig.web.sites[MILL] = bakery("bagels")
    run(rig, "ovens", OVENS)
    rig.web.sites[MILL] = bakery("bagels", "sourdough")
    refresh(rig, "ovens", max_age=0)

    run(rig, "flour", FLOUR)

    assert [name for name, *_ in news(rig)] == ["Ovens"]


def test_a_flip_is_told_as_one_when_another_icp_found_its_cause(rig):
    rig.web.sites[MILL] = bakery("bagels")
    run(rig, "flour", FLOUR)
    run(rig, "ovens", OVENS)
    rig.age(None, 31)
    rig.web.sites[MILL] = bakery("sourdough")
    refresh(rig, "flour")

    refresh(rig, "ovens")

    assert news(rig)[1] == ("Ovens", "fit", "not_fit", ["sourdough", "bagels"])


@pytest.mark.parametrize(("breads", "calls"), [((), 1), (("sourdough",), 2)])
def test_a_name_that_is_looked_up_again_is_compared_with_what_was_known(rig, breads, calls):
    rig.web.sites[MILL] = bakery()
    run(rig, "january", FLOUR, **BY_NAME)
    rig.age(None, 31)
    rig.web.sites[MILL] = bakery(*breads)

    run(rig, "february", FLOUR, **BY_NAME)

    assert [changed for *_, changed in news(rig)] == [[bread] for bread in breads]
    assert len(calls_with(rig, "fetch_page")) == calls


def test_a_company_that_only_an_earlier_version_listed_has_its_news(rig):
    rig.web.sites |= {MILL: bakery("bagels"), "other.example": bakery()}
    run(rig, "week1", FLOUR)
    run(rig, "week1", icp("Flour", sourdough="must", pizza="nice"), "Website\nother.example")
    rig.web.sites[MILL] = bakery("bagels", "sourdough")
    run(rig, "ovens", OVENS, fresh=True)

    run(rig, "week2", FLOUR)

    assert news(rig)[0] == ("Flour", "not_fit", "fit", ["sourdough"])


def test_a_new_fit_is_reported_once_by_lists_on_two_versions(rig):
    rig.web.sites[MILL] = bakery()
    for name in ("week1", "week2"):
        run(rig, name, FLOUR)
    rig.web.sites[MILL] = bakery("sourdough")
    refresh(rig, "week2", max_age=0)
    run(rig, "week2", icp("Flour", sourdough="must", bagels="must"))
    rig.store.command("SET", "lf:webhook", "a-webhook")

    refresh(rig, "week1")

    (event,) = map(rig.store.fields, rig.store.command("KEYS", "lf:event:*"))
    assert (rig.entry(MILL).segment, event["news"], event["new_fits"]) == ("fit", "", "")


def test_a_change_that_a_backtest_has_read_is_reported_by_the_list_alone(rig):
    def reported():
        events = rig.store.command("KEYS", "lf:event:*")
        return sum(MILL in rig.store.fields(event)["news"] for event in events)

    rig.web.sites[MILL] = bakery()
    run(rig, "leads", FLOUR)
    rig.store.command("SET", "lf:webhook", "a-webhook")
    rig.age(None, 31)
    rig.web.sites[MILL] = bakery("sourdough")
    accounts = plan(rig.store, rig.settings, Submission([MILL], parse_icp(FLOUR), name="backtest"))
    enqueue(replace(accounts, listing=Placement.LAST))
    rig.run = accounts.run
    rig.drain()
    assert reported() == 0

    refresh(rig, "leads")

    assert reported() == 1
