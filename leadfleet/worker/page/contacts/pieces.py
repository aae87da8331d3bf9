"""Splits text into the pieces that a list of people is made of: names, titles and details."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from leadfleet.config.contact_words import words
from leadfleet.config.vocabulary import searchable
from leadfleet.worker.page.contacts.mentions import Mention, mentions_in

_SEPARATED = re.compile(r"(?:(?! [–—-] |(?<=\w{4})\. )[^|·•;,:()/、。])+:?")
_WORD = re.compile(r"[^\W\d_]+(?:['’.-]+[^\W\d_]+)*\.?")
_NEXT_WORD = re.compile(r" ?\(?\w+")
_PARTICLE = re.compile(r"v[ao]n|de[lnr]?|d[aiu]|dos|l[ae]|al|el|bin|ben|te[nr]|zu")
_ENDS_WITH_A_PREPOSITION = re.compile(r"\b(?:of|for|für) $")
_UNSPACED = "\u0e00-\u0eff\u3000-\ud7af"
_LONGEST_TITLE_LINE = 120


class Kind(Enum):
    """Says what a piece of text is, as seen from the one person who is looked for."""

    PERSON = auto()  # that person's name
    NAME = auto()  # what may be someone else's
    TITLE = auto()
    DETAIL = auto()  # a phone number or an e-mail address
    FILLER = auto()  # such as "Phone:" or "Dr."
    BIOGRAPHY = auto()  # a paragraph that speaks of the person
    OTHER = auto()


class Piece(NamedTuple):
    """Holds a part of a line, or a whole line, with what it is."""

    kind: Kind
    text: str
    line: int
    mentions: tuple[Mention, ...] = ()
    is_the_title: bool = False  # it has the very title that is looked for

    @property
    def is_a_label(self) -> bool:
        """Tell whether it announces what follows it, as "Directors:" does."""
        return self.text.endswith(":")


def phrase_pattern(phrase: str) -> re.Pattern[str]:
    """Return a pattern for a phrase as whole words, whatever its case, spacing and apostrophes."""
    letters = (re.sub("['’]", "['’]", re.escape(letter)) for letter in "".join(phrase.split()))
    in_a_word = rf"[^\W{_UNSPACED}]"
    start, end = rf"(?<!{in_a_word})(?<!{in_a_word}-)", rf"(?!-?{in_a_word})"
    return re.compile(start + " ?".join(letters) + end, re.IGNORECASE)


class Splitter:
    """Splits lines into pieces, given the name and the title that are looked for."""

    def __init__(self, name: str, title: str) -> None:
        self.name = phrase_pattern(name)
        self._title = phrase_pattern(title) if title else None
        self._own_words = set(searchable(name).split())

    def pieces(self, line: str, number: int) -> list[Piece]:
        """Return the pieces of a line, in order."""
        pieces: list[Piece] = []
        position = 0
        for start, end, piece in sorted(self._known_pieces(line, number), key=lambda p: p[0]):
            if start >= position:
                pieces += self._other_pieces(line[position:start], number)
                pieces.append(piece)
                position = end
        return pieces + list(self._other_pieces(line[position:], number))

    def as_one_piece(self, line: str, number: int) -> Piece:
        """Return a whole line as a piece of the kind that matters most in it."""
        if len(line) > _LONGEST_TITLE_LINE:
            first_words = searchable(line).split()[:4]
            is_about_them = any(len(word) > 2 and word in self._own_words for word in first_words)
            return Piece(Kind.BIOGRAPHY if is_about_them else Kind.OTHER, line, number)
        pieces = [piece for piece in self.pieces(line, number) if piece.kind is not Kind.FILLER]
        mentions = tuple(mention for piece in pieces for mention in piece.mentions)
        kind = _kind_of_line(pieces)
        is_the_title = kind is not Kind.NAME and any(piece.is_the_title for piece in pieces)
        return Piece(kind, line, number, mentions, is_the_title)

    def ends_with_the_title(self, text: str) -> bool:
        """Tell whether the title that is looked for is the last thing in the text."""
        titles = self._title.finditer(text) if self._title else ()
        return any(title.end() == len(text) for title in titles)

    def _known_pieces(self, line: str, number: int) -> Iterator[tuple[int, int, Piece]]:
        for mention in mentions_in(line):
            yield mention.start, mention.end, Piece(Kind.DETAIL, mention.text, number, (mention,))
        for name in self.name.finditer(line):
            yield *name.span(), Piece(Kind.PERSON, name[0], number)
        for title in self._title.finditer(line) if self._title else ():
            words_before = " ".join(re.split("[,|;]", line[: title.start()])[-1].split()[-3:])
            word_after = _NEXT_WORD.match(line, title.end())
            has_a_suffix = word_after and words("title_suffix").occur_in(word_after[0])
            if not (has_a_suffix or words("title_qualifier").occur_in(words_before)):
                colon = ":" if line[title.end() :].lstrip().startswith(":") else ""
                yield *title.span(), Piece(Kind.TITLE, title[0] + colon, number, is_the_title=True)

    def _other_pieces(self, text: str, number: int) -> Iterator[Piece]:
        for part in _SEPARATED.findall(text):
            position = 0
            for start, end in _names_in(part):
                yield from self._plain_piece(part[position:start], number)
                is_own = self._own_words.issuperset(searchable(part[start:end]).split())
                yield Piece(Kind.FILLER if is_own else Kind.NAME, part[start:end], number)
                position = end
            yield from self._plain_piece(part[position:], number)

    def _plain_piece(self, text: str, number: int) -> Iterator[Piece]:
        if not any(map(str.isalnum, text)):
            return
        others = " ".join(word for word in searchable(text).split() if word not in self._own_words)
        if words("filler").make_up(others):
            yield Piece(Kind.FILLER, text.strip(), number)
        else:
            kind = Kind.TITLE if words("role").occur_in(text) else Kind.OTHER
            yield Piece(kind, text.strip(), number)


def _kind_of_line(pieces: Sequence[Piece]) -> Kind:
    kinds = {piece.kind for piece in pieces}
    if not kinds:
        return Kind.FILLER
    if Kind.PERSON in kinds and Kind.NAME not in kinds:
        return Kind.PERSON
    if Kind.DETAIL in kinds:
        # "Sales: 020 7946 0000" is a department's number, and "Tam: 020 7946 0000" a colleague's.
        is_plain = all(piece.kind is Kind.DETAIL or piece.is_the_title for piece in pieces)
        return Kind.DETAIL if is_plain else Kind.OTHER
    if Kind.NAME in kinds:
        return Kind.NAME
    return Kind.TITLE if pieces[0].kind is Kind.TITLE else Kind.OTHER


def _names_in(text: str) -> Iterator[tuple[int, int]]:
    """Yield the spans of two or more capitalised words in a row that may be a name."""
    if words("not_a_name").occur_in(text) and len(text.split()) <= 4:
        return
    for is_a_run, group in groupby(
        _WORD.finditer(text), key=lambda word: _may_be_in_a_name(word[0])
    ):
        run = [word for word in group if not word[0].islower()]
        if (
            is_a_run
            and len(run) > 1
            and not _ENDS_WITH_A_PREPOSITION.search(text[: run[0].start()])
        ):
            yield run[0].start(), run[-1].end()


def _may_be_in_a_name(word: str) -> bool:
    if _PARTICLE.fullmatch(word) or re.fullmatch(r"[A-Z]\.", word):
        return True
    is_a_known_word = any(words(name).occur_in(word) for name in ("role", "team"))
    return not (word[0].islower() or is_a_known_word or words("filler").make_up(word))
