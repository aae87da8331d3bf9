"""Tests the facts that a page holds outside its plain text: counters, contact links and JSON-LD."""

import json

import pytest

from tests.worker.test_visible_text import read, text

SCRAMBLED = '<a href="/cdn-cgi/l/email-protection#016041622f686e">Write</a>'
ANN = {"@type": "Person", "name": "Ann Lee"}


@pytest.mark.parametrize(
    ("html", "seen"),
    [
        ('<b data-to-value="140">0</b> staff', "140 staff"),
        ('<b data-target="140">0+</b>', "140+"),
        ('<b data-purecounter-end="140"></b> staff', "140 staff"),
        ('<b data-from="100" data-to="140">100</b>', "140"),
        ('<p data-count="140"><b>0</b> staff', "140 staff"),
        ('<p class="counter"><b data-count="140"></b>+', "140+"),
        ('<b class="counter">0</b> staff', "(number not shown) staff"),
        ('<b class="counter" data-count="0">0</b> accidents', "0 accidents"),
        ('<b data-count="140">12</b>', "12"),
        ('<b data-target="#more">0</b>', "0"),
        ('<b data-target="29">$0</b>', "$0"),
        ('<b data-target="2"></b>', ""),
        ('<b class="cart-counter">0</b>', "0"),
    ],
)
def test_a_counter_reads_as_its_final_value(html, seen):
    assert text(html) == seen


@pytest.mark.parametrize(
    ("href", "seen"),
    [
        ("tel:+441134960000", ("+441134960000 [→ tel:+441134960000]",)),
        ("mailto:a@c.io", ("a@c.io [→ mailto:a@c.io]",)),
        ("mailto:?subject=Look", ()),
    ],
)
def test_a_contact_link_that_is_only_an_icon_shows_its_address(href, seen):
    assert read(f'<footer><a href="{href}"><i class="fa"></i></a></footer>').chrome == seen


def test_a_scrambled_link_shows_its_address():
    assert text(SCRAMBLED) == "Write [→ mailto:a@c.io]"


def test_a_scrambled_link_is_no_link_to_a_page():
    assert read(f"{SCRAMBLED}<p hidden>{SCRAMBLED}</p>").links == ()


@pytest.mark.parametrize(
    ("data", "seen"),
    [
        ({"founder": [ANN, "Bo Li"]}, ["Store - founder: Ann Lee, Bo Li"]),
        (
            {"address": {"streetAddress": "1 Mill Lane", "addressCountry": {"name": "UK"}}},
            ["Store - address: 1 Mill Lane UK"],
        ),
        (
            {"openingHoursSpecification": {"dayOfWeek": "https://schema.org/Monday", "opens": "9"}},
            ["Store - openingHoursSpecification: Monday opens 9"],
        ),
        (
            {"contactPoint": [{"@type": "ContactPoint", "telephone": "0113"}]},
            ["ContactPoint - telephone: 0113"],
        ),
        (
            {"@graph": [{"@type": "Store", "founder": {"@id": "#a"}}, {"@id": "#a", **ANN}]},
            ["Store - founder: Ann Lee"],
        ),
        ({"review": {"author": {"name": "Ann Lee"}}}, []),
        ({"@type": "Article", "author": {"@type": "Organization", "name": "Press"}}, []),
    ],
)
def test_json_ld_gives_only_the_companys_own_facts(data, seen):
    script = json.dumps({"@type": "Store", **data})

    assert list(read(f'<script type="application/ld+json">{script}</script>').structured) == seen
