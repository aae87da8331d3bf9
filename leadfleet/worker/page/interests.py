"""What to look for on a site, worked out from the ICP's own words."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from leadfleet.config.icp import Criterion, Icp
from leadfleet.worker.page.topics import PRICING, TOPICS, Topic

_CURRENCY = r"[$€£¥₹₩₽₺₪฿]|\b(?:USD|EUR|GBP|CHF|CAD|AUD|SEK|NOK|DKK|PLN|BRL|INR|JPY|kr|zł|Kč|Rs)\b"
PRICE = re.compile(
    rf"(?:{_CURRENCY})\.?\s*\d|\d\s*(?:{_CURRENCY}|[円元원]|euros?\b|dollars?\b|руб)"
)

_NOT_A_WORD = re.compile(r"[\W_]+|(?<=[a-z])(?=\d)")
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0e7f\u3000-\u9fff\uac00-\ud7af]")
_FILLER = re.compile(
    r"a|about|an|and|any|are|as|at|be|by|can|company|could|currently|customer|do|does|for|from|has"
    r"|have|how|if|in|is|it|its|least|more|mention|not|of|offer|on|one|or|own|page|publish|say"
    r"|sell|site|start|than|that|the|their|there|they|this|to|use|website|what|which|who|will"
    r"|with|without"
)


@dataclass(frozen=True)
class Interest:
    """One criterion's search terms, each in the form that `searchable` text holds it."""

    criterion: Criterion
    hints: tuple[str, ...]  # its look_at words, and other words for them
    near_hints: tuple[str, ...]
    weights: dict[str, float]  # every term that makes a passage relevant
    wants_prices: bool


def searchable(text: str) -> str:
    return f" {_NOT_A_WORD.sub(' ', text.casefold())} "


@lru_cache(maxsize=32)
def interests_of(icp: Icp) -> tuple[Interest, ...]:
    return tuple(map(_interest, icp.criteria))


def _interest(criterion: Criterion) -> Interest:
    spellings = (form for hint in criterion.look_at for form in (hint, hint.replace(" ", "")))
    literal = _terms(spellings)
    hinted = _topics_in(" ".join(criterion.look_at))
    words = [word for word in searchable(criterion.question).split() if not _FILLER.fullmatch(word)]
    asked = _topics_in(re.sub(r"\babout\b", "", criterion.question))

    weights: dict[str, float] = {}
    for topic in {*hinted, *asked}:
        weights |= dict.fromkeys(_terms(f"{topic.nearby},{topic.last_resort}".split(",")), 1)
    for topic in {*hinted, *asked}:
        weights |= dict.fromkeys(_terms(topic.words.split(",")), 2)
    weights |= dict.fromkeys(_terms(_stem(word) for word in words if len(word) > 1), 2)
    weights |= dict.fromkeys(literal, 3)
    return Interest(
        criterion=criterion,
        hints=literal + _terms(word for topic in hinted for word in topic.words.split(",")),
        near_hints=_terms(word for topic in hinted for word in topic.last_resort.split(",")),
        weights=weights,
        wants_prices=PRICING in hinted
        or PRICING in asked
        or bool(PRICE.search(criterion.question)),
    )


def _topics_in(text: str) -> list[Topic]:
    text = searchable(text)
    return [topic for topic in TOPICS if any(t in text for t in _terms(topic.words.split(",")))]


def _terms(words: Iterable[str]) -> tuple[str, ...]:
    terms = []
    for word in filter(None, (searchable(word).strip() for word in words)):
        if _UNSPACED_SCRIPT.search(word):
            terms.append(word)
        elif len(word) > 4:
            terms.append(f" {word}")
        else:
            terms += (f" {word} ", f" {word}s ")
    return tuple(dict.fromkeys(terms))


def _stem(word: str) -> str:
    return re.sub(r"(?<=\w{5})(ing|ies|es|ed|y|e)$|(?<=\w{3}[^s])s$", "", word)
