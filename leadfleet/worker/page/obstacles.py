"""Pages that stand in a company's place: challenges, parking, empty shells and placeholders.

Throwing a real page away is the worse mistake, so each test needs two signs: what the page says,
and that it is too slight to be anything else.
"""

import re

from leadfleet.records.outcome import Failure, Reason
from leadfleet.records.page import Page
from leadfleet.worker.fetch.scope import is_within
from leadfleet.worker.page.extract import Document


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE | re.MULTILINE)


_CHALLENGE_TITLE = _any_of(
    r"^(just a moment|one moment, please|access denied|request rejected|security check)\W*$",
    r"^(403 )?forbidden$|^attention required\b|^ddos-guard$|^vercel security checkpoint$",
    r"^(human|bot) verification$|^access to this page has been denied",
)
_CHALLENGE_TEXT = _any_of(
    r"\b(verify(ing)?|confirm|prove|know)( that)? you( a|.)re (a )?(human|not a (ro)?bot)",
    r"^are you (a )?(human|robot)\W*$|^pardon our interruption|^press (&|and) hold",
    r"checking (your browser|if the site connection is secure)",
    r"(enable|requires) javascript and cookies|enable js and disable any ad blocker",
    r"requested url was rejected|your support id is|incapsula incident id",
    r"you don.t have permission to access|\byou have been blocked|unusual traffic from your",
    r"(complete|solve) the (security check|captcha)|enter the characters you see",
    r"kein roboter|n.êtes pas un robot|no eres un robot|вы не робот|人机验证|安全验证",
)
_CHALLENGE_SCRIPT = _any_of(
    r"_incapsula_resource|cf[-_]chl|captcha-delivery\.com|px-captcha|awswaf|sgcaptcha|/tspd/",
    r"g-recaptcha|h-captcha|kpsdk|sucuri_cloudproxy",
)
_PARKED_TEXT = _any_of(
    r"(^|[.!?] )(this|the) domain( name)?( \S+\.\S+)? (is|may be|might be) "
    r"((available |now )?for sale|parked|available for purchase)",
    r"^(buy|purchase|get|inquire about) this domain( name)?\W*$|^domain( name)? (is )?for sale\W*$",
    r"^this (web ?page|site) is parked|\bis parked free\b|^parked domain( name on .*)?\W*$",
    r"(^|[.!?] )(this|the) domain( name| registration)? has expired",
    r"^this domain (was|has been) (recently |just )?registered (at|with|via|through)\b",
    r"diese domain (steht zum verkauf|kaufen|können sie kaufen|wurde geparkt)",
    r"ce (nom de )?domaine est (à vendre|en vente)|este dom[ií]nio está (en|a la|à) vent?d?a",
    r"questo dominio è in vendita|deze domeinnaam is te koop|домен прода[её]тся",
    r"このドメインは.{0,8}(販売|売り出し)|域名.{0,6}(出售|转让)",
)
_NAME_FOR_SALE = re.compile(r"(?<!\S)(\S+) (?:is|may be) for sale")
_PARKING_SCRIPT = _any_of(
    r"sedoparking\.com|parkingcrew\.net|bodis(cdn)?\.com|parklogic\.com|parking-lander",
    r"adsense/domains/caf\.js|window\.park\s*=|location\.href\s*=\s*.\/lander",
)
_DESTINATIONS = {
    **dict.fromkeys(
        (
            "afternic.com",
            "atom.com",
            "brandbucket.com",
            "buydomains.com",
            "dan.com",
            "domainmarket.com",
            "forsale.dynadot.com",
            "forsale.godaddy.com",
            "hugedomains.com",
            "sedo.com",
            "sedoparking.com",
        ),
        Reason.PARKED,
    ),
    **dict.fromkeys(("captcha-delivery.com", "perfdrive.com", "queue-it.net"), Reason.BLOCKED),
}
_ASKS_FOR_SCRIPTS = _any_of(
    r"(enable|activate|turn on|requires?|needs?|without) javascript",
    r"javascript (is |must be )?(required|disabled|enabled|aktivieren)|^loading\b.{0,20}$",
)
_PLACEHOLDER = _any_of(
    r"^example domain$|for use in (illustrative|documentation) examples|^lorem ipsum",
    r"^(\S+ ){0,4}(coming|launching) soon\W*$|under (construction|maintenance)|^future home of",
    r"down for maintenance|maintenance mode|temporarily (unavailable|offline)|back soon",
    r"^welcome to nginx|^it works!|default (web ?site )?page|^index of /|account .{0,9}suspended",
    r"not (available|accessible) (in|from|to) .{0,60}(country|region|location|outside)",
    r"waiting room|^(404|(page|site) not found)|^hello world\W*$|^(site|page|seite) (en|im) \w+$",
)


def find(document: Document, site: str) -> Failure | None:
    url = document.page.url
    if is_challenge(document):
        return Failure(reason=Reason.BLOCKED, detail=f"{url} shows a bot challenge.")
    if _is_parked(document, site):
        return Failure(reason=Reason.PARKED, detail=f"{url} is a parked domain.")
    if _is_shell(document):
        return Failure(reason=Reason.NEEDS_JAVASCRIPT, detail=f"{url} has no text without scripts.")
    return None


def at_destination(host: str) -> Reason | None:
    """What it means to be redirected to `host`, if not that the company has moved."""
    return next((r for h, r in _DESTINATIONS.items() if is_within(host, h)), None)


def is_challenge(document: Document) -> bool:
    page, size = document.page, _size(document.page)
    if size > 1200 or _links_to_more_than(page, 10):
        return False
    if size < 40:
        said = f"{page.title}\n{document.noscript}"
        by_script = not page.description and _CHALLENGE_SCRIPT.search(document.html[:50_000])
        if by_script or _CHALLENGE_TEXT.search(said):
            return True
    if _CHALLENGE_TITLE.search(page.title):
        return True
    # A sign-up form may ask the same question, but further down and among links to its own site.
    opening = "\n".join((page.title, *page.body[:3]))[:400]
    slight = size < 300 or not _links_to_more_than(page, 0)
    return slight and not page.description and bool(_CHALLENGE_TEXT.search(opening))


def is_placeholder(page: Page) -> bool:
    """A real page that describes no company. The model is asked, but nothing counts against it."""
    opening = "\n".join((page.title, *page.body[:3]))[:500]
    slight = _size(page) < 1000 and not _links_to_more_than(page, 2)
    return slight and bool(_PLACEHOLDER.search(opening))


def _is_parked(document: Document, site: str) -> bool:
    page = document.page
    opening = "\n".join((page.title, *page.body[:8]))[:800]
    if any(name.removeprefix("www.") == site for name in _NAME_FOR_SALE.findall(opening.lower())):
        return True
    if _links_to_more_than(page, 3):
        return False
    by_script = _size(page) < 300 and _PARKING_SCRIPT.search(document.html[:50_000])
    return bool(by_script or _PARKED_TEXT.search(opening))


def _is_shell(document: Document) -> bool:
    page = document.page
    if _size(page) > 300:
        return False
    said = sum(len(line.encode()) for line in page.body if not _ASKS_FOR_SCRIPTS.search(line))
    if document.has_empty_mount_point and document.has_scripts:
        return said < 60
    return said < (20 if document.has_scripts else 1) and not page.links


def _size(page: Page) -> int:
    return sum(map(len, page.body)) + sum(map(len, page.chrome))


def _links_to_more_than(page: Page, pages: int) -> bool:
    """Counts other pages of the page's own site."""
    site = page.url.split("/")[2].removeprefix("www.")
    paths = set()
    for link in page.links:
        host, _, target = link.url.partition("://")[2].partition("/")
        if host.endswith(site) and (path := target.partition("?")[0].strip("/")):
            paths.add(path)
            if len(paths) > pages:
                return True
    return False
