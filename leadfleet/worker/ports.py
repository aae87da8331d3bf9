"""Defines the interfaces through which the agent and the fetcher use the rest of the worker."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol

from leadfleet.records.codes import Failure
from leadfleet.records.finding import Visit
from leadfleet.records.journal import Event
from leadfleet.records.note import Reading, Source
from leadfleet.records.page import Page
from leadfleet.records.snapshot import LineHashes


class Journal(Protocol):
    """Stores the events and cached pages of one domain."""

    @property
    def pages(self) -> dict[str, Page]:
        """Return the domain's usable pages, by the URL that was asked for."""

    @property
    def outdated(self) -> dict[str, Page]:
        """Return the expired pages, which may be used if the site says that they are unchanged."""

    @property
    def events(self) -> list[Event]: ...

    def lines_read_in(self, visit: Visit) -> Mapping[Source, LineHashes]:
        """Return the hashes of the lines of each page that an earlier visit read."""

    def record(self, *events: Event, pages: Mapping[str, Page] | None = None) -> None:
        """Append the events and cache the pages, in one write."""


class HostRegistry(Protocol):
    """Holds the fleet's shared rate limits and robots.txt cache, by host."""

    def take_turn(self, host: str, hold_s: float) -> float:
        """Lock the host for up to `hold_s` and return 0, or return the seconds to wait first."""

    def end_turn(self, host: str, rest_s: float) -> None:
        """Release the host, to be free again after `rest_s`."""

    def count_request(self, host: str) -> None:
        """Count a request that is part of loading a page, and so takes no turn of its own."""

    def board_turn(self, host: str, gap_s: float, rest_s: float = 0) -> float:
        """Return the seconds until a request to a job board may start, or raise to put it off."""

    def robots(self, origin: str) -> str | None:
        """Return the origin's cached robots.txt, or None if it is not cached."""

    def cache_robots(self, origin: str, text: str) -> None:
        """Cache the origin's robots.txt."""


class Site(Protocol):
    """Represents one company's website, as the agent reads it."""

    domain: str

    def home(self) -> Page | Failure: ...

    def page(self, url: str) -> Page | Failure:
        """Return a page of the site, or a job board, fetching it unless it is cached."""

    def stored(self, url: str) -> Page | None:
        """Return the cached page for `url`, if there is one, without making a request."""

    def failure_of(self, url: str) -> Failure | None:
        """Return why this attempt could not read `url`, if it tried and failed."""

    def confirm(self, reading: Reading) -> Reading | None:
        """Return the reading dated now, if the site says that none of its pages has changed."""

    def sitemap(self) -> Page:
        """Return the sitemap as a page of links, which has none if the site has no sitemap."""

    def stored_sitemap(self) -> Page | None:
        """Return the cached sitemap, if there is one, without making a request."""

    def free_memory(self) -> None:
        """Drop what only makes the next pages quicker to read, as before a wait for the model."""


class ScriptRequest(NamedTuple):
    """Describes an HTTP request that the browser makes while it renders a page."""

    method: str
    url: str
    headers: Mapping[str, str]  # with names in lower case
    body: bytes


class ScriptReply(NamedTuple):
    """Holds the response that the browser is given for a `ScriptRequest`."""

    status: int
    headers: Mapping[str, str]
    body: bytes = b""


class Rendered(NamedTuple):
    """Holds a page's HTML after its scripts have run."""

    html: bytes  # in UTF-8
    finished: bool  # False if it was stopped at a limit
    seconds: float


class Renderer(Protocol):
    """Runs a page's scripts in a browser."""

    def render(
        self,
        url: str,
        answer: Callable[[ScriptRequest], ScriptReply],
        check: Callable[[], None],
    ) -> Rendered | None:
        """Run the page's scripts, or return None if that cannot be done.

        It has no network: `answer` is called, on other threads, for all that it asks for. `check`
        is called while it waits, and may raise.
        """
