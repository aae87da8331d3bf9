"""Detects pages that only send the visitor on: at once, by script, or by a choice of language."""

import re
from collections.abc import Iterator, Mapping

from selectolax.lexbor import LexborHTMLParser, LexborNode

from leadfleet.config import markup
from leadfleet.records.page import TARGET, Page
from leadfleet.worker.fetch.scope import is_within
from leadfleet.worker.page.html.link_targets import LinkResolver
from leadfleet.worker.page.links import LANGUAGE_CODE

_REFRESH = re.compile(r"\s*(\d{0,9})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_LONGEST_DELAY_S = 30  # a longer one ends a session, or keeps a page up to date
_COMMENTS = re.compile(r"(?m)^\s*//.*$|(?s:/\*.*?\*/)|<!--|-->")
_ONLY_FORWARDS = re.compile(
    r"(?:(?:window\.)?(?:setTimeout\(|onload=)(?:function\(\)|\(\)=>)\{?)?"
    r"(?:(?:window|document|top|self)\.)*location(?:(?:\.href)?=|\.(?:replace|assign)\()"
    r"""(["'`])(?P<target>[^"'`$]+)\1[);}]*(?:,\d{1,4}\))?;?"""
)
_ENGLISH_VERSION = markup.case_sensitive_pattern("english_version")
_LANGUAGE_NAME = re.compile(rf"(?:{markup.expression('language_name')})\b.{{0,25}}")
_ASKS_FOR_A_CHOICE = markup.case_sensitive_pattern("asks_for_a_language")
_LANGUAGE_PATH = re.compile(
    rf"https?://[^/]+/(?:[a-z]{{2}}[-/])?{LANGUAGE_CODE}(?:/[a-z]{{2}})?/?(?:index\.\w+)?",
    re.IGNORECASE,
)
_NEARLY_EMPTY_CHARS = 300
# What a language chooser may have beside its choices. One that asks for a choice may say more.
_MAX_OTHER_LINKS = 3
_MAX_OTHER_BYTES = 60
_MAX_OTHER_BYTES_IF_IT_ASKS = 150

ByTag = Mapping[str | None, list[LexborNode]]


def refresh_target(refresh: str, page: Page) -> str:
    """Return where a Refresh header or tag sends the visitor within seconds, or ""."""
    found = _REFRESH.match(refresh)
    if not found or int(found[1] or 0) > _LONGEST_DELAY_S:
        return ""
    target = found[2].strip()
    reloads = LinkResolver(page.url, "").url(target) == page.url
    return "" if reloads and page.size >= _NEARLY_EMPTY_CHARS else target


def forward_target(tree: LexborHTMLParser, by_tag: ByTag, page: Page) -> str:
    """Return where the page's refresh tag or script sends the visitor, or "" if nowhere.

    Only a script that does nothing else is trusted. Any other has to be run.
    """
    for meta in by_tag["meta"]:
        in_effect = meta.parent is not None and meta.parent.tag != "noscript"
        if in_effect and meta.attrs.sget("http-equiv").lower() == "refresh":
            return refresh_target(meta.attrs.sget("content"), page)
    if page.size >= 2 * _NEARLY_EMPTY_CHARS:
        return ""
    onload = tree.body.attrs.sget("onload") if tree.body else ""
    for code in (onload, *(node.text() for node in by_tag["script"])):
        plain = "".join(_COMMENTS.sub("", code[:1000]).split())
        if forward := _ONLY_FORWARDS.fullmatch(plain):
            return forward["target"]
    return ""


def offers_only_languages(page: Page) -> bool:
    """Tell whether the page is no more than a choice of language or country."""
    if sum(map(len, page.body)) > 5 * _NEARLY_EMPTY_CHARS:
        return False
    labels = {link.label.casefold() for link in page.links}
    lines = [TARGET.sub("", line).casefold() for line in page.body]
    choices = {text for text in (*labels, *lines) if _LANGUAGE_NAME.fullmatch(text)}
    choices |= {link.label.casefold() for link in page.links if _LANGUAGE_PATH.fullmatch(link.url)}
    asks = any(map(_ASKS_FOR_A_CHOICE.search, (page.title.casefold(), *lines)))
    if not asks and (len(choices) < 2 or len(labels) > len(choices) + _MAX_OTHER_LINKS):
        return False
    other_text = "\n".join(line for line in lines if not _ASKS_FOR_A_CHOICE.search(line))
    for text in sorted(labels | choices, key=len, reverse=True):
        other_text = other_text.replace(text, "")
    return len(other_text.encode()) < (_MAX_OTHER_BYTES_IF_IT_ASKS if asks else _MAX_OTHER_BYTES)


def preferred_language_url(tree: LexborHTMLParser, page: Page, resolver: LinkResolver) -> str:
    """Return the URL of the page's English version, else of its first other language, or ""."""
    site = page.url.split("/")[2].removeprefix("www.")
    versions = [
        (name, url)
        for name, url in _language_links(tree, page, resolver)
        if url and url != page.url and is_within(url.split("/")[2], site)
    ]
    for name, url in versions:
        if _ENGLISH_VERSION.search(name):
            return url
    return versions[0][1] if versions else ""


def _language_links(
    tree: LexborHTMLParser, page: Page, resolver: LinkResolver
) -> Iterator[tuple[str, str]]:
    """Yield the name, in lower case, and the URL of each version that the page offers."""
    for link in page.links:
        label = link.label.casefold()
        if _LANGUAGE_NAME.fullmatch(label) or _LANGUAGE_PATH.fullmatch(link.url):
            yield label, link.url
    for node in tree.css("link[hreflang][href], option[value*='/']"):
        name = node.attrs.get("hreflang") or node.text()
        href = node.attrs.get("href") or node.attrs.sget("value")
        yield name.casefold(), resolver.url(href)
