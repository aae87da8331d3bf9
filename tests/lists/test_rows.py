"""Companies with several rows, and rules whose verdict depends on the day."""

from datetime import timedelta
from itertools import permutations

import pytest
from python_calamine import CalamineWorkbook
from xlsxwriter import Workbook

from leadfleet.app.runs import inbound
from leadfleet.config.icp_file import parse_icp
from leadfleet.config.submission import Submission
from leadfleet.lists.lead_list import read_list
from leadfleet.lists.rules.screening import screen
from leadfleet.producer.enqueue import enqueue
from leadfleet.producer.plan import plan
from leadfleet.records.base import now
from leadfleet.results.export import whole_list
from leadfleet.results.pass_rates import pass_rates
from leadfleet.results.selection import Selection, selected
from tests.rig import ACME, PITCH, export, note

RULES = """
[[criteria]]
id = "title"
column = "Title"
contains = ["VP"]

[[criteria]]
id = "country"
column = "Country"
one_of = ["US"]

[[criteria]]
id = "customer"
kind = "disqualifier"
column = "Status"
one_of = ["Customer"]
"""
HEADER = "Website,Title,Country,Status"
COMPANIES = [
    (["VP,US,", "Intern,US,"], "fit"),
    (["VP,Germany,", "Intern,US,"], "not_fit"),
    (["VP,Germany,", "Intern,US,", ",,"], "not_fit"),
    (["VP,,", "Intern,US,"], "fit"),
    (["VP,,", "Intern,US,", "Intern,Germany,"], "unknown"),
    (["VP,US,Prospect", "Intern,US,Customer", "VP,US,"], "not_fit"),
    (["VP,Atlantis,", "VP,Germany,"], "unknown"),
    (["N/A,,", "VP,US,"], "fit"),
]


def lead(row, domain=ACME):
    return dict(zip(HEADER.split(","), [domain, *row.split(",")], strict=True))


def as_a_file(*rows):
    return "\n".join([HEADER, *(f"{ACME},{row}" for row in rows)])


def start_with(rig, leads):
    """Start a run that takes more leads, as one that is made over HTTP does."""
    planned = plan(rig.store, rig.settings, Submission(leads, parse_icp(RULES), name="inbound"))
    rig.run = planned.run
    enqueue(planned)


def columns(sheet, *names):
    return [tuple(row[name] for name in names) for row in sheet.records()]


@pytest.mark.parametrize(("rows", "segment"), COMPANIES)
def test_one_row_must_pass_every_must_have_and_none_may_be_disqualified(rig, rows, segment):
    rig.enqueue(text=as_a_file(*rows), icp=RULES)

    assert rig.entry().segment == segment


@pytest.mark.parametrize(("rows", "_"), COMPANIES)
def test_the_order_of_the_rows_makes_no_difference(rows, _):
    lists = (read_list(list(map(lead, order))) for order in permutations(rows))

    assert len({tuple(screen(leads, parse_icp(RULES)).of(ACME)) for leads in lists}) == 1


@pytest.mark.parametrize(("rows", "_"), COMPANIES)
def test_rows_that_are_added_one_at_a_time_give_what_a_file_does(rig, rows, _):
    def judged(domain):
        shown = ("lf_segment", "lf_title_why", "lf_country_why", "lf_customer_why")
        exported = columns(whole_list(rig.run), "lf_domain", "Title", "Country", "Status", *shown)
        return sorted(row[1:] for row in exported if row[0] == domain)

    start_with(rig, list(map(lead, rows)))
    for number, order in enumerate(permutations(rows)):
        for row in order:
            inbound.add_leads(rig.app, rig.run.name, [lead(row, f"firm{number}.example")])
        assert judged(f"firm{number}.example") == judged(ACME)


def test_a_key_in_another_case_still_counts_after_a_refresh(rig):
    start_with(rig, [lead("VP,US,")])
    inbound.add_leads(rig.app, rig.run.name, [{"Website": ACME, "status": "Customer"}])
    rig.refresh()

    assert rig.entry().segment == "not_fit"


def test_a_group_of_must_haves_is_met_within_one_row(rig):
    icp = RULES.replace(
        'id = "title"', 'id = "senior"\nany_of = ["title"]\n[[criteria]]\nid = "title"'
    )
    rig.enqueue(text=as_a_file("VP,Germany,", "Intern,US,"), icp=icp)

    assert columns(whole_list(rig.run), "lf_segment", "lf_senior", "lf_country") == [
        ("not_fit", "met", "not_met"),
        ("not_fit", "not_met", "met"),
    ]


def test_each_row_shows_its_own_cell_and_verdict_once_the_site_is_read(rig):
    saas = '[[criteria]]\nid = "b2b_saas"\nquestion = "Is it SaaS?"'
    answer = note(self_serve=None, public_pricing=None, b2b_saas=("met", PITCH))
    rig.judge(None, answer, text=as_a_file("Intern,US,", "VP Sales,,"), icp=RULES + saas)
    shown = ("lf_segment", "lf_title", "lf_title_quote", "lf_country", "lf_country_quote")

    assert columns(whole_list(rig.run), *shown) == [
        ("fit", "not_met", "Intern", "met", "US"),
        ("fit", "met", "VP Sales", "met", ""),
    ]


def test_a_row_that_passes_names_the_cell_that_rules_its_company_out(rig):
    rig.enqueue(text=as_a_file("VP,US,Prospect", "Intern,US,Customer"), icp=RULES)
    (verdict, why), _ = columns(whole_list(rig.run), "lf_customer", "lf_customer_why")

    assert verdict == "not_met"
    assert 'ruled out: "Status" is Customer' in why


@pytest.mark.parametrize("segments", [(), ("fit",)])
def test_the_row_that_is_kept_for_a_company_is_the_first_that_passed(rig, segments):
    rig.enqueue(text=as_a_file("Intern,US,", ",US,", "VP Sales,US,", "VP HR,US,"), icp=RULES)
    kept = selected(rig.run, Selection(segments, per_company=True))

    assert columns(kept, "Title") == [("VP Sales",)]


RECENT = '[[criteria]]\nid = "raised"\ncolumn = "Raised"\nwithin_days = 30\n[tiers]\nA = 80'


@pytest.fixture
def a_month_later(rig, monkeypatch):
    """Run a list with a recent date, let that age, and give the list's text."""
    text = f"Website,Raised\n{ACME},{now().date() - timedelta(days=10)}"
    rig.enqueue(text=text, icp=RECENT)
    monkeypatch.setattr("leadfleet.lists.rules.screening.now", lambda: now() + timedelta(days=30))
    return text


def test_an_export_stays_as_it_was_when_a_date_ages(rig, a_month_later):
    assert columns(whole_list(rig.run), "lf_raised", "lf_tier") == [("met", "A")]


def test_a_refresh_judges_a_date_again(rig, a_month_later):
    rig.refresh()

    assert columns(whole_list(rig.run), "lf_raised", "lf_tier") == [("not_met", "")]


def test_the_same_run_again_judges_a_date_again(rig, command, a_month_later):
    rig.enqueue(text=a_month_later)
    (flip,) = command("diff", "--json")["flips"]

    assert (flip["from"], flip["to"], flip["causes"][0]["id"]) == ("fit", "not_fit", "raised")


def test_new_tiers_are_exported_under_the_same_version(rig):
    text = f"Website,Raised\n{ACME},{now().date()}"
    rig.enqueue(text=text, icp=RECENT)
    rig.enqueue(text=text, icp=RECENT.replace("A = 80", "Hot = 90"))

    assert columns(whole_list(rig.run), "lf_tier") == [("Hot",)]
    assert len(rig.run.version_ids()) == 1


def test_a_diff_names_the_tier_of_a_new_fit(rig, command):
    text = f"Website,Raised\n{ACME},{now().date() - timedelta(days=60)}"
    rig.enqueue(text=text, icp=RECENT)
    rig.enqueue(text=text, icp=RECENT.replace("30", "90"))
    said = command("diff")

    assert f"{ACME} (tier A)" in said
    assert "changed raised" in said


def test_a_sample_counts_the_fits_in_each_tier(rig):
    rig.enqueue(text=f"Website,Raised\n{ACME},{now().date()}", icp=f"{RECENT}\nB = 0")

    assert pass_rates(rig.run.version().icp, [rig.entry()]).tiers == {"A": 1, "B": 0}


def test_a_workbooks_percentage_is_stored_as_one_and_exported_as_its_number(rig):
    path = rig.folder / "leads.xlsx"
    with Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["Website", ACME])
        sheet.write_column(0, 1, ["Growth", 0.25], book.add_format({"num_format": "0%"}))
    icp = parse_icp('[[criteria]]\nid = "growth"\ncolumn = "Growth"\nmin = 20')
    planned = plan(rig.store, rig.settings, Submission(path, icp, out_folder=rig.folder))
    enqueue(planned)
    export(planned.run, rig.folder / "out.xlsx")
    written = CalamineWorkbook.from_path(rig.folder / "out.xlsx")
    header, cells = written.get_sheet_by_index(0, load_merged_cells=False).to_python()
    row = dict(zip(header, cells, strict=True))

    assert (row["Growth"], row["lf_growth"], row["lf_growth_quote"]) == (0.25, "met", "25%")
