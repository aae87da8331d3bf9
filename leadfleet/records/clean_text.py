"""Cleans text from sites, lists and models, so that it is safe to store and to print."""

import re
import unicodedata
from collections.abc import Mapping

FORMULA_STARTS = frozenset("=+-@＝＋－＠")  # a spreadsheet runs a cell that starts with one

# Control characters could drive a terminal; the rest are invisible, or reorder what is shown.
_UNSEEN = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)


_ACCENTS = re.compile("[\u0300-\u036f]")
_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "ð": "d", "æ": "ae", "œ": "oe"}
_LETTERS_AND_APOSTROPHES = _LETTERS | dict.fromkeys("'’‘ʼ´`", "")


def tidy(text: str) -> str:
    """Return the text as one single-spaced line, without invisible characters."""
    line = " ".join(text.split())
    return line if line.isprintable() else " ".join(_UNSEEN.sub("", line).split())


def folded(text: str) -> str:
    """Return the text in the form that is searched: "Müller's" becomes "mullers"."""
    if text.isascii():
        return text.lower().replace("'", "")
    plain = unicodedata.normalize("NFKD", replaced(text.casefold(), _LETTERS_AND_APOSTROPHES))
    return unicodedata.normalize("NFC", _ACCENTS.sub("", plain))


def replaced(text: str, replacements: Mapping[str, str]) -> str:
    """Replace each key with its value. On text that is not ASCII, `translate` is far slower."""
    for old, new in replacements.items():
        if old in text:
            text = text.replace(old, new)
    return text


def duration(seconds: float) -> str:
    """Return a rounded length of time for people to read, such as "3 min"."""
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
