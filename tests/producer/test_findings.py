"""The finding is the unit: each question is paid for once, and code decides what it can."""

import json
import re
from pathlib import Path

import pytest

from leadfleet.app.runs import inbound, submitting
from leadfleet.config.icp_file import example_text, load_icp, parse_icp
from leadfleet.config.submission import Submission
from leadfleet.ledger.runs.deletion import delete_run
from leadfleet.producer.requeue import queue_again
from leadfleet.sandbox.loopback_server import redirect
from leadfleet.sandbox.messages import call
from leadfleet.sandbox.templates import greenhouse, loading, page
from leadfleet.sandbox.web import MadeUpSite
from tests.rig import ACME, AGENCY, PITCH, SDR, acme, agency, asked, note
from tests.shell import read_csv

SIZE = '\n[[criteria]]\nid = "size"\ncolumn = "Size"\nmin = 50\n'
STUDIO = "We are a done-for-you studio."


def vendor(name, *lines, tool="https://js.hs-scripts.com/1.js", security="We are SOC 2 audited."):
    board = f"https://boards.greenhouse.io/{name}"
    links = {"Security": "/security", "About": "/about", "Careers": board}
    home = page(name, PITCH, *lines, "Set up in an afternoon, with no training. " * 9, links=links)
    about = page("About", "We are a team of 120 in Leeds.")
    return MadeUpSite(
        {"/": loading(home, tool), "/security": page("Security", security), "/about": about}
    )


def test_the_shipped_example_answers_all_seven_clauses_on_an_apollo_export(rig, command):
    sites = {
        "good": vendor("good"),
        "unsized": vendor("unsized", tool="https://widget.intercom.io/widget/a"),
        "toolless": vendor("toolless", tool="/a.js"),
        "quiet": vendor("quiet"),
        "unaudited": vendor("unaudited", security="We take care of your data."),
        "studio": vendor("studio", STUDIO),
    }
    jobs = {name: {SDR: "Leeds"} for name in sites} | {"quiet": {"Designer": "York"}}
    rig.web.sites |= {f"{name}.example": site for name, site in sites.items()}
    rig.web.sites["boards-api.greenhouse.io"] = greenhouse(jobs)
    others = {"unsized": ",United Kingdom", "tiny": "4,USA", "german": '"1,200",Germany'}
    cells = dict.fromkeys(sites, "120,United States") | others
    lines = (f"Sam,sam@{name}.example,http://{name}.example,{own}" for name, own in cells.items())
    text = "\n".join(("First Name,Email,Website,# Employees,Company Country", *lines))
    Path("apollo.csv").write_text(text)
    command("init", "--example", "outbound")

    said = command("inspect", "apollo.csv", "--icp", "icp.toml")
    assert "Column rules exclude 2 of 8 companies" in said
    assert "excludes 2, most often 4 (1), 1,200 (1); 1 blank or unclear, so asked of" in said
    assert "excludes 1, most often Germany (1)" in command("enqueue", "apollo.csv")
    rig.enqueue(text=text, name="apollo")
    rig.drain()
    command("export", "--out", "out.csv")

    out = {row["lf_domain"].partition(".")[0]: row for row in read_csv(Path("out.csv"))}
    musts = [c.id for c in load_icp(Path("icp.toml")).criteria if c.kind == "must"]
    assert [out["good"][f"lf_{name}"] for name in musts] == ["met"] * 6
    assert [row["lf_segment"] for row in out.values()] == ["fit"] * 2 + ["not_fit"] * 6
    assert {
        name: [x for x in musts if row[f"lf_{x}"] == "not_met"] for name, row in out.items()
    } == {
        **{name: [] for name in ("good", "unsized", "studio")},
        "toolless": ["crm_or_chat"],
        "quiet": ["hiring_sdrs"],
        "unaudited": ["soc2"],
        "tiny": ["size"],
        "german": ["country", "size"],
    }
    assert (out["studio"]["lf_agency"], out["tiny"]["lf_size_quote"]) == ("met", "4")
    assert out["unsized"]["lf_size_url"] == "https://unsized.example/about"
    assert not {"tiny.example", "german.example"} & {visit.host for visit in rig.web.visits}
    assert [c.domain for c in rig.api.calls if "size" in asked(c)] == ["unsized.example"]
    assert "toolless.example" not in {c.domain for c in rig.api.calls}
    assert not re.search("Sam|United States", json.dumps([c.request for c in rig.api.calls]))
    shown = command("show", "good.example")
    assert all(f"({source}, read " in shown for source in ("column", "technology", "model"))


@pytest.mark.parametrize("name", ["leads", "another list"])
def test_a_new_question_is_asked_alone_and_moves_no_other_answer(rig, name):
    first = rig.judge(agency(), icp=example_text()).note
    fetched = len(rig.web.visits)
    claim = {"id": "agency", "verdict": "met", "quote": STUDIO}
    unasked = claim | {"id": "b2b_saas", "verdict": "not_met"}
    rig.api.script(ACME, call("write_note", criteria=[claim, unasked]))

    assert rig.enqueue(ACME, icp=example_text() + AGENCY, name=name).with_some_answers == 1
    rig.drain()
    second = rig.entry().note
    assert (asked(rig.api.calls[-1]), len(rig.web.visits)) == (["agency"], fetched)
    assert (second.evidence[:3], second.summary) == (first.evidence, first.summary)
    assert (second.previous_segment, second.segment) == ("fit", "not_fit")
    assert second.next_action == "Skip it."


def questions_asked_per_call(rig, changed_icp):
    """Judge by the example ICP, then by a changed one, and count each call's questions."""
    rig.judge(icp=example_text())
    rig.enqueue(ACME, icp=changed_icp)
    rig.drain()
    return [len(asked(c)) for c in rig.api.calls]


def test_only_a_reworded_question_is_asked_again(rig):
    reworded = example_text().replace("publish its", "show its")

    assert questions_asked_per_call(rig, reworded) == [3, 1]


def test_a_new_context_asks_every_question_again(rig):
    assert questions_asked_per_call(rig, f'context = "Us."\n{example_text()}') == [3, 3]


def test_a_new_kind_id_or_rule_costs_nothing_but_for_those_it_lets_through(rig, command):
    rig.web.sites |= {ACME: agency(), "small.example": acme()}
    text = f"Website,Size\n{ACME},80\nsmall.example,20"
    rig.enqueue(text=text, icp=example_text() + AGENCY + SIZE)
    assert rig.drain().segments["not_fit"] == 2

    icp = example_text().replace('"self_serve"', '"trial"') + AGENCY.replace("disqualifier", "nice")
    rig.enqueue(text=text, icp=icp + SIZE)
    assert (rig.run.status().state, rig.entry().next_action) == ("finished", "Reach out.")
    rig.enqueue(text=text, icp=icp + SIZE.replace("min", "max"))
    assert rig.drain().segments["fit"] == 1
    assert [f["causes"][0]["source"] for f in command("diff", "--json")["flips"]] == ["column"] * 2
    rig.enqueue(text=text, icp=icp + SIZE.replace("50", "10"))
    assert rig.run.status().segments["fit"] == 2
    assert [c.domain for c in rig.api.calls] == [ACME, "small.example"]


def test_a_changed_cell_changes_the_verdict_without_paying_again(rig, command):
    rig.web.sites[ACME] = acme()
    segments = []
    for size in (20, 80, 20, 80):
        rig.enqueue(text=f"Website,Size\n{ACME},{size}", icp=example_text() + SIZE)
        rig.drain()
        segments.append(rig.entry().segment)

    assert (segments, len(rig.api.calls)) == (["not_fit", "fit"] * 2, 1)
    assert [flip["to"] for flip in command("diff", "--json")["flips"]] == ["fit"]


def test_a_cell_that_changes_while_the_model_answers_is_merged_with_the_answer(rig):
    def shrink(_):
        rig.enqueue(text=f"Website,Size\n{ACME},60")
        return note()

    entry = rig.judge(None, shrink, text=f"Website,Size\n{ACME},80", icp=example_text() + SIZE)

    assert (entry.segment, entry.note.evidence[3].quote, len(rig.api.calls)) == ("fit", "60", 1)


def test_domains_that_share_a_site_keep_their_own_cells(rig):
    rig.web.sites |= {"acme.test": MadeUpSite({"*": redirect(f"https://{ACME}/")}), ACME: acme()}
    icp = f'{example_text()}{SIZE}kind = "nice"\n'
    rig.enqueue(text=f"Website,Size\n{ACME},80\nacme.test,4", icp=icp)

    assert (rig.drain().segments["fit"], len(rig.api.calls)) == (2, 1)
    assert rig.entry("acme.test").note.evidence[3].quote == "4"


def test_an_added_lead_passes_if_any_of_its_rows_does(rig):
    rig.web.sites[ACME] = acme()
    empty = Submission([], parse_icp(example_text() + SIZE), name="in")
    rig.run, segments = submitting.submit(rig.app, empty).work.run, []
    for more in ({"Size": 4}, {"Size": 80}, {"Size": 5}, {}):
        inbound.add_leads(rig.app, "in", [{"website": ACME} | more])
        rig.drain()
        segments.append(rig.entry().segment)

    assert segments == ["not_fit", "fit", "fit", "fit"]


def test_a_new_list_with_a_changed_icp_fetches_nothing_that_is_held(rig):
    rig.judge()
    first, fetched = rig.run, len(rig.web.visits)
    rig.enqueue(ACME, name="other", icp=f'context = "Us."\n{example_text()}')
    rig.drain()
    delete_run(first)

    assert (rig.entry().segment, rig.work_done) == ("fit", (fetched, 2))
    queue_again(rig.run, {ACME: ""})
    assert (rig.drain().segments["fit"], rig.work_done) == (1, (fetched, 3))


def test_a_backtest_takes_the_cells_from_the_runs_list(rig, command):
    rig.web.sites[ACME] = acme()
    rig.enqueue(text=f"Website,Size\n{ACME},80\nsmall.example,4", icp=example_text() + SIZE)
    rig.drain()
    Path("won.csv").write_text("Website,Stage\nsmall.example,won")
    Path("icp.toml").write_text(example_text() + SIZE.replace("50", "40"))

    (wrong,) = command("backtest", "won.csv", "--label", "Stage", "--json")["disagreements"]
    assert [(item["quote"], item["source"]) for item in wrong["evidence"]] == [("4", "column")]


def test_a_draft_is_made_from_a_lists_column_names_without_its_cells(rig, command):
    Path("leads.csv").write_text(f"Website,# Employees\n{ACME},731")
    empty = {"question": "", "column": "", "min": "", "max": "", "one_of": [], "uses": []}

    def draft(column):
        size = empty | {"id": "size", "column": column, "min": "50"}
        criteria = [size, empty | {"id": "crm", "uses": ["hubspot"]}]
        return call("write_icp", name="Mine", context="", criteria=criteria, fields=[])

    turns = iter([draft("Staff"), draft("# Employees")])
    rig.api.always = lambda _: next(turns)
    command("init", "--describe", "Larger firms on HubSpot", "--list", "leads.csv")

    sent = json.dumps(rig.api.calls[0].request["messages"])
    assert ("# Employees" in sent, "731" in sent, ACME in sent) == (True, False, False)
    assert [criterion.wording for criterion in load_icp(Path("icp.toml")).criteria] == [
        '"# Employees" is at least 50',
        "Does its site use HubSpot?",
    ]


def test_a_domain_that_has_moved_is_asked_only_what_its_new_site_was_not(rig):
    rig.web.sites |= {"acme.test": MadeUpSite({"*": redirect(f"https://{ACME}/")}), ACME: acme()}
    icp = f'{example_text()}{SIZE}question = "Does it have 50 employees?"\n'
    rig.enqueue(text=f"Website,Size\n{ACME},80\nacme.test,", icp=icp)
    rig.drain()

    assert [len(asked(c)) for c in rig.api.calls] == [3, 1]


def test_a_new_disqualifier_that_could_not_be_asked_marks_the_fit_for_review(rig):
    rig.judge(agency(), icp=example_text())
    rig.age(None, 10)
    entry = rig.judge(MadeUpSite(), icp=example_text() + AGENCY)

    assert (entry.segment, entry.needs_review, entry.last_error) == ("fit", True, "http_error")
    assert "Not asked" in entry.note.evidence[3].why
