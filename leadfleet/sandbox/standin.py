"""A strict stand-in for the Messages API. It can be scripted to answer anything, or to fail."""

import json
import math
import re
import threading
import time
from collections import defaultdict, deque
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from leadfleet.sandbox import batch_standin, judge
from leadfleet.sandbox.loopback_server import Handler, Reply, Server
from leadfleet.sandbox.messages import Say, Step, Writer, error, json_reply
from leadfleet.sandbox.strictness import Json, blocks, objections

KEY = "stand-in-key-0123456789"
MODELS = {
    "claude-haiku-5-5": "active",
    "claude-sonnet-5-6": "active",
    "claude-opus-5-6": "active",
    "claude-sonnet-4-5": "retired",
}


class ReceivedCall(NamedTuple):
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
        self.workspace = ""  # if set, each request must name it
        self.inference_geo = "global"
        self.is_bedrock = False  # with its model ids, messages alone, and no strict tools
        self.calls: list[ReceivedCall] = []  # those in batches too
        self.scripts: defaultdict[str, deque[Step]] = defaultdict(deque)  # by domain, one per call
        self.always: Step | None = None  # for every call that has no script
        self.batches = batch_standin.StandInBatches(self.url, partial(self.messages, in_batch=True))
        self._writer = Writer()
        self._allowance, self._counted_at = math.inf, time.monotonic()
        self._lock = threading.Lock()

    def script(self, domain: str, *steps: Step) -> None:
        self.scripts[domain].extend(steps)

    def messages(self, request: Json, *, in_batch: bool = False) -> Reply:
        if objection := next(objections(request, on_bedrock=self.is_bedrock), None):
            return self._logged(request, error(400, objection))
        model = request["model"].partition("anthropic.")[2] if self.is_bedrock else request["model"]
        if MODELS.get(model, "retired") == "retired":
            return self._logged(request, error(404, f"model: {request['model']}"))
        if not (in_batch or self._within_limit()):
            return self._logged(request, error(429, "Too many requests.", retry_after_s=1))

        script = self.scripts.get(_domain(request))
        step = script.popleft() if script else self.always
        said = step(request) if callable(step) else step
        if isinstance(said, Reply):
            return self._logged(request, said)
        usual = Say(calls=(judge.answer(request),)) if "tools" in request else Say(text="OK")
        message = self._writer.message(request, said or usual)
        tier = "batch" if in_batch else "standard"
        message["usage"] |= {"inference_geo": self.inference_geo, "service_tier": tier}
        stated = self.requests_per_minute if self.states_its_limit else 0
        headers = {"anthropic-ratelimit-requests-limit": str(stated)} if stated else {}
        reply = replace(json_reply(message), headers=headers, delay_s=self.delay_s)
        return self._logged(request, reply, message["usage"])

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
            ReceivedCall(_domain(request), request, reply.status, usage or {}, time.monotonic())
        )
        return reply


class _ApiHandler(Handler):
    server: StandIn

    def do_GET(self) -> None:
        self.answer(self._reply(b""))

    def do_POST(self) -> None:
        length = int(self.headers.get("Content-Length", 0))
        if len(body := self.rfile.read(length)) < length:
            self.close_connection = True
        else:
            self.answer(self._reply(body))

    def _reply(self, body: bytes) -> Reply:
        api, path = self.server, self.path.partition("?")[0]
        if KEY not in (self.headers.get("Authorization", "")[7:], self.headers.get("x-api-key")):
            return error(401, "invalid x-api-key")
        if self.headers.get("anthropic-workspace-id", "") != api.workspace:
            return error(400, "anthropic-workspace-id is required, and must be the key's")
        if (self.command, path) == ("POST", "/v1/messages"):
            return api.messages(json.loads(body))
        if path.startswith(batch_standin.PATH) and not api.is_bedrock:
            return api.batches.reply(self.command, self.path, body)
        if path.startswith("/v1/models") and not api.is_bedrock:
            return _about(path.removeprefix("/v1/models").strip("/"))
        return error(404, f"Not found: {path.rpartition('/')[2]}")


def _about(model: str) -> Reply:
    if not model:
        return json_reply({"data": [], "has_more": False})
    if model not in MODELS:
        return error(404, f"model: {model}")
    return json_reply({"type": "model", "id": model, "lifecycle": MODELS[model]})


def _domain(request: Json) -> str:
    first = blocks(request["messages"][0]) if request.get("messages") else []
    found = re.search(r"[\w.-]+\.\w+", first[0].get("text", "")) if first else None
    return found[0] if found else ""
