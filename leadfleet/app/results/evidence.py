"""Highlights a note's quotes in the stored pages that they came from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from leadfleet.records.codes import FoundBy
from leadfleet.records.note import Note
from leadfleet.records.page import Page
from leadfleet.worker.agent.checks.quotes import Span, locate

_LINES_AROUND = 1
_CHARS_AROUND = 160
_QUOTES_PAGES = (FoundBy.MODEL, FoundBy.CONTACT, FoundBy.OPENER)

Line = list[tuple[str, bool]]  # stretches of text, and whether each is quoted


class Stored(NamedTuple):
    """Holds a stored page, and its lines with the quotes highlighted."""

    page: Page
    lines: list[Line]


class Shown(NamedTuple):
    """Holds a note's highlighted evidence: a short passage for each quote, and the whole pages."""

    passages: dict[str, list[Line]]  # by the id of a criterion or field, while its page is kept
    pages: list[Stored]


def show(note: Note, stored: Iterable[Page]) -> Shown:
    """Highlight a note's quotes in the stored pages, skipping any that have changed since."""
    read = {(source.url, source.sha256) for source in note.pages}
    pages = {page.url: page for page in stored if (page.url, page.sha256) in read}
    quoted = [answer for answer in note.answers if answer.source in _QUOTES_PAGES]
    shown = Shown({}, [])
    for source in note.pages:
        if source.url not in pages:
            continue
        page = pages[source.url]
        lines = _display_lines(page)
        spans = defaultdict(list)  # by line number
        for answer in quoted:
            if not answer.quote or answer.url != page.url:
                continue
            if found := locate(lines, answer.quote):
                shown.passages[answer.id] = _passage(lines, found)
                for span in found:
                    spans[span.line].append(span)
        marked = [_highlight(text, spans.get(number, ())) for number, text in enumerate(lines)]
        shown.pages.append(Stored(page, marked))
    return shown


def _display_lines(page: Page) -> list[str]:
    """Return a page's non-empty lines, and then the link labels that are not among them."""
    lines = page.lines()
    text = lines[: len(lines) - len(page.links)]
    in_text = set(text)
    labels = dict.fromkeys(link.label for link in page.links)
    new_labels = [label for label in labels if label not in in_text]
    return [line for line in (*text, *new_labels) if line]


def _passage(lines: list[str], spans: list[Span]) -> list[Line]:
    """Return the lines of a quote, highlighted, with a little context."""
    first, last = spans[0].line, spans[-1].line
    by_line = {span.line: [span] for span in spans}
    start = max(first - _LINES_AROUND, 0)
    stop = min(last + _LINES_AROUND + 1, len(lines))
    passage = []
    for number in range(start, stop):
        # A description often repeats the opening line, which adds nothing to it.
        is_a_repeat = number not in by_line and lines[number] in (lines[first], lines[last])
        if not is_a_repeat:
            line = _highlight(lines[number], by_line.get(number, ()))
            passage.append(_truncate(line))
    return passage


def _highlight(text: str, spans: Sequence[Span]) -> Line:
    """Split a line into quoted and unquoted parts. The spans may overlap."""
    parts = []
    position = 0
    for _, start, end in sorted(spans):
        if end > position:
            parts.append((text[position:start], False))
            parts.append((text[max(start, position) : end], True))
            position = end
    parts.append((text[position:], False))
    return [(part, is_quoted) for part, is_quoted in parts if part]


def _truncate(line: Line) -> Line:
    """Truncate a line's long unquoted parts, keeping the text next to the quote."""
    parts = []
    for index, (text, is_quoted) in enumerate(line):
        leads_to_quote = index + 1 < len(line)
        if is_quoted or len(text) <= _CHARS_AROUND:
            parts.append((text, is_quoted))
        elif leads_to_quote:
            parts.append((f"…{text[-_CHARS_AROUND:]}", False))
        else:
            parts.append((f"{text[:_CHARS_AROUND]}…", False))
    return parts
