"""Lists what a page loads or embeds, which is the evidence for the tools that it uses.

What the page only links to or mentions does not count.
"""

import re
from base64 import b64decode
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from leadfleet.config import markup
from leadfleet.config.patterns import FilteredPattern
from leadfleet.records.clean_text import tidy
from leadfleet.records.page import Load, Via
from leadfleet.worker.page.detect import board_links, technology
from leadfleet.worker.page.site_cache import SiteCache

_MAX_LOADS = 100
_MAX_ELEMENTS = 400
_MAX_LOAD_CHARS = 200
_LOADERS = (
    "script, iframe, frame, form[action], link[rel~=stylesheet], link[as=script], "
    "link[rel=modulepreload]"
)
_INLINE_SCRIPTS = "script:not([src]):not([type*=json]):not([type*=template])"
_LONGEST_SNIPPET = 12_000
_MAX_HOSTS = 12
_LOADS_SOMETHING = re.compile(
    r"createElement|\.src ?=|import ?\(|getScript|getJSON|fetch\(|ajax\(|XMLHttpRequest|axios"
)
_COMMENT = FilteredPattern(re.compile(r"(?m)^[ \t]*//.*|(?<=[;\s])// .*|(?<!\S)/\*[\s\S]*?\*/"))
# As in "https://cdn.example.com/a.js" or '//cdn.example.com'.
_QUOTED_ADDRESS = re.compile(
    r"""["'`](?:(?:https?)?:?//|\.?(?=[\w.-]+/))((?:[a-z0-9-]+\.)+[a-z]{2,}(?:/[^"'`\s\\<>]*)?)"""
)
# As in src="//cdn.example.com/a.js", also inside an escaped string.
_SOURCE = re.compile(
    r"""src(?:\\?["'])? ?[=:](?:\s|\\n)*\\?["'](?:https?:)?//([\w.-]+/[^"'`\s\\<>]*)"""
)
# As in script.src = "https://cdn.example.com".
_HOST_AS_SOURCE = re.compile(r"""\.src ?= ?["'`](?:https?:)?//([\w.-]+)/?["'`]""")
_SCRIPT_FILE = re.compile(r"\.m?js\b|/js\b|/widget/")
_NOT_LOADED = markup.case_sensitive_pattern("not_loaded")
_GTM_CONTAINER = re.compile(r"""GTM-(?<=["'=]GTM-)[A-Z0-9]{5,10}\b""")
_WORKABLE_WIDGET = re.compile(r"whr_embed\( ?(\d{1,12})\b")


class _Source(NamedTuple):
    """Says where an address loads from."""

    via: Via
    host: str
    known_path: str


def loads_in(tree: LexborHTMLParser, html: str, url: str, cache: SiteCache) -> tuple[Load, ...]:
    """Return a sample of the page's loads: one for each host, known tool and job board."""
    origin = "/".join(url.split("/")[:3])
    site = technology.host_and_path(url)[0].removeprefix("www.")
    with_source, shown_by = cache.cached(_with_source), cache.cached(_shown_by)
    first_by_key: dict[object, Load] = {}  # a key is a source, a job board or a tool
    for via, written in dict.fromkeys(_all_loads(tree, html, cache)):
        text, source = with_source(via, written, origin)
        # Most of a page's addresses are like one that has been looked at already.
        is_a_repeat = source and source in first_by_key and not technology.is_a_vendor(source.host)
        if text is None or is_a_repeat:
            continue
        load = Load(via, text[:_MAX_LOAD_CHARS])
        for key in filter(None, (source, *shown_by(via, text, site))):
            first_by_key.setdefault(key, load)
    distinct = dict.fromkeys(first_by_key.values())
    hints_last = sorted(distinct, key=lambda load: load.via is Via.HINT)
    return tuple(Load(via, tidy(text)) for via, text in hints_last[:_MAX_LOADS])


def _with_source(via: Via, text: str, origin: str) -> tuple[str | None, _Source | None]:
    """Return a load's text, or None if it tells nothing, and for an address its source."""
    if via not in (Via.CODE, Via.IMAGE, Via.HINT):
        return text, None
    known_path = technology.known_path(f"/{text}")
    if text.startswith("//"):
        text = f"https:{text}"
    elif not text.lower().startswith(("https://", "http://")):
        if not known_path:
            return None, None  # one of the site's own files, which shows no tool
        text = f"{origin}/{text.lstrip('./')}"
    return text, _Source(via, technology.host_and_path(text)[0], known_path)


def _shown_by(via: Via, text: str, site: str) -> tuple[object, ...]:
    """Return the job board that a load embeds, or None, and then the tools that it proves."""
    board = board_links.board_at(text) if via is Via.CODE else None
    return board, *technology.tools_in(Load(via, text[:_MAX_LOAD_CHARS]), site)


def loads_in_headers(headers: Mapping[str, str]) -> Iterator[Load]:
    """Yield the response headers that show a known tool."""
    for name, value in headers.items():
        if name.lower() in technology.header_names():
            load = Load(Via.HEADER, tidy(f"{name.lower()}: {value}")[:_MAX_LOAD_CHARS])
            if any(technology.tools_in(load, "")):
                yield load


def _all_loads(tree: LexborHTMLParser, html: str, cache: SiteCache) -> Iterator[tuple[Via, str]]:
    """Yield every address, generator tag and install snippet in the page, with repeats."""
    scripts = [script.text() for script in tree.css(_INLINE_SCRIPTS)]
    for via, selector in ((Via.CODE, _LOADERS), (Via.IMAGE, "img")):
        for node in tree.css(selector)[:_MAX_ELEMENTS]:
            for address in _addresses_of(node):
                if not address.startswith(("data:", "about:")):
                    yield via, address
                elif node.tag == "script":
                    scripts.append(_decode_data_url(address))
    for node in tree.css("meta[name=generator i]"):
        yield Via.GENERATOR, node.attrs.sget("content")
    selectors = technology.selectors()
    if tree.css_first(", ".join(selectors)):  # one pass, where most pages have none
        yield from ((Via.SNIPPET, css) for css in selectors if tree.css_first(css))
    for code in scripts:
        yield from cache.cached(_loads_in_script)(code)
    # An app starts a tag manager from its own bundle. If that were missed, the tools that it
    # may load would be reported as absent.
    if container := _GTM_CONTAINER.search(html):
        yield Via.SNIPPET, container[0]
    for node in tree.css("link[rel~=preconnect], link[rel~=dns-prefetch]")[:_MAX_ELEMENTS]:
        yield Via.HINT, f"https://{node.attrs.sget('href').rpartition('//')[2]}"


def _addresses_of(node: LexborNode) -> Iterator[str]:
    # Consent tools and lazy loading keep the address under a name such as data-src.
    for name, address in node.attributes.items():
        if address and (name.endswith("src") or name in ("href", "action")):
            yield address.strip()


def _decode_data_url(address: str) -> str:
    """Return the script in a data: address, which is how page optimisers defer inline ones."""
    media_type, _, data = address.partition(",")
    if not media_type.lower().endswith("base64"):
        return unquote(data)
    try:
        return b64decode(f"{unquote(data)}==").decode(errors="replace")  # padding is optional
    except ValueError:
        return ""


def _loads_in_script(code: str) -> list[tuple[Via, str]]:
    """List the install snippets in an inline script, and the addresses that it seems to load."""
    loads: list[tuple[Via, str]] = []
    is_next_js_data = code.startswith(("self.__next", "(self.__next"))
    if len(code) > _LONGEST_SNIPPET or is_next_js_data:
        addresses = _script_sources(code)
    else:
        code = _COMMENT.sub("", code).replace("\\/", "/")
        loads += ((Via.SNIPPET, words) for words in technology.snippets_in(code))
        loads += ((Via.CODE, f"https://{host}") for host in _HOST_AS_SOURCE.findall(code))
        for account in _WORKABLE_WIDGET.findall(code):
            loads.append((Via.CODE, board_links.Board("Workable widget", account).url))
        addresses = _QUOTED_ADDRESS.findall(code) if _LOADS_SOMETHING.search(code) else []
        # A page's data, or a consent tool's list of vendors, names far more than it loads.
        hosts = {address.partition("/")[0] for address in addresses}
        if len(hosts) > _MAX_HOSTS:
            addresses = _script_sources(code)
    for address in addresses:
        if "/" not in address.rstrip("/"):  # the script may add a path, or only link to the site
            loads.append((Via.HINT, f"https://{address}"))
        elif not _NOT_LOADED.search(address):
            loads.append((Via.CODE, f"https://{address}"))
    return loads


def _script_sources(code: str) -> list[str]:
    """Return only the addresses that are given as a `src` and that name a script."""
    return [address for address in _SOURCE.findall(code) if _SCRIPT_FILE.search(address)]
