"""Cleans text from sites, lists and models, so that it is safe to store and to print."""

import re
import unicodedata

FORMULA_STARTS = frozenset("=+-@＝＋－＠")  # a spreadsheet runs a cell that starts with one

# Control characters could drive a terminal; the rest are invisible, or reorder what is shown.
_UNSEEN = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)


_ACCENTS = re.compile("[\u0300-\u036f]")
_LETTERS = str.maketrans("øłđıð", "oldid", "'’‘ʼ´`") | str.maketrans({"æ": "ae", "œ": "oe"})


def tidy(text: str) -> str:
    """Return the text as one single-spaced line, without invisible characters."""
    line = " ".join(text.split())
    return line if line.isprintable() else " ".join(_UNSEEN.sub("", line).split())


def folded(text: str) -> str:
    """Return the text in the form that is searched: "Müller's" becomes "mullers"."""
    if text.isascii():
        return text.lower().replace("'", "")
    plain = unicodedata.normalize("NFKD", text.casefold().translate(_LETTERS))
    return unicodedata.normalize("NFC", _ACCENTS.sub("", plain))


def duration(seconds: float) -> str:
    """Return a rounded length of time for people to read, such as "3 min"."""
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
