"""Formats pages for the model: whole if they fit, and otherwise their best passages."""

import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from leadfleet.config.vocabulary import TextIndex
from leadfleet.records.page import GAP, Link, Page
from leadfleet.worker.page.passages import Passage, unread_lines
from leadfleet.worker.page.search_terms import SearchTerms

CUT = "[Cut: fetch this page again for the rest]"
_RELEVANT_SHARE = 0.4
_GAP_LINE = f"\n{GAP}\n"


class ExcerptInput(NamedTuple):
    """Holds a page and the text that its excerpt is chosen from."""

    page: Page
    passages: Sequence[Passage]  # those that have not been shown yet
    footer: Sequence[str] = ()  # lines of our own, such as links
    is_key_page: bool = False  # it gets twice the room of another
    new_lines: Collection[str] = ()  # since the site was last read; they are never cut first


def link_line(link: Link) -> str:
    """Format a link as the model is shown it."""
    return f"- {link.label}: {link.url}"


def excerpts(
    inputs: Sequence[ExcerptInput], questions: Sequence[SearchTerms], chars: int, page_chars: int
) -> list[str]:
    """Return the text for each page, within `chars` for all and `page_chars` for each.

    If the pages do not fit, each keeps its first passage and those with new lines. A share of the
    room then goes to the passages that match the questions best, and the rest to those nearest
    the top of a page.
    """
    whole = [_format(item, set(item.passages)) for item in inputs]
    if sum(map(len, whole)) <= chars and max(map(len, whole), default=0) <= page_chars:
        return whole

    overheads = [len(_format(item, set())) + len(_GAP_LINE) for item in inputs]
    room_by_page = [page_chars - overhead for overhead in overheads]
    selection = _Selection(inputs, chars - sum(overheads), room_by_page)
    selection.add(item.passages[0] for item in inputs if item.passages)
    selection.add(_with_new_lines(inputs))
    selection.add(_by_relevance(inputs, questions), up_to=chars * _RELEVANT_SHARE)
    selection.add(_by_depth(inputs))
    return [_format(item, selection.chosen) for item in inputs]


def _format(item: ExcerptInput, chosen: set[Passage]) -> str:
    lines = [f"URL: {item.page.url}", *unread_lines(item.page)]
    text = ""
    follows_a_gap = False
    for passage in item.passages:
        if passage in chosen:
            if follows_a_gap:
                text = text.rstrip() + _GAP_LINE
            text += passage.text
        follows_a_gap = passage not in chosen
    lines.append(text.strip())
    if not chosen.issuperset(item.passages):
        lines.append(CUT)
    return "\n".join(filter(None, [*lines, *item.footer]))


class _Selection:
    """Tracks the passages chosen so far, and the room that is left in all and on each page."""

    def __init__(self, inputs: Sequence[ExcerptInput], room: int, room_by_page: list[int]) -> None:
        self.chosen: set[Passage] = set()
        self._room = room
        self._room_by_page = room_by_page
        self._page_of = {passage: n for n, item in enumerate(inputs) for passage in item.passages}

    def add(self, passages: Iterable[Passage], up_to: float = math.inf) -> None:
        """Add passages in order, until there is no room or `up_to` characters are added."""
        stop_at = self._room - up_to
        for passage in passages:
            if self._room <= stop_at:
                return
            needed = {passage}
            if passage.table_head in self._page_of:
                needed.add(passage.table_head)
            cost = sum(len(new.text) + len(_GAP_LINE) for new in needed - self.chosen)
            page = self._page_of[passage]
            if cost > self._room:
                return
            if cost <= self._room_by_page[page]:
                self.chosen |= needed
                self._room -= cost
                self._room_by_page[page] -= cost


def _with_new_lines(inputs: Sequence[ExcerptInput]) -> Iterator[Passage]:
    for item in inputs:
        new_text = "\n".join(item.new_lines)  # a long line is in several passages
        for passage in item.passages if new_text else ():
            if any(part in new_text for part in passage.text.strip().split("\n")):
                yield passage


def _by_relevance(
    inputs: Sequence[ExcerptInput], questions: Sequence[SearchTerms]
) -> Iterator[Passage]:
    """Yield the best passage for each question, then the second best for each, and so on."""
    passages = [passage for item in inputs for passage in item.passages]
    index = TextIndex(passage.text for passage in passages)
    ranked: list[tuple[int, int]] = []  # a passage's rank for some question, and its index
    for terms in questions:
        scores: Counter[int] = Counter()
        for matching in terms.matches(index):
            for number in matching:
                scores[number] += 1000 // len(matching)  # a word that is everywhere says little
        for rank, (number, _) in enumerate(scores.most_common()):
            ranked.append((rank, number))
    return (passages[number] for _, number in sorted(ranked))


def _by_depth(inputs: Sequence[ExcerptInput]) -> list[Passage]:
    """Return the passages from the top of every page down, so that short pages stay whole."""
    depths = {}
    for item in inputs:
        for passage in item.passages:
            depths[passage] = passage.depth / 2 if item.is_key_page else passage.depth
    return sorted(depths, key=depths.__getitem__)
