"""Data stored by a release opens, whole, in every later one."""

import json
from datetime import timedelta

import pytest

from leadfleet.app.results.search import Search, Show, find
from leadfleet.config.icp_file import as_toml, example_text
from leadfleet.config.version import Version
from leadfleet.ledger.codec import pack
from leadfleet.ledger.formats import FORMAT, open_format
from leadfleet.ledger.jobs import audit
from leadfleet.ledger.pushes import all_pushes, writes_of
from leadfleet.ledger.runs import run_state
from leadfleet.ledger.runs.catalog import find_run
from leadfleet.ledger.runs.versions import history
from leadfleet.results.audit_trail import audit_lines
from tests import stored
from tests.rig import ACME, AGENCY, HIRING, SDR, acme, asked, employer, export, note
from tests.shell import read_csv


@pytest.fixture(params=range(1, FORMAT + 1))
def old(request, rig):
    """Load and upgrade a ledger of each format, and return the path of its export from then."""
    stored.load(rig.store, stored.FOLDER / f"format-{request.param}.jsonl")
    open_format(rig.store)
    rig.run = find_run(rig.store, None)
    return stored.FOLDER / f"format-{request.param}.csv"


def test_it_exports_all_that_it_did(old, rig, tmp_path):
    out = tmp_path / "out.csv"
    export(rig.run, out)

    for now, then in zip(read_csv(out), read_csv(old), strict=True):
        assert now.items() >= then.items()


def test_its_state_and_money_are_whole(old, rig):
    status = rig.run.status()

    assert (status.pause, status.done, status.failed, status.queued) == ("credit", 2, 1, 2)
    assert status.doubtful == 1000


def test_its_audit_trails_are_whole(old, rig):
    labels = {
        line.label
        for domain in rig.run.domains()
        for line in audit_lines(audit.journal(rig.run, domain))
    }

    assert labels >= {
        "attempt",
        "lease lost",
        "request",
        "model turn",
        "reminder",
        "no answer",
        "done",
    }


def test_its_version_keeps_its_id(old, rig):
    assert rig.run.version().id == rig.store.fields(rig.run.key)["version"]


def test_it_resumes_without_fetching_what_it_had(old, rig):
    rig.web.sites |= {"halfway.example": acme(), "new.example": acme()}
    run_state.resume(rig.run)

    assert rig.drain().segments["fit"] == 3
    had = {"/", "/pricing", "/signup"}
    assert {visit.host for visit in rig.web.visits if visit.target in had} == {"new.example"}
    assert ACME not in {call.domain for call in rig.api.calls}


def test_its_domains_can_be_searched(old, rig):
    assert find(rig.run, Search(show=Show.FIT)).domains == [ACME]
    assert find(rig.run, Search("acme")).domains == [ACME]
    assert len(find(rig.run, Search())[1]) == rig.run.status().total


def test_a_domains_row_can_be_found_in_its_list(old, rig):
    assert rig.run.stored_list().first_row("moved.example").cells == ["009", "moved.example"]


def test_format_1s_versions_are_put_in_order_even_if_that_is_done_twice(rig, command):
    """Its three versions were made in this order; the first has a criterion named score."""
    stored.load(rig.store, stored.FOLDER / "format-1-versions.jsonl")
    for _ in range(2):
        rig.store.command("SET", "lf:format", 1)
        open_format(rig.store)
    run = find_run(rig.store, None)

    assert [known.version.icp.name for known in history(run)] == ["First", "Second", "Third"]
    assert [find(known.run, Search())[0] for known in history(run)] == [2, 2, 2]
    assert [flip["domain"] for flip in command("diff", "--json")["flips"]] == ["studio.example"]
    command("export", "--version", 1, "--out", "first.csv")
    assert [row["lf_score"] for row in read_csv(rig.folder / "first.csv")] == ["met", "met"]


@pytest.fixture
def format_2(rig):
    stored.load(rig.store, stored.FOLDER / "format-2.jsonl")
    open_format(rig.store)
    rig.run = find_run(rig.store, None)


def test_format_2s_samples_are_whole(format_2, rig):
    assert [known.run.is_sampled() for known in history(rig.run)] == [True, False]
    assert find_run(rig.store, "reused").options().sample.size == 1


def test_format_2s_overrides_and_flags_are_whole(format_2, rig):
    assert rig.entry("dead.example").override.comment == "Out of business"
    assert "refused" in rig.entry("dead.example").flag


def test_format_2s_pushes_are_whole(format_2, rig):
    (push,) = all_pushes(rig.store)
    taken, refused = writes_of(rig.store, push)

    assert (taken.state, refused.state) == ("verified", "refused")
    assert (taken.before["leadfleet_segment"], taken.after["leadfleet_segment"]) == ("", "fit")


def test_format_2s_reused_notes_are_whole(format_2, rig):
    rig.run = find_run(rig.store, "reused")

    assert rig.entry().note.fields[0].value == 19
    assert audit.journal(rig.run, ACME)[-1].kind == "reused"


def test_its_findings_are_not_paid_for_again_by_a_new_question_or_a_refresh(old, rig):
    rig.web.sites[ACME] = acme()
    rig.age(None, 8)
    rig.enqueue(
        ACME,
        name="later",
        icp=as_toml(rig.run.version().icp) + AGENCY,
        order={"max_age": timedelta(9999)},
    )
    rig.drain()
    if old.stem != "format-1":  # whose site was another
        rig.refresh(max_age=0)

    assert rig.drain().segments["fit"] == 1
    assert [asked(call) for call in rig.api.calls] == [["agency"]]


@pytest.mark.parametrize(
    ("questions", "bounds"),
    [
        ("", {"max_pages": 5, "survey_chars": 8000}),
        (AGENCY, {"max_pages": 6, "survey_chars": 9250}),
    ],
)
def test_a_version_that_had_set_the_defaults_of_format_3_keeps_its_id(rig, questions, bounds):
    rig.enqueue(ACME, icp=example_text() + questions)
    version_id = rig.run.version().id
    key = f"{rig.run.key}:versions"
    as_then = json.loads(rig.store.fields(key)[version_id])
    as_then["bounds"] |= bounds | {"page_chars": 6000}
    rig.store.command("HSET", key, version_id, json.dumps(as_then))
    rig.store.command("SET", "lf:format", 3)
    open_format(rig.store)

    assert Version.model_validate_json(rig.store.fields(key)[version_id]).id == version_id


def without_line_hashes(rig):
    (visit,) = rig.entry().inputs.visits
    rig.store.command("HDEL", f"lf:company:{ACME}", f"lines:{visit.id}")


def test_an_old_answer_is_not_renewed_without_the_page_that_would_settle_it(rig):
    rig.web.gives_etags = True
    rig.judge(employer(SDR), note(hiring=("unknown", "")), icp=example_text() + HIRING)
    (visit,) = rig.entry().inputs.visits
    (reading,) = visit.readings
    as_then = tuple(page for page in reading.pages if "careers" not in page.url)
    visit = visit.model_copy(update={"readings": (reading.model_copy(update={"pages": as_then}),)})
    rig.store.command("HSET", f"lf:company:{ACME}", f"visit:{visit.id}", pack(visit))
    without_line_hashes(rig)
    rig.age(None, 31)
    rig.refresh()

    assert rig.drain().segments["fit"] == 1


@pytest.mark.parametrize(("lines", "calls"), [(1, 1), (400, 2)])
def test_an_old_answer_is_renewed_for_free_only_if_its_pages_were_shown_whole(rig, lines, calls):
    rig.judge(employer(*(f"Opening number {number} is in Leeds" for number in range(lines))))
    without_line_hashes(rig)
    rig.refresh(max_age=0)
    rig.drain()

    assert len(rig.api.calls) == calls
