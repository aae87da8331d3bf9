"""Chooses the stand-in's people and openers by simple rules. No model is involved."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from leadfleet.records.person import MAX_PEOPLE
from leadfleet.sandbox.strictness import Json

_NAME = re.compile(r"[A-Z][a-zà-ÿ'-]+(?: [A-Z][a-zà-ÿ'-]+){1,2}")
_TITLE = re.compile(
    r".{0,30}\b(C[EFOT]O|VP|[Ff]ounder|Owner|Head|Manager|Director|Partner|Geschäftsführ\w+)\b.{0,30}"
)
_EMAIL = re.compile(r"[\w.+-]+@[\w.-]+\w")
_PHONE = re.compile(r"\+?\(?\d[\d ()/.-]{6,}\d")


def people(system: str, pages: Sequence[Sequence[str]]) -> list[Json]:
    """List each name that has a title below it. Those whose title the question has come first."""
    cards = {card["name"]: card for lines in pages for card in _cards(lines)}
    claims = []
    for name, question in re.findall(r"^- (\w+) \(people\): (.*)$", system, re.MULTILINE):
        ranked = sorted(cards.values(), key=lambda card: _rank(card["title"], question))
        claims += [{"id": name, **card} for card in ranked[:MAX_PEOPLE]]
    return claims


def opener(system: str, quotes: str) -> Json:
    """Put the first quote and the first sentence of the seller's context into a fixed sentence."""
    question, _, quote = quotes.split("\n")[0].partition("': ")
    context = system.partition("says of itself:\n")[2]
    offer = re.split(r"[.!?\n]", context)[0][:120]
    words = re.split(r"[.!?] | [|] ", quote)[0].rstrip(".!?")[:100]
    seen = f"you are hiring a {words}" if "hiring" in question else f'your site says "{words}"'
    return {"quote": 1, "sentence": f"I saw that {seen}, and {offer[:1].lower()}{offer[1:]}."}


def _cards(lines: Sequence[str]) -> Iterator[Json]:
    for place, name in enumerate(lines[:-1]):
        title, *rest = lines[place + 1 : place + 4]
        if _NAME.fullmatch(name) and _TITLE.fullmatch(title) and not _TITLE.fullmatch(name):
            details = " ".join(takewhile(_has_a_detail, rest))
            email, phone = _first(_EMAIL, details), _first(_PHONE, details)
            yield {"name": name, "title": title, "email": email, "phone": phone}


def _has_a_detail(line: str) -> bool:
    return bool(_EMAIL.search(line) or _PHONE.search(line))


def _first(pattern: re.Pattern[str], text: str) -> str:
    return found[0] if (found := pattern.search(text)) else ""


def _rank(title: str, question: str) -> int:
    """Return how early the question has a word of the title."""
    places = (question.lower().find(word) for word in re.findall(r"\w{3,}", title.lower()))
    return min((place for place in places if place >= 0), default=len(question))
