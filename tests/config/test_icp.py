"""Weights, context and fields, and the ways to get an ICP file."""

import re
from pathlib import Path

import pytest
from python_calamine import CalamineWorkbook

from leadfleet.config.field_spec import FieldSpec
from leadfleet.config.icp_file import EXAMPLES, as_toml, example, example_text, load_icp
from leadfleet.sandbox.messages import Say, call, error
from leadfleet.sandbox.templates import sales_only, self_serve
from leadfleet.worker.agent.checks.field_values import UnsupportedValue, checked_value
from tests.rig import ACME, AGENCY, NICE, PITCH, acme, billed, export, note
from tests.shell import read_csv

FIELDS = """
[[fields]]
id = "price"
type = "number"
question = "What is the lowest price?"

[[fields]]
id = "market"
type = "choice"
choices = ["Small businesses", "Enterprises"]
question = "Whom is it for?"

[[fields]]
id = "product"
question = "What is the product?"
"""
RIGHT = {
    "price": ("19", "$19 per month"),
    "market": ("small businesses", PITCH),
    "product": ("Invoicing", PITCH),
}


def exported(rig):
    export(rig.run, out := rig.folder / "out.csv")
    return read_csv(out)


RANKED = ("a.example", "b.example", "c.example", "dead.example")
WEIGHTED = example_text() + NICE + AGENCY


@pytest.fixture
def ranked(rig):
    """Finish a run of two fits, a company that is no fit and a dead domain."""
    rig.web.sites |= {
        "a.example": self_serve("A", "Rota software for retail teams.", "$9 a month"),
        "b.example": acme(),
        "c.example": sales_only("C", "Rota software for retail teams."),
    }
    rig.enqueue(*RANKED, icp=WEIGHTED, max_attempts=1)
    rig.drain()


@pytest.mark.usefixtures("ranked")
def test_weights_rank_the_fits(rig):
    assert [row["lf_score"] for row in exported(rig)] == ["100", "60", "0", ""]


@pytest.mark.usefixtures("ranked")
def test_new_weights_change_the_scores_at_no_cost(rig):
    before = rig.work_done
    rig.enqueue(*RANKED, icp=WEIGHTED.replace(NICE, NICE.replace("2", "9")))

    assert [row["lf_score"] for row in exported(rig)] == ["100", "25", "0", ""]
    assert (rig.drain().done, rig.work_done) == (3, before)


WITH_CONTEXT = 'context = "We sell {billing} tools."\n' + example_text()


def test_the_context_reaches_the_model(rig):
    rig.judge(icp=WITH_CONTEXT)

    assert "We sell {billing} tools." in rig.api.calls[0].request["system"][0]["text"]


def test_a_context_makes_a_new_version(rig):
    assert rig.judge(icp=WITH_CONTEXT).note.icp_version != example().version


def test_fields_come_back_typed_with_their_quotes(rig):
    rig.judge(None, note(RIGHT), icp=example_text() + FIELDS)
    (row,) = exported(rig)
    export(rig.run, book := rig.folder / "out.xlsx")
    header, cells = (
        CalamineWorkbook.from_path(book)
        .get_sheet_by_name("Leads", load_merged_cells=False)
        .to_python()
    )

    assert (row["lf_price"], row["lf_market"], row["lf_product"]) == (
        "19",
        "Small businesses",
        "Invoicing",
    )
    assert (row["lf_price_quote"], row["lf_price_url"]) == (
        "$19 per month",
        f"https://{ACME}/pricing",
    )
    assert cells[header.index("lf_price")] == 19
    assert len(rig.api.calls) == 1


@pytest.mark.parametrize(
    ("name", "claim"),
    [
        ("price", ("9", "$19 per month")),
        ("price", ("$19", "$19 per month")),
        ("price", ("5", "$5 per month")),
        ("market", ("Consumers", PITCH)),
        ("product", ("Payroll", "Payroll software for all.")),
        ("product", ("Invoicing", "")),
    ],
)
def test_a_field_still_unfounded_after_one_retry_is_left_empty(rig, name, claim):
    wrong = note(RIGHT | {name: claim})
    made = rig.judge(None, wrong, wrong, icp=example_text() + FIELDS).note

    assert f"{name}: " in rig.results()[-1]
    assert [field.id for field in made.fields if field.value is None] == [name]
    assert (made.segment, made.needs_review, len(rig.api.calls)) == ("fit", False, 2)


@pytest.mark.parametrize(
    ("quote", "right", "wrong"),
    [
        ("$1,299.50 a year", "1299.5", ["1", "299", "1.299", "50"]),
        ("ab 1.299,50 € im Jahr", "1299.5", ["1.299", "129950"]),
        ("1 299 kr per år", "1299", ["129"]),
        ("CHF 1’200 im Monat", "1200", ["200"]),
        ("₹1,20,000 a year", "120000", ["1.2"]),
        ("$0.005 per message", "0.005", ["5", "0"]),
        ("9,99 € pro Monat", "9.99", ["999", "9"]),
        ("over 2.5k employees worldwide", "2500", ["25", "2.5"]),
        ("$5 monthly", "5", ["5000000"]),
        ("月額１，９８０円から", "1980", ["980"]),
        ("Free forever for one user", "0", ["2"]),
        ("$120 a year", "120", ["10", "12", "0"]),
        ("40 million users", "40000000", ["40"]),
        ("über 3 Mio. Nutzer", "3000000", ["3"]),
        ("利用者40万人", "400000", ["40"]),
        ("cables of 40 m", "40", ["4"]),
        ("Gluten-free boxes from $49", "49", ["0"]),
        ("Sugar free, from $49", "49", ["0"]),
        ("Free trial, then $49", "49", ["0"]),
        ("送料無料 980円", "980", ["0"]),
        ("Try it free for 14 days, then $49", "49", ["0"]),
        ("Free 14-day trial, then $49", "49", ["0"]),
        ("Shipping is free for orders over $49", "49", ["0"]),
        ("Paraben free, from $49", "49", ["0"]),
        ("Our free Community plan", "0", []),
        ("10 000 clients", "10000", ["10", "0"]),
        ("$29 100 users", "29", ["9"]),
        ("raised $40 M", "40000000", ["40"]),
        ("40 mil clientes", "40000", ["40"]),
        ("40萬用戶", "400000", ["40"]),
        ("2 bilhões de reais", "2000000000", ["2"]),
        ("25 B2B brands", "25", ["25000000000"]),
        ("300 K-12 schools", "300", ["300000"]),
        ("10k-20k users", "10000", ["10"]),
        ("月額1万2000円", "12000", ["2000", "10000"]),
        ("Rs.499 a month", "499", ["0.499"]),
        ("only $.99 each", "0.99", ["99"]),
        ("19€99 par mois", "19.99", ["19", "99"]),
        ("Starter | Free | $49", "0", ["4"]),
        ("[struck out: $49] $29 per month", "29", ["49"]),
    ],
)
def test_a_number_must_be_the_one_in_its_quote(quote, right, wrong):
    field = FieldSpec(id="n", question="How much?", type="number")

    assert checked_value(field, right, quote) == float(right)
    for number in wrong:
        with pytest.raises(UnsupportedValue):
            checked_value(field, number, quote)


def test_a_fields_hint_leads_to_its_page(rig):
    icp = '[[criteria]]\nid = "a"\nquestion = "SaaS?"\n[[fields]]\nid = "p"\ntype = "number"\nquestion = "Cost?"\nlook_at = ["pricing"]'

    assert rig.judge(icp=icp, max_pages=2).note.fields[0].value == 19
    assert rig.paths == ["/robots.txt", "/", "/pricing"]


def test_a_criterion_named_score_keeps_its_column(rig):
    rig.judge(icp=example_text().replace('"b2b_saas"', '"score"'))
    (row,) = exported(rig)

    assert (row["lf_score"], row["lf_score_"]) == ("met", "100")


def test_a_workbook_has_the_icp_that_judged_it(rig):
    rig.judge(icp='context = "=1+1"\n' + example_text() + NICE + FIELDS)
    export(rig.run, book := rig.folder / "out.xlsx")
    lines = (
        CalamineWorkbook.from_path(book)
        .get_sheet_by_name("ICP", load_merged_cells=False)
        .to_python()
    )
    by_name = {line[0]: line[1:] for line in lines}

    assert by_name["Context"][0] == "=1+1"
    assert by_name["ICP version"][0] == rig.entry().note.icp_version
    assert by_name["teams"][:4] == ["Is it for teams?", "nice", "", 2]
    assert by_name["market"][3:] == ["Small businesses", "Enterprises"]


@pytest.mark.parametrize("name", EXAMPLES)
def test_init_offers_every_example(command, name):
    said = command("init", "--example", name)

    assert all(other in said for other in EXAMPLES)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_written_as_toml_reads_back_the_same(name):
    Path("again.toml").write_text(as_toml(example(name)))

    assert load_icp(Path("again.toml")) == example(name)


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_example_that_init_writes_judges_a_site(command, rig, name):
    command("init", "--example", name)
    assert load_icp(Path("icp.toml")) == example(name)

    entry = rig.judge(text=f"Website,Company Country,# Employees\n{ACME},US,80")
    assert entry.note.icp_version == example(name).version


def test_what_the_default_has_in_comments_works_when_uncommented():
    Path("icp.toml").write_text(re.sub(r"(?m)^# (?=\[\[|\w+ = )", "", example_text()))
    icp = load_icp(Path("icp.toml"))

    assert (len(icp.criteria), len(icp.fields), bool(icp.context)) == (7, 2, True)


def draft(**criterion):
    asked = {
        "id": "groups",
        "question": 'A "group"?\n[[criteria]]\\ \x7f😀',
        "weight": 2,
    } | criterion
    return call("write_icp", name="Mine", context="", criteria=[asked], fields=[])


def describe(command, rig, *turns):
    """Have `init` draft an ICP, with the model answering in these turns."""
    answers = iter(turns)
    rig.api.always = lambda _: next(answers)
    return command("init", "--describe", "Restaurant groups")


def test_a_draft_with_a_mistake_goes_back(command, rig):
    describe(command, rig, draft(id="Not An Id"), draft())

    assert "lower-case letters" in rig.results()[0]
    assert [criterion.id for criterion in load_icp(Path("icp.toml")).criteria] == ["groups"]


def test_the_models_text_in_a_draft_stays_text(command, rig):
    describe(command, rig, draft())
    (criterion,) = load_icp(Path("icp.toml")).criteria

    assert (criterion.question, criterion.weight) == ('A "group"? [[criteria]]\\ 😀', 2)


def test_init_tells_what_all_its_tries_at_a_draft_cost(command, rig):
    said = describe(command, rig, error(529), draft(id="Not An Id"), draft())
    told = float(re.search(r"for \$(0\.\d{4})", said)[1])

    assert 0 < told == pytest.approx(billed(rig.api) / 1e6, abs=0.0001)
    assert len(rig.api.calls) == 3


def test_no_draft_is_asked_for_over_an_existing_file(command, rig):
    Path("icp.toml").write_text(example_text())

    assert "icp.toml" in command("init", "--describe", "Again", code=2)
    assert (Path("icp.toml").read_text(), rig.api.calls) == (example_text(), [])


def test_a_draft_may_give_an_enum_in_any_case(command, rig):
    asked = {"id": "groups", "question": "A group?", "kind": "Must", "if_absent": "NOT_MET"}
    noted = {"id": "sites", "question": "How many sites?", "type": "Number"}
    rig.api.always = call("write_icp", name="Mine", context="", criteria=[asked], fields=[noted])
    command("init", "--describe", "Restaurant groups")
    icp = load_icp(Path("icp.toml"))

    assert (icp.criteria[0].kind, icp.criteria[0].if_absent) == ("must", "not_met")
    assert icp.fields[0].type == "number"


@pytest.mark.parametrize("turn", [draft(kind="nice"), Say(text="No."), error(400)])
def test_with_no_usable_draft_no_file_is_written(command, rig, turn):
    rig.api.always = turn

    assert "init" in command("init", "--describe", "Anyone", code=1)
    assert not Path("icp.toml").exists()
    assert len(rig.api.calls) <= 2
