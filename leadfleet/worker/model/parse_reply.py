"""Validates a message from the API, and turns it into a turn with its cost."""

import json
from typing import Any, Self

from pydantic import NonNegativeInt, ValidationError, model_validator

from leadfleet.config.version import Version
from leadfleet.records.base import Record
from leadfleet.records.clean_text import tidy
from leadfleet.records.journal import Block, ToolCall, Turn, Usage
from leadfleet.records.money import Micros


class _ServerToolUse(Record):
    web_search_requests: NonNegativeInt = 0


class _TokenCounts(Record):
    input_tokens: NonNegativeInt
    output_tokens: NonNegativeInt
    cache_creation_input_tokens: NonNegativeInt | None = None
    cache_read_input_tokens: NonNegativeInt | None = None
    inference_geo: str | None = None
    server_tool_use: _ServerToolUse | None = None


class _Message(Record):
    content: list[Block]
    stop_reason: str
    model: str = ""
    usage: Any = None

    @model_validator(mode="after")
    def _well_formed(self) -> Self:
        for block in self.content:
            kind = block.get("type")
            if not isinstance(kind, str):
                raise ValueError("malformed content block")
            if kind == "text" and not isinstance(block.get("text"), str):
                raise ValueError("malformed content block")
            if kind == "tool_use":
                ToolCall.model_validate(block)
        return self


def turn_of(
    message: object, version: Version, worst_case: Micros, *, in_batch: bool = False
) -> Turn:
    """Parse a message's JSON into a turn, or raise ValueError if it is not a message.

    Without valid token counts, the turn is taken to have cost `worst_case`.
    """
    # Through UTF-8 and back, since a lone surrogate could be neither stored nor sent on.
    text = json.dumps(message, ensure_ascii=False).encode(errors="replace")
    reply = _Message.model_validate_json(text)
    usage = _usage(reply.usage, in_batch)
    return Turn(
        content=reply.content,
        stop_reason=reply.stop_reason,
        model=tidy(reply.model) or version.model,
        usage=usage or Usage(in_batch=in_batch),
        cost=version.price.of(usage) if usage else worst_case,
    )


def _usage(stated: object, in_batch: bool) -> Usage | None:
    try:
        counts = _TokenCounts.model_validate(stated)
    except ValidationError:
        return None
    return Usage(
        input_tokens=counts.input_tokens,
        cache_write_tokens=counts.cache_creation_input_tokens or 0,
        cache_read_tokens=counts.cache_read_input_tokens or 0,
        output_tokens=counts.output_tokens,
        web_searches=counts.server_tool_use.web_search_requests if counts.server_tool_use else 0,
        is_us_only=counts.inference_geo == "us",
        in_batch=in_batch,
    )
