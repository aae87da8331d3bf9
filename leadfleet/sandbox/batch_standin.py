"""Plays the Message Batches API for the stand-in.

Like the real one, it takes no idempotency key or label, and gives results only at the end.
"""

import json
import random
import re
import threading
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl

from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.messages import error, json_reply
from leadfleet.sandbox.strictness import Json

PATH = "/v1/messages/batches"
EXPIRED = Reply("expired")  # as a scripted step, it leaves a batch's request unanswered
_MAX_REQUESTS = 100_000
_RESULT_TYPES = ("succeeded", "errored", "canceled", "expired")


@dataclass
class StandInBatch:
    id: str
    requests: list[Json]
    created_at: datetime = field(default_factory=lambda: datetime.now(UTC))
    status: str = "in_progress"
    results: list[Json] = field(default_factory=list)


class StandInBatches:
    """Answers each batch in a thread, which a test can hold up with `may_start` and `may_end`."""

    def __init__(self, url: str, answer: Callable[[Json], Reply]) -> None:
        self.made: list[StandInBatch] = []
        self.may_start, self.may_end = threading.Event(), threading.Event()
        self.may_start.set()
        self.may_end.set()
        # One for each creation. It is given the function that creates, and need not call it.
        self.script: deque[Callable[[Callable[[], Reply]], Reply]] = deque()
        self._url = url
        self._answer = answer
        self._lock = threading.Lock()

    def reply(self, method: str, target: str, body: bytes) -> Reply:
        """Answer an HTTP request to create, list, read or cancel batches, or for their results."""
        path, _, query = target.removeprefix(PATH).partition("?")
        name, _, action = path.strip("/").partition("/")
        if not name and method == "POST":
            step = self.script.popleft() if self.script else lambda create: create()
            return step(lambda: self.create(json.loads(body)["requests"]))
        if not name:
            return self._list(dict(parse_qsl(query)))
        batch = next((batch for batch in self.made if batch.id == name), None)
        if batch is None or (action == "results" and batch.status != "ended"):
            return error(404, f"message_batch: {name}")
        if action == "results":
            lines = (json.dumps(result, ensure_ascii=False) + "\n" for result in batch.results)
            return Reply("".join(lines), content_type="application/x-jsonl")
        with self._lock:
            if (method, action, batch.status) == ("POST", "cancel", "in_progress"):
                batch.status = "canceling"
        return json_reply(self._describe(batch))

    def create(self, requests: list[Json]) -> Reply:
        """Validate the requests, and start a batch of them."""
        ids = [request["custom_id"] for request in requests]
        if not 0 < len(ids) <= _MAX_REQUESTS:
            return error(400, f"requests: 1 to {_MAX_REQUESTS} are allowed")
        are_unique = len(set(ids)) == len(ids)
        are_well_formed = all(re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name) for name in ids)
        if not (are_unique and are_well_formed):
            return error(400, "custom_id: must be unique, and 1 to 64 of a-zA-Z0-9_-")
        with self._lock:
            batch = StandInBatch(f"msgbatch_{len(self.made):08}", requests)
            self.made.append(batch)
        description = self._describe(batch)
        threading.Thread(target=self._process, args=(batch,), daemon=True).start()
        return json_reply(description)

    def _process(self, batch: StandInBatch) -> None:
        for request in batch.requests:
            while not self.may_start.wait(0.02) and batch.status != "canceling":
                pass
            result = {"type": "canceled"} if batch.status == "canceling" else self._result(request)
            batch.results.append({"custom_id": request["custom_id"], "result": result})
        random.Random(batch.id).shuffle(batch.results)
        self.may_end.wait()
        with self._lock:
            batch.status = "ended"

    def _result(self, request: Json) -> Json:
        reply = self._answer(request["params"])
        if reply is EXPIRED:
            return {"type": "expired"}
        assert isinstance(reply.body, str)
        if reply.status == 200:
            return {"type": "succeeded", "message": json.loads(reply.body)}
        return {"type": "errored", "error": json.loads(reply.body)}

    def _list(self, query: dict[str, str]) -> Reply:
        limit = int(query.get("limit", 20))
        rest = self.made[::-1]  # the newest first
        if "after_id" in query:
            ids = [batch.id for batch in rest]
            rest = rest[ids.index(query["after_id"]) + 1 :]
        data = list(map(self._describe, rest[:limit]))
        ends = {"first_id": data[0]["id"], "last_id": data[-1]["id"]} if data else {}
        return json_reply({"data": data, "has_more": len(rest) > limit, **ends})

    def _describe(self, batch: StandInBatch) -> Json:
        status = batch.status  # read once, since the batch's thread changes it
        has_ended = status == "ended"
        kinds = Counter(result["result"]["type"] for result in batch.results if has_ended)
        processing = 0 if has_ended else len(batch.requests)
        return {
            "id": batch.id,
            "type": "message_batch",
            "processing_status": status,
            "request_counts": {
                "processing": processing,
                **{kind: kinds[kind] for kind in _RESULT_TYPES},
            },
            "created_at": batch.created_at.isoformat(),
            "expires_at": (batch.created_at + timedelta(days=1)).isoformat(),
            "results_url": f"{self._url}{PATH}/{batch.id}/results" if has_ended else None,
        }
