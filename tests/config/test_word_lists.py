"""The entries of the files of word lists, such as hosts.toml."""

import pytest

from leadfleet.config.data_files import read_table
from leadfleet.config.word_lists import CELLS, COMPANY_NAMES, HEADINGS, HOSTS
from leadfleet.lists.rules.column import RULE_HEADINGS

ENTRIES = [
    pytest.param(lists, name, entry, id=f"{lists.file_name}:{name}")
    for lists in (HOSTS, HEADINGS, CELLS, COMPANY_NAMES, RULE_HEADINGS)
    for name, entry in read_table(lists.file_name).items()
]


@pytest.mark.parametrize(("lists", "name", "entry"), ENTRIES)
def test_each_pattern_matches_its_example(lists, name, entry):
    for pattern, example in entry.get("patterns", {}).items():
        assert lists.compile(pattern).fullmatch(example), pattern
        assert lists.compile(lists.pattern(name)).fullmatch(example), pattern


@pytest.mark.parametrize(("lists", "name", "entry"), ENTRIES)
def test_an_entry_has_no_key_that_code_would_ignore(lists, name, entry):
    assert entry
    assert entry.keys() <= {"words", "patterns"}


@pytest.mark.parametrize(("lists", "name", "entry"), ENTRIES)
def test_a_list_holds_distinct_lower_case_words(lists, name, entry):
    words = lists.words(name)

    assert sorted(words) == sorted({word.lower() for word in words})


def test_a_word_is_literal_text():
    platforms = HOSTS.compile("{platforms}")

    assert platforms.fullmatch("github.com")
    assert not platforms.fullmatch("github-com")
