"""What a page loads or embeds. What it only links to or speaks of is not among that."""

import re
from base64 import b64decode
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from leadfleet.records.clean_text import tidy
from leadfleet.records.page import Load, Via
from leadfleet.worker.page.detect import board_links, technology

_MOST_KEPT, _MOST_LOOKED_AT, _LONGEST = 100, 400, 200
_LOADERS = (
    "script, iframe, frame, form[action], link[rel~=stylesheet], link[as=script], "
    "link[rel=modulepreload]"
)
_INLINE_SCRIPTS = "script:not([src]):not([type*=json]):not([type*=template])"
_LONGEST_SNIPPET, _MOST_HOSTS = 12_000, 12
_LOADS_SOMETHING = re.compile(
    r"createElement|\.src ?=|import ?\(|getScript|getJSON|fetch\(|ajax\(|XMLHttpRequest|axios"
)
_COMMENT = re.compile(r"(?m)^[ \t]*//.*|(?<=[;\s])// .*|(?<!\S)/\*[\s\S]*?\*/")
_QUOTED_ADDRESS = re.compile(
    r"""["'`](?:(?:https?)?:?//|\.?(?=[\w.-]+/))((?:[a-z0-9-]+\.)+[a-z]{2,}(?:/[^"'`\s\\<>]*)?)"""
)
_SOURCE = re.compile(
    r"""src(?:\\?["'])? ?[=:](?:\s|\\n)*\\?["'](?:https?:)?//([\w.-]+/[^"'`\s\\<>]*)"""
)
_HOST_AS_SOURCE = re.compile(r"""\.src ?= ?["'`](?:https?:)?//([\w.-]+)/?["'`]""")
_SCRIPT_FILE = re.compile(r"\.m?js\b|/js\b|/widget/")
_NOT_LOADED = re.compile(  # a site's legal pages, or a picture
    r"privacy|cookie-?policy|/legal|/terms|\.(?:png|jpe?g|svg|webp|gif|avif)\b"
)
_GTM_CONTAINER = re.compile(r"""GTM-(?<=["'=]GTM-)[A-Z0-9]{5,10}\b""")
_WORKABLE_WIDGET = re.compile(r"whr_embed\( ?(\d{1,12})\b")


def loads_in(tree: LexborHTMLParser, html: str, url: str) -> tuple[Load, ...]:
    """One for each host, and one for each known tool and job board."""
    origin = "/".join(url.split("/")[:3])
    site = technology.host_and_path(url)[0].removeprefix("www.")
    kept: dict[object, Load] = {}
    for via, text in dict.fromkeys(_all_in(tree, html)):
        keys: list[object] = []
        if via in (Via.CODE, Via.IMAGE, Via.HINT):
            is_relative = not text.startswith(("https://", "http://", "//"))
            known_path = technology.known_path(f"/{text}")
            if is_relative and not known_path:
                continue
            text = f"{origin}/{text.lstrip('./')}" if is_relative else text
            text = f"https:{text}" if text.startswith("//") else text
            host = technology.host_and_path(text)[0]
            keys += [(via, host, known_path), via is Via.CODE and board_links.board_at(text)]
            # Most of a page's addresses are like one that has been looked at already.
            if keys[0] in kept and not technology.is_a_vendor(host):
                continue
        load = Load(via, text[:_LONGEST])
        for key in filter(None, (*keys, *technology.tools_in(load, site))):
            kept.setdefault(key, load)
    hints_last = sorted(dict.fromkeys(kept.values()), key=lambda load: load.via is Via.HINT)
    return tuple(Load(via, tidy(text)) for via, text in hints_last[:_MOST_KEPT])


def loads_in_headers(headers: Mapping[str, str]) -> Iterator[Load]:
    for name, value in headers.items():
        if name.lower() in technology.header_names():
            load = Load(Via.HEADER, tidy(f"{name.lower()}: {value}")[:_LONGEST])
            if any(technology.tools_in(load, "")):
                yield load


def _all_in(tree: LexborHTMLParser, html: str) -> Iterator[tuple[Via, str]]:
    scripts = [script.text() for script in tree.css(_INLINE_SCRIPTS)]
    for via, selector in ((Via.CODE, _LOADERS), (Via.IMAGE, "img")):
        for node in tree.css(selector)[:_MOST_LOOKED_AT]:
            for address in _addresses_of(node):
                if not address.startswith(("data:", "about:")):
                    yield via, address
                elif node.tag == "script":
                    scripts.append(_decode_data_url(address))
    for node in tree.css("meta[name=generator i]"):
        yield Via.GENERATOR, node.attrs.sget("content")
    yield from ((Via.SNIPPET, css) for css in technology.selectors() if tree.css_first(css))
    for code in scripts:
        yield from _in_script(code)
    # An app starts a tag manager from its own bundle. To miss it would turn an unknown into a no.
    if container := _GTM_CONTAINER.search(html):
        yield Via.SNIPPET, container[0]
    for node in tree.css("link[rel~=preconnect], link[rel~=dns-prefetch]")[:_MOST_LOOKED_AT]:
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


def _in_script(code: str) -> Iterator[tuple[Via, str]]:
    found = None
    if len(code) <= _LONGEST_SNIPPET and not code.startswith(("self.__next", "(self.__next")):
        code = _COMMENT.sub("", code).replace("\\/", "/")
        yield from ((Via.SNIPPET, words) for words in technology.snippets_in(code))
        yield from ((Via.CODE, f"https://{host}") for host in _HOST_AS_SOURCE.findall(code))
        for account in _WORKABLE_WIDGET.findall(code):
            yield Via.CODE, board_links.Board("Workable widget", account).url
        found = _QUOTED_ADDRESS.findall(code) if _LOADS_SOMETHING.search(code) else []
    # A page's data, or a consent tool's list of vendors, names far more than it loads.
    if found is None or len({address.partition("/")[0] for address in found}) > _MOST_HOSTS:
        found = list(filter(_SCRIPT_FILE.search, _SOURCE.findall(code)))
    for address in found:
        if "/" not in address.rstrip("/"):  # the script may add a path, or only link to the site
            yield Via.HINT, f"https://{address}"
        elif not _NOT_LOADED.search(address):
            yield Via.CODE, f"https://{address}"
