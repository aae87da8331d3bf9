"""Tests the criteria and fields that get properties of their own."""

import pytest

from leadfleet.config.field_spec import FieldSpec
from leadfleet.config.icp_file import example_text, parse_icp
from leadfleet.crm.properties import fixed_properties, question_property
from leadfleet.crm.property_set import PropertySet, pushable_columns
from leadfleet.records.codes import Segment
from leadfleet.records.export_columns import Holds
from tests.rig import ACME, PITCH, acme, decide, note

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
OWN_SCORE = question_property(FieldSpec(id="score", question="?"), Holds.WORD, "").name


def own(portal, company):
    """Return a company's values, without its domain and our fixed properties."""
    fixed = ("domain", *(ours.name for ours in fixed_properties()))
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
    made = question_property(FieldSpec(id=name, question="?"), Holds.WORD, "").name

    assert made not in (ours.name for ours in fixed_properties())
    assert len(made) <= 40
    assert "__" not in made
    assert not made.endswith("_")


def test_any_column_of_the_export_can_be_pushed_and_undone(rig, bare_portal, push, undo):
    rig.judge(acme(), note(FOUND), icp=ICP + "[tiers]\nA = 80\nB = 0\n")
    company = bare_portal.add(ACME)
    start = bare_portal.snapshot()

    push("--property", "lf_tier,price_quote,lf_overridden,lf_pages_fetched,lf_segment")

    assert own(bare_portal, company) == {
        "leadfleet_tier": "A",
        "leadfleet_price_quote": "$19 per month",
        "leadfleet_overridden": "false",
        "leadfleet_pages_fetched": str(rig.entry().note.pages_fetched),
    }
    undo()
    assert bare_portal.snapshot() == start


def test_every_column_reads_back_as_it_was_written(rig, bare_portal, push):
    judged(rig, bare_portal)
    every = ",".join(pushable_columns(rig.run.version().icp))

    assert push("--property", every, "--prefix", "x" * 18, "--json")["done"] == 1
    assert push("--json")["changes"] == []


def test_a_company_that_is_no_longer_a_fit_loses_its_tier(rig, portal, push):
    rig.judge(icp=example_text() + "[tiers]\nA = 0\n")
    company = portal.add(ACME)
    push("--property", "lf_tier")
    decide(rig.run, ACME, Segment.NOT_FIT)

    push()

    assert portal.companies[company]["leadfleet_tier"] == ""


def test_a_common_column_is_not_taken_for_part_of_a_field_whose_id_starts_it():
    icp = parse_icp(example_text() + '[[fields]]\nid = "final"\nquestion = "What is last?"')

    added = PropertySet(icp, "", ["final"]).properties[len(fixed_properties()) :]

    assert [ours.name for ours in added] == ["leadfleet_final"]
