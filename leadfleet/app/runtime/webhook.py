"""Notifies a webhook of runs, leads and news, as Standard Webhooks describes."""

import base64
import hmac
import logging
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import requests
from tenacity import Retrying, retry_if_result, stop_after_attempt, stop_after_delay, wait_fixed

from leadfleet.app.runtime.lead_messages import lead_of
from leadfleet.app.runtime.webhook_messages import body_of, message
from leadfleet.config.listening import is_loopback
from leadfleet.config.settings import Settings, signing_key
from leadfleet.errors import Fault
from leadfleet.ledger.runs.webhook_events import Outbox, RunEvent
from leadfleet.ledger.store import Store
from leadfleet.records.base import now

log = logging.getLogger(__name__)
log.addHandler(logging.NullHandler())

RETRY_AFTER_S = (5, 300, 1800, 7200, 18_000, 36_000, 50_400, 72_000, 86_400)
_POLL_S = 0.5
_QUICK_RETRY_S = 0.5
_TIMEOUT_S = 15
_HOLD_S = 60  # how long other senders leave an event alone once it is taken
_LONGEST_LOOK_S = 300  # between looks at a lead that has no result yet
_NO_RESPONSE = 0  # in place of an HTTP status
_GONE = 410


@contextmanager
def sending_events(
    settings: Settings, store: Store, expects_events: threading.Event, *, for_every_run: bool
) -> Iterator[None]:
    """Send the events that are due, from a thread, while the block runs and once more at its end.

    Setting `expects_events` makes the end of the block wait longer for the last of them.
    """
    done = threading.Event()
    with closing(store.waiting_up_to(2)) as own_store:
        webhook = Webhook(settings, own_store)
        webhook.outbox.set_in(str(Path.cwd()), socket.gethostname(), is_a_server=for_every_run)

        def send() -> None:
            with suppress(Fault):  # the events stay in the ledger
                if for_every_run:
                    webhook.outbox.subscribe_to_the_rest()
                webhook.send_due()

        def keep_sending() -> None:
            send()
            while not done.wait(_POLL_S):
                send()
            send()

        sender = threading.Thread(target=keep_sending, name="webhook", daemon=True)
        sender.start()
        try:
            yield
        finally:
            done.set()
            # A slow receiver must not hold up a command that only reads.
            sender.join(_TIMEOUT_S if for_every_run or expects_events.is_set() else 2)


class Webhook:
    """Posts the events in the ledger's outbox to the configured URL, with retries."""

    def __init__(self, settings: Settings, store: Store) -> None:
        assert settings.webhook_url is not None
        self._url = settings.webhook_url.get_secret_value()
        self._key = signing_key(settings.webhook_secret) if settings.webhook_secret else None
        self._store = store
        self.outbox = Outbox(store, self._url)

    def send_due(self) -> None:
        """Send the events that are due. Stop at the first failure, as the rest would fail too."""
        retrying = Retrying(
            retry=retry_if_result(lambda status: status == _NO_RESPONSE or status >= 500),
            stop=stop_after_attempt(3) | stop_after_delay(3),
            wait=wait_fixed(_QUICK_RETRY_S),
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        while event := self.outbox.take(_HOLD_S):
            body = body_of(event, self._store) if event.row is None else self._about_a_lead(event)
            if body is None:
                continue
            status = retrying(self._post, event, body)
            if 200 <= status < 300:
                self.outbox.remove(event)
                continue
            answer = "could not be reached" if status == _NO_RESPONSE else f"answered {status}"
            if status == _GONE or event.tries > len(RETRY_AFTER_S):
                self.outbox.remove(event)
                log.warning("The webhook %s, and its event was given up.", answer)
            else:
                self.outbox.postpone(event, RETRY_AFTER_S[event.tries - 1])
                log.warning("The webhook %s. Its event is kept, and will be sent again.", answer)
            return

    def _about_a_lead(self, event: RunEvent) -> bytes | None:
        """Return the event's body, or None after putting it back or dropping it."""
        lead = lead_of(event, self._store)
        if lead is None:
            self.outbox.remove(event)
            return None
        if not lead.has_ended:
            # Ever more slowly, since a paused run may keep many leads waiting.
            waited_s = (now() - event.at).total_seconds()
            self.outbox.put_back(event, min(max(waited_s / 10, 1), _LONGEST_LOOK_S))
            return None
        return message("lead.judged", now(), lead.text, lead.data)

    def _post(self, event: RunEvent, body: bytes) -> int:
        """Post one event, and return the HTTP status or `_NO_RESPONSE`."""
        message_id = f"msg_{event.id}"
        timestamp = str(int(time.time()))
        headers = {
            "content-type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": timestamp,
        }
        if self._key:
            signed_content = f"{message_id}.{timestamp}.".encode() + body
            digest = hmac.digest(self._key, signed_content, "sha256")
            headers["webhook-signature"] = f"v1,{base64.b64encode(digest).decode()}"
        with suppress(requests.RequestException, ValueError), requests.Session() as session:
            session.trust_env = not is_loopback(urlsplit(self._url).hostname or "")
            with session.post(
                self._url,
                body,
                headers=headers,
                timeout=_TIMEOUT_S,
                allow_redirects=False,
                stream=True,
            ) as response:
                return response.status_code
        return _NO_RESPONSE
