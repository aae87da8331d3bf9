"""Describes what the model is asked about one company, and within which bounds."""

from collections.abc import Sequence
from typing import NamedTuple

from leadfleet.config.icp import Icp
from leadfleet.config.questions import Question
from leadfleet.config.version import Version
from leadfleet.worker.agent.checks.reviewed import StandingAnswers
from leadfleet.worker.agent.prompt import Prompt, Purpose, prompt_for


class Brief(NamedTuple):
    """Holds the questions for one company, and the version whose model and bounds apply."""

    version: Version
    icp: Icp  # with only the questions that are asked now
    purpose: Purpose
    standing: StandingAnswers | None = None  # set for a review

    @classmethod
    def of(
        cls,
        version: Version,
        questions: Sequence[Question],
        *,
        is_described: bool = False,
        standing: StandingAnswers | None = None,
    ) -> "Brief":
        """Build a brief for these questions. `is_described` says that the company has a summary."""
        asked = {question.id for question in questions}
        purpose = Purpose.QUALIFY
        if standing:
            purpose = Purpose.REVIEW
        elif is_described and len(asked) < len(version.icp.for_the_model):
            purpose = Purpose.FOLLOW_UP
        return cls(version, version.icp.only(asked), purpose, standing)

    @property
    def prompt(self) -> Prompt:
        return prompt_for(self.icp, self.purpose)
