"""Tests where a quote may start and end, and what a field's value may say."""

import pytest

from leadfleet.config.icp_file import example_text
from leadfleet.records.page import COMMENT, MAYBE_HIDDEN, TESTIMONIAL
from leadfleet.worker.agent.checks.quotes import (
    as_evidence,
    is_on_page,
    locate,
    why_refused,
    with_its_neighbours,
)
from leadfleet.worker.page.html.extract import extract
from tests.rig import acme, note

LINES = """<p>Это небесплатный тариф для всех</p><p>Ένα μηδωρεάν πακέτο για όλους</p>
    <p>这是不免费的企业软件</p><p>クラウドサービスを提供します</p><p>무료체험을 지금 바로 시작하세요</p>
    <p>Gluten-free boxes from $49</p><p><s>Single sign-on for all</s></p><p><del>$99</del> $79 a month</p>
    <p>Over 40 million users write to jo.bloggs@acme.example or ring 0113 496 0000.</p>
    <p>Ready? <a href="/join">Start free</a> and see.</p><p><a href="tel:+441134960001">Call us</a></p>
    <p>Sadly you can't buy it online.</p><p>Offre complète 1 299 € par an</p><p>✗ Audit logs for all</p>
    <p>Desk: 0113 496 0002 24 hours a day, from 2019 to 2024.</p><p>連絡はinfo@acme.exampleまで</p>
    <div>People served 70</div><div>M+</div>
    <table><tr><td>Webhooks<td>No<td>Yes</table>"""
PAGE = extract(f"<title>Acme payroll</title>{LINES}", "https://acme.example/", "").page
FIELDS = """
[[fields]]
id = "contact"
question = "How are they reached?"

[[fields]]
id = "users"
type = "number"
question = "How many users?"
"""


@pytest.mark.parametrize(
    "quote",
    [
        "бесплатный тариф для всех",
        "δωρεάν πακέτο για όλους",
        "免费的企业软件",
        "ウドサービスを提供します",
        "체험을 지금 바로 시작하세요",
        "free boxes from $49",
        "Single sign-on for all",
        "$99",
        "$99 $79 a month",
        "Start free [→ https://acme.example/other]",
        "Webhooks | Yes",
        "Sadly you can",
        "t buy it online",
        "299 € par an",
        "Audit logs for all",
    ],
)
def test_a_quote_that_starts_inside_a_word_or_drops_a_mark_is_not_on_the_page(quote):
    assert not is_on_page(PAGE, quote)


COPIED = [
    ("небесплатный тариф для всех", None),
    ("[struck out: $99] $79 a month", None),
    ("Webhooks | No | Yes", None),
    ("Webhooks No Yes", None),
    ("Ready? Start free and see.", None),
    ("jo.bloggs@acme.example", None),
    ("Call us [→ tel:+441134960001]", None),
    ("Start free [→ https://acme.example/join] and see", "Start free and see"),
    ("- Start free: https://acme.example/join", "Start free"),
    ("Title: Acme payroll", "Acme payroll"),
]


@pytest.mark.parametrize("quote", [quote for quote, _ in COPIED])
def test_what_is_copied_as_shown_is_on_the_page(quote):
    assert is_on_page(PAGE, quote)


@pytest.mark.parametrize(("quote", "stored"), COPIED)
def test_a_quote_is_stored_in_the_pages_own_words(quote, stored):
    assert as_evidence(quote) == (stored or quote)


@pytest.mark.parametrize(
    ("name", "value", "quote", "holds"),
    [
        ("contact", "jo.bloggs@acme.example", "write to jo.bloggs@acme.example", True),
        ("contact", "sales@acme.example", "write to jo.bloggs@acme.example", False),
        ("contact", "bloggs@acme.example", "bloggs@acme.example or ring", False),
        ("contact", "Phone 0113-496-0000", "or ring 0113 496 0000", True),
        ("contact", "0113 496 0999", "or ring 0113 496 0000", False),
        ("contact", "+44 113 496 0001", "Call us [→ tel:+441134960001]", True),
        ("contact", "https://acme.example/help", "Over 40 million users", False),
        ("contact", "acme.example/contact-sales", "Over 40 million users", False),
        ("contact", "sales [at] acme.example", "Over 40 million users", False),
        ("contact", "1-800-FLOWERS", "Over 40 million users", False),
        ("contact", "13 11 14", "Over 40 million users", False),
        ("contact", "0113 496 0002", "Desk: 0113 496 0002 24 hours", True),
        ("contact", "By desk, 2019-2024", "a day, from 2019 to 2024", True),
        ("contact", "info@acme.example", "連絡はinfo@acme.exampleまで", True),
        ("users", "70", "People served 70", False),
        ("users", "40000000", "Over 40 million users", True),
        ("users", "40", "$79 a month Over 40", False),
    ],
)
def test_a_value_must_be_whole_in_its_quote(rig, name, value, quote, holds):
    site = acme()
    site.pages["/"] = site.pages["/"].replace("</main>", f"{LINES}</main>")
    rig.api.always = note({name: (value, quote)})
    fields = rig.judge(site, icp=example_text() + FIELDS).note.fields

    expected = [value] if holds else []
    assert [str(field.value) for field in fields if field.value] == expected


MARKED = PAGE.model_copy(
    update={
        "body": (
            "140",
            "Employees",
            "Offices | 12 | Vans | 30",
            f"{TESTIMONIAL} They saved us 40 million in a year.",
            f"{TESTIMONIAL} We would hire them again.",
            f"{MAYBE_HIDDEN} Book online",
            f"Latest: {COMMENT} Do you ship abroad?",
            "Title: Site manager",
            "URL: https://acme.example/jobs",
        )
    }
)


@pytest.mark.parametrize(
    ("quote", "holds"),
    [
        ("140", True),
        ("140\nEmployees", True),
        ("Offices | 12", True),
        ("Vans 30", True),
        ("40 Employees", False),
        ("Employees 140", False),
        ("Offices 30", False),
        ("1230", False),
    ],
)
def test_a_short_quote_must_be_whole_consecutive_lines_or_cells(quote, holds):
    assert is_on_page(MARKED, quote) == holds


AS_SHOWN = [
    (f"{TESTIMONIAL} They saved us", "They saved us"),
    (f"in a year.\n{TESTIMONIAL} We would hire", "in a year. We would hire"),
    ("in a year. We would hire", "in a year. We would hire"),
    (f"{MAYBE_HIDDEN} Book online", "Book online"),
    ("Book online", "Book online"),
    (f"{COMMENT} Do you ship", "Do you ship"),
    ("\\Title: Site manager", "Title: Site manager"),
    ("\\URL: https://acme.example/jobs", "URL: https://acme.example/jobs"),
    ("ship abroad?\n\\Title: Site manager", "ship abroad? Title: Site manager"),
]


@pytest.mark.parametrize(("quote", "words"), AS_SHOWN)
def test_a_quote_holds_with_or_without_annotations_and_escapes(quote, words):
    assert is_on_page(MARKED, quote)


@pytest.mark.parametrize(("quote", "words"), AS_SHOWN)
def test_annotations_and_escapes_are_not_stored(quote, words):
    assert as_evidence(quote) == words


@pytest.mark.parametrize(("quote", "words"), AS_SHOWN)
def test_a_quote_is_located_without_its_annotations_and_escapes(quote, words):
    lines = MARKED.lines()

    assert " ".join(lines[n][start:end] for n, start, end in locate(lines, quote)) == words


@pytest.mark.parametrize("quote", [TESTIMONIAL, MAYBE_HIDDEN, "maybe hidden", f"{COMMENT} Do you"])
def test_an_annotation_is_no_part_of_a_quote(quote):
    assert not is_on_page(MARKED, quote)


def test_the_neighbours_of_an_annotated_quote_are_the_pages_own_words():
    assert with_its_neighbours(MARKED, f"{TESTIMONIAL} They saved us 40") == (
        "They saved us 40 million"
    )


@pytest.mark.parametrize(
    ("quote", "reason"),
    [
        ("million users", "is too short"),
        (TESTIMONIAL, "is too short"),
        ("free boxes from $49", "inside a word"),
        ("ver 40 million users", "inside a word"),
        ("Single sign-on for all", "struck out"),
        ("$99 $79 a month", "struck out"),
        ("Over 40 million [...] ring 0113", "runs across a [...]"),
        ("We ship to Germany", "not on any page"),
        ("Germany", "not on any page"),
    ],
)
def test_a_refusal_gives_the_real_reason(quote, reason):
    assert reason in why_refused([MARKED, PAGE], quote)
