"""Tests the commands `diff` and `backtest`, and the labels that a backtest reads."""

from pathlib import Path

import pytest

from leadfleet.config.icp_file import example_text
from leadfleet.errors import BadInput
from leadfleet.lists.labels import read_labels
from leadfleet.lists.lead_list import read_list
from leadfleet.sandbox.templates import sales_only
from tests.rig import ACME, AGENCY, PITCH, acme, agency, note, workbook

ACCOUNTS = f"""Website,Stage
{ACME},Closed won
studio.example,Disqualified
big.example,Closed Won
huge.example,disqualified
dead.example,Customer
lost.example,Closed lost
open.example,
"""


@pytest.fixture
def judged(rig):
    """Judge the accounts by the example ICP, and return a function that judges them by another."""
    rig.web.sites |= {name: acme() for name in (ACME, "lost.example", "open.example")}
    rig.web.sites |= {name: sales_only("Big", PITCH) for name in ("big.example", "huge.example")}
    rig.web.sites["studio.example"] = agency()

    def judge(icp):
        rig.enqueue(text=ACCOUNTS, icp=icp, max_attempts=1)
        rig.drain()

    judge(example_text())
    return judge


def flips(found):
    """Return each flip's old segment, new segment and causes, by domain."""
    return {
        flip["domain"]: (
            flip["from"],
            flip["to"],
            [(c["id"], c["from"], c["to"]) for c in flip["causes"]],
        )
        for flip in found["flips"]
    }


def test_diff_refuses_a_run_with_one_version(judged, command):
    assert "has one version" in command("diff", code=2)


def test_diff_names_the_criterion_and_the_quote_that_did_it(judged, command):
    command("override", "studio.example", "fit")
    judged(example_text() + AGENCY)
    found, said = command("diff", "--json"), command("diff")

    assert flips(found) == {"studio.example": ("fit", "not_fit", [("agency", None, "met")])}
    assert (found["compared"], found["uncompared"], found["changes"]) == (6, 1, ["added agency"])
    assert '"We are a done-for-you studio." https://studio.example/' in said
    assert "your override, fit, still wins" in said


def test_diff_explains_a_way_up_by_what_no_longer_holds(judged, command):
    judged(example_text() + AGENCY)
    judged(example_text().replace('if_absent = "not_met"', 'if_absent = "not_met"\nkind = "nice"'))
    relaxed = (
        "not_fit",
        "fit",
        [(name, "not_met", "not_met") for name in ("self_serve", "public_pricing")],
    )

    assert flips(command("diff", "--json")) == {
        "big.example": relaxed,
        "huge.example": relaxed,
        "studio.example": ("not_fit", "fit", [("agency", "met", None)]),
    }
    assert "self_serve, now of the kind nice" in command("diff")
    assert set(flips(command("diff", "--from", 1, "--to", 2, "--json"))) == {"studio.example"}

    judged(example_text())
    assert command("diff", "--json").items() >= {"from": 3, "to": 1}.items()
    versions = command("versions", "leads").splitlines()[1:]
    assert [line.endswith("current") for line in versions] == [True, False, False]


def test_diff_shows_what_another_model_was_unsure_of(rig, command):
    rig.judge()
    rig.judge(None, note(self_serve=("unknown", "")), model="claude-sonnet-5-6")
    found = command("diff", "--json")

    assert flips(found) == {ACME: ("fit", "unknown", [("self_serve", "met", "unknown")])}
    assert found["changes"] == ["claude-sonnet-5-6 in place of claude-haiku-5-5"]


def test_a_backtest_scores_the_verdicts_already_paid_for(judged, rig, command):
    before = rig.work_done
    found = command("backtest", "leads.csv", "--label", "stage", "--json")

    assert (found["accounts"], found["precision"], found["recall"]) == (5, 1 / 2, 1 / 3)
    assert (found["unknown_share"], found["unknown"]) == (1 / 5, ["dead.example"])
    assert [(d["domain"], d["expected"], d["segment"]) for d in found["disagreements"]] == [
        ("big.example", "fit", "not_fit"),
        ("studio.example", "not_fit", "fit"),
    ]
    assert '"Closed lost" (1)' in command("backtest", "leads.csv", "--label", "Stage")
    assert rig.work_done == before


def test_a_backtest_scores_the_machines_own_verdict_against_an_override(judged, command):
    command("override", "big.example", "fit")
    command("override", "open.example", "not_fit")
    found = command("backtest", "leads.csv", "--label", "Stage", "--fit", "closed lost", "--json")

    assert (found["accounts"], found["precision"], found["recall"]) == (7, 2 / 4, 2 / 4)
    assert [d["domain"] for d in found["disagreements"] if d["source"] == "override"] == [
        "big.example",
        "open.example",
    ]


def test_accounts_that_the_icp_has_not_judged_get_a_run_of_their_own_on_the_stored_pages(
    judged, rig, command, shell
):
    Path("won.csv").write_text("Website,Result\nstudio.example,bad fit\nacme.example,won")
    Path("icp.toml").write_text(example_text() + AGENCY)
    fetched, calls = rig.work_done
    version = rig.run.version()
    shell.env["LEADFLEET_REDIS_URL"] = rig.store.url
    found = shell.json("backtest", "won.csv", "--label", "Result")

    assert (found["precision"], found["recall"], found["disagreements"]) == (1, 1, [])
    assert rig.work_done == (fetched, calls + 2)
    assert (rig.run.version(), command("status", "--json")["name"]) == (version, "leads")

    command("override", "studio.example", "fit", "--run", "won-backtest")
    assert shell.json("backtest", "won.csv", "--label", "Result")["recall"] == 0.5


def labels(text, column="Label", fit=(), not_fit=()):
    """Read a CSV's labels, and return each segment by its domain's first letter."""
    Path("known.csv").write_text(text)
    found = read_labels(read_list(Path("known.csv")), column, fit, not_fit)
    return {domain[0]: str(segment) for domain, (segment, _) in found.by_domain.items()}


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        ("won", "DQ"),
        ("closedwon", "Unqualified"),
        ("fit", "not_fit"),
        ("Yes", "no"),
        ("1", "０"),
        (" TRUE ", "false"),
    ],
)
def test_the_usual_labels_are_understood(good, bad):
    assert labels(f"Website,Label\na.example,{good}\nb.example,{bad}") == {
        "a": "fit",
        "b": "not_fit",
    }


def test_a_workbooks_numbers_and_switches_are_labels_too():
    path = Path("known.xlsx")
    path.write_bytes(workbook([["Website", "Won"], ["a.example", 1], ["b.example", False]]))
    found = read_labels(read_list(path), "Won", (), ())

    assert [segment for segment, _ in found.by_domain.values()] == ["fit", "not_fit"]


def test_labels_that_could_mean_either_are_never_guessed():
    text = "Website,Disqualified\na.example,yes\nb.example,no"
    with pytest.raises(BadInput, match="`fit` and `not_fit`"):
        labels(text, "Disqualified")
    with pytest.raises(BadInput, match="Give `label` one of"):
        labels(text, "Stage")
    with pytest.raises(BadInput, match="No row has 'Yess'"):
        labels(text, "Disqualified", not_fit=["Yess"])

    assert labels(text, "Disqualified", not_fit=["Yes"]) == {"a": "not_fit"}


def test_a_company_whose_rows_have_opposite_labels_is_left_out():
    text = "Website,Label\na.example,won\nwww.a.example,disqualified\nb.example,won"

    assert labels(text) == {"b": "fit"}
