"""Loads the words and patterns in topics.toml, links.toml and page_signs.toml, to search with."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import accumulate, groupby
from string import punctuation
from typing import Any, NamedTuple

from leadfleet.config.data_files import read_table
from leadfleet.config.patterns import FilteredPattern
from leadfleet.records.clean_text import folded

_ASCII_PUNCTUATION = bytes.maketrans(punctuation.encode(), b" " * len(punctuation))
_OTHER_PUNCTUATION = re.compile(r"[\xa1-\xbf\u2010-\u2027\u3001-\u3011]")
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0e7f\u3000-\u9fff\uac00-\ud7af]")
_LONGEST_WHOLE_WORD = 4
_NEVER = "(?!)"

Terms = tuple[str, ...]  # each is looked for with `in`, in text that `searchable` has prepared


class Topic(NamedTuple):
    """Holds the words that sites use for one subject. topics.toml explains the fields."""

    name: str
    words: Terms
    loose: Terms
    pattern: FilteredPattern | None
    asked_as: re.Pattern[str]
    tools: str

    def is_shown_in(self, lines: Iterable[str]) -> bool:
        """Tell whether the lines match the topic's pattern, as a job title or an address does."""
        return bool(self.pattern and self.pattern.search("\n".join(lines)))


def searchable(text: str) -> str:
    """Return the text in lower case with no accents, and with spaces around each word."""
    # To translate bytes is several times quicker than a pattern is.
    encoded = folded(text).encode(errors="surrogatepass")
    words = encoded.translate(_ASCII_PUNCTUATION).decode(errors="surrogatepass")
    if not words.isascii():
        words = _OTHER_PUNCTUATION.sub(" ", words)
    return " ".join(["", *words.split(), ""])


def has_any(searchable_text: str, terms: Terms) -> bool:
    """Tell whether text that `searchable` has prepared holds any of the terms."""
    return finder(terms)(searchable_text)


@lru_cache(maxsize=512)
def finder(terms: Terms) -> Callable[[str], bool]:
    """Return `has_any` for these terms, to try on many texts."""
    # Apart, each of these starts with a few known characters, which `re` can skip ahead to.
    words = [term[1:] for term in terms if term.startswith(" ")]
    others = [term for term in terms if not term.startswith(" ")]
    find_word = re.compile(f" (?:{_alternatives(words)})").search
    find_other = re.compile(_alternatives(others)).search
    # The others are from scripts with no spaces, which most text can be seen at once to lack.
    are_all_foreign = not any(term.isascii() for term in others)

    def has_a_term(text: str) -> bool:
        if find_word(text):
            return True
        return not (are_all_foreign and text.isascii()) and bool(find_other(text))

    return has_a_term


def _alternatives(literals: Iterable[str]) -> str:
    """Return an expression for any of the literals, grouped so that most fail at one letter."""
    groups = []
    for first, group in groupby(sorted(literals), key=lambda literal: literal[:1]):
        rests = (re.escape(literal[1:]) for literal in group)
        groups.append(f"{re.escape(first)}(?:{'|'.join(rests)})")
    return "|".join(groups) or _NEVER


class TextIndex:
    """Prepares many texts once, so that they can be searched for many terms."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.texts = list(texts)
        # One pass over all of them is several times faster than a pass over each.
        self._whole = searchable(" \0 ".join(self.texts))
        self._ends = list(accumulate(len(text) + 1 for text in self._whole.split("\0")))
        self._words = sorted(set(self._whole.split()))
        self._holding: dict[str, list[int]] = {}  # questions share many of their terms

    def holding(self, term: str) -> list[int]:
        """Return the indexes of the texts that have the term."""
        if term not in self._holding:
            self._holding[term] = self._search(term) if self._may_hold(term) else []
        return self._holding[term]

    def _may_hold(self, term: str) -> bool:
        """Tell whether the texts have the start of the term. Most terms are in other languages."""
        if not term.startswith(" "):
            return term[:1] in self._whole
        start = term.split()[0]
        index = bisect_left(self._words, start)
        return index < len(self._words) and self._words[index].startswith(start)

    def _search(self, term: str) -> list[int]:
        indexes = []
        position = self._whole.find(term)
        while position >= 0:
            index = bisect_right(self._ends, position)
            indexes.append(index)
            position = self._whole.find(term, self._ends[index])  # go on from the next text
        return indexes


def terms_for(words: Iterable[str]) -> Terms:
    """Return the terms that find these words. A short word must match whole, or with an s."""
    spellings = [searchable(word).strip() for word in words]
    # "SOC 2" is also written "SOC2", and the other way round.
    spellings += [re.sub(r" (?=\d)", "", word) for word in spellings]
    spellings += [re.sub(r"(?<=[a-z]{2})(?=\d)", " ", word) for word in spellings]
    terms = []
    for word in filter(None, spellings):
        if _UNSPACED_SCRIPT.search(word):
            terms.append(word)
        elif len(word) > _LONGEST_WHOLE_WORD:
            terms.append(f" {word}")
        else:
            terms += [f" {word} ", f" {word}s "]
    return tuple(dict.fromkeys(terms))


@cache
def topics() -> dict[str, Topic]:
    """Return every topic, by its name."""
    entries = read_table("topics.toml")["topics"]
    return {name: _topic(name, entry) for name, entry in entries.items()}


@cache
def filler_words() -> frozenset[str]:
    """Return the words of a question that say nothing about its subject."""
    return frozenset(read_table("topics.toml")["filler"].split())


@cache
def link_words(kind: str) -> Terms:
    """Return the terms for one of the kinds of page in links.toml."""
    return terms_for(read_table("links.toml")["kinds"][kind]["words"].split(","))


@cache
def link_names(kind: str) -> frozenset[str]:
    """Return the same words as `link_words`, to compare with a whole `searchable` text."""
    return frozenset(map(searchable, read_table("links.toml")["kinds"][kind]["words"].split(",")))


@cache
def sign(kind: str) -> FilteredPattern:
    """Return the pattern for one of the kinds of sign in page_signs.toml."""
    patterns = read_table("page_signs.toml")[kind]["patterns"]
    return FilteredPattern(re.compile("|".join(patterns), re.IGNORECASE | re.MULTILINE))


def _topic(name: str, entry: dict[str, Any]) -> Topic:
    return Topic(
        name,
        words=terms_for(entry["words"].split(",")),
        loose=terms_for(entry["loose"].split(",")),
        pattern=FilteredPattern(re.compile(entry["pattern"])) if "pattern" in entry else None,
        asked_as=re.compile(entry.get("asked_as", _NEVER)),
        tools=entry.get("tools", ""),
    )
