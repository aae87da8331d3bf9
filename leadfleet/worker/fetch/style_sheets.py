"""Chooses which of a site's style sheets to fetch, and caches them once they are parsed."""

from collections.abc import Callable, Sequence

from leadfleet.config import markup
from leadfleet.records.codes import Failure
from leadfleet.worker.fetch import site_replies
from leadfleet.worker.fetch.scope import Url, web_url
from leadfleet.worker.fetch.transport import Response
from leadfleet.worker.page.style.css import StyleSheet

MAX_BYTES = 1_500_000
MAX_FOR_A_PAGE = 3
MAX_FOR_A_VISIT = 5
_FRAMEWORK = markup.filtered_pattern("framework_sheet")


class StyleSheets:
    """Holds the style sheets of one visit, which show what text is hidden from visitors."""

    def __init__(self, domain: str, download: Callable[[Url], Response | Failure | None]) -> None:
        """`download` returns None for a request that is not worth its time."""
        self.parsed: dict[str, StyleSheet] = {}  # by the address that pages link to
        self._domain = domain
        self._download = download
        self._tried: set[str] = set()
        self._has_stopped = False

    def wanted(self, addresses: Sequence[str]) -> dict[str, Url]:
        """Choose which of a page's sheets are still to be fetched, the site's own first."""
        urls = {address: web_url(address) for address in addresses}
        own = {address: url for address, url in urls.items() if url and url.within(self._domain)}
        best = sorted(own, key=lambda address: bool(_FRAMEWORK.search(own[address].path)))
        new = [address for address in best[:MAX_FOR_A_PAGE] if address not in self._tried]
        left = 0 if self._has_stopped else MAX_FOR_A_VISIT - len(self._tried)
        return {address: own[address] for address in new[:left]}

    def fetch(self, wanted: dict[str, Url]) -> bool:
        """Fetch and parse the sheets, and tell whether any could be read."""
        for address, url in wanted.items():
            self._tried.add(address)
            reply = self._download(url)
            if isinstance(reply, Response) and reply.status != 200:
                reply = site_replies.status_failure(reply, url)
            if isinstance(reply, Response) and _is_a_whole_sheet(reply):
                self.parsed[address] = site_replies.read_sheet(reply)
            elif isinstance(reply, Failure) and reply.retryable:
                self._has_stopped = True  # a server in trouble is asked only for pages
                break
        return not self.parsed.keys().isdisjoint(wanted)


def _is_a_whole_sheet(response: Response) -> bool:
    """Refuse an error page, and a cut sheet, whose lost end may show what its start hides."""
    return not response.cut and not response.body.lstrip().startswith(b"<")
