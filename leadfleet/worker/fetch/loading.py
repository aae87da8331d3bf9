"""Loads one page, with its redirects, style sheets, scripts and frames.

Every request passes the same rules: scope, robots.txt and the host's rate limit. Where a private
function here returns a `str`, that is the address to which the page redirects.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from leadfleet.records.base import now
from leadfleet.records.codes import Failure, Reason
from leadfleet.records.journal import Ending, Moved, Request
from leadfleet.records.page import Extent, Page, Unread
from leadfleet.worker.fetch import site_replies, style_sheets
from leadfleet.worker.fetch.limiter import HostLimiter
from leadfleet.worker.fetch.robots_files import RobotsFiles
from leadfleet.worker.fetch.scope import Url, web_url
from leadfleet.worker.fetch.scripts import ScriptRunner
from leadfleet.worker.fetch.transport import Response
from leadfleet.worker.page.detect import board_links, missing_content, obstacles, technology
from leadfleet.worker.page.html.extract import Document
from leadfleet.worker.page.site_cache import SiteCache
from leadfleet.worker.ports import Journal, Renderer

_MAX_FRAMES = 4  # for one page
_PROBE_BYTES = 1000
_LONGEST_CRAWL_DELAY_FOR_SHEETS_S = 3


@dataclass
class _PageLoad:
    """Holds the state of loading one page, which its redirects and frames share."""

    start: Url
    home: Page | None  # None while it is the home page that is being loaded
    known: Mapping[Url, Page | Failure]
    scripted: set[Url] = field(default_factory=set)  # pages whose scripts led elsewhere
    frames_left: int = _MAX_FRAMES


class Loader:
    """Loads the pages and files of one domain, and records each request in the journal."""

    def __init__(self, domain: str, limiter: HostLimiter, renderer: Renderer | None) -> None:
        self._domain = domain
        self._limiter = limiter
        self._journal = limiter.journal
        self._redirects = _interrupted_redirects(limiter.journal)
        self._scripts = ScriptRunner(domain, renderer, limiter)
        self._sheets = style_sheets.StyleSheets(domain, self._download_sheet)
        self.cache = SiteCache(self._sheets.parsed)
        self.robots = RobotsFiles(domain, limiter, self._redirects)

    def home(self, url: Url, known: Mapping[Url, Page | Failure]) -> Page | Failure:
        """Load a candidate for the home page.

        `known` has the results of the other candidates, in case this one redirects to them.
        """
        return self._follow(url, _PageLoad(url, None, known))

    def page(self, url: Url, home: Page) -> Page | Failure:
        """Load an inner page, less the menus that it shares with the home page."""
        return self._follow(url, _PageLoad(url, home, {}))

    def file(self, url: Url, max_bytes: int) -> bytes | Failure:
        """Return up to `max_bytes` of a file, such as a sitemap."""
        response = self._download(url, max_bytes)
        if isinstance(response, Failure):
            return response
        if response.status != 200:
            return site_replies.status_failure(response, url)
        return response.body

    def _download(self, url: Url, max_bytes: int) -> Response | Failure:
        """Return the last reply for a file, after its redirects on the domain."""
        for _ in range(self._limiter.timing.max_redirects + 1):
            response, request = self._request(url, max_bytes, text_only=False)
            if request:
                self._journal.record(request)
            if not (request and request.redirect):
                break
            target = web_url(request.redirect, str(url))
            if target is None or not target.within(self._domain):
                break
            url = target
        return response

    def _download_sheet(self, url: Url) -> Response | Failure | None:
        """Fetch a style sheet, unless that would take time that pages need."""
        deadline = self._limiter.deadline
        if deadline.left_s < deadline.total_s * 2 / 3:
            return None
        rules = self.robots.rules_for(url)
        if isinstance(rules, Failure) or rules.crawl_delay_s > _LONGEST_CRAWL_DELAY_FOR_SHEETS_S:
            return None
        return self._download(url, style_sheets.MAX_BYTES)

    def status_of(self, url: Url, validator: str = "") -> int | None:
        """Return the HTTP status of `url`, or None if there is no response. Follow no redirect."""
        response, request = self._request(url, _PROBE_BYTES, validator=validator)
        if request:  # with no redirect, which the next attempt would take for a hop of a page
            self._journal.record(request.model_copy(update={"redirect": ""}))
        return response.status if isinstance(response, Response) else None

    def _follow(self, url: Url, load: _PageLoad, *, is_part: bool = False) -> Page | Failure:
        """Follow redirects to a page. `is_part` is for a frame, which is cached with its page."""
        max_redirects = self._limiter.timing.max_redirects
        for _ in range(max_redirects + 1):
            if url in load.known:
                return load.known[url]
            if url in load.scripted:
                detail = f"{url} leads away and back by script, as a bot challenge does."
                return Failure(reason=Reason.BLOCKED, detail=detail, is_challenge=True)
            result = self._redirects.pop(str(url), None) or self._hop(url, load, is_part)
            if not isinstance(result, str):
                return result
            target = web_url(result, str(url))
            if target is None or not target.within(self._domain):
                return site_replies.leaves_scope(url, result)
            url = target._replace(route=target.route or url.route)
        detail = f"{load.start} redirects more than {max_redirects} times."
        return Failure(reason=Reason.HTTP_ERROR, detail=detail)

    def _hop(self, url: Url, load: _PageLoad, is_part: bool) -> Page | Failure | str:
        """Request one URL, and return its page, its failure or where it redirects to."""
        outdated = None if is_part else self._outdated_copy(url, load)
        validator = outdated.validator if outdated else ""
        max_bytes = self._limiter.timing.max_page_bytes
        response, request = self._request(url, max_bytes, validator=validator)
        unrecorded = [request] if request else []

        result: Page | Failure | str
        if isinstance(response, Failure):
            result = response
        elif outdated and response.status == 304:
            result = outdated.model_copy(update={"fetched_at": now()})
        else:
            parsed = site_replies.read_page(response, url, self.cache)
            if isinstance(parsed, Document):
                if self._needs_more_requests(parsed, url, load):
                    self._journal.record(unrecorded.pop())  # to keep the journal in order
                document = self._with_style_sheets(parsed, response, url)
                result = self._complete(document, url, load, is_part)
                if isinstance(result, Page):
                    result = _mark_if_added_to(result, document.page)
            else:
                result = parsed
                if request and isinstance(parsed, str):
                    unrecorded = [request.model_copy(update={"redirect": parsed})]

        if isinstance(result, Page) and not is_part:
            return self._store(result, load, unrecorded)
        if unrecorded:
            self._journal.record(*unrecorded)
        return result

    def _needs_more_requests(self, document: Document, url: Url, load: _PageLoad) -> bool:
        if (
            self._sheets.wanted(document.linked_sheets)
            or document.frames
            or document.preferred_language_url
        ):
            return True
        return _needs_scripts(document, url, load.home)

    def _with_style_sheets(self, document: Document, response: Response, url: Url) -> Document:
        """Fetch the page's style sheets, and parse it again if there are new ones to apply."""
        wanted = self._sheets.wanted(document.linked_sheets)
        if not self._sheets.fetch(wanted):
            return document
        styled = site_replies.read_page(response, url, self.cache)
        return styled if isinstance(styled, Document) else document

    def _store(self, page: Page, load: _PageLoad, requests: list[Request]) -> Page:
        """Cache the page in the same write as its request, and return it as it was cached."""
        is_root = load.start.target + load.start.route == "/"
        if load.home and not is_root:
            page = page.without_menus_of(load.home)
        self._journal.record(*requests, pages={str(load.start): page})
        return page

    def _outdated_copy(self, url: Url, load: _PageLoad) -> Page | None:
        """Return an expired copy of the page that a conditional request could revalidate."""
        page = self._journal.outdated.get(str(load.start))
        if page and page.url == str(url) and page.validator and page.loads is not None:
            return page
        return None

    def _request(
        self, url: Url, max_bytes: int, *, text_only: bool = True, validator: str = ""
    ) -> tuple[Response | Failure, Request | None]:
        """Make one request, if robots.txt and the deadline allow it.

        The journal entry that is returned is not yet recorded, and is None if nothing was sent.
        """
        rules = self.robots.rules_for(url)
        if isinstance(rules, Failure):
            return rules, None
        if not rules.allows(url):
            detail = f"The site's robots.txt does not allow {url}"
            return Failure(reason=Reason.ROBOTS_DISALLOWED, detail=detail), None
        with self._limiter.take(url) as turn:
            if isinstance(turn, Failure):
                return turn, None
            response, request = self._limiter.request(
                turn, max_bytes, text_only=text_only, validator=validator
            )
            turn.honour(rules.crawl_delay_s, after_page=not request.redirect)
        return response, request

    def _complete(
        self, document: Document, url: Url, load: _PageLoad, is_part: bool
    ) -> Page | Failure | str:
        """Add what the page's scripts and frames show, and note what is still missing."""
        if _needs_scripts(document, url, load.home):
            rendered = self._scripts.run(document, url, self.cache)
            if isinstance(rendered, str):
                load.scripted.add(url)
            if not isinstance(rendered, Document):
                return rendered
            document = rendered
        elif document.scripts.render_the_content or _only_embeds_a_board(document, load.home):
            document = document.with_unread(
                *missing_content.unread_without_scripts(document.scripts)
            )

        is_home = load.home is None and not is_part
        other = web_url(document.preferred_language_url) if is_home else None
        if other and other.within(self._domain):
            page = self._follow(other, load, is_part=True)
            if isinstance(page, Page) or page.retryable:
                return page
        if obstacles.is_shell(document):
            if load.home and _embeds_a_tool(document.page, self._domain):
                return document.page.with_unread(
                    Unread(Extent.PAGE, "content that comes by script")
                )
            detail = f"{url} has no text without scripts."
            return Failure(reason=Reason.NEEDS_JAVASCRIPT, detail=detail)
        return self._with_frames(document, load)

    def _with_frames(self, document: Document, load: _PageLoad) -> Page | Failure | str:
        """Add the text of frames on the domain, and note the other frames as unread."""
        page = document.page.with_unread(*obstacles.blocked_parts(document))
        external_url = ""
        for frame in dict.fromkeys(document.frames):
            source = web_url(frame.url)
            framed = None
            if not (source and source.within(self._domain)):
                external_url = external_url or frame.url
            elif load.frames_left > 0:
                load.frames_left -= 1
                framed = self._follow(source, load, is_part=True)
            if isinstance(framed, Page) and not obstacles.says_not_found(framed):
                page = page.with_frame(framed)
            elif isinstance(framed, Failure) and framed.retryable and not document.page.body:
                return framed
            else:
                page = page.with_unread(*missing_content.unread_in_frame(frame, document.page))
        # A frameset around another site is a registrar's way of forwarding a domain.
        if external_url and document.is_frameset and not page.body:
            return external_url
        return page


def _mark_if_added_to(page: Page, from_html: Page) -> Page:
    """Mark a page that scripts or frames changed. Its validator goes, as it covers only HTML."""
    if page.body == from_html.body and page.unread == from_html.unread:
        return page
    return page.model_copy(update={"validator": "", "has_added_content": True})


def _needs_scripts(document: Document, url: Url, home: Page | None) -> bool:
    scripts = document.scripts
    if document.is_a_choice_of_language and document.preferred_language_url:
        return False
    if home is None:
        return scripts.needed or scripts.write_the_menus
    if _only_embeds_a_board(document, home):
        return False
    # An app may answer every address with its home page, and leave the rest to its router.
    is_routed = bool(url.route) or (home.url != str(url) and home.sha256 == document.page.sha256)
    return scripts.needed or (is_routed and scripts.present)


def _embeds_a_tool(page: Page, domain: str) -> bool:
    """Tell whether the page embeds a tool, as for booking or jobs, that may be all its content."""
    tools = (tool for loaded in page.loads or () for tool in technology.tools_in(loaded, domain))
    return any(tool.look_at for tool in tools)


def _only_embeds_a_board(document: Document, home: Page | None) -> bool:
    """Tell whether an inner page is just a job board, whose list is read from the board itself."""
    return bool(home and document.scripts.needed and board_links.embedded_in(document.page))


def _interrupted_redirects(journal: Journal) -> dict[str, str]:
    """Return the redirects that an interrupted attempt saw, since the last failure or move."""
    redirects: dict[str, str] = {}
    for event in journal.events:
        if isinstance(event, Request) and event.redirect and not event.by_script:
            redirects[event.url] = event.redirect
        elif isinstance(event, Moved) or (
            isinstance(event, Ending) and event.result != "handed_back"
        ):
            redirects.clear()
    return redirects
