"""Matches what a page loads against the tools in tools.toml, as proof or as a mere hint."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

from leadfleet.config.tools import Tool, known_tools, vendor_sites
from leadfleet.records.page import Load, Via
from leadfleet.worker.fetch.scope import is_within

_ADDRESS = re.compile(r"(?i:https?)://([^/?#]*)(.*)")
_HOST_PARTS = re.compile(r"(?:(.*?)\.)??(([^.]+)\.(?:(?:com?|org|net)\.)?[^.]+)")
_FIRST_SECTION = re.compile(r"(?:/[a-z]{2}(?:[-_][a-z]{2})?\b(?![-_]))?/?([^/?#]*)", re.IGNORECASE)


def tools_in(load: Load, site: str) -> Iterator[Tool]:
    """Yield the known tools that a load proves. `site` is the domain of the page."""
    if load.via in (Via.CODE, Via.IMAGE):
        host, path = host_and_path(load.text)
        candidates = _tools_at_host(host)
        if known_path(path):
            candidates += _tools_having("paths")
    elif load.via is Via.SNIPPET:
        candidates = _tools_having("snippet") + _tools_having("elements")
    else:
        candidates = _tools_having("headers") + _tools_having("generator")
    return (tool for tool in dict.fromkeys(candidates) if shows(load, tool, site))


def shows(load: Load, tool: Tool, site: str) -> bool:
    """Tell whether a load proves that `site` uses the tool."""
    if load.via is Via.HINT:
        return False
    if load.via is Via.HEADER:
        name, _, value = load.text.lower().partition(": ")
        signs = (sign.partition(": ") for sign in tool.headers)
        return any(name == wanted and part in value for wanted, _, part in signs)
    if load.via is Via.GENERATOR:
        return f"{load.text} ".startswith(tool.generator)
    if load.via is Via.SNIPPET:
        snippets = tuple(map(_compact, tool.snippet))
        return load.text in tool.elements or _compact(load.text).startswith(snippets)
    return _address_shows(load, tool, site)


def _address_shows(load: Load, tool: Tool, site: str) -> bool:
    host, path = host_and_path(load.text)
    signs = tool.pixels if load.via is Via.IMAGE else tool.loads
    for sign in signs:
        sign_host, slash, sign_path = sign.partition("/")
        if is_within(host, sign_host) and path.startswith(slash + sign_path):
            # A vendor's own site loads all kinds of things from the vendor.
            return not (tool.category and sign_host == site)
    own_path = path.partition("url=")[0]  # what follows is another site's, behind a proxy
    return is_within(host, site) and any(part in own_path for part in tool.paths)


def hints_at(address: str, tool: Tool) -> bool:
    """Tell whether the address is on one of the domains of the tool's vendor."""
    host = host_and_path(address)[0]
    _, domain, name = split_host(host)
    if not tool.category or domain in vendor_sites().shared_domains:
        return shows(Load(Via.CODE, address), tool, "")
    domains = (split_host(sign.partition("/")[0])[1] for sign in (*tool.loads, *tool.hosted))
    return tool.is_called(name) or domain in domains


def is_marketing(address: str) -> bool:
    """Tell whether a vendor's page is about the vendor itself, and not a customer's page."""
    host, path = host_and_path(address)
    subdomain = split_host(host)[0]
    if subdomain not in ("", "www"):
        return subdomain in vendor_sites().subdomains
    section = _FIRST_SECTION.match(path)
    return not section or section[1] in ("", *vendor_sites().sections)


def split_host(host: str) -> tuple[str, str, str]:
    """Split "app.acme.co.uk" into its subdomain "app", domain "acme.co.uk" and name "acme"."""
    parts = _HOST_PARTS.fullmatch(host[-253:])
    if not parts:
        return "", host, host
    return parts[1] or "", parts[2], parts[3]


def host_and_path(address: str) -> tuple[str, str]:
    """Split a URL into its host, in lower case, and all that follows it."""
    found = _ADDRESS.match(address)
    return (found[1].lower(), found[2]) if found else ("", address)


def known_path(address: str) -> str:
    """Return the part of an address that tools.toml names, with any plug-in's folder, or ""."""
    found = _known_paths().search(address)
    return found[0] if found else ""


def is_a_vendor(host: str) -> bool:
    """Tell whether some known tool is loaded from this host."""
    return bool(_tools_at_host(host))


def snippets_in(code: str) -> Iterator[str]:
    """Yield the words of each install snippet that a script holds."""
    code = _compact(code)
    for tool, words, compact in _snippets():
        if compact in code and not any(_compact(other) in code for other in tool.unless):
            yield words


def selectors() -> list[str]:
    """Return the CSS selectors of all the elements that show a tool."""
    return [selector for tool in _tools_having("elements") for selector in tool.elements]


@cache
def header_names() -> frozenset[str]:
    """Return the names of the response headers that can show a tool."""
    return frozenset(sign.partition(":")[0] for tool in known_tools() for sign in tool.headers)


def _compact(code: str) -> str:
    """Drop the spacing and unify the quotes, which vary from one copy of a snippet to the next."""
    return "".join(code.split()).replace('"', "'").replace("`", "'")


@lru_cache(maxsize=4096)
def _tools_at_host(host: str) -> tuple[Tool, ...]:
    labels = host.split(".")
    names = (".".join(labels[start:]) for start in range(len(labels) - 1))
    return tuple(tool for name in names for tool in _tools_by_host().get(name, ()))


@cache
def _tools_by_host() -> dict[str, list[Tool]]:
    tools = defaultdict(list)
    for tool in known_tools():
        for sign in (*tool.loads, *tool.pixels):
            tools[sign.partition("/")[0]].append(tool)
    return dict(tools)


@cache
def _snippets() -> list[tuple[Tool, str, str]]:
    return [(tool, words, _compact(words)) for tool in known_tools() for words in tool.snippet]


@cache
def _tools_having(kind_of_sign: str) -> tuple[Tool, ...]:
    return tuple(tool for tool in known_tools() if getattr(tool, kind_of_sign))


@cache
def _known_paths() -> re.Pattern[str]:
    parts = (re.escape(part[1:]) for tool in known_tools() for part in tool.paths)
    return re.compile(f"/(?:{'|'.join(parts)})(?:plugins/[\\w-]+)?")
