"""The list comes back as it went in, with results, and no file is harmed."""

import csv
import io
import json
import zipfile
from datetime import date, datetime
from xml.etree import ElementTree

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from leadfleet.config.icp_file import example_text
from leadfleet.config.submission import Submission
from leadfleet.errors import BadInput, Fault
from leadfleet.ledger.runs import run_state
from leadfleet.lists.lead_list import read_list
from leadfleet.producer.enqueue import enqueue
from leadfleet.producer.plan import plan
from leadfleet.records.export_columns import Column, Holds
from leadfleet.results import writers
from leadfleet.sandbox.templates import sales_only, self_serve
from tests.rig import ACME, NICE, PITCH, acme, export, note, workbook
from tests.shell import read_csv

LIST = f"""ID,Website,Phone,Notes
007,{ACME},+44 20 7946 0000,"two
lines"
008,https://www.{ACME}/de,-5,=1+1
009,,,@risk
010,dead.example,+1 (555) 010-0000 x12,<r>bold</r>
"""


@pytest.fixture
def finished(rig):
    rig.web.sites[ACME] = self_serve("=cmd|' /C calc'!A0", PITCH, "+$19 per month")
    rig.enqueue(text=LIST, max_attempts=1)
    rig.drain()
    return rig.run


def sheet_of(path):
    return (
        CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )


def test_every_row_comes_back_in_order_with_our_columns_after_the_users(finished, tmp_path):
    out = tmp_path / "out.csv"
    export(finished, out)
    rows = read_csv(out)

    criteria = [
        f"lf_{name}{part}"
        for name in ("b2b_saas", "self_serve", "public_pricing")
        for part in ("", "_why", "_quote", "_url")
    ]
    assert list(rows[0]) == [
        *("ID", "Website", "Phone", "Notes", "lf_domain", "lf_status", "lf_segment", "lf_reason"),
        *("lf_needs_review", "lf_company", "lf_summary", "lf_next_action", *criteria),
        *("lf_checked_at", "lf_pages_fetched", "lf_cost_usd", "lf_model", "lf_icp_version"),
        *("lf_score", "lf_overridden", "lf_machine_segment", "lf_override_comment"),
        *("lf_final_domain", "lf_previous_segment", "lf_changed_at"),
        *("lf_address_from", "lf_edit_key", "lf_tier", "lf_signals"),
        *("lf_address_quote", "lf_address_url"),
    ]
    assert [(r["ID"], r["lf_status"], r["lf_segment"], r["lf_reason"]) for r in rows] == [
        ("007", "done", "fit", ""),
        ("008", "done", "fit", ""),
        ("009", "skipped", "", "blank"),
        ("010", "failed", "", "unreachable"),
    ]
    assert rows[0]["lf_public_pricing_url"] == f"https://{ACME}/pricing"
    assert out.read_bytes().startswith(b"\xef\xbb\xbf")


@pytest.fixture
def csv_rows(finished, tmp_path):
    export(finished, out := tmp_path / "out.csv")
    return read_csv(out)


def test_in_a_csv_formulas_are_disarmed(csv_rows):
    assert [r["Notes"] for r in csv_rows] == ["two\nlines", "'=1+1", "'@risk", "<r>bold</r>"]
    assert csv_rows[0]["lf_company"].startswith("'=cmd")
    assert csv_rows[0]["lf_public_pricing_quote"] == "'+$19 per month"


def test_in_a_csv_signed_numbers_are_not_touched(csv_rows):
    assert [r["Phone"] for r in csv_rows] == ["+44 20 7946 0000", "-5", "", "+1 (555) 010-0000 x12"]


def sheet_xml(path):
    return zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml").decode()


def test_a_workbook_holds_the_lists_cells_as_text(finished, tmp_path):
    export(finished, out := tmp_path / "out.xlsx")

    assert [line[:4] for line in sheet_of(out)] == list(csv.reader(io.StringIO(LIST)))
    assert "<f>" not in sheet_xml(out)


def test_a_workbook_has_a_filter_a_frozen_header_and_links(finished, tmp_path):
    export(finished, out := tmp_path / "out.xlsx")
    xml = sheet_xml(out)

    assert '<autoFilter ref="A1:AP5"' in xml
    assert 'state="frozen"' in xml
    assert "<hyperlink " in xml


def test_json_lines_hold_raw_typed_values(finished, tmp_path):
    out = tmp_path / "out.jsonl"
    export(finished, out)
    row = json.loads(out.read_text().splitlines()[1])

    assert (row["Notes"], row["lf_needs_review"], row["lf_pages_fetched"]) == ("=1+1", False, 3)


def test_a_workbooks_cells_come_back_with_their_types(rig, tmp_path):
    lines = [["Website", "Staff", "Since"], [ACME, 12, date(2026, 3, 1)]]
    path = tmp_path / "book.xlsx"
    path.write_bytes(workbook(lines))
    planned = plan(rig.store, rig.settings, Submission(path, out_folder=tmp_path))
    enqueue(planned)
    export(planned.run, planned.options.out)

    assert [line[:3] for line in sheet_of(tmp_path / "book.qualified.xlsx")] == lines


def test_a_date_that_is_too_early_for_a_workbook_stays_text(tmp_path):
    early = [date(1850, 3, 1), datetime.fromisoformat("1899-12-31T09:30"), date(1900, 3, 1)]
    path = tmp_path / "out.xlsx"
    writers.writer_for(path)(path, writers.Sheet(["A", "B", "C"], [], [early]))

    assert sheet_of(path)[1] == ["1850-03-01", "1899-12-31 09:30:00", date(1900, 3, 1)]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_qualified_file_can_be_fed_back_in(finished, tmp_path, suffix):
    out = tmp_path / f"out.{suffix}"
    export(finished, out)
    leads = read_list(out)

    assert (leads.header, leads.column) == (["ID", "Website", "Phone", "Notes"], "Website")


cells = st.text(
    st.characters(exclude_categories=["Cs", "Cc", "Cn"], include_characters="\n\t"), max_size=12
)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(cells, st.text("=+-@'\", ;\n\t1a", max_size=6)), min_size=1, max_size=5))
def test_any_cells_survive_the_round_trip(rig, tmp_path, lines):
    stream = io.StringIO()
    lines = [[f"firm{n}.example", *line] for n, line in enumerate(lines)]
    csv.writer(stream).writerows([["Website", "A", "B"], *lines])
    rig.enqueue(text="\ufeff" + stream.getvalue(), order={"columns": ["Website"]})
    for suffix in ("csv", "xlsx", "jsonl"):
        export(rig.run, tmp_path / f"out.{suffix}")

    records = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert [list(record.values())[:3] for record in records] == lines
    assert [line[:3] for line in sheet_of(tmp_path / "out.xlsx")[1:]] == lines
    for row, line in zip(read_csv(tmp_path / "out.csv"), lines, strict=True):
        for after, before in zip(list(row.values())[:3], line, strict=True):
            assert after in (before, f"'{before}")
            assert not after.lstrip().startswith(("=", "@"))


def test_a_run_can_be_exported_at_any_time(rig, tmp_path):
    rig.enqueue(ACME)
    out = tmp_path / "out.csv"
    export(rig.run, out)
    assert [(r["lf_status"], r["lf_reason"]) for r in read_csv(out)] == [("queued", "")]

    run_state.cancel(rig.run)
    export(rig.run, out)
    assert [(r["lf_status"], r["lf_reason"]) for r in read_csv(out)] == [("skipped", "cancelled")]


def test_the_input_is_never_overwritten_by_any_of_its_names(finished, tmp_path):
    (tmp_path / "link.csv").hardlink_to(tmp_path / "leads.csv")
    for name in ("leads.csv", "link.csv"):
        with pytest.raises(BadInput, match="is the run's input"):
            export(finished, tmp_path / name)


def test_an_edited_output_is_not_overwritten(finished, tmp_path):
    out = tmp_path / "out.csv"
    export(finished, out)
    edited = out.read_text() + "my own remark"
    out.write_text(edited)

    with pytest.raises(BadInput, match="has been edited"):
        export(finished, out)
    assert out.read_text() == edited


def test_a_strangers_file_of_the_same_name_is_kept(finished, tmp_path):
    out = tmp_path / "out.csv"
    out.write_text("precious")

    assert export(finished, out).read_text() == "precious"
    assert len(read_csv(out)) == 4


@pytest.mark.parametrize(
    "options",
    [
        ["--segment", "fit"],
        ["--min-score", 0],
        ["--columns", "domain"],
        ["--per-company"],
        ["--slim"],
    ],
)
def test_a_filtered_export_moves_the_full_output_aside(finished, command, tmp_path, options):
    out = tmp_path / "out.csv"
    export(finished, out)
    full = out.read_bytes()

    assert "is now out.old.csv" in command("export", "--out", out, *options)
    assert (tmp_path / "out.old.csv").read_bytes() == full


@pytest.mark.parametrize(("version", "is_kept"), [(1, True), (2, False)])
def test_only_an_earlier_version_moves_the_full_output_aside(
    finished, rig, command, tmp_path, version, is_kept
):
    rig.enqueue(text=LIST, max_pages=3)
    out = tmp_path / "out.csv"
    export(rig.run, out)
    command("export", "--out", out, "--version", version)

    assert (tmp_path / "out.old.csv").exists() == is_kept


def test_later_filtered_exports_make_no_more_copies(finished, command, tmp_path):
    out = tmp_path / "out.csv"
    export(finished, out)
    for columns in ("domain", "domain", "score"):
        command("export", "--out", out, "--columns", columns)

    assert [path.name for path in tmp_path.glob("out.old*")] == ["out.old.csv"]


def test_the_full_output_replaces_a_filtered_one(finished, command, tmp_path):
    out = tmp_path / "out.csv"
    command("export", "--out", out, "--segment", "fit")

    assert export(finished, out) is None
    assert len(read_csv(out)) == 4


def test_a_filter_that_drops_nothing_leaves_the_full_output_protected(rig, command, tmp_path):
    rig.judge()
    out = tmp_path / "out.csv"
    export(rig.run, out)
    full = out.read_bytes()
    command("export", "--out", out, "--per-company")
    command("export", "--out", out, "--columns", "domain")

    assert [path.read_bytes() for path in tmp_path.glob("out.old*")] == [full]


def test_an_edited_filtered_export_is_not_overwritten(finished, command, tmp_path):
    out = tmp_path / "out.csv"
    command("export", "--out", out, "--segment", "fit")
    out.write_text(out.read_text() + "my own remark")

    assert "has been edited" in command("export", "--out", out, "--segment", "fit", code=2)


def test_a_write_that_fails_leaves_the_earlier_output_whole(finished, tmp_path, monkeypatch):
    out = tmp_path / "out.csv"
    export(finished, out)
    before = (out.read_bytes(), set(tmp_path.iterdir()))

    def disk_fills_up(cell):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(writers, "csv_text", disk_fills_up)
    with pytest.raises(Fault, match="No space left"):
        export(finished, out)
    assert (out.read_bytes(), set(tmp_path.iterdir())) == before


def test_a_cell_too_long_for_a_workbook_is_refused_before_any_work(rig, command):
    rig.enqueue(text=f"Website,Notes\n{ACME},{'x' * 200_000}")

    assert "--out with .csv" in command("run", "leads.csv", "--out", "out.xlsx", code=2)
    assert "--out with .csv" in command("export", "--out", "out.xlsx", code=2)
    assert rig.work_done == (0, 0)


def test_a_part_is_handed_on_with_the_best_first(rig, command):
    teams = self_serve("Rota", "Rota software for retail teams.", "$9 a month")
    rig.web.sites |= {ACME: acme(), "rota.example": teams, "big.example": sales_only("Big", PITCH)}
    rig.enqueue(
        text=f"Name,Website,Email\nAl,{ACME},\nBo,big.example,\nCy,,cy@rota.example\nDi,{ACME},\nEd,,",
        icp=example_text() + NICE,
    )
    rig.drain()

    def exported(*options, columns="name"):
        return command("export", "leads", "--out", "-", "--columns", columns, *options).splitlines()

    assert exported() == ["Name", "Al", "Bo", "Cy", "Di", "Ed"]
    assert exported("--per-company") == ["Name", "Al", "Bo", "Cy"]
    assert exported("--segment", "not_fit", "--segment", "fit") == ["Name", "Cy", "Al", "Di", "Bo"]
    assert exported("--min-score", 60, "--per-company", columns="score,Name,lf_address_from") == [
        "lf_score,Name,lf_address_from",
        "100,Cy,Email",
        "60,Al,Website",
    ]
    assert "lf_score" in command("export", "--out", "-", "--columns", "scor", code=2)


def test_a_slim_export_holds_only_what_a_crm_can_import(rig, command):
    rig.web.sites[ACME] = acme()
    rows = f"A,001A,{ACME}\nA,001A,{ACME}\nB,001a,dead.example\nC,001C,\nD,,{ACME}\nE,001E,{ACME}\nE,001E,dead.example\nF,001F,later.example\nG,3.1E+10,{ACME}"
    rig.enqueue(text=f"Account Name,Account ID,Website\n{rows}", max_attempts=1)
    for domain in (ACME, "dead.example"):
        rig.runner().handle(rig.job(domain))
    said = command("export", "--slim", "--out", "slim.csv")
    slim = read_csv(rig.folder / "slim.csv")

    assert [name for name in slim[0] if not name.startswith("lf_")] == ["Account ID"]
    assert [
        (r["Account ID"], r["lf_segment"], r["lf_score"], r["lf_needs_review"]) for r in slim
    ] == [
        ("001A", "fit", "100", "false"),
        ("001a", "none", "0", "false"),
        ("001C", "none", "0", "false"),
    ]
    assert all(all(row.values()) and date.fromisoformat(row["lf_checked_at"]) for row in slim)
    assert said.count("Left out: ") == 4


def test_a_slim_export_needs_to_know_the_id_column(rig, command):
    rig.judge(text=f"Key,Website\n7,{ACME}")

    assert "Give --id-column one of" in command("export", "--slim", "--out", "slim.csv", code=2)
    command("export", "--slim", "--id-column", "key", "--out", "slim.csv")
    assert read_csv(rig.folder / "slim.csv")[0]["Key"] == "7"


def test_a_slim_workbook_has_one_sheet(rig, command):
    rig.judge(text=f"Key,Website\n7,{ACME}")

    command("export", "--slim", "--id-column", "1", "--out", "slim.xlsx")
    assert CalamineWorkbook.from_path("slim.xlsx").sheet_names == ["Leads"]


def test_a_slim_export_does_not_choose_between_two_id_columns(rig, command):
    rig.enqueue(text=f"ID,Account ID,Website\n1,001A,{ACME}")
    assert "several columns" in command("export", "--slim", "--out", "slim.csv", code=2)


def test_a_slim_export_leaves_a_number_that_was_not_found_blank(rig, command):
    field = '\n[[fields]]\nid = "staff"\ntype = "number"\nquestion = "How many work there?"\n'
    rig.judge(
        None, note({"staff": ("", "")}), text=f"ID,Website\n7,{ACME}", icp=example_text() + field
    )
    command("export", "--slim", "--out", "slim.csv")
    (row,) = read_csv(rig.folder / "slim.csv")

    assert (row["lf_staff"], row["lf_staff_quote"]) == ("", "none")


@pytest.mark.parametrize("text", ["https://oak.example/a\x01", "http://oak.example/#\x02", "httpd"])
def test_what_cannot_be_a_link_stays_text_in_a_well_formed_workbook(tmp_path, text):
    out, column = tmp_path / "out.xlsx", Column("lf_url", lambda _: None, Holds.LINK)
    writers.writer_for(out)(out, writers.Sheet([], [column], [[text]]))

    assert ElementTree.fromstring(sheet_xml(out)).find("{*}hyperlinks") is None
    book = CalamineWorkbook.from_path(out)
    assert book.get_sheet_by_index(0, load_merged_cells=False).to_python()[1] == [text]
