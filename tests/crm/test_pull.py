"""Tests what a pull of a CRM's list gives, and that it gives all of it or nothing."""

from datetime import date

import pytest

from leadfleet.app.crm.pulling import lists_in, pull_list
from leadfleet.config.settings import load_settings
from leadfleet.errors import BadInput, Fault, NotFound
from leadfleet.records.crm_list import CrmList, parse_origin
from leadfleet.records.crm_name import CrmName
from tests.standins.org import Org

only_hubspot = pytest.mark.parametrize("crm", ["hubspot"])
only_salesforce = pytest.mark.parametrize("crm", ["salesforce"])
STAGES = [
    {"label": label, "value": value, "displayOrder": 0, "hidden": False}
    for label, value in (("Closed won", "won_1"), ("In talks", "talks_2"))
]


@pytest.fixture
def pull(crm, bare_portal):
    return lambda name, *columns: pull_list(load_settings(), CrmList(CrmName(crm), name), columns)


def firms(portal, count):
    return [portal.add(f"firm{n}.example", f"Firm {n}") for n in range(count)]


def test_every_member_comes_with_its_id_name_and_website_from_all_pages(bare_portal, pull):
    ids = firms(bare_portal, 8)
    bare_portal.page_size = 3
    for number in range(4):
        bare_portal.save_list(f"Other {number}", ids[7:])
    bare_portal.save_list("Targets", ids[:7])

    rows = [tuple(row.values())[:3] for row in pull("Targets").rows]

    assert rows == sorted((ids[n], f"Firm {n}", f"firm{n}.example") for n in range(7))


@pytest.mark.parametrize(
    ("definition", "stored", "cell"),
    [
        (("enumeration", "select", STAGES), "won_1", "Closed won"),
        (("enumeration", "checkbox", STAGES), "won_1;talks_2", "Closed won; In talks"),
        (("number", "number"), "1.25", 1.25),
        (("number", "number"), "", ""),
        (("date", "date"), "2026-03-04", date(2026, 3, 4)),
        (("string", "text"), "007", "007"),
    ],
)
def test_a_value_reads_as_people_see_it(bare_portal, pull, definition, stored, cell):
    bare_portal.define("fact", *definition, label="Known fact")
    bare_portal.save_list("Targets", [bare_portal.add("acme.example", fact=stored)])

    assert pull("Targets", "known fact").rows[0]["known fact"] == cell


def test_a_property_can_be_named_by_its_internal_name(bare_portal, pull):
    bare_portal.define("size_band", label="Band")
    bare_portal.save_list("Targets", [bare_portal.add("acme.example", size_band="Large")])
    name = "size_band__c" if isinstance(bare_portal, Org) else "size_band"

    assert pull("Targets", name).rows[0][name] == "Large"


def test_an_owner_reads_as_a_name_even_after_leaving(bare_portal, pull):
    is_org = isinstance(bare_portal, Org)
    stored_as, label = ("owner", "Owner") if is_org else ("hubspot_owner_id", "Company owner")
    owner = bare_portal.add_owner("Test", "Seller", archived=True)
    bare_portal.save_list("Targets", [bare_portal.add("acme.example", **{stored_as: owner})])

    assert pull("Targets", label).rows[0][label] == "Test Seller"


def test_an_unknown_list_is_refused_with_the_near_ones(bare_portal, pull):
    for name in ("Customers", "Old customers", "Partners"):
        bare_portal.save_list(name, [])

    with pytest.raises(NotFound, match=r'"Custmers"\. The nearest: "Customers", "Old customers"\.'):
        pull("Custmers")


def test_an_unknown_property_is_refused_with_the_near_ones(bare_portal, pull):
    bare_portal.define("band", label="Size band")
    bare_portal.save_list("Targets", firms(bare_portal, 1))

    with pytest.raises(BadInput, match=r'"Size bnd" .* The nearest: "Size band"'):
        pull("Targets", "Size bnd")


def test_a_label_that_two_properties_have_is_refused(bare_portal, pull):
    bare_portal.define("band_a", label="Band")
    bare_portal.define("band_b", label="Band")
    bare_portal.save_list("Targets", firms(bare_portal, 1))

    with pytest.raises(BadInput, match=r"internal name: band_a\w*, band_b"):
        pull("Targets", "Band")


def test_fewer_companies_than_the_crm_counts_are_refused(bare_portal, pull):
    ids = firms(bare_portal, 3)
    bare_portal.save_list("Targets", ids)
    bare_portal.withheld.add(ids[1])

    with pytest.raises(Fault, match="Only 2 of the 3 companies"):
        pull("Targets")


def test_a_member_that_was_deleted_or_merged_does_not_stop_a_pull(bare_portal, pull):
    kept, merged, deleted = ids = firms(bare_portal, 3)
    bare_portal.save_list("Targets", ids)
    bare_portal.merge(kept, merged)
    bare_portal.archive(deleted)

    assert [next(iter(row.values())) for row in pull("Targets").rows] == [kept]


def test_the_lists_on_offer_are_in_the_order_of_their_names(bare_portal, crm):
    for name in ("West", "east"):
        bare_portal.save_list(name, [])

    assert [found.name for found in lists_in(load_settings(), CrmName(crm))] == ["east", "West"]


@only_hubspot
def test_a_segment_of_contacts_is_not_taken(bare_portal, pull):
    bare_portal.save_list("People", firms(bare_portal, 1), objectTypeId="0-1")

    with pytest.raises(NotFound, match="must be a segment of companies"):
        pull("People")


@only_hubspot
def test_a_segment_that_is_still_being_built_is_refused(bare_portal, pull):
    bare_portal.save_list("Targets", firms(bare_portal, 1), processingStatus="PROCESSING")

    with pytest.raises(Fault, match="still working out"):
        pull("Targets")


@only_hubspot
def test_a_token_without_the_scope_is_told_which(bare_portal, pull):
    bare_portal.scopes.remove("crm.lists.read")

    with pytest.raises(BadInput, match=r"needs crm\.lists\.read"):
        pull("Targets")


@only_hubspot
def test_every_domain_of_a_company_counts_among_the_addresses(bare_portal, pull):
    more = {"website": "acme.test", "hs_additional_domains": "a.example;b.example"}
    bare_portal.save_list("Customers", [bare_portal.add("acme.example", **more)])

    assert pull("Customers").addresses == ["acme.example", "acme.test", "a.example", "b.example"]


@only_salesforce
def test_views_with_one_label_are_told_apart_by_their_api_names(bare_portal, pull):
    first, second = firms(bare_portal, 2)
    bare_portal.save_list("Targets", [first], developerName="Targets_A")
    bare_portal.save_list("Targets", [second], developerName="Targets_B")

    with pytest.raises(BadInput, match="Targets_A, Targets_B"):
        pull("Targets")
    assert pull("Targets_B").rows[0]["Account ID"] == second


@only_salesforce
def test_a_view_that_has_no_query_is_refused(bare_portal, pull):
    bare_portal.save_list("Targets", firms(bare_portal, 1), soqlCompatible=False)

    with pytest.raises(BadInput, match="gives no query"):
        pull("Targets")


@pytest.mark.parametrize(
    ("text", "name"),
    [("hubspot:A // B: c/", "A // B: c/"), ("HubSpot: Q1 ", "Q1"), ("./hubspot:Q1", None)],
)
def test_a_list_keeps_its_name_as_it_was_typed(text, name):
    origin = parse_origin(text)

    assert (origin.name if isinstance(origin, CrmList) else None) == name


def test_a_file_that_has_such_a_name_is_still_a_file(command, tmp_path):
    (tmp_path / "hubspot:Q1").write_text("Website\nacme.example\n")

    assert command("inspect", "hubspot:Q1", "--json")["domains"] == 1
