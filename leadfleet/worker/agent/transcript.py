"""Rebuilds the conversation with the model from the journal, which is only ever appended to."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

from leadfleet.records.journal import (
    Block,
    Event,
    Nudge,
    Opening,
    ToolCall,
    ToolResult,
    Turn,
    last_conversation,
)

Message = dict[str, Any]
Step = Opening | Turn | ToolResult | Nudge


@dataclass(frozen=True)
class Transcript:
    """Holds the steps of one conversation with the model."""

    steps: list[Step]

    @classmethod
    def latest(cls, events: Sequence[Event], opener: str = "") -> Self:
        """Return the agent's last conversation, or the one that followed it for an opener field."""
        return cls([e for e in last_conversation(events, opener) if isinstance(e, Step)])

    def resumes_under(self, prompt_version: str) -> bool:
        """Tell whether the conversation can be continued with this prompt.

        The API refuses a history whose prompt or whose pages are not as it saw them.
        """
        if not self.steps:
            return False
        first = self.steps[0]
        has_same_prompt = isinstance(first, Opening) and first.prompt_version == prompt_version
        return has_same_prompt and all(result.text for result in self.results)

    @property
    def turns(self) -> list[Turn]:
        """Return the model's own turns, without those that code wrote for it."""
        return [step for step in self.steps if isinstance(step, Turn) and step.model]

    @property
    def results(self) -> list[ToolResult]:
        return [step for step in self.steps if isinstance(step, ToolResult)]

    def failures(self) -> dict[str, bool]:
        """Return the URLs that could not be read, and whether each page is gone for good."""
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
        """Yield the model's tool calls that have a result."""
        waiting: list[ToolCall] = []
        for step in self.steps:
            if isinstance(step, Turn):
                waiting = step.calls if step.model and step.stop_reason == "tool_use" else []
            elif isinstance(step, ToolResult) and waiting:
                yield waiting.pop(0)

    def messages(self) -> list[Message]:
        """Return the conversation as the Messages API takes it."""
        messages: list[Message] = []
        for step in self.steps:
            if isinstance(step, Turn):
                if blocks := _resendable_blocks(step):
                    messages.append({"role": "assistant", "content": blocks})
            elif messages and messages[-1]["role"] == "user":
                messages[-1]["content"].append(_block(step))
            else:
                messages.append({"role": "user", "content": [_block(step)]})
        return messages

    def most_tokens(self) -> int:
        """Return an upper bound on the input tokens that the conversation takes.

        No token is shorter than a byte, and signed thinking is expanded again by the API.
        """
        size = len(json.dumps(self.messages(), ensure_ascii=False).encode())
        return size + sum(turn.usage.output_tokens for turn in self.turns)


def _resendable_blocks(turn: Turn) -> list[Block]:
    """Return the blocks of a turn that can be sent back to the API.

    It accepts no empty text, and no turn that was cut off or that ends in thinking.
    """
    if turn.is_cut_off:
        return []
    blocks = [block for block in turn.content if block["type"] != "text" or block["text"].strip()]
    while blocks and blocks[-1]["type"] in ("thinking", "redacted_thinking"):
        blocks.pop()
    return blocks


def _block(step: Opening | ToolResult | Nudge) -> Block:
    if not isinstance(step, ToolResult):
        return {"type": "text", "text": step.text}
    block: Block = {"type": "tool_result", "tool_use_id": step.call_id, "content": step.text}
    if step.is_error:
        block["is_error"] = True
    return block
