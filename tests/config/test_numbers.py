"""The examples in numbers.toml."""

import tomllib
from importlib.resources import files

import pytest

from leadfleet.lists.rules.quantities import band_of
from leadfleet.worker.agent.checks.numbers import numbers_in

DATA = tomllib.loads((files("leadfleet.config") / "numbers.toml").read_text(encoding="utf-8"))
ENTRIES = [*DATA["patterns"].values(), *DATA["languages"].values()]


@pytest.mark.parametrize(
    ("text", "numbers"), [example for entry in ENTRIES for example in entry["examples"].items()]
)
def test_an_example_states_exactly_its_numbers(text, numbers):
    assert set(numbers_in(text)) == set(numbers)


@pytest.mark.parametrize(("power", "words"), DATA["scales"].items())
def test_a_scale_word_multiplies_the_digits_before_it(power, words):
    for word in words.split():
        assert set(numbers_in(f"$7 {word}")) == {7 * 10 ** int(power)}, word


def test_a_language_has_no_key_that_code_would_ignore():
    for keys in DATA["languages"].values():
        assert keys.keys() <= {"examples", *DATA["defaults"]}


@pytest.mark.parametrize(("power", "words"), DATA["scales"].items())
def test_a_scale_word_means_the_same_in_a_cell(power, words):
    scale = 10 ** int(power)
    for word in set(words.split()) - DATA["scales_in_cells"].keys():
        assert band_of(f"7 {word}") == (7 * scale, 7 * scale), word
        assert band_of(f"3-7 {word}") == (3 * scale, 7 * scale), word
        assert band_of(f"3 {word} - 7 {word}") == (3 * scale, 7 * scale), word


@pytest.mark.parametrize(("word", "power"), DATA["scales_in_cells"].items())
def test_a_scale_word_of_cells_does_not_reach_quotes(word, power):
    assert band_of(f"7 {word}") == (7 * 10**power, 7 * 10**power)
    assert 7 * 10**power not in numbers_in(f"7 {word}")
