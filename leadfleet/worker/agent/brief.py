"""What the model is asked of one company, and within which bounds."""

from collections.abc import Sequence
from typing import NamedTuple

from leadfleet.config.icp import Icp
from leadfleet.config.questions import Question
from leadfleet.config.version import Version
from leadfleet.records.outcome import FoundBy
from leadfleet.worker.agent.prompt import Prompt, prompt_for


class Brief(NamedTuple):
    version: Version
    icp: Icp  # the questions for the model alone
    for_code: tuple[Question, ...]  # those about tools, whose pages are read with the rest
    is_a_follow_up: bool  # the company has been described already
    quoted_pages: tuple[str, ...]  # where earlier answers to these questions were found

    @classmethod
    def of(
        cls,
        version: Version,
        questions: Sequence[Question],
        *,
        is_described: bool = False,
        quoted_pages: Sequence[str] = (),
    ) -> "Brief":
        asked = {question.id for question in questions if question.on_site is FoundBy.MODEL}
        for_code = tuple(question for question in questions if question.id not in asked)
        is_a_follow_up = is_described and len(asked) < len(version.icp.for_the_model)
        return cls(version, version.icp.only(asked), for_code, is_a_follow_up, tuple(quoted_pages))

    @property
    def prompt(self) -> Prompt:
        return prompt_for(self.icp, describes=not self.is_a_follow_up)
