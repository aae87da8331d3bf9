"""The part of a page that the model is shown: what bears on the ICP, within a size limit."""

import math
import re
import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from leadfleet.records.page import Link, Page
from leadfleet.worker.page.interests import Interest, all_searchable, find_terms, has_price

GAP = "[...]"
_PASSAGE_CHARS = 130
_LINE_CHARS = 260
_OPENING_SHARE = 0.15
_SENTENCE_END = re.compile(r"(?<=[.!?]) |(?<=[。！？])")


@dataclass
class _Passage:
    text: str
    in_body: bool
    chosen: bool = False


def excerpt(
    page: Page,
    interests: Sequence[Interest],
    chars: int,
    *,
    links: Sequence[Link] = (),
    seen: Collection[str] = (),
) -> str:
    """At most `chars` characters, without the lines in `seen`, which the model has had already."""
    head = [f"URL: {page.url}"[: chars // 4]]
    labelled = (("Title", page.title), ("Description", page.description))
    for line in (f"{name}: {text}"[: chars // 6] for name, text in labelled if text):
        if line not in seen:
            head.append(line)
    head += _within(chars // 8, (f"Data: {fact}" for fact in page.structured), seen)
    listed = _within(chars // 5, (f"- {link.label}: {link.url}" for link in links), seen)
    tail = ["Links:", *listed] if listed else []

    passages = [
        *(_Passage(text, in_body=True) for text in _passages(page.body, seen)),
        *(_Passage(text, in_body=False) for text in _passages(page.chrome, seen)),
    ]
    _choose(passages, interests, chars - len("\n".join([*head, "Text:", *tail, GAP])))

    text = ["Text:"]
    for passage in passages:
        if passage.chosen or text[-1] != GAP:
            text.append(passage.text if passage.chosen else GAP)
    return "\n".join([*head, *text, *tail])


def _within(chars: int, lines: Iterable[str], seen: Collection[str]) -> list[str]:
    kept = []
    for line in lines:
        if line not in seen and len(line) < chars:
            kept.append(line)
            chars -= len(line) + 1
    return kept


def _passages(lines: Iterable[str], seen: Collection[str]) -> list[str]:
    """Runs of neighbouring lines, so that a price keeps the plan name above it."""
    runs: list[list[str]] = []
    size = 0
    for line in _new(lines, seen):
        if not runs or size >= _PASSAGE_CHARS or size + len(line) > _LINE_CHARS:
            runs.append([])
            size = 0
        runs[-1].append(line)
        size += len(line) + 1
    fresh = (run for run in runs if not all(line in seen for line in run))
    return list(dict.fromkeys("\n".join(run) for run in fresh))


def _new(lines: Iterable[str], seen: Collection[str]) -> Iterator[str]:
    said = set(seen)
    last = ""
    for whole in lines:
        for line in (whole,) if len(whole) <= _LINE_CHARS else _pieces(whole):
            # A short line, such as "per month", repeats for a reason.
            if line != last and (len(line) <= 30 or line not in said):
                yield line
            said.add(line)
            last = line


def _pieces(line: str) -> list[str]:
    sentences = _SENTENCE_END.split(line)
    return [
        piece
        for sentence in sentences
        for piece in (
            [sentence] if len(sentence) <= _LINE_CHARS else textwrap.wrap(sentence, _LINE_CHARS)
        )
        if piece
    ]


def _choose(passages: list[_Passage], interests: Sequence[Interest], room: int) -> None:
    def take(index: int) -> None:
        nonlocal room
        passage = passages[index]
        if passage.chosen or len(passage.text) >= room:
            return
        joins_a_run = any(p.chosen for p in passages[max(index - 1, 0) : index + 2])
        cost = len(passage.text) + 1 + (0 if joins_a_run else len(GAP) + 1)
        if cost <= room:
            passage.chosen = True
            room -= cost

    body = [index for index, passage in enumerate(passages) if passage.in_body]
    opening_ends_at = room * (1 - _OPENING_SHARE)
    for index in body:  # a page opens with what the company does
        if room <= opening_ends_at:
            break
        take(index)
    for index in _by_relevance(passages, interests):
        take(index)
    for index in body:
        take(index)


def _by_relevance(passages: list[_Passage], interests: Sequence[Interest]) -> list[int]:
    """Best first. A criterion's claim weakens with each passage it gets, so that all get some."""
    if not passages:
        return []
    texts = all_searchable(passage.text for passage in passages)
    claims: list[tuple[float, int]] = []
    for interest in interests:
        scores = [0.0] * len(passages)
        for term, holders in find_terms(interest.weights, texts):
            for index in holders:  # a word that is everywhere on the page says little
                scores[index] += interest.weights[term] / math.sqrt(len(holders))
        if interest.wants_prices:
            for index, passage in enumerate(passages):
                if has_price(passage.text):
                    scores[index] += 5
                    if index:
                        scores[index - 1] += 1.5
        ranked = sorted((i for i, score in enumerate(scores) if score), key=lambda i: -scores[i])
        claims += ((scores[i] / math.sqrt(rank), i) for rank, i in enumerate(ranked, 1))
    return [index for _, index in sorted(claims, key=lambda claim: -claim[0])]
