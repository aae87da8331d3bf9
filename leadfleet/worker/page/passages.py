"""Splits a site's text into passages for the model, and drops blocks that repeat across pages."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from leadfleet.records.page import CELL_EDGE, GAP, Extent, Page

NOTHING_NEW = "This page has no text that an earlier one does not."
_PASSAGE_CHARS = 250
_LONGEST_UNBROKEN = 600
_LONG_LINE = 60
_BLOCK_LINES = 4
# A sentence ends after a whole word in lower case, so "Dr. Lee" and "St. Ives" are never parted.
_SENTENCE_END = re.compile(r"(?<=[a-zà-ÿа-я]{4}[.!?;,] )|(?<=[。！？])")
_RUN_OF_WORDS = re.compile(r"[^\n]{0,600}\s|[^\n]{1,600}")
_OUR_LABEL = re.compile(
    r"\W*(?:URL|Title|Description|Data|Text|Links|Not read|Quoted for \w+)\s*:", re.IGNORECASE
)


@dataclass(slots=True, eq=False)
class Passage:
    """Holds lines that are shown or left out together, so that a price keeps its plan's name."""

    text: str  # with the line break or the space that ends it
    depth: int  # about how far a visitor must read to get to it, in characters
    table_head: "Passage | None" = None  # the one that names the columns of its rows


def head_lines(page: Page) -> list[str]:
    """Return the page's title, description and structured data as labelled lines."""
    labelled = [("Title", page.title), ("Description", page.description)]
    labelled += [("Data", fact) for fact in page.structured]
    return [f"{name}: {text}" for name, text in labelled if text]


def unread_lines(page: Page) -> list[str]:
    """Return a labelled line for each part of the page that could not be read."""
    missing = (part.what for part in page.unread if part.extent is not Extent.CONTROL)
    return [f"Not read: {what}" for what in dict.fromkeys(missing)]


def passages_of(pages: Iterable[Page]) -> list[list[Passage]]:
    """Return each page's passages. They depend only on that page and those before it."""
    repeats = _RepeatFilter()
    by_page = []
    for page in pages:
        head = head_lines(page)
        names = [line for line in head if not line.startswith("Data: ")]
        facts = head[len(names) :]
        body = repeats.remove(list(map(escape_label, page.body)))
        chrome = repeats.remove(list(map(escape_label, page.chrome)))
        text = ["Text:", *body] if body or chrome else [NOTHING_NEW]
        by_page.append(
            [
                *_group([*repeats.remove(names), *text], weight=1),
                *_group(chrome, weight=2),
                *_group(repeats.remove(facts), weight=3),
            ]
        )
    return by_page


class _RepeatFilter:
    """Removes the text that has come before: menus, footers, banners and slides."""

    def __init__(self) -> None:
        self._long_lines: set[str] = set()
        self._blocks: set[tuple[str, ...]] = set()

    def remove(self, lines: Sequence[str]) -> list[str]:
        """Return the lines that are new, with a gap wherever others stood between them."""
        repeated = self._repeated_long_lines(lines) | self._repeated_blocks(lines)
        if not repeated:
            return list(lines)
        kept: list[str] = []
        for number, line in enumerate(lines):
            if number in repeated:
                continue
            if kept and number - 1 in repeated:
                kept.append(GAP)
            kept.append(line)
        return kept

    def _repeated_long_lines(self, lines: Sequence[str]) -> set[int]:
        """Return the indexes of the long lines that were seen before, and remember the new ones."""
        repeated = set()
        for number, line in enumerate(lines):
            if line in self._long_lines:
                repeated.add(number)
            elif len(line) > _LONG_LINE and not _is_row(line):
                self._long_lines.add(line)
        return repeated

    def _repeated_blocks(self, lines: Sequence[str]) -> set[int]:
        """Return the indexes of the lines in blocks seen before, and remember the new blocks."""
        # A short line, such as "per month", repeats for a reason. So only a block of them goes.
        blocks = list(zip(*(lines[n:] for n in range(_BLOCK_LINES)), strict=False))
        repeated: set[int] = set()
        for start, block in enumerate(blocks):
            if block in self._blocks:
                repeated.update(range(start, start + _BLOCK_LINES))
        self._blocks.update(blocks)
        return repeated


def _group(lines: Iterable[str], weight: int) -> list[Passage]:
    """Group lines into passages. A higher `weight` puts them deeper, so they are cut sooner."""
    passages: list[Passage] = []
    table_head = None
    depth = 0
    for piece in _pieces(lines):
        if passages and len(passages[-1].text) < _PASSAGE_CHARS:
            passages[-1].text += piece
        else:
            passages.append(Passage(piece, depth, table_head))
        depth += weight * len(piece)
        if not _is_row(piece):
            table_head = None
        elif table_head is None:
            table_head = passages[-1]
    return passages


def _pieces(lines: Iterable[str]) -> Iterator[str]:
    """Yield each line with its line break. Only a very long one comes in sentences."""
    for line in lines:
        if len(line) <= _LONGEST_UNBROKEN:
            yield f"{line}\n"
            continue
        for sentence in _SENTENCE_END.split(f"{line}\n"):
            yield from _RUN_OF_WORDS.findall(sentence)


def escape_label(line: str) -> str:
    """Put a backslash before a line of the site's that starts like one of our labels."""
    return f"\\{line}" if ":" in line and _OUR_LABEL.match(line) else line


def _is_row(line: str) -> bool:
    return CELL_EDGE in line or line.startswith("| ")
