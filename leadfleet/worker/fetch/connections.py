"""Adapts urllib3's connections to use our own dialer, and to be as lenient as a browser's."""

import http.client
import socket
import ssl
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection

from leadfleet.worker.fetch.route import Route

# The standard library stops at 100, which a shop's cookies and preload links can pass.
http.client._MAXHEADERS = 500  # type: ignore[attr-defined]


class _Response(http.client.HTTPResponse):
    def _read_status(self) -> tuple[str, int, str]:
        """Report 103 Early Hints as 100 Continue, which the standard library knows to skip."""
        version, status, reason = super()._read_status()  # type: ignore[misc]
        if 101 < status < 200:
            status = http.client.CONTINUE
        return version, status, reason


class DialedHttpConnection(HTTPConnection):
    """Gets its socket from `dial`, which decides what may be connected to."""

    response_class = _Response

    def __init__(
        self, *args: Any, dial: Callable[[str, int], socket.socket], **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        self._dial = dial

    def _new_conn(self) -> socket.socket:
        sock = self._dial(self.host, self.port)
        sock.settimeout(None)
        return sock


class DialedHttpsConnection(DialedHttpConnection, HTTPSConnection):
    """Adds TLS to a socket from `dial`."""


def pool_manager(route: Route, tls: ssl.SSLContext) -> urllib3.PoolManager:
    """Return connection pools that verify sites with `tls`, through the route's proxy if any."""
    if route.proxy is None:
        return urllib3.PoolManager(ssl_context=tls)
    proxy = urllib3.util.parse_url(route.proxy)
    return urllib3.ProxyManager(
        proxy._replace(auth=None).url,
        proxy_headers=urllib3.make_headers(proxy_basic_auth=proxy.auth and unquote(proxy.auth)),
        ssl_context=tls,
        proxy_ssl_context=route.tls if proxy.scheme == "https" else None,
    )
