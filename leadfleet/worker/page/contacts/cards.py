"""Finds the title and the contact details that stand together with a person's name.

In a list of people, a title stands between two names, and is as near to one as to the other. The
list's ends tell whose it is: a list that starts with a name and ends with a title puts names first.
Where the layout is unclear, the person gets no title or detail, rather than a neighbour's.
"""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import groupby, takewhile
from typing import NamedTuple

from leadfleet.config.contact_words import words
from leadfleet.records.page import CELL_EDGE
from leadfleet.worker.page.contacts.pieces import Kind, Piece, Splitter

_REACH = 40  # the lines on each side of a name in which its list's ends are looked for
_LONGEST_CARD = 8
_MOST_CARDS = 20
_NAMES = (Kind.PERSON, Kind.NAME)


class Card(NamedTuple):
    """Holds what stands with one occurrence of a name."""

    lines: Sequence[str]  # the page's, or those of one column of a table
    line: int  # the name's
    title: Piece | None  # set if the title that is looked for is this person's
    details: list[Piece]


class _Side(Enum):
    BEFORE = auto()
    AFTER = auto()


def cards_of(splitter: Splitter, lines: Sequence[str]) -> Iterator[Card]:
    """Yield a card for each line that has the person's name."""
    places = [place for place, line in enumerate(lines) if splitter.name.search(line)]
    for place in places[:_MOST_CARDS]:
        yield from _cards_in_line(splitter, _own_column(splitter, lines, place), place)


def _own_column(splitter: Splitter, lines: Sequence[str], place: int) -> Sequence[str]:
    """Return the lines with only the person's column, if a table has people side by side."""
    cells = lines[place].split(CELL_EDGE)
    kinds = [{piece.kind for piece in splitter.pieces(cell, place)} for cell in cells]
    named = [number for number, found in enumerate(kinds) if not found.isdisjoint(_NAMES)]
    own = next((number for number in named if Kind.PERSON in kinds[number]), None)
    if own is None or len(named) < 2 or len(named) < len(cells) - 1:
        return lines
    rows = (line.split(CELL_EDGE) for line in lines)
    return [row[own] if len(row) == len(cells) else CELL_EDGE.join(row) for row in rows]


def _cards_in_line(splitter: Splitter, lines: Sequence[str], place: int) -> Iterator[Card]:
    pieces = splitter.pieces(lines[place], place)
    kinds = [piece.kind for piece in pieces]
    if Kind.PERSON not in kinds:  # the name is only a part of an address
        return
    at = kinds.index(Kind.PERSON)
    in_line = _Layout(pieces, at)
    title, details = in_line.title(), in_line.details()
    if CELL_EDGE in lines[place] and _is_one_persons_row(kinds):
        title = next((piece for piece in pieces if piece.is_the_title), None)
        details = [piece for piece in pieces if piece.kind is Kind.DETAIL]

    if splitter.as_one_piece(lines[place], place).kind is Kind.PERSON:
        first = max(place - _REACH, 0)
        nearby = enumerate(lines[first : place + _REACH], first)
        whole_lines = [splitter.as_one_piece(line, number) for number, line in nearby]
        in_page = _Layout(whole_lines, place - first, has_a_title=Kind.TITLE in kinds)
        title = title or in_page.title()
        details += in_page.details()
    yield Card(lines, place, title, details)


def _is_one_persons_row(kinds: Sequence[Kind]) -> bool:
    """Tell whether all of a table's row is about one person.

    A name in one word, as Japanese ones are, is not known as a name. A second title gives it away.
    """
    titles = sum(kind is Kind.TITLE for kind, _ in groupby(kinds))
    return Kind.NAME not in kinds and not (titles > 1 and Kind.OTHER in kinds)


class _Layout:
    """Reads the pieces around a name, which are those of its line or the lines of its page."""

    def __init__(self, pieces: Sequence[Piece], at: int, *, has_a_title: bool = False) -> None:
        """Take the pieces, of which the one `at` is the name, perhaps with a title of its own."""
        self._before = _without_repeats(pieces[:at][::-1])  # the nearest first
        self._after = _without_repeats(pieces[at + 1 :])
        self._side = None if has_a_title else self._side_of_titles()

    def title(self) -> Piece | None:
        """Return the piece with the title that is looked for, if it is this person's."""
        past_names = (piece for piece in self._before if piece.kind is not Kind.NAME)
        label = next(past_names, None)
        if label and label.is_a_label and label.is_the_title:  # "Directors: Ann Lee, Bo Chen"
            return label
        candidates = list(takewhile(lambda piece: piece.kind is Kind.DETAIL, self._after))
        if self._side is _Side.AFTER:
            candidates += _nearest_titles(self._after[len(candidates) :])
        elif self._side is _Side.BEFORE:
            candidates = _nearest_titles(self._before)
        return next((piece for piece in candidates if piece.is_the_title), None)

    def details(self) -> list[Piece]:
        """Return the numbers and addresses that follow the name, before anything else starts."""
        passed = list(takewhile(self._is_on_the_card, self._after))
        title_lines = {piece.line for piece in passed if piece.kind is Kind.TITLE}
        if len(title_lines) > 2 or len(passed) > _LONGEST_CARD or self._details_may_come_first():
            return []
        rest = self._after[len(passed) :]
        details = list(takewhile(lambda piece: piece.kind is Kind.DETAIL, rest))[:_LONGEST_CARD]
        channels = [mention.channel for piece in details for mention in piece.mentions]
        return [] if self._follows_a_name and len(channels) > len(set(channels)) else details

    def _is_on_the_card(self, piece: Piece) -> bool:
        """Tell whether a piece after the name is surely still about the person."""
        if piece.kind is not Kind.TITLE or self._side is not _Side.AFTER:
            return piece.kind is Kind.BIOGRAPHY
        # "Tim Head" has a word of a title, but no title starts as it does.
        return piece.is_the_title or words("role").occur_in(piece.text.split()[0])

    @property
    def _follows_a_name(self) -> bool:
        """Tell whether it may end a row of names, which a row of titles or numbers follows."""
        return bool(self._before) and self._before[0].kind is Kind.NAME

    def _side_of_titles(self) -> _Side | None:
        """Return on which side of a name this list has its title, or None if that is unclear."""
        before, beyond_first = _alternating(self._before, Kind.TITLE, Kind.DETAIL)
        after, beyond_last = _alternating(self._after, Kind.TITLE, Kind.DETAIL)
        if self._follows_a_name and after and len({piece.line for piece in after[0]}) > 1:
            return None
        starts_with_a_title, ends_with_a_title = len(before) % 2 == 1, len(after) % 2 == 1
        if ends_with_a_title and not starts_with_a_title:
            return _Side.AFTER
        if starts_with_a_title and not ends_with_a_title:
            return _Side.BEFORE if self._has_titles_first(before, after, beyond_last) else None
        if side := self._side_away_from_details():
            return side
        if starts_with_a_title:  # one of the two is a heading, or no part of the list
            return _Side.AFTER if _may_head_a_list(before[-1][-1]) else None
        # The last name may have a title that is in no word list. Then the first has none above it.
        is_open_above = beyond_first is None or words("team").occur_in(beyond_first.text)
        is_followed = beyond_last is not None and beyond_last.kind is Kind.OTHER
        return _Side.AFTER if is_open_above and is_followed else None

    def _has_titles_first(
        self, before: list[list[Piece]], after: list[list[Piece]], beyond_last: Piece | None
    ) -> bool:
        """Tell whether a list that starts with a title and ends with a name puts titles first.

        Its first line may instead be a heading, and its last title one that is in no word list.
        """
        is_alone = len(before) == 1 and not after
        is_closed_by_details = bool(self._after) and self._after[0].kind is Kind.DETAIL
        if is_alone or is_closed_by_details:
            return True
        last = beyond_last.text if beyond_last else ""
        may_end_in_a_title = last[:1].isupper() and len(last.split()) <= 4 and last[-1] not in ".!?"
        return not (_may_head_a_list(before[-1][-1]) or may_end_in_a_title)

    def _side_away_from_details(self) -> _Side | None:
        """Tell the side from the details, which close a card: name, title, number, and so on."""
        after = [kind for kind, _ in groupby(piece.kind for piece in self._after)][:2]
        before = [kind for kind, _ in groupby(piece.kind for piece in self._before)][:2]
        if after == [Kind.TITLE, Kind.DETAIL]:
            return _Side.AFTER
        if before == [Kind.TITLE, Kind.DETAIL] and after[:1] == [Kind.DETAIL]:
            return _Side.BEFORE
        return None

    def _details_may_come_first(self) -> bool:
        """Tell whether the list starts with a detail and ends with a name."""
        before, _ = _alternating(self._before, Kind.DETAIL, Kind.TITLE)
        after, _ = _alternating(self._after, Kind.DETAIL, Kind.TITLE)
        return len(before) % 2 == 1 and len(after) % 2 == 0


def _may_head_a_list(piece: Piece) -> bool:
    return words("team").occur_in(piece.text) or words("department").make_up(piece.text)


def _without_repeats(pieces: Sequence[Piece]) -> list[Piece]:
    """Drop the fillers, and the name where a photo's caption repeats it."""
    kept = [piece for piece in pieces if piece.kind is not Kind.FILLER]
    while kept and kept[0].kind is Kind.PERSON:
        kept.pop(0)
    return kept


def _nearest_titles(pieces: Sequence[Piece]) -> list[Piece]:
    """Return the titles that the pieces start with, as far as they are in one line."""
    return list(takewhile(lambda p: _is_a_title(p) and p.line == pieces[0].line, pieces))


def _is_a_title(piece: Piece) -> bool:
    return piece.kind is Kind.TITLE and not piece.is_a_label


def _alternating(
    pieces: Sequence[Piece], kind: Kind, ignored: Kind
) -> tuple[list[list[Piece]], Piece | None]:
    """Follow a list outward from a name: pieces of that kind, a name, that kind again, and so on.

    Return those groups, and the piece that ends the list.
    """

    def group_of(piece: Piece) -> Kind:
        if piece.kind is Kind.TITLE and piece.is_a_label:
            return Kind.OTHER
        return Kind.NAME if piece.kind in _NAMES else piece.kind

    groups: list[list[Piece]] = []
    for found, group in groupby((p for p in pieces if p.kind is not ignored), key=group_of):
        members = list(group)
        if found is not (Kind.NAME if len(groups) % 2 else kind):
            return groups, members[0]
        groups.append(members)
        different = [piece for piece in members if piece.text != members[0].text]
        if found is Kind.NAME and different:
            return groups, different[0]
    return groups, None
