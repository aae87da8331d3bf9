"""Tests of how the store waits for Redis, and of its errors for a bad address."""

import socket
import ssl
import threading
from contextlib import closing, suppress

import pytest
import redis
import trustme

from leadfleet.errors import BadInput
from leadfleet.ledger.store import LedgerUnavailable, Store


def test_time_spent_waiting_for_a_reply_counts_against_the_limit(monkeypatch):
    connect = redis.Connection._connect
    tries = []

    def record_and_connect(connection):
        tries.append(connection)
        return connect(connection)

    monkeypatch.setattr(redis.Connection, "_connect", record_and_connect)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        store = Store(f"redis://127.0.0.1:{silent.getsockname()[1]}", 0.3)
        with closing(store), pytest.raises(LedgerUnavailable, match="does not answer"):
            store.command("PING")

    assert [connection.socket_timeout for connection in tries] == [0.3]


def test_a_certificate_that_is_not_trusted_is_named():
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)

    def shake_hands():
        with suppress(OSError):
            tls.wrap_socket(listener.accept()[0], server_side=True).close()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=shake_hands, daemon=True).start()
        store = Store(f"rediss://127.0.0.1:{listener.getsockname()[1]}")
        with closing(store), pytest.raises(BadInput, match=r"certificate .* is not trusted"):
            store.command("PING")


@pytest.mark.parametrize(
    ("url", "says"),
    [("redis://{}?ssl_ca_cert=a", "option"), ("rediss://{}?ssl_ca_certs=a", "missing")],
)
def test_a_mistake_in_the_address_is_named(url, says):
    with socket.create_server(("127.0.0.1", 0)) as listener, pytest.raises(BadInput, match=says):
        Store(url.format(f"127.0.0.1:{listener.getsockname()[1]}"), 0).command("PING")
