"""A small world wide web: an HTTP proxy that answers for its sites itself, over real TLS."""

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
    pages: dict[str, Answer] = field(default_factory=dict)  # by path; "*" answers for the rest
    schemes: tuple[str, ...] = ("https", "http")
    certificate_for: str = ""  # a name other than its own
    tls: ssl.SSLContext | None = None  # in place of a certificate from the sandbox's authority

    def reply(self, target: str) -> Reply:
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
        path.write_bytes(self.authority.cert_pem.bytes())
        return path

    def site(self, host: str, scheme: str) -> MadeUpSite | None:
        site = self.sites.get(host)
        return site if site and scheme in site.schemes and not self.offline else None

    def _choose_certificate(self, connection: ssl.SSLSocket, host: str | None, _: object) -> None:
        site = self.sites.get(host or "")
        if site and site.tls:
            connection.context = site.tls
            return
        name = (site and site.certificate_for) or host or "localhost"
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
        if (site := self.server.site(host, self.scheme)) is None:
            self.answer(Reply(status=502))
            return
        visit = ReceivedRequest(
            host, target, self.scheme, time.monotonic(), dict(self.headers), self.command
        )
        self.server.visits.append(visit)
        reply = site.reply(target)
        if self.server.gives_etags and reply.status == 200 and isinstance(reply.body, str | bytes):
            tag = f'"{hash(reply.body):x}"'
            is_known = self.headers.get("If-None-Match") == tag
            reply = (
                Reply(status=304)
                if is_known
                else replace(reply, headers={**reply.headers, "ETag": tag})
            )
        self.answer(replace(reply, delay_s=reply.delay_s + self.server.delay_s))

    do_HEAD = do_GET

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.do_GET()

    def _start_tls(self) -> None:
        self.rfile.close()
        self.request = self.server.tls.wrap_socket(self.request, server_side=True)
        self.scheme = "https"
        self.setup()
