"""Finds the lines of a page that are new or gone, and writes them out with those around them.

The earlier copy is known by the hashes of its lines, since its text expires.
"""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from leadfleet.records.page import GAP, Page, struck_out
from leadfleet.records.snapshot import LINE_HASH_BYTES, LineHashes
from leadfleet.worker.page.passages import escape_label, head_lines, unread_lines
from leadfleet.worker.page.volatile_text import mask_volatile

_CONTEXT_LINES = 3
_CONTEXT_CHARS = 240
_MOST_PAIRS_TO_MATCH = 4_000_000


class Hunk(NamedTuple):
    """Describes one place where a page has changed, by the indexes of its lines as they are now."""

    start: int
    end: int  # equal to `start` if lines were only removed
    removed: LineHashes = ()
    is_a_move: bool = False  # the page has each of these lines as often as it had before


def lines_of(page: Page) -> list[str]:
    """Return the lines that are compared, in the form in which the model is shown them."""
    text = map(escape_label, (*page.body, *page.chrome))
    return [*unread_lines(page), *head_lines(page), *text]


def hash_line(line: str) -> int:
    """Return a short hash of a line, which its dates, times and tokens do not change."""
    masked = mask_volatile(line).encode(errors="replace")
    return int(zlib.crc32(masked) % 256**LINE_HASH_BYTES)


def line_hashes(page: Page) -> LineHashes:
    return tuple(map(hash_line, lines_of(page)))


def hunks_between(before: LineHashes, after: LineHashes) -> list[Hunk]:
    """Return the places where `after` differs from `before`. A repeated line counts each time."""
    if before == after:
        return []
    times_before, times_after = Counter(before), Counter(after)
    hunks = []
    for removed, start, end in _differences(before, after):
        lines = (*removed, *after[start:end])
        is_a_move = all(times_before[line] == times_after[line] for line in lines)
        hunks.append(Hunk(start, end, removed, is_a_move))
    return hunks


def _differences(before: LineHashes, after: LineHashes) -> Iterator[tuple[LineHashes, int, int]]:
    """Yield the lines that were removed at each place, and the range of those that came."""
    head = _common_length(before, after)
    tail = _common_length(before[head:][::-1], after[head:][::-1])
    old, new = before[head : len(before) - tail], after[head : len(after) - tail]
    # Matching repeated lines takes a step for each pair, so on a long page they are passed over.
    is_long = len(old) * len(new) > _MOST_PAIRS_TO_MATCH
    matcher = SequenceMatcher(None, old, new, autojunk=is_long)
    for kind, old_start, old_end, start, end in matcher.get_opcodes():
        if kind != "equal":
            yield old[old_start:old_end], head + start, head + end


def _common_length(one: LineHashes, other: LineHashes) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(one), len(other)))


def with_context(lines: Sequence[str], hunk: Hunk) -> range:
    """Return the indexes of a hunk's lines and of their neighbours, which say what they are of."""
    before = _lines_that_fit(lines[max(hunk.start - _CONTEXT_LINES, 0) : hunk.start][::-1])
    after = _lines_that_fit(lines[hunk.end : hunk.end + _CONTEXT_LINES])
    return range(hunk.start - before, hunk.end + after)


def _lines_that_fit(lines: Sequence[str]) -> int:
    room = _CONTEXT_CHARS
    for count, line in enumerate(lines):
        room -= len(line)
        if room < 0:
            return count
    return len(lines)


def changed_text(lines: Sequence[str], hunks: Iterable[Hunk], old_lines: Mapping[int, str]) -> str:
    """Write out the hunks in their context, with removed lines struck out.

    `old_lines` has the text of those that are still known, by their hashes.
    """
    shown: set[int] = set()
    removed_before: dict[int, LineHashes] = {}
    for hunk in hunks:
        shown.update(with_context(lines, hunk))
        if hunk.removed:
            removed_before[hunk.start] = hunk.removed

    text: list[str] = []
    next_index = 0
    for index in sorted(shown | removed_before.keys()):
        if text and index > next_index:
            text.append(GAP)
        if index in removed_before:
            text += _struck_lines(removed_before[index], old_lines)
        if index in shown:
            text.append(lines[index])
        next_index = index + 1
    return "\n".join(text)


def _struck_lines(removed: LineHashes, old_lines: Mapping[int, str]) -> list[str]:
    if all(line in old_lines for line in removed):
        return [struck_out(old_lines[line]) for line in removed]
    count = "a line" if len(removed) == 1 else f"{len(removed)} lines"
    return [struck_out(f"{count}, no longer stored")]
