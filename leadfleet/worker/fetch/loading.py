"""Loading one page: its redirects, scripts and frames. Every hop passes every rule here."""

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
from leadfleet.worker.ports import Journal, Renderer

_MOST_FRAMES = 4  # for one page
_PROBE_BYTES = 1000
_LONGEST_CRAWL_DELAY_FOR_SHEETS_S = 3


@dataclass
class _Load:
    start: Url
    home: Page | None  # None while it is the home page that is being loaded
    known: Mapping[Url, Page | Failure]
    scripted: set[Url] = field(default_factory=set)  # pages whose scripts led elsewhere
    frames_left: int = _MOST_FRAMES


class Loader:
    def __init__(self, domain: str, limiter: HostLimiter, renderer: Renderer | None) -> None:
        self._domain = domain
        self._limiter = limiter
        self._journal = limiter.journal
        self._redirects = _interrupted_redirects(limiter.journal)
        self._scripts = ScriptRunner(domain, renderer, limiter)
        self._sheets = style_sheets.StyleSheets(domain, self._download_sheet)
        self.robots = RobotsFiles(domain, limiter, self._redirects)

    def home(self, url: Url, known: Mapping[Url, Page | Failure]) -> Page | Failure:
        """`known` is how other addresses for it have ended, should this one lead to them."""
        return self._follow(url, _Load(url, None, known))

    def page(self, url: Url, home: Page) -> Page | Failure:
        return self._follow(url, _Load(url, home, {}))

    def file(self, url: Url, max_bytes: int) -> bytes | Failure:
        response = self._download(url, max_bytes)
        if isinstance(response, Failure):
            return response
        return (
            response.body if response.status == 200 else site_replies.status_failure(response, url)
        )

    def _download(self, url: Url, max_bytes: int) -> Response | Failure:
        """Return the last reply for a file, after its redirects on the domain."""
        for _ in range(self._limiter.timing.max_redirects + 1):
            response, request = self._request(url, max_bytes, text_only=False)
            if request:
                self._journal.record(request)
            target = request and request.redirect and web_url(request.redirect, str(url))
            if not (target and target.within(self._domain)):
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
        """Only that is read of the reply."""
        response, request = self._request(url, _PROBE_BYTES, validator=validator)
        if request:  # with no redirect, which the next attempt would take for a hop of a page
            self._journal.record(request.model_copy(update={"redirect": ""}))
        return response.status if isinstance(response, Response) else None

    def _follow(self, url: Url, load: _Load, *, is_part: bool = False) -> Page | Failure:
        """`is_part` is for a frame and the like, which is stored with the page that has it."""
        most = self._limiter.timing.max_redirects
        for _ in range(most + 1):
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
        detail = f"{load.start} redirects more than {most} times."
        return Failure(reason=Reason.HTTP_ERROR, detail=detail)

    def _hop(self, url: Url, load: _Load, is_part: bool) -> Page | Failure | str:
        held = None if is_part else self._held(url, load)
        validator = held.validator if held else ""
        response, request = self._request(
            url, self._limiter.timing.max_page_bytes, validator=validator
        )
        read: Document | Page | Failure | str
        if isinstance(response, Failure):
            read = response
        elif held and response.status == 304:
            read = held.model_copy(update={"fetched_at": now()})
        else:
            read = site_replies.read_page(response, url, self._sheets.parsed)
        if request and isinstance(read, str):
            request = request.model_copy(update={"redirect": read})
        unrecorded = [request] if request else []
        if not isinstance(read, Document):
            result: Page | Failure | str = read
        else:
            sheets = self._sheets.wanted(read.linked_sheets)
            if sheets or read.frames or read.other_version or _needs_scripts(read, url, load.home):
                self._journal.record(unrecorded.pop())  # before the requests that follow from it
            if isinstance(response, Response) and self._sheets.fetch(sheets):
                styled = site_replies.read_page(response, url, self._sheets.parsed)
                read = styled if isinstance(styled, Document) else read
            result = self._complete(read, url, load, is_part)
            if isinstance(result, Page) and (result.body, result.unread) != (
                read.page.body,
                read.page.unread,
            ):
                result = result.model_copy(
                    update={"validator": ""}
                )  # it vouches for the HTML alone

        pages = None
        if isinstance(result, Page) and not is_part:
            if load.home and load.start.target + load.start.route != "/":
                result = result.without_menus_of(load.home)
            pages = {str(load.start): result}
        if unrecorded or pages:
            self._journal.record(*unrecorded, pages=pages)
        return result

    def _held(self, url: Url, load: _Load) -> Page | None:
        """An old copy, which will do if the site says that it is still right."""
        page = self._journal.outdated.get(str(load.start))
        is_this = page and page.url == str(url) and page.validator and page.loads is not None
        return page if is_this else None

    def _request(
        self, url: Url, max_bytes: int, *, text_only: bool = True, validator: str = ""
    ) -> tuple[Response | Failure, Request | None]:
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
        self, document: Document, url: Url, load: _Load, is_part: bool
    ) -> Page | Failure | str:
        """Add what the page's scripts and frames show, and note what is still missing."""
        if _needs_scripts(document, url, load.home):
            ran = self._scripts.run(document, url, self._sheets.parsed)
            if isinstance(ran, str):
                load.scripted.add(url)
            if not isinstance(ran, Document):
                return ran
            document = ran
        elif document.scripts.are_the_page or _only_embeds_a_board(document, load.home):
            document = document.lacking(*missing_content.left_by(document.scripts))

        other = None if load.home or is_part else web_url(document.other_version)
        if other and other.within(self._domain):
            page = self._follow(other, load, is_part=True)
            if isinstance(page, Page) or page.retryable:
                return page
        if obstacles.is_shell(document):
            if load.home and _embeds_a_tool(document.page, self._domain):
                return document.page.lacking(Unread(Extent.PAGE, "content that comes by script"))
            detail = f"{url} has no text without scripts."
            return Failure(reason=Reason.NEEDS_JAVASCRIPT, detail=detail)
        return self._with_frames(document, load)

    def _with_frames(self, document: Document, load: _Load) -> Page | Failure | str:
        page = document.page.lacking(*obstacles.in_the_way(document))
        elsewhere = ""
        for frame in dict.fromkeys(document.frames):
            source, framed = web_url(frame.url), None
            if not (source and source.within(self._domain)):
                elsewhere = elsewhere or frame.url
            elif load.frames_left > 0:
                load.frames_left -= 1
                framed = self._follow(source, load, is_part=True)
            if isinstance(framed, Page) and not obstacles.says_not_found(framed):
                page = page.with_frame(framed)
            elif isinstance(framed, Failure) and framed.retryable and not document.page.body:
                return framed
            else:
                page = page.lacking(*missing_content.in_frame(frame, document.page))
        # A frameset around another site is a registrar's way of forwarding a domain.
        return elsewhere if elsewhere and document.is_frameset and not page.body else page


def _needs_scripts(document: Document, url: Url, home: Page | None) -> bool:
    scripts = document.scripts
    if document.is_a_choice_of_language and document.other_version:
        return False
    if home is None:
        return scripts.needed or scripts.write_the_menus
    if _only_embeds_a_board(document, home):
        return False
    # An app may answer every address with its home page, and leave the rest to its router.
    is_routed = bool(url.route) or (home.url != str(url) and home.sha256 == document.page.sha256)
    return scripts.needed or (is_routed and scripts.present)


def _embeds_a_tool(page: Page, domain: str) -> bool:
    """A page for booking or for jobs may hold nothing else, and is then evidence of that much."""
    return any(tool.look_at for x in page.loads or () for tool in technology.tools_in(x, domain))


def _only_embeds_a_board(document: Document, home: Page | None) -> bool:
    """Its list is read from the board itself, under that host's limit."""
    return bool(home and document.scripts.needed and board_links.embedded_in(document.page))


def _interrupted_redirects(journal: Journal) -> dict[str, str]:
    """Hops already made by an attempt that was cut short. A failure or a move ends them."""
    redirects: dict[str, str] = {}
    for event in journal.events:
        if isinstance(event, Request) and event.redirect and not event.by_script:
            redirects[event.url] = event.redirect
        elif isinstance(event, Moved) or (
            isinstance(event, Ending) and event.result != "handed_back"
        ):
            redirects.clear()
    return redirects
