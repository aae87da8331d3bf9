"""Which tools a page's loads prove, and which its addresses only hint at."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

from leadfleet.config.tools import Tool, known_tools, vendor_sites
from leadfleet.records.page import Load, Via
from leadfleet.worker.fetch.scope import is_within

_ADDRESS = re.compile(r"https?://([^/?#]*)(.*)")
_HOST_PARTS = re.compile(r"(?:(.*?)\.)??(([^.]+)\.(?:(?:com?|org|net)\.)?[^.]+)")
_FIRST_SECTION = re.compile(r"(?:/[a-z]{2}(?:[-_][a-z]{2})?\b(?![-_]))?/?([^/?#]*)", re.IGNORECASE)


def tools_in(load: Load, site: str) -> Iterator[Tool]:
    """The known ones. `site` is the domain of the page."""
    if load.via in (Via.CODE, Via.IMAGE):
        host, path = host_and_path(load.text)
        candidates = _by_host(host) + (_with("paths") if known_path(path) else ())
    elif load.via is Via.SNIPPET:
        candidates = _with("snippet") + _with("elements")
    else:
        candidates = _with("headers") + _with("generator")
    return (tool for tool in dict.fromkeys(candidates) if shows(load, tool, site))


def shows(load: Load, tool: Tool, site: str) -> bool:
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
    host, path = host_and_path(load.text)
    for sign in tool.pixels if load.via is Via.IMAGE else tool.loads:
        its_host, slash, start = sign.partition("/")
        if is_within(host, its_host) and path.startswith(slash + start):
            # A vendor's own site loads all kinds of things from the vendor.
            return not (tool.category and its_host == site)
    return is_within(host, site) and any(part in path.partition("url=")[0] for part in tool.paths)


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
    return (parts[1] or "", parts[2], parts[3]) if parts else ("", host, host)


def host_and_path(address: str) -> tuple[str, str]:
    found = _ADDRESS.match(address)
    return (found[1].lower(), found[2]) if found else ("", address)


def known_path(address: str) -> str:
    """The part of it that the table names, with the folder below, which may name a plug-in."""
    found = _paths().search(address)
    return found[0] if found else ""


def is_a_vendor(host: str) -> bool:
    return bool(_by_host(host))


def snippets_in(code: str) -> Iterator[str]:
    """Yield the words of each install snippet that a script holds."""
    code = _compact(code)
    for tool, words, compact in _snippets():
        if compact in code and not any(_compact(other) in code for other in tool.unless):
            yield words


def selectors() -> list[str]:
    return [selector for tool in _with("elements") for selector in tool.elements]


@cache
def header_names() -> frozenset[str]:
    return frozenset(sign.partition(":")[0] for tool in known_tools() for sign in tool.headers)


def _compact(code: str) -> str:
    """Drop the spacing and unify the quotes, which vary from one copy of a snippet to the next."""
    return "".join(code.split()).replace('"', "'").replace("`", "'")


@lru_cache(maxsize=4096)
def _by_host(host: str) -> tuple[Tool, ...]:
    labels = host.split(".")
    names = (".".join(labels[start:]) for start in range(len(labels) - 1))
    return tuple(tool for name in names for tool in _hosts().get(name, ()))


@cache
def _hosts() -> dict[str, list[Tool]]:
    tools = defaultdict(list)
    for tool in known_tools():
        for sign in (*tool.loads, *tool.pixels):
            tools[sign.partition("/")[0]].append(tool)
    return dict(tools)


@cache
def _snippets() -> list[tuple[Tool, str, str]]:
    return [(tool, words, _compact(words)) for tool in known_tools() for words in tool.snippet]


@cache
def _with(kind_of_sign: str) -> tuple[Tool, ...]:
    return tuple(tool for tool in known_tools() if getattr(tool, kind_of_sign))


@cache
def _paths() -> re.Pattern[str]:
    parts = (re.escape(part[1:]) for tool in known_tools() for part in tool.paths)
    return re.compile(f"/(?:{'|'.join(parts)})(?:plugins/[\\w-]+)?")
