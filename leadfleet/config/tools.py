"""Loads the tools that `uses` can name from tools.toml, which says how to add one."""

import re
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple

from leadfleet.config.data_files import read_table

_HOST = re.compile(r"(?:[a-z0-9-]{1,63}\.)+[a-z]{2,63}")


class Tool(NamedTuple):
    """Holds the signs that a site uses one tool. tools.toml describes each key."""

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
        """Tell whether `name` is this tool's name or one of its aliases."""
        return _by_name().get(_normalize(name)) == self

    @property
    def is_a_job_board(self) -> bool:
        return self.category == "job_boards"

    @property
    def is_a_tag_manager(self) -> bool:
        return self.category == "tag_managers"


class VendorSites(NamedTuple):
    """Holds the lists in vendor_sites.toml, which describes them."""

    shared_domains: list[str]
    subdomains: list[str]
    sections: list[str]


@cache
def vendor_sites() -> VendorSites:
    return VendorSites(**read_table("vendor_sites.toml"))


@cache
def known_tools() -> tuple[Tool, ...]:
    tools = []
    for category, section in read_table("tools.toml").items():
        look_at = tuple(section.get("look_at", ()))
        for name, entry in section["tools"].items():
            signs = {key: tuple(values) for key, values in entry.items()}
            tools.append(Tool(name, category, look_at, **signs))
    return tuple(tools)


def tool_named(text: str) -> Tool:
    """Return the tool that a name or a host stands for, or raise ValueError with the fix."""
    if tool := _by_name().get(_normalize(text)):
        return tool
    host = re.sub(r"^(?:https?:)?//|/$", "", text.lower())
    if _HOST.fullmatch(host):
        return _tool_at(host)
    advice = 'give a host that it loads from, like "widget.example.com"'
    if similar := _similar_tools(text):
        advice = f"use {' or '.join(similar)}, or {advice}"
    raise ValueError(f"{text!r} is no tool that leadfleet knows; {advice}")


def _tool_at(host: str) -> Tool:
    """Return the known tool whose vendor has this domain, or else whatever loads from the host."""
    labels = host.removeprefix("www.").split(".")
    # A vendor's own domain means its tool, which seldom loads from there.
    vendor = _by_name().get(_normalize(labels[0])) if len(labels) == 2 else None
    return vendor or Tool(host, loads=(host,), pixels=(host,))


def _similar_tools(text: str) -> list[str]:
    wanted = _normalize(text)
    names = get_close_matches(wanted, _by_name(), 3)
    if len(text) > 3:
        names += (name for name in _by_name() if wanted in name)
    distinct = dict.fromkeys(_by_name()[name].name for name in names)
    return list(distinct)[:4]


@cache
def _by_name() -> dict[str, Tool]:
    return {_normalize(name): tool for tool in known_tools() for name in (tool.name, *tool.also)}


def _normalize(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
