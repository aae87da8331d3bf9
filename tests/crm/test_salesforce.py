"""Tests what only Salesforce has: sessions, two forms of ID, hidden fields and locked rows."""

import pytest

from tests.crm.steps import SEGMENT, decided, left, written

pytestmark = pytest.mark.parametrize("crm", ["salesforce"])


def test_a_session_that_ends_is_begun_again(rig, portal, push):
    ids = decided(rig, portal, 3)
    portal.on_write = portal.expire_sessions

    assert (push("--json")["done"], written(portal)) == (3, sorted(ids))
    assert 401 in portal.statuses


def test_an_id_may_be_short_or_in_any_case_but_not_damaged(rig, portal, push):
    ids = decided(rig, portal, 40)
    cells = [
        *(id_[:15] for id_ in ids[:20]),
        *(id_.lower() for id_ in ids[20:39]),
        ids[39][:15] + "555",
    ]
    rows = (f"{cell},firm{n:03}.example" for n, cell in enumerate(cells))
    rig.enqueue(text="\n".join(("Account ID,Website", *rows)))

    assert left(push("--json")) == {"firm039.example": "no_match"}
    assert written(portal) == sorted(ids[:39])


def test_a_locked_row_is_tried_again_a_few_times(rig, portal, push):
    briefly, for_good = decided(rig, portal, 2)
    portal.busy(briefly, 2)
    portal.busy(for_good, 9)

    assert left(push("--json", code=1)) == {"firm001.example": "refused"}
    assert written(portal) == [briefly]


def test_a_duplicate_alert_stops_nothing(rig, portal, push):
    (alike,) = decided(rig, portal, 1)
    portal.duplicates.add(alike)

    assert left(push("--json")) == {}
    assert written(portal) == [alike]


@pytest.mark.parametrize(
    ("right", "says"), [("may_customize", "Customize Application"), ("may_edit", "cannot edit")]
)
def test_a_push_names_a_missing_right_until_it_is_granted(rig, bare_portal, push, right, says):
    (company,) = decided(rig, bare_portal, 1)
    setattr(bare_portal, right, False)
    assert says in push(code=1)
    assert bare_portal.writes == []

    setattr(bare_portal, right, True)
    push()
    assert bare_portal.companies[company][SEGMENT] == "fit"


def test_a_restricted_picklist_that_lacks_a_value_is_named(rig, portal, push):
    decided(rig, portal, 1)
    portal.define(SEGMENT, "enumeration", "select", options=["fit"])

    assert "lacks the value not_fit" in push(code=2)
