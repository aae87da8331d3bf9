"""Fetches each origin's robots.txt, and caches it for the whole fleet."""

from collections.abc import MutableMapping

from leadfleet.records.codes import Failure, Reason
from leadfleet.worker.fetch import robots, site_replies
from leadfleet.worker.fetch.limiter import HostLimiter
from leadfleet.worker.fetch.robots import Robots
from leadfleet.worker.fetch.scope import Url, web_url
from leadfleet.worker.fetch.transport import Response
from leadfleet.worker.page.detect import obstacles

_PATH = "/robots.txt"


class RobotsFiles:
    """Gives one attempt the robots.txt rules of each origin that it visits."""

    def __init__(
        self, domain: str, limiter: HostLimiter, redirects: MutableMapping[str, str]
    ) -> None:
        """`redirects` maps URLs to the targets that an interrupted attempt has already seen."""
        self._domain = domain
        self._limiter = limiter
        self._redirects = redirects
        self._by_origin: dict[str, Robots] = {}

    def rules_for(self, page: Url) -> Robots | Failure:
        """Return the rules of the page's origin, or why its robots.txt could not be read."""
        if page.origin not in self._by_origin:
            url = Url(page.scheme, page.host, _PATH)
            text = self._text(url, self._limiter.timing.max_redirects)
            if isinstance(text, Failure):
                return text
            self._by_origin[page.origin] = Robots(text)
        return self._by_origin[page.origin]

    def _text(self, url: Url, redirects_left: int) -> str | Failure:
        """Return the text that `url` leads to, which is empty if the file is missing."""
        limiter = self._limiter
        hosts = limiter.hosts
        cache_key = str(url).removesuffix(_PATH)
        if (cached := hosts.robots(cache_key)) is not None:
            return cached
        location = self._redirects.pop(str(url), None)
        if location is None:
            with limiter.take(url) as turn:
                if isinstance(turn, Failure):
                    return turn
                # Another worker may have fetched it while this one waited.
                if (cached := hosts.robots(cache_key)) is not None:
                    return cached
                response, request = limiter.request(turn, robots.MAX_BYTES, text_only=False)
                result = _rules_in(response, url)
                if isinstance(result, str) and not request.redirect:
                    turn.honour(Robots(result).crawl_delay_s, after_page=False)
                    hosts.cache_robots(cache_key, result)
            limiter.journal.record(request)
            if not request.redirect:
                return result
            location = request.redirect

        target = web_url(location, str(url))
        if target and redirects_left > 0 and self._may_be_the_file(target):
            result = self._text(target, redirects_left - 1)
        else:
            result = ""
        if isinstance(result, str):
            hosts.cache_robots(cache_key, result)
        return result

    def _may_be_the_file(self, target: Url) -> bool:
        """Tell whether a redirect may lead to a robots.txt.

        A domain that was sold sends every path to its buyer's home page, which has no rules.
        """
        if target.within(self._domain):
            return True
        return target.path != "/" and obstacles.redirect_failure_reason(target.site) is None


def _rules_in(response: Response | Failure, url: Url) -> str | Failure:
    if isinstance(response, Failure):
        return response
    if response.status == 429 or 500 <= response.status < 600:
        return site_replies.read_error(response, url, Reason.ROBOTS_UNAVAILABLE)
    return robots.robots_text(response.body) if 200 <= response.status < 300 else ""
