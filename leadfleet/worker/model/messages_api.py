"""One call to the Messages API, through the SDK."""

import json
import threading
from typing import NamedTuple

import anthropic
import httpx2

from leadfleet.config.version import Version
from leadfleet.records.journal import Turn
from leadfleet.responses import number
from leadfleet.worker.agent.call import Call
from leadfleet.worker.clock import AwakeClock
from leadfleet.worker.model import api_errors
from leadfleet.worker.model.access import Access
from leadfleet.worker.model.api_errors import ApiFault, Trouble
from leadfleet.worker.model.parse_reply import turn_of

_CONNECT_S = 10
_MAX_REPLY_BYTES = 2_000_000
# A thread reads a site between its calls, and each new connection loads the trust store again.
_LIMITS = httpx2.Limits(keepalive_expiry=45)


class Answer(NamedTuple):
    turn: Turn
    calls_per_s: float  # the account's limit, or 0 if not stated


class Api:
    def __init__(self, access: Access, clock: AwakeClock) -> None:
        self.account = access.account
        self._access = access
        self._clock = clock
        self._threads = threading.local()

    def call(self, version: Version, call: Call) -> Answer | ApiFault:
        timeout_s = version.timing.call_timeout_s
        give_up_at = self._clock.now() + timeout_s
        body = bytearray()
        try:
            with self._client.messages.with_streaming_response.create(
                model=call.params["model"],
                max_tokens=call.params["max_tokens"],
                messages=[],
                # They are plain JSON already; as arguments the SDK would walk and copy them.
                extra_body=call.params,
                timeout=httpx2.Timeout(timeout_s, connect=min(timeout_s, _CONNECT_S)),
            ) as response:
                for chunk in response.iter_bytes():  # the SDK's timeout is per read, not in all
                    body += chunk
                    if self._clock.now() > give_up_at:
                        return api_errors.too_slow(timeout_s)
                    if len(body) > _MAX_REPLY_BYTES:
                        break
        except anthropic.APIStatusError as error:
            return api_errors.refusal(error.response, self._access.key)
        except (anthropic.APIConnectionError, httpx2.HTTPError) as error:
            cause = error if isinstance(error, httpx2.HTTPError) else error.__cause__
            is_slow = isinstance(cause, httpx2.ReadTimeout)
            return api_errors.too_slow(timeout_s) if is_slow else api_errors.broken_off(cause)

        try:
            turn = turn_of(json.loads(body), version, call.worst_case)
        except (ValueError, RecursionError):
            return ApiFault(Trouble.TRANSIENT, "The reply was not a message.", maybe_billed=True)
        per_minute = number(response.headers, "anthropic-ratelimit-requests-limit")
        return Answer(turn, per_minute / 60)

    @property
    def _client(self) -> anthropic.Anthropic:
        # A client for each thread takes half the CPU of a shared one.
        if not hasattr(self._threads, "client"):
            self._threads.client = anthropic.Anthropic(
                api_key=self._access.key,
                base_url=self._access.base_url,
                default_headers=self._access.workspace_header,
                max_retries=0,
                http_client=anthropic.DefaultHttpxClient(verify=self._access.tls, limits=_LIMITS),
            )
        return self._threads.client  # type: ignore[no-any-return]
