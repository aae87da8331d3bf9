"""Tests runs whose list or suppression list is in a CRM."""

from datetime import timedelta
from decimal import Decimal

import pytest

import leadfleet
from leadfleet.app.runs import amending, inbound, refreshing, suppressing, uploads
from leadfleet.app.runtime.context import App
from leadfleet.config.icp_file import example, parse_icp
from leadfleet.config.settings import load_settings
from leadfleet.config.submission import Submission
from leadfleet.ledger.runs.run import Run
from leadfleet.records.codes import Segment
from leadfleet.records.crm_list import CrmList
from leadfleet.records.crm_name import CrmName
from leadfleet.records.status import Pause
from leadfleet.sandbox.loopback_server import Reply
from tests.app.bakeries import MILL, bakery, icp
from tests.app.test_deleting import all_text
from tests.crm.steps import SEGMENT, answering, settings_for
from tests.lookup.steps import drain
from tests.shell import Api, origin
from tests.web.http import get, post

BY_STAFF = '[[criteria]]\nid = "size"\ncolumn = "Staff count"\nmin = 50\n'
only_hubspot = pytest.mark.parametrize("crm", ["hubspot"])


@pytest.fixture
def app(rig, command, portal):
    return App(load_settings(), rig.store, has_workers=False)


@pytest.fixture
def firms(rig, portal):
    """Add four companies with sites to the CRM, and return their IDs by domain."""
    portal.define("staff", "number", "number", label="Staff count")
    return {domain: portal.add(domain, staff=100) for domain in rig.firms(4)}


@pytest.fixture
def start(rig, command, crm, portal, firms):
    """Start a run on the first three companies, of which the third is a customer."""

    def start(icp=BY_STAFF):
        ids = list(firms.values())
        portal.save_list("Targets", ids[:3])
        portal.save_list("Customers", ids[2:3])
        (rig.folder / "icp.toml").write_text(icp) if icp else None
        command("enqueue", f"{crm}:Targets", "--suppress", f"{crm}:Customers")
        rig.run = Run(rig.store, "Targets")
        rig.drain()
        return list(firms)

    return start


def refresh(app, budget=None):
    return refreshing.refresh(app, "Targets", budget=budget, will_write=False, start=False)


def test_a_run_takes_its_list_and_its_suppression_from_the_crm(rig, start):
    first, second, *_ = start()

    assert rig.run.domains() == {first, second}
    assert rig.run.options().out == rig.folder / "Targets.qualified.csv"


@only_hubspot
def test_the_same_command_resumes_the_same_run(rig, command, start):
    start()

    assert "Resuming run: Targets" in command("enqueue", "hubspot:Targets")


def test_inspect_applies_the_rules_to_a_crms_properties(command, crm, portal, firms, tmp_path):
    small, *_ = firms.values()
    portal.edit(small, staff=3)
    portal.save_list("Targets", firms.values())
    (tmp_path / "icp.toml").write_text(BY_STAFF)

    found = command("inspect", f"{crm}:Targets", "--icp", "icp.toml", "--json")

    assert (found["domains"], found["excluded"]) == (4, 1)


def test_a_push_matches_by_record_id_with_no_option(portal, firms, start, push):
    portal.define("contact", label="Email")  # such a column makes a bare "Record ID" ambiguous
    first, *_ = start(BY_STAFF + '[[criteria]]\nid="x"\nkind="nice"\ncolumn="Email"\none_of=["x"]')
    twin = portal.add(first)

    push()

    assert portal.companies[firms[first]][SEGMENT] == "fit"
    assert SEGMENT not in portal.companies[twin]


def test_a_refresh_takes_new_members_and_drops_those_who_left(rig, app, portal, firms, start):
    _, second, _, fourth = start()
    portal.save_list("Targets", [firms[second], firms[fourth]])

    begun = refresh(app)

    assert rig.run.domains() == {second, fourth}
    assert (begun.joined, begun.left, begun.warnings) == (1, 1, [])


@only_hubspot
def test_new_members_are_judged_under_the_budget_of_the_refresh(rig, app, portal, firms, start):
    start(icp="")
    portal.save_list("Targets", firms.values())

    assert refresh(app, budget=0).domains == 1
    assert rig.drain().pause is Pause.BUDGET


def test_a_refresh_screens_changed_cells_again(rig, app, portal, firms, start):
    first, *_ = start()
    portal.edit(firms[first], staff=3)

    refresh(app)

    assert rig.entry(first).segment is Segment.NOT_FIT


def test_a_refresh_follows_the_crms_customers(rig, app, portal, firms, start):
    first, second, third, _ = start()
    portal.save_list("Customers", [firms[first]])

    refresh(app)

    assert rig.run.domains() == {second, third}


def fail_on_a_later_page(portal, _):
    portal.page_size = 1
    pages = []

    def is_the_third(method, path):
        if "memberships" in path or "/query" in path:
            pages.append(path)
            return len(pages) >= 3
        return False

    answering(portal, is_the_third, Reply("[]", 400, "application/json"), times=9)


def withhold_some(portal, _):
    portal.withheld.update(segment["members"][-1] for segment in portal.lists.values())


def empty_the_lists(portal, _):
    for name in ("Targets", "Customers"):
        portal.save_list(name, [])


def lose_the_credentials(portal, monkeypatch):
    for name in settings_for(portal):
        monkeypatch.delenv(name)


@pytest.mark.parametrize(
    "fault",
    [
        fail_on_a_later_page,
        withhold_some,
        empty_the_lists,
        lambda portal, _: portal.lists.clear(),
        lose_the_credentials,
    ],
)
def test_a_failed_pull_leaves_both_lists_as_they_were(
    rig, portal, firms, start, monkeypatch, fault
):
    first, second, *_ = start()
    portal.save_list("Customers", list(firms.values())[1:])
    fault(portal, monkeypatch)

    begun = refresh(App(load_settings(), rig.store, has_workers=False))

    assert rig.run.domains() == {first, second}
    assert ["its last copy stands" in warning for warning in begun.warnings] == [True, True]


@only_hubspot
def test_new_customers_leave_although_the_list_cannot_be_pulled(rig, app, portal, firms, start):
    first, second, third, _ = start()
    portal.save_list("Targets", [])
    portal.save_list("Customers", [firms[first], firms[third]])

    refresh(app)

    assert rig.run.domains() == {second}


@only_hubspot
def test_a_pulled_list_keeps_out_the_customers_that_cannot_be_pulled(
    rig, app, portal, firms, start
):
    first, second, _, fourth = start()
    portal.save_list("Targets", firms.values())
    portal.save_list("Customers", [])

    refresh(app)

    assert rig.run.domains() == {first, second, fourth}


@only_hubspot
def test_a_rule_that_is_added_later_has_its_property_pulled(rig, app, portal, firms, start):
    first, *_ = start(icp="")
    portal.edit(firms[first], staff=3)
    assert "Staff count" in amending.columns_for_rules(app, "Targets")[0]

    amending.change_icp(app, "Targets", parse_icp(BY_STAFF), example().digest, None)

    assert rig.entry(first).segment is Segment.NOT_FIT


@pytest.fixture
def add_lead(app, portal, firms):
    """Start an empty run that suppresses the first company, and return a way to add to it."""
    portal.save_list("Customers", list(firms.values())[:1])
    customers = CrmList(CrmName.HUBSPOT, "Customers")
    inbound.submit_once(app, Submission(None, name="inbound", suppress=customers), None)
    inbound.add_leads(app, "inbound", ["first.example"])
    return lambda domain: inbound.add_leads(app, "inbound", [domain])


@only_hubspot
def test_added_leads_do_not_each_pull_the_customers(portal, firms, add_lead):
    portal.requests.clear()

    assert not add_lead(next(iter(firms))).leads.domains
    assert portal.requests == []


@only_hubspot
def test_an_added_lead_meets_new_customers_after_a_while(portal, firms, add_lead, monkeypatch):
    portal.save_list("Customers", firms.values())
    monkeypatch.setattr(suppressing, "PULL_EVERY", timedelta(0))

    assert not add_lead(list(firms)[-1]).leads.domains


@pytest.fixture
def served(portal, firms, review):
    """Serve the page and the API, with two segments in the CRM, and return the address."""
    ids = list(firms.values())
    portal.save_list("Targets", ids[:3])
    portal.save_list("Customers", ids[2:3])
    return origin(
        review(None, api_token=Api.TOKEN, hubspot_url=portal.url, hubspot_token=portal.TOKEN)
    )


@only_hubspot
def test_http_takes_both_lists_from_the_crm_and_passes_on_warnings(portal, served):
    api = Api(served)
    body = {"leads": "hubspot:Targets", "suppress": "hubspot:Customers", "icp": BY_STAFF}
    assert api.post("/runs", 201, name="q1", **body)["total"] == 2
    portal.save_list("Customers", [])

    (warning,) = api.post("/runs/q1/refresh", 202)["warnings"]

    assert "hubspot:Customers could not be read again" in warning


@only_hubspot
@pytest.mark.parametrize("key", ["leads", "suppress"])
def test_http_takes_no_path_for_a_list(served, tmp_path, key):
    (path := tmp_path / "private.csv").write_text("Website\nacme.example\n")

    refusal = Api(served).post("/runs", 400, name="q1", **{key: str(path)})

    assert "give hubspot:SEGMENT" in refusal["error"]["message"]


@only_hubspot
def test_the_page_offers_the_segments_and_every_property_for_a_rule(served):
    assert b"/new/from/hubspot" in get(f"{served}/new").data
    assert b'value="Targets"' in get(f"{served}/new/from/hubspot").data

    form = get(served + post(f"{served}/new/from/hubspot", name="Targets").headers["Location"])

    assert "Your list: “Targets” in HubSpot" in form.data.decode()
    assert b"Staff count" in form.data


@only_hubspot
@pytest.mark.parametrize(("column", "lacks"), [("numberofemployees", False), ("headcount", True)])
def test_the_page_takes_a_rule_on_an_internal_name(rig, served, column, lacks):
    icp = BY_STAFF.replace("Staff count", column)
    rig.enqueue(text=f"Website,{column}\nacme.example,5", icp=icp)  # the form starts from its ICP

    form = get(served + post(f"{served}/new/from/hubspot", name="Targets").headers["Location"])

    assert (b"Your list has no column" in form.data) == lacks


@only_hubspot
def test_a_run_that_the_page_starts_follows_its_segment(rig, app, portal, firms):
    portal.save_list("Targets", list(firms.values())[:1])
    token = uploads.receive_crm_list(app, CrmList(CrmName.HUBSPOT, "Targets"))
    given = {"reading": uploads.Reading(), "budget": Decimal(1), "sample": None, "batch": False}
    name = uploads.free_name(app, uploads.look_at(app, token, uploads.Reading()).file_name)
    work = uploads.start(app, token, parse_icp(BY_STAFF), icp_id="", name=name, **given)
    portal.save_list("Targets", firms.values())

    refresh(app)

    assert work.run.domains() == set(firms)


@only_hubspot
def test_python_takes_both_lists_from_the_crm_and_passes_on_warnings(command, portal, firms):
    portal.save_list("Targets", firms.values())
    portal.save_list("Customers", list(firms.values())[:1])
    with leadfleet.Client() as client:
        run = client.submit("hubspot:Targets", icp=BY_STAFF, suppress="hubspot:Customers")
        portal.lists.clear()

        with pytest.warns(UserWarning, match="its last copy stands"):
            run.refresh()

        assert run.status().total == 3


@only_hubspot
def test_a_refresh_does_not_bring_a_forgotten_company_back(rig, app, command, start):
    first, second, *_ = start()

    said = " ".join(command("forget", first).split())
    refresh(app)

    assert "delete it there too" in said
    assert rig.run.domains() == {second}
    assert first.encode() not in all_text(rig.store)


@only_hubspot
def test_a_forgotten_company_that_a_person_has_run_again_stays(rig, app, command, start):
    first, second, *_ = start()
    command("forget", first)
    start()

    refresh(app)

    assert rig.run.domains() == {first, second}


@only_hubspot
def test_a_refresh_does_not_look_up_a_forgotten_company_again(rig, app, command, portal):
    rig.web.sites[MILL] = bakery()
    portal.save_list("Targets", [portal.add("", name="Mill Ltd")])
    (rig.folder / "icp.toml").write_text(icp("Flour", sourdough="must"))
    command("enqueue", "hubspot:Targets", "--find-domains")
    rig.run = Run(rig.store, "Targets")
    drain(rig)
    assert rig.run.domains() == {MILL}

    command("forget", MILL)
    refresh(app)

    assert rig.run.domains() == set()
