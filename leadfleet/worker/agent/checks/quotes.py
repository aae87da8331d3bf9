"""Checks whether a quote is really on a page, and finds where.

Text is compared after it is folded (case and typography made uniform) and squeezed (folded, with
its spaces removed).
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from leadfleet.records.clean_text import replaced, tidy
from leadfleet.records.page import ANNOTATION, GAP, STRUCK_OUT, TARGET, Page
from leadfleet.worker.page.detect.prices import has_price
from leadfleet.worker.page.excerpt import link_line
from leadfleet.worker.page.passages import head_lines

MAX_CHARS = 600
_LETTER = r"[^\W\u0e00-\u0eff\u3000-\ud7af]"  # scripts with no spaces run right up to an address
EMAIL = re.compile(rf"(?:{_LETTER}|[.+-])+@(?:{_LETTER}|-)+(?:\.(?:{_LETTER}|-)+)+")
_PHONE = re.compile(r"\d(?:[ ()./–-]{0,3}\d){6,}")

_TYPOGRAPHY = dict.fromkeys('‘’‚‛′‹›`´“”„‟″«»"', "'") | dict.fromkeys("‐‑‒–—―−", "-")
_WRAPPING = " '.,;:!?…→›>»"
_WORD = re.compile(r"[\u0e00-\u0e7f]{1,4}|[\u3000-\u9fff]{1,2}|[^\s\u0e00-\u0e7f\u3000-\u9fff]+")
_NUMBER = re.compile(r"\d[.,]?\d")
# These scripts put no space between words. A word's edge shows only in a negation before it, or
# in a run of katakana.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u9fff]")
_UNSPACED_MIDDLE = re.compile("[\u30a1-\u30fa\u30fc]{2}")
_NEGATION = re.compile("(?:[不非無无没未]|ไม่)$")
_CROSSES = "✗✘✕❌"
_JOINER = re.compile(r"[^\W\d]-$|\d[.,]$")  # as in "non-profit" and "4.99"
# A NUL stands for the place where the quote would start.
_GROUP_OF_THOUSANDS = re.compile(r"(?<![\w$£.,])\d{1,3}(?: \d{3})* \0\d{3}(?!\d)")
_LONE_SCALE = re.compile(r"(?:[kKMB]|bn|[mMbB]illion)\+?")
_HANGUL = re.compile("[\uac00-\ud7af]")
_ADDED_LABELS = re.compile(r"^(?:Title|Description|Data): |^- (?=.*: https?://)|: https?://\S+$")
_STRUCK_MARK = "[struck out:"
# A site's line that starts like one of our labels is shown after a backslash.
_ESCAPE = re.compile(r"^\\|(?<= )\\(?=[\w ]+:)")
_OPTIONAL_MARKS = re.compile(rf"{ANNOTATION.pattern}|{TARGET.pattern}|\|")


class Span(NamedTuple):
    """Marks a range of characters in one of a page's lines."""

    line: int
    start: int
    end: int


def is_on_page(page: Page, quote: str) -> bool:
    """Tell whether the page has the quote, whatever its spacing, case and typography.

    A word or two count only as a price, a contact detail, or whole lines or cells.
    """
    quote = _trimmed(quote)
    if not any(map(str.isalnum, _fold(quote))):
        return False
    has_quote = _has_as_whole_lines if _is_short(quote) else _has
    return any(has_quote(lines, quote) for lines in _variants(page, quote))


def why_refused(pages: Iterable[Page], quote: str) -> str:
    """Tell the model why `is_on_page` found its quote on none of the pages, and what to do."""
    quote = _trimmed(quote)
    squeezed = _squeezed(quote)
    pages = list(pages)
    variants = [lines for page in pages for lines in _variants(page, quote)]
    if GAP in quote:
        return f"that quote runs across a {GAP}. Copy a phrase from one side of it."
    if not squeezed or any(_has(lines, quote) for lines in variants):
        return "that quote is too short. Copy three words or more, or a whole line."
    if any(squeezed in _squeezed("".join(lines)) for lines in variants):
        return "that quote starts or ends inside a word or a number. Copy more of its line."
    unmarked = (re.sub(r"\[struck out:|\]", "", " ".join(page.lines())) for page in pages)
    if any(_has([text], quote) for text in unmarked):
        return "that quote has words that are struck out on the page. Copy what still holds."
    return "that quote is not on any page you were shown. Copy a phrase exactly."


def as_evidence(quote: str) -> str:
    """Return a checked quote in the page's own words, less those that were added to show it."""
    text = _trimmed(quote)
    if not _ESCAPE.match(text):
        text = _ADDED_LABELS.sub("", text)
    text = _ESCAPE.sub("", text)
    text = TARGET.sub(_keep_if_contact, text)
    return text or quote


def with_its_neighbours(page: Page, quote: str) -> str:
    """Return a checked quote with the word before it and the word after it.

    The targets of the page's phone links follow, since one may give the same number in full.
    """
    lines = [ANNOTATION.sub("", STRUCK_OUT.sub("", line)) for line in page.lines()]
    targets = TARGET.finditer(" ".join(lines)) if _PHONE.search(quote) else ()
    phone_links = "".join(target[0] for target in targets if target[1].startswith("tel:"))
    spans = locate(lines, quote)
    if not spans:
        return quote + phone_links
    text = " ".join(lines[span.line][span.start : span.end] for span in spans)
    first, last = spans[0], spans[-1]
    before = _matched(re.search(r"(?:\S+ )?\S*$", lines[first.line][: first.start][-100:]))
    after = _matched(re.match(r"\S*(?: \S+)?", lines[last.line][last.end :]))
    if not after and last.line + 1 < len(lines):
        # A counter often has its number in one block and its "M+" in the next.
        after = _matched(_LONE_SCALE.fullmatch(lines[last.line + 1]))
    return before + text + after + phone_links


def _matched(match: re.Match[str] | None) -> str:
    return match[0] if match else ""


def locate(lines: Sequence[str], quote: str) -> list[Span]:
    """Find where a checked quote stands, as a span in each line that it runs through."""
    quote = _trimmed(quote)
    # Marks are blanked out rather than removed, so that each word keeps its offset.
    for marks in (ANNOTATION, _OPTIONAL_MARKS):
        blanked = [marks.sub(lambda mark: " " * len(mark[0]), line) for line in lines]
        if spans := _spans(blanked, marks.sub(" ", quote)):
            return spans
    return []


def _spans(lines: Sequence[str], quote: str) -> list[Span]:
    for number, line in enumerate(lines):
        if quote and line.strip() == quote:
            return [Span(number, line.index(quote), len(line.rstrip()))]
    squeezed = _squeezed(quote)
    if not squeezed:
        return []
    folded = [_fold(line) for line in lines]
    start = _find(" ".join(folded), squeezed)
    if start < 0:
        return []
    end = start + len(squeezed)

    # These offsets, like `start` and `end`, are in the folded text with its spaces removed.
    line_starts = list(accumulate(map(_length_without_spaces, folded), initial=0))
    first_line = bisect_right(line_starts, start) - 1
    last_line = bisect_left(line_starts, end) - 1
    spans = []
    for number in range(first_line, last_line + 1):
        offset = line_starts[number]
        line_start, line_end = _unfolded_range(lines[number], max(start - offset, 0), end - offset)
        spans.append(Span(number, line_start, line_end))
    return spans


def _unfolded_range(line: str, start: int, end: int) -> tuple[int, int]:
    """Convert offsets in the folded, spaceless line to offsets in the line itself."""

    # Folding may change a text's length, but a longer prefix never folds to a shorter one.
    def folded_length(prefix_length: int) -> int:
        return _length_without_spaces(_fold(line[:prefix_length]))

    prefix_lengths = range(len(line) + 1)
    first = bisect_right(prefix_lengths, start, key=folded_length) - 1
    last = bisect_left(prefix_lengths, end, key=folded_length)
    return max(first, 0), min(last, len(line))


def _length_without_spaces(text: str) -> int:
    return len("".join(text.split()))


def _variants(page: Page, quote: str) -> Iterator[list[str]]:
    """Yield the page's lines as they were shown, and without the marks that a quote may omit.

    Struck-out text counts only in a quote that keeps its mark.
    """
    lines = [ANNOTATION.sub("", line) if "[" in line else line for line in page.lines()]
    if _STRUCK_MARK not in quote:
        lines = [STRUCK_OUT.sub(GAP, line) if _STRUCK_MARK in line else line for line in lines]
    yield lines
    yield [_without_marks(line) if "[" in line or "|" in line else line for line in lines]
    if _ADDED_LABELS.search(quote) or "://" in quote:
        yield [*head_lines(page), *map(link_line, page.links)]
        yield [f"{link.label}: {link.url}" for link in page.links]


def _without_marks(line: str) -> str:
    return TARGET.sub("", line).replace(GAP, "").replace("|", "")


def _is_short(quote: str) -> bool:
    words = [word for word in _WORD.findall(_fold(quote)) if any(map(str.isalnum, word))]
    return len(words) <= 2 and not (has_price(quote) or EMAIL.search(quote) or _PHONE.search(quote))


def _has(lines: list[str], quote: str) -> bool:
    # A quote is usually exact, and then the rest of the page need not be folded.
    exact = next((line for line in lines if quote in line), "")
    squeezed = _squeezed(quote)
    return any(_find(_fold(text), squeezed) >= 0 for text in (exact, " ".join(lines)))


def _has_as_whole_lines(lines: list[str], quote: str) -> bool:
    """Tell whether the quote is one or more consecutive lines or cells, as "140 Employees" is."""
    cells = _fold("\n".join(lines)).replace("|", "\n").replace(" ", "")
    words = _fold(quote).replace("|", " ").strip(_WRAPPING).split()
    pattern = f"(?m)^[{_WRAPPING}]*" + "\n*".join(map(re.escape, words)) + f"[{_WRAPPING}]*$"
    return bool(re.search(pattern, cells))


def _squeezed(text: str) -> str:
    return _fold(text).strip(_WRAPPING).replace(" ", "")


def _trimmed(quote: str) -> str:
    quote = tidy(ANNOTATION.sub("", quote)).removeprefix(GAP).removesuffix(GAP).strip()
    return quote if len(quote) <= MAX_CHARS else quote[:MAX_CHARS].rsplit(" ", 1)[0]


def _keep_if_contact(target: re.Match[str]) -> str:
    return target[0] if target[1].startswith(("mailto:", "tel:")) else ""


def _find(text: str, squeezed: str) -> int:
    """Return where the quote starts in the text, counting no spaces, or -1 if it is not there.

    Spaces may differ inside the quote, but it may not start or end inside a word or a number.
    """
    haystack = _SpacelessText(text)
    start = haystack.chars.find(squeezed)
    while start >= 0:
        if haystack.can_start_at(start) and haystack.can_end_at(start + len(squeezed)):
            return start
        start = haystack.chars.find(squeezed, start + 1)
    return -1


class _SpacelessText:
    """Holds a text without its spaces, and remembers where its words start and end."""

    def __init__(self, text: str) -> None:
        self._words = text.split()
        self.chars = "".join(self._words)

    @cached_property
    def _spaces(self) -> set[int]:
        """Return the offsets at which a space was removed, and the two ends of the text."""
        return set(accumulate(map(len, self._words), initial=0))

    def can_start_at(self, at: int) -> bool:
        """Tell whether a quote may start here without losing part of a word, or a negation."""
        if at > 0 and self.chars[at - 1] in _CROSSES:
            return False
        if at in self._spaces:
            return not self._splits_thousands(at)
        look_back = 1 if at - 1 in self._spaces else 3
        before = self.chars[max(at - look_back, 0) : at]
        is_joined = _JOINER.search(before) and self.chars[at].isalnum()
        return self._is_word_edge(at) and not is_joined and not _NEGATION.search(before)

    def can_end_at(self, at: int) -> bool:
        """Tell whether a quote may end here without losing part of a word."""
        is_after_hangul = bool(_HANGUL.match(self.chars, at - 1))  # a particle may follow
        return self._is_word_edge(at) or is_after_hangul

    def _is_word_edge(self, at: int) -> bool:
        if at in self._spaces:
            return True
        if "n't" in (self.chars[at - 1 : at + 2], self.chars[at - 2 : at + 1]):
            return False  # "can" is not in "can't"
        pair = self.chars[at - 1 : at + 1]
        if _UNSPACED.search(pair):
            return not _UNSPACED_MIDDLE.fullmatch(pair)
        number_end = at + 1 if at + 1 in self._spaces else at + 2
        if _NUMBER.match(self.chars, at - 1, number_end):
            return False
        return not all(map(_is_letter, pair))

    def _splits_thousands(self, at: int) -> bool:
        """Tell whether the space at this offset is inside a number, as in "12 000"."""
        before = self._with_spaces(at - 8, at)
        after = self._with_spaces(at, at + 4)
        return bool(_GROUP_OF_THOUSANDS.search(f"{before}\0{after}"))

    def _with_spaces(self, start: int, end: int) -> str:
        text = ""
        for at in range(max(start, 0), min(end, len(self.chars))):
            text += self.chars[at]
            if at + 1 in self._spaces:
                text += " "
        return text


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM"


def _fold(text: str) -> str:
    uniform = unicodedata.normalize("NFKC", replaced(text, _TYPOGRAPHY))
    return uniform.casefold().replace("\\", " ")
