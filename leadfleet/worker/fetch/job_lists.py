"""Reads a job board's public list, and turns it into a page of titles and places."""

import hashlib
import math
from collections import defaultdict
from contextlib import suppress

from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from leadfleet.records.base import now
from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import Failure, Reason
from leadfleet.records.page import CELL_EDGE, Page, escape_marks
from leadfleet.worker.fetch import site_replies
from leadfleet.worker.fetch.job_formats import JobPosting, parse_jobs, with_offices
from leadfleet.worker.fetch.limiter import HostLimiter, HostTurn
from leadfleet.worker.fetch.robots import Robots
from leadfleet.worker.fetch.robots_files import RobotsFiles
from leadfleet.worker.fetch.scope import Url, web_url
from leadfleet.worker.fetch.transport import Response
from leadfleet.worker.page.detect.board_links import Board, board_at

GAP_S = 0.125  # between the whole fleet's requests to one vendor
_MAX_BYTES = 20_000_000  # Lever and Ashby send every description whole
_REST_AFTER_429_S = 5
_LONGEST_REST_S = 24 * 3600
_MAX_JOBS = 2000
_LONGEST_TITLE = 150
_LONGEST_PLACES = 1000
_TEAMTAILOR_PAGE_SIZE = 100
_MOST_TEAMTAILOR_PAGES = 5


def read_board(board: Board, limiter: HostLimiter) -> Page | Failure:
    """Read a board's list. The page is marked as cut if a later part of it could not be had."""
    client = _Client(board, limiter)
    jobs = client.jobs_at(board.list_url)
    if isinstance(jobs, Failure):
        return jobs
    is_whole = True
    if board.spec.tool == "Teamtailor":
        jobs, is_whole = _with_later_pages(jobs, board, client)
    elif board.spec.tool == "Greenhouse" and any(job.lacks_a_place for job in jobs):
        jobs, is_whole = _with_offices(jobs, board, client)
    return _as_page(board, jobs, client.hash.hexdigest(), is_whole=is_whole)


class _Client:
    """Makes the requests for one board, under the rate limit that all its vendor's boards share."""

    def __init__(self, board: Board, limiter: HostLimiter) -> None:
        self.hash = hashlib.sha256()  # of every body that was read
        self._vendor = board.spec
        self._limiter = limiter

    def jobs_at(self, address: str) -> list[JobPosting] | Failure:
        """Fetch and parse one list of jobs."""
        response = self.get(address)
        if isinstance(response, Failure):
            return response
        if response.status != 200:
            detail = f"{address} answered {response.status}."
            return Failure(reason=Reason.HTTP_ERROR, detail=detail)
        try:
            return parse_jobs(self._vendor.tool, response.body)
        except ValueError:
            return Failure(reason=Reason.HTTP_ERROR, detail=f"{address} gave no list of jobs.")

    def get(self, address: str) -> Response | Failure:
        """Return a 200 or a 404, after at most one redirect to a board of the same vendor."""
        url = web_url(address)
        assert url is not None
        response = self._request(url)
        if isinstance(response, Response) and (target := self._redirect_target(response, address)):
            url = target
            response = self._request(url)
        if isinstance(response, Failure):
            return response
        if response.status not in (200, 404):
            failure = site_replies.status_failure(response, url)
            return self._back_off(failure, _retry_after_s(response))
        self.hash.update(response.body)
        return response

    def _redirect_target(self, response: Response, address: str) -> Url | None:
        """Return where the response redirects to, if that is a board of the same vendor."""
        location = site_replies.redirect_of(response)
        target = web_url(location, address) if location else None
        if target is None:
            return None
        board = board_at(str(target))
        return target if board and board.spec.tool == self._vendor.tool else None

    def _request(self, url: Url) -> Response | Failure:
        limiter = self._limiter
        rules = self._robots_for(url)
        if isinstance(rules, Failure):
            return rules
        if not rules.allows(url):
            detail = f"robots.txt does not allow {url}"
            return Failure(reason=Reason.ROBOTS_DISALLOWED, detail=detail)
        if not self._wait_for_turn(max(GAP_S, rules.crawl_delay_s)):
            return self._wait_too_long()
        limiter.hosts.count_request(url.host)
        response, request = limiter.request(HostTurn(url, 0), _MAX_BYTES, text_only=False)
        limiter.journal.record(request)
        return response

    def _robots_for(self, url: Url) -> Robots | Failure:
        # Each company's subdomain has its own robots.txt, so those requests are rate-limited too.
        is_cached = self._limiter.hosts.robots(url.origin) is not None
        if not is_cached and not self._wait_for_turn(GAP_S):
            return self._wait_too_long()
        rules = RobotsFiles(url.host, self._limiter, {}).rules_for(url)
        if isinstance(rules, Failure):
            return self._back_off(rules, rules.retry_after_s)
        return rules

    def _wait_for_turn(self, gap_s: float) -> bool:
        """Wait until a request may start, or return False if that is too far off."""
        wait_s = self._limiter.hosts.board_turn(self._vendor.rate_limit, gap_s)
        if math.isinf(wait_s):
            return False
        self._limiter.sleep(wait_s)
        return True

    def _back_off(self, failure: Failure, rest_s: float) -> Failure:
        """Make the whole fleet rest. After a long rest, the failure is not worth a retry."""
        if not rest_s:
            return failure
        wait_s = self._limiter.hosts.board_turn(self._vendor.rate_limit, GAP_S, rest_s)
        return self._wait_too_long() if math.isinf(wait_s) else failure

    def _wait_too_long(self) -> Failure:
        detail = f"{self._vendor.tool} asks for a longer wait than a run is held open for."
        # As an HTTP error it would mean that the board has gone, and undo what was found there.
        return Failure(reason=Reason.DEADLINE, detail=detail)


def _retry_after_s(response: Response) -> float:
    """Return a refusal's Retry-After in seconds. A job board's may last for hours."""
    if response.status not in (429, 503):
        return 0
    with suppress(InvalidHeader, ValueError, OverflowError):
        header = response.headers.get("retry-after", "")
        if rest_s := Retry(retry_after_max=_LONGEST_REST_S).parse_retry_after(header):
            return rest_s
    return _REST_AFTER_429_S if response.status == 429 else 0


def _with_later_pages(
    first: list[JobPosting], board: Board, client: _Client
) -> tuple[list[JobPosting], bool]:
    """Return the jobs on all of a Teamtailor feed's pages, and whether its end was reached."""
    jobs = list(first)
    latest = first
    for _ in range(_MOST_TEAMTAILOR_PAGES - 1):
        if len(latest) < _TEAMTAILOR_PAGE_SIZE:
            break
        page = client.jobs_at(f"{board.list_url}?offset={len(jobs)}")
        if isinstance(page, Failure):
            break
        jobs += page
        latest = page
    return jobs, len(latest) < _TEAMTAILOR_PAGE_SIZE


def _with_offices(
    jobs: list[JobPosting], board: Board, client: _Client
) -> tuple[list[JobPosting], bool]:
    """Return Greenhouse's jobs with their offices, and whether those could be read."""
    response = client.get(f"{board.list_url.removesuffix('/jobs')}/offices")
    if isinstance(response, Failure):
        return jobs, False
    if response.status == 404:
        return jobs, True  # there are none
    try:
        return with_offices(jobs, response.body), True
    except ValueError:
        return jobs, False


def _as_page(board: Board, jobs: list[JobPosting], sha256: str, *, is_whole: bool) -> Page:
    places_by_title: defaultdict[str, list[str]] = defaultdict(list)
    for job in jobs:
        if title := tidy(job.title)[:_LONGEST_TITLE]:
            places_by_title[title] += map(tidy, job.places)
        else:
            is_whole = False  # a job with no title may be any job
    lines = []
    for title, places in places_by_title.items():
        where = "; ".join(dict.fromkeys(places))
        is_whole = is_whole and len(where) <= _LONGEST_PLACES
        cells = [title, where[:_LONGEST_PLACES]] if where else [title]
        lines.append(escape_marks(CELL_EDGE.join(cells)))
    return Page(
        url=board.url,
        fetched_at=now(),
        sha256=sha256,
        title=f"The company's open jobs, on {board.spec.tool}",
        body=tuple(lines[:_MAX_JOBS]) or ("No open jobs are listed.",),
        cut=not is_whole or len(lines) > _MAX_JOBS,
        loads=(),
    )
