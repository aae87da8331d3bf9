"""What is still to be asked, under each recheck policy."""

from datetime import timedelta

import pytest

from leadfleet.findings.open_questions import open_questions
from leadfleet.records.recheck import Recheck
from tests.findings.steps import ICP, TODAY, VERSION, ago, finding, findings, version_of, visit_with

ALL = ["bakes", "chain", "hiring", "shop"]
ANSWERED = {"bakes": "met", "chain": "not_met", "hiring": "met", "shop": "not_met", "size": "met"}
RUN = Recheck(as_of=TODAY)


def open_ids(found, recheck=RUN, version=VERSION):
    return [question.id for question in open_questions(version, found, recheck)]


@pytest.mark.parametrize(
    ("days", "recheck", "expected"),
    [
        (1, RUN, []),
        (8, RUN, ["hiring"]),
        (31, RUN, ALL),
        (400, Recheck(), []),
        (31, Recheck(as_of=TODAY, max_age=timedelta(days=60)), ["hiring"]),
        (3, Recheck(as_of=TODAY, read_since=ago(2)), ALL),
        (1, Recheck(as_of=TODAY, read_since=ago(2)), []),
        (1, Recheck(asked_since=TODAY), ALL),
        (0, Recheck(asked_since=TODAY), []),
    ],
    ids=[
        "young",
        "past a question's own age",
        "past the run's age",
        "the same list again",
        "a longer age, which a question's own replaces",
        "a refresh with an age",
        "a refresh that is going on",
        "a requeue",
        "a requeue that is going on",
    ],
)
def test_the_policy_opens_what_is_too_old_for_it(days, recheck, expected):
    assert open_ids(findings(days, **ANSWERED), recheck) == expected


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        ({}, ALL),
        (findings(bakes="met", size="met"), ["chain", "hiring", "shop"]),
        (findings(bakes="not_met"), ["chain", "hiring", "shop"]),
        (findings(bakes="unknown"), ["chain", "hiring", "shop"]),
        (findings(400, size="not_met"), []),
        (findings(shop="met"), []),
        (findings(31, shop="met"), ALL),
    ],
    ids=[
        "nothing known",
        "some answers",
        "the model's no",
        "an unknown is an answer",
        "ruled out by a cell",
        "ruled out by a tool",
        "ruled out by a tool too long ago",
    ],
)
def test_what_has_no_finding_is_open_unless_code_has_ruled_the_company_out(found, expected):
    assert open_ids(found) == expected


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        (version_of(f'context = "We sell ovens."\n{ICP}'), ["bakes", "chain", "hiring"]),
        (version_of(model="another"), ["bakes", "chain", "hiring"]),
        (version_of(ICP.replace("a franchise", "a chain")), ["chain"]),
        (version_of(ICP.replace('kind = "nice"', "weight = 3")), []),
    ],
    ids=["context", "model", "wording", "kind and weight"],
)
def test_a_finding_that_was_asked_otherwise_leaves_its_question_open(version, expected):
    assert open_ids(findings(**ANSWERED), version=version) == expected


def test_a_renewal_is_no_new_answer():
    renewed = finding("bakes", "met").changed(asked_at=ago(20))

    assert "bakes" in open_ids({"bakes": renewed}, Recheck(asked_since=ago(1)))


@pytest.mark.parametrize(("site", "expected"), [("crumb.example", []), ("buyer.example", ALL)])
def test_after_a_move_only_findings_about_the_new_site_will_do(site, expected):
    _, stored = visit_with(findings(**ANSWERED))

    assert open_ids(stored, Recheck(site=site)) == expected
