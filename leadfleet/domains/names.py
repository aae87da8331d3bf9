"""From a cell, as people fill it in, to a domain or the reason that it has none."""

import re
import unicodedata
from collections.abc import Container, Iterator
from functools import cache
from urllib.parse import unquote

import idna
from tldextract import TLDExtract

from leadfleet.domains import platforms
from leadfleet.domains.redirectors import unwrapped
from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import Skip

_BLANKS = re.compile(
    r"[\W_0]*|#?n[/.]?a\.?|none|null|nil|nan|unknown|tb[acd]|no (web ?)?site|not? (available|found)"
    r"|\(?(blank|empty|no value)\)?|https?://(www\.)?"
)
_BETWEEN_ADDRESSES = re.compile(r"[,;|\n\r]| / ")
_PLAINLY_AN_ADDRESS = re.compile(r"(?:(?<=[\s\"])(?:https?://|www\.)|(?<=[(<\[]))[^\s\"'()<>\[\]]+")
_WRAPPING = "\"'`‘’“”()<>[]*"
_ADDRESS = re.compile(
    r"""(?P<scheme>(?:(?:h+t+p+s?|htps?|hhtps?|ttps?)(?::/*|/+)|//)*)
    (?:mailto:)?(?P<user>[^/?\#]*@)?
    (?P<host>[^/?\#:@]+)(?::\d*)?
    (?P<path>/[^?\#]*)?(?P<query>[?\#].*)?""",
    re.VERBOSE,
)
_LABEL = r"(?!-)[a-z0-9-]{1,63}(?<!-)"
_HOST = re.compile(rf"(?:{_LABEL}\.)+{_LABEL}")
_PLAIN = re.compile(rf"(?:https?://)?(?:www\.)*+((?:{_LABEL}\.)+[a-z]{{2,63}})/?")
# The first two are reserved for examples; the rest have no public suffix below them to look up.
_ALWAYS_VALID = (".test", ".example", ".com", ".net", ".org")


def clean(cell: str) -> str | Skip:
    """The first domain in the cell that is a company's own. A Skip is a str too: test for it."""
    if plain := _PLAIN.fullmatch(cell):  # as most cells are
        return _judged(plain[1], "")
    text = unicodedata.normalize("NFKC", unquote(unwrapped(cell))).lower()
    if _BLANKS.fullmatch(tidy(text)):
        return Skip.BLANK
    skip = Skip.INVALID
    for candidate in _candidates(text):
        found = _domain_in(candidate)
        if not isinstance(found, Skip):
            return found
        if found is Skip.SHARED_PLATFORM:
            skip = found
    return skip


def page_in(cell: str, domain: str) -> str:
    """The path and query of the cell's link to that domain, unless that is one of a site's own."""
    after = unquote(unwrapped(cell)).lower().partition(as_people_write(domain))[2]
    page = re.sub(r"[?&](utm_|fbclid|gclid|ref=).*|(\s|#(?![/!])).*", "", after)
    return "" if platforms.is_a_front_page(page) or not page.startswith(("/", "?")) else page


def own_label(domain: str) -> str:
    """acme, of shop.acme.co.uk."""
    return as_people_write(_suffixes()(domain, include_psl_private_domains=True).domain)


def as_people_write(domain: str) -> str:
    """bücher.example, and not xn--bcher-kva.example."""
    try:
        return idna.decode(domain) if "xn--" in domain else domain
    except UnicodeError:
        return domain


def is_covered(domain: str, others: Container[str]) -> bool:
    """Whether `domain` is one of `others` or a subdomain of one; a tenant is not its host's."""
    while domain not in others:
        domain = domain.partition(".")[2]
        if "." not in domain or domain in platforms.TENANT_HOSTS:
            return False
        if not _suffixes()(domain, include_psl_private_domains=True).domain:
            return False
    return True


def site_at(url: str) -> str:
    """The domain that a redirect leads to, or "" if it is a page on a shared platform."""
    target = clean(url)
    return "" if isinstance(target, Skip) or platforms.is_platform(target) else target


def under_new_ending(domain: str, target: str) -> str:
    """The same name under another ending, if `target` is that or a subdomain of it; else ""."""
    old, new = (_suffixes()(name) for name in (domain, target))
    renamed = domain.removesuffix(old.suffix) + new.suffix
    is_tenant = any(_is_tenant(name) for name in (domain, target))
    is_there = old.suffix != new.suffix and f".{target}".endswith(f".{renamed}")
    return renamed if is_there and not is_tenant else ""


def _is_tenant(name: str) -> bool:
    parts = _suffixes()(name, include_psl_private_domains=True)
    return parts.is_private or f"{parts.domain}.{parts.suffix}" in platforms.TENANT_HOSTS


def _candidates(text: str) -> Iterator[str]:
    for part in _BETWEEN_ADDRESSES.split(text):
        # Only a first word can be a bare name: "acme corp.com" is not corp.com.
        yield tidy(part).partition(" ")[0].strip(_WRAPPING)
        yield from _PLAINLY_AN_ADDRESS.findall(part)


def _domain_in(candidate: str) -> str | Skip:
    address = _ADDRESS.fullmatch(candidate.replace("\\", "/"))
    # In a URL, a name before @ is a known way to pass one site off as another.
    if address is None or (address["scheme"] and address["user"]):
        return Skip.INVALID
    host = _ascii(address["host"].strip(".。"))
    while host.startswith("www."):
        host = host[4:]
    if address["user"] and platforms.is_no_work_address(address["user"], host):
        return Skip.SHARED_PLATFORM
    return _judged(host, address["path"] or "") if _HOST.fullmatch(host) else Skip.INVALID


def _judged(host: str, path: str) -> str | Skip:
    if len(host) > 253:
        return Skip.INVALID
    if not host.endswith(_ALWAYS_VALID):
        parts = _suffixes()(host)
        if not (parts.domain and parts.suffix):
            return Skip.INVALID

    return Skip.SHARED_PLATFORM if platforms.is_shared(host, path) else host


def _ascii(host: str) -> str:
    try:
        return host if host.isascii() else idna.encode(host, uts46=True).decode()
    except UnicodeError:
        return ""


@cache
def _suffixes() -> TLDExtract:
    return TLDExtract(suffix_list_urls=(), cache_dir=None, extra_suffixes=("test", "example"))
