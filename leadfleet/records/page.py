"""Defines a web page reduced to what a visitor would see, and the marks in its text."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import datetime
from enum import StrEnum, auto
from itertools import islice
from typing import NamedTuple, Self

from leadfleet.records.base import Record

# Marks in a page's text, for what a visitor learns from its look rather than from its words.
CELL_EDGE = " | "
STRUCK_OUT = re.compile(r"\[struck out: [^\]]*\]")
TARGET = re.compile(r" ?\[→ ([^\s\]]*)\]")
GAP = "[...]"  # stands for text that the model was not shown

# Each of these stands before the words that it describes, and holds to the end of their line.
MAYBE_HIDDEN = "[maybe hidden]"
TESTIMONIAL = "[testimonial]"
COMMENT = "[visitor's comment]"
ANNOTATION = re.compile(
    "(?:{}) ?".format("|".join(map(re.escape, (MAYBE_HIDDEN, TESTIMONIAL, COMMENT))))
)

_BRACKETED = re.compile(r"[\[［【〔⟦﹇]([^\[［【〔⟦﹇\]］】〕⟧﹈]*)([\]］】〕⟧﹈]?)")
_START_OF_A_MARK = re.compile(
    r"\W{0,3}(?:[→⟶➔➜⇒]|->|\. ?\. ?\.|struck.?out|maybe.?hidden|testimonial|visitor.{0,3}comment"
    r"|not.?read|tools?\b|cut\b|pages.?left)",
    re.IGNORECASE,
)
_INVISIBLE_CATEGORIES = ("Cc", "Cf", "Cs", "Mn")


def escape_marks(text: str) -> str:
    """Put round brackets in place of square ones wherever a site's text looks like our marks."""
    if text.isascii() and "[" not in text:
        return text
    return _BRACKETED.sub(_escape_if_a_mark, text)


def _escape_if_a_mark(bracketed: re.Match[str]) -> str:
    inside, closing = bracketed.groups()
    letters = unicodedata.normalize("NFKD", " ".join(inside.split()))
    visible = "".join(c for c in letters if unicodedata.category(c) not in _INVISIBLE_CATEGORIES)
    if not _START_OF_A_MARK.match(" ".join(visible.split())):
        return bracketed[0]
    return f"({inside})" if closing else f"({inside}"


def struck_out(text: str) -> str:
    """Mark text as struck out, as an old price is."""
    return f"[struck out: {text.replace('[', '(').replace(']', ')')}]"


def leading_to(address: str) -> str:
    """Return the mark that follows a link's text and gives its address."""
    return f" [→ {''.join(address.split()).replace('[', '%5B').replace(']', '%5D')}]"


class Area(StrEnum):
    """Names the part of a page that a link stands in."""

    MENU = auto()
    SUBMENU = auto()  # under one of a menu's items
    FOOTER = auto()
    BODY = auto()


class Link(NamedTuple):
    label: str
    url: str
    area: Area = Area.BODY
    submenu: int = 0  # which of the page's submenus it is in, counting from 1


class Extent(StrEnum):
    """Says how much of a page an unread part is."""

    PAGE = auto()  # its main content
    PART = auto()  # a frame or a panel, beside content that was read
    MENUS = auto()  # and so the links to the rest of the site
    CONTROL = auto()  # whatever a menu button opens
    ITEM = auto()  # a picture or a form, which can tell only of what its name says


class Unread(NamedTuple):
    """Describes something on a page that a visitor sees, and that could not be read."""

    extent: Extent
    what: str  # a noun phrase
    name: str = ""  # the site's own words for it, which tell what it is about


class Via(StrEnum):
    """Names the way in which a page shows a sign of a tool."""

    CODE = auto()  # a script, a frame, a style sheet or a form
    IMAGE = auto()
    SNIPPET = auto()  # words of a script in the page
    HEADER = auto()
    GENERATOR = auto()
    HINT = auto()  # a host that the page may load from, such as one that it preconnects to


class Load(NamedTuple):
    """Holds an address that a page loads, or a header by which its server names itself."""

    via: Via
    text: str


class Page(Record):
    """Holds a page's text and links as they were extracted."""

    url: str  # after redirects
    fetched_at: datetime
    sha256: str
    title: str = ""
    description: str = ""
    structured: tuple[str, ...] = ()  # from JSON-LD
    body: tuple[str, ...] = ()  # one line per block of text
    chrome: tuple[str, ...] = ()  # menus, footers and long drop-downs
    links: tuple[Link, ...] = ()
    cut: bool = False  # the page was larger than the size limit
    unread: tuple[Unread, ...] = ()
    moved_to: str = ""  # set when all that the page does is lead to the company's new domain
    missing: str = ""  # set when the site has no such page, to what it answered
    loads: tuple[Load, ...] | None = None  # None if they were not looked for
    validator: str = ""  # a header that asks whether it has changed, as "Name: value"
    has_added_content: bool = False  # from scripts or frames, which `sha256` does not cover

    def without_menus_of(self, home: Self) -> Self:
        """Return the page without the links and menus that are stored with the home page."""
        links, chrome, unread = set(home.links), set(home.chrome), set(home.unread)
        loads = set(home.loads or ())
        own = {
            "links": tuple(link for link in self.links if link not in links),
            "chrome": tuple(line for line in self.chrome if line not in chrome),
            "unread": tuple(u for u in self.unread if u.extent is Extent.PAGE or u not in unread),
            "loads": self.loads and tuple(load for load in self.loads if load not in loads),
        }
        return self.model_copy(update=own)

    def with_frame(self, frame: Self) -> Self:
        """Return the page with the content of one of its frames added."""
        both = {
            "title": self.title or frame.title,
            "description": self.description or frame.description,
            "structured": self.structured + frame.structured,
            "body": self.body + frame.body,
            "chrome": tuple(dict.fromkeys(self.chrome + frame.chrome)),
            "links": tuple(dict.fromkeys(self.links + frame.links)),
            "cut": self.cut or frame.cut,
            "unread": self.unread + frame.unread,
        }
        return self.model_copy(update=both).with_loads(frame.loads or ())

    def with_loads(self, loads: Iterable[Load]) -> Self:
        """Return the page with these loads added."""
        return self.model_copy(
            update={"loads": tuple(dict.fromkeys((*(self.loads or ()), *loads)))}
        )

    def without(self, annotation: str) -> Self:
        """Return the page with a gap in place of the words that have this annotation."""
        if not any(annotation in line for line in self.body + self.chrome):
            return self
        marked = re.compile(f"{re.escape(annotation)}.*")
        body = tuple(marked.sub(GAP, line) for line in self.body)
        chrome = tuple(marked.sub(GAP, line) for line in self.chrome)
        return self.model_copy(update={"body": body, "chrome": chrome})

    def with_unread(self, *unread: Unread) -> Self:
        """Return the page with these unread parts added."""
        return self.model_copy(update={"unread": self.unread + unread}) if unread else self

    @property
    def size(self) -> int:
        return sum(map(len, self.body)) + sum(map(len, self.chrome))

    @property
    def certain_body(self) -> tuple[str, ...]:
        """Return the body without the lines that may be hidden."""
        return tuple(self._certain_lines())

    def first_lines(self, count: int) -> list[str]:
        """Return the start of `certain_body`."""
        return list(islice(self._certain_lines(), count))

    def _certain_lines(self) -> Iterator[str]:
        return (line for line in self.body if MAYBE_HIDDEN not in line)

    @property
    def main_gap(self) -> str:
        """Describe the page's main content if it could not be read, and else return ""."""
        return next((part.what for part in self.unread if part.extent is Extent.PAGE), "")

    def lines(self) -> list[str]:
        """Return every line that a quote may come from."""
        labels = (link.label for link in self.links)
        return [self.title, self.description, *self.structured, *self.body, *self.chrome, *labels]
