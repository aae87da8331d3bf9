"""Quotes, shown where they stand in the stored pages."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from leadfleet.records.codes import FoundBy
from leadfleet.records.note import Note
from leadfleet.records.page import Page
from leadfleet.worker.agent.checks.quotes import Span, locate

_LINES_AROUND, _CHARS_AROUND = 1, 160

Line = list[tuple[str, bool]]  # stretches of text, and whether each is quoted


class Stored(NamedTuple):
    page: Page
    lines: list[Line]


class Shown(NamedTuple):
    passages: dict[str, list[Line]]  # by the id of a criterion or field, while its page is kept
    pages: list[Stored]


def show(note: Note, stored: Iterable[Page]) -> Shown:
    """A page that has been fetched again since, and has changed, is not the one that was quoted."""
    read = {(source.url, source.sha256) for source in note.pages}
    pages = {page.url: page for page in stored if (page.url, page.sha256) in read}
    quoted = [answer for answer in note.answers if answer.source is FoundBy.MODEL]
    shown = Shown({}, [])
    for page in (pages[source.url] for source in note.pages if source.url in pages):
        lines = _readable(page)
        spans = defaultdict(list)
        for item in quoted:
            if item.quote and item.url == page.url and (found := locate(lines, item.quote)):
                shown.passages[item.id] = _passage(lines, found)
                for span in found:
                    spans[span.line].append(span)
        marked = [_marked(text, spans.get(number, ())) for number, text in enumerate(lines)]
        shown.pages.append(Stored(page, marked))
    return shown


def _readable(page: Page) -> list[str]:
    """Less the link labels that the text has already."""
    lines = page.lines()
    text, labels = lines[: len(lines) - len(page.links)], [link.label for link in page.links]
    said = set(text)
    return [line for line in (*text, *(x for x in dict.fromkeys(labels) if x not in said)) if line]


def _passage(lines: list[str], spans: list[Span]) -> list[Line]:
    first, last = spans[0].line, spans[-1].line
    by_line = {span.line: [span] for span in spans}
    numbers = range(max(first - _LINES_AROUND, 0), min(last + _LINES_AROUND + 1, len(lines)))
    # A description often repeats the opening line, which adds nothing to it.
    kept = (n for n in numbers if n in by_line or lines[n] not in (lines[first], lines[last]))
    return [_shortened(_marked(lines[n], by_line.get(n, ()))) for n in kept]


def _marked(text: str, spans: Sequence[Span]) -> Line:
    line, at = [], 0
    for _, start, end in sorted(spans):
        if end > at:
            line += [(text[at:start], False), (text[max(start, at) : end], True)]
            at = end
    return [part for part in (*line, (text[at:], False)) if part[0]]


def _shortened(line: Line) -> Line:
    def cut(number: int, text: str) -> str:
        leads_to_quote = number + 1 < len(line)
        return f"…{text[-_CHARS_AROUND:]}" if leads_to_quote else f"{text[:_CHARS_AROUND]}…"

    return [
        (text if quoted or len(text) <= _CHARS_AROUND else cut(number, text), quoted)
        for number, (text, quoted) in enumerate(line)
    ]
