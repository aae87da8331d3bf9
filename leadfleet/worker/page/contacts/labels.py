"""Finds the words that say what kind of number some digits are, and tells a fax by them."""

import re
from collections.abc import Sequence
from itertools import takewhile

from leadfleet.config.contact_words import words
from leadfleet.records.page import CELL_EDGE
from leadfleet.worker.page.contacts.mentions import Mention, mentions_in

_LABEL_CHARS = 30
_CLAUSE_CHARS = 80
_MOST_ROWS = 60
_MOST_STACKED = 5
_CLAUSE_START = re.compile(r"\d{3}|[@,;|!?·•]|(?<=\w{4})\. ")
_JOINED = re.compile(r"\w\.? ?(?:[/&+]|and|und) ?\w")


def label_of(mention: Mention, lines: Sequence[str], place: int) -> str:
    """Return the words that announce a mention: those before it, or else the short lines above."""
    before = re.split(r"\d{3}|@", lines[place][: mention.start])[-1]
    if any(map(str.isalpha, before)):
        return " ".join(before.split()[-5:])[-2 * _LABEL_CHARS :]
    if re.search(r"\d{3}", lines[place][: mention.start]):  # it is the second of a list
        return re.split(r"\d{3}", lines[place])[0][-_LABEL_CHARS:]
    two_above, above = ["", "", *lines[max(place - 2, 0) : place]][-2:]
    if not _may_be_a_label(above):
        return ""
    is_under_a_heading = two_above.endswith(":") and _may_be_a_label(two_above)
    return f"{two_above} {above}" if is_under_a_heading else above


def _may_be_a_label(line: str) -> bool:
    return len(line) <= _LABEL_CHARS and not re.search(r"\d{3}", line)


def is_fax(mention: Mention, lines: Sequence[str], place: int) -> bool:
    """Tell whether a number is given as a fax's alone."""
    after = re.match(r" ?\(([^)\d]*)\)| (\w+)$", lines[place][mention.end :])
    if after and words("fax").occur_in(after[1] or after[2] or ""):
        return True
    if _is_a_fax_label(_column_heading(mention, lines, place)):
        return True
    if stacked := _stacked_label(lines, place):
        return _is_a_fax_label(stacked)
    is_labelled = _is_a_fax_label(label_of(mention, lines, place))
    return is_labelled or _speaks_of_a_fax(lines[place][: mention.start])


def _is_a_fax_label(label: str) -> bool:
    last_words = " ".join(re.findall(r"[^\W\d]+", label)[-2:])
    names_both = _JOINED.search(label) and words("phone").occur_in(label)
    return words("fax").occur_in(last_words) and not names_both


def _speaks_of_a_fax(before: str) -> bool:
    """Tell whether the clause that leads to a number names a fax and no phone."""
    clause = _CLAUSE_START.split(before[-_CLAUSE_CHARS:])[-1]
    clause = " ".join(re.findall(r"\w{2,}", clause))  # a lone F is a fax only as a label
    return words("fax").occur_in(clause) and not words("phone").occur_in(clause)


def _column_heading(mention: Mention, lines: Sequence[str], place: int) -> str:
    """Return the heading of the mention's column, if it is in a table that has headings."""
    edges = lines[place].count(CELL_EDGE)
    if not edges:
        return ""
    above = reversed(lines[max(place - _MOST_ROWS, 0) : place])
    rows = list(takewhile(lambda line: line.count(CELL_EDGE) == edges, above))
    if not rows or mentions_in(rows[-1]):
        return ""
    return rows[-1].split(CELL_EDGE)[lines[place].count(CELL_EDGE, 0, mention.start)]


def _stacked_label(lines: Sequence[str], place: int) -> str:
    """Return a line's label where a column of labels comes first, and then one of their values."""
    above = lines[max(place - 2 * _MOST_STACKED, 0) : place][::-1]
    earlier = len(list(takewhile(_is_a_bare_value, above)))
    labels = list(takewhile(_names_a_channel, above[earlier:]))[::-1]
    if len(labels) < 2:
        return ""
    rest = len(list(takewhile(_is_a_bare_value, lines[place : place + _MOST_STACKED])))
    return labels[earlier] if rest and earlier + rest == len(labels) else ""


def _is_a_bare_value(line: str) -> bool:
    return any(mention.start == 0 for mention in mentions_in(line))


def _names_a_channel(line: str) -> bool:
    names_one = any(words(kind).occur_in(line) for kind in ("phone", "fax", "email"))
    return names_one and _may_be_a_label(line)
