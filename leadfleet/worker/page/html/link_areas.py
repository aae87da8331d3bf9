"""Tells whether a link is in a menu, a footer or the body, from the elements around it."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from leadfleet.config import markup
from leadfleet.config.patterns import FilteredPattern
from leadfleet.records.page import Area
from leadfleet.worker.page.site_cache import SiteCache

_AREA_NAME = FilteredPattern(
    re.compile(rf"(?:^|\s)(?:{markup.expression('menu', 'footer')})(?!\S)", re.IGNORECASE)
)
_FOOTER = markup.pattern("footer")
_SUBMENU = markup.pattern("submenu")
_MAX_CHARS_PER_LINK = 60  # more text than this is content, such as a restaurant's menu
_MAX_SUBTREE_SCANS = 200  # each reads a whole subtree


class Place(NamedTuple):
    """Says where on its page a link is."""

    area: Area = Area.BODY
    submenu: int = 0  # submenus are numbered from 1


_IN_THE_BODY = Place()


class AreaFinder:
    """Locates the links of one page."""

    def __init__(self, cache: SiteCache) -> None:
        self._area_named = cache.cached(_area_named)
        self._is_named_a_submenu = cache.cached(_SUBMENU.search)
        self._cache: dict[int, Place] = {}  # by element, since links share their ancestors
        self._submenu_count = 0
        self._scans_left = _MAX_SUBTREE_SCANS

    def locate(self, link: LexborNode) -> Place:
        """Return where a link stands, going by the outermost menu or footer around it."""
        uncached = []
        node = link.parent
        while node is not None and node.mem_id not in self._cache and node.tag != "body":
            uncached.append(node)
            node = node.parent
        place = _IN_THE_BODY if node is None else self._cache.get(node.mem_id, _IN_THE_BODY)
        for ancestor in reversed(uncached):
            if place is _IN_THE_BODY:
                place = self._own_place(ancestor)
            elif place.area is Area.MENU and self._is_a_submenu(ancestor):
                self._submenu_count += 1
                place = Place(Area.SUBMENU, self._submenu_count)
            self._cache[ancestor.mem_id] = place
        return place

    def _own_place(self, node: LexborNode) -> Place:
        attribute = node.attributes.get
        area = self._area_named(node.tag, attribute("id"), attribute("class"), attribute("role"))
        if area is None or self._scans_left == 0:
            return _IN_THE_BODY
        self._scans_left -= 1
        if area is Area.FOOTER:
            return _IN_THE_BODY if node.css_first("main, h1") else Place(Area.FOOTER)
        is_mostly_links = len(node.text(strip=True)) <= _MAX_CHARS_PER_LINK * len(node.css("a"))
        is_menu = (is_mostly_links or node.tag == "nav") and not node.css_first("main")
        return Place(Area.MENU) if is_menu else _IN_THE_BODY

    def _is_a_submenu(self, node: LexborNode) -> bool:
        if self._is_named_a_submenu(node.attrs.sget("class")):
            return True
        if node.tag not in ("ul", "ol", "div") or node.parent is None:
            return False
        return node.parent.tag == "li" and len(node.css("a")) > 1


def _area_named(*names: str | None) -> Area | None:
    """Return the area that an element's tag, id, class or role names, if any does."""
    found = _AREA_NAME.findall(" ".join(filter(None, names)))
    if not found:
        return None
    return Area.FOOTER if any(_FOOTER.fullmatch(name.strip()) for name in found) else Area.MENU
