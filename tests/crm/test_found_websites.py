"""Tests the push of rows whose websites were found by name."""

import pytest

from leadfleet.app.runs import refreshing
from leadfleet.app.runtime.context import App
from leadfleet.config.settings import load_settings
from leadfleet.ledger.runs.run import Run
from tests.crm.steps import SEGMENT
from tests.lookup.conftest import _no_waiting  # noqa: F401
from tests.lookup.steps import OAK, drain, firm, look_up, records
from tests.rig import decide


@pytest.fixture
def crm():
    return "hubspot"


def test_a_match_on_the_name_alone_is_pushed_only_once_a_person_confirms_it(rig, portal, push):
    company = portal.add("oak.com", "Oak Ltd")
    rig.web.sites["oak.com"] = firm("Oak", address="")
    look_up(rig, OAK)

    assert "Held back" in push()
    assert portal.writes == []
    decide(rig.run, "oak.com", "fit")
    push()

    assert [(to, values[SEGMENT]) for to, values in portal.writes] == [(company, "fit")]


def test_a_crms_company_is_found_by_its_city_and_not_again_at_a_refresh(rig, portal, command):
    portal.define("city", "string", "text", label="City")
    portal.save_list("Targets", [portal.add("", "Oak Ltd", city="Leeds")])
    rig.web.sites["oak.com"] = firm("Oak")
    command("enqueue", "hubspot:Targets", "--find-domains")
    rig.run = Run(rig.store, "Targets")
    drain(rig)
    before = rig.work_done

    app = App(load_settings(), rig.store, has_workers=False)
    refreshing.refresh(app, "Targets", will_write=False, start=False)
    drain(rig)

    (row,) = records(rig)
    assert (row["lf_domain"], row["lf_needs_review"], rig.work_done) == ("oak.com", False, before)
