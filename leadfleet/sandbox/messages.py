"""The stand-in's messages: what can be scripted, and how it counts their tokens."""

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
_LEAST_CACHED_TOKENS = 512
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
    """A scripted turn."""

    calls: tuple[tuple[str, Any], ...] = ()
    text: str = ""
    stop_reason: str = ""  # by default, whatever fits
    output_tokens: int = 0  # past the request's limit, the turn is cut off in its thinking
    thinks: bool = True


# A function may answer None, to leave the request to the stand-in's own rules.
Step = Say | Reply | Callable[[Json], "Say | Reply | None"]


def call(tool: str, **arguments: Any) -> Say:
    return Say(calls=((tool, arguments),))


def error(
    status: int, message: str = "Scripted.", code: str = "", retry_after_s: float = 0
) -> Reply:
    detail: Json = {"type": _ERROR_TYPES.get(status, "api_error"), "message": message}
    if code:
        detail["details"] = {"error_code": code}
    headers = {"retry-after": f"{retry_after_s:g}"} if retry_after_s else {}
    return replace(json_reply({"type": "error", "error": detail}), status=status, headers=headers)


def json_reply(data: Json) -> Reply:
    return Reply(json.dumps(data), content_type="application/json")


def tokens(data: Any) -> int:
    return math.ceil(len(json.dumps(data, ensure_ascii=False)) / CHARS_PER_TOKEN)


class Writer:
    def __init__(self) -> None:
        self._cached: set[str] = set()
        self._ids = itertools.count(1)
        self._lock = threading.Lock()

    def message(self, request: Json, said: Say) -> Json:
        content: list[Json] = [{"type": "text", "text": said.text}] if said.text else []
        prefix = "toolu_thought" if said.thinks else "toolu"
        if said.stop_reason == "schema_enforcement_failed":
            prefix = UNUSABLE_CALL
        for name, arguments in said.calls:
            call_id = f"{prefix}_{next(self._ids):012}"
            content.append({"type": "tool_use", "id": call_id, "name": name, "input": arguments})
        stop_reason = said.stop_reason or ("tool_use" if said.calls else "end_turn")
        output_tokens = said.output_tokens or tokens(content) + THINKING_TOKENS * said.thinks
        if output_tokens > request["max_tokens"]:
            content, stop_reason, output_tokens = [], "max_tokens", request["max_tokens"]
        if said.thinks:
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
            "usage": self._input_usage(request) | {"output_tokens": output_tokens},
        }

    def _input_usage(self, request: Json) -> Json:
        system, tools = blocks({"content": request.get("system")}), request.get("tools")
        prefix = json.dumps([request["model"], tools, system])
        shared = tokens([tools, system]) + _TOOL_PROMPT_TOKENS * bool(tools)
        cached = shared >= _LEAST_CACHED_TOKENS and any("cache_control" in b for b in system)
        with self._lock:
            known = prefix in self._cached
            self._cached.add(prefix)
        return {
            "input_tokens": tokens(request["messages"]) + (0 if cached else shared),
            "cache_creation_input_tokens": shared if cached and not known else 0,
            "cache_read_input_tokens": shared if cached and known else 0,
        }
