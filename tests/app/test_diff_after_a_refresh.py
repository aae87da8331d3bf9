"""`diff` shows the last refresh that had something to compare."""

import pytest

from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.web import MadeUpSite
from tests.app.bakeries import MILL, bakery, icp, refresh, run

FLOUR = icp("Flour", sourdough="must")
DOWN = "down.example"


def flipped(command):
    return [flip["domain"] for flip in command("diff", "--json")["flips"]]


@pytest.fixture
def has_flipped(rig):
    """Refresh a list on which one bakery has become a fit, and one site is always down."""
    rig.web.sites |= {MILL: bakery(), DOWN: MadeUpSite({"/": Reply(status=403)})}
    run(rig, "leads", FLOUR, f"Website\n{MILL}\n{DOWN}")
    rig.web.sites[MILL] = bakery("sourdough")
    refresh(rig, "leads", max_age=0)


def test_a_refresh_that_only_fails_again_keeps_the_last_changes(has_flipped, rig, command):
    before = command("diff", "--json")

    refresh(rig, "leads")

    assert (command("diff", "--json"), flipped(command)) == (before, [MILL])


def test_a_refresh_that_reads_the_same_again_has_no_changes(has_flipped, rig, command):
    refresh(rig, "leads", max_age=0)

    assert flipped(command) == []


def test_a_site_that_is_back_begins_a_new_comparison(has_flipped, rig, command):
    rig.web.sites[DOWN] = bakery("sourdough")

    refresh(rig, "leads")

    assert (flipped(command), command("diff", "--json")["first_fits"]) == ([], [DOWN])


def test_a_refresh_with_nothing_due_does_not_print_the_last_changes_as_its_own(rig, command):
    rig.web.sites[MILL] = bakery()
    run(rig, "leads", FLOUR)
    rig.web.sites[MILL] = bakery("sourdough")
    refresh(rig, "leads", max_age=0)

    assert MILL not in command("refresh")
    assert flipped(command) == [MILL]


def test_a_refresh_with_nothing_due_keeps_the_comparison_of_two_versions(rig, command):
    rig.web.sites[MILL] = bakery("sourdough")
    run(rig, "leads", FLOUR)
    run(rig, "leads", icp("Flour", sourdough="must", bagels="must"))

    refresh(rig, "leads")

    assert flipped(command) == [MILL]


def test_a_refresh_that_goes_back_from_a_sample_is_not_compared_with_it(rig, command):
    rig.web.sites |= {MILL: bakery("sourdough"), DOWN: bakery("sourdough")}
    both = f"Website\n{MILL}\n{DOWN}"
    run(rig, "leads", FLOUR, both)
    run(rig, "leads", icp("Flour", sourdough="must", bagels="must"), both, sample=1)

    refresh(rig, "leads")

    assert flipped(command) == []
