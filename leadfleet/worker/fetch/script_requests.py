"""Filters and sends the requests of a page's scripts. The renderer has no other network."""

import re
import threading
from dataclasses import dataclass, field

from leadfleet.records.codes import Failure
from leadfleet.records.journal import Request
from leadfleet.worker.fetch import site_replies
from leadfleet.worker.fetch.limiter import HostLimiter, journal_entry
from leadfleet.worker.fetch.scope import Url, web_url
from leadfleet.worker.fetch.transport import Message, Response, Transport
from leadfleet.worker.ports import ScriptReply, ScriptRequest

MAX_REQUESTS = 100
MAX_BYTES = 30_000_000
MAX_FILE_BYTES = 10_000_000
_CACHE_BYTES = 10_000_000
_METHODS = ("GET", "HEAD", "OPTIONS", "POST")
_FORWARDED_REQUEST_HEADERS = re.compile(
    r"accept|content-type|origin|referer|authorization|apikey|access-control-.*|x-.*"
)
_FORWARDED_RESPONSE_HEADERS = re.compile(r"content-type|location|access-control-.*")
_CHALLENGES = re.compile(
    r"challenges\.cloudflare|/cdn-cgi/challenge|captcha|awswaf|perimeterx|px-cloud|datadome|kasada"
    r"|_incapsula_|/\.within\.website/|geetest|arkoselabs|/_fs-ch-"
)
# They add nothing to a page, and would count us as a visitor.
_TRACKERS = re.compile(
    r"(?:^|\.)(?:googletagmanager|google-analytics|analytics\.google|googlesyndication|doubleclick"
    r"|googleadservices|facebook|hotjar|clarity|licdn|mixpanel|fullstory|hs-analytics)\.(?:com|net|ms)$"
)
_REFUSED = ScriptReply(403, {})
_NO_CONTENT = ScriptReply(204, {})


class ScriptCache:
    """Caches script files for one visit, since every page of an app loads the same ones."""

    def __init__(self) -> None:
        self._replies: dict[Url, ScriptReply] = {}
        self._size = 0

    def get(self, url: Url) -> ScriptReply | None:
        return self._replies.get(url)

    def store(self, url: Url, reply: ScriptReply) -> None:
        """Cache a successful reply, if there is room for it."""
        if reply.status == 200 and self._size + len(reply.body) <= _CACHE_BYTES:
            self._replies[url] = reply
            self._size += len(reply.body)


@dataclass
class ScriptRequests:
    """Answers the requests of one page's scripts: a limited number, one at a time to a host."""

    page: Url
    html: str
    limiter: HostLimiter
    cache: ScriptCache
    made: list[Request] = field(default_factory=list)
    missed: list[tuple[Url, Failure | None]] = field(default_factory=list)  # None: we refused it
    navigation: str = ""  # where a script tried to take the visitor
    fault: Exception | None = None  # from the ledger, to be raised on the attempt's own thread
    _hosts: dict[str, tuple[threading.Lock, Transport]] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)
    _count: int = 0
    _bytes: int = 0
    _loaded: bool = False
    _closed: bool = False

    def answer(self, request: ScriptRequest) -> ScriptReply:
        """Answer a request from the cache or the network, or refuse it. This is thread-safe."""
        if request.headers.get("sec-fetch-mode") == "navigate":
            return self._navigate(request)
        url = web_url(request.url)
        if url is None or request.method not in _METHODS or _TRACKERS.search(url.host):
            return _REFUSED
        if _CHALLENGES.search(f"{url.host}{url.path}".lower()):
            return _REFUSED
        is_script = request.method == "GET" and request.headers.get("sec-fetch-dest") == "script"
        if is_script and (cached := self.cache.get(url)):
            return cached
        try:
            reply = self._send(url, request)
        except Exception as fault:
            self.fault = fault
            self._closed = True
            return _REFUSED
        if is_script:
            self.cache.store(url, reply)
        return reply

    def check(self) -> None:
        """Re-raise an error from `answer`'s threads, and raise if the worker is stopping."""
        if self.fault:
            raise self.fault
        self.limiter.sleep(0)

    def close(self) -> None:
        """Abort the requests in flight, and refuse any more."""
        with self._lock:
            self._closed = True
        for _, transport in self._hosts.values():
            transport.hang_up()
        for host_lock, transport in self._hosts.values():
            with host_lock:
                transport.close()

    def _navigate(self, request: ScriptRequest) -> ScriptReply:
        """Serve the page itself, and only note a later navigation, for the loader to follow."""
        if not self._loaded:
            self._loaded = True
            return ScriptReply(
                200, {"content-type": "text/html; charset=utf-8"}, self.html.encode()
            )
        if request.method == "GET":
            self.navigation = self.navigation or request.url
        return _NO_CONTENT

    def _send(self, url: Url, request: ScriptRequest) -> ScriptReply:
        with self._lock:
            self._count += 1
            if self._closed or self._count > MAX_REQUESTS:
                return self._miss(url, None)
            if url.site not in self._hosts:
                self._hosts[url.site] = threading.Lock(), self.limiter.transport.fork()
        host_lock, transport = self._hosts[url.site]
        headers = {
            k.title(): v
            for k, v in request.headers.items()
            if _FORWARDED_REQUEST_HEADERS.fullmatch(k)
        }
        message = Message(request.method, headers, request.body or None)
        with host_lock:
            if self._closed or self._bytes >= MAX_BYTES:
                return self._miss(url, None)
            self.limiter.hosts.count_request(url.site)
            clock = self.limiter.deadline.clock
            timeout_s = self.limiter.timing.request_timeout_s
            started = clock.now()
            response = transport.get(
                url, timeout_s, MAX_FILE_BYTES, text_only=False, message=message
            )
            entry = journal_entry(url, response, clock.now() - started)
            self.made.append(entry.model_copy(update={"method": request.method, "by_script": True}))
            self._bytes += entry.size
            return self._reply(url, response)

    def _reply(self, url: Url, response: Response | Failure) -> ScriptReply:
        if isinstance(response, Failure):
            return self._miss(url, response)
        if response.cut or site_replies.is_challenged(response):
            return self._miss(url, None)
        headers = {
            k: v
            for k, v in response.headers.itermerged()
            if _FORWARDED_RESPONSE_HEADERS.fullmatch(k.lower())
        }
        if (
            response.status >= 400 and response.status != 401
        ):  # an app asks whether anyone is signed in
            self.missed.append((url, site_replies.status_failure(response, url)))
        return ScriptReply(response.status, headers, response.body)

    def _miss(self, url: Url, failure: Failure | None) -> ScriptReply:
        self.missed.append((url, failure))
        return _REFUSED
