"""How a rule reads a cell: as its spelling, its column and its heading say, or not at all."""

from datetime import UTC, date, datetime

import pytest
from xlsxwriter import Workbook

from leadfleet.config.criterion import Criterion
from leadfleet.config.data_files import read_table
from leadfleet.config.icp import Icp
from leadfleet.lists.lead_list import read_list
from leadfleet.lists.rules.dates import month_named
from leadfleet.lists.rules.places import Level, places_named
from leadfleet.lists.rules.rule import Rule
from leadfleet.lists.rules.screening import screen
from leadfleet.records.clean_text import folded

TODAY = date(2026, 6, 15)
MARKS = {"met": "y", "not_met": "n", "unknown": "?"}
PLACES = read_table("places.toml")


def verdicts(heading, cells, **test):
    """Return a rule's verdict on each cell: y for met, n for not met and ? for unknown."""
    rule = Rule(Criterion(id="rule", column=heading, **test), cells, TODAY)
    return " ".join(MARKS[rule.judge(cell).verdict] for cell in cells)


def each_alone(heading, cells, **test):
    """Return the verdicts on cells that come one at a time, with no column around them."""
    return " ".join(verdicts(heading, [cell], **test) for cell in cells)


YES = ("Yes", "TRUE", True, "Y", 1, "1", "1.0", "Ja", "Sí", "oui", "はい", "✔️", "Yes (by phone)")
NO = ("No", "FALSE", False, "N", 0, "Nein", "não", "нет", "✗", "No, not yet")


@pytest.mark.parametrize("wanted", ["Yes", True, "Y", 1, "Ja", "WAHR"])
def test_every_way_to_say_yes_is_one_value(wanted):
    assert set(verdicts("Opted out", YES + NO, one_of=[wanted]).split()[: len(YES)]) == {"y"}
    assert set(each_alone("Opted out", YES, one_of=[wanted]).split()) == {"y"}
    assert set(each_alone("Opted out", NO, one_of=[wanted]).split()) == {"n"}


def test_what_is_neither_yes_nor_no_is_unknown():
    assert verdicts("Opted out", ["Maybe", "-1", "no"], one_of=["Yes"]) == "? ? n"


def test_an_x_says_yes_unless_something_else_in_the_column_does():
    assert verdicts("Customer", ["x", "X", ""], one_of=["Yes"]) == "y y ?"
    assert verdicts("Customer", ["x", "✓"], one_of=["Yes"]) == "? y"


def test_codes_and_grades_are_not_taken_for_yes_or_no():
    assert verdicts("Language", ["ja", "da"], one_of=["ja"]) == "y n"
    assert verdicts("Market", ["ja", "da", "en", "fr"], one_of=["ja"]) == "y n n n"
    assert verdicts("Priority", [1, 2, 3], one_of=[1]) == "y n n"
    assert verdicts("Grade", ["F", "N", "A"], one_of=["F", "E"]) == "y n n"
    assert verdicts("Country", ["NO", "Norway", "N"], one_of=["NO"]) == "y y ?"


@pytest.mark.parametrize(
    ("wanted", "cell", "mark"),
    [
        ("Seed", "Pre-Seed", "n"),
        ("Seed", "pre_seed", "n"),
        ("Seed", "Pre-Seed, Seed", "y"),
        ("Seed", "Seed-stage", "y"),
        ("Pre-Seed", "Pre Seed round", "y"),
        ("profit", "Non-profit", "n"),
        ("healthcare", "Non-profit healthcare", "y"),
        ("Founder", "Co-Founder", "y"),
        ("platform", "No-code platform", "y"),
        ("Customer", "Not a customer", "n"),
        ("Customer", "No longer a customer", "n"),
        ("Customer", "Ex-Customer", "n"),
        ("Customer", "Former customer", "n"),
        ("Customer", "Not currently a customer", "?"),
        ("Kunde", "Kein Kunde", "n"),
        ("HubSpot", "No Salesforce; HubSpot", "y"),
        ("HubSpot", "No Salesforce - HubSpot", "y"),
        ("gluten", "Gluten-free", "n"),
        ("Cafe", "Bar, Café", "y"),
        ("ソフトウェア", "業務ソフトウェア開発", "y"),
        ("営利", "非営利", "n"),
        ("顧客", "顧客ではない", "n"),
        ("顧客", "顧客ではありません", "n"),
        ("顧客", "見込み顧客", "?"),
        ("顧客", "顧客候補", "?"),
        ("顧客", "既存顧客です", "y"),
        ("Client", "Client potentiel", "?"),
        ("Cliente", "Cliente potencial", "?"),
        ("Kunde", "Zukünftiger Kunde", "?"),
        ("Kunde", "Kunde (nicht mehr)", "?"),
        ("Customer", "Potential customer", "?"),
        ("Customer", "Prospective new customer", "?"),
        ("Customer", "Customer - former", "?"),
        ("Customer", "Customer (potential)", "?"),
        ("Customer", "Customer: no", "?"),
        ("Customer", "Customer no longer", "?"),
        ("Customer", "Customer, potential partner", "y"),
        ("HubSpot", "HubSpot, no Salesforce", "y"),
    ],
)
def test_a_phrase_counts_unless_it_is_negated(wanted, cell, mark):
    assert verdicts("Tags", [cell], contains=[wanted]) == mark


def test_accents_hyphens_and_spaces_make_no_other_value():
    cells = ["Café", "CAFE\u0301", "Muenchen", "MUNCHEN", "Ecommerce", "e commerce", "A-", "110"]
    wanted = ["Cafe", "München", "E-Commerce", "A", "1-10"]

    assert verdicts("Kind", cells, one_of=wanted).split()[:7] == [*"yyyyyyn"]


def test_none_of_is_the_opposite_but_leaves_unknown_as_it_is():
    cells = ["Agency", "Bakery", "", "Agency; Bakery"]

    assert verdicts("Kind", cells, none_of=["agency"]) == "n y ? ?"
    assert verdicts("Country", ["Wien", "France", "EU"], none_of=["DACH"]) == "n y ?"


LOST_BANDS = (
    *("Nov-50", "Nov 50", 18568, "18568", date(1950, 11, 1), "11/1/1950", "01.11.1950"),
    *("10-Jan", "01. Okt", "Jan-10", 46063, datetime(2026, 1, 10, tzinfo=UTC), "2/10/2026"),
)


def test_a_band_that_became_a_date_is_recovered_among_bands():
    cells = [*LOST_BANDS, "51-200", "10,001+"]

    assert verdicts("Band", cells, min=11, max=200) == "y y y y y y y n n n n n n y n"
    assert verdicts("Band", cells, one_of=["11-50"]) == "y y y y y y y n n n n n n n n"


def test_a_number_that_may_be_a_lost_band_is_unknown_where_that_matters():
    assert verdicts("Employees", [18568, "51-200", 730], max=200) == "? y n"
    assert each_alone("Employees", [18568, "Nov-50", 18569], max=200) == "? y n"
    assert each_alone("Employees", [18568], min=5) == "y"


def test_a_number_among_numbers_is_no_date():
    assert verdicts("Employees", [18568, 46063, 730], max=200) == "n n n"


def test_the_evidence_names_the_band_that_was_recovered():
    leads = [{"Website": "a.example", "Size": 18568}, {"Website": "b.example", "Size": "51-200"}]
    icp = Icp(criteria=[Criterion(id="size", column="Size", max=200)])
    ((_, evidence),) = screen(read_list(leads), icp).of("a.example")

    assert (evidence.verdict, evidence.quote) == ("met", "18568")
    assert "11-50" in evidence.why


def test_a_size_is_one_of_the_bands_that_it_lies_in():
    cells = ["1001 to 5000", 1200, "51-200", "5000-10000", "500-2000", "Self-employed", 0]

    assert verdicts("Employees", cells, one_of=["1,001-5,000"]) == "y y n n ? n ?"
    assert verdicts("NAICS", ["31-33", 32], one_of=["31-33"]) == "y n"


def test_a_year_that_cannot_be_one_is_unknown():
    cells = [0, "0000", 9999, -1, 1998, 2021, "2015-03-01", date(2005, 3, 1)]

    assert each_alone("Founded", cells, max=2010) == "? ? ? ? y n n y"
    assert verdicts("Start", [0, 1998, 2021], max=2010) == "? y n"


def test_a_zero_counts_where_it_is_no_year_and_no_size():
    assert verdicts("Orders per year", [0, 500, 2500], max=2000) == "y y n"
    assert verdicts("Headcount growth", [0, -5, 12], min=0) == "y n y"


def test_a_mark_before_a_continental_scale_word_is_read_as_its_column_writes_it():
    limits = {"min": 10**6, "max": 10**7}

    assert each_alone("Umsatz", ["1,250 Mio", "1.250 Mio. €", "1,250 M€"], **limits) == "? ? ?"
    assert each_alone("Umsatz", ["1,250 Mio"], min=10**6) == "y"
    assert verdicts("Umsatz", ["1,250 Mio", "1.250 Mio", "2,5 Mio"], **limits) == "y n y"
    assert verdicts("Umsatz", ["1,250 Mio", "1.250 Mio", "2.5 Mio"], **limits) == "n y y"
    assert each_alone("Revenue", ["$1,250M", "$1.250M"], **limits) == "n y"


def test_a_workbooks_percentage_is_what_its_cell_shows(tmp_path):
    cells = [(0.25, 9), (0.07, "0.0%"), (0.06, 10), (1, 9), (25, '0"%"')]
    with Workbook(tmp_path / "leads.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Website", "Growth"])
        for row, (value, code) in enumerate(cells, 1):
            sheet.write(row, 0, f"firm{row}.example")
            sheet.write(row, 1, value, book.add_format({"num_format": code}))
    icp = Icp(criteria=[Criterion(id="growth", column="Growth", min=7, max=30)])
    leads = read_list(tmp_path / "leads.xlsx")
    found = [item for domain in leads.domains for _, item in screen(leads, icp).of(domain)]

    assert [item.quote for item in found] == ["25%", "7%", "6%", "100%", "25"]
    assert " ".join(MARKS[item.verdict] for item in found) == "y y n n y"


def test_a_fraction_that_may_be_a_percentage_is_unknown_where_that_matters():
    assert verdicts("Growth", ["25%", "0.25", "0.01", "0.5%"], min=20) == "y ? n n"
    assert verdicts("Growth", ["0,25", "0,1"], min=20) == "? n"
    assert verdicts("Growth %", [0.25, 40], min=20) == "n y"
    assert verdicts("Growth %", [0.25, 0.1], min=0.2) == "y n"
    assert verdicts("Offices", [0, 1], min=2) == "n n"


@pytest.mark.parametrize(
    "cell",
    [
        *(
            date(2026, 5, 20),
            datetime(2026, 5, 20, 9, tzinfo=UTC),
            "2026-05-20",
            "2026/5/20",
            "20260520",
        ),
        *("2026-05-20T09:30:00.000+0000", "2026-05-20 09:30:00 UTC", "2026-05-20T09:30:00Z"),
        *("5/20/2026", "20/05/2026", "20.05.26", "5/20/26 9:30 AM", "May 20, 2026", "20-May-26"),
        *("20th of May 2026", "20. Mai 2026", "20 de mayo de 2026", "20 мая 2026 г."),
        *("Wed, 20 May 2026 09:30:00 GMT", "Wed May 20 09:30:00 CEST 2026", "2026年5月20日"),
        *(46162, "46162.4", 1779269400, "1779269400000"),
    ],
)
def test_a_date_is_read_as_exports_write_it(cell):
    assert verdicts("Raised", [cell], within_days=26) == "y"
    assert verdicts("Raised", [cell], within_days=25) == "n"


def test_a_month_or_a_year_settles_a_rule_only_when_wholly_inside_or_outside():
    cells = ["2026", "2025", 2024, "2025-07", "June 2025", "05/2025", "Mar-26", "Q3 2025", "2025Q1"]

    assert verdicts("Raised", cells, within_days=365) == "y ? n y ? n y y n"


def test_what_is_no_past_date_is_unknown():
    cells = ["soon", "3 days ago", "20 May", "2026-13-01", 0, "1970-01-01", "1900-01-01", True]
    cells += ["2026-09-01", "0000-00-00", "9" * 70, "1/2/" + "9" * 70]

    assert set(verdicts("Raised", cells, within_days=365).split()) == {"?"}


def test_the_column_decides_whether_the_day_or_the_month_comes_first():
    def first(*cells):
        return verdicts("Raised", cells, within_days=30)[0]

    assert first("01/06/2026", "25/03/2026") == "y"
    assert first("01/06/2026", "03/25/2026") == "n"
    assert first("01/06/2026", "25/03/2026", "03/25/2026") == "?"
    assert first("01/06/2026") == "?"
    assert first("01/02/2026") == "n"
    assert first("01.06.2026") == "y"
    assert first("26/06/01") == "?"


def test_each_name_of_a_month_is_known():
    for number, names in read_table("dates.toml")["months"].items():
        assert {month_named(folded(name)) for name in names.split()} == {int(number)}


@pytest.mark.parametrize(
    ("region", "cells", "marks"),
    [
        ("DACH", ["Germany", "AT", "Schweiz", "France", "Liechtenstein"], "y y y n ?"),
        ("EU", ["Ireland", "UK", "Norway", "Benelux", "DACH", "EMEA", "APAC"], "y n n y ? ? n"),
        ("Nordics", ["Finland", "Scandinavia", "Estonia"], "y y n"),
        ("EMEA", ["UAE", "Kenya", "Köln, Germany", "Nordics", "India"], "y y y y n"),
        ("North America", ["USA", "Canada", "Austin, TX", "Mexico", "Brazil"], "y y y ? n"),
    ],
)
def test_a_region_takes_in_its_countries(region, cells, marks):
    assert verdicts("Country", cells, one_of=[region]) == marks
    assert verdicts("HQ", cells, one_of=[region]) == marks


@pytest.mark.parametrize("test", ["one_of", "contains"])
def test_a_negated_place_is_not_that_place(test):
    cells = ["Non-US", "non US", "Outside the US", "Ex-US", "Global (non-US)", "Non-EU", "US"]

    assert verdicts("Country", cells, **{test: ["US"]}) == "n n n n ? ? y"
    assert verdicts("Country", ["Non-US", "Non-EU"], **{test: ["Germany"]}) == "? n"
    assert verdicts("Country", ["Non-US", "France", "USA"], **{test: ["Non-US"]}) == "y y n"


def test_a_code_is_a_state_or_a_country_by_its_heading():
    assert each_alone("Billing State", ["CA", "DE", "Calif."], one_of=["California"]) == "y n ?"
    assert each_alone("Billing State", ["CA", "DE"], one_of=["Canada", "Germany"]) == "n n"
    assert each_alone("State", ["California", "Nevada", "Bretagne"], one_of=["CA"]) == "y n n"
    assert each_alone("Country", ["CA", "Georgia"], one_of=["Canada"]) == "y n"
    assert each_alone("Country", ["CA", "Georgia"], one_of=["US"]) == "n n"


def test_a_code_is_a_state_or_a_country_by_the_rest_of_its_column():
    assert verdicts("Where", ["CA", "NY", "TX"], one_of=["California"]) == "y n n"
    assert verdicts("Where", ["CA", "NY", "TX"], one_of=["Canada"]) == "n n n"
    assert verdicts("Where", ["CA", "FR", "GB"], one_of=["Canada"]) == "y n n"
    assert verdicts("Where", ["CA", "FR", "TX"], one_of=["Canada"]) == "? n n"
    assert verdicts("Where", ["CA"], one_of=["North America"]) == "y"


def test_a_states_code_is_of_the_country_that_its_column_has():
    assert verdicts("State", ["WA", "NSW"], one_of=["Western Australia"]) == "y n"
    assert verdicts("State", ["WA", "OR"], one_of=["Washington"]) == "y n"
    assert verdicts("State", ["WA", "NSW", "OR"], one_of=["Washington"]) == "? n n"
    assert verdicts("Bundesland", ["BY", "Bavaria", "NRW"], one_of=["Bayern"]) == "y y n"


def test_an_address_is_in_the_state_that_it_ends_with():
    cells = ["Fresno, CA 93650", "Austin, TX", "San Jose, California, USA", "US-CA", "USA"]
    abroad = ["Toronto, ON, CA", "Fresno, CA", "Paris, France"]

    assert verdicts("Location", cells, one_of=["California"]) == "y n y y ?"
    assert verdicts("Location", abroad, one_of=["California"]) == "n ? n"


def test_one_address_with_a_countrys_code_leaves_the_ambiguous_codes_unknown():
    cells = ["Munich, DE", "Lyon, FR", *(f"Town {letter}, TX" for letter in "ABCDE")]

    assert verdicts("Location", cells, one_of=["US"]) == "? n y y y y y"


def test_a_city_is_not_taken_for_the_state_of_its_name():
    assert verdicts("City", ["Berlin", "Hamburg", "Munich"], one_of=["Berlin"]) == "y n n"


def test_a_place_that_is_not_known_is_not_ruled_out():
    assert each_alone("Base", ["Munich", "Global"], one_of=["DACH"]) == "? ?"
    assert each_alone("Location", ["Fresno"], one_of=["California"]) == "?"


def test_places_and_other_values_may_stand_in_one_rule():
    markets = ["Germany", "Enterprise", "France"]
    cities = ["London, UK", "Munich, Germany", "Berlin, Germany", "Lyon, France"]

    assert verdicts("Market", markets, one_of=["DACH", "Enterprise"]) == "y y n"
    assert verdicts("State", ["California", "Remote", "NY"], one_of=["CA", "Remote"]) == "y y n"
    assert verdicts("Location", cities, contains=["London", "Berlin", "France"]) == "y n y y"


def test_a_column_of_territories_is_judged_by_their_countries():
    assert verdicts("Region", ["NA", "EMEA", "LATAM", "AMER"], one_of=["NA"]) == "y n n ?"


def test_a_city_with_the_name_of_a_wanted_state_is_not_ruled_out():
    cells = ["Washington, DC", "Seattle, WA", "Austin, TX"]

    assert verdicts("Location", cells, contains=["Washington"]) == "? y n"


@pytest.mark.parametrize(("code", "aliases"), PLACES["aliases"].items())
def test_an_alias_names_its_place(code, aliases):
    for alias in aliases:
        assert {code} in [place.codes for place in places_named(alias)]


@pytest.mark.parametrize("name", PLACES["regions"])
def test_a_region_is_made_of_countries(name):
    (region,) = places_named(name)

    for code in region.codes | region.disputed:
        assert len(code) == 2
        assert Level.COUNTRY in [place.level for place in places_named(code)]


@pytest.mark.parametrize(
    ("cell", "least", "mark"),
    [
        ("120名", 100, "y"),
        ("約80人", 100, "n"),
        ("100名以上", 100, "y"),
        ("3億円", 300_000_000, "y"),
        ("3億円", 300_000_001, "n"),
        ("1億5000万円", 120_000_000, "?"),
        ("über 500", 500, "y"),
        ("über 500", 600, "?"),
        ("weniger als 50 Mitarbeiter", 50, "n"),
        ("plus de 200 salariés", 100, "y"),
    ],
)
def test_units_and_open_ends_are_read_in_other_languages(cell, least, mark):
    assert verdicts("Size", [cell], min=least) == mark
