"""Rows with no website of their own, doubtful links, and a workbook's sheets."""

import io

import pytest
from xlsxwriter import Workbook

from leadfleet.errors import BadInput
from leadfleet.lists.names.company_columns import CompanyColumns
from leadfleet.records.row import Row
from leadfleet.worker.lookup.calls import message_about
from tests.lists.steps import found, read, rows
from tests.rig import workbook


def last_of(*lines, header="Company,Website,City", **options):
    return found(read("\n".join((header, *lines)), **options))[-1]


@pytest.mark.parametrize(
    ("lines", "domain"),
    [
        (["Oak Tools,oak.example,Leeds", "Oak Tools Ltd.,jo@gmail.com,"], "oak.example"),
        (["Oak,oak.example,Leeds", "Oak,oak.example,York", "Oak,,York"], "oak.example"),
        (["Oak,oak.example,Leeds", "Oak,,York"], "blank"),
        (["Oak,oak.example,Leeds", "Oak,oak.example,", "Oak,,York"], "blank"),
        (["Oak,oak.example,", "Oak,oak.test,", "Oak,,"], "blank"),
        (["Oak,oak.example,", "Oak Tools,,"], "blank"),
        (["Self-employed,jo.example,", "Self-employed,,"], "blank"),
        (["Oak Cafe,orderhub.example/oak-cafe,", "Oak Cafe,,"], "blank"),
    ],
)
def test_a_row_with_no_address_takes_its_namesakes_domain_unless_in_doubt(lines, domain):
    assert last_of(*lines) == domain


@pytest.mark.parametrize(
    ("heading", "here", "elsewhere"),
    [
        ("PLZ", "10115", "80331"),
        ("Postort", "Malmö", "Umeå"),
        ("County", "Kent", "Fife"),
        ("都道府県", "東京都", "大阪府"),
        ("住所", "東京都新宿区西新宿1-1", "大阪府大阪市北区1-2"),
        ("Adresse", "Hauptstr. 1 10115 Berlin", "Am Markt 2 80331 München"),
    ],
)
def test_only_a_namesake_in_the_same_place_shares_a_domain(heading, here, elsewhere):
    header, first = f"Company,Website,{heading}", f"Oak,oak.example,{here}"

    assert last_of(first, f"Oak,,{here}", header=header) == "oak.example"
    assert last_of(first, f"Oak,,{elsewhere}", header=header) == "blank"


@pytest.mark.parametrize("heading", ["Exhibitor name", "Aussteller", "Raison sociale", "企業名"])
def test_a_list_of_names_is_read_under_the_headings_of_its_trade(heading):
    assert read(f"{heading},City\nOak,Leeds\nElm,York", by_name=True).named_skips == 2


def test_the_namesake_of_a_suppressed_company_is_suppressed(tmp_path):
    (customers := tmp_path / "customers.csv").write_text("oak.example")

    assert last_of("Oak,oak.example,", "Oak,,", suppress=customers) == "suppressed"


def test_two_people_of_one_name_do_not_share_a_company():
    lines = ["Jo Elm,jo@oak.example", "Jo Elm,jo@gmail.com"]

    assert last_of(*lines, header="Name,Email") == "shared_platform"


def sent_for(cells):
    columns, row = CompanyColumns(list(cells)), Row("", None, list(cells.values()))
    return message_about([columns.query(row)]) if columns.can_be_looked_up(row) else None


@pytest.mark.parametrize(
    ("cells", "sent"),
    [
        (
            {"Name": "Oak", "City": "Leeds", "Industry": "Tools", "Phone": "0113", "Notes": "Hot"},
            '[{"number": 1, "name": "Oak", "industry": "Tools", "city": "Leeds"}]',
        ),
        (
            {"First name": "Jo", "Company": "Oak", "City": "York", "Company City": "Leeds"},
            '[{"number": 1, "name": "Oak", "city": "Leeds"}]',
        ),
        ({"name": "Jo Elm", "company": "Oak", "city": "York"}, '[{"number": 1, "name": "Oak"}]'),
        ({"name": "Jo Elm", "email": "jo@gmail.com"}, None),
        ({"Name": "Jo Elm", "Title": "Buyer"}, None),
        ({"Company": "jo@gmail.com"}, None),
        ({"Namn": "Jo Elm", "E-post": "jo@gmail.com"}, None),
        ({"name": "Jo Elm", "your-email": "jo@gmail.com"}, None),
        ({"Name": "Jo Elm", "Anrede": "Frau"}, None),
        ({"Name": "Jo Elm", "Mobile": "07700 900123"}, None),
        ({"Name": "Jo Elm", "LinkedIn URL": "linkedin.com/in/jo"}, None),
        ({"Förnamn": "Jo", "Företag": "Oak", "Ort": "Lund"}, '[{"number": 1, "name": "Oak"}]'),
        ({"Company": "Oak", "City": "jo@gmail.com"}, '[{"number": 1, "name": "Oak"}]'),
        (
            {"Company": "Oak", "Address": "Oak, Jo Elm, 1 Mill Lane, c/o Al Ash, Leeds"},
            '[{"number": 1, "name": "Oak", "city": "Leeds"}]',
        ),
    ],
)
def test_the_model_gets_a_companys_name_place_and_industry_and_nothing_of_a_person(cells, sent):
    assert sent_for(cells) == sent


@pytest.mark.parametrize(
    "text",
    [
        "https://www.linkedin.com/company/oak\nhttps://www.linkedin.com/company/elm",
        "Company,LinkedIn\nOak,https://www.linkedin.com/company/oak",
    ],
)
def test_a_list_of_only_linkedin_links_is_refused_with_what_to_do(text):
    with pytest.raises(BadInput, match=r"on linkedin\.com.*Export the list again.*find_domains"):
        read(text)


def test_a_list_of_only_names_is_refused_with_the_option_that_takes_it():
    with pytest.raises(BadInput, match="looked up by its name, give `find_domains`"):
        read("Company,City\nOak,Leeds")


def test_a_list_of_only_names_is_read_where_they_are_to_be_looked_up():
    assert read("Event list\n\nCompany,City\nOak,Leeds\n,York", by_name=True).named_skips == 1


def test_a_name_that_looks_like_a_domain_is_looked_up_like_the_rest():
    assert read("Company\nOak\nBirch.AI\nElm", by_name=True).named_skips == 3


@pytest.mark.parametrize(
    ("text", "doubtful"),
    [
        ("Website\nhub.example/r/1\nhub.example/r/2", {"hub.example": True}),
        ("Company,Website\nElm,hub.example/r/1\nAsh,hub.example/r/2", {"hub.example": True}),
        ("Company,Website\nElm Cafe,hub.example/elm-cafe", {"hub.example": True}),
        ("Website\nhub.example/listing/7", {"hub.example": True}),
        ("Company,Website\nElm Cafe,hub.example/r/1", {"hub.example": False}),
        ("Website\noak.example/products", {}),
        ("Company,Website\nOak Leeds,oak.example/leeds\nOak York,oak.example/york", {}),
        ("Company,Website\nOak Tool Works,otw.example/products", {}),
    ],
)
def test_links_that_may_be_to_a_directory_are_noticed(text, doubtful):
    assert read(text).doubtful == doubtful


def test_pages_on_a_likely_directory_get_a_remark():
    (remark,) = read("\n".join(f"hub.example/r/{n}" for n in range(30))).remarks

    assert remark.startswith("Pages on hub.example may be a directory's")


TWO_SHEETS = workbook(*([["Website"], [f"{n}1.example"], [f"{n}2.example"]] for n in "ab"))


@pytest.mark.parametrize("sheet", ["Sheet2", "sheet2", "2"])
def test_a_sheet_is_chosen_by_its_name_or_number(sheet):
    assert found(read(TWO_SHEETS, sheet=sheet)) == ["b1.example", "b2.example"]


def test_a_sheet_that_is_not_there_is_refused_with_those_that_are():
    with pytest.raises(BadInput, match='one of: 1 "Sheet1", 2 "Sheet2"'):
        read(TWO_SHEETS, sheet="Leads")


def sparse_workbook(*strays):
    stream = io.BytesIO()
    with Workbook(stream) as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["Company", "Website"])
        sheet.write_row("A2", ["Oak", "oak.example"])
        sheet.write_url("B900000", "https://elm.example", string="Visit")
        for row, column in strays:
            sheet.write(row, column, "x")
    return stream.getvalue()


def test_a_workbook_with_a_stray_cell_in_its_last_row_is_read():
    leads = read(sparse_workbook((1_048_575, 80)))

    assert found(leads) == ["oak.example", "elm.example", "blank"]
    assert len(rows(leads)[0].cells) < 10


def test_a_workbook_that_is_all_stray_cells_is_refused():
    stream = io.BytesIO()
    with Workbook(stream) as book:
        sheet = book.add_worksheet()
        for number in range(4000):
            sheet.write(number, number, "x")

    with pytest.raises(BadInput, match="scattered over 4,000 columns"):
        read(stream.getvalue())
