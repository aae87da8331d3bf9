"""Notices rows that link to a page of a site which may be a directory, and not their own.

With proof, such a link is not used at all: see columns/directories.py. Here there is only doubt, so
the site is judged, and its verdict waits for a person.
"""

from collections import defaultdict

from leadfleet.config.word_lists import COMPANY_NAMES
from leadfleet.domains.company_names import name_key, name_words, words_of
from leadfleet.domains.names import own_label

_DIRECTORY_PATH = COMPANY_NAMES.compile("/{directory_path}/[^/]")


class DoubtfulLinks:
    """Collects the links to inner pages, and tells which of their domains are in doubt."""

    def __init__(self) -> None:
        self._links: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)

    def record(self, domain: str, page: str, name: str) -> None:
        """Note that a row, whose `name` may be empty, gives this inner page as its website."""
        links = self._links[domain]
        if len(links) < 2 and not is_an_abbreviation(domain, name):  # two settle it
            links.add((page, name))

    def found(self) -> dict[str, bool]:
        """Return each doubtful domain, and whether its paths suggest a directory.

        If they do not, the doubt ends once the site turns out to have its row's name.
        """
        doubtful = {}
        for domain, links in self._links.items():
            pages = {page for page, _ in links}
            names = {name_key(name) for _, name in links}
            has_tenants = len(pages) > 1 and (len(names) > 1 or names == {""})
            is_a_directory = has_tenants or any(_is_a_listing(*link) for link in links)
            if is_a_directory or any(names):
                doubtful[domain] = is_a_directory
        return doubtful


def is_an_abbreviation(domain: str, name: str) -> bool:
    """Tell whether a domain is made of a name's initials, as ibm.com is."""
    words = name_words(name)
    return len(words) > 1 and own_label(domain) == "".join(word[0] for word in words)


def _is_a_listing(page: str, name: str) -> bool:
    """Tell whether a path is like /listing/123, or has the company's own name in it."""
    key = name_key(name)
    return bool(_DIRECTORY_PATH.search(page)) or (len(key) > 3 and key in "".join(words_of(page)))
