"""A drafted ICP may use every test, groups and tiers."""

from pathlib import Path

from leadfleet.config.icp_file import load_icp
from leadfleet.sandbox.messages import call


def test_a_draft_may_have_groups_dates_regions_and_tiers(rig, command):
    Path("leads.csv").write_text("Website,Raised,Country\nacme.example,,")
    criteria = [
        {"id": "signal", "any_of": ["raised"], "if_absent": "unknown", "within_days": ""},
        {"id": "raised", "kind": "member", "column": "Raised", "within_days": "90", "any_of": []},
        {"id": "where", "column": "Country", "none_of": ["DACH"]},
    ]
    tiers = [{"name": "A", "lowest_score": 80}]
    rig.api.always = call("write_icp", name="M", context="", criteria=criteria, tiers=tiers)
    command("init", "--describe", "Funded firms outside DACH", "--list", "leads.csv")
    icp = load_icp(Path("icp.toml"))

    assert icp.tiers == (("A", 80),)
    assert [criterion.wording for criterion in icp.criteria] == [
        'Any of “"Raised" is within the last 90 days”',
        '"Raised" is within the last 90 days',
        '"Country" is not DACH',
    ]
