"""A web page, reduced to what a reader would see."""

from datetime import datetime
from typing import NamedTuple, Self

from leadfleet.records.base import Record


class Link(NamedTuple):
    label: str
    url: str


class Page(Record):
    url: str  # after redirects
    fetched_at: datetime
    sha256: str
    title: str = ""
    description: str = ""
    structured: tuple[str, ...] = ()  # from JSON-LD
    body: tuple[str, ...] = ()  # one line per block of text
    chrome: tuple[str, ...] = ()  # menus and footers
    links: tuple[Link, ...] = ()
    cut: bool = False  # the page was larger than the size limit

    def without_menus_of(self, home: Self) -> Self:
        """Less the links and chrome that the home page has too, and that are stored with it."""
        links, chrome = set(home.links), set(home.chrome)
        own = {
            "links": tuple(link for link in self.links if link not in links),
            "chrome": tuple(line for line in self.chrome if line not in chrome),
        }
        return self.model_copy(update=own)

    def lines(self) -> list[str]:
        """Everything that a quote may come from."""
        labels = (link.label for link in self.links)
        return [self.title, self.description, *self.structured, *self.body, *self.chrome, *labels]
