"""Getting each origin's robots.txt, once for the whole fleet."""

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
    def __init__(
        self, domain: str, limiter: HostLimiter, redirects: MutableMapping[str, str]
    ) -> None:
        """`redirects` are those that an earlier attempt has seen."""
        self._domain = domain
        self._limiter = limiter
        self._redirects = redirects
        self._by_origin: dict[str, Robots] = {}

    def rules_for(self, page: Url) -> Robots | Failure:
        if page.origin not in self._by_origin:
            text = self._text(
                Url(page.scheme, page.host, _PATH), self._limiter.timing.max_redirects
            )
            if isinstance(text, Failure):
                return text
            self._by_origin[page.origin] = Robots(text)
        return self._by_origin[page.origin]

    def _text(self, url: Url, redirects_left: int) -> str | Failure:
        """The rules that `url` leads to. A file that is missing has none."""
        limiter, hosts, name = self._limiter, self._limiter.hosts, str(url).removesuffix(_PATH)
        if (known := hosts.robots(name)) is not None:
            return known
        if (reference := self._redirects.pop(str(url), None)) is None:
            with limiter.take(url) as turn:
                if isinstance(turn, Failure):
                    return turn
                # Another worker may have fetched it while this one waited.
                if (known := hosts.robots(name)) is not None:
                    return known
                response, request = limiter.request(turn, robots.MAX_BYTES, text_only=False)
                result = _rules_in(response, url)
                if isinstance(result, str) and not request.redirect:
                    turn.honour(Robots(result).crawl_delay_s, after_page=False)
                    hosts.keep_robots(name, result)
            limiter.journal.record(request)
            if not (reference := request.redirect):
                return result

        target = web_url(reference, str(url))
        follows = target is not None and redirects_left > 0 and self._may_be_the_file(target)
        result = self._text(target, redirects_left - 1) if target and follows else ""
        if isinstance(result, str):
            hosts.keep_robots(name, result)
        return result

    def _may_be_the_file(self, target: Url) -> bool:
        """A domain that was sold sends every path to its buyer's home page, which has no rules."""
        if target.within(self._domain):
            return True
        return target.path != "/" and obstacles.at_destination(target.site) is None


def _rules_in(response: Response | Failure, url: Url) -> str | Failure:
    if isinstance(response, Failure):
        return response
    if response.status == 429 or 500 <= response.status < 600:
        return site_replies.read_error(response, url, Reason.ROBOTS_UNAVAILABLE)
    return robots.robots_text(response.body) if 200 <= response.status < 300 else ""
