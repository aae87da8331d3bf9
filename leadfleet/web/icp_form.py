"""Converts between an ICP and the form that edits it.

The form holds only text, which may not be valid yet. It shows each question as a card.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from pydantic import ValidationError
from pydantic_core import ErrorDetails
from starlette.datastructures import FormData

from leadfleet.config.criterion import Criterion, Kind
from leadfleet.config.icp import Icp
from leadfleet.config.questions import Question
from leadfleet.records.clean_text import folded
from leadfleet.records.export_columns import columns
from leadfleet.records.header import place_of
from leadfleet.web.words import KINDS

SORTS = ("question", "rule", "tools", "group", "fact")
_VALUE_TESTS = ("one_of", "none_of", "contains")
_KEYS_OF_TESTS = {"range": ("min", "max"), "within_days": ("within_days",)}
_NUMBERS = ("weight", "min", "max", "within_days", "max_age_days")
_LISTS = ("look_at", "choices")
_KEYS = ("id", "question", "kind", "if_absent", "column", "type", *_NUMBERS, *_LISTS)
_INPUTS = (*_KEYS, "test", "values", "hosts")
_NAMED_BY_TYPE = ("phone", "email", "social", "opener")
_MAX_CARDS = 40
_TIER = re.compile(r"(?P<name>.+?) ?[=: ] ?(?P<score>[\d.]+)")
_SCORE_IN_A_NAME = re.compile(r"[=:] ?\d+ ")  # two tiers with no comma between them
_QUOTED_OR_SEMICOLON = re.compile(r'("[^"]*")|;')
_STOP_WORDS = re.compile(
    "an?|and|any|are|can|company|do|does|for|has|have|how|in|is|its?|of|on|or|site|the|their|they"
    "|this|to|what|which|who|with"
)
_OUR_COLUMNS = {column.name for column in columns([], [])}
_LABELS = {
    "weight": "The weight",
    "min": "The least",
    "max": "The most",
    "within_days": "The days",
    "max_age_days": "The days",
}
_RANGES = {
    "min": " with no unit or letters",
    "max": " with no unit or letters",
    "weight": " from 0 to 1,000",
    "within_days": " from 0 to 36,500",
    "max_age_days": " from 0 to 36,500",
}
_GROUPED_BY_DOTS = re.compile(r"-?[1-9]\d{0,2}(\.\d{3})+", re.ASCII)
# The form's wording for a validation message, by how that message starts.
_FORM_MESSAGES = {
    "question: missing": "Fill this in, or remove it.",
    "name the list's column": "Choose a column.",
    "a column needs one test": "Say what the column should hold.",
    "its min is above": "The least is above the most. Swap them.",
    "add its choices": "List the choices.",
    "an opener is written": "A first sentence needs to know what you sell. Say that at the top.",
    "an opener rests": "A first sentence needs a quote. Add a question for the site, or a fact.",
    "add a must-have": "Make at least one of them a must-have.",
    "every weight is 0": "Give at least one of them a weight above 0.",
    "id = ": "Two of them have the same short name, or one that is taken. Change it under More.",
}


@dataclass
class Card:
    """Holds the inputs of one criterion or field, and what is wrong with them."""

    sort: str  # one of SORTS
    texts: dict[str, str] = field(default_factory=dict)  # by the name of its input
    tools: list[str] = field(default_factory=list)  # those that are ticked
    members: list[int] = field(default_factory=list)  # of a group, by their places in the form
    problems: list[str] = field(default_factory=list)
    is_column_missing: bool = False  # from the list

    @classmethod
    def of(cls, question: Question, icp: Icp) -> Self:
        """Fill a card from one of an ICP's questions."""
        given = question.model_dump(mode="json")
        texts = {key: _format_value(given.get(key)) for key in _KEYS}
        if not isinstance(question, Criterion):
            return cls("fact", texts)
        if question.any_of:
            members = [n for n, other in enumerate(icp.criteria) if other.id in question.any_of]
            return cls("group", texts, members=members)
        other_test = "range" if question.within_days is None else "within_days"
        texts["test"] = next((test for test in _VALUE_TESTS if given.get(test)), other_test)
        texts["values"] = _format_value(list(question.values))
        if question.uses:
            return cls("tools", texts, list(question.uses))
        return cls("rule" if question.column else "question", texts)

    @property
    def title(self) -> str:
        """Return a few words by which a group offers this card as a member."""
        texts = (self.texts.get("column"), self.texts.get("question"), ", ".join(self.tools))
        return next(filter(None, texts), self.texts.get("id") or f"The new {self.sort}")

    def data(self) -> dict[str, Any]:
        """Return the question as an ICP file would give it, not yet validated."""
        given: dict[str, Any] = {key: self.texts[key] for key in _KEYS if self.texts.get(key)}
        test = self.texts.get("test") or "range"
        for other_test in _KEYS_OF_TESTS.keys() - {test}:  # their inputs are hidden, not empty
            for key in _KEYS_OF_TESTS[other_test]:
                given.pop(key, None)
        if test in _VALUE_TESTS:
            given[test] = _parse_list(self.texts.get("values", ""))
        if given.get("type") != "choice":
            given.pop("choices", None)
        if self.sort == "tools":
            given["uses"] = self.tools + _parse_list(self.texts.get("hosts", ""))
        given |= {key: _parse_number(given[key]) for key in _NUMBERS if key in given}
        return given | {key: _parse_list(given[key]) for key in _LISTS if key in given}


@dataclass
class IcpForm:
    """Holds the whole form: the ICP's name, its context, its cards and its tiers."""

    name: str = "My ICP"
    context: str = ""
    cards: list[Card] = field(default_factory=lambda: [Card("question")])
    tiers: str = ""  # as in "A = 80, B = 0"
    problems: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, icp: Icp) -> Self:
        """Fill the form from an ICP."""
        tiers = _format_value([f"{tier.name} = {tier.lowest_score}" for tier in icp.tiers])
        return cls(
            icp.name, icp.context, [Card.of(question, icp) for question in icp.questions], tiers
        )

    @classmethod
    def read(cls, form: FormData) -> Self:
        """Read a submitted form, in which each card's inputs are named as in `3.weight`."""
        cards = []
        for number in range(_MAX_CARDS):
            sort = text_in(form, f"{number}.sort")
            if sort in SORTS:
                texts = {name: text_in(form, f"{number}.{name}") for name in _INPUTS}
                tools = [str(tool) for tool in form.getlist(f"{number}.uses")]
                ticked = form.getlist(f"{number}.members")
                members = [other for other in range(_MAX_CARDS) if str(other) in ticked]
                cards.append(Card(sort, texts, tools, members))
        return cls(
            text_in(form, "icp_name"), text_in(form, "context"), cards, text_in(form, "tiers")
        )

    def edited(self, action: str) -> Self:
        """Return the form after "add SORT" or "remove NUMBER", with fields after criteria."""
        verb, _, argument = action.partition(" ")
        numbered = list(enumerate(self.cards))
        if verb == "remove":
            numbered = [(number, card) for number, card in numbered if str(number) != argument]
        elif verb == "add" and argument in SORTS:
            numbered.append((len(numbered), Card(argument)))
        numbered.sort(key=lambda pair: pair[1].sort == "fact")
        moved_to = {old: new for new, (old, _) in enumerate(numbered)}
        cards = [
            replace(card, members=[moved_to[old] for old in card.members if old in moved_to])
            for _, card in numbered
        ]
        return replace(self, cards=cards)

    def icp(self, header: Sequence[str] = ()) -> Icp | None:
        """Return the ICP, or None after filling in the `problems` of the form and its cards.

        With a list's `header`, also check that the list has each column that a rule tests.
        """
        sections = {
            "criteria": [card for card in self.cards if card.sort != "fact"],
            "fields": [card for card in self.cards if card.sort == "fact"],
        }
        data: dict[str, Any] = {"name": self.name or "My ICP", "context": self.context}
        data["tiers"] = self._tiers()
        questions = list(zip(self.cards, self._questions(), strict=True))
        data["criteria"] = [given for card, given in questions if card.sort != "fact"]
        data["fields"] = [given for card, given in questions if card.sort == "fact"]
        self.check_columns(header)
        self._check_members()
        try:
            icp = Icp.model_validate(data)
        except ValidationError as error:
            for problem in error.errors():
                where = problem["loc"]
                owner = sections[str(where[0])][int(where[1])] if len(where) > 1 else self
                owner.problems.append(_explain(problem))
        if any(card.problems for card in self.cards):
            self.problems = ["Something below needs a change. It is marked in red."]
        return None if self.problems else icp

    def _questions(self) -> list[dict[str, Any]]:
        """Return each card's data with an id, and each group's with the ids of its members."""
        taken_ids = {card.texts.get("id", "") for card in self.cards}
        questions = [_data_with_id(card, taken_ids) for card in self.cards]
        for card, given in zip(self.cards, questions, strict=True):
            if card.sort == "group":
                members = (other for n, other in enumerate(questions) if n in card.members)
                given["any_of"] = [member["id"] for member in members]
        return questions

    def _check_members(self) -> None:
        """Mark each card whose kind does not agree with whether a group has it."""
        members = {number for card in self.cards for number in card.members}
        for number, card in enumerate(self.cards):
            kind = card.texts.get("kind")
            if number in members and kind == Kind.MUST:
                card.problems.append(
                    "A must-have cannot be in a group. "
                    f"Set its kind to “{KINDS[Kind.MEMBER]}”, or untick it in the group."
                )
            elif number not in members and kind == Kind.MEMBER:
                card.problems.append("No group has this. Tick it in one, or change its kind.")

    def _tiers(self) -> dict[str, float | str]:
        """Return the tiers as an ICP file would give them, and note any that cannot be read."""
        tiers: dict[str, float | str] = {}
        for item in _parse_list(self.tiers):
            parts = _TIER.fullmatch(item)
            if not parts or parts["name"] in tiers or _SCORE_IN_A_NAME.search(parts["name"]):
                self.problems.append("Write each tier once, with its lowest score: A = 80, B = 0.")
                return {}
            tiers[parts["name"]] = _parse_number(parts["score"])
        return tiers

    def check_columns(self, header: Sequence[str]) -> None:
        """Mark each rule whose column is not in a list's header, if there is one."""
        for card in self.cards:
            column = card.texts.get("column")
            is_missing = header and column and place_of(header, column) is None
            if is_missing and not card.is_column_missing:
                card.is_column_missing = True
                card.problems.append(
                    f"Your list has no column “{column}”. Choose one that it has, or remove this."
                )


def text_in(form: FormData, name: str) -> str:
    """Return a form's value, trimmed. It is empty if the value is missing or is a file."""
    value = form.get(name)
    return value.replace("\r\n", "\n").strip() if isinstance(value, str) else ""


def _format_value(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_format_item, value))
    if not isinstance(value, float):
        return str(value or "")
    text = f"{value:.15g}"
    return f"{text}0" if _GROUPED_BY_DOTS.fullmatch(text) else text  # 1.125 could be 1,125


def _format_item(item: str) -> str:
    """Put an item in quotes, but only if `_parse_list` would otherwise misread it."""
    if not re.search(r'[,;"\r\n]', item):
        return item
    escaped = item.replace('"', '""')
    return f'"{escaped}"'


def _parse_list(text: str) -> list[str]:
    """Split text at commas, semicolons and line breaks. An item that holds one is in quotes."""
    text = _QUOTED_OR_SEMICOLON.sub(lambda found: found[1] or ",", text)
    rows: Iterable[list[str]] = csv.reader(text.splitlines(), skipinitialspace=True)
    return [item.strip() for row in rows for item in row if item.strip()]


def _parse_number(text: str) -> float | str:
    """Parse a plain number. Any other text is returned as it is, for the ICP to refuse.

    1.000 is a thousand, as it is in a cell. 1.125 may as well be a fraction, and is refused.
    """
    if _GROUPED_BY_DOTS.fullmatch(text):
        is_clear = text.endswith("0") or text.count(".") > 1
        return float(text.replace(".", "")) if is_clear else text
    is_plain = re.fullmatch(r"-?(\d+|\d{1,3}(,\d{3})+)(\.\d+)?(e[+-]?\d+)?", text, re.ASCII)
    return float(text.replace(",", "")) if is_plain else text


def _data_with_id(card: Card, taken_ids: set[str]) -> dict[str, Any]:
    """Return a card's data. If it has no ID, choose a free one and add it to `taken_ids`."""
    data = card.data()
    if "id" not in data:
        data["id"] = next(
            candidate
            for candidate in _candidate_ids(data)
            if candidate not in taken_ids and f"lf_{candidate}" not in _OUR_COLUMNS
        )
        taken_ids.add(data["id"])
    return data


def _candidate_ids(data: dict[str, Any]) -> Iterator[str]:
    """Yield an ID made of a question's first telling words, and then numbered forms of it."""
    if data.get("type") in _NAMED_BY_TYPE:
        data = {"question": data["type"]}
    subject = data.get("column") or data.get("question")
    if not subject:
        subject = " ".join(["uses", *data["uses"]]) if "uses" in data else "group"
    words = re.findall(r"[a-z][a-z0-9]*", folded(subject))
    keywords = [word for word in words if not _STOP_WORDS.fullmatch(word)]
    stem = "_".join(keywords[:3])[:34].rstrip("_") or "question"
    yield stem
    for number in range(2, 2 * _MAX_CARDS):
        yield f"{stem}_{number}"


def _explain(problem: ErrorDetails) -> str:
    """Word one of pydantic's validation errors for the person who is filling in the form."""
    key = str(problem["loc"][2]) if len(problem["loc"]) > 2 else ""
    if key in _LABELS and _GROUPED_BY_DOTS.fullmatch(typed := str(problem["input"])):
        return f"{typed} can be read in two ways. Write {typed.replace('.', '')} or {typed}0."
    if key in _LABELS:
        return f"{_LABELS[key]} should be a number{_RANGES.get(key, '')}, such as 50."
    if key == "id":
        return (
            "A short name has up to 40 lower-case letters, digits and _, and starts with a letter."
        )
    if problem["type"] in ("too_long", "string_too_long"):
        items = key or problem["loc"][0]
        unit = "characters" if problem["type"] == "string_too_long" else items
        return f"That is too much. Keep it to {problem['ctx']['max_length']:,} {unit}."
    message = problem["msg"].removeprefix("Value error, ")
    for start, replacement in _FORM_MESSAGES.items():
        if message.startswith(start):
            return replacement
    return f"{message[:1].upper()}{message[1:]}."
