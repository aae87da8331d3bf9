"""The note that findings come to."""

import pytest

from leadfleet.findings.derive_note import make_note
from leadfleet.records.codes import Failure
from leadfleet.records.finding import Advice, NoteInputs, Writeup
from tests.findings.steps import VERSION, ago, finding, findings, visit_with

PASSING = {"bakes": "met", "chain": "not_met", "hiring": "met", "shop": "not_met", "size": "met"}


def note_of(found, icp_id="ours", **inputs):
    return make_note("crumb.example", VERSION, icp_id, NoteInputs(found, **inputs))


def advised(verdicts, segment, *, icp_id="ours", wordings=()):
    advice = Advice(text="Offer ovens.", segment=segment, icp_id=icp_id, wordings=wordings)
    writeup = Writeup(model="m", summary="A bakery.", advice=advice)
    return note_of(visit_with(findings(**verdicts), writeup=writeup)[1])


@pytest.mark.parametrize(
    ("changes", "segment"),
    [
        ({}, "fit"),
        ({"hiring": "not_met"}, "fit"),
        ({"chain": "unknown"}, "fit"),
        ({"bakes": "unknown"}, "unknown"),
        ({"size": "unknown"}, "unknown"),
        ({"bakes": "not_met"}, "not_fit"),
        ({"chain": "met"}, "not_fit"),
        ({"shop": "met", "bakes": "unknown"}, "not_fit"),
    ],
)
def test_the_segment_follows_from_the_verdicts(changes, segment):
    assert note_of(findings(**PASSING | changes)).segment == segment


def test_a_must_have_with_no_finding_is_unknown():
    assert note_of(findings(size="met")).segment == "unknown"


@pytest.mark.parametrize(
    ("name", "doubt", "reason"),
    [
        ("bakes", {"doubt": "unverified"}, "unverified"),
        ("bakes", {"doubt": "partial", "doubt_is_slight": True}, "partial"),
        ("hiring", {"doubt": "partial", "doubt_is_slight": True}, None),
        ("hiring", {"doubt": "stalled"}, "stalled"),
    ],
)
def test_a_doubt_that_matters_is_the_reason(name, doubt, reason):
    found = findings(**PASSING) | {name: finding(name, "unknown", **doubt)}

    assert note_of(found).reason == reason


def test_a_rule_that_excludes_the_company_explains_the_unasked_questions():
    note = note_of(findings(size="not_met"))

    assert (note.segment, note.needs_review) == ("not_fit", False)
    assert "size rules the company out" in note.evidence[0].why


def test_a_disqualifier_that_a_failure_left_unasked_needs_review():
    found = findings(bakes="met", hiring="met", shop="not_met", size="met")

    assert note_of(found, has_failed=True).needs_review


def test_a_site_with_nothing_to_judge_is_unknown_as_of_its_visit():
    visit, _ = visit_with({}, days=3, error=Failure(reason="parked", detail="For sale."))

    note = note_of(findings(size="met"), unreadable=visit)

    assert (note.segment, note.reason, note.checked_at) == ("unknown", "parked", ago(3))


def test_the_note_is_dated_by_its_oldest_page_even_if_a_cell_is_older():
    found = findings(9, bakes="met") | findings(2, hiring="met") | findings(40, size="met")

    assert note_of(found).checked_at == ago(9)


def test_a_finding_appears_under_the_id_that_this_icp_gives_it():
    theirs = finding("bakes", "met").changed(id="own_bread")

    assert note_of({"bakes": theirs}).evidence[0].id == "bakes"


@pytest.mark.parametrize(
    ("changes", "written_for", "next_action"),
    [
        ({}, "fit", "Offer ovens."),
        ({"size": "not_met"}, "fit", "Skip it."),
        ({"bakes": "unknown"}, "not_fit", "Look at the site yourself."),
    ],
)
def test_advice_holds_only_for_the_segment_that_it_was_written_for(
    changes, written_for, next_action
):
    assert advised(PASSING | changes, written_for).next_action == next_action


@pytest.mark.parametrize(
    ("wordings", "next_action"),
    [
        ((VERSION.question_keys["bakes"].wording,), "Offer ovens."),
        ((VERSION.question_keys["bakes"].wording, "another"), "Reach out."),
    ],
)
def test_another_icps_advice_holds_only_if_it_asked_nothing_else(wordings, next_action):
    assert advised(PASSING, "fit", icp_id="theirs", wordings=wordings).next_action == next_action
