"""Searches text for the word lists in contacts.toml."""

from functools import cache
from typing import NamedTuple

from leadfleet.config.data_files import read_table
from leadfleet.config.vocabulary import Terms, has_any, searchable, terms_for


class ContactWords(NamedTuple):
    """Holds one of the lists, as terms to look for in searchable text."""

    terms: Terms

    def occur_in(self, text: str) -> bool:
        """Tell whether the text has any of the words."""
        return has_any(searchable(text), self.terms)

    def make_up(self, text: str) -> bool:
        """Tell whether the text has no other words than these."""
        return all(has_any(f" {word} ", self.terms) for word in searchable(text).split())


@cache
def words(name: str) -> ContactWords:
    """Return the list of that name."""
    entry = read_table("contacts.toml")[name]

    def listed(key: str) -> list[str]:
        return entry[key].split(",") if key in entry else []

    whole = map(searchable, listed("whole"))
    endings = (searchable(ending).lstrip() for ending in listed("endings"))
    return ContactWords((*terms_for(listed("words")), *whole, *endings))
