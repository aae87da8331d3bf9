"""Keeps what was worked out from one page of a site, since its other pages repeat much of it."""

from collections.abc import Callable, Mapping
from functools import cache
from types import MappingProxyType
from typing import Any, TypeVar

from leadfleet.worker.page.style.css import StyleSheet

Function = TypeVar("Function", bound=Callable[..., Any])
# Hundreds of visits are open at once, and each result keeps a piece of a page alive.
_MAX_HTML_CHARS = 1_000_000


class SiteCache:
    """Holds one visit's style sheets, and the results of pure functions of its pages' markup."""

    def __init__(self, sheets: Mapping[str, StyleSheet] = MappingProxyType({})) -> None:
        self.sheets = sheets  # those fetched so far, by the address that pages link to
        self._functions: dict[object, Any] = {}
        self._html_chars = 0

    def cached(self, function: Function) -> Function:
        """Return the function with a cache that lasts from page to page."""
        if function not in self._functions:
            self._functions[function] = cache(function)
        return self._functions[function]  # type: ignore[no-any-return]

    def count_page(self, html: str) -> None:
        """Note that a page has been read, and drop the results once they stem from too much."""
        self._html_chars += len(html)
        if self._html_chars > _MAX_HTML_CHARS:
            self.free_memory()

    def free_memory(self) -> None:
        """Drop the results, and keep the style sheets."""
        self._functions.clear()
        self._html_chars = 0
