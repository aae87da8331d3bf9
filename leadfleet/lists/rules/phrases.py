"""Finds any of many phrases in a cell as whole words, and notices where one is negated."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from leadfleet.config.word_lists import CELLS
from leadfleet.lists.rules.spelling import normalize, spellings
from leadfleet.records.codes import Verdict

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"(-?)([{_UNSPACED}]|[^\W_{_UNSPACED}]+[+#]*|[^\s-])")
_CLAUSE_ENDS = frozenset(',;|/:()[]"、。')
_PREFIXES = frozenset(map(normalize, CELLS.words("negating_prefix")))
_DOUBTFUL_PREFIXES = frozenset(map(normalize, CELLS.words("doubtful_prefix")))
_NEGATIONS = frozenset(map(normalize, CELLS.words("negation")))
_SUFFIXES = frozenset(map(normalize, CELLS.words("negating_suffix")))
_FILLERS = frozenset(map(normalize, CELLS.words("after_a_negation")))
_REACH = 3  # how many words ahead a negation may apply
_REMARK_STARTS = frozenset(",:([?=")
_REMARK_FILLERS = _FILLERS | frozenset(map(normalize, CELLS.words("in_a_remark")))
_REMARK_NEGATIONS = _NEGATIONS | _PREFIXES | frozenset(map(normalize, CELLS.words("no")))
_NEARBY = 8  # the most words, or Japanese characters, that are looked at beside a phrase


def _any_of(name: str) -> re.Pattern[str]:
    """Return a pattern for a list's entries, in words that are joined by spaces."""
    entries = (_TOKEN.findall(normalize(entry)) for entry in CELLS.words(name))
    spaced = (re.escape(" ".join(word for _, word in entry)) for entry in entries)
    return re.compile(rf"(?<!\S)(?:{'|'.join(spaced)})(?!\S)")


_NOT_AT_PRESENT = _any_of("not_at_present")
_NEGATION_THAT_FOLLOWS = _any_of("negation_that_follows")


class Phrases:
    """Holds phrases by their first word, so that a search takes no longer for more of them."""

    def __init__(self, phrases: Iterable[str]) -> None:
        texts = (text for phrase in phrases for text in spellings(phrase))
        self._phrases = {tuple(word for _, word in _TOKEN.findall(text)) for text in texts} - {()}
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for phrase in self._phrases:
            self._lengths[phrase[0]].add(len(phrase))

    def verdict(self, text: str) -> Verdict:
        """Return whether the text has any phrase: Java is not in JavaScript, nor US in Non-US."""
        verdicts = set(self._occurrences(text))
        if Verdict.MET in verdicts:
            return Verdict.MET
        return Verdict.UNKNOWN if Verdict.UNKNOWN in verdicts else Verdict.NOT_MET

    def _occurrences(self, text: str) -> Iterator[Verdict]:
        tokens = _TOKEN.findall(normalize(text.replace("\n", " ; ").replace(" - ", " : ")))
        words = [word for _, word in tokens]
        follows_a_hyphen = [bool(hyphen) for hyphen, _ in tokens]
        for start, word in enumerate(words):
            for end in (start + length for length in self._lengths.get(word, ())):
                if tuple(words[start:end]) not in self._phrases:
                    continue
                has_a_suffix = end < len(words) and follows_a_hyphen[end]
                if has_a_suffix and words[end] in _SUFFIXES:
                    yield Verdict.NOT_MET
                elif (
                    verdict := _by_the_words_before(words, follows_a_hyphen, start)
                ) is Verdict.MET:
                    yield _by_the_words_after(words[end : end + _NEARBY])
                else:
                    yield verdict


def has_a_negation(text: str) -> bool:
    """Tell whether any word of a text may negate what follows it."""
    words = {word for _, word in _TOKEN.findall(normalize(text))}
    return not (words.isdisjoint(_NEGATIONS) and words.isdisjoint(_PREFIXES))


def _by_the_words_before(
    words: Sequence[str], follows_a_hyphen: Sequence[bool], start: int
) -> Verdict:
    """Judge the phrase that begins at `start` by what leads up to it in its clause."""
    previous = words[start - 1] if start else ""
    if previous in _PREFIXES or (previous in _NEGATIONS and follows_a_hyphen[start]):
        return Verdict.NOT_MET
    if previous in _DOUBTFUL_PREFIXES:
        return Verdict.UNKNOWN
    for place in reversed(range(max(start - _REACH - 1, 0), start)):
        if words[place] in _CLAUSE_ENDS:
            break
        # In "no-code platform", the negation belongs to another word.
        if words[place] in _NEGATIONS and not follows_a_hyphen[place + 1]:
            starts_the_clause = place == 0 or words[place - 1] in _CLAUSE_ENDS
            is_direct = _FILLERS.issuperset(words[place + 1 : start])
            return Verdict.NOT_MET if starts_the_clause and is_direct else Verdict.UNKNOWN
    before = _clause(reversed(words[max(start - _REACH - 1, 0) : start]))[::-1]
    return Verdict.UNKNOWN if _NOT_AT_PRESENT.search(" ".join(before)) else Verdict.MET


def _by_the_words_after(after: Sequence[str]) -> Verdict:
    """Judge a phrase by the rest of its clause, or by a remark such as "(not yet)"."""
    clause = " ".join(_clause(after))
    if _NEGATION_THAT_FOLLOWS.match(clause):
        return Verdict.NOT_MET
    if _NEGATION_THAT_FOLLOWS.search(clause) or _NOT_AT_PRESENT.search(clause):
        return Verdict.UNKNOWN
    is_set_off = bool(after) and after[0] in _REMARK_STARTS
    remark = [word for word in _clause(after[is_set_off:]) if word not in _REMARK_FILLERS]
    text = " ".join(remark)
    # In "HubSpot, no Salesforce", the negation belongs to another word.
    is_denied = remark and _REMARK_NEGATIONS.issuperset(remark)
    if is_denied or _NOT_AT_PRESENT.fullmatch(text) or _NEGATION_THAT_FOLLOWS.fullmatch(text):
        return Verdict.UNKNOWN
    return Verdict.MET


def _clause(words: Iterable[str]) -> list[str]:
    return list(takewhile(lambda word: word not in _CLAUSE_ENDS, words))
