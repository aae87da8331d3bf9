"""Tests that the page shows labels and Unicode names, and not ids and punycode."""

import pytest

from leadfleet.config.price_lookup import list_price
from leadfleet.config.settings import Settings
from leadfleet.errors import BadInput
from leadfleet.producer.requeue import domain_of
from leadfleet.web.labels import labelled_cause, labelled_list
from leadfleet.web.words import MODELS, for_page


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("Decide xn--bcher-kva.example again.", "Decide bücher.example again."),
        ("https://www.xn--e1afmkfd.xn--p1ai/a, b.example", "https://www.пример.рф/a, b.example"),
        ("xn--0.example is no name", "xn--0.example is no name"),
        ("https://shop-xn--bcher-kva.example", "https://shop-xn--bcher-kva.example"),
    ],
)
def test_a_message_spells_domains_as_people_do(stored, shown):
    assert for_page((stored,)) == shown


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ('agency: not_met -> met (model) "A "studio""', 'An agency? No → Yes. “A "studio"”'),
        ("agency: unknown (column)", "An agency? Not clear."),
        ("agency: removed", "No longer asked: An agency?"),
        ("of_another_run: removed", "No longer asked: of another run"),
        ("Some other cause", "Some other cause"),
    ],
)
def test_a_cause_is_shown_in_words(stored, shown):
    assert labelled_cause(stored, {"agency": "An agency?"}) == shown


@pytest.mark.parametrize(
    ("typed", "why"), [("facebook.com/x", ", since many companies share that site"), ("a b", "")]
)
def test_a_website_is_refused_in_words(typed, why):
    with pytest.raises(BadInput) as refusal:
        domain_of(typed)

    assert f"is not a company's domain{why}. Give" in for_page(refusal.value.message)


def test_an_unknown_model_is_refused_with_no_advice_for_a_terminal():
    with pytest.raises(BadInput) as refusal:
        list_price("haiku")

    assert for_page(refusal.value.message).endswith("Check its name.")


def test_the_suggested_models_start_with_the_default_and_cost_what_is_said():
    default, dearer = MODELS

    assert default == Settings().model
    assert list_price(dearer).tiers[0].input == 20 * list_price(default).tiers[0].input


@pytest.mark.parametrize(
    ("name", "shown"), [("hubspot:Q1: hot", "“Q1: hot” in HubSpot"), ("q1.csv", "q1.csv")]
)
def test_a_crms_list_is_named_in_words(name, shown):
    assert labelled_list(name) == shown
