"""Serves made-up sites through an HTTP proxy that answers for them itself, over real TLS."""

import socket
import ssl
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import trustme

from leadfleet.sandbox.loopback_server import Handler, Reply, Server

Answer = str | Reply | Callable[[], str | Reply]
_TLS_HELLO = b"\x16"


@dataclass
class MadeUpSite:
    """Holds the pages of one host, and says how it can be reached."""

    pages: dict[str, Answer] = field(default_factory=dict)  # by path; "*" answers for the rest
    schemes: tuple[str, ...] = ("https", "http")
    certificate_for: str = ""  # a name other than its own
    tls: ssl.SSLContext | None = None  # in place of a certificate from the sandbox's authority

    def reply(self, target: str) -> Reply:
        """Return the reply for a path and query, falling back on the path alone and then on "*"."""
        answer = self.pages.get(target) or self.pages.get(target.partition("?")[0])
        answer = answer or self.pages.get("*") or Reply("<h1>Not found</h1>", 404)
        answer = answer() if callable(answer) else answer
        return Reply(answer) if isinstance(answer, str) else answer


class ReceivedRequest(NamedTuple):
    host: str
    target: str
    scheme: str
    at: float
    headers: Mapping[str, str]
    method: str


class Web(Server):
    """Plays the proxy and all the sites behind it, and records each request in `visits`."""

    def __init__(self, sites: Mapping[str, MadeUpSite] | None = None, delay_s: float = 0) -> None:
        super().__init__(_WebHandler)
        self.sites = dict(sites or {})
        self.delay_s = delay_s
        self.offline = False  # as when the proxy has lost its own network
        self.gives_etags = False
        self.visits: list[ReceivedRequest] = []
        self.authority = trustme.CA()
        self._contexts: dict[str, ssl.SSLContext] = {}
        self._issuing = threading.Lock()
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.sni_callback = self._choose_certificate  # type: ignore[assignment]

    def write_ca_bundle(self, path: Path) -> Path:
        """Write the certificate that a client must trust, and return its path."""
        path.write_bytes(self.authority.cert_pem.bytes())
        return path

    def site(self, host: str, scheme: str) -> MadeUpSite | None:
        """Return the site at this host, or None if it cannot be reached by this scheme."""
        site = self.sites.get(host)
        return site if site and scheme in site.schemes and not self.offline else None

    def _choose_certificate(self, connection: ssl.SSLSocket, host: str | None, _: object) -> None:
        site = self.sites.get(host or "")
        if site and site.tls:
            connection.context = site.tls
            return
        name = host or "localhost"
        if site and site.certificate_for:
            name = site.certificate_for
        if name.count(".") > 1 and not name.startswith("www."):
            name = "*." + name.partition(".")[2]  # one for thousands of generated sites
        with self._issuing:
            if name not in self._contexts:
                self._contexts[name] = context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                context.num_tickets = 0
                self.authority.issue_cert(name).configure_cert(context)
        connection.context = self._contexts[name]


class _WebHandler(Handler):
    server: Web
    scheme = "http"

    def handle(self) -> None:
        try:
            if self.request.recv(1, socket.MSG_PEEK) == _TLS_HELLO:  # not through the proxy
                self._start_tls()
        except OSError:
            return
        super().handle()

    def finish(self) -> None:
        super().finish()
        self.request.close()

    def do_CONNECT(self) -> None:
        if self.server.site(self.path.rpartition(":")[0], "https") is None:
            self.answer(Reply(status=502))
            return
        self.wfile.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
        self._start_tls()
        self.close_connection = False

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        host = url.hostname or self.headers.get("Host", "")
        target = url.path + (f"?{url.query}" if url.query else "")
        site = self.server.site(host, self.scheme)
        if site is None:
            self.answer(Reply(status=502))
            return
        visit = ReceivedRequest(
            host, target, self.scheme, time.monotonic(), dict(self.headers), self.command
        )
        self.server.visits.append(visit)
        reply = site.reply(target)
        if self.server.gives_etags:
            reply = self._with_etag(reply)
        self.answer(replace(reply, delay_s=reply.delay_s + self.server.delay_s))

    do_HEAD = do_GET

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.do_GET()

    def _with_etag(self, reply: Reply) -> Reply:
        """Add an ETag to a successful reply, or return a 304 if the client has that version."""
        if reply.status != 200 or not isinstance(reply.body, str | bytes):
            return reply
        etag = f'"{hash(reply.body):x}"'
        if self.headers.get("If-None-Match") == etag:
            return Reply(status=304)
        return replace(reply, headers={**reply.headers, "ETag": etag})

    def _start_tls(self) -> None:
        self.rfile.close()
        self.request = self.server.tls.wrap_socket(self.request, server_side=True)
        self.scheme = "https"
        self.setup()
