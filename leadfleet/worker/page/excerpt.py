"""The parts of pages that the model is shown: what bears on the ICP, within a size limit."""

import math
import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from leadfleet.records.page import GAP, Extent, Link, Page
from leadfleet.worker.page.interests import Interest
from leadfleet.worker.page.passages import Passage, passages_of, pieces
from leadfleet.worker.page.terms import Texts


_OPENING_SHARE = 0.15
_SILENCE_SHARE = 0.5
_HOME_SHARE = 0.3
_FIRST_FEW = 5


class Offer(NamedTuple):
    """A page to be shown."""

    page: Page
    links: Sequence[Link] = ()
    read_for: Collection[str] = ()  # the ids of the questions that led to it
    is_aside: bool = False  # read on the off chance, so only what is relevant is worth its room


def head_lines(page: Page) -> list[str]:
    labelled = [("Title", page.title), ("Description", page.description)]
    labelled += (("Data", fact) for fact in page.structured)
    return [f"{name}: {text}" for name, text in labelled if text]


def link_line(link: Link) -> str:
    return f"- {link.label}: {link.url}"


def excerpt(
    page: Page,
    interests: Sequence[Interest],
    chars: int,
    *,
    links: Sequence[Link] = (),
    seen: Collection[str] = (),
) -> str:
    """At most `chars` characters, without the lines in `seen`, which the model has had already."""
    return excerpts([Offer(page, links)], interests, chars, chars, seen)[0]


def excerpts(
    offers: Sequence[Offer],
    interests: Sequence[Interest],
    chars: int,
    page_chars: int,
    seen: Collection[str] = (),
) -> list[str]:
    """One for each page. They share `chars`, which go to the best passages on whichever page."""
    shares = [min(chars // len(offers), page_chars)] * len(offers)
    shares[0] = min(max(shares[0], int(chars * _HOME_SHARE)), page_chars)
    said = set(seen)
    frames = [_frame(offer, share, said) for offer, share in zip(offers, shares, strict=True)]
    sizes = [len("\n".join([*head, *tail, GAP])) for head, tail in frames]

    passages = passages_of([offer.page for offer in offers], seen)
    choice = _Choice(chars - sum(sizes), [page_chars - size for size in sizes])
    body = [
        passage for passage in passages if passage.in_body and not offers[passage.page].is_aside
    ]
    for number, share in enumerate(shares):  # a page opens with what it is about
        choice.take((p for p in body if p.page == number), up_to=share * _OPENING_SHARE)
    vital, relevant = _by_relevance(passages, offers, interests)
    choice.take(vital, up_to=chars * _SILENCE_SHARE)
    choice.take(relevant)
    choice.take(sorted(body, key=lambda passage: passage.place / shares[passage.page]))

    return [
        "\n".join([*head, *choice.lines(p for p in passages if p.page == number), *tail])
        for number, (head, tail) in enumerate(frames)
    ]


def left_out(page: Page, interest: Interest, shown: Collection[str]) -> bool:
    """Whether a line that may well answer the question is not among those `shown`."""
    lines = [line for line in pieces((*page.body, *page.chrome)) if line not in shown]
    lines += (fact for fact in page.structured if f"Data: {fact}" not in shown)
    if not lines:
        return False
    texts = Texts(lines)
    words = {term for term, _ in texts.find(interest.own_words)}
    return bool(
        interest.answering(texts) or (words and words - dict(Texts(shown).find(words)).keys())
    )


def _frame(offer: Offer, chars: int, said: set[str]) -> tuple[list[str], list[str]]:
    """The lines before and after a page's text."""
    page = offer.page
    lines = head_lines(page)
    facts = [line for line in lines if line.startswith("Data: ")]
    names = [line for line in lines if line not in facts][: 1 if offer.is_aside else 2]
    missing = [part.what for part in page.unread if part.extent in (Extent.PAGE, Extent.PART)]
    head = [
        f"URL: {page.url}"[: chars // 4],
        *_within(
            chars // 3,
            (textwrap.shorten(x, max(chars // 6, 20), placeholder="") for x in names),
            said,
        ),
        *_within(chars // 8, facts, said),
        *_within(chars // 8, (f"Not read: {what}" for what in dict.fromkeys(missing)), set()),
        "Text:",
    ]
    listed = _within(chars // 5, map(link_line, offer.links), said)
    return head, ["Links:", *listed] if listed else []


def _within(chars: int, lines: Iterable[str], said: set[str]) -> list[str]:
    kept = []
    for line in lines:
        if line not in said and len(line) < chars:
            kept.append(line)
            said.add(line)
            chars -= len(line) + 1
    return kept


class _Choice:
    def __init__(self, room: int, room_by_page: list[int]) -> None:
        self._room = room
        self._room_by_page = room_by_page
        self._chosen: set[Passage] = set()
        self._continued: set[Passage | None] = set()  # those that a chosen passage follows

    def take(self, passages: Iterable[Passage], up_to: float = math.inf) -> None:
        """As many as fit, until `up_to` characters are used."""
        stop_at = self._room - up_to
        for passage in passages:
            if self._room <= stop_at:
                break
            if passage not in self._chosen and len(passage.text) < self._room:
                head = passage.table_head
                self._add([head, passage] if head and head not in self._chosen else [passage])

    def lines(self, passages: Iterable[Passage]) -> Iterator[str]:
        """With a mark wherever text is left out, so that what stands together can be quoted."""
        last: Passage | None = None
        marked = True
        for passage in passages:
            is_first = last is None
            if passage in self._chosen:
                if not (marked or (last and passage.follows is last)):
                    yield GAP
                yield passage.text
                marked = False
            elif is_first or not marked:
                yield GAP
                marked = True
            last = passage

    def _add(self, passages: list[Passage]) -> None:
        alone = [p for p in passages if p.follows not in self._chosen and p not in self._continued]
        cost = sum(len(passage.text) + 1 for passage in passages) + len(alone) * (len(GAP) + 1)
        page = passages[0].page
        if cost <= min(self._room, self._room_by_page[page]):
            self._chosen.update(passages)
            self._continued.update(passage.follows for passage in passages)
            self._room -= cost
            self._room_by_page[page] -= cost


def _by_relevance(
    passages: list[Passage], offers: Sequence[Offer], interests: Sequence[Interest]
) -> tuple[list[Passage], list[Passage]]:
    """Those that must be seen before silence can count, and all that are relevant; best first.

    A question's claim weakens with each passage it gets, so that all get some.
    """
    texts = Texts(passage.text for passage in passages)
    holders = dict(texts.find({term for interest in interests for term in interest.weights}))
    vital: list[tuple[float, int]] = []
    claims: list[tuple[float, int]] = []
    for interest in interests:
        scores = _scores(interest, passages, holders, texts.priced if interest.wants_prices else [])
        for index, passage in enumerate(passages):
            if passage.in_body and interest.about.id in offers[passage.page].read_for:
                scores[index] = 1.5 * scores[index] + 2 / (1 + passage.place / 3)
            elif offers[passage.page].is_aside:
                scores[index] *= 0.7
        ranked = sorted((i for i, score in enumerate(scores) if score), key=lambda i: -scores[i])
        worth_it = (
            i
            for n, i in enumerate(ranked)
            if n < _FIRST_FEW or not offers[passages[i].page].is_aside
        )
        claims += ((scores[i] / math.sqrt(rank), i) for rank, i in enumerate(worth_it, 1))
        if interest.counts_silence:
            with_a_word = (holders[word] for word in interest.own_words if word in holders)
            needed = {max(indexes, key=scores.__getitem__) for indexes in with_a_word}
            needed |= interest.answering(texts)
            vital += ((-rank, i) for rank, i in enumerate(i for i in ranked if i in needed))
    return (
        [passages[index] for _, index in sorted(vital, key=lambda claim: -claim[0])],
        [passages[index] for _, index in sorted(claims, key=lambda claim: -claim[0])],
    )


def _scores(
    interest: Interest, passages: list[Passage], holders: dict[str, list[int]], priced: list[int]
) -> list[float]:
    scores = [0.0] * len(passages)
    for term, weight in interest.weights.items():
        for index in holders.get(term, ()):  # a word that is everywhere says little
            scores[index] += weight / math.sqrt(len(holders[term]))
    for pattern in interest.patterns:
        matching = [i for i, passage in enumerate(passages) if pattern.search(passage.text)]
        for index in matching:
            scores[index] += 4 / math.sqrt(len(matching))
    for index in priced:
        scores[index] += 5
        if passages[index].follows:
            scores[index - 1] += 1.5
    return scores
