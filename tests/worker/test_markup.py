"""Every entry of markup.toml does what its example says."""

import re

import pytest
from selectolax.lexbor import LexborHTMLParser

from leadfleet.config import markup
from leadfleet.config.data_files import read_table
from leadfleet.records.codes import Reason
from leadfleet.worker.page import volatile_text
from leadfleet.worker.page.detect import obstacles
from leadfleet.worker.page.detect.prices import has_price
from tests.worker.test_visible_text import read, text

TABLE = read_table("markup.toml")


def entries_of(section):
    return [entry for entries in TABLE[section].values() for entry in entries.items()]


@pytest.mark.parametrize(("expression", "example"), entries_of("patterns"))
def test_a_pattern_finds_its_example(expression, example):
    assert re.search(expression, example, re.IGNORECASE)


@pytest.mark.parametrize(("selector", "html"), entries_of("selectors"))
def test_a_selector_matches_its_example(selector, html):
    assert LexborHTMLParser(html).css_first(selector)


@pytest.mark.parametrize("kind", ["collapsed", "invisible", "off_screen"])
def test_a_hiding_class_hides_text(kind):
    names = set(markup.words(f"{kind}_classes")) - {"dropdown-menu"}  # a click opens that one

    assert [name for name in names if text(f'<p class="{name}">Peru')] == []


@pytest.mark.parametrize("name", markup.words("struck_classes"))
def test_a_striking_class_strikes_text_out(name):
    assert text(f'<p class="{name}">$49') == "[struck out: $49]"


@pytest.mark.parametrize("likelihood", ["", "likely_", "possible_"])
def test_a_counter_attribute_gives_the_final_value(likelihood):
    names = markup.words(f"{likelihood}counter_attributes")

    assert {text(f'<b class="counter" {name}="140">0</b>') for name in names} == {"140"}


@pytest.mark.parametrize("name", markup.words("json_ld_facts"))
def test_a_json_ld_fact_is_kept(name):
    html = f'<script type="application/ld+json">{{"@type": "Store", "{name}": "x"}}</script>'

    assert read(html).structured == (f"Store - {name}: x",)


@pytest.mark.parametrize("name", markup.words("json_ld_labelled_parts"))
def test_a_labelled_part_of_a_json_ld_fact_keeps_its_name(name):
    data = f'{{"@type": "Store", "hoursAvailable": {{"{name}": "9"}}}}'
    html = f'<script type="application/ld+json">{data}</script>'

    assert read(html).structured == (f"Store - hoursAvailable: {name} 9",)


@pytest.mark.parametrize(
    "currency", markup.words("currency_signs") + markup.words("currency_codes")
)
def test_a_currency_makes_a_price_on_either_side_of_a_number(currency):
    assert has_price(f"{currency} 19")
    assert has_price(f"19 {currency}")


@pytest.mark.parametrize("host", markup.words("parking_hosts"))
def test_a_redirect_to_a_parking_host_means_parked(host):
    assert obstacles.redirect_failure_reason(host) is Reason.PARKED


@pytest.mark.parametrize("host", markup.words("challenge_hosts"))
def test_a_redirect_to_a_challenge_host_means_blocked(host):
    assert obstacles.redirect_failure_reason(host) is Reason.BLOCKED


@pytest.mark.parametrize("example", TABLE["patterns"]["relative_date"].values())
def test_every_kind_of_relative_date_is_masked(example):
    assert volatile_text.mask_volatile(example) == "#"


@pytest.mark.parametrize("line", ["We serve 12 markets", "3 decades on", "Hiring 2 junior bakers"])
def test_a_word_that_starts_like_a_month_is_no_date(line):
    assert volatile_text.mask_volatile(line) == line


@pytest.mark.parametrize("example", TABLE["patterns"]["token"].values())
def test_every_kind_of_token_is_masked(example):
    assert volatile_text.mask_volatile(example).endswith("#")
