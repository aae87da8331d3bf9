"""Turns the word lists in hosts.toml, headings.toml and the like into regular expressions.

An entry in one of those files matches any of its `words`, which are literal text, and any of its
`patterns`. A pattern is a regular expression, with an example that a test checks. Inside a
pattern, `{name}` stands for another entry of the same file:

    [platforms]
    words = ["github.com", "medium.com"]
    patterns.'yelp[.]{ending}' = "yelp.co.uk"
"""

import re
from dataclasses import dataclass

from leadfleet.config.data_files import read_table

_REFERENCE = re.compile(r"\{([a-z_]+)\}")


@dataclass(frozen=True)
class WordLists:
    """Gives access to the entries of one file."""

    file_name: str

    def words(self, name: str) -> list[str]:
        """Return an entry's literal words, without its patterns."""
        return list(read_table(self.file_name)[name].get("words", ()))

    def pattern(self, name: str) -> str:
        """Return one regular expression, as a group, for all of an entry's words and patterns."""
        patterns = read_table(self.file_name)[name].get("patterns", ())
        alternatives = [*map(re.escape, self.words(name)), *map(self.expand, patterns)]
        return f"(?:{'|'.join(alternatives)})"

    def expand(self, pattern: str) -> str:
        """Replace each `{name}` in a regular expression with the pattern of that entry."""
        return _REFERENCE.sub(lambda reference: self.pattern(reference[1]), pattern)

    def compile(self, pattern: str, flags: int = 0) -> re.Pattern[str]:
        """Compile a regular expression in which `{name}` stands for an entry."""
        return re.compile(self.expand(pattern), flags)


HOSTS = WordLists("hosts.toml")
HEADINGS = WordLists("headings.toml")
CELLS = WordLists("cells.toml")
COMPANY_NAMES = WordLists("company_names.toml")
