"""What the agent and the fetcher need from the rest of the worker."""

from collections.abc import Mapping
from typing import Protocol

from leadfleet.records.journal import Event
from leadfleet.records.outcome import Failure
from leadfleet.records.page import Page


class Journal(Protocol):
    pages: dict[str, Page]  # the domain's good pages, by the URL that was asked for

    @property
    def events(self) -> list[Event]: ...

    def record(self, *events: Event, pages: Mapping[str, Page] | None = None) -> None: ...


class HostBook(Protocol):
    def take_turn(self, host: str, hold_s: float) -> float: ...

    def end_turn(self, host: str, rest_s: float) -> None: ...

    def robots(self, origin: str) -> str | None: ...

    def keep_robots(self, origin: str, text: str) -> None: ...


class Site(Protocol):
    domain: str

    def home(self) -> Page | Failure: ...

    def page(self, url: str) -> Page | Failure: ...
