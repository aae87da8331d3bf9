"""Which lines of a page count as new or gone, and how they are shown."""

import pytest

from leadfleet.worker.page.line_changes import changed_text, hash_line, hunks_between
from leadfleet.worker.page.volatile_text import has_a_date


def hunks(before, after):
    return hunks_between(tuple(map(hash_line, before)), tuple(map(hash_line, after)))


def shown(before, after, *, is_text_stored=True):
    old_lines = {hash_line(line): line for line in before} if is_text_stored else {}
    return changed_text(after, hunks(before, after), old_lines).split("\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Prices as of 3 March 2026, 09:15", "Prices as of 28 April 2027, 4:40 pm"),
        ("As of Monday, 2026-03-02T09:00Z", "As of Friday, 2026-04-10T10:30Z"),
        ("Stand: 03.03.2026", "Stand: 28.04.26"),
        ("更新日 2026年3月3日", "更新日 2027年4月28日"),
        ("Stand: Montag, 4. Januar 2027", "Stand: Dienstag, 5. Januar 2027"),
        ("mardi 5 janvier 2027 à 14h30", "lundi 1er février 2027 à 9h05"),
        ("2027年1月5日（火）", "令和9年1月6日（水）"),
        ("3日前に更新", "5時間前に更新"),
        ("5 gennaio 2027", "05-Feb-2027"),
        ("Last updated 14:32", "Last updated 09:10"),
        ("Am 05.11.2021 in der Halle, 2.23.2025", "Am 06.11.2021 in der Halle, 2.24.2025"),
        ("Joined 5 minutes ago", "Joined an hour ago"),
        ("© 2026 Acme. Build 9f3a2c7d1e", "© 2027 Acme. Build b41d07aa93"),
        ("Try it [→ /go?t=abcde]", "Try it [→ /go?t=qwxyz]"),
        ("Posted 3d ago, vor 3 Tagen", "Posted 30+ days ago, vor 2 Wochen"),
        ("It is 09:15 GMT, k3x9q2mz", "It is 10:20 BST, p7w1z8aa"),
    ],
)
def test_a_date_a_time_or_a_token_is_no_change(before, after):
    assert hunks([before], [after]) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Wir sind 110 Leute", "Wir sind 90 Leute"),
        ("3 open roles", "4 open roles"),
        ("Pro is $49 a month", "Pro is $59 a month"),
        ("Closed on Monday", "Closed on Sunday"),
        ("Open 09:00 to 17:00", "Open 09:00 to 23:00"),
        ("Mon-Fri 9am - 5:30pm", "Mon-Fri 9am - 8:30pm"),
        ("Call us 9am - 5:30pm EST", "Call us 9am - 8:30pm EST"),
        ("Donnerstag bis 16:00 Uhr", "Donnerstag bis 21:00 Uhr"),
        ("Our lorries carry 12/18/30 t", "Our lorries carry 12/18/26 t"),
        ("Trumpf TruLaser5040", "Trumpf TruLaser1030"),
        ("Mazak QTN250MSY", "Mazak QTN350MSY"),
        ("Up to 200x300x400mm", "Up to 200x300x900mm"),
        ("Certified to AS9100D", "Certified to AS9120B"),
        ("Tél. 01.23.45.67.89", "Tél. 01.98.76.67.89"),
        ("Maschinenbaukonstrukteurin", "Vertriebsaussendienstmitarbeiter"),
        ("Founded in 1990", "Founded in 1909"),
    ],
)
def test_any_other_difference_is_a_change(before, after):
    assert [(hunk.start, hunk.end) for hunk in hunks([before], [after])] == [(0, 1)]


def test_a_second_copy_of_a_line_is_new():
    before = ["Welder", "Leeds", "Driver", "York", "Position filled"]
    (hunk,) = hunks(before, [*before[:2], "Position filled", *before[2:]])
    assert (hunk.start, hunk.end, hunk.is_a_move) == (2, 3, False)


def test_lines_that_only_change_places_are_a_move():
    found = hunks(["One", "Two", "Three"], ["Three", "One", "Two"])
    assert {hunk.is_a_move for hunk in found} == {True}


def test_changes_are_shown_with_their_neighbours_and_a_gap_between_them():
    before = list("abcdefghijklmnop")
    after = ["NEW", *before, "LAST"]
    assert shown(before, after) == ["NEW", *"abc", "[...]", *"nop", "LAST"]


def test_a_long_neighbour_is_left_out():
    assert shown(["x" * 500], ["x" * 500, "New"]) == ["New"]


@pytest.mark.parametrize(
    ("is_text_stored", "mark"),
    [(True, "[struck out: Filled]"), (False, "[struck out: a line, no longer stored]")],
)
def test_a_removed_line_is_struck_out_in_its_place(is_text_stored, mark):
    found = shown(
        ["Welder", "Filled", "Driver"], ["Welder", "Driver"], is_text_stored=is_text_stored
    )
    assert found == ["Welder", mark, "Driver"]


def test_a_change_in_a_huge_page_of_repeated_lines_is_found():
    before = ["Same"] * 30_000
    (hunk,) = hunks(before, [*before[:100], "New", *before[100:]])
    assert (hunk.start, hunk.end) == (100, 101)


def test_changes_far_apart_in_a_long_page_are_found_one_by_one():
    before = [f"Line {number}" for number in range(3000)]
    after = ["Top", *before[:1500], "Middle", *before[1500:], "Bottom"]
    assert [after[hunk.start : hunk.end] for hunk in hunks(before, after)] == [
        ["Top"],
        ["Middle"],
        ["Bottom"],
    ]


@pytest.mark.parametrize(
    ("line", "is_dated"),
    [("Seit 1998", True), ("Fair on 3 March", True), ("© 2026 Acme", False), ("12,2026 kg", False)],
)
def test_a_line_has_a_date_unless_it_is_a_copyright_or_a_number(line, is_dated):
    assert has_a_date(line) is is_dated
