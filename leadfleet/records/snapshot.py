"""Defines the stored copy of a company's pages, with the text that the model was shown."""

import hashlib
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

from pydantic import Field

from leadfleet.records.base import Record
from leadfleet.records.page import Page

# A hash of each of a page's lines, in order, by which a change can be told once the text expires.
LineHashes = tuple[int, ...]
LINE_HASH_BYTES = 3


class ShownText(NamedTuple):
    """Holds the text that the model was shown of one page."""

    url: str  # under which the snapshot has the page
    lines: tuple[str, ...]  # in the same form as a page's, so that the two compress as one

    @classmethod
    def of(cls, url: str, text: str) -> "ShownText":
        return cls(url, tuple(text.split("\n")))

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


class Snapshot(Record):
    """Holds a company's pages as they were last read."""

    pages: dict[str, Page] = Field(default_factory=dict)  # by the URL that was asked for
    shown: dict[str, ShownText] = Field(default_factory=dict)  # by `text_id`

    def merged(self, other: "Snapshot", pinned: Collection[str] = ()) -> "Snapshot":
        """Return both, with the later copy of each page but for our own `pinned` ones."""
        pages = dict(self.pages)
        for url, page in other.pages.items():
            ours = pages.get(url)
            if ours is None or (url not in pinned and page.fetched_at > ours.fetched_at):
                pages[url] = page
        return Snapshot(pages=pages, shown=self._shown_of(pages) | other._shown_of(pages))

    def only(self, urls: Iterable[str]) -> "Snapshot":
        """Return a snapshot of just these pages."""
        pages = {url: self.pages[url] for url in urls}
        return Snapshot(pages=pages, shown=self._shown_of(pages))

    def since(self, oldest: datetime) -> "Snapshot":
        """Return a snapshot of the pages that were fetched at that time or later."""
        return self.only(url for url, page in self.pages.items() if page.fetched_at >= oldest)

    def _shown_of(self, pages: dict[str, Page]) -> dict[str, ShownText]:
        """Return the shown texts whose page still reads the same among `pages`."""
        return {
            name: shown
            for name, shown in self.shown.items()
            if _reads_the_same(self.pages[shown.url], pages.get(shown.url))
        }


def text_id(text: str) -> str:
    """Return the name by which a stored transcript refers to a shown text."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:10]


def _reads_the_same(page: Page, other: Page | None) -> bool:
    return other is page or (other is not None and other.lines() == page.lines())
