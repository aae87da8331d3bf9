"""Keeps leadfleet's marks, such as "[struck out: $49]", apart from a site's own text.

While a page's text is built, line breaks, annotations and the brackets of marks are written as
placeholders. These are lone surrogates, which parsed HTML cannot hold, so no page can forge one.
They become real marks only after the site's text has been escaped.
"""

import re
from enum import IntFlag

from leadfleet.records.clean_text import tidy
from leadfleet.records.page import COMMENT, MAYBE_HIDDEN, TESTIMONIAL, escape_marks


class Annotation(IntFlag):
    """Says why some text may not be the company's own visible words."""

    NONE = 0
    COMMENT = 1
    TESTIMONIAL = 2
    MAYBE_HIDDEN = 4


BREAK = "\ud810"
_OPEN = "\ud811"
_CLOSE = "\ud812"
# SWITCHES[annotations] is the placeholder that puts those annotations on the text after it.
SWITCHES = "".join(chr(0xD800 + annotations) for annotations in range(8))
_SWITCH = re.compile(f"([{SWITCHES}])")
_MARKS = {
    Annotation.COMMENT: COMMENT,
    Annotation.TESTIMONIAL: TESTIMONIAL,
    Annotation.MAYBE_HIDDEN: MAYBE_HIDDEN,
}


def _prefix(annotations: int) -> str:
    return "".join(f"{mark} " for flag, mark in _MARKS.items() if flag & annotations)


_PREFIXES = {switch: _prefix(annotations) for annotations, switch in enumerate(SWITCHES)}


def protect(mark: str) -> str:
    """Replace a mark's brackets with placeholders. A mark nested in it gets parentheses."""
    mark = mark.replace(_OPEN, "(").replace(_CLOSE, ")")
    return mark.replace("[", _OPEN).replace("]", _CLOSE)


def finish(text: str) -> str:
    """Escape the site's imitations of our marks, and give our own their brackets back."""
    return escape_marks(text).replace(_OPEN, "[").replace(_CLOSE, "]")


def lines_of(pieces: list[str]) -> list[str]:
    """Join pieces of text into lines. Annotated words get a line of their own."""
    lines = []
    switch = SWITCHES[Annotation.NONE]  # the latest one, which holds across lines
    for line in filter(None, map(str.strip, "".join(pieces).split(BREAK))):
        if "  " in line or not line.isprintable():  # as all white space is but the space
            line = " ".join(line.split())
        if line.isprintable():  # most lines hold no placeholder, and this is quicker
            lines.append(_PREFIXES[switch] + escape_marks(line))
            continue
        first, *rest = _SWITCH.split(line)  # the rest alternates between a switch and its text
        text_by_switch = {switch: first}
        for switch, text in zip(rest[::2], rest[1::2], strict=True):
            text_by_switch[switch] = text_by_switch.get(switch, "") + text
        for its_switch, text in text_by_switch.items():
            if finished := tidy(finish(text)):
                lines.append(_PREFIXES[its_switch] + finished)
    return lines
