"""Where a link or a button leads."""

import re
from urllib.parse import unquote, urljoin

from leadfleet.config import markup
from leadfleet.records.page import leading_to
from leadfleet.worker.fetch.scope import ROUTE
from leadfleet.worker.page.html.marks import protect
from leadfleet.worker.page.style.styles import Attributes

_CONTACT = re.compile(r"\s*(mailto|tel):([^?]*)", re.IGNORECASE)
_SCRIPTED = re.compile(
    r"""\b(?:location(?:\.href)?\s*=|(?:location\.(?:replace|assign)|window\.open)\s*\()"""
    r"""\s*(["'`])([^"'`$\s]+)\1(?!\s*\+)"""
)
_SCRAMBLED_LINK = "/cdn-cgi/l/email-protection"
_CALL_TO_ACTION = markup.pattern("call_to_action")
_SAYS_NOTHING = re.compile(r"(learn|read|see|find out|view) more|log ?in|sign ?in", re.IGNORECASE)
_TRACKING = re.compile(r"(?:utm_|hs|_)\w*=|(?:ref\w*|\w*clid|source|from)=|.{41}")
_LONGEST_LABEL, _LONGEST_SHOWN = 50, 100


class Targets:
    def __init__(self, url: str, base_href: str) -> None:
        self._page = url
        self._base = _joined(url, base_href) if base_href else url.partition("#")[0]
        self._root = _joined(self._base, "/")[:-1]

    def url(self, href: str) -> str:
        """The web address, or "" if it is none."""
        address, _, fragment = href.strip().partition("#")
        # Most are plain, and urljoin is slow.
        if not (address.isascii() and address.isprintable()) or "/." in address or "\\" in address:
            address = _joined(self._base, address)
        elif address.startswith("/") and not address.startswith("//"):
            address = self._root + address
        elif not address.startswith(("https://", "http://")):
            address = _joined(self._base, address) if address else self._base
        if not address.startswith(("https://", "http://")) or _SCRAMBLED_LINK in address:
            return ""
        return (f"{address}#{fragment}" if fragment and ROUTE.match(fragment) else address)[:2000]

    def shown_after(self, label: str, href: str, *, button: bool) -> str:
        """What to show of the target: an e-mail address, a phone number or where a button leads."""
        if ":" in href[:9] and (contact := _CONTACT.match(href)):
            address = unquote(contact[2])[:_LONGEST_SHOWN]
            if _letters(address) in _letters(label):
                return ""
            target = leading_to(f"{contact[1].lower()}:{address}")
            # A link that is only an icon gets its address as words, which can be quoted.
            words = "" if _letters(label) else f" {address}"
            return words + protect(target)
        if not (button or calls_to_action(label)) or not 0 < len(label) <= _LONGEST_LABEL:
            return ""
        if _SAYS_NOTHING.match(label):
            return ""
        if href.startswith("#") and not ROUTE.match(href, 1):
            return protect(leading_to(href[:_LONGEST_SHOWN])) if len(href) > 1 else ""
        address, _, query = self.url(href).partition("?")
        query = "&".join(pair for pair in query.split("&")[:3] if not _TRACKING.match(pair))
        url = f"{address}?{query}" if query else address
        return protect(leading_to(url[:_LONGEST_SHOWN])) if url and url != self._page else ""


def calls_to_action(label: str) -> bool:
    return bool(_CALL_TO_ACTION.match(label))


def looks_like_a_button(attributes: Attributes) -> bool:
    classes = (attributes.get("class") or "").lower()
    is_padded = "rounded" in classes and "px-" in classes  # as Tailwind draws one
    named = "btn" in classes or "button" in classes or "cta" in classes
    return named or is_padded or attributes.get("role") == "button"


def href_of(attributes: Attributes, form_action: str) -> str:
    """For a link, or for a button that acts as one."""
    href = attributes.get("href") or attributes.get("data-href") or attributes.get("formaction")
    if href and _SCRAMBLED_LINK in href:
        return f"mailto:{unscramble(href.partition('#')[2])}"
    if href and href != "#" and not href.startswith("javascript:"):
        return href
    scripted = _SCRIPTED.search(f"{href} {attributes.get('onclick')}")
    return scripted[2] if scripted else form_action


def unscramble(digits: str) -> str:
    """Decode an e-mail address that Cloudflare has scrambled, or return "" if it is not one."""
    try:
        key, *scrambled = bytes.fromhex(digits)
        return bytes(byte ^ key for byte in scrambled).decode()
    except ValueError:
        return ""


def _joined(base: str, href: str) -> str:
    try:
        return urljoin(base, href.strip()).partition("#")[0]
    except ValueError:
        return ""


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
