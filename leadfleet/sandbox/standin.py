"""A strict stand-in for the Messages API. It can be scripted to answer anything, or to fail."""

import itertools
import json
import math
import re
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from leadfleet.sandbox import judge
from leadfleet.sandbox.server import Handler, Reply, Server
from leadfleet.sandbox.strictness import Json, blocks, objections, signature

NAME = "leadfleet-stand-in"
KEY = "stand-in-key-0123456789"
MODELS = {
    "claude-haiku-5-5": "active",
    "claude-sonnet-5-6": "active",
    "claude-opus-5-6": "active",
    "claude-sonnet-4-5": "retired",
}
_BYTES_PER_TOKEN = 4
_TOOL_PROMPT_TOKENS = 350
_THINKING_TOKENS = 60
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
    output_tokens: int = 0
    thinks: bool = True


def call(tool: str, **arguments: Any) -> Say:
    return Say(calls=((tool, arguments),))


def error(
    status: int, message: str = "Scripted.", code: str = "", retry_after_s: float = 0
) -> Reply:
    detail: Json = {"type": _ERROR_TYPES.get(status, "api_error"), "message": message}
    if code:
        detail["details"] = {"error_code": code}
    headers = {"retry-after": f"{retry_after_s:g}"} if retry_after_s else {}
    return replace(_json({"type": "error", "error": detail}), status=status, headers=headers)


# A function may answer None, to leave the request to the stand-in's own rules.
Step = Say | Reply | Callable[[Json], "Say | Reply | None"]


class Call(NamedTuple):
    domain: str
    request: Json
    status: int
    usage: Json
    at: float


class StandIn(Server):
    def __init__(self, delay_s: float = 0, requests_per_minute: int = 0) -> None:
        super().__init__(_ApiHandler)
        self.delay_s = delay_s
        self.requests_per_minute = requests_per_minute
        self.states_its_limit = True
        self.calls: list[Call] = []
        self.scripts: defaultdict[str, deque[Step]] = defaultdict(deque)  # by domain, one per call
        self.always: Step | None = None  # for every call that has no script
        self._cached: set[str] = set()
        self._ids = itertools.count(1)
        self._allowance, self._counted_at = math.inf, time.monotonic()
        self._lock = threading.Lock()

    def script(self, domain: str, *steps: Step) -> None:
        self.scripts[domain].extend(steps)

    def messages(self, request: Json) -> Reply:
        if objection := next(objections(request), None):
            return self._logged(request, error(400, objection))
        if MODELS.get(request["model"], "retired") == "retired":
            return self._logged(request, error(404, f"model: {request['model']}"))
        if not self._within_limit():
            return self._logged(request, error(429, "Too many requests.", retry_after_s=1))

        script = self.scripts.get(_domain(request))
        step = script.popleft() if script else self.always
        said = step(request) if callable(step) else step
        if isinstance(said, Reply):
            return self._logged(request, said)
        message = self._message(request, said or Say(calls=(judge.answer(request),)))
        stated = self.requests_per_minute if self.states_its_limit else 0
        headers = {"anthropic-ratelimit-requests-limit": str(stated)} if stated else {}
        reply = replace(_json(message), headers=headers, delay_s=self.delay_s)
        return self._logged(request, reply, message["usage"])

    def _message(self, request: Json, said: Say) -> Json:
        content: list[Json] = [{"type": "text", "text": said.text}] if said.text else []
        prefix = "toolu_thought" if said.thinks else "toolu"
        for name, arguments in said.calls:
            call_id = f"{prefix}_{next(self._ids):012}"
            content.append({"type": "tool_use", "id": call_id, "name": name, "input": arguments})
        output_tokens = said.output_tokens or _tokens(content) + _THINKING_TOKENS
        if said.thinks:
            signed = signature(request, len(request["messages"]), content)
            content.insert(0, {"type": "thinking", "thinking": "", "signature": signed})
        usage = self._input_usage(request) | {
            "output_tokens": min(output_tokens, request["max_tokens"])
        }
        return {
            "id": f"msg_{next(self._ids):012}",
            "type": "message",
            "role": "assistant",
            "model": NAME,
            "content": content,
            "stop_reason": said.stop_reason or ("tool_use" if said.calls else "end_turn"),
            "stop_sequence": None,
            "usage": usage,
        }

    def _input_usage(self, request: Json) -> Json:
        system = blocks({"content": request.get("system")})
        prefix = json.dumps([request["model"], request.get("tools"), system])
        shared = _tokens([request.get("tools"), system]) + _TOOL_PROMPT_TOKENS
        cached = shared >= _LEAST_CACHED_TOKENS and any("cache_control" in b for b in system)
        with self._lock:
            known = prefix in self._cached
            self._cached.add(prefix)
        return {
            "input_tokens": _tokens(request["messages"]) + (0 if cached else shared),
            "cache_creation_input_tokens": shared if cached and not known else 0,
            "cache_read_input_tokens": shared if cached and known else 0,
        }

    def _within_limit(self) -> bool:
        """A bucket that holds one second's worth: the API may enforce a minute's limit so."""
        if not (per_second := self.requests_per_minute / 60):
            return True
        with self._lock:
            moment = time.monotonic()
            refilled = self._allowance + (moment - self._counted_at) * per_second
            self._allowance, self._counted_at = min(refilled, max(per_second, 1)), moment
            allowed = self._allowance >= 1
            self._allowance -= allowed
            return allowed

    def _logged(self, request: Json, reply: Reply, usage: Json | None = None) -> Reply:
        self.calls.append(
            Call(_domain(request), request, reply.status, usage or {}, time.monotonic())
        )
        return reply


class _ApiHandler(Handler):
    server: StandIn

    def do_GET(self) -> None:
        model = self.path.partition("?")[0].removeprefix("/v1/models").strip("/")
        if not self._has_key():
            self.answer(error(401, "invalid x-api-key"))
        elif not model:
            self.answer(_json({"data": [], "has_more": False}))
        elif model in MODELS:
            self.answer(_json({"type": "model", "id": model, "lifecycle": MODELS[model]}))
        else:
            self.answer(error(404, f"model: {model}"))

    def do_POST(self) -> None:
        length = int(self.headers.get("Content-Length", 0))
        if len(body := self.rfile.read(length)) < length:
            self.close_connection = True
        elif not self._has_key():
            self.answer(error(401, "invalid x-api-key"))
        elif self.path.partition("?")[0] != "/v1/messages":
            self.answer(error(404, "Not found"))
        else:
            self.answer(self.server.messages(json.loads(body)))

    def _has_key(self) -> bool:
        return (
            self.headers.get("Authorization") == f"Bearer {KEY}"
            or self.headers.get("x-api-key") == KEY
        )


def _domain(request: Json) -> str:
    first = blocks(request["messages"][0]) if request.get("messages") else []
    found = re.search(r"[\w.-]+\.\w+", first[0].get("text", "")) if first else None
    return found[0] if found else ""


def _tokens(data: Any) -> int:
    return len(json.dumps(data, ensure_ascii=False).encode(errors="replace")) // _BYTES_PER_TOKEN


def _json(data: Json) -> Reply:
    return Reply(json.dumps(data), content_type="application/json")
