"""Finds a company's domain in a cell as people fill it in, and compares domains."""

import re
import unicodedata
from collections.abc import Container, Iterator
from functools import cache
from urllib.parse import unquote

import idna
from tldextract import TLDExtract

from leadfleet.config.word_lists import CELLS
from leadfleet.domains import platforms
from leadfleet.domains.redirectors import unwrap_links
from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import Skip

_PLACEHOLDER = CELLS.compile("{no_website}")
_PUNYCODE_LABEL = re.compile(r"(?<![\w-])xn--[a-z0-9-]+")
_ADDRESS_SEPARATOR = re.compile(r"[,;|\n\r]| / ")
_MARKED_ADDRESS = re.compile(r"(?:(?<=[\s\"])(?:https?://|www\.)|(?<=[(<\[]))[^\s\"'()<>\[\]]+")
_QUOTES_AND_BRACKETS = "\"'`‘’“”()<>[]*"
_ADDRESS = re.compile(
    r"""(?P<scheme>(?:(?:h+t+p+s?|htps?|hhtps?|ttps?)(?::/*|/+)|//)*)
    (?:mailto:)?(?P<user>[^/?\#]*@)?
    (?P<host>[^/?\#:@]+)(?::\d*)?
    (?P<path>/[^?\#]*)?(?P<query>[?\#].*)?""",
    re.VERBOSE,
)
_LABEL = r"(?!-)[a-z0-9-]{1,63}(?<!-)"
_HOST = re.compile(rf"(?:{_LABEL}\.)+{_LABEL}")
_SIMPLE_ADDRESS = re.compile(rf"(?:https?://)?(?:www\.)*+((?:{_LABEL}\.)+[a-z]{{2,63}})/?")
_TRACKING_OR_TRAILING_TEXT = re.compile(r"[?&](utm_|fbclid|gclid|ref=).*|(\s|#(?![/!])).*")
# The first two are reserved for examples; the rest have no public suffix below them to look up.
_ALWAYS_VALID = (".test", ".example", ".com", ".net", ".org")


def clean(cell: str) -> str | Skip:
    """Return the first domain in a cell that is a company's own, or the reason to skip the cell.

    A Skip is a str too, so test the result with `isinstance(result, Skip)`.
    """
    if plain := _SIMPLE_ADDRESS.fullmatch(cell):  # as most cells are
        return _validate_host(plain[1], "")
    text = unicodedata.normalize("NFKC", unquote(unwrap_links(cell))).lower()
    if _PLACEHOLDER.fullmatch(tidy(text)):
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
    """Return the path and query of a cell's link to `domain`, or "" for a front page."""
    link = unquote(unwrap_links(cell)).lower()
    after_domain = link.partition(to_unicode(domain))[2]
    page = _TRACKING_OR_TRAILING_TEXT.sub("", after_domain)
    if platforms.is_a_front_page(page) or not page.startswith(("/", "?")):
        return ""
    return page


def own_label(domain: str) -> str:
    """Return the label that the company chose, such as "acme" of shop.acme.co.uk."""
    return to_unicode(_suffix_list()(domain, include_psl_private_domains=True).domain)


def to_unicode(domain: str) -> str:
    """Decode punycode, so that xn--bcher-kva.example becomes bücher.example."""
    try:
        return idna.decode(domain) if "xn--" in domain else domain
    except UnicodeError:
        return domain


def with_unicode_names(text: str) -> str:
    """Decode each punycode name in a text, such as a message or a URL."""
    return _PUNYCODE_LABEL.sub(lambda label: to_unicode(label[0]), text)


def is_covered(domain: str, others: Container[str]) -> bool:
    """Tell whether `domain` is one of `others`, or a subdomain of one.

    A tenant, such as acme.wordpress.com, does not count as a subdomain of its host.
    """
    while domain not in others:
        domain = domain.partition(".")[2]
        if "." not in domain or domain in platforms.TENANT_HOSTS:
            return False
        if not _suffix_list()(domain, include_psl_private_domains=True).domain:
            return False
    return True


def site_at(url: str) -> str:
    """Return the domain of a redirect's target, or "" if it is on a shared platform."""
    target = clean(url)
    return "" if isinstance(target, Skip) or platforms.is_platform(target) else target


def with_suffix_of(domain: str, target: str) -> str:
    """Return `domain` with the suffix of `target`, if `target` is that name or a subdomain of it.

    For acme.de and shop.acme.com, that is acme.com. For an unrelated target, it is "".
    """
    old_suffix = _suffix_list()(domain).suffix
    new_suffix = _suffix_list()(target).suffix
    if old_suffix == new_suffix or _is_tenant(domain) or _is_tenant(target):
        return ""
    renamed = domain.removesuffix(old_suffix) + new_suffix
    return renamed if f".{target}".endswith(f".{renamed}") else ""


def _is_tenant(name: str) -> bool:
    parts = _suffix_list()(name, include_psl_private_domains=True)
    return parts.is_private or f"{parts.domain}.{parts.suffix}" in platforms.TENANT_HOSTS


def _candidates(text: str) -> Iterator[str]:
    """Yield the parts of a cell's text that may be addresses."""
    for part in _ADDRESS_SEPARATOR.split(text):
        # Only a first word can be a bare name: "acme corp.com" is not corp.com.
        yield tidy(part).partition(" ")[0].strip(_QUOTES_AND_BRACKETS)
        yield from _MARKED_ADDRESS.findall(part)


def _domain_in(candidate: str) -> str | Skip:
    address = _ADDRESS.fullmatch(candidate.replace("\\", "/"))
    # In a URL, a name before @ is a known way to pass one site off as another.
    if address is None or (address["scheme"] and address["user"]):
        return Skip.INVALID
    host = _to_punycode(address["host"].strip(".。"))
    while host.startswith("www."):
        host = host[4:]
    if address["user"] and platforms.is_non_work_email(address["user"], host):
        return Skip.SHARED_PLATFORM
    if not _HOST.fullmatch(host):
        return Skip.INVALID
    return _validate_host(host, address["path"] or "")


def _validate_host(host: str, path: str) -> str | Skip:
    """Return the host if it can be a company's domain, or else the reason that it cannot."""
    if len(host) > 253:
        return Skip.INVALID
    if not host.endswith(_ALWAYS_VALID):
        parts = _suffix_list()(host)
        if not (parts.domain and parts.suffix):
            return Skip.INVALID

    return Skip.SHARED_PLATFORM if platforms.is_shared(host, path) else host


def _to_punycode(host: str) -> str:
    try:
        return host if host.isascii() else idna.encode(host, uts46=True).decode()
    except UnicodeError:
        return ""


@cache
def _suffix_list() -> TLDExtract:
    return TLDExtract(suffix_list_urls=(), cache_dir=None, extra_suffixes=("test", "example"))
