"""An ICP as a form holds it: all text, and perhaps not yet right. A card is one question."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from starlette.datastructures import FormData

from leadfleet.config.icp import Icp
from leadfleet.config.questions import Criterion, Question
from leadfleet.records.clean_text import folded
from leadfleet.records.export_columns import columns
from leadfleet.records.header import place_of

SORTS = ("question", "rule", "tools", "fact")
_TESTS = ("one_of", "contains")
_NUMBERS = ("weight", "min", "max", "max_age_days")
_LISTS = ("look_at", "choices")
_KEYS = ("id", "question", "kind", "if_absent", "column", "type", *_NUMBERS, *_LISTS)
_MOST_CARDS = 40
_FILLER = re.compile(
    "an?|and|any|are|can|company|do|does|for|has|have|how|in|is|its?|of|on|or|site|the|their|they"
    "|this|to|what|which|who|with"
)
_OUR_COLUMNS = {column.name for column in columns([], [])}
_LABELS = {
    "weight": "The weight",
    "min": "The least",
    "max": "The most",
    "max_age_days": "The days",
}
_PLAINER = {
    "question: missing": "Fill this in, or remove it.",
    "name the list's column": "Choose a column.",
    "a column needs one test": "Say what the column should hold.",
    "its min is above": "The least is above the most. Swap them.",
    "add its choices": "List the choices.",
    "add a must-have": "Make at least one of them a must-have.",
    "every weight is 0": "Give at least one of them a weight above 0.",
    "id = ": "Two of them have the same short name, or one that is taken. Change it under More.",
}


@dataclass
class Card:
    sort: str
    texts: dict[str, str] = field(default_factory=dict)  # by the name of its input
    tools: list[str] = field(default_factory=list)  # those that are ticked
    problems: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, question: Question) -> Self:
        given = question.model_dump(mode="json")
        texts = {key: _text(given.get(key)) for key in _KEYS}
        if not isinstance(question, Criterion):
            return cls("fact", texts)
        test = next((test for test in _TESTS if given[test]), "range")
        sort = "tools" if question.uses else "rule" if question.column else "question"
        return cls(
            sort, texts | {"test": test, "values": _text(given.get(test))}, list(question.uses)
        )

    def data(self) -> dict[str, Any]:
        given: dict[str, Any] = {key: self.texts[key] for key in _KEYS if self.texts.get(key)}
        if (test := self.texts.get("test")) in _TESTS:
            given = {key: text for key, text in given.items() if key not in ("min", "max")}
            given[test] = _items(self.texts.get("values", ""))
        if given.get("type") != "choice":
            given.pop("choices", None)
        if self.sort == "tools":
            given["uses"] = self.tools + _items(self.texts.get("hosts", ""))
        given |= {key: _number(given[key]) for key in _NUMBERS if key in given}
        return given | {key: _items(given[key]) for key in _LISTS if key in given}


@dataclass
class IcpForm:
    name: str = "My ICP"
    context: str = ""
    cards: list[Card] = field(default_factory=lambda: [Card("question")])
    problems: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, icp: Icp) -> Self:
        return cls(icp.name, icp.context, list(map(Card.of, icp.questions)))

    @classmethod
    def read(cls, form: FormData) -> Self:
        cards = []
        for number in range(_MOST_CARDS):
            if (sort := text_in(form, f"{number}.sort")) in SORTS:
                texts = {
                    x: text_in(form, f"{number}.{x}") for x in (*_KEYS, "test", "values", "hosts")
                }
                cards.append(Card(sort, texts, list(map(str, form.getlist(f"{number}.uses")))))
        return cls(text_in(form, "icp_name"), text_in(form, "context"), cards)

    def edited(self, action: str) -> Self:
        """For "add SORT" and "remove NUMBER". Any other leaves it as it is."""
        verb, _, what = action.partition(" ")
        cards = [card for n, card in enumerate(self.cards) if (verb, what) != ("remove", str(n))]
        cards += [Card(what)] if verb == "add" and what in SORTS else []
        return replace(self, cards=sorted(cards, key=lambda card: card.sort == "fact"))

    def icp(self, header: Sequence[str] = ()) -> Icp | None:
        """None if something is wrong, and the form and its cards then have their `problems`."""
        parts = {
            "criteria": [card for card in self.cards if card.sort != "fact"],
            "fields": [card for card in self.cards if card.sort == "fact"],
        }
        taken = {card.texts.get("id") for card in self.cards}

        def data(card: Card) -> dict[str, Any]:
            if "id" not in (given := card.data()):
                free = (x for x in _ids(given) if x not in taken and f"lf_{x}" not in _OUR_COLUMNS)
                taken.add(given.setdefault("id", next(free)))
            return given

        whole = {name: list(map(data, cards)) for name, cards in parts.items()}
        for card in self.cards if header else ():
            if (column := card.texts.get("column")) and place_of(header, column) is None:
                card.problems.append(f"Your list has no column “{column}”. Choose one that it has.")
        try:
            icp = Icp.model_validate(
                {"name": self.name or "My ICP", "context": self.context, **whole}
            )
        except ValidationError as error:
            for problem in error.errors():
                where = problem["loc"]
                owner = parts[str(where[0])][int(where[1])] if len(where) > 1 else self
                owner.problems.append(_explained(problem))
        if any(card.problems for card in self.cards):
            self.problems = ["Something below needs a change. It is marked in red."]
        return None if self.problems else icp


def text_in(form: FormData, name: str) -> str:
    value = form.get(name)
    return value.replace("\r\n", "\n").strip() if isinstance(value, str) else ""


def _text(value: object) -> str:
    if isinstance(value, list):
        line = io.StringIO()
        for item in value:
            csv.writer(line, lineterminator=", ").writerow([item])
        return line.getvalue().removesuffix(", ")
    return f"{value:.15g}" if isinstance(value, float) else str(value or "")


def _items(text: str) -> list[str]:
    """With commas or line breaks between them, and quotes around one that holds a comma."""
    rows: Iterable[list[str]] = csv.reader(text.splitlines(), skipinitialspace=True)
    return [item.strip() for row in rows for item in row if item.strip()]


def _number(text: str) -> float | str:
    """Text that is no number, or could be two, is left for the ICP to refuse."""
    is_plain = re.fullmatch(r"-?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?(e[+-]?\d+)?", text, re.ASCII)
    return float(text.replace(",", "")) if is_plain else text


def _ids(given: dict[str, Any]) -> Iterator[str]:
    about = (
        given.get("column") or given.get("question") or " ".join(["uses", *given.get("uses", ())])
    )
    words = [w for w in re.findall(r"[a-z][a-z0-9]*", folded(about)) if not _FILLER.fullmatch(w)]
    yield (stem := "_".join(words[:3])[:34].rstrip("_") or "question")
    yield from (f"{stem}_{number}" for number in range(2, 2 * _MOST_CARDS))


def _explained(problem: ErrorDetails) -> str:
    key = str(problem["loc"][2]) if len(problem["loc"]) > 2 else ""
    said = problem["msg"].removeprefix("Value error, ")
    if key in _LABELS:
        within = {"weight": " from 0 to 1,000", "max_age_days": " from 0 to 36,500"}.get(key, "")
        return f"{_LABELS[key]} should be a number{within}, such as 50."
    if key == "id":
        return (
            "A short name has up to 40 lower-case letters, digits and _, and starts with a letter."
        )
    if problem["type"] in ("too_long", "string_too_long"):
        unit = (
            " characters"
            if problem["type"] == "string_too_long"
            else f" {key or problem['loc'][0]}"
        )
        return f"That is too much. Keep it to {problem['ctx']['max_length']:,}{unit}."
    plainer = (text for start, text in _PLAINER.items() if said.startswith(start))
    return next(plainer, f"{said[:1].upper()}{said[1:]}.")
