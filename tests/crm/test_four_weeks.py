"""A list is worked for four weeks: sites, the list and the ICP change, and each week is pushed."""

from pathlib import Path

import pytest

from leadfleet.config.icp_file import example_text
from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.web import MadeUpSite
from tests.crm.steps import SEGMENT
from tests.rig import AGENCY, HIRING, SDR, employer
from tests.shell import read_csv

ICP = example_text() + HIRING
BLOCKED = MadeUpSite({"*": Reply(status=403)})


@pytest.mark.parametrize("crm", ["hubspot"])
def test_no_verdict_or_decision_is_lost_and_each_change_is_told_once(rig, portal, command, push):
    names = ("steady", "starts", "stops", "flaky", "decided", "studio", "late")
    ids = {name: portal.add(f"{name}.example") for name in names}
    jobs = dict.fromkeys(names, (SDR,)) | {"starts": (), "decided": ()}
    down = set()

    def week(number, listed, name, icp=None):
        """Returns who flipped, and whom the model was asked about."""
        rig.age(None, 7)
        for site in names:
            text = f"Updated {number} January 2027."
            if site == "studio":
                text += " We are a done-for-you studio."
            up = employer(*jobs[site], at_home=text)
            rig.web.sites[f"{site}.example"] = BLOCKED if site in down else up
        calls, flips = len(rig.api.calls), []
        lines = (f"{ids[site]},{site}.example" for site in listed)
        rig.enqueue(text="\n".join(("Record ID,Website", *lines)), name=name, icp=icp)
        rig.drain()
        if icp and number > 1:
            flips += command("diff", "--json")["flips"]
        rig.refresh(max_age=6)
        rig.drain()
        flips += command("diff", "--json")["flips"]
        push()
        asked = sorted(call.domain.partition(".")[0] for call in rig.api.calls[calls:])
        return [(flip["domain"].partition(".")[0], flip["to"]) for flip in flips], asked

    def fits():
        command("export", "--out", "out.csv")
        rows = {row["lf_domain"].partition(".")[0]: row for row in read_csv(Path("out.csv"))}
        pushed = {name: portal.values(ids[name]).get(SEGMENT) for name in rows}
        assert pushed == {name: row["lf_segment"] for name, row in rows.items()}
        return {name for name, segment in pushed.items() if segment == "fit"}

    assert week(1, names[:-1], "january", ICP) == ([], sorted(names[:-1]))
    assert fits() == {"steady", "stops", "flaky", "studio"}
    command("override", "decided.example", "fit", "--comment", "Their CEO says so")

    jobs["starts"], down = (SDR,), {"flaky"}
    assert week(2, names[:-1], "january") == ([("starts", "fit")], ["starts"])
    assert fits() == {"steady", "starts", "stops", "flaky", "decided", "studio"}

    flips, asked = week(3, names, "later", ICP + AGENCY)
    assert (flips, asked) == ([("studio", "not_fit")], sorted(set(names) - down))
    assert fits() == {"steady", "starts", "stops", "flaky", "decided", "late"}

    jobs["stops"], down = (), set()
    assert week(4, names, "later") == ([("stops", "not_fit")], ["flaky", "stops"])
    assert fits() == {"steady", "starts", "flaky", "decided", "late"}
    assert "Their CEO says so" in portal.values(ids["decided"])["leadfleet_evidence"]
    history = command("show", "starts.example", "--json")["note"]["history"]
    assert [step["segment"] for step in history] == ["not_fit", "fit"]
