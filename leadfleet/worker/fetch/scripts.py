"""Running a page's scripts, and judging whether they did their work."""

import re
from collections.abc import Mapping
from contextlib import closing

from leadfleet.records.codes import Failure, Reason
from leadfleet.records.page import Extent, Unread
from leadfleet.worker.fetch import site_replies
from leadfleet.worker.fetch.limiter import HostLimiter
from leadfleet.worker.fetch.scope import Url, web_url
from leadfleet.worker.fetch.script_requests import Cache, ScriptRequests
from leadfleet.worker.page.detect import missing_content, obstacles
from leadfleet.worker.page.html.extract import Document
from leadfleet.worker.page.style.css import StyleSheet
from leadfleet.worker.ports import Renderer

_CHOICE = re.compile(r"\?[a-z]+=[a-zA-Z_-]{2,5}$")  # such as a language, and too short for a token


class ScriptRunner:
    def __init__(self, domain: str, renderer: Renderer | None, limiter: HostLimiter) -> None:
        self._domain = domain
        self._renderer = renderer
        self._limiter = limiter
        self._cache = Cache()

    def run(
        self, before: Document, url: Url, sheets: Mapping[str, StyleSheet]
    ) -> Document | Failure | str:
        """The page once its scripts have run, with what they left missing; or where they lead."""
        if self._renderer is None:
            return before.lacking(*missing_content.left_by(before.scripts))
        with closing(ScriptRequests(url, before.html, self._limiter, self._cache)) as requests:
            rendered = self._renderer.render(str(url), requests.answer, requests.check)
        if requests.made:
            self._limiter.journal.record(*requests.made)
        requests.check()
        self._limiter.deadline.left_s -= rendered.seconds if rendered else 0
        if requests.navigation:
            return _onward(url, requests.navigation)
        if rendered is None or not rendered.html:
            return before.lacking(*missing_content.left_by(before.scripts))

        after = site_replies.read_rendered(rendered.html, url, before, sheets)
        if obstacle := obstacles.find(after, url.site):
            return obstacle
        ours = [why for source, why in requests.missed if source.within(self._domain) or not why]
        if obstacles.is_shell(after):
            return next((why for why in ours if why and why.retryable), after)
        if not after.page.body:  # a script that fails can empty the page
            after = before
        # A file that is missing is missing for visitors too.
        cut_short = not rendered.finished or any(not why or why.retryable for why in ours)
        missing = _still_missing(before, after, cut_short, bool(ours), bool(requests.missed))
        return after.lacking(*missing)


def _still_missing(
    before: Document, after: Document, cut_short: bool, lacks_own: bool, lacks_any: bool
) -> list[Unread]:
    """`lacks_own` is about the site's own files and data, and `lacks_any` about anyone's."""
    was, now = before.scripts, after.scripts
    went_wrong = cut_short or lacks_any
    if now.are_awaited or (now.needed and went_wrong):
        return missing_content.left_by(now)
    if after.page.body == before.page.body and was.are_the_page:
        return missing_content.left_by(was) if went_wrong or was.have_only_headings else []
    is_thin = sum(map(len, after.page.body)) < 2 * missing_content.THIN_CHARS
    if cut_short or (was.are_the_page and is_thin and went_wrong):
        extent = Extent.PAGE if is_thin and (cut_short or lacks_own) else Extent.PART
        return [Unread(extent, "what its scripts did not get to"), *missing_content.left_by(now)]
    return []


def _onward(url: Url, navigation: str) -> Failure | str:
    target = web_url(navigation)
    if (
        target
        and (target.origin, target.path) == (url.origin, url.path)
        and not _CHOICE.search(target.target)
    ):
        detail = f"{url} loads itself again by script, as a bot challenge does."
        return Failure(reason=Reason.BLOCKED, detail=detail, is_challenge=True)
    return navigation
