"""Tests the order into which the page's table sorts a column of the list."""

from datetime import date

import pytest

from leadfleet.lists.rules.ordering import in_order

TODAY = date(2027, 1, 2)


@pytest.mark.parametrize(
    ("heading", "ascending"),
    [
        ("Revenue", ["$950", "$900K", "$1.5M", "$30 million", "$2B"]),
        ("Umsatz", ["750 Tsd. €", "2,5 Mio. €", "12 Mio. €", "1,2 Mrd. €"]),
        ("Employees", ["1-10", "Nov-50", "51-200", "1,001-5,000", "10,001+"]),
        ("Staff", [9, "2000", 3500.0, "12000"]),
        ("Staff", ["2000", "12000"]),
        ("Growth", ["-12%", "-3%", "4%", "25%"]),
        ("Raised", ["12/25/2024", "1/5/2026", "2/1/2026", "11/3/2026"]),
        ("Raised", ["25/12/2024", "5/1/2026", "1/2/2026"]),
        ("Gegründet", ["05.12.2024", "05.01.2026", "01.02.2026"]),
        ("Raised", ["Dec 5, 2024", date(2025, 3, 1), "2025-11-03T10:00Z", "Apr 2026"]),
        ("City", ["amsterdam", "Århus", "Berlin", "Évry", "Zürich"]),
        ("Notes", ["2 sites", "12 sites", "Call back", "May", "Met at a fair"]),
    ],
)
def test_a_column_is_sorted_by_what_its_cells_mean(heading, ascending):
    assert in_order(heading, reversed(ascending), TODAY) == ascending


def test_cells_that_state_no_amount_have_no_place_among_amounts():
    cells = ["n/a", "$2B", "", "ask Sam", "$900K", "-"]
    assert in_order("Revenue", cells, TODAY) == ["$900K", "$2B"]
