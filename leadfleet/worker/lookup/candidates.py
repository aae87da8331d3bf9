"""Reads a candidate's home page and a few others, and tells whether it is the company's site."""

from collections.abc import Iterator

from leadfleet.config.vocabulary import has_any, topics
from leadfleet.domains.names import site_at
from leadfleet.lists.columns.directories import is_named_for
from leadfleet.records.codes import Failure, Reason
from leadfleet.records.journal import Checked
from leadfleet.records.page import Page
from leadfleet.records.website import NameQuery, Source
from leadfleet.worker.fetch.scope import is_on
from leadfleet.worker.lookup.choice import match_of
from leadfleet.worker.page.detect.obstacles import is_placeholder, says_not_found
from leadfleet.worker.page.links import links_of
from leadfleet.worker.ports import Site

# The pages where a site says who and where it is. An imprint counts as a contact page.
_PAGES_BY_TOPIC = {"contact": 2, "about": 1, "locations": 1}
_NO_SITE = (Reason.PARKED, Reason.PRIVATE_ADDRESS)


def check(query: NameQuery, site: Site, source: Source) -> Checked | Failure:
    """Return what the site shows, or the failure if it gave no answer or may give a better one."""
    domain, home = site.domain, site.home()
    if isinstance(home, Failure):
        if home.moved_to:
            return Checked(domain=domain, leads_to=site_at(home.moved_to))
        return Checked(domain=domain) if home.is_gone or home.reason in _NO_SITE else home
    if is_placeholder(home) or says_not_found(home):
        return Checked(domain=domain)

    pages = [home]
    match = match_of(query, domain, source, pages)
    if not (match or is_named_for(domain, query.name)):
        return Checked(domain=domain)
    for url in _pages_about_itself(home, domain):
        if match and (match.is_certain or not query.can_be_confirmed):
            break
        if isinstance(page := site.page(url), Page):
            pages.append(page)
            match = match_of(query, domain, source, pages)
    return Checked(domain=domain, match=match)


def _pages_about_itself(home: Page, domain: str) -> Iterator[str]:
    links = [link for link in links_of(home) if is_on(link.url, domain) and not link.is_file]
    links.sort(key=lambda link: (len(link.path), len(link.words)))
    seen = set()
    for topic, most in _PAGES_BY_TOPIC.items():
        named = {
            link.key: link.url
            for link in links
            if link.path and link.key not in seen and has_any(link.words, topics()[topic].words)
        }
        for key in list(named)[:most]:
            seen.add(key)
            yield named[key]
