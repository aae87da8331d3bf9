"""Tests that the page shows a fit's tier."""

import pytest

from leadfleet.config.icp_file import example_text
from tests.rig import ACME, decide
from tests.web.http import get


@pytest.mark.parametrize("path", ["/domains", f"/domains/{ACME}"])
def test_a_company_shows_its_tier_only_while_it_is_a_fit(rig, review, path):
    rig.judge(icp=f"{example_text()}\n[tiers]\nGold = 80\n")
    url = review(rig.run) + path
    assert "Tier Gold" in get(url).data.decode()

    decide(rig.run, ACME, "not_fit")
    assert "Tier Gold" not in get(url).data.decode()
