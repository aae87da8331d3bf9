"""The conversation with the model, read from the journal. It is only ever appended to."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from leadfleet.records.journal import Block, Event, Nudge, Opening, ToolCall, ToolResult, Turn

Message = dict[str, Any]
Step = Opening | Turn | ToolResult | Nudge


@dataclass(frozen=True)
class Transcript:
    steps: list[Step]

    @classmethod
    def latest(cls, events: Sequence[Event]) -> Self:
        steps: list[Step] = []
        for event in events:
            if isinstance(event, Opening):
                steps = []
            if isinstance(event, Step):
                steps.append(event)
        return cls(steps)

    def resumes_under(self, prompt_version: str) -> bool:
        """The API refuses a history whose prompt or whose pages are not as it saw them."""
        return (
            bool(self.steps)
            and isinstance(first := self.steps[0], Opening)
            and first.prompt_version == prompt_version
            and all(result.text for result in self.results)
        )

    @property
    def turns(self) -> list[Turn]:
        """The model's own."""
        return [step for step in self.steps if isinstance(step, Turn) and step.model]

    @property
    def results(self) -> list[ToolResult]:
        return [step for step in self.steps if isinstance(step, ToolResult)]

    def failures(self) -> dict[str, bool]:
        """Return the URLs that were asked for in vain, and whether each page is gone."""
        read = {result.url for result in self.results if result.shows_page}
        return {r.url: r.is_gone for r in self.results if r.url and r.url not in read}

    def since_last_turn(self) -> list[Step]:
        """Return what followed the model's latest turn, or everything if it has had none."""
        turns = (n for n, step in enumerate(self.steps) if isinstance(step, Turn) and step.model)
        return self.steps[max(turns, default=-1) + 1 :]

    def before(self, call: ToolCall) -> "Transcript":
        """Return what the model had seen when it made this call."""
        for number, step in reversed(list(enumerate(self.steps))):
            if isinstance(step, Turn) and step.model and call in step.calls:
                return Transcript(self.steps[: number + 1])
        return self

    def answered_calls(self) -> Iterator[ToolCall]:
        """The model's calls that have been run."""
        waiting: list[ToolCall] = []
        for step in self.steps:
            if isinstance(step, Turn):
                waiting = step.calls if step.model and step.stop_reason == "tool_use" else []
            elif isinstance(step, ToolResult) and waiting:
                yield waiting.pop(0)

    def messages(self) -> list[Message]:
        messages: list[Message] = []
        user: list[Block] | None = None
        for step in self.steps:
            if isinstance(step, Turn):
                if said := _sent_back(step):
                    user = None
                    messages.append({"role": "assistant", "content": said})
                continue
            if user is None:
                user = []
                messages.append({"role": "user", "content": user})
            user.append(_block(step))
        return messages

    def most_tokens(self) -> int:
        """No token is shorter than a byte, and signed thinking is expanded again by the API."""
        size = len(json.dumps(self.messages(), ensure_ascii=False).encode())
        return size + sum(turn.usage.output_tokens for turn in self.turns)


def _sent_back(turn: Turn) -> list[Block]:
    """The API takes back no empty text, and no turn that was cut off or that ends in thinking."""
    said = [block for block in turn.content if block["type"] != "text" or block["text"].strip()]
    while said and said[-1]["type"] in ("thinking", "redacted_thinking"):
        said.pop()
    return [] if turn.is_cut_off else said


def _block(step: Opening | ToolResult | Nudge) -> Block:
    if not isinstance(step, ToolResult):
        return {"type": "text", "text": step.text}
    block: Block = {"type": "tool_result", "tool_use_id": step.call_id, "content": step.text}
    return block | {"is_error": True} if step.is_error else block
