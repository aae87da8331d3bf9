"""Finds the e-mail addresses in a line of text, and the digits that may be phone numbers."""

import re
import unicodedata
from collections.abc import Iterator
from enum import StrEnum, auto
from itertools import islice
from typing import NamedTuple

from leadfleet.records.page import MAYBE_HIDDEN, STRUCK_OUT, TARGET

_AT = r"(?:@| ?[\[({] ?(?:at|@) ?[\])}] ?)"
_DOT = r"(?:\.| ?[\[({] ?(?:dot|punkt) ?[\])}] ?)"
_LETTER = r"[a-z\dß-öø-ɏ]"  # scripts with no spaces run right up to an address
_EMAIL = re.compile(
    rf"(?<!{_LETTER})(?<![/._%+-]){_LETTER}(?:{_LETTER}|['_%+-]|{_DOT}){{0,63}}{_AT}"
    rf"(?:(?:{_LETTER}|-){{1,63}}{_DOT}){{1,5}}"
    r"(?-i:(?:[A-Za-z][a-z]{1,23}|[A-Z]{2,24})(?![a-z\d@]))",
    re.IGNORECASE,
)
_FILE_ENDING = re.compile(r"\.(?:png|jpe?g|gif|webp|svg|avif|js|css)$")
NORTH_AMERICAN = r"(?:\+?1[ .-]?)?(?:\([2-9]\d\d\) ?|[2-9]\d\d[ .-])\d{3}[ .-]\d{4}"
_DIGITS = re.compile(
    rf"(?<![A-Za-z\d/=#_$€£+-])(?<!\d[.,])(?:{NORTH_AMERICAN}(?![\d-])"
    rf"|(?!\d{{5}} {NORTH_AMERICAN})(?:\(?\+ ?)?\(?\d(?:[ ()./‐‑–−-]{{0,4}}\d){{6,30}})"
)
# Opening hours often follow a number, and their digits are no part of it.
_HOURS = re.compile(
    r"\b(?:24(?:/7| ?(?:hours?|hrs?|h|Stunden)\b)|\d\d?(?::\d\d| ?[ap]m\b)"
    r"|(?<![\d.])\d\d?\.\d\d ?[–-] ?\d\d?\.\d\d(?![\d.]))"
)
_DATE = re.compile(
    r"\d\d?([./-])\d\d?\1(?:19|20)\d\d\b|(?:19|20)\d\d ?[–/-] ?(?:19|20|\d\d-)\d\d\b"
)
_BETWEEN_NUMBERS = re.compile(r" ?/ ?| [–-] | (?=[0(])")
_UNIT = re.compile(r" ?[€$£%]")
_MOST_IN_A_LINE = 20  # a line with more is a directory or a table of figures
_FEWEST_DIGITS = 7
_WHOLE_NUMBER_DIGITS = 10


class Channel(StrEnum):
    """Names a way to reach someone."""

    PHONE = auto()
    EMAIL = auto()


class Mention(NamedTuple):
    """Holds a phone number or an e-mail address, and where in its line it stands."""

    channel: Channel
    text: str  # a number as it is written, or an address in lower case
    start: int
    end: int  # after its link's target, if it has one
    link: str = ""  # the number or address that a click on it leads to


def readable(line: str) -> str:
    """Return a page's line with plain digits, and with no marks but contact links' targets."""
    line = unicodedata.normalize("NFKC", STRUCK_OUT.sub("", line.replace(MAYBE_HIDDEN, "")))
    return TARGET.sub(lambda target: target[0] if _linked(target) else "", line).strip()


def mentions_in(line: str) -> list[Mention]:
    """Return the mentions in a `readable` line, in order.

    A link's target counts only if its label is no number or address. Where the two differ, the
    link was usually copied from a colleague's.
    """
    visible = TARGET.sub(_blank, line)
    found = list(islice(_emails(visible), _MOST_IN_A_LINE))
    rest = _HOURS.sub(_blank, _EMAIL.sub(_blank, visible) if found else visible)
    found += islice(_numbers(rest), _MOST_IN_A_LINE)
    by_end = {mention.end: mention for mention in found}
    for target in islice(TARGET.finditer(line), _MOST_IN_A_LINE):
        if (linked := _linked(target)) is None:
            continue
        label = by_end.get(target.start())
        if label and label.channel is linked.channel:
            by_end[label.end] = label._replace(end=target.end(), link=linked.text)
        else:
            by_end[target.end()] = linked
    return sorted(by_end.values(), key=lambda mention: mention.start)


def digits_of(text: str) -> str:
    """Return the digits of a number in any script, as ASCII."""
    return "".join(str(int(digit)) for digit in re.findall(r"\d", text))


def _linked(target: re.Match[str]) -> Mention | None:
    """Return the number or address that a link leads to, if it leads to one."""
    scheme, _, address = target[1].partition(":")
    if scheme == "tel" and (number := next(_numbers(address.lstrip("/")), None)):
        return Mention(Channel.PHONE, number.text, *target.span(), number.text)
    if scheme == "mailto" and (email := next(_emails(address), None)):
        return Mention(Channel.EMAIL, email.text, *target.span(), email.text)
    return None


def _emails(text: str) -> Iterator[Mention]:
    if "@" not in text and not re.search(_AT, text, re.IGNORECASE):
        return
    for found in _EMAIL.finditer(text):
        address = re.sub(_DOT, ".", re.sub(_AT, "@", found[0].lower()))
        if not _FILE_ENDING.search(address):
            yield Mention(Channel.EMAIL, address, *found.span())


def _numbers(text: str) -> Iterator[Mention]:
    position = 0
    while found := _DIGITS.search(text, position):
        number = _first_number(found[0])
        position = found.start() + len(number)
        start = found.start()
        if number.startswith("(") and ")" not in number:  # the bracket is the sentence's
            number, start = number[1:], start + 1
        if not (_DATE.match(number) or _UNIT.match(text, position)):
            yield Mention(Channel.PHONE, number, start, position)


def _first_number(digits: str) -> str:
    """Cut a row of digits where a whole number ends and another begins."""
    for gap in _BETWEEN_NUMBERS.finditer(digits):
        first, rest = digits[: gap.start()], digits[gap.end() :]
        is_whole = len(digits_of(first)) >= _WHOLE_NUMBER_DIGITS
        if is_whole and len(digits_of(rest)) >= _FEWEST_DIGITS:
            return first
    return digits


def _blank(match: re.Match[str]) -> str:
    """Return a filler of the same length, which no number or address runs across."""
    return "\0" * len(match[0])
