"""Placeholders that keep our marks apart from a site's text until that has been escaped.

They are lone surrogates, which parsed HTML cannot hold, so no page can forge one.
"""

import re
from enum import IntFlag

from leadfleet.records.clean_text import tidy
from leadfleet.records.page import COMMENT, MAYBE_HIDDEN, TESTIMONIAL, escape_marks


class Annotation(IntFlag):
    NONE = 0
    COMMENT = 1
    TESTIMONIAL = 2
    MAYBE_HIDDEN = 4


BREAK, _OPEN, _CLOSE = "\ud810", "\ud811", "\ud812"
SWITCHES = "".join(chr(0xD800 + bits) for bits in range(8))  # each starts a set of annotations
_SWITCH = re.compile(f"([{SWITCHES}])")
_PREFIXES = {
    switch: "".join(
        f"{mark} "
        for bit, mark in enumerate((COMMENT, TESTIMONIAL, MAYBE_HIDDEN))
        if bits >> bit & 1
    )
    for bits, switch in enumerate(SWITCHES)
}


def protect(mark: str) -> str:
    """Replace the brackets of one of our marks, and round those of any mark inside it."""
    mark = mark.replace(_OPEN, "(").replace(_CLOSE, ")")
    return mark.replace("[", _OPEN).replace("]", _CLOSE)


def finish(text: str) -> str:
    """Escape the site's imitations of our marks, and give our own their brackets back."""
    return escape_marks(text).replace(_OPEN, "[").replace(_CLOSE, "]")


def lines_of(pieces: list[str]) -> list[str]:
    """Join pieces of text into lines. Annotated words get a line of their own."""
    lines, switch = [], SWITCHES[0]
    single_spaced = " ".join("".join(pieces).split())
    for line in filter(None, map(str.strip, single_spaced.split(BREAK))):
        if line.isprintable():  # most lines hold no placeholder, and this is quicker
            lines.append(_PREFIXES[switch] + escape_marks(line))
            continue
        first, *rest = _SWITCH.split(line)
        texts = {switch: first}
        for switch, text in zip(rest[::2], rest[1::2], strict=True):
            texts[switch] = texts.get(switch, "") + text
        for annotations, text in texts.items():
            if finished := tidy(finish(text)):
                lines.append(_PREFIXES[annotations] + finished)
    return lines
