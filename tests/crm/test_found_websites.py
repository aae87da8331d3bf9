"""Tests the push of rows whose websites were found by name."""

import pytest

from tests.crm.steps import SEGMENT
from tests.lookup.conftest import _no_waiting  # noqa: F401
from tests.lookup.steps import OAK, firm, look_up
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
