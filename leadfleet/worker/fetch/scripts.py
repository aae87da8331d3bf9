"""Runs a page's scripts, and works out what content is still missing afterwards."""

import re
from contextlib import closing

from leadfleet.records.codes import Failure, Reason
from leadfleet.records.page import Extent, Unread
from leadfleet.worker.fetch import site_replies
from leadfleet.worker.fetch.limiter import HostLimiter
from leadfleet.worker.fetch.scope import Url, web_url
from leadfleet.worker.fetch.script_requests import ScriptCache, ScriptRequests
from leadfleet.worker.page.detect import missing_content, obstacles
from leadfleet.worker.page.html.extract import Document
from leadfleet.worker.page.site_cache import SiteCache
from leadfleet.worker.ports import Renderer

_SHORT_QUERY = re.compile(
    r"\?[a-z]+=[a-zA-Z_-]{2,5}$"
)  # such as a language, and too short for a token


class ScriptRunner:
    """Renders the pages of one visit that need JavaScript."""

    def __init__(self, domain: str, renderer: Renderer | None, limiter: HostLimiter) -> None:
        self._domain = domain
        self._renderer = renderer
        self._limiter = limiter
        self._cache = ScriptCache()

    def run(self, before: Document, url: Url, cache: SiteCache) -> Document | Failure | str:
        """Return the page once its scripts have run, a failure, or the address they navigate to.

        The page notes what is still missing. With no renderer, that is all that scripts would add.
        """
        if self._renderer is None:
            return before.with_unread(*missing_content.unread_without_scripts(before.scripts))
        with closing(ScriptRequests(url, before.html, self._limiter, self._cache)) as requests:
            rendered = self._renderer.render(str(url), requests.answer, requests.check)
        if requests.made:
            self._limiter.journal.record(*requests.made)
        requests.check()
        if rendered:
            self._limiter.deadline.left_s -= rendered.seconds
        if requests.navigation:
            return _check_navigation(url, requests.navigation)
        if rendered is None or not rendered.html:
            return before.with_unread(*missing_content.unread_without_scripts(before.scripts))

        after = site_replies.read_rendered(rendered.html, url, before, cache)
        if obstacle := obstacles.find(after, url.site):
            return obstacle
        # A miss with no failure is a request that we refused.
        own_misses = [
            failure
            for source, failure in requests.missed
            if failure is None or source.within(self._domain)
        ]
        retryable = [failure for failure in own_misses if failure and failure.retryable]
        if obstacles.is_shell(after):
            return retryable[0] if retryable else after
        if not after.page.body:  # a script that fails can empty the page
            after = before
        # A file that is missing is missing for visitors too.
        cut_short = not rendered.finished or None in own_misses or bool(retryable)
        missing = _still_missing(
            before,
            after,
            cut_short=cut_short,
            lacks_own=bool(own_misses),
            lacks_any=bool(requests.missed),
        )
        return after.with_unread(*missing)


def _still_missing(
    before: Document, after: Document, *, cut_short: bool, lacks_own: bool, lacks_any: bool
) -> list[Unread]:
    """Return the parts of a page that its scripts did not fill in.

    `lacks_own` says that a request for the site's own files or data failed, and `lacks_any` that
    any request did.
    """
    was = before.scripts
    now = after.scripts
    went_wrong = cut_short or lacks_any
    if now.are_awaited or (now.needed and went_wrong):
        return missing_content.unread_without_scripts(now)
    if after.page.body == before.page.body and was.render_the_content:
        return (
            missing_content.unread_without_scripts(was)
            if went_wrong or was.have_only_headings
            else []
        )
    is_thin = sum(map(len, after.page.body)) < 2 * missing_content.THIN_CHARS
    if cut_short or (was.render_the_content and is_thin and went_wrong):
        extent = Extent.PAGE if is_thin and (cut_short or lacks_own) else Extent.PART
        return [
            Unread(extent, "what its scripts did not get to"),
            *missing_content.unread_without_scripts(now),
        ]
    return []


def _check_navigation(url: Url, navigation: str) -> Failure | str:
    """Return the address that a script navigates to, or a failure if it reloads the page."""
    target = web_url(navigation)
    if target is None:
        return navigation
    is_same_page = target.origin == url.origin and target.path == url.path
    if is_same_page and not _SHORT_QUERY.search(target.target):
        detail = f"{url} loads itself again by script, as a bot challenge does."
        return Failure(reason=Reason.BLOCKED, detail=detail, is_challenge=True)
    return navigation
