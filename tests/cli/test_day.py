"""A working day, through the real commands."""

import re
from collections import Counter
from pathlib import Path

from leadfleet.sandbox.templates import page, sales_only
from leadfleet.sandbox.web import MadeUpSite
from tests.docs import doc
from tests.rig import AGENCY, PITCH, acme, agency
from tests.shell import read_csv


def test_the_whole_day(shell, world):
    sites = {f"firm{n}.many.example": acme() for n in range(8)}
    sites |= {"studio.example": agency(), "big.example": sales_only("Big", PITCH)}
    world.web.sites |= sites | {"parked.example": MadeUpSite({"/": page("x", "Buy this domain")})}
    stages = {"firm0.many.example": "Won", "studio.example": "Disqualified", "big.example": "Won"}
    Path("leads.csv").write_text(
        "\n".join(("Website,Stage", *(f"{d},{stages.get(d, '')}" for d in world.web.sites)))
    )
    shell("init")

    said = shell("run", "leads.csv", "--sample", 4)
    sample = read_csv(Path("leads.sample.csv"))
    assert [row["lf_status"] for row in sample] == ["done"] * 4
    assert {visit.host for visit in world.web.visits} == {row["lf_domain"] for row in sample}
    assert re.search(
        r"self_serve +must +\d+%.*other 7: about \$[\d.]+ to \$.*Time: .*Budget: ", said, re.DOTALL
    )
    assert not Path("leads.qualified.csv").exists()

    assert "9 fit, 1 not_fit, 1 unknown" in shell("run", "leads.csv")
    assert Counter(call.domain for call in world.api.calls) == dict.fromkeys(sites, 1)
    assert shell.json("backtest", "leads.csv", "--label", "Stage")["precision"] == 0.5

    fetched = len(world.web.visits)
    Path("icp.toml").write_text(Path("icp.toml").read_text() + AGENCY)
    assert "new version" in shell("run", "leads.csv")
    assert (len(world.web.visits), len(world.api.calls)) == (fetched, 20)

    (flip,) = shell.json("diff")["flips"]
    assert (flip["domain"], flip["causes"][0]["quote"]) == (
        "studio.example",
        "We are a done-for-you studio.",
    )
    tested = shell.json("backtest", "leads.csv", "--label", "Stage")
    assert (tested["precision"], tested["recall"], len(tested["disagreements"])) == (1, 0.5, 1)

    shell("export", "--out", "now.csv")
    shell("export", "--out", "then.csv", "--version", 1)
    segments = [read_csv(Path(name))[8]["lf_segment"] for name in ("then.csv", "now.csv")]
    assert (segments, len(world.web.visits), len(world.api.calls)) == (
        ["fit", "not_fit"],
        fetched,
        20,
    )


def test_the_walk_through_in_the_docs_prints_what_it_shows(shell, world):
    opening, *commands = re.findall(r"```sh\n(.*?)```", doc("a-day.md"), re.DOTALL)
    shown = "".join(re.findall(r"```text\n(.*?)```", doc("a-day.md"), re.DOTALL)).splitlines()
    # Where the docs have a terminal, this has a pipe, and so must end the page itself.
    script = "set -e; trap 'kill $(jobs -p); wait' EXIT\n" + "".join(commands)
    said = shell(*opening.split()[1:], "--model-delay", 0, stdin=script, timeout=280)

    printed = iter(said.splitlines())
    assert len(shown) > 20
    assert [line for line in shown if line and line not in printed] == []
    assert "Ctrl-C closes it" in said
    assert not world.api.calls
