"""Which amounts, and which words of other languages, an opener may use."""

import pytest

from leadfleet.worker.agent.checks.opener import problem_with


@pytest.mark.parametrize(
    ("sentence", "refused"),
    [
        ("We could cut the tyre costs of your 40 lorries by 12 percent.", ""),
        ("We could cut the tyre costs of your lorries by 40%.", "40%"),
        ("We could save your lorries thousands.", "thousands"),
        ("We could halve the costs of your lorries.", "halve"),
    ],
)
def test_an_amount_must_be_the_one_that_its_source_gives(sentence, refused):
    problem = problem_with(sentence, "We run 40 lorries.", "We cut tyre costs by 12%.")
    assert problem == (
        refused and f'Neither the quote nor the context has "{refused}". Leave it out.'
    )


@pytest.mark.parametrize(
    ("sentence", "quote"),
    [
        ("Für Ihre 40 Kühlfahrzeuge haben wir Reifen.", "Wir fahren mit 40 Kühlfahrzeugen."),
        ("Avec vos 40 camions, nos pneus durent plus longtemps.", "Nous avons 40 camions."),
    ],
)
def test_a_first_word_or_an_inflection_is_not_an_invented_name(sentence, quote):
    assert problem_with(sentence, quote, "Wir verkaufen Reifen.") == ""


@pytest.mark.parametrize(
    ("sentence", "holds"),
    [
        ("Mark, I saw that you run 40 lorries.", False),
        ("Will, I saw that you run 40 lorries.", False),
        ("Lorries, I saw, are what you run.", False),
        ("Shell uses our tyres on its lorries.", False),
        ("Apple's lorries use our tyres.", False),
        ("Hi, I saw that you run 40 lorries.", True),
        ("Since you run 40 lorries, we could cut your tyre costs.", True),
        ("You're running 40 lorries, and we cut tyre costs.", True),
        ("Tyre costs add up with 40 lorries.", True),
    ],
)
def test_a_first_word_that_may_be_a_name_is_sent_back(sentence, holds):
    assert (problem_with(sentence, "We run 40 lorries.", "We cut tyre costs.") == "") is holds
