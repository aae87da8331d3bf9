"""Whether a quote is really on a page, and where."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from leadfleet.records.clean_text import tidy
from leadfleet.records.page import ANNOTATION, GAP, STRUCK_OUT, TARGET, Page
from leadfleet.worker.page.detect.prices import has_price
from leadfleet.worker.page.excerpt import link_line
from leadfleet.worker.page.passages import head_lines

MAX_CHARS = 600
_LETTER = r"[^\W\u0e00-\u0eff\u3000-\ud7af]"  # scripts with no spaces run right up to an address
EMAIL = re.compile(rf"(?:{_LETTER}|[.+-])+@(?:{_LETTER}|-)+(?:\.(?:{_LETTER}|-)+)+")
_PHONE = re.compile(r"\d(?:[ ()./–-]{0,3}\d){6,}")

_TYPOGRAPHY = str.maketrans(dict.fromkeys('‘’‚‛′‹›`´“”„‟″«»"', "'") | dict.fromkeys("‐‑‒–—―−", "-"))
_WRAPPING = " '.,;:!?…→›>»"
_WORD = re.compile(r"[\u0e00-\u0e7f]{1,4}|[\u3000-\u9fff]{1,2}|[^\s\u0e00-\u0e7f\u3000-\u9fff]+")
_NUMBER = re.compile(r"\d[.,]?\d")
# These scripts put no space between words. A word's edge shows only in a negation before it, or
# in a run of katakana.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3000-\u9fff]")
_UNSPACED_MIDDLE = re.compile("[\u30a1-\u30fa\u30fc]{2}")
_NEGATION = re.compile("(?:[不非無无没未]|ไม่)$")
_CROSSES = "✗✘✕❌"
_GROUP_OF_THOUSANDS = re.compile(r"(?<![\w$£.,])\d{1,3}(?: \d{3})* \0\d{3}(?!\d)")
_LONE_SCALE = re.compile(r"(?:[kKMB]|bn|[mMbB]illion)\+?")
_HANGUL = re.compile("[\uac00-\ud7af]")
_OUR_WORDS = re.compile(r"^(?:Title|Description|Data): |^- (?=.*: https?://)|: https?://\S+$")
_STRUCK_MARK = "[struck out:"
# A site's line that starts like one of our labels is shown after a backslash.
_ESCAPE = re.compile(r"^\\|(?<= )\\(?=[\w ]+:)")
_OPTIONAL_MARKS = re.compile(rf"{ANNOTATION.pattern}|{TARGET.pattern}|\|")


class Span(NamedTuple):
    line: int
    start: int
    end: int


def is_on(page: Page, quote: str) -> bool:
    """Tell whether the page has the quote, whatever its spacing, case and typography.

    A word or two count only as a price, a contact detail, or whole lines or cells.
    """
    quote = _trimmed(quote)
    if not any(map(str.isalnum, _fold(quote))):
        return False
    has_quote = _has_as_whole_lines if _is_short(quote) else _has
    return any(has_quote(lines, quote) for lines in _readings(page, quote))


def why_refused(pages: Iterable[Page], quote: str) -> str:
    """Tell the model why `is_on` found its quote on none of the pages, and what to do."""
    quote = _trimmed(quote)
    squeezed = _squeezed(quote)
    pages = list(pages)
    readings = [lines for page in pages for lines in _readings(page, quote)]
    if GAP in quote:
        return f"that quote runs across a {GAP}. Copy a phrase from one side of it."
    if not squeezed or any(_has(lines, quote) for lines in readings):
        return "that quote is too short. Copy three words or more, or a whole line."
    if any(squeezed in _squeezed("".join(lines)) for lines in readings):
        return "that quote starts or ends inside a word or a number. Copy more of its line."
    unmarked = (re.sub(r"\[struck out:|\]", "", " ".join(page.lines())) for page in pages)
    if any(_has([text], quote) for text in unmarked):
        return "that quote has words that are struck out on the page. Copy what still holds."
    return "that quote is not on any page you were shown. Copy a phrase exactly."


def as_evidence(quote: str) -> str:
    """Return a checked quote in the page's own words, less those that were added to show it."""
    text = _trimmed(quote)
    if not _ESCAPE.match(text):
        text = _OUR_WORDS.sub("", text)
    text = _ESCAPE.sub("", text)
    return TARGET.sub(lambda target: target[0] if _is_contact(target[1]) else "", text) or quote


def with_its_neighbours(page: Page, quote: str) -> str:
    """Return a checked quote with the word before it and the word after it.

    The targets of the page's phone links follow, since one may give the same number in full.
    """
    lines = [ANNOTATION.sub("", STRUCK_OUT.sub("", line)) for line in page.lines()]
    targets = TARGET.finditer(" ".join(lines)) if _PHONE.search(quote) else ()
    phone_links = "".join(target[0] for target in targets if target[1].startswith("tel:"))
    if not (spans := locate(lines, quote)):
        return quote + phone_links
    text = " ".join(lines[span.line][span.start : span.end] for span in spans)
    before = re.search(r"(?:\S+ )?\S*$", lines[spans[0].line][: spans[0].start][-100:])
    after = re.match(r"\S*(?: \S+)?", lines[spans[-1].line][spans[-1].end :])
    # A counter often has its number in one block and its "M+" in the next.
    scale = _LONE_SCALE.fullmatch("".join(lines[spans[-1].line + 1 :][:1]))
    ending = (after and after[0]) or (scale[0] if scale else "")
    return f"{before and before[0]}{text}{ending}{phone_links}"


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
    folded = list(map(_fold, lines))
    if not squeezed or (start := _find(" ".join(folded), squeezed)) < 0:
        return []
    end = start + len(squeezed)
    edges = list(accumulate((len("".join(line.split())) for line in folded), initial=0))

    def span(number: int) -> Span:
        line, before = lines[number], edges[number]

        def reach(length: int) -> int:  # folding may change a text's length, but only forwards
            return before + len("".join(_fold(line[:length]).split()))

        lengths = range(len(line) + 1)
        first = max(bisect_right(lengths, max(start, before), key=reach) - 1, 0)
        return Span(number, first, min(bisect_left(lengths, end, key=reach), len(line)))

    return list(map(span, range(bisect_right(edges, start) - 1, bisect_left(edges, end))))


def _readings(page: Page, quote: str) -> Iterator[list[str]]:
    """The page as it was shown, and without the marks that a quote may leave out.

    Struck-out text counts only in a quote that keeps its mark.
    """
    lines = [ANNOTATION.sub("", line) for line in page.lines()]
    if _STRUCK_MARK not in quote:
        lines = [STRUCK_OUT.sub(GAP, line) if _STRUCK_MARK in line else line for line in lines]
    yield lines
    yield [TARGET.sub("", line).replace(GAP, "").replace("|", "") for line in lines]
    if _OUR_WORDS.search(quote) or "://" in quote:
        yield [*head_lines(page), *map(link_line, page.links)]
        yield [f"{link.label}: {link.url}" for link in page.links]


def _is_short(quote: str) -> bool:
    words = [word for word in _WORD.findall(_fold(quote)) if any(map(str.isalnum, word))]
    return len(words) <= 2 and not (has_price(quote) or EMAIL.search(quote) or _PHONE.search(quote))


def _has(lines: list[str], quote: str) -> bool:
    # A quote is usually exact, and then the rest of the page need not be folded.
    exact = next((line for line in lines if quote in line), "")
    return any(_find(_fold(text), _squeezed(quote)) >= 0 for text in (exact, " ".join(lines)))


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


def _is_contact(target: str) -> bool:
    return target.startswith(("mailto:", "tel:"))


def _find(text: str, squeezed: str) -> int:
    """Spaces may differ inside the quote, but it may not start or end inside a word or a number."""
    words = text.split()
    whole = "".join(words)
    spaces = set(accumulate(map(len, words), initial=0))

    def is_edge(at: int) -> bool:
        if at in spaces:
            return True
        pair = whole[at - 1 : at + 1]
        if "n't" in (whole[at - 1 : at + 2], whole[at - 2 : at + 1]):
            return False
        if _UNSPACED.search(pair):
            return not _UNSPACED_MIDDLE.fullmatch(pair)
        in_a_number = _NUMBER.match(whole, at - 1, at + (1 if at + 1 in spaces else 2))
        return not (in_a_number or all(map(_is_letter, pair)))

    def spaced(start: int, end: int) -> str:
        places = range(max(start, 0), min(end, len(whole)))
        return "".join(whole[n] + " " * (n + 1 in spaces) for n in places)

    def starts_a_word(at: int) -> bool:
        if at and whole[at - 1] in _CROSSES:
            return False
        if at in spaces:
            return not _GROUP_OF_THOUSANDS.search(f"{spaced(at - 8, at)}\0{spaced(at, at + 4)}")
        before = whole[max(at - 3, 0) : at] if at - 1 not in spaces else whole[at - 1]
        joined = re.search(r"[^\W\d]-$|\d[.,]$", before) and whole[at].isalnum()  # "non-profit"
        return is_edge(at) and not (joined or _NEGATION.search(before))

    def ends_a_word(at: int) -> bool:
        return is_edge(at) or bool(_HANGUL.match(whole, at - 1))  # a particle may follow

    start = whole.find(squeezed)
    while start >= 0 and not (starts_a_word(start) and ends_a_word(start + len(squeezed))):
        start = whole.find(squeezed, start + 1)
    return start


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM"


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text.translate(_TYPOGRAPHY)).casefold().replace("\\", " ")
