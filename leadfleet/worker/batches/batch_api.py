"""Calls the Message Batches API over plain HTTP.

The SDK's `messages.batches` cannot do two things that are needed here. Its `create` uploads the
body in one piece, with no hook before the last byte, which is when a batch must be marked as sent.
Its `results` follows the batch's `results_url`, which behind a gateway would send the key to
another host. Doing without the SDK also lets a command cancel a batch without waiting for its slow
import.
"""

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
from leadfleet.worker.model.api_errors import ApiErrorKind, ApiFault
from leadfleet.worker.model.parse_reply import turn_of

_PATH = "messages/batches"
_TIMEOUT_S = 120
_UPLOAD_CHUNK_BYTES = 1 << 16
_PAGE_SIZE = 100
_HELLO = {"role": "user", "content": "Hello"}


class BatchFault(Fault):
    """Raised when a request to the API fails. `status` is 0 if there was no HTTP error."""

    def __init__(self, fault: ApiFault, status: int = 0) -> None:
        super().__init__(fault.detail)
        self.fault = fault
        self.status = status

    @property
    def may_have_landed(self) -> bool:
        """Tell whether the API may have acted on the request despite the error."""
        return self.fault.kind is ApiErrorKind.TRANSIENT or self.status in (502, 503)


class RemoteBatch(Record):
    """Holds what the API says of a batch."""

    id: str
    created_at: AwareDatetime
    processing_status: str
    request_counts: dict[str, int]

    @property
    def has_ended(self) -> bool:
        return self.processing_status == "ended"


class _Page(Record):
    data: list[RemoteBatch]
    has_more: bool


class BatchResult(Record):
    """Holds one line of a batch's results. `result` is not validated."""

    custom_id: str
    result: dict[str, Any]


class BatchApi:
    """Calls the Message Batches API. It never retries, and raises BatchFault for any error."""

    def __init__(self, access: Access) -> None:
        self.account = access.account
        self.key = access.key
        self._client = access.client(_TIMEOUT_S)

    def create(
        self, requests: dict[str, bytes], before_last_byte: Callable[[], None]
    ) -> RemoteBatch:
        """Create a batch from `requests`, which maps each custom id to its parameters as JSON.

        If `before_last_byte` raises, the upload is never completed and no batch is made.
        """
        entries = [
            b'{"custom_id":"%s","params":%s}' % (custom_id.encode(), params)
            for custom_id, params in requests.items()
        ]
        body = b'{"requests":[%s]' % b",".join(entries)  # less its closing brace

        def upload() -> Iterator[bytes]:
            for start in range(0, len(body), _UPLOAD_CHUNK_BYTES):
                yield body[start : start + _UPLOAD_CHUNK_BYTES]
            before_last_byte()
            yield b"}"

        headers = {"content-type": "application/json", "content-length": str(len(body) + 1)}
        with self._reply("POST", _PATH, content=upload(), headers=headers) as reply:
            return RemoteBatch.model_validate_json(reply.read())

    def get(self, batch_id: str) -> RemoteBatch:
        with self._reply("GET", _path_of(batch_id)) as reply:
            return RemoteBatch.model_validate_json(reply.read())

    def latest(self, page_size: int = _PAGE_SIZE) -> Iterator[RemoteBatch]:
        """Yield the workspace's batches, whoever made them, the newest first."""
        query: dict[str, str | int] = {"limit": page_size}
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
        """Yield a batch's results, or nothing if the API no longer has them."""
        try:
            yield from self._results(batch_id)
        except BatchFault as error:
            if error.status != 404:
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

    def probe_account(self, version: Version) -> Micros | ApiFault:
        """Make the smallest possible call, and return its cost or why it was refused."""
        params = {"model": version.model, "max_tokens": 1, "messages": [_HELLO]}
        try:
            with self._reply("POST", "messages", json=params) as reply:
                message = json.loads(reply.read())
                return turn_of(message, version, version.price.worst_case(0, 1)).cost
        except BatchFault as error:
            if error.fault.kind is ApiErrorKind.REFUSED or isinstance(error.fault.kind, Pause):
                return error.fault
            raise

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def _reply(self, method: str, path: str, **request: Any) -> Iterator[httpx2.Response]:
        try:
            with self._client.stream(method, path, **request) as reply:
                if not reply.is_success:
                    reply.read()
                    raise BatchFault(api_errors.from_response(reply, self.key), reply.status_code)
                yield reply
        except httpx2.HTTPError as error:
            raise BatchFault(api_errors.from_connection_error(error)) from None
        except (ValueError, RecursionError):
            raise BatchFault(
                ApiFault(ApiErrorKind.TRANSIENT, "The reply was not a batch's.")
            ) from None


def _path_of(batch_id: str) -> str:
    return f"{_PATH}/{quote(batch_id, safe='')}"
