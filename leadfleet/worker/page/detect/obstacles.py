"""Pages that stand in another's place: challenges, parking, shells, "not found", placeholders.

Throwing a real page away is the worse mistake, so each test needs two signs: what the page says,
and that it is too slight to be anything else.
"""

import re

from leadfleet.config.vocabulary import sign
from leadfleet.records.codes import Failure, Reason
from leadfleet.records.page import Extent, Page, Unread
from leadfleet.worker.fetch.scope import is_within
from leadfleet.worker.page.detect import missing_content
from leadfleet.worker.page.detect.prices import has_price
from leadfleet.worker.page.html.extract import Document
from leadfleet.worker.page.links import links_of
from leadfleet.worker.page.main_pages import main_pages

_SLIGHT_CHARS = 600
_GATES = {"being_updated": "notice that it is being updated", "age_check": "age check"}
_NAME_FOR_SALE = re.compile(r"(?<!\S)(\S+) (?:is|may be) for sale")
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


def find(document: Document, site: str) -> Failure | None:
    """A page that no script, frame or link of its own could make worth reading."""
    url = document.page.url
    if is_challenge(document):
        return Failure(
            reason=Reason.BLOCKED, detail=f"{url} shows a bot challenge.", is_challenge=True
        )
    if _is_parked(document, site):
        return Failure(reason=Reason.PARKED, detail=f"{url} is a parked domain.")
    return None


def is_shell(document: Document) -> bool:
    """Whether it has nothing at all to judge without its scripts."""
    page, scripts = document.page, document.scripts
    if any(map(sign("failed_to_load").search, page.certain_body[:3])) and scripts.are_the_page:
        return not _links_to_more_than(page, 2)
    if page.size > missing_content.THIN_CHARS or document.has_consent_dialog:
        return False
    said = sum(len(line.encode()) for line in page.body if not sign("waiting").search(line))
    if scripts.have_an_empty_mount_point:
        return said < 60
    return said < (20 if scripts.present else 1) and not page.links and not document.frames


def in_the_way(document: Document) -> list[Unread]:
    """Return what keeps the visitor from the page's content, or from a part of it."""
    page = document.page
    if gate := _gate(document):
        return [Unread(Extent.PAGE, f"what is behind its {gate}")]
    if not page.body and not document.frames:
        return [Unread(Extent.PAGE, "its content, which is not text")]
    short_lines = (line for line in page.certain_body if len(line) < 200)
    notices = list(filter(sign("being_updated").search, short_lines))
    return [Unread(Extent.PART, "a part that is being updated", line) for line in notices[:1]]


def _gate(document: Document) -> str:
    """Return what stands in place of the page's content, as a noun phrase, or "" if nothing."""
    if document.is_a_choice_of_language:
        return "choice of language"
    if _is_only_a_cookie_notice(document):
        return "cookie notice"
    if "post_password" in document.html:  # WordPress's name for it, in every language
        return "password"
    return _gate_on_a_short_page(document)


def _gate_on_a_short_page(document: Document) -> str:
    """Return a gate that is told by its words, which on a longer page are only content."""
    page = document.page
    text = "\n".join(page.certain_body)
    if len(text) >= 3 * _SLIGHT_CHARS:
        return ""
    is_slight = len(text) < _SLIGHT_CHARS
    leads_nowhere = len(main_pages(page, [links_of(page)])) < 3
    if is_slight or leads_nowhere:
        for kind, gate in _GATES.items():
            if sign(kind).search(text):
                return gate
    if is_slight and sign("unavailable").search("\n".join(page.certain_body[:4])):
        return "sign-in or error message"
    if is_slight and sign("coming_soon").search(text) and not has_price(text):
        return "notice that it is coming soon"
    # Many real pages have a form with these, but they also have a menu.
    if leads_nowhere and sign("gate_field").search(document.html):
        return "password or age check"
    return ""


def _is_only_a_cookie_notice(document: Document) -> bool:
    body = document.page.body
    if not (document.has_consent_dialog or any(map(sign("cookie_notice").search, body[:4]))):
        return False
    if sum(map(len, body)) >= 3000:
        return False
    if any(len(line) > 25 and not sign("cookie_talk").search(line) for line in body):
        return False
    # A real page may have only short lines, but it also has a way on to the rest of its site.
    has_a_page_behind = len(body) > 2 and _links_to_more_than(document.page, 1)
    return not (document.has_consent_dialog and has_a_page_behind)


def says_not_found(page: Page) -> bool:
    in_title = bool(sign("not_found").search(page.title))
    in_text = any(
        len(line) < 200 and sign("not_found").search(line) for line in page.certain_body[:4]
    )
    if (in_title and in_text) or (
        (in_title or in_text) and sum(map(len, page.body)) < _SLIGHT_CHARS
    ):
        return True
    # Teasers and suggestions can make such a page long, but it still has its headline.
    headlines = (line for line in page.certain_body[:8] if len("404") < len(line) < 45)
    return any(map(sign("not_found").search, headlines)) and not has_price(" ".join(page.body))


def at_destination(host: str) -> Reason | None:
    """What it means to be redirected to `host`, if not that the company has moved."""
    return next((r for h, r in _DESTINATIONS.items() if is_within(host, h)), None)


def is_challenge(document: Document) -> bool:
    page, size = document.page, document.page.size
    if size > 1200 or _links_to_more_than(page, 10):
        return False
    if size < 40:
        said = f"{page.title}\n{document.noscript}"
        by_script = not page.description and sign("challenge_script").search(document.html[:50_000])
        if by_script or sign("challenge_text").search(said):
            return True
    if sign("challenge_title").search(page.title):
        return True
    if size < 500 and not (page.description or _links_to_more_than(page, 0)):
        html = document.html[:100_000]
        if sign("captcha_widget").search(html) and not (
            sign("other_fields").search(html) or _is_an_app(document)
        ):
            return True
    # A sign-up form may ask the same question, but further down and among links to its own site.
    opening = "\n".join((page.title, *page.certain_body[:3]))[:400]
    slight = size < 300 or not _links_to_more_than(page, 0)
    return slight and not page.description and bool(sign("challenge_text").search(opening))


def is_placeholder(page: Page) -> bool:
    """A real page that describes no company. The model is asked, but nothing counts against it."""
    opening = "\n".join((page.title, *page.certain_body[:3]))[:500]
    slight = page.size < 1000 and not _links_to_more_than(page, 2)
    if sign("server_default").search(page.title) and not _links_to_more_than(page, 5):
        return True
    return slight and bool(
        sign("placeholder").search(opening) or sign("server_default").search(opening)
    )


def _is_parked(document: Document, site: str) -> bool:
    page = document.page
    opening = "\n".join((page.title, *page.certain_body[:8]))[:800]
    if any(name.removeprefix("www.") == site for name in _NAME_FOR_SALE.findall(opening.lower())):
        return True
    if _links_to_more_than(page, 3):
        return False
    by_script = page.size < 300 and sign("parking_script").search(document.html[:50_000])
    return bool(by_script or sign("parked_text").search(opening))


def _is_an_app(document: Document) -> bool:
    """An app's shell often loads a captcha for the sake of its forms."""
    return document.scripts.have_an_empty_mount_point and not document.page.body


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
