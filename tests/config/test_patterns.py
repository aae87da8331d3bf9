"""A filtered pattern finds exactly what the plain one does."""

import re

import pytest

from leadfleet.config.data_files import read_table
from leadfleet.config.patterns import FilteredPattern

MARKUP = [
    pair for table in read_table("markup.toml")["patterns"].values() for pair in table.items()
]


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        (r"^\W*under construction", "⚠️ Under construction"),
        (r"\w{3}$", "km²"),
        (r"yapım aşamasında", "YAPIM AŞAMASINDA"),
        (r"sertifika", "SERTİFİKA"),
        (r"^[a-z]+$", "kapı"),
        (r"a\sb", "a\x1cb"),
        (r"^[^\W\d]+[^\w]$", "Café…"),
        (r"^a{2,3}$", "aaa"),
        (r"soon$", "Soon\n"),
        (r"(?<![a-z(])iso(?!(\d|[)]))", "An ISO mark"),
        (r"\\b[(]", "\\b("),
        (r"closed", "\ud800 closed"),
    ],
)
def test_the_filter_passes_text_that_the_two_engines_read_differently(expression, text):
    assert FilteredPattern(re.compile(expression, re.IGNORECASE)).search(text)


def test_the_filter_passes_the_example_of_every_markup_pattern():
    patterns = ((FilteredPattern(re.compile(p, re.IGNORECASE)), text) for p, text in MARKUP)

    assert [text for pattern, text in patterns if not pattern.search(text)] == []


def test_the_filter_rules_out_text_with_no_likeness():
    assert not FilteredPattern(re.compile(r"\b(?<!no )cookies\b")).may_match("Steel frames")


def test_a_lookaround_still_decides_on_text_that_passes_the_filter():
    pattern = FilteredPattern(re.compile(r"(?<!no )\bcookies\b"))

    assert (
        pattern.sub("#", "no cookies, supercookies or cookies") == "no cookies, supercookies or #"
    )


def test_each_line_is_matched_by_itself():
    pattern = FilteredPattern(re.compile(r"^coming\ssoon$"))

    assert pattern.matching(["Shop", "coming soon", "Contact"]) == ["coming soon"]
    assert pattern.matching(["coming", "soon"]) == []
