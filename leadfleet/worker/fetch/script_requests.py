"""The rules for what a page's scripts ask for. The renderer has no other way to the network."""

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
_SENT_ON = re.compile(
    r"accept|content-type|origin|referer|authorization|apikey|access-control-.*|x-.*"
)
_SENT_BACK = re.compile(r"content-type|location|access-control-.*")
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
_STAY = ScriptReply(204, {})


class Cache:
    """The scripts of one visit, since every page of an app loads the same ones."""

    def __init__(self) -> None:
        self._replies: dict[Url, ScriptReply] = {}
        self._size = 0

    def get(self, url: Url) -> ScriptReply | None:
        return self._replies.get(url)

    def keep(self, url: Url, reply: ScriptReply) -> None:
        if reply.status == 200 and self._size + len(reply.body) <= _CACHE_BYTES:
            self._replies[url] = reply
            self._size += len(reply.body)


@dataclass
class ScriptRequests:
    """Those of one page. Each is counted, and each host gets one at a time."""

    page: Url
    html: str
    limiter: HostLimiter
    cache: Cache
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
        if request.headers.get("sec-fetch-mode") == "navigate":
            return self._navigate(request)
        url = web_url(request.url)
        if url is None or request.method not in _METHODS or _TRACKERS.search(url.host):
            return _REFUSED
        if _CHALLENGES.search(f"{url.host}{url.path}".lower()):
            return _REFUSED
        is_script = request.method == "GET" and request.headers.get("sec-fetch-dest") == "script"
        if is_script and (known := self.cache.get(url)):
            return known
        try:
            reply = self._send(url, request)
        except Exception as fault:
            self.fault, self._closed = fault, True
            return _REFUSED
        if is_script:
            self.cache.keep(url, reply)
        return reply

    def check(self) -> None:
        if self.fault:
            raise self.fault
        self.limiter.sleep(0)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for _, transport in self._hosts.values():
            transport.hang_up()
        for busy, transport in self._hosts.values():
            with busy:
                transport.close()

    def _navigate(self, request: ScriptRequest) -> ScriptReply:
        """Only the page itself is loaded. The fetcher goes on from it, under its own rules."""
        if not self._loaded:
            self._loaded = True
            return ScriptReply(
                200, {"content-type": "text/html; charset=utf-8"}, self.html.encode()
            )
        if request.method == "GET":
            self.navigation = self.navigation or request.url
        return _STAY

    def _send(self, url: Url, request: ScriptRequest) -> ScriptReply:
        with self._lock:
            self._count += 1
            if self._closed or self._count > MAX_REQUESTS:
                return self._miss(url, None)
            if url.site not in self._hosts:
                self._hosts[url.site] = threading.Lock(), self.limiter.transport.aside()
        busy, transport = self._hosts[url.site]
        headers = {k.title(): v for k, v in request.headers.items() if _SENT_ON.fullmatch(k)}
        message = Message(request.method, headers, request.body or None)
        with busy:
            if self._closed or self._bytes >= MAX_BYTES:
                return self._miss(url, None)
            self.limiter.hosts.count_request(url.site)
            started, timeout_s = (
                self.limiter.deadline.clock.now(),
                self.limiter.timing.request_timeout_s,
            )
            got = transport.get(url, timeout_s, MAX_FILE_BYTES, text_only=False, message=message)
            entry = journal_entry(url, got, self.limiter.deadline.clock.now() - started)
            self.made.append(entry.model_copy(update={"method": request.method, "by_script": True}))
            self._bytes += entry.size
            return self._reply(url, got)

    def _reply(self, url: Url, got: Response | Failure) -> ScriptReply:
        if isinstance(got, Failure):
            return self._miss(url, got)
        if got.cut or site_replies.is_challenged(got):
            return self._miss(url, None)
        headers = {k: v for k, v in got.headers.itermerged() if _SENT_BACK.fullmatch(k.lower())}
        if got.status >= 400 and got.status != 401:  # an app asks whether anyone is signed in
            self.missed.append((url, site_replies.status_failure(got, url)))
        return ScriptReply(got.status, headers, got.body)

    def _miss(self, url: Url, why: Failure | None) -> ScriptReply:
        self.missed.append((url, why))
        return _REFUSED
