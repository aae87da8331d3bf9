"""Parses robots.txt as RFC 9309 specifies."""

import math

from protego import Protego

from leadfleet.worker.fetch.scope import Url

PRODUCT = "leadfleet"
MAX_BYTES = 512 * 1024
_LONGEST_DELAY_S = 24 * 3600


def robots_text(body: bytes) -> str:
    """Decode the body of a robots.txt."""
    # With a byte-order mark left in, Protego would miss the first group and allow everything.
    return body.decode("utf-8-sig", errors="ignore")


class Robots:
    """Holds the rules that one robots.txt has for our user agent."""

    def __init__(self, text: str, product: str = PRODUCT) -> None:
        self._rules = Protego.parse(text)
        self._product = product

    def allows(self, url: Url | str) -> bool:
        return self._rules.can_fetch(str(url), self._product)

    @property
    def sitemaps(self) -> list[str]:
        return list(self._rules.sitemaps)

    @property
    def crawl_delay_s(self) -> float:
        """Return the Crawl-delay, limited to a day, or 0 if there is no valid one."""
        delay = self._rules.crawl_delay(self._product) or 0
        return 0 if math.isnan(delay) else min(max(delay, 0), _LONGEST_DELAY_S)
