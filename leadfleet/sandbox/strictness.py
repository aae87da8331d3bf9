"""Checks a request for what the real Messages API rejects, so that the stand-in rejects it too."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

UNUSABLE_CALL = "toolu_unusable"  # how the id of a call that failed its schema begins
_EFFORTS = (None, "low", "medium", "high", "xhigh", "max")
_UNSUPPORTED = ("temperature", "top_p", "top_k", "thinking")
_NOT_IN_STRICT_SCHEMAS = frozenset(
    {"oneOf", "minLength", "maxLength", "minimum", "maximum", "multipleOf", "maxItems"}
    | {"exclusiveMinimum", "exclusiveMaximum"}
)


def signature(request: Json, turn: int, rest_of_turn: list[Json]) -> str:
    """Return a hash that binds a thinking block to the prompt, tools, history and its own turn."""
    bound = [request.get("system"), request.get("tools"), request["messages"][:turn], rest_of_turn]
    return hashlib.sha256(json.dumps(bound, sort_keys=True).encode()).hexdigest()


def blocks(message: Json) -> list[Json]:
    """Return a message's content as a list of blocks, even if it is a plain string."""
    content = message.get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def objections(request: Json, *, on_bedrock: bool = False) -> Iterator[str]:
    """Yield an error message for each thing that the API would reject in the request."""
    for name in ("model", "max_tokens", "messages"):
        if not request.get(name):
            yield f"{name}: Field required"
            return
    for name in _UNSUPPORTED:
        if name in request:
            yield f"{name} is not supported for this model"
    forced = request.get("tool_choice", {}).get("type") in ("any", "tool")
    if forced and "haiku" not in request["model"]:
        yield "tool_choice: forced tool use is not supported for this model"
    if request.get("output_config", {}).get("effort") not in _EFFORTS:
        yield "output_config.effort: no such effort"
    for tool in request.get("tools", []):
        yield from _tool_objections(tool, on_bedrock=on_bedrock)
    yield from _history_objections(request)


def _tool_objections(tool: Json, *, on_bedrock: bool) -> Iterator[str]:
    if tool.get("type", "custom") != "custom":
        yield from _server_tool_objections(tool, on_bedrock=on_bedrock)
    elif on_bedrock and "strict" in tool:
        yield "tools: strict is not supported on Bedrock"
    elif tool.get("strict"):
        yield from _schema_objections(tool["input_schema"])


def _server_tool_objections(tool: Json, *, on_bedrock: bool) -> Iterator[str]:
    if on_bedrock or (tool["type"], tool.get("name")) != ("web_search_20250305", "web_search"):
        yield f"tools: {tool['type']} with this name is not supported"
    for key in tool.keys() - {"type", "name", "max_uses"}:
        yield f"tools: {key}: Extra inputs are not permitted"
    if tool.get("max_uses", 1) < 1:
        yield "tools: max_uses must be at least 1"


def _schema_objections(schema: Json) -> Iterator[str]:
    for keyword in _NOT_IN_STRICT_SCHEMAS & schema.keys():
        yield f"tools: {keyword} is not supported in a strict schema"
    if schema.get("type") == "object" and schema.get("additionalProperties") is not False:
        yield "tools: additionalProperties must be false on every object"
    for inner in (*schema.get("properties", {}).values(), schema.get("items", {})):
        if inner:
            yield from _schema_objections(inner)


def _history_objections(request: Json) -> Iterator[str]:
    messages = request["messages"]
    is_paused = any(block["type"] == "server_tool_use" for block in blocks(messages[-1]))
    if messages[0]["role"] != "user" or not (messages[-1]["role"] == "user" or is_paused):
        yield "messages: must start and end with a user message; prefill is not supported"
    unanswered: list[str] = []
    for number, message in enumerate(messages):
        content = blocks(message)
        if not content or any(b["type"] == "text" and not b["text"].strip() for b in content):
            yield f"messages.{number}: content must not be empty"
        results = [block["tool_use_id"] for block in content if block["type"] == "tool_result"]
        leading = [block.get("tool_use_id") for block in content[: len(results)]]
        if sorted(results) != sorted(unanswered) or leading != results:
            yield f"messages.{number}: each tool_use needs its tool_result first in the next one"
        unanswered = [block["id"] for block in content if block["type"] == "tool_use"]

        if any(call.startswith(UNUSABLE_CALL) for call in unanswered):
            yield f"messages.{number}: a turn that failed schema enforcement must be left out"
        yield from _thinking_objections(request, number, unanswered)


def _thinking_objections(request: Json, number: int, call_ids: list[str]) -> Iterator[str]:
    content = blocks(request["messages"][number])
    if content and content[-1]["type"] == "thinking":
        yield f"messages.{number}: the final block of an assistant message cannot be thinking"
    thinking = [block for block in content if block["type"] == "thinking"]
    rest = [block for block in content if block["type"] != "thinking"]
    if any(block.get("signature") != signature(request, number, rest) for block in thinking):
        yield f"messages.{number}: invalid signature in thinking block; the history was changed"
    if not thinking and any(call.startswith("toolu_thought") for call in call_ids):
        yield f"messages.{number}: the turn's thinking block was dropped"
