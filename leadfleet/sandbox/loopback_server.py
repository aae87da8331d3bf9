"""Provides the loopback HTTP server on which the sandbox's sites and its API are built."""

import socket
import socketserver
import threading
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from typing import Any, Self

HTML = "text/html; charset=utf-8"


@dataclass(frozen=True)
class Reply:
    """Describes an HTTP response, which may be slow, malformed or cut off."""

    body: str | bytes | Iterable[bytes] = b""  # an iterable is streamed, with no stated length
    status: int = 200
    content_type: str = HTML
    headers: Mapping[str, str] = field(default_factory=dict)
    delay_s: float = 0
    raw: bytes = b""  # sent as it is, in place of a well-formed reply
    hang_up: bool = False  # close the connection in place of answering, or after `raw`


def redirect(location: str, status: int = 301) -> Reply:
    return Reply(status=status, headers={"Location": location})


class Handler(BaseHTTPRequestHandler):
    """Handles a connection without logging it. A subclass responds by calling `answer`."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self, reply: Reply) -> None:
        """Send the reply to the client."""
        if reply.delay_s:
            time.sleep(reply.delay_s)
        if reply.hang_up or reply.raw:
            self.wfile.write(reply.raw)
            self.close_connection = reply.hang_up
            return
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        headers = {"Content-Type": reply.content_type, **reply.headers}
        if isinstance(body, bytes):
            headers["Content-Length"] = str(len(body))
        if self.close_connection or not isinstance(body, bytes):
            headers["Connection"] = "close"
        self.send_response_only(reply.status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            chunks = [body] if isinstance(body, bytes) else body
            for chunk in chunks:
                self.wfile.write(chunk)

    def handle(self) -> None:
        with suppress(OSError):  # clients hang up, and are killed
            super().handle()

    def log_message(self, *_: Any) -> None:
        pass


class Server(socketserver.ThreadingTCPServer):
    """Listens on a free loopback port, and serves in a thread for the length of a `with` block."""

    daemon_threads = True
    request_queue_size = socket.SOMAXCONN

    def __init__(self, handler: type[Handler]) -> None:
        super().__init__(("127.0.0.1", 0), handler)
        self.port = self.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
