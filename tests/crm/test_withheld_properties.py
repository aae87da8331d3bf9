"""Tests that a push withholds what an export does, and clears it where it was sent before."""

from tests.crm.test_contact_properties import BUYER, only_hubspot
from tests.rig import ACME, decide
from tests.worker.test_contact_fields import BO, ICP, OPENER, PEOPLE, staffed


@only_hubspot
def test_someone_who_opted_out_is_not_pushed(rig, portal, push):
    rig.judge(
        staffed(BO), text=f"Website,Contact,Do Not Call\n{ACME},Bo Dam,yes\n", icp=ICP + PEOPLE
    )
    values = portal.companies[portal.add(ACME)]

    push("--property", "buyer")

    assert values["leadfleet_segment"] == "fit"
    assert not any(map(values.get, BUYER))


@only_hubspot
def test_the_opener_of_a_former_fit_leaves_the_crm(rig, portal, push):
    rig.judge(staffed(BO), icp=ICP + OPENER)
    values = portal.companies[portal.add(ACME)]
    push("--property", "opener")
    assert values["leadfleet_opener"]
    decide(rig.run, ACME, "not_fit")

    push()

    assert values["leadfleet_opener"] == ""
