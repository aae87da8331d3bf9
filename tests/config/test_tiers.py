"""Tiers sort the fits by their score, and cost nothing to change."""

import pytest

from leadfleet.config.icp import Icp
from leadfleet.config.icp_file import as_toml, example, example_text, parse_icp
from leadfleet.errors import BadInput
from leadfleet.records.codes import Segment

PLAIN = example_text()


def with_tiers(lines):
    return parse_icp(f"{PLAIN}\n[tiers]\n{lines}")


@pytest.mark.parametrize(
    ("segment", "score", "tier"),
    [
        (Segment.FIT, 100, "A"),
        (Segment.FIT, 80, "A"),
        (Segment.FIT, 79, "B"),
        (Segment.FIT, 49, ""),
        (Segment.UNKNOWN, 90, ""),
        (Segment.NOT_FIT, 0, ""),
        (None, None, ""),
    ],
)
def test_a_fit_gets_the_highest_tier_that_its_score_reaches(segment, score, tier):
    assert with_tiers("B = 50\nA = 80").tier(score, segment) == tier


def test_a_fit_with_no_score_gets_the_tier_that_starts_at_zero():
    assert with_tiers("A = 80\nB = 0").tier(None, Segment.FIT) == "B"


def test_tiers_make_no_new_version():
    tiered = with_tiers("A = 80")
    assert (tiered.version, tiered.fingerprint) == (example().version, example().fingerprint)
    assert tiered.digest != example().digest


def test_an_icp_without_tiers_is_stored_without_the_key():
    assert "tiers" not in example().model_dump_json()


def test_tiers_survive_a_file_and_the_ledger():
    tiered = with_tiers('"Call today" = 80\nB = 0')
    assert parse_icp(as_toml(tiered)) == tiered
    assert Icp.model_validate_json(tiered.model_dump_json()) == tiered


@pytest.mark.parametrize(
    ("lines", "fix"),
    [
        ("A = 101", "from 0 to 100"),
        ("A = 0.8", "from 0 to 100"),
        ('A = "80"', "from 0 to 100"),
        ("A = true", "from 0 to 100"),
        ("A = 80\nB = 80", "the same lowest score"),
        ("A = 80\na = 60", "the same name"),
        ('"" = 80', "a name"),
    ],
)
def test_a_mistake_in_the_tiers_is_explained(lines, fix):
    with pytest.raises(BadInput, match=f"tiers: .*{fix}"):
        with_tiers(lines)
