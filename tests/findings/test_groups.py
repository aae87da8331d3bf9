"""Groups: criteria that are met if any one of their members is."""

import pytest

from leadfleet.config.icp_file import as_toml, parse_icp
from leadfleet.errors import BadInput
from leadfleet.findings.derive_note import make_note
from leadfleet.findings.identity import share_a_question
from leadfleet.findings.open_questions import open_questions
from leadfleet.records.finding import NoteInputs
from leadfleet.records.recheck import Recheck
from tests.findings.steps import finding, version_of
from tests.rig import ACME, PITCH, asked, note

ICP = """
[[criteria]]
id = "signal"
any_of = ["raised", "hiring"]

[[criteria]]
id = "hiring"
question = "Is it hiring?"

[[criteria]]
id = "raised"
kind = "nice"
column = "Raised"
min = 1

[[criteria]]
id = "taken"
kind = "disqualifier"
any_of = ["rival", "agency"]

[[criteria]]
id = "rival"
any_of = ["shopify", "customer"]

[[criteria]]
id = "shopify"
uses = ["Shopify"]

[[criteria]]
id = "customer"
column = "Customer"
one_of = ["Yes"]

[[criteria]]
id = "agency"
question = "Is it an agency?"
"""
VERSION = version_of(ICP)


def found(**verdicts):
    return {name: finding(name, verdict, version=VERSION) for name, verdict in verdicts.items()}


def note_of(findings):
    return make_note("crumb.example", VERSION, "ours", NoteInputs(findings))


def still_open(findings):
    return [question.id for question in open_questions(VERSION, findings, Recheck())]


@pytest.mark.parametrize(
    ("verdicts", "segment", "score"),
    [
        ({"hiring": "met", "raised": "not_met"}, "fit", 50),
        ({"hiring": "not_met", "raised": "met"}, "fit", 100),
        ({"hiring": "unknown", "raised": "not_met"}, "unknown", 0),
        ({"hiring": "not_met", "raised": "not_met"}, "not_fit", 0),
        ({"hiring": "met", "agency": "met"}, "not_fit", 50),
        ({"hiring": "met", "shopify": "met"}, "not_fit", 50),
    ],
)
def test_members_count_through_their_group_and_a_nice_one_scores_too(verdicts, segment, score):
    derived = note_of(found(**verdicts))

    assert (derived.segment, VERSION.icp.score(derived.verdicts)) == (segment, score)


def test_a_group_is_worded_by_its_members_at_any_depth():
    (taken,) = (criterion for criterion in parse_icp(ICP).criteria if criterion.id == "taken")

    assert taken.wording.startswith('Any of “Does its site use Shopify?”, “"Customer" is')


def test_a_group_shows_the_evidence_of_the_member_that_meets_it():
    proof = {"quote": "We are hiring.", "url": "https://crumb.example/jobs"}
    findings = found(raised="not_met") | {
        "hiring": finding("hiring", "met", version=VERSION, **proof)
    }
    group = note_of(findings).evidence[0]

    assert (group.id, group.why) == ("signal", "“Is it hiring?” is met.")
    assert (group.quote, group.url, group.source) == (*proof.values(), "model")


@pytest.mark.parametrize(("raised", "reason"), [("not_met", "unverified"), ("met", None)])
def test_a_doubt_on_a_member_matters_only_while_its_group_is_open(raised, reason):
    doubted = finding("hiring", "unknown", version=VERSION, doubt="unverified")

    assert note_of(found(raised=raised) | {"hiring": doubted}).reason == reason


def test_a_member_of_a_disqualifier_that_is_claimed_without_a_quote_keeps_a_fit_back():
    claimed = finding("agency", "unknown", version=VERSION, claimed_met=True)

    assert note_of(found(hiring="met") | {"agency": claimed}).segment == "unknown"


@pytest.mark.parametrize(
    ("verdicts", "questions"),
    [
        ({"raised": "not_met"}, ["hiring", "shopify", "agency"]),
        ({"raised": "met"}, ["shopify", "agency"]),
        ({"customer": "met"}, []),
        ({"shopify": "met"}, []),
    ],
)
def test_nothing_is_asked_that_a_group_has_made_needless(verdicts, questions):
    assert still_open(found(**verdicts)) == questions


def test_the_model_is_told_what_hangs_on_a_member():
    kinds = [criterion.kind for criterion in VERSION.icp.only({"hiring", "agency"}).criteria]

    assert kinds == ["member", "disqualifier"]


def test_groups_survive_a_file():
    assert parse_icp(as_toml(VERSION.icp)) == VERSION.icp


def test_two_icps_have_no_question_in_common_for_the_ids_in_a_group():
    other = ICP.replace("Is it", "Was it")

    assert not share_a_question(VERSION.icp, parse_icp(other))


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ('"raised", "hiring"', '"raised", "hirign"', "names hirign, .*; use hiring"),
        ('"shopify", "customer"', '"shopify", "customer", "taken"', "its own member"),
        ('"raised", "hiring"', '"signal"', "signal has signal"),
        ('id = "hiring"', 'id = "hiring"\nkind = "must"', "hiring is a must-have"),
        ('id = "signal"', 'id = "signal"\nkind = "member"', "a member of no group"),
        ('id = "signal"', 'id = "signal"\nquestion = "Is it?"', "keep only id, any_of"),
        ('id = "signal"', 'id = "signal"\nkind = "nice"', "add a must-have"),
    ],
)
def test_a_mistake_in_a_group_is_named_with_its_fix(old, new, says):
    with pytest.raises(BadInput, match=says):
        parse_icp(ICP.replace(old, new))


SIGNAL = ICP[: ICP.index('[[criteria]]\nid = "taken"')]


def test_the_model_is_paid_only_where_the_list_leaves_a_group_open(rig):
    nothing = dict.fromkeys(("b2b_saas", "self_serve", "public_pricing"))
    text = f"Website,Raised\n{ACME},0\nfunded.example,5"
    entry = rig.judge(None, note(**nothing, hiring=("met", PITCH)), text=text, icp=SIGNAL)

    assert [asked(call) for call in rig.api.calls] == [["hiring"]]
    assert (entry.segment, rig.entry("funded.example").segment) == ("fit", "fit")


def test_inspect_counts_what_a_group_of_rules_excludes(rig, command):
    icp = SIGNAL.replace('question = "Is it hiring?"', 'column = "Jobs"\nmin = 1')
    rig.enqueue(text="Website,Raised,Jobs\na.example,0,0\nb.example,0,2\nc.example,0,", icp=icp)
    said = command("inspect", "leads.csv", "--icp", "icp.toml")

    assert 'signal (Any of “"Jobs" is at least 1”, ' in said
    assert "excludes 1; 1 not settled by the list" in said
    assert 'hiring ("Jobs" is at least 1): met by 1' in said
