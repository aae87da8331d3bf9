"""Tests that the page shows labels and Unicode names, and not ids and punycode."""

import pytest

from leadfleet.web.labels import labelled_cause
from leadfleet.web.words import for_page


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
