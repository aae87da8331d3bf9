"""What the agent and the fetcher need from the rest of the worker."""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol

from leadfleet.records.codes import Failure
from leadfleet.records.journal import Event
from leadfleet.records.note import Reading
from leadfleet.records.page import Page


class Journal(Protocol):
    @property
    def pages(self) -> dict[str, Page]:
        """Return the domain's usable pages, by the URL that was asked for."""

    @property
    def outdated(self) -> dict[str, Page]:
        """Return those that are too old to use, unless the site says that they are unchanged."""

    @property
    def events(self) -> list[Event]: ...

    def record(self, *events: Event, pages: Mapping[str, Page] | None = None) -> None: ...


class HostBook(Protocol):
    def take_turn(self, host: str, hold_s: float) -> float: ...

    def end_turn(self, host: str, rest_s: float) -> None: ...

    def count_request(self, host: str) -> None:
        """For a request that is part of loading a page, and so takes no turn of its own."""

    def board_turn(self, host: str, gap_s: float, rest_s: float = 0) -> float:
        """The seconds until a request to a job board may start. It may raise, to put it off."""

    def robots(self, origin: str) -> str | None: ...

    def keep_robots(self, origin: str, text: str) -> None: ...


class Site(Protocol):
    domain: str

    def home(self) -> Page | Failure: ...

    def page(self, url: str) -> Page | Failure: ...

    def stored(self, url: str) -> Page | None: ...

    def failure_of(self, url: str) -> Failure | None:
        """Why this attempt could not read it."""

    def confirm(self, reading: Reading) -> Reading | None:
        """The reading as of now, if the site says that none of its pages has changed."""

    def sitemap(self) -> Page:
        """A page of nothing but links. It has none if the site has no sitemap."""

    def stored_sitemap(self) -> Page | None: ...


class ScriptRequest(NamedTuple):
    method: str
    url: str
    headers: Mapping[str, str]  # with names in lower case
    body: bytes


class ScriptReply(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes = b""


class Rendered(NamedTuple):
    html: bytes  # in UTF-8
    finished: bool  # False if it was stopped at a limit
    seconds: float


class Renderer(Protocol):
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
