"""No lead is dropped, or merged with another, on the way in."""

import io
from pathlib import Path
from urllib.parse import quote

import pytest
from xlsxwriter import Workbook

from leadfleet.domains.names import clean
from leadfleet.errors import BadInput
from tests.lists.steps import found, read, rows
from tests.rig import workbook

SITE = "https://www.acme.example/en?a=1"
INSIDE = quote(SITE, safe="")
OUTLOOK = "https://eur01.safelinks.protection.outlook.com/?url={}&data=05%7C02&reserved=0"


WEBSITES_OR_EMAILS = (
    "Name,Website,Email\nA,a.example,x@mail.example\nB,,x@b.example\nC,N/A,x@c.example\n"
    "D,facebook.com/d,x@d.example\nE,,x@gmail.com\nF,,"
)


def test_a_row_takes_its_website_or_else_its_work_address():
    leads = read(WEBSITES_OR_EMAILS)

    assert found(leads) == [*(f"{x}.example" for x in "abcd"), "shared_platform", "blank"]


def test_an_address_from_another_column_is_reported():
    leads = read(WEBSITES_OR_EMAILS)
    (remark,) = leads.remarks

    assert [row.source for row in rows(leads)[:2]] == ["", "Email"]
    assert '"Email"' in remark
    assert remark.endswith(": 3.")


@pytest.mark.parametrize("name", ["Owner Email", "Email", "Introduced by"])
def test_the_address_of_whoever_owns_the_accounts_is_no_leads(name):
    owned = "".join(f"firm{n}.example,me@seller.example\n" for n in range(4))

    assert found(read(f"Website,{name}\n{owned},me@seller.example"))[-1] == "blank"


def test_a_column_that_is_not_named_as_the_leads_own_must_show_that_it_is():
    rest = ",x@b.example\nc.example,\nd.example,"

    assert found(read(f"Website,Accountant Email\na.example,\n{rest}"))[1] == "blank"
    assert found(read(f"Website,Sähköposti\na.example,x@a.example\n{rest}"))[1] == "b.example"


@pytest.mark.parametrize(
    "cell", ["email_not_unlocked@domain.com", "x@example.com", "x@nyc.rr.com", "x@sky.com"]
)
def test_a_placeholder_or_a_private_mailbox_is_no_company_though_its_provider_is(cell):
    assert (clean(cell), clean("sky.com")) == ("shared_platform", "sky.com")


def test_only_the_named_columns_are_tried_in_their_order():
    content = "One,Two,Email\na.example,b.example,\nc.example,,\n,,x@d.example"

    assert found(read(content, columns=["Two", "One"])) == ["b.example", "c.example", "blank"]


@pytest.mark.parametrize(
    "link",
    [
        OUTLOOK.format(INSIDE),
        OUTLOOK.format(quote(f"https://www.google.com/url?q={INSIDE}", safe="")),
        "https://urldefense.proofpoint.com/v2/url?u=https-3A__www.acme.example_en&d=DwM&c=x",
        "https://urldefense.com/v3/__https://www.acme.example/en__;!!AbC!xyz$",
        f"/url?q={SITE}&opi=1",
        f"https://l.facebook.com/l.php?u={INSIDE}&h=AT0",
        f"https://www.linkedin.com/redir/redirect?url={INSIDE}",
        f"https://www.youtube.com/redirect?event=channel&q={INSIDE}",
        f"https://mail.unheard-of.example/click?target={INSIDE}",
        "https://web.archive.org/web/2020/https://acme.example/",
        "https://www.linkedin.com/safety/go?url=acme.example&trk=x",
        "https://www.google.com/amp/s/acme.example/news",
        "https://acme.example/share?url=https://other.example",
    ],
)
def test_a_link_that_wraps_another_gives_the_inner_one(link):
    assert clean(link) == "acme.example"


def test_a_companys_own_redirect_does_not_make_it_another():
    link = "https://acme.example/go?to=https://birch.example"

    assert found(read(f"Name,Website\nAcme,{link}\nBirch,{link}")) == [
        "acme.example",
        "birch.example",
    ]


def test_a_wrapper_that_hides_its_target_is_no_company():
    assert clean("https://protect-eu.mimecast.com/s/AbCdEf") == "shared_platform"


def test_pages_of_an_unknown_directory_are_no_companys_own_but_a_chains_branches_are():
    leads = read(
        "Name,Website,Email\n"
        + "".join(f"{n} Cafe,https://order.example/r/{n},\n" for n in ("Elm", "Oak", "Ash"))
        + "Fir Cafe,https://order.example/r/fir,x@fir.example\nOrder Inc,order.example,\n"
        + "".join(f"Pizzaro {n},https://pizzaro.example/at/{n},\n" for n in ("York", "Hull", "Ely"))
    )

    assert found(leads) == [
        *["shared_platform"] * 3,
        *("fir.example", "order.example"),
        *["pizzaro.example"] * 3,
    ]
    assert "order.example" in leads.remarks[0]


@pytest.mark.parametrize(
    ("name", "domain"),
    [
        ("Smith & Jones Dental", "smithandjonesdental.example"),
        ("Bäckerei Müller", "baeckerei-mueller.example"),
        ("Ledgerloop", "getledgerloop.example"),
        ("Pace Physio", "clinics.pacephysiotherapy.example"),
        ("H&M", "hm.example"),
    ],
)
def test_a_chain_is_known_by_most_of_its_name(name, domain):
    branches = "".join(f"{name} {at},https://{domain}/at/{at}\n" for at in ("York", "Hull", "Ely"))

    assert found(read(f"Name,Website\n{branches}")) == [domain] * 3


@pytest.mark.parametrize("header", ["Name", "Client", "Ravintola"])
@pytest.mark.parametrize("link", ["hotel.bookers.example/", "hotelbookers.example/#/"])
def test_a_directory_is_noticed_whatever_the_names_are_headed(header, link):
    hotels = "".join(f"Hotel {name},https://{link}{name}\n" for name in ("Elm", "Oak", "Ash"))
    leads = read(f"{header},Website\n{hotels},https://{link}unnamed\nA,a.example")

    assert found(leads) == [*["shared_platform"] * 4, "a.example"]


def test_a_page_elsewhere_gives_way_to_a_work_address_with_the_companys_name():
    content = "Name,Website,Email\nAnn Salon,bookit.example/ann,a@annsalon.example\nB,b.example,"

    assert found(read(content)) == ["annsalon.example", "b.example"]


def test_a_customer_that_looks_like_a_directory_is_still_suppressed():
    brands = "".join(f"{name},https://group.example/{name}\n" for name in ("Elm", "Oak", "Ash"))
    Path("customers.csv").write_text(f"Name,Website\n{brands}")

    assert found(read("group.example", suppress=Path("customers.csv"))) == ["suppressed"]


def test_a_workbooks_links_count_where_the_cell_shows_only_a_label():
    stream = io.BytesIO()
    with Workbook(stream) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["Name", "A", "B", "C", "D"])
        sheet.write("B1", "Website")
        sheet.write_url("B2", "https://a.example/", string="Visit")
        sheet.write_formula("B3", '=HYPERLINK("https://b.example","Visit")', None, "Visit")
        sheet.write_url("B4", "https://before.example/", string="c.example")
        sheet.write_url("B5", "https://before.example/", string="N/A")
    leads = read(stream.getvalue())

    assert found(leads) == ["a.example", "b.example", "c.example", "blank"]
    assert rows(leads)[0].cells == ["A", "Visit"]


@pytest.mark.parametrize(
    "cover",
    [
        [["Prepared by", "Website"], ["List Co", "vendor.example"]],
        [["Contact", "Email"], ["Sales", "x@vendor.example"], ["You", "x@seller.example"]],
    ],
)
def test_a_cover_sheet_with_an_address_or_two_is_passed_over(cover):
    domains = [f"{name}.example" for name in "abc"]

    assert found(read(workbook(cover, [["Website"], *zip(domains)]))) == domains


def test_the_parts_of_a_link_field_are_not_rivals():
    header = "Name,Domain Name / Link URL,Domain Name / Link Label,Domain Name / Secondary Links"

    assert found(read(f"{header}\nA,a.example,old.example,b.example")) == ["a.example"]


@pytest.mark.parametrize(
    ("written", "cell"),
    [
        ('"The "best", by far"', 'The "best", by far'),
        ('"27" screens"', '27" screens'),
        ('"Says \\"hi\\", twice"', 'Says "hi", twice'),
        ('"Best in town', '"Best in town'),
        ('"Best" of all', '"Best" of all'),
    ],
)
def test_a_stray_quote_spoils_neither_its_row_nor_the_next(written, cell):
    leads = read(f"Name,About,Website\nA,,a.example\nB,{written},b.example\nC,,c.example")

    assert found(leads) == ["a.example", "b.example", "c.example"]
    assert rows(leads)[1].cells[1] == cell


@pytest.mark.parametrize(
    "content",
    [
        'Name,Website,About\nA,,"Best\nB,b.example,\nC,c.example,12"',
        'Name,About,Website\nA,"Best,a.example\nB,12",b.example',
    ],
)
def test_two_stray_quotes_do_not_swallow_the_rows_between_them(content):
    with pytest.raises(BadInput, match=r"lines 2 to .* look like rows"):
        read(content)


@pytest.mark.parametrize(
    "cells",
    [
        ["A", "Pipes,\ntaps,valves", "a.example"],
        ["A", "Pipes, taps\n\n \nValves", "a.example"],
        ["A", "a.example", "See a.example\nRival, b.example, cheaper\nb.example"],
    ],
)
def test_a_cell_of_several_lines_stays_one_cell(cells):
    line = ",".join(f'"{cell}"' if "," in cell else cell for cell in cells)
    column = str(cells.index("a.example") + 1)

    assert [row.cells for row in rows(read(f"One,Two,Three\n{line}", columns=[column]))] == [cells]
