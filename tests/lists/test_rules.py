"""Rules on the list's own columns."""

from datetime import date
from math import inf

import pytest

from leadfleet.config.icp_file import parse_icp
from leadfleet.errors import BadInput
from leadfleet.lists.lead_list import read_list
from leadfleet.lists.rules.quantities import band_of
from leadfleet.lists.rules.screening import screen

SAAS = '[[criteria]]\nid = "saas"\nquestion = "Is it SaaS?"\n'


def screened(rule, leads, column="Cell"):
    icp = parse_icp(f'{SAAS}[[criteria]]\nid = "rule"\ncolumn = "{column}"\n{rule}')
    return screen(read_list(leads), icp)


def verdicts(rule, *cells, column="Cell"):
    """Return a rule's verdict on each cell: y for met, n for not met and ? for unknown."""
    leads = [{"Website": f"firm{n}.example", column: cell} for n, cell in enumerate(cells)]
    screening = screened(rule, leads, column)
    found = (evidence for lead in leads for _, evidence in screening.of(lead["Website"]))
    return " ".join({"met": "y", "not_met": "n", "unknown": "?"}[e.verdict] for e in found)


@pytest.mark.parametrize(
    ("cell", "band"),
    [
        ("1,200", (1200, 1200)),
        ("1.200,5", (1200.5, 1200.5)),
        ("1,200.50", (1200.5, 1200.5)),
        ("12\u00a0000 €", (12_000, 12_000)),
        ("1'200", (1200, 1200)),
        ("12,34,567", (1_234_567, 1_234_567)),
        ("１２００．５", (1200.5, 1200.5)),
        ("0,5", (0.5, 0.5)),
        ("$2.5M", (2_500_000, 2_500_000)),
        ("1.250M", (1_250_000, 1_250_000)),
        ("2,5 Mio. EUR", (2_500_000, 2_500_000)),
        ("1.2E+06", (1_200_000, 1_200_000)),
        ("-5", (-5, -5)),
        ("10,001+", (10_001, inf)),
        ("$1B+", (10**9, inf)),
        ("up to 50", (0, 50)),
        ("51-200", (51, 200)),
        ("1,001 – 5,000 employees", (1001, 5000)),
        ("between 11 and 50", (11, 50)),
        ("$1-10M", (10**6, 10**7)),
        ("$500K to $1M", (500_000, 10**6)),
        ("$10 mil. - $25 mil.", (10**7, 25 * 10**6)),
        ("7.500 Tsd. €", (7_500_000, 7_500_000)),
        ("10.000 T€", (10**7, 10**7)),
        ("201 à 500 salariés", (201, 500)),
        ("500-1K", (500, 1000)),
        ("₹3 lakh", (300_000, 300_000)),
        ("10 thousand to 20 thousand", (10_000, 20_000)),
        *((text, None) for text in ("Oct-50", "1-Oct", "2024-01-10", "200-51", "1.2.3", "5 years")),
    ],
)
def test_a_cell_is_read_as_exports_hold_it(cell, band):
    assert band_of(cell) == band


def test_a_band_settles_a_rule_only_when_wholly_inside_or_outside():
    cells = ("51-200", "11-50", "201-1000", "1-10", "10,001+", "100+", "<50", ">500", 50, 500.0)

    assert verdicts("min = 50\nmax = 500", *cells) == "y ? ? n n ? n n y y"


def test_a_cell_that_is_no_number_leaves_a_range_unknown():
    assert verdicts("min = 50", "", "N/A", "lots", date(2026, 1, 10), True) == "? ? ? ? ?"


def test_the_rest_of_a_column_tells_what_a_dot_means():
    assert verdicts("min = 1000", "1.200", "85") == "y n"
    assert verdicts("min = 1000", "1.200", "4.5") == "n n"
    assert verdicts("min = 1000", "1.200", "1,200", "1.200,5") == "? ? y"
    assert verdicts("min = 50", "1.200", "2.500", "ca. 1.5") == "? ? n"
    assert verdicts("min = 10", "2,500", "0,75") == "? n"
    assert verdicts("min = 10", "2,500%", "7,5%", "12,25%") == "n n y"
    assert verdicts("min = 10", "2,500", "10,000", "12,34,567") == "y y y"


def test_countries_are_one_value_by_any_name():
    cells = ("USA", "United States", "U.S.", "us", "GB", "England", "Austin, TX, United States")
    others = ("Germany", "Deutschland", "Korea, Republic of", "EMEA", "US; Germany")
    several = ("Equatorial Guinea; UK", "GN, FR")

    assert verdicts('one_of = ["US", "UK"]', *cells, column="HQ") == "y y y y y y y"
    assert verdicts('one_of = ["US", "UK"]', *others, column="Country") == "n n n ? ?"
    assert verdicts('contains = ["Guinea"]', *several, column="Countries") == "n y"


def test_a_place_is_taken_for_its_country_or_is_unclear():
    places = ("Wilmington, DE, United States", "Greater Boston", "Austin, TX", "Köln, Germany")

    assert verdicts('contains = ["Germany"]', *places, column="Location") == "n ? n y"
    assert verdicts('one_of = ["US", "UK"]', *places, column="Location") == "y ? y n"


def test_a_placeholder_says_nothing():
    blanks = ("--None--", "(blank)", "#NV", "#REF!", "k.A.", "n.a.", "TBD", "Not Available")

    assert set(verdicts('one_of = ["x"]', *blanks).split()) == {"?"}


def test_the_spelling_of_a_value_does_not_matter():
    spellings = ("COMPUTER_SOFTWARE", "51 - 200 employees", "WAHR", "Yes", "No")

    assert verdicts('one_of = ["Computer Software", "51-200", true]', *spellings) == "y y y y n"


def test_a_size_of_zero_or_less_is_unknown():
    assert verdicts("min = 1", 0, "-1", column="Employees") == "? ?"


def test_other_columns_are_not_taken_for_countries():
    teams = ("it", "Sales", "HR", "Legal", "Finance")

    assert verdicts('one_of = ["CA"]', "CA", "NY", "DE", "Georgia", column="State") == "y n n n"
    assert verdicts('one_of = ["IT"]', *teams, column="Team") == "y n n n n"


def test_contains_finds_whole_words_among_several():
    cells = ("Python, Java", "JavaScript; C++", "HubSpot Marketing Hub", '["Go", "C"]', "")

    assert verdicts('contains = ["java", "C", "HubSpot"]', *cells) == "y n y y ?"


@pytest.mark.parametrize(
    ("kind", "cells", "verdict"),
    [
        ("must", [4, 80, 4], "met"),
        ("must", ["", 4], "not_met"),
        ("must", [4, "11-60"], "unknown"),
        ("disqualifier", [4, 80], "met"),
        ("disqualifier", [80, ""], "met"),
    ],
)
def test_a_rule_is_met_if_any_row_of_the_company_meets_it(kind, cells, verdict):
    leads = [{"Website": "acme.example", "Cell": cell} for cell in cells]
    ((_, evidence),) = screened(f'min = 50\nkind = "{kind}"', leads).of("acme.example")

    assert evidence.verdict == verdict


def test_a_missing_column_is_refused_with_the_near_names():
    leads = [{"Website": "acme.example", "# Employees": 5, "Phone": 1}]

    with pytest.raises(BadInput, match=r'nearest are "# Employees"\.'):
        screened("min = 1", leads, "Employees")


def test_a_rule_finds_its_column_whatever_the_case_and_spacing():
    leads = [{"Website": "acme.example", "# Employees": 5, "Phone": 1}]

    assert screened("min = 9", leads, "# employees ").excluded() == {"acme.example"}


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ('column = "A"', "needs one test"),
        ('column = "A"\nmin = 1\none_of = ["x"]', "needs one test"),
        ("min = 1", "name the list's column"),
        ('column = "A"\nmin = 5\nmax = 1', "swap them"),
        ('column = "A"\nmin = "5"', "no quotes"),
        ('column = "A"\nwithin_days = 9\nnone_of = ["x"]', "needs one test"),
        ("within_days = 9", "name the list's column"),
        ('column = "A"\nwithin_days = -1', "greater than or equal to 0"),
        ('uses = ["hubspto"]', "use HubSpot"),
        ('uses = ["HubSpot"]\nquestion = "Does it?"', "take out its question"),
    ],
)
def test_a_mistake_in_a_rule_is_named_with_its_fix(keys, says):
    with pytest.raises(BadInput, match=says):
        parse_icp(f'[[criteria]]\nid = "a"\n{keys}')
