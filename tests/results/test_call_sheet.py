"""The call sheet and the sheet of people, in each place that offers them."""

import csv
from pathlib import Path

import pytest
import requests

from leadfleet.app.results import company_details, exporting
from leadfleet.app.runs import uploads
from leadfleet.config.data_files import read_table
from leadfleet.config.icp_file import parse_icp
from leadfleet.lists.columns.contact_columns import CONTACT_HEADINGS, ContactColumns
from leadfleet.records.row import Row
from leadfleet.sandbox.loopback_server import redirect
from leadfleet.sandbox.templates import brochure
from leadfleet.sandbox.web import MadeUpSite
from tests.rig import ACME, PITCH, SDR, acme, decide, employer
from tests.shell import Api, read_csv, signed_in
from tests.worker.test_contact_fields import ANN, BO, ICP, OPENER, PEOPLE, PHONE, refresh, staffed

HIRING = '\n[[criteria]]\nid = "hiring"\nkind = "nice"\nquestion = "Is it hiring SDRs?"\n'
TIERS = "\n[tiers]\nA = 80\nB = 0\n"
SENIOR = '\n[[criteria]]\nid = "senior"\ncolumn = "Job title"\ncontains = ["VP"]\n'
CONTACTS = f"""Company,Website,First name,Last name,Job title,Phone,Owner email,Company phone
Acme Ltd,{ACME},Ivy,Young,Intern,020 7946 0001,rep@seller.example,020 7946 0000
Acme Ltd,{ACME},Val,Old,VP Finance,020 7946 0002,rep@seller.example,020 7946 0000
"""


def calls(rig):
    return list(exporting.prepare(rig.app, rig.run.name, call_sheet=True).sheet.records())


@pytest.fixture
def judged(rig):
    """A run of a fit that is hiring, a plain fit, a bakery, and an old name of the first."""
    rig.web.sites |= {
        ACME: staffed(ANN, BO, site=employer(SDR)),
        "aaa.example": acme(),
        "bakery.example": brochure("Bakery", "A neighbourhood bakery, open from six."),
        "a-old.example": MadeUpSite({"*": redirect(f"https://{ACME}/")}),
    }
    rig.enqueue(*reversed(rig.web.sites), icp=ICP + HIRING + PHONE + PEOPLE + OPENER + TIERS)
    rig.drain()
    return rig


def test_the_call_sheet_has_each_fit_once_with_the_best_first(judged):
    first, second = calls(judged)

    assert list(first.values())[:9] == [
        "Acme",
        "A",
        f'It sells software to businesses: "{PITCH}"',
        f'It has an opening in sales: "{SDR}"',
        "Bo Dam, Head of Finance",
        "+442079460022",
        "bo@acme.example",
        f"I saw that you are hiring a {SDR}, and we sell Paybridge, which collects late invoices in 14 days.",
        f"https://{ACME}",
    ]
    assert (second["website"], second["tier"]) == ("https://aaa.example", "B")


def test_the_sheet_of_people_has_a_row_for_each(judged, command):
    command("export", "--people", "--out", "people.csv")

    found = [(row["name"], row["phone"], row["rank"]) for row in read_csv(Path("people.csv"))]
    assert found == [("Bo Dam", "+442079460022", "1"), ("Ann Lee", "+442079460011", "2")]


def test_the_page_offers_the_call_sheet_first_and_shows_a_companys_call(judged, review):
    url = review(judged.run)
    paths = ("", f"/domains/{ACME}", "/call-sheet.csv")
    overview, company, sheet = (requests.get(url + p, headers=signed_in()).text for p in paths)

    assert overview.index("/call-sheet.xlsx") < overview.index("/download.")
    assert company.index("Bo Dam, Head of Finance") < company.index('class="story"')
    assert "+442079460022" in sheet


def test_the_http_api_gives_both_sheets(rig, review):
    rig.judge(staffed(ANN, BO), icp=ICP + PEOPLE)
    api = Api(review(rig.run, api_token=Api.TOKEN))

    assert api.get("/runs/leads/call-sheet")["results"] == calls(rig)
    assert len(api.get("/runs/leads/people")["results"]) == 2
    assert api.get("/runs/leads/people", segment="not_fit")["results"] == []


def test_a_segment_that_is_corrected_in_the_call_sheet_becomes_a_decision(rig, command):
    rig.judge(icp=ICP)
    command("export", "--call-sheet", "--out", "calls.csv")
    (row,) = read_csv(Path("calls.csv"))
    row |= {"lf_segment": "not a fit", "lf_override_comment": "A rival"}
    with Path("calls.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows([row, row.values()])
    command("override", "--from", "calls.csv", "--apply", "--yes")

    assert (rig.entry().override.segment, rig.entry().override.comment) == ("not_fit", "A rival")
    assert not calls(rig)


def test_an_unedited_workbook_holds_no_edits(rig, command):
    rig.judge(icp=ICP)
    command("export", "--call-sheet", "--out", "calls.xlsx")
    command("override", "--from", "calls.xlsx", "--apply", "--yes")

    assert rig.entry().override is None


def test_with_no_contact_fields_the_row_that_passed_gives_the_person(rig):
    rig.judge(text=CONTACTS, icp=ICP + SENIOR)
    (call,) = calls(rig)

    reach = [call[name] for name in ("company", "person", "phone", "email")]
    assert reach == ["Acme Ltd", "Val Old, VP Finance", "020 7946 0002", ""]
    assert company_details.details(rig.app, None, ACME).call.person == call["person"]


def test_a_person_with_no_number_is_called_on_the_companys_and_not_on_a_colleagues(rig):
    rig.judge(staffed(ANN, BO[:2]), icp=ICP + PHONE + PEOPLE)
    (call,) = calls(rig)

    assert call["person"] == "Bo Dam, Head of Finance (via the company's phone)"
    assert (call["phone"], call["email"]) == ("+442079460018", "")


def test_a_companys_page_shows_the_row_that_passed(rig):
    rig.judge(text=CONTACTS, icp=ICP + SENIOR)

    assert ("Job title", "VP Finance") in company_details.details(rig.app, None, ACME).cells


def test_someone_who_opted_out_in_the_list_does_not_come_back_from_the_site(rig):
    text = f"Website,Contact,Phone,Do Not Call\n{ACME},,,\n{ACME},Dr Bo Dam,020 7946 0018,yes\n"
    rig.judge(staffed(ANN[:2], BO), text=text, icp=ICP + PHONE + PEOPLE)
    (call,) = calls(rig)
    people = exporting.prepare(rig.app, rig.run.name, people=True).sheet.records()

    assert (call["person"], call["phone"]) == ("Ann Lee, CEO", "")
    assert [person["name"] for person in people] == ["Ann Lee"]
    assert company_details.details(rig.app, None, ACME).call.person == "Ann Lee, CEO"


def test_an_opt_out_under_a_companys_old_domain_counts_for_its_site(rig):
    rig.web.sites["old.example"] = MadeUpSite({"*": redirect(f"https://{ACME}/")})
    text = f"Website,Contact,Do Not Call\n{ACME},,\nold.example,Bo Dam,yes\n"
    rig.judge(staffed(ANN, BO), text=text, icp=ICP + PEOPLE)

    assert [call["person"] for call in calls(rig)] == ["Ann Lee, CEO"]


def test_the_forecast_of_a_new_run_counts_the_openers(rig):
    plain, with_openers = (
        uploads.cost_of_judging(rig.app, parse_icp(text), 100, batch=False)
        for text in (ICP, ICP + OPENER)
    )

    assert with_openers.low == plain.low  # there may be no fit
    assert with_openers.high > plain.high


def test_news_is_the_reason_to_call_now(rig):
    rig.judge(employer(), icp=ICP + HIRING)
    refresh(rig, employer(SDR))

    assert f'"{SDR}" (new on 20' in calls(rig)[0]["why_now"]


def test_a_fit_by_a_persons_decision_says_so(rig):
    rig.judge(brochure("Acme", "A neighbourhood bakery, open from six."), icp=ICP)
    decide(rig.run, ACME, "fit", "They asked for a demo")

    assert calls(rig)[0]["why_it_fits"] == "Marked as a fit by a person: They asked for a demo"


def test_options_that_do_not_go_together_are_refused_with_the_fix(rig, command):
    rig.judge(icp=ICP)

    def refusal(*options):
        return command("export", *options, "--out", "x.csv", code=2)

    assert 'type = "people"' in refusal("--people")
    assert "--call-sheet and --people are two sheets" in refusal("--call-sheet", "--people")
    assert "Leave out --columns" in refusal("--call-sheet", "--columns", "domain")


@pytest.mark.parametrize("entry", read_table("contact_headings.toml").values())
def test_each_heading_pattern_matches_its_example(entry):
    for pattern, example in entry.get("patterns", {}).items():
        assert CONTACT_HEADINGS.compile(pattern).fullmatch(example), pattern


@pytest.mark.parametrize(
    ("cells", "person", "company_phone"),
    [
        ({"Name": "Acme", "Phone": "020 7946 0000"}, None, "020 7946 0000"),
        ({"Company": "Acme", "Name": "Val Old", "Phone": "N/A"}, ("Val Old", "", "", ""), ""),
        ({"Contact": "Val", "Phone": "020 7946 0002"}, ("Val", "", "", "020 7946 0002"), ""),
        (
            {"Contact": "Val", "Corporate Phone": "'+44 20 7946 0000"},
            ("Val", "", "", ""),
            "+44 20 7946 0000",
        ),
        ({"Contact": "Val", "Email": "email_not_unlocked@domain.com"}, ("Val", "", "", ""), ""),
        ({"Contact": "Val", "Phone": "020 7946 0002", "Do Not Call": "TRUE"}, None, ""),
        ({"Contact": "Val", "Email Opt Out": "false"}, ("Val", "", "", ""), ""),
        ({"Contact": "Val", "Werbesperre": "ja"}, None, ""),
        ({"Contact": "Val", "Ne pas appeler": "oui"}, None, ""),
        ({"Contact": "Val", "Opted out of email: Offers": "true"}, None, ""),
        ({"Contact": "Val", "Do not call": "Nee"}, ("Val", "", "", ""), ""),
        ({"Firma": "Acme", "Vorname": "Val", "Name": "Old"}, ("Val Old", "", "", ""), ""),
        ({"Société": "Acme", "Prénom": "Val", "Nom": "Old"}, ("Val Old", "", "", ""), ""),
        ({"Firma": "Acme", "Vorname": "Val", "Name": "Val Old"}, ("Val Old", "", "", ""), ""),
        ({"担当者名": "山田", "電話番号": "03-5550-0177"}, ("山田", "", "", "03-5550-0177"), ""),
        ({"Contact": "Val", "Phone": "4.41135E+11"}, ("Val", "", "", ""), ""),
        ({"Contact": "Val", "Title": "Mrs", "Phone": "000-000-0000"}, ("Val", "", "", ""), ""),
        ({"Contact owner": "Our Rep", "Owner phone": "020 7946 0009"}, None, ""),
    ],
)
def test_a_lists_own_contact_columns_are_read(cells, person, company_phone):
    columns, row = ContactColumns(list(cells)), Row(ACME, None, list(cells.values()))
    found = columns.person(row)

    assert (found and found.details, columns.company_phone(row)) == (person, company_phone)
