"""Pages that only send the visitor on: at once, by script, or after a choice of language."""

import re
from collections.abc import Mapping

from selectolax.lexbor import LexborHTMLParser, LexborNode

from leadfleet.records.page import TARGET, Page
from leadfleet.worker.page.html.link_targets import Targets
from leadfleet.worker.page.links import LANGUAGE_CODE

_REFRESH = re.compile(r"\s*(\d{0,9})[\d.]*\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.IGNORECASE)
_LONGEST_DELAY_S = 30  # a longer one ends a session, or keeps a page up to date
_COMMENTS = re.compile(r"(?m)^\s*//.*$|(?s:/\*.*?\*/)|<!--|-->")
_ONLY_FORWARDS = re.compile(
    r"(?:(?:window\.)?(?:setTimeout\(|onload=)(?:function\(\)|\(\)=>)\{?)?"
    r"(?:(?:window|document|top|self)\.)*location(?:(?:\.href)?=|\.(?:replace|assign)\()"
    r"""(["'`])(?P<target>[^"'`$]+)\1[);}]*(?:,\d{1,4}\))?;?"""
)
_ENGLISH = re.compile(r"\b(english|en|international|global|united (states|kingdom)|usa?|uk)\b")
_CHOICE = re.compile(
    r"(english|deutsch|german|fran[cç]ais|french|espa[nñ]ol|spanish|italiano?|portugu[eê]se?"
    r"|nederlands|dutch|polski|svenska|dansk|norsk|suomi|čeština|magyar|română|türkçe|ελληνικά"
    r"|русский|українська|日本語|(简体|繁體)?中文|한국어|العربية|עברית|ไทย|tiếng việt"
    r"|en|de|fr|es|it|nl|pt|pl|ja|zh)\b.{0,25}"
)
_ASKS_FOR_A_CHOICE = re.compile(
    r"(select|choose|pick)\b.{0,25}(language|country|region|location)|sprache\b.{0,12}wählen"
    r"|wählen sie .{0,12}(sprache|land)|choisi\w+ .{0,12}(langue|pays)|kies .{0,8}(taal|land)"
    r"|(elige|elija|seleccion\w+) .{0,8}(idioma|país)|scegli .{0,12}lingua|言語を選択|选择语言"
)
_LANGUAGE_PATH = re.compile(
    rf"https?://[^/]+/(?:[a-z]{{2}}[-/])?{LANGUAGE_CODE}(?:/[a-z]{{2}})?/?(?:index\.\w+)?",
    re.IGNORECASE,
)
_LITTLE_CHARS = 300

ByTag = Mapping[str | None, list[LexborNode]]


def refresh_target(refresh: str, page: Page) -> str:
    """Where a Refresh header or tag takes the visitor before the page has been read."""
    found = _REFRESH.match(refresh)
    if not found or int(found[1] or 0) > _LONGEST_DELAY_S:
        return ""
    target = found[2].strip()
    reloads = Targets(page.url, "").url(target) == page.url
    return "" if reloads and page.size >= _LITTLE_CHARS else target


def forward_in(tree: LexborHTMLParser, found: ByTag, page: Page) -> str:
    """Only a script that does nothing else is taken at its word. Others have to be run."""
    for meta in found["meta"]:
        in_effect = meta.parent is not None and meta.parent.tag != "noscript"
        if in_effect and meta.attrs.sget("http-equiv").lower() == "refresh":
            return refresh_target(meta.attrs.sget("content"), page)
    if page.size >= 2 * _LITTLE_CHARS:
        return ""
    onload = tree.body.attrs.sget("onload") if tree.body else ""
    for code in (onload, *(node.text() for node in found["script"])):
        plain = "".join(_COMMENTS.sub("", code[:1000]).split())
        if forward := _ONLY_FORWARDS.fullmatch(plain):
            return forward["target"]
    return ""


def offers_only_languages(page: Page) -> bool:
    if sum(map(len, page.body)) > 5 * _LITTLE_CHARS:
        return False
    labels = {link.label.casefold() for link in page.links}
    lines = [TARGET.sub("", line).casefold() for line in page.body]
    choices = {text for text in (*labels, *lines) if _CHOICE.fullmatch(text)}
    choices |= {link.label for link in page.links if _LANGUAGE_PATH.fullmatch(link.url)}
    asks = any(map(_ASKS_FOR_A_CHOICE.search, (page.title.casefold(), *lines)))
    if not asks and (len(choices) < 2 or len(labels) > len(choices) + 3):
        return False
    said = "\n".join(line for line in lines if not _ASKS_FOR_A_CHOICE.search(line))
    for text in sorted(labels | choices, key=len, reverse=True):
        said = said.replace(text, "")
    return len(said.encode()) < (150 if asks else 60)


def other_version(tree: LexborHTMLParser, page: Page, targets: Targets) -> str:
    """The page's English version, or else the first that it offers."""
    offers = [
        (link.label.casefold(), link.url)
        for link in page.links
        if _CHOICE.fullmatch(link.label.casefold()) or _LANGUAGE_PATH.fullmatch(link.url)
    ]
    for node in tree.css("link[hreflang][href], option[value*='/']"):
        name = node.attrs.get("hreflang") or node.text()
        offers.append(
            (name.casefold(), targets.url(node.attrs.get("href") or node.attrs.sget("value")))
        )
    site = page.url.split("/")[2].removeprefix("www.")
    offers = [(name, url) for name, url in offers if url and url != page.url]
    offers.sort(
        key=lambda offer: (site not in offer[1].split("/")[2], not _ENGLISH.search(offer[0]))
    )
    return offers[0][1] if offers and site in offers[0][1].split("/")[2] else ""
