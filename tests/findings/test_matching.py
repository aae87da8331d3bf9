"""Which finding answers a question, and what a company's record keeps."""

import pytest

from leadfleet.findings.company import Company, current_visits
from leadfleet.findings.matching import is_better, matching, stand_ins
from leadfleet.records.codes import Failure
from tests.findings.steps import ICP, VERSION, finding, findings, version_of, visit_with

BLOCKED = Failure(reason="blocked", detail="403")


@pytest.mark.parametrize(
    ("winner", "loser"),
    [
        (finding("bakes", "not_met", days=1), finding("bakes", "met", days=2)),
        (finding("bakes", "met", days=2), finding("bakes", "met", days=3, answered=0)),
        (finding("bakes", "met", days=2, answered=1), finding("bakes", "met", days=2)),
        (finding("bakes", "met", days=9), finding("bakes", "unknown", doubt="stalled")),
        (finding("bakes", "unknown"), finding("bakes", "met", days=9)),
        (finding("shop", "unknown", doubt="partial"), finding("shop", "met", days=9)),
    ],
    ids=[
        "read later",
        "read later, though answered sooner",
        "the same pages, answered later",
        "an answer against none",
        "a later unknown",
        "a tool that has gone",
    ],
)
def test_of_two_findings_one_is_the_better(winner, loser):
    assert (is_better(winner, loser), is_better(loser, winner)) == (True, False)


def test_a_finding_answers_the_same_question_under_any_id():
    renamed = version_of(ICP.replace('"bakes"', '"own_bread"'))

    assert list(matching(renamed, [finding("bakes", "met")])) == ["own_bread"]


@pytest.mark.parametrize("choose", [matching, stand_ins])
def test_a_finding_never_answers_other_words_under_its_id(choose):
    software = version_of(ICP.replace("Does it bake its own bread?", "Does it sell software?"))

    assert choose(software, [finding("bakes", "met")]) == {}


def test_under_another_context_a_finding_is_only_a_stand_in():
    version, found = version_of(f'context = "We sell ovens."\n{ICP}'), [finding("bakes", "met")]

    assert (list(matching(version, found)), list(stand_ins(version, found))) == ([], ["bakes"])


def test_a_visit_is_current_while_it_has_the_best_finding_for_any_question():
    first, _ = visit_with(findings(9, bakes="met", hiring="met"))
    second, _ = visit_with(findings(5, hiring="met"))
    third, _ = visit_with(findings(1, hiring="not_met"))

    assert current_visits([first, second, third]) == {first.id, third.id}


def test_a_second_opinion_is_not_shared():
    visit, _ = visit_with({"bakes": finding("bakes", "met", second_model="larger")})

    assert matching(VERSION, Company([visit]).findings) == {}


@pytest.mark.parametrize(("read_days_ago", "stands"), [(5, True), (1, False)])
def test_the_last_error_stands_until_a_page_has_been_read_since(read_days_ago, stands):
    failed, _ = visit_with({}, days=3, error=BLOCKED)
    read, _ = visit_with(findings(read_days_ago, bakes="met"))

    assert (Company([failed, read]).last_error is failed) == stands
