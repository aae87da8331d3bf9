"""Derives search terms from a question.

The terms choose extra pages to read, rank the passages of a site that is too long to show, and tell
whether an unread part of the site might have held the answer.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from leadfleet.config import markup
from leadfleet.config.contact_words import words as contact_words
from leadfleet.config.criterion import Criterion
from leadfleet.config.field_spec import FieldSpec
from leadfleet.config.questions import Question
from leadfleet.config.vocabulary import (
    Terms,
    TextIndex,
    Topic,
    filler_words,
    has_any,
    searchable,
    terms_for,
    topics,
)
from leadfleet.worker.page.detect.prices import has_price

_WORD_ENDING = re.compile(r"(?<=\w{5})(ing|ies|es|ed|y|e)$|(?<=\w{3}[^s])s$")
_ENGLISH_QUESTION = markup.pattern("english_question")
_OFTEN_UNREAD_TOPICS = ("jobs", "booking", "certificates", "pricing")
# These types of field have their pages, whatever their questions say.
_TOPICS_OF_FIELDS = {
    "phone": ("contact",),
    "email": ("contact",),
    "social": ("contact",),
    "people": ("people", "about", "contact"),
}


class PageHint(NamedTuple):
    """Holds the words by which links to one kind of page are found."""

    words: Terms
    loose: Terms = ()  # a link with these may lead there


class SearchTerms(NamedTuple):
    """Holds the topics and words to search a site for, to answer one question."""

    question: Question
    topics: tuple[Topic, ...]
    hints: tuple[PageHint, ...]  # from its look_at or, with none, from its topics
    own_words: Terms  # those of its wording
    words: Terms  # every term that names its subject

    @property
    def counts_silence(self) -> bool:
        """Tell whether a site that says nothing on the subject gets the verdict `not_met`."""
        return isinstance(self.question, Criterion) and self.question.if_absent == "not_met"

    def is_about(self, topic: str) -> bool:
        """Tell whether the question has this topic, given by its name in topics.toml."""
        return any(own.name == topic for own in self.topics)

    def matches(self, index: TextIndex) -> Iterator[list[int]]:
        """Yield, for each of the question's words and patterns, the indexes of matching texts."""
        yield from map(index.holding, self.words)
        for topic in self.topics:
            if topic.pattern:
                yield [n for n, text in enumerate(index.texts) if topic.pattern.search(text)]
        if self.is_about("pricing"):
            yield [n for n, text in enumerate(index.texts) if has_price(text)]


@lru_cache(maxsize=256)
def terms_of(question: Question) -> SearchTerms:
    """Return the search terms for a question, from its wording and its `look_at`."""
    look_at = question.look_at
    if isinstance(question, Criterion) and not look_at:
        look_at = tuple(hint for tool in question.tools for hint in tool.look_at)

    words = [word for word in searchable(question.question).split() if word not in filler_words()]
    own_words = terms_for(_WORD_ENDING.sub("", word) for word in words if len(word) > 1)
    asked = _topics_asked_in(question.question)
    hinted = [topic for hint in look_at for topic in _topics_named_in(hint)]

    if look_at:
        hints = [_hint_for(hint) for hint in look_at]
    else:
        hints = [PageHint(topic.words, topic.loose) for topic in asked]
    if isinstance(question, FieldSpec) and question.type in _TOPICS_OF_FIELDS:
        implied = [topics()[name] for name in _TOPICS_OF_FIELDS[question.type]]
        hints += _hints_for_contacts(implied)
        hinted += implied
    all_topics = tuple(dict.fromkeys([*asked, *hinted]))
    if question.question and not all_topics and not _ENGLISH_QUESTION.match(question.question):
        # Our words may not cover its language, so it may be about any part that goes unread.
        all_topics = tuple(topics()[name] for name in _OFTEN_UNREAD_TOPICS)
    named = [term for hint in hints for term in hint.words]
    named += [term for topic in all_topics for term in topic.words]
    all_words = tuple(dict.fromkeys([*named, *own_words]))
    return SearchTerms(question, all_topics, tuple(dict.fromkeys(hints)), own_words, all_words)


def _hints_for_contacts(implied: list[Topic]) -> list[PageHint]:
    """Return a hint for each topic, and one for the legal notice, which is a page of its own."""
    legal_notice = contact_words("legal_notice").terms
    hints = [
        PageHint(tuple(word for word in topic.words if word not in legal_notice), topic.loose)
        for topic in implied
    ]
    return [*hints, PageHint(legal_notice)]


def _hint_for(look_at: str) -> PageHint:
    """Return the hint for one `look_at`, with its topic's words in other languages."""
    named = _topics_named_in(look_at)
    words = terms_for([look_at, look_at.replace(" ", "")])
    words += tuple(term for topic in named for term in topic.words)
    loose = tuple(term for topic in named for term in topic.loose)
    return PageHint(tuple(sorted(set(words))), loose)


def _topics_asked_in(wording: str) -> list[Topic]:
    asked = _topics_named_in(re.sub(r"\babout\b", "", wording))
    asked += [topic for topic in topics().values() if topic.asked_as.search(wording)]
    if has_price(wording):
        asked.append(topics()["pricing"])
    return list(dict.fromkeys(asked))


def _topics_named_in(text: str) -> list[Topic]:
    words = searchable(text)
    return [topic for topic in topics().values() if has_any(words, topic.words)]
