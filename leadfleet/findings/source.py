"""Defines what every source of answers implements: columns, the site's tools, and the model."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from leadfleet.config.questions import Question
from leadfleet.records.codes import Failure, FoundBy
from leadfleet.records.finding import Finding

# By the id of the question. A failure says why the earlier finding has to stand.
Answers = Mapping[str, Finding | Failure]


class AnswerSource(Protocol):
    """Answers questions about one company. It is given what it reads when it is made."""

    @property
    def kind(self) -> FoundBy:
        """Return the kind of question that it answers."""

    def answer(self, questions: Sequence[Question]) -> Answers | Failure:
        """Answer those of the questions that it can, or say why it could not start."""
