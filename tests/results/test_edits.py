"""What a person changes in a spreadsheet becomes a decision, and nothing else does."""

import csv
import io
from datetime import date
from pathlib import Path

import pytest

from leadfleet.config.icp_file import example_text
from leadfleet.lists.spreadsheet_changes import is_as_saved
from leadfleet.sandbox.templates import sales_only
from tests.rig import AGENCY, PITCH, acme, agency, workbook
from tests.shell import read_csv

DOMAINS = A, B, C = "a.example", "b.example", "c.example"
COMMENT = "lf_override_comment"


@pytest.fixture
def exported(rig, command):
    """Return a function that gives a new export's rows. A and B are fits, and A has two rows."""
    rig.web.sites |= {A: acme(), B: agency(), C: sales_only("C", PITCH)}
    rig.enqueue(*DOMAINS, f"www.{A}", "facebook.com/d", icp=example_text())
    rig.drain()

    def rows():
        Path("out.csv").unlink(missing_ok=True)
        command("export", "--out", "out.csv")
        return read_csv(Path("out.csv"))

    return rows


@pytest.fixture
def take(command):
    """Return a function that saves rows as a file, and takes its edits as decisions."""

    def give_back(rows, saved=as_csv, code=0):
        Path("edited").write_bytes(saved(lines_of(rows)))
        return command("override", "--from", "edited", "--apply", "--yes", code=code)

    return give_back


def lines_of(rows):
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def as_csv(lines, separator=",", encoding="utf-8-sig"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(lines)
    return text.getvalue().encode(encoding, errors="replace")


def decided(rig):
    """Return the segment and the comment of each decision, by domain."""
    entries = (entry for entry in rig.run.entries(DOMAINS) if entry.override)
    return {e.domain: (e.override.segment, e.override.comment) for e in entries}


SAVED = {
    "as it came": as_csv,
    "by a German Excel": lambda lines: as_csv(lines, ";", "cp1252"),
    "as Unicode text": lambda lines: as_csv(lines, "\t", "utf-16"),
    "as a workbook with a title": lambda lines: workbook([["Our fits"], [], *lines]),
    "sorted, its columns moved": lambda ls: as_csv(line[::-1] for line in (ls[0], *ls[:0:-1])),
}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
def test_only_what_was_changed_is_taken_however_the_file_was_saved(rig, exported, take, saved):
    rows = exported()
    rows[0]["lf_segment"] = "Not fit "
    rows[3][COMMENT] = "Gehört schon Jürgen"
    rows[2][COMMENT] = "Agreed"
    take(rows, saved)

    assert decided(rig) == {A: ("not_fit", "Gehört schon Jürgen"), C: ("not_fit", "Agreed")}
    assert "0 decisions to take, 0 not taken" in take(rows, saved)


@pytest.fixture
def edited_export(exported):
    """Change C to a fit in out.csv."""
    rows = exported()
    rows[2]["lf_segment"] = "fit"
    Path("out.csv").write_bytes(as_csv(lines_of(rows)))


def test_without_a_yes_an_edit_is_only_shown(edited_export, rig, command):
    assert f"{C}: not_fit -> fit" in command("override", "--from", "out.csv")
    command("override", "--from", "out.csv", "--apply", code=2)
    assert decided(rig) == {}


def test_other_commands_given_an_edited_export_say_how_to_take_its_edits(edited_export, command):
    assert "leadfleet override --from" in command("export", "--out", "out.csv", code=2)
    assert "leadfleet override --from" in command("enqueue", "out.csv")


def test_an_old_file_undoes_neither_a_newer_decision_nor_a_newer_verdict(
    rig, exported, take, command
):
    rows = exported()
    rows[2]["lf_segment"] = "fit"
    command("override", C, "unknown", "--comment", "Asked them")
    command("override", A, "not_fit")
    rig.enqueue(*DOMAINS, icp=example_text() + AGENCY)
    rig.drain()

    assert "decision has changed since" in take(rows, code=1)
    assert decided(rig) == {A: ("not_fit", ""), C: ("unknown", "Asked them")}
    assert rig.entry(B).final_segment == "not_fit"

    bare = [{name: row[name] for name in ("lf_domain", "lf_segment")} for row in rows]
    assert take(bare, code=1).count("cannot be told from an older result") == 4


@pytest.mark.parametrize(
    ("written", "saved", "edited"),
    [
        ("=see notes", "'=see notes", "see notes"),
        ("3/4", "04-Mar", "05-Mar"),
        ("2027-01-15", date(2027, 1, 15), date(2027, 2, 15)),
        ("2027-01-15", "15.01.27", "16.01.27"),
        ("2027-01-15", 46402, 46403),
        ("Café", "Cafe\u0301", "Cafe"),
        ("0010", 10, 100),
        ("50%", 0.5, "60%"),
        ("4915112345678", "4.91511E+12", "4915112345679"),
        ("東京 office", "?? office", "?? office?!"),
    ],
)
def test_what_a_spreadsheet_does_to_a_comment_is_told_from_an_edit(written, saved, edited):
    assert is_as_saved(saved, written)
    assert not is_as_saved(edited, written)


def test_only_the_edits_that_cannot_be_taken_are_refused_by_row(rig, exported, take, command):
    command("override", B, "unknown")
    rows = exported()
    for row, segment in zip(rows, ("not_fit", "", "maybe", "unknown", "fit"), strict=True):
        row["lf_segment"] = segment
    said = take(rows, code=1)

    assert [number for number in range(2, 7) if f"Not taken: row {number} " in said] == [2, 4, 5, 6]
    assert decided(rig) == {}


def test_a_file_does_not_bring_back_its_decision_once_that_was_taken_back(
    rig, exported, take, command
):
    rows = exported()
    rows[2]["lf_segment"] = "fit"
    take(rows)
    rows[2][COMMENT] = "An afterthought"
    take(rows)
    assert decided(rig) == {C: ("fit", "An afterthought")}
    assert f"which stands: {C}" in take([rows[2] | {"lf_segment": "not_fit", COMMENT: ""}])

    command("override", C, "none")
    take(rows, code=1)
    assert decided(rig) == {}


def test_without_its_key_a_row_is_taken_only_if_no_export_could_have_said_so(rig, exported, take):
    rig.enqueue(*DOMAINS, name="strict", icp=example_text() + AGENCY)
    rig.drain()
    take([{"lf_domain": d, "lf_segment": "fit"} for d in (B, C)], code=1)

    assert decided(rig) == {C: ("fit", "")}


def test_a_file_that_could_be_from_runs_with_unlike_icps_must_name_its_run(rig, exported, take):
    rows = exported()
    rows[2]["lf_segment"] = "fit"
    rig.enqueue(*DOMAINS, name="other", icp='[[criteria]]\nid = "shop"\nquestion = "A shop?"')

    assert "other, leads. Name one with --run" in take(rows, code=2)
