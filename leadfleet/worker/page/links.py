"""Which of a page's links are worth following."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from leadfleet.records.page import Link, Page
from leadfleet.worker.fetch.scope import web_url
from leadfleet.worker.page.interests import Interest, searchable

_READING = re.compile(r" (blog|news|articles?|posts?|press|events?|webinars?|tags?|podcasts?) ")
_NOT_THE_OFFER = re.compile(r" (newsletter|e ?mails?|updates|alerts|webinars?) ")
_FILE = re.compile(
    r"\.(pdf|zip|docx?|xlsx?|pptx?|png|jpe?g|gif|svg|webp|mp[34]|dmg|exe|xml)$", re.IGNORECASE
)
_GOOD_ENOUGH = 1.5


class _Candidate(NamedTuple):
    link: Link
    label: str
    address: str
    penalty: float
    on_domain: bool


class Links:
    """A page's links, scored for each criterion."""

    def __init__(self, page: Page, domain: str) -> None:
        self._domain = domain
        here = _identity(page.url)
        others = (link for link in page.links if _identity(link.url) != here)
        self._candidates = [self._candidate(link) for link in others]
        self._scored: dict[str, list[tuple[float, _Candidate]]] = {}

    def best(self, interest: Interest) -> Link | None:
        """Where the criterion's hints lead. It is off the domain only if nothing on it will do."""
        for on_domain, enough in ((True, _GOOD_ENOUGH), (False, 2 * _GOOD_ENOUGH)):
            for score, candidate in self._scores(interest):
                wanted = score >= enough and candidate.on_domain is on_domain
                if wanted and (url := web_url(candidate.link.url)):
                    return candidate.link._replace(url=str(url))
        return None

    def ranked(self, interests: Sequence[Interest], skip: Collection[str], most: int) -> list[Link]:
        """The best two for each criterion, then the site's own main pages."""
        hinted = [(s, c) for interest in interests for s, c in self._scores(interest)[:2] if s > 0]
        hinted.sort(key=lambda scored: -scored[0])
        plain = (c for c in self._candidates if c.on_domain and c.link.label and c.penalty < 0.5)
        chosen: dict[str, Link] = {}
        for candidate in (*(c for _, c in hinted), *plain):
            if candidate.link.url not in skip and len(candidate.link.url) <= 150:
                chosen.setdefault(_identity(candidate.link.url), candidate.link)
        return list(chosen.values())[:most]

    def _scores(self, interest: Interest) -> list[tuple[float, _Candidate]]:
        if interest.criterion.id not in self._scored:
            everything = "".join(c.label + c.address for c in self._candidates)
            worth = dict.fromkeys(interest.near_hints if interest.hints else interest.weights, 1)
            worth |= dict.fromkeys(interest.hints, 3)
            present = [(term, points) for term, points in worth.items() if term in everything]
            scored = []
            for candidate in self._candidates:
                label = max((p for term, p in present if term in candidate.label), default=0)
                address = max((p for term, p in present if term in candidate.address), default=0)
                if label or address:
                    scored.append((label + address - candidate.penalty, candidate))
            self._scored[interest.criterion.id] = sorted(scored, key=lambda pair: -pair[0])
        return self._scored[interest.criterion.id]

    def _candidate(self, link: Link) -> _Candidate:
        url = urlsplit(link.url)
        host = url.hostname or ""
        on_domain = f".{host}".endswith(f".{self._domain}")
        subdomain = host.removesuffix(self._domain) if on_domain else ""
        label, address = searchable(link.label), searchable(f"{subdomain} {unquote(url.path)}")
        penalty = (
            0.25 * max(address.count(" ") - 3, 0)
            + 0.3 * max(label.count(" ") - 5, 0)
            + 0.1 * bool(url.query)
            + 3.5 * bool(_READING.search(address))
            + 6.0 * bool(_NOT_THE_OFFER.search(label) or " newsletter " in address)
            + 9.0 * bool(_FILE.search(url.path))
        )
        return _Candidate(link, label, address, penalty, on_domain)


def _identity(url: str) -> str:
    return url.partition("://")[2].removeprefix("www.").rstrip("/")
