"""Makes single HTTP requests, limited in total time and decompressed size, with no redirects."""

import socket
import ssl
from collections.abc import Mapping
from contextlib import closing, suppress
from http.client import HTTPException
from typing import Any, NamedTuple, Self

import urllib3
from urllib3.exceptions import DecodeError, HTTPError, ProtocolError

from leadfleet.records.codes import Failure, Reason
from leadfleet.worker.clock import AwakeClock
from leadfleet.worker.fetch.addresses import PrivateAddress, is_private_literal
from leadfleet.worker.fetch.connections import (
    DialedHttpConnection,
    DialedHttpsConnection,
    pool_manager,
)
from leadfleet.worker.fetch.cookies import Cookies, cookie_header
from leadfleet.worker.fetch.route import Route
from leadfleet.worker.fetch.scope import Url

_CHUNK = 64 * 1024
_TEXT_TYPES = ("text/", "application/xhtml")
_UNSUPPORTED_ENCODINGS = ("zstd", "compress", "x-compress", "dcb", "dcz")
_FEW_BYTES = 64
_NO_ISSUER = (20, 21)  # OpenSSL's codes for a chain that stops short


class Response(NamedTuple):
    """Holds an HTTP response. `cut` says that its body was truncated at the size limit."""

    status: int
    headers: urllib3.HTTPHeaderDict
    body: bytes
    cut: bool

    @property
    def media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()


class Message(NamedTuple):
    """Holds the method, headers and body of a request."""

    method: str = "GET"
    headers: Mapping[str, str] = {}
    body: bytes | None = None


_GET = Message()


class Transport:
    """Makes the requests of one attempt, and keeps its connections and cookies between them."""

    def __init__(self, route: Route, clock: AwakeClock) -> None:
        self._route = route
        self._clock = clock
        self._sockets: list[socket.socket] = []
        self._timeout_s = 0.0
        self._headers = {
            "User-Agent": route.user_agent,
            "Accept": "text/html,application/xhtml+xml,text/plain;q=0.8,*/*;q=0.1",
            "Accept-Language": "en,*;q=0.5",
            "Accept-Encoding": "gzip, deflate, br",
        }
        self._tls = route.tls
        self._pools = pool_manager(route, route.tls)
        self._cookies = Cookies()
        self._fork_cookies = Cookies()
        self._jars = [self._cookies]  # all are sent, and the last takes new ones
        self.lacks_issuer = False  # whether the last request failed for a missing certificate

    def fork(self) -> Self:
        """Return a transport with its own connections, for requests on the side.

        It sends this one's cookies, but those that it receives never go with this one's requests.
        """
        other = type(self)(self._route, self._clock)
        other._jars = [self._cookies, self._fork_cookies]
        other.trust(self._tls)
        return other

    def trust(self, tls: ssl.SSLContext) -> None:
        """Verify sites with `tls` from now on."""
        self._pools.clear()
        self._tls = tls
        self._pools = pool_manager(self._route, tls)

    @property
    def tls(self) -> ssl.SSLContext:
        return self._tls

    def get(
        self,
        url: Url,
        timeout_s: float,
        max_bytes: int,
        *,
        text_only: bool = True,
        message: Message = _GET,
    ) -> Response | Failure:
        """Send one request. With `text_only`, a body that is not text is left unread."""
        self.lacks_issuer = False
        is_whole = False
        with self._clock.alarm(timeout_s, self.hang_up) as alarm:
            try:
                answer = self._open(message, url, timeout_s)
                result: Response | Failure = self._read(answer, max_bytes, text_only)
                is_whole = _is_nearly_whole(answer)
            except (HTTPError, HTTPException, OSError, PrivateAddress, ValueError) as error:
                cause = _root_cause(error)
                self.lacks_issuer = getattr(cause, "verify_code", None) in _NO_ISSUER
                result = _failure_from(cause, url)
        if alarm.rang and not is_whole:  # a hang-up can look like the proper end of a body
            detail = f"{url} took more than {timeout_s:.3g} s."
            return Failure(reason=Reason.TIMEOUT, detail=detail, retryable=True)
        if isinstance(result, Response) and self._from_proxy(url, result.status, result.headers):
            detail = f"The proxy could not reach {url.host} ({result.status})."
            return Failure(reason=Reason.UNREACHABLE, detail=detail, retryable=True)
        return result

    def reaches(self, url: Url, timeout_s: float) -> bool:
        """Tell whether the host can be connected to, sending no request if that can be avoided."""
        with self._clock.alarm(timeout_s, self.hang_up):
            try:
                if self._route.proxy and url.scheme == "http":
                    robots_url = url._replace(target="/robots.txt")
                    answer = self._open(Message("HEAD"), robots_url, timeout_s)
                    return not self._from_proxy(url, answer.status, answer.headers)
                self._connect(self._pool(url, timeout_s))
            except (HTTPError, HTTPException, OSError, PrivateAddress):
                return False
        return True

    def unverified_certificate(self, url: Url, timeout_s: float) -> bytes | None:
        """Return the host's certificate unverified, over a connection that carries no request."""
        unchecked = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        unchecked.check_hostname = False
        unchecked.verify_mode = ssl.CERT_NONE
        with (
            self._clock.alarm(timeout_s, self.hang_up),
            suppress(HTTPError, HTTPException, OSError, PrivateAddress),
            pool_manager(self._route, unchecked) as pools,
            closing(self._connect(self._pool(url, timeout_s, pools))) as connection,
        ):
            return bytes(connection.sock.getpeercert(binary_form=True))
        return None

    def reaches_proxy(self, timeout_s: float) -> bool:
        """Tell whether the proxy accepts a connection."""
        proxy = self._pools.proxy
        assert proxy is not None
        host = (proxy.host or "").strip("[]")
        try:
            socket.create_connection((host, proxy.port or 0), timeout_s).close()
        except OSError:
            return False
        return True

    def close(self) -> None:
        self._pools.clear()
        for sock in self._sockets:
            sock.close()

    def _dial(self, host: str, port: int) -> socket.socket:
        if self._route.proxy:  # the user's own choice; names are the proxy's to resolve and refuse
            sock = socket.create_connection((host, port), self._timeout_s)
        else:
            sock = self._route.dialer.connect(host, port, self._timeout_s)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # TLS takes the socket over, so the alarm needs a handle of its own.
        self._sockets.append(sock.dup())
        return sock

    def hang_up(self) -> None:
        """Abort any request in flight. Another thread may call this."""
        for sock in self._sockets.copy():
            with suppress(OSError):
                sock.shutdown(socket.SHUT_RDWR)

    def _pool(
        self, url: Url, timeout_s: float, pools: urllib3.PoolManager | None = None
    ) -> urllib3.HTTPConnectionPool:
        # Names are a proxy's to refuse, but this much is plain without one being resolved.
        if is_private_literal(url.host, self._route.dialer.allowed):
            raise PrivateAddress(url.host)
        self._timeout_s = timeout_s
        pool = (pools or self._pools).connection_from_host(url.host, scheme=url.scheme)
        pool.ConnectionCls = (
            DialedHttpsConnection if pool.scheme == "https" else DialedHttpConnection
        )
        pool.conn_kw["dial"] = self._dial
        return pool

    def _connect(self, pool: urllib3.HTTPConnectionPool) -> Any:
        connection = pool._new_conn()
        if self._route.proxy:
            pool._prepare_proxy(connection)
        else:
            connection.connect()
        return connection

    def _open(self, message: Message, url: Url, timeout_s: float) -> urllib3.BaseHTTPResponse:
        # A proxy needs the whole address of a plain request. It only tunnels one with TLS.
        is_forwarded = self._route.proxy and url.scheme == "http"
        answer = self._pool(url, timeout_s).urlopen(
            message.method,
            url.origin + url.target if is_forwarded else url.target,
            body=message.body,
            headers={**self._headers, **message.headers, **cookie_header(self._jars, url)},
            assert_same_host=False,  # the pool may be the proxy's
            enforce_content_length=False,
            redirect=False,
            retries=False,
            preload_content=False,
            timeout=None,  # the alarm keeps the time, and knows when the machine has slept
        )
        self._jars[-1].store(url, answer.headers.getlist("set-cookie"))
        return answer

    def _read(self, answer: urllib3.BaseHTTPResponse, max_bytes: int, text_only: bool) -> Response:
        head = Response(answer.status, answer.headers, b"", cut=False)
        if text_only and head.media_type and not head.media_type.startswith(_TEXT_TYPES):
            answer.close()
            return head
        if answer.headers.get("content-encoding", "").lower() in _UNSUPPORTED_ENCODINGS:
            answer.close()
            raise DecodeError
        body = bytearray()
        try:
            while len(body) <= max_bytes and (chunk := answer.read1(_CHUNK, decode_content=True)):
                body += chunk
                if _is_nearly_whole(answer) and _ends_a_page(body):
                    break  # the rest may never come
            is_short = (answer.length_remaining or 0) > _FEW_BYTES and len(body) <= max_bytes
        except ProtocolError:
            is_short = not _is_nearly_whole(answer)
        if is_short and not _ends_a_page(body):
            raise ProtocolError
        answer.close()  # drops the connection only if the body was not read to its end
        cut = len(body) > max_bytes
        del body[max_bytes:]
        return head._replace(body=bytes(body), cut=cut)

    def _from_proxy(self, url: Url, status: int, headers: urllib3.HTTPHeaderDict) -> bool:
        """Tell whether an error response is the proxy's own, as it can be over plain http."""
        is_proxied_http = bool(self._route.proxy) and url.scheme == "http"
        return is_proxied_http and (status in (407, 502, 504) or "x-squid-error" in headers)


def _is_nearly_whole(answer: urllib3.BaseHTTPResponse) -> bool:
    """Tell whether only a few bytes are missing, as some servers overstate the length."""
    return 0 < (answer.length_remaining or 0) <= min(_FEW_BYTES, answer.tell() // 4)


def _ends_a_page(body: bytearray) -> bool:
    return body[-40:].rstrip().lower().endswith(b"</html>")


def _root_cause(error: BaseException) -> BaseException:
    while inner := next((a for a in error.args if isinstance(a, BaseException)), None):
        error = inner
    return error


def _failure_from(error: BaseException, url: Url) -> Failure:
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
    return Failure(reason=reason, detail=f"{url.host} {what}.", retryable=True)
