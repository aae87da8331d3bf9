"""The same day's work, through each of the three ways in."""

import json
from pathlib import Path

import leadfleet
from leadfleet.config.icp_file import example_text
from leadfleet.sandbox.templates import page, sales_only
from leadfleet.sandbox.web import MadeUpSite
from tests.rig import ACME, AGENCY, PITCH, acme, agency
from tests.shell import Api

SITES = [ACME, "studio.example", "big.example", "parked.example", "dead.example", f"www.{ACME}", ""]
LEADS = [{"ID": number, "Website": site} for number, site in enumerate(SITES)]
# A sample, the whole list, and then a stricter ICP.
STEPS = [(example_text(), 2), (example_text(), None), (example_text() + AGENCY, None)]


def by_command(shell):
    Path("leads.json").write_text(json.dumps(LEADS))
    for icp, sample in STEPS:
        Path("icp.toml").write_text(icp)
        shell("run", "leads.json", *(["--sample", sample] if sample else []))
    shell("override", "big.example", "fit", "--comment", "Met them")
    return list(map(json.loads, shell("export", "--out", "-", "--json").splitlines()))


def by_python(shell):
    with leadfleet.Client(home=shell.env["LEADFLEET_HOME"]) as client:
        for icp, sample in STEPS:
            (run := client.submit(LEADS, name="leads", icp=icp, sample=sample)).wait()
        run.override("big.example", "fit", "Met them")
        return list(run.results())


def by_http(shell):
    api = Api.started_by(shell)
    for icp, sample in STEPS:
        api.post("/runs", 201, name="leads", leads=LEADS, icp=icp, sample=sample)
        api.finished("leads")
    shell("override", "big.example", "fit", "--comment", "Met them")
    return api.get("/runs/leads/results")["results"]


def test_the_command_line_python_and_http_give_the_same_rows_for_the_same_work(
    shell, world, own_ledger
):
    parked = MadeUpSite({"/": page("x", "Buy this domain")})
    world.web.sites |= dict(
        zip(SITES, (acme(), agency(), sales_only("Big", PITCH), parked), strict=False)
    )
    days = []
    for way in (by_command, by_python, by_http):
        shell.env["LEADFLEET_HOME"] = str(shell.folder / way.__name__)
        calls = len(world.api.calls)
        # The API's cache makes a later day a little cheaper.
        rows = [
            row | dict.fromkeys(("lf_checked_at", "lf_changed_at", "lf_cost_usd", "lf_edit_key"))
            for row in way(shell)
        ]
        days.append((rows, len(world.api.calls) - calls))

    assert days[0] == days[1] == days[2]
    assert [row["lf_segment"] for row in rows] == [
        "fit",
        "not_fit",
        "fit",
        "unknown",
        "",
        "fit",
        "",
    ]
    assert days[0][1] == 6
