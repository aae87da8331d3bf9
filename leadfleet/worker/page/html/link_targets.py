"""Works out where a link or a button leads, and how to show that in the page's text."""

import re
from urllib.parse import unquote, urljoin

from leadfleet.config import markup
from leadfleet.records.page import leading_to
from leadfleet.worker.fetch.scope import ROUTE
from leadfleet.worker.page.html.marks import protect
from leadfleet.worker.page.site_cache import SiteCache
from leadfleet.worker.page.style.styles import Attributes

_CONTACT = re.compile(r"\s*(mailto|tel):([^?]*)", re.IGNORECASE)
_SCRIPTED = re.compile(
    r"""\b(?:location(?:\.href)?\s*=|(?:location\.(?:replace|assign)|window\.open)\s*\()"""
    r"""\s*(["'`])([^"'`$\s]+)\1(?!\s*\+)"""
)
_PATH_FIRST = re.compile(r"(?!https?:)[\w.]", re.IGNORECASE)
_CLOUDFLARE_EMAIL_PATH = "/cdn-cgi/l/email-protection"
_CALL_TO_ACTION = markup.pattern("call_to_action")
_GENERIC_LABEL = markup.pattern("generic_label")
_TRACKING_PARAMETER = markup.case_sensitive_pattern("tracking_parameter")
_LONGEST_LABEL = 50
_LONGEST_SHOWN = 100


class LinkResolver:
    """Resolves the links of one page against its URL and its <base> element."""

    def __init__(self, url: str, base_href: str, cache: SiteCache | None = None) -> None:
        self._page_url = url
        self._base = _join_url(url, base_href) if base_href else url.partition("#")[0]
        self._join = cache.cached(_join_url) if cache else _join_url
        self._calls_to_action = cache.cached(calls_to_action) if cache else calls_to_action
        self._folder = self._join(self._base, ".")
        self._root = self._join(self._folder, "/")[:-1]

    def url(self, href: str) -> str:
        """Return the absolute HTTP URL of `href`, or "" if it has none.

        The fragment is kept only if it is a route of a single-page app.
        """
        address, _, fragment = href.strip().partition("#")
        # urljoin is slow, so it is used only for the few addresses that need it.
        is_plain_text = address.isascii() and address.isprintable()
        if not is_plain_text or "/." in address or "\\" in address:
            address = self._resolved(address)
        elif address.startswith("/") and not address.startswith("//"):
            address = self._root + address
        elif not address.startswith(("https://", "http://")):
            address = self._resolved(address) if address else self._base
        if not address.startswith(("https://", "http://")) or _CLOUDFLARE_EMAIL_PATH in address:
            return ""
        if fragment and ROUTE.match(fragment):
            address = f"{address}#{fragment}"
        return address[:2000]

    def _resolved(self, address: str) -> str:
        # Pages in one folder give such an address the same meaning, and so share the cached result.
        starts_with_a_path = _PATH_FIRST.match(address)
        return self._join(self._folder if starts_with_a_path else self._base, address)

    def target_suffix(self, label: str, href: str, *, button: bool) -> str:
        """Return the text that shows a link's target after its label, or "" for most links.

        E-mail addresses, phone numbers and the targets of calls to action are shown.
        """
        contact = _CONTACT.match(href) if ":" in href[:9] else None
        if contact:
            return _contact_suffix(label, scheme=contact[1], address=contact[2])
        if not 0 < len(label) <= _LONGEST_LABEL or not (button or self._calls_to_action(label)):
            return ""
        if _GENERIC_LABEL.match(label) or href == "#":
            return ""
        if href.startswith("#") and not ROUTE.match(href, 1):
            return protect(leading_to(href[:_LONGEST_SHOWN]))
        url = _without_tracking(self.url(href))
        if not url or url == self._page_url:
            return ""
        return protect(leading_to(url[:_LONGEST_SHOWN]))


def calls_to_action(label: str) -> bool:
    """Tell whether a label starts like a call to action, such as "Book a demo"."""
    return bool(_CALL_TO_ACTION.match(label))


def looks_like_a_button(attributes: Attributes) -> bool:
    classes = (attributes.get("class") or "").lower()
    is_padded = "rounded" in classes and "px-" in classes  # as Tailwind draws one
    named = "btn" in classes or "button" in classes or "cta" in classes
    return named or is_padded or attributes.get("role") == "button"


def href_of(attributes: Attributes, form_action: str) -> str:
    """Return the target of a link or a button, from its attributes or its inline script.

    A button with no target of its own leads to `form_action`.
    """
    href = attributes.get("href") or attributes.get("data-href") or attributes.get("formaction")
    if href and _CLOUDFLARE_EMAIL_PATH in href:
        return f"mailto:{decode_cloudflare_email(href.partition('#')[2])}"
    if href and href != "#" and not href.startswith("javascript:"):
        return href
    scripted = _SCRIPTED.search(f"{href} {attributes.get('onclick')}")
    return scripted[2] if scripted else form_action


def decode_cloudflare_email(digits: str) -> str:
    """Decode an e-mail address that Cloudflare has obfuscated, or return "" if it is invalid."""
    try:
        key, *scrambled = bytes.fromhex(digits)
        return bytes(byte ^ key for byte in scrambled).decode()
    except ValueError:
        return ""


def _contact_suffix(label: str, scheme: str, address: str) -> str:
    """Return the suffix for a mailto: or tel: link, unless its label already has the address."""
    address = unquote(address)[:_LONGEST_SHOWN]
    if _alphanumeric(address) in _alphanumeric(label):
        return ""
    target = leading_to(f"{scheme.lower()}:{address}")
    # A link that is only an icon gets its address as words, which can be quoted.
    words = "" if _alphanumeric(label) else f" {address}"
    return words + protect(target)


def _without_tracking(url: str) -> str:
    """Keep a URL's first three query parameters, less those that only track the visitor."""
    address, _, query = url.partition("?")
    parameters = query.split("&")[:3]
    query = "&".join(pair for pair in parameters if not _TRACKING_PARAMETER.match(pair))
    return f"{address}?{query}" if query else address


def _join_url(base: str, href: str) -> str:
    try:
        return urljoin(base, href.strip()).partition("#")[0]
    except ValueError:
        return ""


def _alphanumeric(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
