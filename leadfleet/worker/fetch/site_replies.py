"""Interprets a site's HTTP response as a page, a redirect or a failure."""

import hashlib
import re
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urljoin, urlsplit

from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry
from w3lib.encoding import html_to_unicode

from leadfleet.records.codes import Failure, Reason
from leadfleet.worker.fetch.addresses import is_private_literal
from leadfleet.worker.fetch.scope import Url, web_url
from leadfleet.worker.fetch.transport import Response
from leadfleet.worker.page.detect import forwarding, obstacles
from leadfleet.worker.page.detect.loads import loads_in_headers
from leadfleet.worker.page.html.extract import Document, extract
from leadfleet.worker.page.site_cache import SiteCache
from leadfleet.worker.page.style.css import StyleSheet

_REDIRECTS = (301, 302, 303, 307, 308)
_REFUSALS = (401, 403, 451, 999)
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated")
_BINARY_SIGNATURES = (
    b"%PDF",
    b"\x89PNG",
    b"\xff\xd8\xff",
    b"GIF8",
    b"PK\x03\x04",
    b"RIFF",
    b"\x1f\x8b",
)
_LONGEST_RETRY_AFTER_S = 600
MAX_PARSE_CPU_S = 20
# A parsed page takes many times its size in memory, and threads gain nothing by parsing together.
_PARSE_LOCK = threading.Lock()


def redirect_of(response: Response) -> str | None:
    """Return the Location of a redirect, or None for any other response."""
    if response.status not in _REDIRECTS:
        return None
    return _header(response, "location") or None


def is_challenged(response: Response) -> bool:
    """Tell whether the headers show that the response is a bot challenge."""
    return any(name in response.headers for name in _CHALLENGE_HEADERS)


def retry_after_s(response: Response) -> float:
    """Return the Retry-After of a 429 or 503, up to a limit, or 0 if there is none."""
    if response.status in (429, 503):
        with suppress(InvalidHeader, ValueError, OverflowError):
            wait_s = Retry().parse_retry_after(response.headers.get("retry-after", ""))
            return min(wait_s, _LONGEST_RETRY_AFTER_S)
    return 0


def read_page(
    response: Response, url: Url, cache: SiteCache | None = None
) -> Document | Failure | str:
    """Return the parsed page, why there is none, or the address that it redirects to."""
    if (target := redirect_of(response)) is not None:
        return target
    if not 200 <= response.status < 300 or is_challenged(response):
        return read_error(response, url, Reason.HTTP_ERROR)
    if _is_binary(response):
        return Failure(reason=Reason.HTTP_ERROR, detail=f"{url} is a file, not a web page.")
    document = _document(response, url, cache)
    page = document.page.with_loads(loads_in_headers(response.headers))
    document = document._replace(page=page.model_copy(update={"validator": _validator(response)}))
    refresh = forwarding.refresh_target(_header(response, "refresh"), document.page)
    return obstacles.find(document, url.site) or refresh or document.forwards_to or document


def read_rendered(html: bytes, url: Url, before: Document, cache: SiteCache) -> Document:
    """Parse a page's HTML after its scripts have run. `before` is the page as it was served."""
    with _parsing():
        text = html.decode(errors="replace")
        sha256 = hashlib.sha256(html).hexdigest()
        after = extract(text, str(url), sha256, cut=before.page.cut, cache=cache)
    return after._replace(page=after.page.with_loads(before.page.loads or ()))


def read_sheet(response: Response) -> StyleSheet:
    """Parse the response as a style sheet."""
    with _parsing():
        return StyleSheet(response.body.decode("utf-8-sig", errors="replace"))


def read_error(response: Response, url: Url, reason: Reason) -> Failure:
    """Return the failure for an error page: BLOCKED if it turns robots away, or else `reason`."""
    challenged = is_challenged(response) or obstacles.is_challenge(_document(response, url))
    if challenged or response.status in _REFUSALS:
        detail = f"{url} turns robots away ({response.status})."
        return Failure(reason=Reason.BLOCKED, detail=detail, is_challenge=challenged)
    return status_failure(response, url, reason)


def status_failure(response: Response, url: Url, reason: Reason = Reason.HTTP_ERROR) -> Failure:
    """Return the failure for an HTTP status, which says whether a retry may help."""
    status = response.status
    return Failure(
        reason=reason,
        detail=f"{url} answered {status}.",
        retryable=status in (408, 425, 429) or status >= 500,
        retry_after_s=retry_after_s(response),
    )


def leaves_scope(url: Url, reference: str) -> Failure:
    """Return the failure for a redirect from `url` to an address outside the domain."""
    with suppress(ValueError):
        address = urlsplit(urljoin(str(url), reference)).hostname or ""
        if is_private_literal(address):
            detail = f"{url} redirects to {address}, which is not a public address."
            return Failure(reason=Reason.PRIVATE_ADDRESS, detail=detail)
    if (target := web_url(reference, str(url))) is None:
        detail = f"{url} redirects to an address that is not an ordinary web page."
        return Failure(reason=Reason.HTTP_ERROR, detail=detail)
    reason = obstacles.redirect_failure_reason(target.site) or Reason.MOVED
    moved_to = str(target) if reason is Reason.MOVED else ""
    return Failure(reason=reason, detail=f"{url} redirects to {target}", moved_to=moved_to)


def _header(response: Response, name: str) -> str:
    # HTTP headers arrive as Latin-1, and browsers read an address in one as UTF-8.
    return response.headers.get(name, "").encode("latin-1").decode(errors="replace")


def _validator(response: Response) -> str:
    """Return the header line that would ask whether this response has changed, or ""."""
    for response_header, request_header in (
        ("etag", "If-None-Match"),
        ("last-modified", "If-Modified-Since"),
    ):
        value = response.headers.get(response_header, "")
        if re.fullmatch("[ -~]{1,200}", value):
            return f"{request_header}: {value}"
    return ""


def _is_binary(response: Response) -> bool:
    unread = not response.body and response.media_type not in ("", "text/html", "text/plain")
    return unread or response.body.startswith(_BINARY_SIGNATURES)


@contextmanager
def _parsing() -> Iterator[None]:
    with _PARSE_LOCK:
        # The parser cannot be interrupted. A page built to keep it busy ends the process instead,
        # and the ledger then singles that domain out as one that crashes its worker.
        signal.setitimer(signal.ITIMER_VIRTUAL, MAX_PARSE_CPU_S)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _document(response: Response, url: Url, cache: SiteCache | None = None) -> Document:
    with _parsing():
        _, html = html_to_unicode(response.headers.get("content-type"), response.body, url=str(url))
        sha256 = hashlib.sha256(response.body).hexdigest()
        return extract(html, str(url), sha256, cut=response.cut, cache=cache)
