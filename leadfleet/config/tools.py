"""The tools that `uses` can name. tools.toml has the table, and says how to add one."""

import re
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from leadfleet.config.data_files import read_table

_HOST = re.compile(r"(?:[a-z0-9-]{1,63}\.)+[a-z]{2,63}")


class Tool(NamedTuple):
    name: str
    category: str = ""
    look_at: tuple[str, ...] = ()
    loads: tuple[str, ...] = ()
    pixels: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    snippet: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    elements: tuple[str, ...] = ()
    headers: tuple[str, ...] = ()
    generator: tuple[str, ...] = ()
    also: tuple[str, ...] = ()
    hosted: tuple[str, ...] = ()

    def is_called(self, name: str) -> bool:
        return _by_name().get(_plain(name)) is self

    @property
    def is_a_job_board(self) -> bool:
        return self.category == "job_boards"

    @property
    def is_a_tag_manager(self) -> bool:
        return self.category == "tag_managers"


class VendorSites(NamedTuple):
    """The lists in vendor_sites.toml, which describes them."""

    shared_domains: list[str]
    subdomains: list[str]
    sections: list[str]


@cache
def vendor_sites() -> VendorSites:
    return VendorSites(**read_table("vendor_sites.toml"))


@cache
def known_tools() -> tuple[Tool, ...]:
    table = read_table("tools.toml")
    return tuple(
        Tool(
            name,
            category,
            tuple(part.get("look_at", ())),
            **{k: tuple(v) for k, v in signs.items()},
        )
        for category, part in table.items()
        for name, signs in part["tools"].items()
    )


def tool_named(text: str) -> Tool:
    """A known tool or, for a host, whatever loads from it. Raises ValueError, with the fix."""
    if tool := _by_name().get(_plain(text)):
        return tool
    if _HOST.fullmatch(host := re.sub(r"^(?:https?:)?//|/$", "", text.lower())):
        # A vendor's own domain means its tool, which seldom loads from there.
        vendor = _by_name().get(_plain(host.removeprefix("www.").rpartition(".")[0]))
        is_a_vendor = vendor and host.removeprefix("www.").count(".") == 1
        return vendor if vendor and is_a_vendor else Tool(host, loads=(host,), pixels=(host,))
    names = get_close_matches(_plain(text), _by_name(), 3)
    names += (name for name in _by_name() if len(text) > 3 and _plain(text) in name)
    near = " or ".join(list(dict.fromkeys(_by_name()[name].name for name in names))[:4])
    raise ValueError(
        f"{text!r} is no tool that leadfleet knows; "
        + (f"use {near}, or " if near else "")
        + 'give a host that it loads from, like "widget.example.com"'
    )


@cache
def _by_name() -> dict[str, Tool]:
    return {_plain(name): tool for tool in known_tools() for name in (tool.name, *tool.also)}


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
