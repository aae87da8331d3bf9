"""Serves the loopback proxy that is the browser's only network.

It terminates the browser's TLS itself, so that each request can be seen and filtered. The real
connection to a site is made, and its certificate verified, by the fetcher.
"""

import socketserver
import ssl
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from http.server import BaseHTTPRequestHandler
from typing import TYPE_CHECKING, Any

from leadfleet.worker.fetch.scope import web_url
from leadfleet.worker.ports import ScriptReply, ScriptRequest

if TYPE_CHECKING:
    import trustme

Answer = Callable[[ScriptRequest], ScriptReply]

_MAX_BODY_BYTES = 64 * 1024
_IDLE_S = 30
_certificate_lock = threading.Lock()


@contextmanager
def gateway(answer: Answer) -> Iterator[str]:
    """Run a proxy that passes every request to `answer`, and yield its URL."""
    with _Server(answer) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


def authority_pem() -> bytes:
    """Return the certificate of the proxy's own authority, the only one that the browser trusts."""
    with _certificate_lock:
        return _authority().cert_pem.bytes()


@cache
def _authority() -> "trustme.CA":
    import trustme  # large, and most runs of a few domains never need it

    return trustme.CA()


@lru_cache(maxsize=64)
def _context_for(host: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.num_tickets = 0
    _authority().issue_cert(host.strip("[]")).configure_cert(context)
    return context


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, answer: Answer) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = _IDLE_S
    origin = ""  # set inside a tunnel; outside one, a request names its whole URL

    def handle(self) -> None:
        with suppress(OSError, ValueError):  # the browser is killed, or names an invalid host
            super().handle()

    def finish(self) -> None:
        super().finish()
        self.request.close()

    def do_CONNECT(self) -> None:
        url = web_url(f"https://{self.path}/")
        if self.origin or url is None:
            self.send_error(403)
            return
        with _certificate_lock:
            context = _context_for(url.host)
        self.wfile.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
        self.rfile.close()
        self.request = context.wrap_socket(self.request, server_side=True)
        self.setup()
        self.origin = url.origin
        self.close_connection = False

    def do_GET(self) -> None:
        length = int(self.headers.get("content-length", 0))
        if not 0 <= length <= _MAX_BODY_BYTES or "upgrade" in self.headers:
            self.send_error(403)
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        body = self.rfile.read(length)
        request = ScriptRequest(self.command, self.origin + self.path, headers, body)
        reply = self.server.answer(request)
        self.send_response_only(reply.status)
        for name, value in {**reply.headers, "content-length": str(len(reply.body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body)

    do_HEAD = do_OPTIONS = do_POST = do_GET

    def log_message(self, *_: Any) -> None:
        pass
