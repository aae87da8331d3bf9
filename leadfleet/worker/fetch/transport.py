"""One HTTP request, limited in total time and in unpacked size. It follows no redirect."""

import socket
import ssl
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPException
from importlib.metadata import version
from typing import Any, NamedTuple, Self
from urllib.parse import unquote

import certifi
import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import HTTPError

from leadfleet.config.settings import Settings
from leadfleet.errors import BadInput
from leadfleet.records.outcome import Failure, Reason
from leadfleet.worker.clock import AwakeClock
from leadfleet.worker.fetch.addresses import Dialer, PrivateAddress
from leadfleet.worker.fetch.robots import PRODUCT
from leadfleet.worker.fetch.scope import Url

_CHUNK = 64 * 1024
_TEXT_TYPES = ("text/", "application/xhtml")


class Response(NamedTuple):
    status: int
    headers: urllib3.HTTPHeaderDict
    body: bytes
    cut: bool

    @property
    def media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()


@dataclass(frozen=True)
class Route:
    """How this process reaches sites. The environment's proxies and .netrc play no part."""

    user_agent: str
    tls: ssl.SSLContext
    dialer: Dialer
    proxy: str | None

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        contact = f"; +{settings.contact}" if settings.contact else ""
        try:
            tls = ssl.create_default_context(cafile=settings.ca_bundle or certifi.where())
        except ssl.SSLError:
            raise BadInput(
                f"LEADFLEET_CA_BUNDLE: {settings.ca_bundle} holds no certificate. Give a PEM file."
            ) from None
        return cls(
            user_agent=f"{PRODUCT}/{version('leadfleet')} (lead qualification bot{contact})",
            tls=tls,
            dialer=Dialer(settings.allow_networks),
            proxy=settings.proxy.get_secret_value() if settings.proxy else None,
        )


class Transport:
    """The connections of one attempt, kept alive between its requests."""

    def __init__(self, route: Route, clock: AwakeClock) -> None:
        self._route = route
        self._clock = clock
        self._sockets: list[socket.socket] = []
        self._timeout_s = 0.0
        self._headers = {
            "User-Agent": route.user_agent,
            "Accept": "text/html,application/xhtml+xml,text/plain;q=0.8,*/*;q=0.1",
            "Accept-Encoding": "gzip, deflate",
        }
        self._pools = _pool_manager(route)

    def get(
        self, url: Url, timeout_s: float, max_bytes: int, *, text_only: bool = True
    ) -> Response | Failure:
        with self._clock.alarm(timeout_s, self._hang_up) as alarm:
            try:
                result: Response | Failure = self._read(
                    self._open("GET", url, timeout_s), max_bytes, text_only
                )
            except (HTTPError, HTTPException, OSError, PrivateAddress, ValueError) as error:
                result = _explain(error, url)
        if alarm.rang:  # a hang-up can look like the proper end of a body
            detail = f"{url} took more than {timeout_s:.3g} s."
            return Failure(reason=Reason.TIMEOUT, detail=detail, passing=True)
        if isinstance(result, Response) and self._from_proxy(url, result.status, result.headers):
            detail = f"The proxy could not reach {url.host} ({result.status})."
            return Failure(reason=Reason.UNREACHABLE, detail=detail, passing=True)
        return result

    def reaches(self, url: Url, timeout_s: float) -> bool:
        """Whether the host can be connected to. It is sent no request, where that can be helped."""
        with self._clock.alarm(timeout_s, self._hang_up):
            try:
                if self._route.proxy and url.scheme == "http":
                    answer = self._open("HEAD", url._replace(target="/robots.txt"), timeout_s)
                    return not self._from_proxy(url, answer.status, answer.headers)
                pool = self._pool(url, timeout_s)
                connection = pool._new_conn()
                if self._route.proxy:
                    pool._prepare_proxy(connection)
                else:
                    connection.connect()
            except (HTTPError, HTTPException, OSError, PrivateAddress):
                return False
        return True

    def reaches_proxy(self, timeout_s: float) -> bool:
        proxy = self._pools.proxy
        assert proxy is not None
        try:
            socket.create_connection(
                ((proxy.host or "").strip("[]"), proxy.port or 0), timeout_s
            ).close()
        except OSError:
            return False
        return True

    def close(self) -> None:
        self._pools.clear()
        for sock in self._sockets:
            sock.close()

    def dial(self, host: str, port: int) -> socket.socket:
        if self._route.proxy:  # the user's own choice; names are the proxy's to resolve and refuse
            sock = socket.create_connection((host, port), self._timeout_s)
        else:
            sock = self._route.dialer.connect(host, port, self._timeout_s)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # TLS takes the socket over, so the alarm needs a handle of its own.
        self._sockets.append(sock.dup())
        return sock

    def _hang_up(self) -> None:
        for sock in self._sockets:
            with suppress(OSError):
                sock.shutdown(socket.SHUT_RDWR)

    def _pool(self, url: Url, timeout_s: float) -> urllib3.HTTPConnectionPool:
        self._timeout_s = timeout_s
        pool = self._pools.connection_from_host(url.host, scheme=url.scheme)
        pool.ConnectionCls = _Secure if pool.scheme == "https" else _Plain
        pool.conn_kw["transport"] = self
        return pool

    def _open(self, method: str, url: Url, timeout_s: float) -> urllib3.BaseHTTPResponse:
        self._pool(url, timeout_s)
        return self._pools.urlopen(
            method,
            str(url),
            headers=self._headers,
            redirect=False,
            retries=False,
            preload_content=False,
            timeout=None,  # the alarm keeps the time, and knows when the machine has slept
        )

    def _read(self, answer: urllib3.BaseHTTPResponse, max_bytes: int, text_only: bool) -> Response:
        head = Response(answer.status, answer.headers, b"", cut=False)
        if text_only and head.media_type and not head.media_type.startswith(_TEXT_TYPES):
            answer.close()
            return head
        body = bytearray()
        while len(body) <= max_bytes and (chunk := answer.read(_CHUNK, decode_content=True)):
            body += chunk
        if cut := len(body) > max_bytes:
            answer.close()
            del body[max_bytes:]
        return head._replace(body=bytes(body), cut=cut)

    def _from_proxy(self, url: Url, status: int, headers: urllib3.HTTPHeaderDict) -> bool:
        """Over plain http a proxy reports a dead site in the site's place."""
        in_the_clear = bool(self._route.proxy) and url.scheme == "http"
        return in_the_clear and (status in (407, 502, 504) or "x-squid-error" in headers)


class _Plain(HTTPConnection):
    def __init__(self, *args: Any, transport: Transport, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._transport = transport

    def _new_conn(self) -> socket.socket:
        sock = self._transport.dial(self.host, self.port)
        sock.settimeout(None)
        return sock


class _Secure(_Plain, HTTPSConnection):
    pass


def _pool_manager(route: Route) -> urllib3.PoolManager:
    if route.proxy is None:
        return urllib3.PoolManager(ssl_context=route.tls)
    proxy = urllib3.util.parse_url(route.proxy)
    return urllib3.ProxyManager(
        proxy._replace(auth=None).url,
        proxy_headers=urllib3.make_headers(proxy_basic_auth=proxy.auth and unquote(proxy.auth)),
        ssl_context=route.tls,
        proxy_ssl_context=route.tls if proxy.scheme == "https" else None,
    )


def _explain(error: BaseException, url: Url) -> Failure:
    while inner := next((a for a in error.args if isinstance(a, BaseException)), None):
        error = inner
    match error:
        case PrivateAddress():
            detail = f"{url.host} is at {error}, which is not a public address."
            return Failure(reason=Reason.PRIVATE_ADDRESS, detail=detail)
        case socket.gaierror():
            reason, what = Reason.DNS, "was not found in DNS"
        case ssl.SSLCertVerificationError():
            detail = f"{url.host} has a bad certificate: {error.verify_message}."
            return Failure(reason=Reason.TLS, detail=detail)
        case ssl.SSLError() if not isinstance(error, ssl.SSLEOFError):
            reason, what = Reason.TLS, f"failed in TLS ({error.reason})"
        case TimeoutError():
            reason, what = Reason.TIMEOUT, "did not answer in time"
        case OSError():
            reason, what = Reason.UNREACHABLE, f"could not be reached ({str(error)[:100]!r})"
        case _:
            reason, what = Reason.HTTP_ERROR, f"sent a broken reply ({type(error).__name__})"
    return Failure(reason=reason, detail=f"{url.host} {what}.", passing=True)
