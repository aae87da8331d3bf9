"""Whether a quote is really on a page."""

import re
import unicodedata
from itertools import accumulate

from leadfleet.records.page import Page
from leadfleet.records.text import tidy
from leadfleet.worker.page.interests import has_price

MAX_CHARS = 600
_TYPOGRAPHY = str.maketrans(dict.fromkeys('‘’‚‛′‹›`´“”„‟″«»"', "'") | dict.fromkeys("‐‑‒–—―−", "-"))
_WRAPPING = " '.,;:!?…→›>»"
_WORD = re.compile(r"[\u0e00-\u0e7f]{1,4}|[\u3000-\u9fff]{1,2}|[^\s\u0e00-\u0e7f\u3000-\u9fff]+")
_MIDDLE = re.compile(r"[a-z]{2}|\d[.,]?\d")


def is_on(page: Page, quote: str) -> bool:
    """Ignores whitespace, case and typography. A word or two must be a whole label or a price."""
    quote = tidy(quote)
    folded = _fold(quote).strip(_WRAPPING)
    words = [word for word in _WORD.findall(folded) if any(map(str.isalnum, word))]
    if not words or len(quote) > MAX_CHARS:
        return False

    lines = page.lines()
    squeezed = folded.replace(" ", "")
    if len(words) <= 2 and not has_price(quote):
        short = (line for line in lines if len(line) < len(quote) + 20)
        return quote in lines or any(
            _fold(x).strip(_WRAPPING).replace(" ", "") == squeezed for x in short
        )
    # A quote is usually exact, and then the rest of the page need not be folded.
    exact = next((line for line in lines if quote in line), "")
    return _holds(_fold(exact), squeezed) or _holds(_fold(" ".join(lines)), squeezed)


def _holds(text: str, squeezed: str) -> bool:
    """Spaces may differ inside the quote, but it may not start or end inside a word or a number."""
    words = text.split()
    whole = "".join(words)
    spaces = set(accumulate(map(len, words), initial=0))

    def is_edge(at: int) -> bool:
        if at in spaces:
            return True
        reach = at + (1 if at + 1 in spaces else 2)
        return not _MIDDLE.match(whole, at - 1, reach)

    start = whole.find(squeezed)
    while start >= 0 and not (is_edge(start) and is_edge(start + len(squeezed))):
        start = whole.find(squeezed, start + 1)
    return start >= 0


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text.translate(_TYPOGRAPHY)).casefold()
