"""Tests that one ICP's push leaves another's verdicts alone, and what a preview warns of."""

import pytest

import leadfleet
from leadfleet.ledger.runs.deletion import delete_run
from leadfleet.records.codes import Segment
from tests.crm.steps import SEGMENT, decided
from tests.rig import ACME, decide, eventually
from tests.web.http import get, post

LARGE = 'name = "Large"\n[[criteria]]\nid = "large"\ncolumn = "Staff"\nmin = 50\n'
SMALL = 'name = "Small"\n[[criteria]]\nid = "small"\ncolumn = "Staff"\nmax = 9\n'
PREFIXED = "leadfleet_small_segment"
only_hubspot = pytest.mark.parametrize("crm", ["hubspot"])
only_salesforce = pytest.mark.parametrize("crm", ["salesforce"])


def judge(rig, name, icp, *domains):
    rows = "".join(f"\n{domain},100" for domain in domains or [ACME])
    rig.enqueue(text=f"Website,Staff{rows}", icp=icp, name=name)


@pytest.fixture
def company(rig, portal, push):
    """Push a company as a fit of one ICP, judge it by a second, and return its values."""
    values = portal.companies[portal.add(ACME)]
    judge(rig, "large", LARGE)
    push()
    judge(rig, "small", SMALL)
    return values


def test_a_second_icp_is_refused_and_told_the_ways_out(company, push):
    refusal = push(code=2)

    assert "the ICP 'Large' gave to acme.example" in refusal
    assert "--prefix" in refusal
    assert company[SEGMENT] == "fit"


def test_a_second_icp_overwrites_when_asked(company, push):
    push("--overwrite")

    assert company[SEGMENT] == "not_fit"


def test_a_prefix_gives_an_icp_properties_of_its_own(company, push):
    assert push("--prefix", "Small", "--property", "small", "--json")["done"] == 1

    written = [company[name] for name in (SEGMENT, PREFIXED, "leadfleet_small_small")]
    assert written == ["fit", "not_fit", "not_met"]


def test_each_prefix_is_undone_without_the_other(company, push, undo):
    push("--prefix", "small")

    undo(1)
    assert (company[SEGMENT], company[PREFIXED]) == ("", "not_fit")
    undo(2)
    assert company[PREFIXED] == ""


@only_hubspot
def test_an_edit_in_the_crm_is_kept_after_a_push_under_another_prefix(rig, company, push):
    push("--prefix", "small")
    company[SEGMENT] = "not_fit"

    assert push("large", "--json")["left"][0]["why"] == "changed_since"


@only_hubspot
def test_a_later_list_of_the_icp_keeps_its_prefix(rig, portal, company, push):
    push("--prefix", "small")
    other = portal.add("other.example")
    judge(rig, "next week", SMALL, "other.example")

    push()

    assert portal.companies[other][PREFIXED] == "not_fit"


@only_hubspot
def test_a_company_beyond_the_limit_is_protected_too(rig, portal, company, preview):
    portal.add("other.example")
    judge(rig, "small", SMALL, "other.example", ACME)

    assert "acme.example" in preview("--limit", 1, code=2)


@only_hubspot
def test_a_second_icp_may_write_companies_that_the_first_has_not(rig, portal, company, push):
    portal.add("other.example")
    judge(rig, "small", SMALL, "other.example")

    assert push("--json")["done"] == 1


@only_hubspot
def test_a_new_version_of_an_icp_replaces_its_own_verdicts(rig, portal, push):
    company = portal.add(ACME)
    judge(rig, "large", LARGE)
    push()
    judge(rig, "large", LARGE.replace("50", "500"))

    push()

    assert portal.companies[company][SEGMENT] == "not_fit"


@only_hubspot
def test_an_icp_keeps_its_properties_after_its_first_run_is_deleted(rig, portal, push):
    portal.add(ACME)
    judge(rig, "first", LARGE)
    decide(rig.run, ACME, Segment.FIT)
    push()
    delete_run(rig.run)
    judge(rig, "second", LARGE + '[[criteria]]\nid="x"\nkind="nice"\ncolumn="Staff"\nmin=1')

    assert push("--json")["done"] == 1


@only_hubspot
def test_verdicts_from_another_ledger_are_protected(rig, portal, preview):
    portal.add(ACME, leadfleet_segment="fit", leadfleet_icp_version="icp-0badcafe")
    judge(rig, "small", SMALL)

    assert "another ICP (icp-0badcafe)" in preview(code=2)


@only_hubspot
def test_a_prefix_may_not_give_the_name_of_another_icps_property(rig, portal, push):
    portal.add(ACME)
    judge(rig, "large", LARGE.replace('"large"', '"lead_segment"'))
    push("--property", "all")
    judge(rig, "small", SMALL)

    assert "leadfleet_lead_segment under another prefix" in push("--prefix", "lead", code=2)


@only_hubspot
@pytest.mark.parametrize("prefix", ["a b", "a__b", "_a", "é", "x" * 19])
def test_a_prefix_that_a_crm_would_refuse_is_refused(rig, portal, preview, prefix):
    judge(rig, "small", SMALL)

    assert "cannot be a prefix" in preview("--prefix", prefix, code=2)


@only_hubspot
def test_python_pushes_under_a_prefix_and_undoes_that(company):
    with leadfleet.Client() as client:
        run = client.run("small")
        assert not run.push("hubspot", prefix="small")["applied"]
        assert PREFIXED not in company

        number = run.push("hubspot", prefix="small", apply=True)["push"]
        assert company[PREFIXED] == "not_fit"

        client.undo(number, apply=True)
        assert company[PREFIXED] == ""


@only_hubspot
@pytest.mark.parametrize(
    ("form", "shown"),
    [
        ({}, b"Give this ICP a prefix"),
        ({"prefix": "small"}, b"leadfleet small segment"),
        ({"overwrite": "true"}, b"1 company to change"),
    ],
)
def test_the_page_offers_the_same_ways_out(rig, portal, company, review, form, shown):
    url = review(rig.run, hubspot_url=portal.url, hubspot_token=portal.TOKEN) + "/crm"
    assert b'name="prefix"' in get(url).data

    post(f"{url}/push", job="one", crm="hubspot", limit="5", **form)

    assert shown in eventually(lambda: b"pending" not in (page := get(f"{url}/one").data) and page)


@only_hubspot
@pytest.mark.parametrize(("limit", "warns"), [(11, True), (12, False)])
def test_the_preview_warns_of_a_plan_with_too_few_properties(
    portal, company, preview, limit, warns
):
    portal.property_limit = limit

    printed = " ".join(preview("--prefix", "small").split())

    assert ("room for 5 more of its custom properties, and this push needs 6" in printed) == warns


@only_salesforce
@pytest.mark.parametrize(
    ("name", "kind", "size", "warning"),
    [
        ("evidence", ("string", "textarea"), {"length": 80}, "holds 80 characters"),
        ("score", ("number", "number"), {"precision": 4, "scale": 2}, "holds 2 digits"),
    ],
)
def test_the_preview_warns_of_a_field_that_is_too_short(
    rig, portal, preview, push, name, kind, size, warning
):
    portal.define(f"leadfleet_{name}", *kind, **size)
    portal.add(ACME)
    rig.judge()

    (found,) = preview("--json")["warnings"]

    assert f"leadfleet_{name}__c {warning}" in found
    assert "refused" in push(code=1)


@only_salesforce
def test_a_short_field_that_holds_every_value_gets_no_warning(rig, portal, preview):
    portal.define("leadfleet_icp_version", length=12)
    decided(rig, portal, 1)

    assert preview("--json")["warnings"] == []
