"""Every entry of markup.toml does what its example says."""

import re

import pytest

from leadfleet.config import markup
from leadfleet.config.data_files import read_table
from tests.worker.test_visible_text import read, text

ENTRIES = [
    entry for entries in read_table("markup.toml")["patterns"].values() for entry in entries.items()
]


@pytest.mark.parametrize(("expression", "example"), ENTRIES)
def test_a_pattern_finds_its_example(expression, example):
    assert re.search(expression, example, re.IGNORECASE)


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
