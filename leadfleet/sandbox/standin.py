"""Serves a strict stand-in for the Messages API, which can be scripted to answer or to fail."""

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
from leadfleet.sandbox.finding_websites import WebsiteKnowledge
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
    """Records one Messages request, and how it was answered."""

    domain: str
    request: Json
    status: int
    usage: Json
    at: float


class StandIn(Server):
    """Plays the API. A call with no scripted step is answered by the rules in `judge.py`."""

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
        self.websites = WebsiteKnowledge()
        self.batches = batch_standin.StandInBatches(self.url, partial(self.messages, in_batch=True))
        self._writer = Writer()
        self._bucket = math.inf  # the requests that the rate limit still allows
        self._refilled_at = time.monotonic()
        self._lock = threading.Lock()

    def script(self, domain: str, *steps: Step) -> None:
        """Queue steps that answer the next calls about this domain, one for each call."""
        self.scripts[domain].extend(steps)

    def messages(self, request: Json, *, in_batch: bool = False) -> Reply:
        """Validate, answer and record one Messages request."""
        if objection := next(objections(request, on_bedrock=self.is_bedrock), None):
            return self._logged(request, error(400, objection))
        model = request["model"].partition("anthropic.")[2] if self.is_bedrock else request["model"]
        if MODELS.get(model, "retired") == "retired":
            return self._logged(request, error(404, f"model: {request['model']}"))
        if not (in_batch or self._within_limit()):
            return self._logged(request, error(429, "Too many requests.", retry_after_s=1))

        script = self.scripts.get(_domain_of(request))
        step = script.popleft() if script else self.always
        scripted = step(request) if callable(step) else step
        if isinstance(scripted, Reply):
            return self._logged(request, scripted)
        message = self._writer.message(request, scripted or self._by_its_rules(request))
        tier = "batch" if in_batch else "standard"
        message["usage"] |= {"inference_geo": self.inference_geo, "service_tier": tier}
        stated_limit = self.requests_per_minute if self.states_its_limit else 0
        headers = {"anthropic-ratelimit-requests-limit": str(stated_limit)} if stated_limit else {}
        reply = replace(json_reply(message), headers=headers, delay_s=self.delay_s)
        return self._logged(request, reply, message["usage"])

    def _by_its_rules(self, request: Json) -> Say:
        if "tools" not in request:
            return Say(text="OK")
        return self.websites.answer(request) or Say(calls=(judge.answer(request),))

    def _within_limit(self) -> bool:
        """Take a request from a token bucket that holds one second's worth, as the API's may."""
        per_second = self.requests_per_minute / 60
        if not per_second:
            return True
        with self._lock:
            now = time.monotonic()
            refill = (now - self._refilled_at) * per_second
            self._bucket = min(self._bucket + refill, max(per_second, 1))
            self._refilled_at = now
            if self._bucket < 1:
                return False
            self._bucket -= 1
            return True

    def _logged(self, request: Json, reply: Reply, usage: Json | None = None) -> Reply:
        self.calls.append(
            ReceivedCall(_domain_of(request), request, reply.status, usage or {}, time.monotonic())
        )
        return reply


class _ApiHandler(Handler):
    server: StandIn

    def do_GET(self) -> None:
        self.answer(self._reply(b""))

    def do_POST(self) -> None:
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) < length:  # the client hung up
            self.close_connection = True
        else:
            self.answer(self._reply(body))

    def _reply(self, body: bytes) -> Reply:
        api = self.server
        path = self.path.partition("?")[0]
        bearer_token = self.headers.get("Authorization", "")[len("Bearer ") :]
        if KEY not in (bearer_token, self.headers.get("x-api-key")):
            return error(401, "invalid x-api-key")
        if self.headers.get("anthropic-workspace-id", "") != api.workspace:
            return error(400, "anthropic-workspace-id is required, and must be the key's")
        if (self.command, path) == ("POST", "/v1/messages"):
            return api.messages(json.loads(body))
        if path.startswith(batch_standin.PATH) and not api.is_bedrock:
            return api.batches.reply(self.command, self.path, body)
        if path.startswith("/v1/models") and not api.is_bedrock:
            return _models_reply(path.removeprefix("/v1/models").strip("/"))
        return error(404, f"Not found: {path.rpartition('/')[2]}")


def _models_reply(model: str) -> Reply:
    if not model:
        return json_reply({"data": [], "has_more": False})
    if model not in MODELS:
        return error(404, f"model: {model}")
    return json_reply({"type": "model", "id": model, "lifecycle": MODELS[model]})


def _domain_of(request: Json) -> str:
    """Return the first domain in the request's first message, or "" if there is none."""
    first = blocks(request["messages"][0]) if request.get("messages") else []
    found = re.search(r"[\w.-]+\.\w+", first[0].get("text", "")) if first else None
    return found[0] if found else ""
