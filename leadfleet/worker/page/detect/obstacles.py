"""Detects pages that are not a company's real content, such as bot challenges and parking.

The others are empty app shells, gates, "not found" pages and placeholders. To throw a real page
away is the worse mistake, so each test needs two signs: what the page says, and that it is too
short to be anything else.
"""

import re

from leadfleet.config import markup
from leadfleet.config.vocabulary import sign
from leadfleet.records.codes import Failure, Reason
from leadfleet.records.page import Extent, Page, Unread
from leadfleet.worker.fetch.scope import is_within
from leadfleet.worker.page.detect import missing_content
from leadfleet.worker.page.detect.prices import has_price
from leadfleet.worker.page.html.extract import Document
from leadfleet.worker.page.links import links_of
from leadfleet.worker.page.main_pages import main_pages

_SHORT_CHARS = 600
_GATES = {"being_updated": "notice that it is being updated", "age_check": "age check"}
_NAME_FOR_SALE = re.compile(r"(?<!\S)(\S+) (?:is|may be) for sale")
_PARKING_HOSTS = markup.words("parking_hosts")
_CHALLENGE_HOSTS = markup.words("challenge_hosts")


def find(document: Document, site: str) -> Failure | None:
    """Return the failure if the page is a bot challenge or a parked domain, or else None.

    No script, frame or link could make such a page worth reading. `site` is the company's domain.
    """
    url = document.page.url
    if is_challenge(document):
        return Failure(
            reason=Reason.BLOCKED, detail=f"{url} shows a bot challenge.", is_challenge=True
        )
    if _is_parked(document, site):
        return Failure(reason=Reason.PARKED, detail=f"{url} is a parked domain.")
    return None


def is_shell(document: Document) -> bool:
    """Tell whether the page has nothing at all to judge until its scripts have run."""
    page = document.page
    scripts = document.scripts
    if any(map(sign("failed_to_load").search, page.first_lines(3))) and scripts.render_the_content:
        return not _links_to_more_than(page, 2)
    if page.size > missing_content.THIN_CHARS or document.has_consent_dialog:
        return False
    text_bytes = sum(len(line.encode()) for line in page.body if not sign("waiting").search(line))
    if scripts.have_an_empty_mount_point:
        return text_bytes < 60
    if page.links or document.frames:
        return False
    return text_bytes < 20 if scripts.present else text_bytes == 0


def blocked_parts(document: Document) -> list[Unread]:
    """Return what keeps the visitor from the page's content, or from a part of it."""
    page = document.page
    gate = _gate(document)
    if gate:
        return [Unread(Extent.PAGE, f"what is behind its {gate}")]
    if not page.body and not document.frames:
        return [Unread(Extent.PAGE, "its content, which is not text")]
    notices = sign("being_updated").matching(
        [line for line in page.certain_body if len(line) < 200]
    )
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
    if len(text) >= 3 * _SHORT_CHARS:
        return ""
    is_short = len(text) < _SHORT_CHARS
    for kind, gate in _GATES.items():
        if sign(kind).search(text) and (is_short or _has_few_links(page)):
            return gate
    if is_short and sign("unavailable").search("\n".join(page.first_lines(4))):
        return "sign-in or error message"
    if is_short and sign("coming_soon").search(text) and not has_price(text):
        return "notice that it is coming soon"
    # Many real pages have a form with these, but they also have a menu.
    if sign("gate_field").search(document.html) and _has_few_links(page):
        return "password or age check"
    return ""


def _has_few_links(page: Page) -> bool:
    return len(main_pages(page, [links_of(page)])) < 3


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
    """Tell whether the page's own words say that it does not exist."""
    in_title = bool(sign("not_found").search(page.title))
    in_text = any(
        len(line) < 200 and sign("not_found").search(line) for line in page.first_lines(4)
    )
    if in_title and in_text:
        return True
    if (in_title or in_text) and sum(map(len, page.body)) < _SHORT_CHARS:
        return True
    # Teasers and suggestions can make such a page long, but it still has its headline.
    headlines = (line for line in page.first_lines(8) if len("404") < len(line) < 45)
    return any(map(sign("not_found").search, headlines)) and not has_price(" ".join(page.body))


def redirect_failure_reason(host: str) -> Reason | None:
    """Return why a redirect to `host` is a failure, or None if the company may just have moved."""
    if any(is_within(host, parking_host) for parking_host in _PARKING_HOSTS):
        return Reason.PARKED
    if any(is_within(host, challenge_host) for challenge_host in _CHALLENGE_HOSTS):
        return Reason.BLOCKED
    return None


def is_challenge(document: Document) -> bool:
    """Tell whether the page is a bot challenge."""
    page = document.page
    if page.size > 1200 or _links_to_more_than(page, 10):
        return False
    return (
        _is_a_blank_challenge(document)
        or bool(sign("challenge_title").search(page.title))
        or _is_only_a_captcha(document)
        or _opens_with_a_challenge(page)
    )


def _is_a_blank_challenge(document: Document) -> bool:
    """Tell whether a page with next to no text has a challenge in its script or its <noscript>."""
    page = document.page
    if page.size >= 40:
        return False
    if not page.description and sign("challenge_script").search(document.html[:50_000]):
        return True
    return bool(sign("challenge_text").search(f"{page.title}\n{document.noscript}"))


def _is_only_a_captcha(document: Document) -> bool:
    """Tell whether a captcha guards the page itself, and not a form on it."""
    page = document.page
    if page.size >= 500 or page.description or _links_to_more_than(page, 0):
        return False
    html = document.html[:100_000]
    if not sign("captcha_widget").search(html):
        return False
    return not (sign("other_fields").search(html) or _is_an_app(document))


def _opens_with_a_challenge(page: Page) -> bool:
    # A sign-up form may ask the same question, but further down and among links to its own site.
    if page.description or (page.size >= 300 and _links_to_more_than(page, 0)):
        return False
    opening = "\n".join((page.title, *page.first_lines(3)))[:400]
    return bool(sign("challenge_text").search(opening))


def is_placeholder(page: Page) -> bool:
    """Tell whether the page describes no company, as "Coming soon" or a server's default does.

    The model is still asked about such a page, but nothing counts against the company.
    """
    if sign("server_default").search(page.title) and not _links_to_more_than(page, 5):
        return True
    if page.size >= 1000 or _links_to_more_than(page, 2):
        return False
    opening = "\n".join((page.title, *page.first_lines(3)))[:500]
    return bool(sign("placeholder").search(opening) or sign("server_default").search(opening))


def _is_parked(document: Document, site: str) -> bool:
    page = document.page
    opening = "\n".join((page.title, *page.first_lines(8)))[:800]
    if any(name.removeprefix("www.") == site for name in _NAME_FOR_SALE.findall(opening.lower())):
        return True
    if _links_to_more_than(page, 3):
        return False
    by_script = page.size < 300 and sign("parking_script").search(document.html[:50_000])
    return bool(by_script or sign("parked_text").search(opening))


def _is_an_app(document: Document) -> bool:
    """Tell whether the page is an app's shell, which often loads a captcha for its forms."""
    return document.scripts.have_an_empty_mount_point and not document.page.body


def _links_to_more_than(page: Page, pages: int) -> bool:
    """Tell whether the page links to more than `pages` inner pages of its own site."""
    site = page.url.split("/")[2].removeprefix("www.")
    paths = set()
    for link in page.links:
        host, _, target = link.url.partition("://")[2].partition("/")
        path = target.partition("?")[0].strip("/")
        if path and is_within(host, site):
            paths.add(path)
            if len(paths) > pages:
                return True
    return False
