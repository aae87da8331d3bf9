"""Lists as people really save them."""

import io
import zipfile
from datetime import date
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from xlsxwriter import Workbook

from leadfleet.domains.names import clean
from leadfleet.errors import BadInput
from leadfleet.lists.formats import table
from leadfleet.lists.lead_list import read_list
from leadfleet.records.codes import Skip
from tests.lists.steps import found, read, rows
from tests.rig import workbook

HEADER = ["ID", "Name", "Website"]
ROWS = [
    ["007", "Fjörd Büro, AS", "www.fjord.example"],
    ["008", "Société Générique", "generique.example"],
    ["009", "Birch", ""],
]


def saved(separator=",", end="\n", before=(), between=(), after=()):
    def line(cells):
        return separator.join(f'"{cell}"' if "," in cell else cell for cell in cells)

    lines = [*before, line(HEADER), line(ROWS[0]), *between, *map(line, ROWS[1:]), *after]
    return end.join(lines) + end


SAVED = {
    **{
        name: saved(end="\r\n").encode(name)
        for name in ("utf-8-sig", "cp1252", "utf-16", "mac-roman")
    },
    **{f"separator {s!r}": saved(s) for s in (",", ";", "\t", "|", ", ")},
    "old Mac line ends": saved(end="\r"),
    "Excel's hint": saved(";", before=["sep=;"]),
    "title": saved(";", before=["Accounts, by owner", "As of 2026-12-01", ""]),
    "padded title": saved(before=["Website audit,,", "Exported by,sam@seller.example,", ",,"]),
    "blank rows": saved(before=[""], between=["", ",,", " "], after=["", ""]),
    "repeated header": saved(between=["\ufeffID,Name,Website"]),
    "footer": saved(after=["", "Grand Totals (3 records)", "Seller Inc"]),
    "pasted from a chat": saved(before=["```csv"], after=["```"]),
    "padded footer": saved(after=[",,", "Total,3,", "Confidential Information,,"]),
    "workbook": workbook([HEADER, *ROWS]),
    "workbook with a title": workbook(
        [[], ["Accounts"], HEADER, *([int(r[0]), *r[1:]] for r in ROWS)]
    ),
    "workbook with a cover": workbook([["Summary"], ["Made today"]], [HEADER, *ROWS]),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_however_a_list_was_saved_it_reads_the_same(content):
    leads = read(content)

    assert (leads.column, leads.header) == ("Website", HEADER)
    assert [row.cells for row in rows(leads)] == ROWS
    assert found(leads) == ["fjord.example", "generique.example", "blank"]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("東京商事株式会社", "cp932"), ("Ромашка и партнёры", "cp1251"), ("삼성상사", "cp949")],
)
def test_other_locales(name, encoding):
    leads = read(f"Name;Website\n{name};a.example\n".encode(encoding))

    assert rows(leads)[0].cells == [name, "a.example"]


@pytest.mark.parametrize(
    ("content", "column", "domains"),
    [
        ("a.example\n\nb.example", "column 1", ["a.example", "b.example"]),
        ("Our leads\n\nAcme,a.example", "column 2", ["a.example"]),
        ("Targets\na.example", "Targets", ["a.example"]),
        ("Website\nN/A\na.example", "Website", ["blank", "a.example"]),
        ("Birch,\nAcme,a.example", "column 2", ["blank", "a.example"]),
        ("Yritys,Kotisivut\nAcme,a.example", "Kotisivut", ["a.example"]),
        ("Name,Website\nBooking.com,a.example", "Website", ["a.example"]),
        ("Name,Website\nAcme,a.example\n\nTotal Wine,", "Website", ["a.example", "blank"]),
        (
            "Logo Url,Company Linkedin Url,Parent Company Website,Web\n"
            "https://img.example/a.png,linkedin.com/company/a,parent.example,a.example",
            "Web",
            ["a.example"],
        ),
        (
            "Email,Next step\n" + "x@a.example,\n" * 4 + "y@b.example,https://deck.example/intro",
            "Email",
            ["a.example"] * 4 + ["b.example"],
        ),
        ("Email,Homepage\nx@mail.example,a.example", "Homepage", ["a.example"]),
        (
            "Owner Email,Website,Email\nme@seller.example,,x@a.example\nme@seller.example,,y@gmail.com",
            "Email",
            ["a.example", "shared_platform"],
        ),
        (
            "Domain,Website URL\na.example,https://www.a.example/\nb.example,",
            "Domain",
            ["a.example", "b.example"],
        ),
    ],
)
def test_the_website_column_is_found(content, column, domains):
    leads = read(content)

    assert (leads.column, found(leads)) == (column, domains)


def test_a_list_sorted_with_its_blanks_first():
    blanks = "".join(f"Firm {n},,x@firm{n}.example\n" for n in range(3000))
    leads = read(f"Name,Website,Email\n{blanks}Acme,a.example,x@a.example\n")

    assert (leads.column, found(leads)[-2:]) == ("Website", ["firm2999.example", "a.example"])


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("name,companyUrl\nA,https://www.linkedin.com/company/a", '2 "companyUrl".*`column`'),
        ("Name,City\nAcme,Leeds", '1 "Name", 2 "City".*`column`'),
        ("Website,Domain\na.example,b.example", '1 "Website", 2 "Domain".*`column`'),
        ("Website,Company URL\na.example,b.example", "more than one column"),
        ("Website,Website\na.example,b.example", "more than one column"),
        ("A,B\na.example,b.example", "more than one column"),
        (
            "Name,Link\n" + "".join(f"A,https://crm.example/r/{n}\n" for n in range(5)),
            "no column of",
        ),
        (
            'Name,Website\n"Acme, Inc,a.example\nBirch,b.example',
            "line 2: a cell opens with a quote",
        ),
        (
            "Name,Parent,Website\nA,p.example,a.example\nB, Inc,p.example,b.example",
            "Row 2 has more cells than the header",
        ),
        ("", "is empty"),
        ("Name,Website\n", "no rows"),
        ("Company\nAcme\nBirch", "no column of company websites"),
        ("<html><table><tr><td>a.example</td></tr></table>", "Save the list as CSV"),
        (b"\x89PNG\r\n\x1a\n" + bytes(200), "not a text file"),
        (b"\xd0\xcf\x11\xe0" + bytes(200), "old .xls"),
        (workbook([HEADER])[:300], "not a whole .xlsx"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_a_list_that_cannot_be_read_for_sure_is_refused_with_the_fix(content, says):
    with pytest.raises(BadInput, match=says):
        read(content)


@pytest.mark.parametrize("column", ["Domain", "domain ", "2"])
def test_the_column_can_be_named(column):
    assert found(read("Website,Domain\na.example,b.example", columns=[column])) == ["b.example"]


def test_cells_beyond_the_header_are_kept():
    leads = read("Website,Note\na.example,one,two\nb.example,,\nc.example")

    assert leads.header == ["Website", "Note", "column 3"]
    assert rows(leads)[0].cells == ["a.example", "one", "two"]


def test_a_workbooks_numbers_and_dates_keep_their_types():
    cells = ["a.example", 12, 1.5, True, date(2026, 3, 1)]

    assert rows(read(workbook([["Website", *"abcd"], cells])))[0].cells == cells


def test_standard_input():
    leads = read_list(io.BytesIO(b"a.example\nA.example\n"))

    assert (leads.rows, list(leads.domains), leads.duplicates) == (2, ["a.example"], 1)


def test_suppression_covers_subdomains_but_not_tenants():
    Path("customers.txt").write_text("https://www.acme.example/\nwordpress.com\ngithub.io\nco.uk")
    content = "acme.example\nshop.acme.example\nnotacme.example\nme.wordpress.com\nme.github.io"
    leads = read(content, suppress=Path("customers.txt"))

    assert found(leads)[:2] == ["suppressed"] * 2
    assert list(leads.domains) == ["notacme.example", "me.wordpress.com", "me.github.io"]


def test_too_many_rows_are_refused():
    with pytest.raises(BadInput, match="2,000,000 rows"):
        read(b"Website\n" + b"a.test\n" * (table.MAX_ROWS + 2))


def test_too_large_a_file_is_refused_unread():
    with Path("huge.csv").open("wb") as stream:
        stream.truncate(table.MAX_BYTES + 1)

    with pytest.raises(BadInput, match="too large"):
        read_list(Path("huge.csv"))


def test_a_workbook_that_unpacks_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(table, "MAX_BYTES", 100_000)
    stream = io.BytesIO(workbook([HEADER, *ROWS]))
    with zipfile.ZipFile(stream, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 200_000)

    with pytest.raises(BadInput, match="unpacks to too much"):
        read(stream.getvalue())


def test_a_workbook_with_a_cell_in_its_far_corner_is_refused():
    stream = io.BytesIO()
    with Workbook(stream) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "a.example")
        sheet.write("XFD1048576", "x")

    with pytest.raises(BadInput, match="XFD1048576"):
        read(stream.getvalue())


@pytest.mark.parametrize(
    ("cell", "cleaned"),
    [
        ("htttp://acme.example", "acme.example"),
        ("http:\\\\acme.example", "acme.example"),
        ("https//acme.example", "acme.example"),
        ("https://https://acme.example", "acme.example"),
        ("\u200bacme.example%20\n", "acme.example"),
        ("ＡＣＭＥ．example", "acme.example"),
        ("acme.example, two.example", "acme.example"),
        ("facebook.com/acme; acme.example", "acme.example"),
        ("Acme Inc (acme.example)", "acme.example"),
        ("Sam <sam@acme.example>", "acme.example"),
        ("mailto:sam@acme.example", "acme.example"),
        ('=HYPERLINK("https://acme.example","Acme")', "acme.example"),
        ("müller.example", "xn--mller-kva.example"),
        ("straße.example", "xn--strae-oqa.example"),
        ("shop.acme.example", "shop.acme.example"),
        ("two.wixsite.com", "two.wixsite.com"),
        ("linkedin.com", "linkedin.com"),
        ("sam@linkedin.com", "linkedin.com"),
        *(
            (c, "shared_platform")
            for c in ("de.linkedin.com/company/a", "m.facebook.com/profile.php?id=1", "x.com/hm")
        ),
        *(
            (c, "shared_platform")
            for c in ("apps.apple.com/us/app/a/id1", "bit.ly/a", "google.com/maps/a")
        ),
        *(
            (c, "shared_platform")
            for c in ("sam@hotmail.co.uk", "gmail.com", "sites.google.com/view/a")
        ),
        *((c, "blank") for c in ("", " ", "N/A", "#N/A", "-", "none", "0", "http://")),
        *(
            (c, "invalid")
            for c in ("Acme Inc", "acme", "co.uk", "localhost", "127.0.0.1", "a.local")
        ),
        *((c, "invalid") for c in ("acme corp.com", "logo.png", "https://acme.example@evil.test")),
    ],
)
def test_a_cell_is_cleaned_to_a_domain_or_a_reason(cell, cleaned):
    assert clean(cell) == cleaned


@given(
    st.lists(
        st.from_regex(r"[a-v][a-z0-9]{0,8}(-[a-z]{1,3})?", fullmatch=True), min_size=1, max_size=3
    ),
    st.sampled_from(["", "http://", "HTTPS://", "//", "www.", "https://www.", " ", "sam@"]),
    st.sampled_from(["", "/", ".", ":8080", "/a/b.html?c=d#e", "?u=http://other.example", " \n"]),
    st.sampled_from([str, str.upper, str.title]),
)
def test_no_way_of_writing_a_domain_changes_it(labels, before, after, case):
    domain = ".".join([*labels, "example"])

    assert clean(case(before + domain + after)) == domain


@given(st.text() | st.text(alphabet="aw.:/@%-_ ,(ü。[]").map(lambda text: f"{text}.example"))
def test_any_cell_gives_a_reason_or_a_domain_that_cleans_to_itself(cell):
    cleaned = clean(cell)

    assert isinstance(cleaned, Skip) or (clean(cleaned) == cleaned and cleaned.isascii())
