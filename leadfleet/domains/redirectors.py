"""Unwraps links that hold another link, as mail filters and search engines write them."""

import re
from base64 import urlsafe_b64decode
from contextlib import suppress
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from leadfleet.config.word_lists import HOSTS

_MAX_LAYERS = 5
_LINK = re.compile(
    r"(?:https?://|(?<!\S)/url\?|(?<![\w./-])[\w.-]+\.[a-z]{2,}/)[^\s\"<>]*", re.IGNORECASE
)
_REDIRECTOR = HOSTS.compile("{redirectors}")
_REDIRECT_PATH = HOSTS.compile(r".*/{redirect_paths}(?:\.\w+)?/?")
_TARGET_KEY = HOSTS.compile("{redirect_keys}")
_REDIRECTS_TO_BARE_HOSTS = HOSTS.compile("{redirects_to_bare_hosts}")
_FULL_ADDRESS = re.compile(r"https?://|www\.", re.IGNORECASE)
_LINK_IN_PATH = re.compile(r"https?:/+.*?(?=_{2,3}[;.]|/R[KS]=|/\d/[\w-]{20,}|$)", re.IGNORECASE)


def is_a_redirector(host: str) -> bool:
    """Tell whether a host is known to do nothing but forward to other sites."""
    return bool(_REDIRECTOR.fullmatch(host))


def unwrap_links(cell: str) -> str:
    """Replace each wrapping link in a cell with the link that it leads to."""
    if "/" not in cell:
        return cell
    return _LINK.sub(lambda link: _innermost(link[0]), cell)


def _innermost(link: str) -> str:
    for _ in range(_MAX_LAYERS):
        is_splittable = link.startswith("/") or "://" in link[:8]
        try:
            url = urlsplit(link if is_splittable else f"//{link}")
        except ValueError:
            break
        target = _target_of(url)
        if not target:
            break
        link = target
    return link


def _target_of(url: SplitResult) -> str:
    """Return the link that a URL wraps, or "" if it wraps none."""
    host = (url.hostname or "").removeprefix("www.")
    if host.startswith("google.") and url.path.startswith("/amp/"):
        return url.path.removeprefix("/amp/").removeprefix("s/")
    if is_a_redirector(host):
        return _target_in_query(url, host, may_be_bare=True) or _target_in_path(url)
    if _REDIRECT_PATH.fullmatch(url.path.lower()):
        # A link with no host is one of Google's, copied from a page of results.
        may_be_bare = not host or bool(_REDIRECTS_TO_BARE_HOSTS.fullmatch(host))
        return _target_in_query(url, host, may_be_bare=may_be_bare)
    return ""


def _target_in_query(url: SplitResult, host: str, *, may_be_bare: bool) -> str:
    for key, value in parse_qsl(url.query.replace("&amp;", "&")):
        if not _TARGET_KEY.fullmatch(key.lower()):
            continue
        target = _decoded(value, host)
        if _FULL_ADDRESS.match(target) or (may_be_bare and "." in target):
            return target
    return ""


def _target_in_path(url: SplitResult) -> str:
    inner = _LINK_IN_PATH.search(unquote(f"{url.path}?{url.query}".rstrip("?")))
    return re.sub(r":/+", "://", inner[0], count=1) if inner else ""


def _decoded(value: str, host: str) -> str:
    """Undo the encoding that a redirector has given to its target."""
    if "urldefense" in host and "-3A_" in value:  # its version 2 writes - for % and _ for /
        return unquote(value.replace("-", "%").replace("_", "/"))
    if host == "bing.com" and value.startswith("a1"):
        with suppress(ValueError):
            return urlsafe_b64decode(f"{value[2:]}==").decode()
    return unquote(value) if value.lower().startswith(("http%3a", "https%3a")) else value
