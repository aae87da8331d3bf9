"""The ICP form keeps all that an ICP file can say."""

import pytest
from selectolax.lexbor import LexborHTMLParser
from starlette.datastructures import FormData

from leadfleet.config.icp_file import parse_icp
from leadfleet.web.icp_form import IcpForm
from tests.web.test_review import get

ICP = """
[[criteria]]
id = "where"
column = "Country"
none_of = ["DACH", "Korea, Republic of"]

[[criteria]]
id = "signal"
any_of = ["raised", "hiring"]
weight = 1.125

[[criteria]]
id = "raised"
kind = "nice"
column = "Raised"
within_days = 365

[[criteria]]
id = "hiring"
question = "Is it hiring?"

[tiers]
"Call, today" = 80
"Tier 2" = 0
"""


def submitted(html):
    """Return what a browser sends for the editor's inputs."""
    sent = []
    for node in LexborHTMLParser(html).css("input[name], select[name], textarea[name]"):
        given = node.attributes
        if node.tag == "select":
            option = node.css_first("option[selected]") or node.css_first("option")
            sent.append((given["name"], option.attributes["value"]))
        elif node.tag == "textarea":
            sent.append((given["name"], node.text()))
        elif given.get("type") != "checkbox" or "checked" in given:
            sent.append((given["name"], given.get("value") or ""))
    return FormData(sent)


def test_the_form_gives_back_the_icp_that_it_shows(rig, review):
    rig.enqueue(text="Website,Country,Raised\na.example,DE,", icp=ICP)
    form = IcpForm.read(submitted(get(f"{review(rig.run)}/icp").data.decode()))

    assert form.icp() == parse_icp(ICP)


def test_a_group_keeps_its_members_when_another_card_is_removed():
    icp = IcpForm.of(parse_icp(ICP)).edited("remove 0").icp()

    assert icp.criteria[0].any_of == ("hiring", "raised")


def test_a_removed_member_leaves_its_group():
    icp = IcpForm.of(parse_icp(ICP)).edited("remove 2").icp()

    assert icp.criteria[1].any_of == ("hiring",)


def rule(**inputs):
    given = {"sort": "rule", "column": "Staff", "test": "range"} | inputs
    return IcpForm.read(FormData({f"0.{name}": text for name, text in given.items()}))


@pytest.mark.parametrize(
    ("typed", "number"),
    [("1.000", 1000), ("1,000", 1000), ("1.234.567", 1234567), ("1.5", 1.5), ("0.125", 0.125)],
)
def test_a_number_is_read_as_in_a_cell(typed, number):
    assert rule(min=typed).icp().criteria[0].min == number


def test_a_number_that_can_be_read_in_two_ways_is_refused():
    form = rule(min="1.125")

    assert form.icp() is None
    assert form.cards[0].problems == ["1.125 can be read in two ways. Write 1125 or 1.1250."]


def test_the_hidden_inputs_of_another_test_are_ignored():
    (criterion,) = rule(test="within_days", within_days="30", min="5", values="a").icp().criteria

    assert criterion.test == "is within the last 30 days"


@pytest.mark.parametrize("tiers", ["A", "A = 80, A = 50", "A = 180", "A = 80 B = 0"])
def test_tiers_that_cannot_be_used_are_refused(tiers):
    form = rule(min="5")
    form.tiers = tiers

    assert form.icp() is None
    assert "tier" in form.problems[0]


def form_with_facts(*types, context=""):
    inputs = {"context": context, "0.sort": "question", "0.question": "Does it sell tools?"}
    for number, kind in enumerate(types, 1):
        inputs |= {f"{number}.sort": "fact", f"{number}.type": kind}
    return IcpForm.read(FormData(inputs))


def test_a_contact_field_needs_no_question_and_is_named_by_its_type():
    icp = form_with_facts("phone", "email", "social", "opener", context="We sell steel.").icp()

    assert [field.id for field in icp.fields] == ["phone", "email", "social", "opener"]


def test_an_opener_with_no_context_says_what_to_fill_in():
    form = form_with_facts("opener")

    assert form.icp() is None
    assert "needs to know what you sell" in form.problems[0]


@pytest.mark.parametrize(
    ("typed", "values"),
    [("DACH; UK", ("DACH", "UK")), ('"Road; rail", sea;air', ("Road; rail", "sea", "air"))],
)
def test_a_semicolon_separates_values_unless_it_is_in_quotes(typed, values):
    icp = rule(test="one_of", values=typed).icp()

    assert set(icp.criteria[0].values) == set(values)
    assert IcpForm.of(icp).icp() == icp


def test_a_semicolon_separates_tiers():
    form = rule(min="5")
    form.tiers = "A = 80; B = 0"

    assert dict(form.icp().tiers) == {"A": 80, "B": 0}


@pytest.mark.parametrize(
    ("place", "kind", "advice"),
    [(3, "must", "Set its kind to “Counts only in a group”"), (0, "member", "No group has this")],
)
def test_a_kind_that_disagrees_with_the_groups_is_marked_on_its_card(place, kind, advice):
    form = IcpForm.of(parse_icp(ICP))
    form.cards[place].texts["kind"] = kind

    assert form.icp() is None
    assert advice in form.cards[place].problems[0]


def test_an_amount_with_a_unit_is_refused_with_the_reason():
    form = rule(min="$1M")

    assert form.icp() is None
    assert "no unit or letters" in form.cards[0].problems[0]


def test_only_an_item_that_needs_quotes_is_shown_in_them():
    assert IcpForm.of(parse_icp(ICP)).tiers == '"Call, today = 80", Tier 2 = 0'
