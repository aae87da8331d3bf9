"""Tests that a push carries whom to call, what to say, and why now."""

import pytest

from leadfleet.config.icp_file import example_text
from tests.rig import ACME, HIRING, SDR, employer
from tests.worker.test_contact_fields import ANN, BO, ICP, OPENER, PEOPLE, PHONE, refresh, staffed

MORE = '[[fields]]\nid = "email"\ntype = "email"\n[[fields]]\nid = "social"\ntype = "social"\n'
BUYER = [f"leadfleet_buyer{part}" for part in ("", "_title", "_email", "_phone")]
only_hubspot = pytest.mark.parametrize("crm", ["hubspot"])


def test_a_push_carries_the_contact_details_the_person_and_the_opener(rig, portal, push):
    site = staffed(ANN, BO)
    links = '<a href="https://www.linkedin.com/company/acme">LinkedIn</a> hello@acme.example'
    site.pages["/"] = site.pages["/"].replace("</footer>", f"{links}</footer>")
    rig.judge(site, icp=ICP + PEOPLE + PHONE + MORE + OPENER)
    values = portal.companies[portal.add(ACME)]

    push("--property", "all")

    assert [values[name] for name in BUYER] == [*BO[:3], "+442079460022"]
    assert values["leadfleet_phone"] == "+442079460018"
    assert values["leadfleet_email"] == "hello@acme.example"
    assert "linkedin.com/company/acme" in values["leadfleet_social"]
    assert "Invoicing software" in values["leadfleet_opener"]


@only_hubspot
def test_someone_who_has_left_the_company_leaves_the_crm_too(rig, portal, push):
    rig.judge(staffed(BO), icp=ICP + PEOPLE)
    values = portal.companies[portal.add(ACME)]
    push("--property", "buyer")
    refresh(rig, staffed())

    push()

    assert [values[name] for name in BUYER] == [""] * 4


@only_hubspot
def test_a_push_carries_what_has_changed_lately(rig, portal, push):
    rig.judge(employer(), icp=example_text() + HIRING)
    values = portal.companies[portal.add(ACME)]
    refresh(rig, employer(SDR))

    push("--property", "lf_signals")

    assert values["leadfleet_signals"].startswith("hiring: met (")
