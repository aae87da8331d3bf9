"""Tests the criteria and fields that get properties of their own."""

import pytest

from leadfleet.config.field_spec import FieldSpec
from leadfleet.config.icp_file import example_text
from leadfleet.crm.properties import FIXED, property_of
from tests.rig import ACME, PITCH, acme, note

FIELDS = """
[[fields]]
id = "price"
type = "number"
question = "What is the lowest price?"

[[fields]]
id = "sells"
type = "choice"
choices = ["software; tools", "other"]
question = "What does it sell?"

[[fields]]
id = "score"
question = "What does it say of itself?"
"""
ICP = example_text() + FIELDS
FOUND = {
    "price": (19, "$19 per month"),
    "sells": ("software; tools", PITCH),
    "score": ("Invoicing", PITCH),
}
OWN_SCORE = property_of(FieldSpec(id="score", question="?")).name


def own(portal, company):
    """Return a company's values, without its domain and our fixed properties."""
    fixed = ("domain", *(ours.name for ours in FIXED))
    return {name: value for name, value in portal.snapshot()[company].items() if name not in fixed}


def judged(rig, portal):
    """Add a company whose fields have been found to the CRM, and return its ID."""
    rig.judge(acme(), note(FOUND), icp=ICP)
    return portal.add(ACME)


def test_an_unknown_property_is_refused_with_the_choices(rig, bare_portal, preview):
    judged(rig, bare_portal)

    assert "b2b_saas" in preview("--property", "prize", code=2)


def test_a_dry_runs_choice_is_not_remembered(rig, bare_portal, preview, push):
    company = judged(rig, bare_portal)
    preview("--property", "all")
    push()
    assert own(bare_portal, company) == {}


def test_chosen_properties_are_kept_up_to_date_until_undone(rig, bare_portal, push, undo):
    company = judged(rig, bare_portal)
    start = bare_portal.snapshot()
    push()

    push("--property", "price", "--property", "self_serve")
    assert own(bare_portal, company) == {"leadfleet_price": "19", "leadfleet_self_serve": "met"}
    types = [bare_portal.definitions[name]["type"] for name in sorted(own(bare_portal, company))]
    assert types in (["number", "enumeration"], ["double", "picklist"])
    bare_portal.edit(company, leadfleet_price="")
    assert push("--json")["changes"][0]["after"] == {"leadfleet_price": "19"}

    push("--property", "all")
    values = bare_portal.snapshot()[company]
    assert [values[name] for name in ("leadfleet_sells", "leadfleet_score", OWN_SCORE)] == [
        "software, tools",
        "100",
        "Invoicing",
    ]
    assert push("--json")["changes"] == []
    for number in (4, 3, 2, 1):
        undo(number)
    assert bare_portal.snapshot() == start


def test_own_properties_keep_up_with_a_changing_icp_without_losing_a_value(rig, portal, push):
    company = portal.add(ACME)
    rig.judge(acme(), note(FOUND), icp=ICP)
    push("--property", "sells", "--property", "self_serve")
    rig.judge(acme(), note({"sells": ("apps", PITCH)}), icp=ICP.replace('"other"', '"apps"'))
    push()
    assert own(portal, company) == {"leadfleet_sells": "apps", "leadfleet_self_serve": "met"}

    rule = '\n[[criteria]]\nid = "size"\ncolumn = "Staff"\nmin = 50\n'
    icp = 'context = "We sell payroll."\n' + ICP + rule
    rig.enqueue(text=f"Website,Staff\n{ACME},3", icp=icp, name="later")
    push("--property", "all")
    assert own(portal, company).items() >= {
        ("leadfleet_sells", "apps"),
        ("leadfleet_size", "not_met"),
    }


@pytest.mark.parametrize("name", ["date", "a__b", "ends_", "x" * 40])
def test_any_id_gives_a_name_of_its_own_that_both_crms_take(name):
    made = property_of(FieldSpec(id=name, question="?")).name

    assert made not in (ours.name for ours in FIXED)
    assert len(made) <= 40
    assert "__" not in made
    assert not made.endswith("_")
