"""Reading a job board's public list, as a page of titles and places."""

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
_MOST_JOBS = 2000
_LONGEST_TITLE, _LONGEST_PLACES = 150, 1000
_TEAMTAILOR_PAGE_SIZE, _MOST_TEAMTAILOR_PAGES = 100, 5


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
        if isinstance(response := self.get(address), Failure):
            return response
        try:
            if response.status == 200:
                return parse_jobs(self._vendor.tool, response.body)
        except ValueError:
            return Failure(reason=Reason.HTTP_ERROR, detail=f"{address} gave no list of jobs.")
        return Failure(reason=Reason.HTTP_ERROR, detail=f"{address} answered {response.status}.")

    def get(self, address: str) -> Response | Failure:
        """Return a 200 or a 404, after at most one redirect to a board of the same vendor."""
        url = web_url(address)
        assert url is not None
        response = self._request(url)
        location = isinstance(response, Response) and site_replies.redirect_of(response)
        target = web_url(location, address) if location else None
        if target and (moved := board_at(str(target))) and moved.spec.tool == self._vendor.tool:
            url, response = target, self._request(target)
        if isinstance(response, Failure):
            return response
        if response.status not in (200, 404):
            return self._rest_after(
                site_replies.status_failure(response, url), _rest_asked_s(response)
            )
        self.hash.update(response.body)
        return response

    def _request(self, url: Url) -> Response | Failure:
        limiter = self._limiter
        if isinstance(rules := self._robots_for(url), Failure):
            return rules
        if not rules.allows(url):
            detail = f"robots.txt does not allow {url}"
            return Failure(reason=Reason.ROBOTS_DISALLOWED, detail=detail)
        if not self._wait_for_turn(max(GAP_S, rules.crawl_delay_s)):
            return self._closed()
        limiter.hosts.count_request(url.host)
        response, request = limiter.request(HostTurn(url, 0), _MAX_BYTES, text_only=False)
        limiter.journal.record(request)
        return response

    def _robots_for(self, url: Url) -> Robots | Failure:
        # Where each company has a subdomain, robots.txt is half of what the vendor is asked for.
        is_cached = self._limiter.hosts.robots(url.origin) is not None
        if not is_cached and not self._wait_for_turn(GAP_S):
            return self._closed()
        rules = RobotsFiles(url.host, self._limiter, {}).rules_for(url)
        if isinstance(rules, Failure):
            return self._rest_after(rules, rules.retry_after_s)
        return rules

    def _wait_for_turn(self, gap_s: float) -> bool:
        """Wait until a request may start, or return False if that is too far off."""
        wait_s = self._limiter.hosts.board_turn(self._vendor.rate_limit, gap_s)
        if math.isinf(wait_s):
            return False
        self._limiter.sleep(wait_s)
        return True

    def _rest_after(self, failure: Failure, rest_s: float) -> Failure:
        """Make the whole fleet rest. After a long rest, the failure is not worth a retry."""
        if not rest_s:
            return failure
        wait_s = self._limiter.hosts.board_turn(self._vendor.rate_limit, GAP_S, rest_s)
        return self._closed() if math.isinf(wait_s) else failure

    def _closed(self) -> Failure:
        detail = f"{self._vendor.tool} asks for a longer wait than a run is held open for."
        # As an HTTP error it would mean that the board has gone, and undo what was found there.
        return Failure(reason=Reason.DEADLINE, detail=detail)


def _rest_asked_s(response: Response) -> float:
    """Return the rest that a refusal asks for. Unlike a site's, it is honoured for hours."""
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
    jobs, latest = list(first), first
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
    lines = []
    for title, places in places_by_title.items():
        where = "; ".join(dict.fromkeys(places))
        is_whole = is_whole and len(where) <= _LONGEST_PLACES
        lines.append(escape_marks(CELL_EDGE.join(filter(None, (title, where[:_LONGEST_PLACES])))))
    return Page(
        url=board.url,
        fetched_at=now(),
        sha256=sha256,
        title=f"The company's open jobs, on {board.spec.tool}",
        body=tuple(lines[:_MOST_JOBS]) or ("No open jobs are listed.",),
        cut=not is_whole or len(lines) > _MOST_JOBS,
        loads=(),
    )
