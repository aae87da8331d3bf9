"""Builds the stand-in's replies from scripted turns, and counts their tokens."""

import itertools
import json
import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.strictness import UNUSABLE_CALL, Json, blocks, signature

NAME = "leadfleet-stand-in"
CHARS_PER_TOKEN = 2.5
THINKING_TOKENS = 500
_TOOL_PROMPT_TOKENS = 350
_MIN_CACHED_TOKENS = 512
_ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}


@dataclass(frozen=True)
class Say:
    """Describes one scripted turn of the model: its tool calls and its text."""

    calls: tuple[tuple[str, Any], ...] = ()
    text: str = ""
    stop_reason: str = ""  # by default, whatever fits
    output_tokens: int = 0  # past the request's limit, the turn is cut off in its thinking
    thinks: bool = True
    server_blocks: tuple[Json, ...] = ()  # the calls and results of a tool that the API runs itself


# A function may answer None, to leave the request to the stand-in's own rules.
Step = Say | Reply | Callable[[Json], "Say | Reply | None"]


def call(tool: str, **arguments: Any) -> Say:
    """Return a turn in which the model calls one tool."""
    return Say(calls=((tool, arguments),))


def error(
    status: int, message: str = "Scripted.", code: str = "", retry_after_s: float = 0
) -> Reply:
    """Return an error response in the API's format."""
    detail: Json = {"type": _ERROR_TYPES.get(status, "api_error"), "message": message}
    if code:
        detail["details"] = {"error_code": code}
    headers = {"retry-after": f"{retry_after_s:g}"} if retry_after_s else {}
    return replace(json_reply({"type": "error", "error": detail}), status=status, headers=headers)


def json_reply(data: Json) -> Reply:
    return Reply(json.dumps(data), content_type="application/json")


def tokens(data: Any) -> int:
    """Estimate the tokens in the data from the length of its JSON."""
    return math.ceil(len(json.dumps(data, ensure_ascii=False)) / CHARS_PER_TOKEN)


class Writer:
    """Turns scripted turns into API messages, and simulates the prompt cache."""

    def __init__(self) -> None:
        self._cached_prefixes: set[str] = set()
        self._ids = itertools.count(1)
        self._lock = threading.Lock()

    def message(self, request: Json, turn: Say) -> Json:
        """Return the message that answers the request with this turn."""
        content: list[Json] = [{"type": "text", "text": turn.text}] if turn.text else []
        prefix = "toolu_thought" if turn.thinks else "toolu"
        if turn.stop_reason == "schema_enforcement_failed":
            prefix = UNUSABLE_CALL
        for name, arguments in turn.calls:
            call_id = f"{prefix}_{next(self._ids):012}"
            content.append({"type": "tool_use", "id": call_id, "name": name, "input": arguments})
        stop_reason = turn.stop_reason or ("tool_use" if turn.calls else "end_turn")
        thinking_tokens = THINKING_TOKENS if turn.thinks else 0
        output_tokens = turn.output_tokens or (tokens(content) + thinking_tokens)
        content = [*turn.server_blocks, *content]
        if output_tokens > request["max_tokens"]:
            content = []
            stop_reason = "max_tokens"
            output_tokens = request["max_tokens"]
        if turn.thinks:
            signed = signature(request, len(request["messages"]), content)
            content.insert(0, {"type": "thinking", "thinking": "", "signature": signed})
        return {
            "id": f"msg_{next(self._ids):012}",
            "type": "message",
            "role": "assistant",
            "model": NAME,
            "content": content,
            "stop_reason": stop_reason,
            "stop_sequence": None,
            "usage": _with_searches(self._input_usage(request), content)
            | {"output_tokens": output_tokens},
        }

    def _input_usage(self, request: Json) -> Json:
        """Count the input tokens. The tools and the system prompt are the prefix to be cached."""
        system = blocks({"content": request.get("system")})
        tools = request.get("tools")
        prefix = json.dumps([request["model"], tools, system])
        prefix_tokens = tokens([tools, system])
        if tools:
            prefix_tokens += _TOOL_PROMPT_TOKENS
        with self._lock:
            is_cache_hit = prefix in self._cached_prefixes
            self._cached_prefixes.add(prefix)

        usage = {
            "input_tokens": tokens(request["messages"]),
            "cache_creation_input_tokens": 0,
            "cache_read_input_tokens": 0,
        }
        asks_for_caching = any("cache_control" in block for block in system)
        if not asks_for_caching or prefix_tokens < _MIN_CACHED_TOKENS:
            usage["input_tokens"] += prefix_tokens
        elif is_cache_hit:
            usage["cache_read_input_tokens"] = prefix_tokens
        else:
            usage["cache_creation_input_tokens"] = prefix_tokens
        return usage


def _with_searches(usage: Json, content: list[Json]) -> Json:
    """Add the turn's searches, whose results count as input. One that failed is not billed."""
    results = [block["content"] for block in content if block["type"] == "web_search_tool_result"]
    found = [result for result in results if isinstance(result, list)]
    if not found:
        return usage
    return usage | {
        "input_tokens": usage["input_tokens"] + tokens(found),
        "server_tool_use": {"web_search_requests": len(found)},
    }
