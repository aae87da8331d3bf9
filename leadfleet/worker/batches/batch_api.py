"""The Message Batches API. It does without the SDK, so that a command can cancel at once."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from typing import Any
from urllib.parse import quote

import httpx2
from pydantic import AwareDatetime

from leadfleet.config.version import Version
from leadfleet.errors import Fault
from leadfleet.records.base import Record
from leadfleet.records.money import Micros
from leadfleet.records.status import Pause
from leadfleet.worker.model import api_errors
from leadfleet.worker.model.access import Access
from leadfleet.worker.model.api_errors import ApiFault, Trouble
from leadfleet.worker.model.parse_reply import turn_of

_PATH = "messages/batches"
_TIMEOUT_S = 120
_UPLOAD_BYTES = 1 << 16
_PAGE = 100
_HELLO = {"role": "user", "content": "Hello"}


class BatchFault(Fault):
    def __init__(self, fault: ApiFault, status: int = 0) -> None:
        super().__init__(fault.detail)
        self.fault = fault
        self.status = status

    @property
    def may_have_landed(self) -> bool:
        return self.fault.kind is Trouble.TRANSIENT or self.status in (502, 503)


class Remote(Record):
    """A batch as the API tells of it."""

    id: str
    created_at: AwareDatetime
    processing_status: str
    request_counts: dict[str, int]

    @property
    def has_ended(self) -> bool:
        return self.processing_status == "ended"


class _Page(Record):
    data: list[Remote]
    has_more: bool


class BatchResult(Record):
    custom_id: str
    result: dict[str, Any]


class BatchApi:
    def __init__(self, access: Access) -> None:
        self.account = access.account
        self.key = access.key
        self._client = access.client(_TIMEOUT_S)

    def create(self, requests: dict[str, bytes], before_last_byte: Callable[[], None]) -> Remote:
        """`requests` are JSON, by custom id. No batch is made if `before_last_byte` raises."""
        each = (b'{"custom_id":"%s","params":%s}' % (n.encode(), r) for n, r in requests.items())
        body = b'{"requests":[%s]' % b",".join(each)

        def upload() -> Iterator[bytes]:
            yield from (body[at : at + _UPLOAD_BYTES] for at in range(0, len(body), _UPLOAD_BYTES))
            before_last_byte()
            yield b"}"

        headers = {"content-type": "application/json", "content-length": str(len(body) + 1)}
        with self._reply("POST", _PATH, content=upload(), headers=headers) as reply:
            return Remote.model_validate_json(reply.read())

    def get(self, batch_id: str) -> Remote:
        with self._reply("GET", _path_of(batch_id)) as reply:
            return Remote.model_validate_json(reply.read())

    def latest(self, at_once: int = _PAGE) -> Iterator[Remote]:
        """The workspace's batches, whoever made them, the newest first."""
        query: dict[str, str | int] = {"limit": at_once}
        while True:
            with self._reply("GET", _PATH, params=query) as reply:
                page = _Page.model_validate_json(reply.read())
            yield from page.data
            if not (page.has_more and page.data):
                return
            query["after_id"] = page.data[-1].id

    def cancel(self, batch_id: str) -> None:
        with self._reply("POST", f"{_path_of(batch_id)}/cancel"):
            pass

    def results(self, batch_id: str) -> Iterator[BatchResult]:
        """None, if the API no longer has them."""
        try:
            yield from self._results(batch_id)
        except BatchFault as trouble:
            if trouble.status != 404:
                raise

    def _results(self, batch_id: str) -> Iterator[BatchResult]:
        # Not from the batch's `results_url`: behind a gateway, that would take the key elsewhere.
        with self._reply("GET", f"{_path_of(batch_id)}/results") as reply:
            rest = b""
            # Lines end at \n alone, and `iter_lines` would also end one at a U+2028 in a quote.
            for chunk in chain(reply.iter_bytes(), [b"\n"]):
                *lines, rest = (rest + chunk).split(b"\n")
                for line in lines:
                    with suppress(ValueError, RecursionError):  # it then counts as missing
                        yield BatchResult.model_validate(json.loads(line))

    def try_the_account(self, version: Version) -> Micros | ApiFault:
        """The cost of the smallest call there is, or why even that is refused."""
        params = {"model": version.model, "max_tokens": 1, "messages": [_HELLO]}
        try:
            with self._reply("POST", "messages", json=params) as reply:
                return turn_of(
                    json.loads(reply.read()), version, version.price.worst_case(0, 1)
                ).cost
        except BatchFault as trouble:
            if trouble.fault.kind is Trouble.REFUSED or isinstance(trouble.fault.kind, Pause):
                return trouble.fault
            raise

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _reply(self, method: str, path: str, **request: Any) -> Iterator[httpx2.Response]:
        try:
            with self._client.stream(method, path, **request) as reply:
                if not reply.is_success:
                    reply.read()
                    raise BatchFault(api_errors.refusal(reply, self.key), reply.status_code)
                yield reply
        except httpx2.HTTPError as error:
            raise BatchFault(api_errors.broken_off(error)) from None
        except (ValueError, RecursionError):
            raise BatchFault(ApiFault(Trouble.TRANSIENT, "The reply was not a batch's.")) from None


def _path_of(batch_id: str) -> str:
    return f"{_PATH}/{quote(batch_id, safe='')}"
