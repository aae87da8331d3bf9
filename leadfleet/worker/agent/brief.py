"""Describes what the model is asked about one company, and within which bounds."""

from collections.abc import Sequence
from typing import NamedTuple

from leadfleet.config.icp import Icp
from leadfleet.config.questions import Question
from leadfleet.config.version import Version
from leadfleet.worker.agent.prompt import Prompt, prompt_for


class Brief(NamedTuple):
    """Holds the questions for one company, and the version whose model and bounds apply."""

    version: Version
    icp: Icp  # with only the questions that are asked now
    is_a_follow_up: bool  # the company has been described already

    @classmethod
    def of(
        cls, version: Version, questions: Sequence[Question], *, is_described: bool = False
    ) -> "Brief":
        """Build a brief for these questions. `is_described` says that the company has a summary."""
        asked = {question.id for question in questions}
        is_a_follow_up = is_described and len(asked) < len(version.icp.for_the_model)
        return cls(version, version.icp.only(asked), is_a_follow_up)

    @property
    def prompt(self) -> Prompt:
        return prompt_for(self.icp, describes=not self.is_a_follow_up)
