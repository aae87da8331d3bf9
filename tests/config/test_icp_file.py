"""Writing an ICP file, and the advice on an unknown key in one."""

import pytest

from leadfleet.config.icp_file import as_toml, parse_icp
from leadfleet.errors import BadInput

RULE = '[[criteria]]\nid = "size"\ncolumn = "Size"\n'


def advice_on(key):
    with pytest.raises(BadInput) as raised:
        parse_icp(f'{RULE}{key} = ["x"]')
    return str(raised.value).partition("unknown key; ")[2]


def test_a_written_icp_has_a_section_for_each_question_however_short():
    text = (
        f'name = "Mine"\n\n{RULE}min = 50\nmax = 99.5\n\n[[fields]]\nid = "a"\nquestion = "Who?"\n'
    )

    assert as_toml(parse_icp(text)) == text


def test_an_icp_with_the_default_name_starts_with_its_first_section():
    assert as_toml(parse_icp(f"{RULE}min = 5")).startswith("[[criteria]]")


@pytest.mark.parametrize("limit", [1e300, -1e19, 0.1 + 0.2])
def test_a_limit_is_written_exactly(limit):
    icp = parse_icp(f"{RULE}min = {limit!r}")

    assert parse_icp(as_toml(icp)) == icp


def test_any_text_is_written_so_that_it_reads_back():
    icp = parse_icp(RULE + r'one_of = ["a \"b\"\n[[criteria]]\\ \u007f\t😀"]')

    assert parse_icp(as_toml(icp)) == icp


@pytest.mark.parametrize(
    ("key", "positive"),
    [
        ("not_contains", "contains"),
        ("does_not_contain", "contains"),
        ("not_uses", "uses"),
        ("doesnt_use", "uses"),
    ],
)
def test_a_negated_test_is_answered_with_a_disqualifier(key, positive):
    assert advice_on(key) == f'use {positive} with kind = "disqualifier"'


@pytest.mark.parametrize(
    ("key", "opposite"),
    [
        ("min_age_days", "max_age_days"),
        ("if_present", "if_absent"),
        ("dont_look_at", "look_at"),
        ("not_min", "min"),
    ],
)
def test_a_key_of_the_opposite_meaning_is_not_suggested(key, opposite):
    assert opposite not in advice_on(key).split()


@pytest.mark.parametrize(("key", "meant"), [("oneof", "one_of"), ("maximum", "max")])
def test_a_misspelt_key_is_answered_with_the_nearest(key, meant):
    assert advice_on(key) == f"use {meant}"


@pytest.mark.parametrize("key", ["noneOf", "not_one_of", "not_in", "exclude"])
def test_a_negated_one_of_is_answered_with_none_of(key):
    assert advice_on(key) == "use none_of"
