"""Decides which URLs may be requested: http(s), on the usual ports, within the domain."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urljoin

from urllib3.exceptions import LocationParseError
from urllib3.util import parse_url

_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"(?:[a-z0-9_-]{1,63}\.)+[a-z0-9-]{1,63}|\[[0-9a-f:.]+\]")
_INDEX_FILE = re.compile(r"/(?:index|default)\.(?:html?|php|aspx?)$", re.IGNORECASE)
_TRACKING = re.compile(r"(?:utm_\w+|\w*clid|ref|hsLang|_ga|_gl)=")
_MAX_LENGTH = 2000
ROUTE = re.compile(r"!?/\w")


class Url(NamedTuple):
    """Holds a normalised web address. `web_url` makes one from untrusted text."""

    scheme: str
    host: str
    target: str  # path and query
    route: str = ""  # an app's own page, as in #/pricing. Only its scripts see it.

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.host}"

    @property
    def site(self) -> str:
        """Return the host without `www.`, since the two names share one rate limit."""
        return self.host.removeprefix("www.")

    @property
    def identity(self) -> str:
        """Return a key that is the same for all the usual spellings of one page's address."""
        path, _, query = self.target.partition("?")
        path = _INDEX_FILE.sub("", path).rstrip("/")
        query = "&".join(pair for pair in query.split("&") if not _TRACKING.match(pair))
        return self.site + path + (f"?{query}" if query else "") + self.route.rstrip("/")

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]

    def within(self, domain: str) -> bool:
        return is_within(self.host, domain)

    def __str__(self) -> str:
        return self.origin + self.target + self.route


def is_within(host: str, domain: str) -> bool:
    """Tell whether the host is the domain or one of its subdomains."""
    return host == domain or host.endswith(f".{domain}")


@lru_cache(maxsize=4096)
def web_url(reference: str, base: str = "") -> Url | None:
    """Resolve and normalise a URL, or return None if it may never be requested.

    The request is built from these parts, so no second parser can read another host into it.
    """
    try:
        url = parse_url(urljoin(base, reference.strip()))
    except (LocationParseError, ValueError):
        return None
    host = (url.host or "").removesuffix(".")
    if url.scheme not in _PORTS or url.port not in (None, _PORTS[url.scheme]):
        return None
    if url.auth is not None or not _HOST.fullmatch(host) or len(url.request_uri) > _MAX_LENGTH:
        return None
    route = f"#{url.fragment}"[:_MAX_LENGTH] if ROUTE.match(url.fragment or "") else ""
    return Url(url.scheme, host, url.request_uri, route)


def is_on(url: str, domain: str) -> bool:
    """Tell whether the URL may be requested, and is on the domain or one of its subdomains."""
    parsed = web_url(url)
    return parsed is not None and parsed.within(domain)


@lru_cache(maxsize=4096)
def identity(url: str) -> str:
    """Return the `Url.identity` of an address, or the text itself if it is not a web address."""
    parsed = web_url(url)
    return parsed.identity if parsed else url
