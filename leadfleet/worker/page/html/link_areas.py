"""Telling whether a link stands in a menu or a footer, from the elements around it."""

from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from leadfleet.config import markup
from leadfleet.records.page import Area

_MENU, _FOOTER = markup.pattern("menu"), markup.pattern("footer")
_SUBMENU = markup.pattern("submenu")
_MOST_CHARS_A_LINK = 60  # more text than this is content, such as a restaurant's menu
_CLOSER_LOOKS = 200  # each reads a whole subtree


class Place(NamedTuple):
    area: Area = Area.BODY
    submenu: int = 0


class Areas:
    def __init__(self) -> None:
        self._known: dict[int, Place] = {}  # by element, since links share their ancestors
        self._submenus = 0
        self._looks_left = _CLOSER_LOOKS

    def of(self, link: LexborNode) -> Place:
        """Return where a link stands, going by the outermost menu or footer around it."""
        unknown, node = [], link.parent
        while node is not None and node.tag != "body" and node.mem_id not in self._known:
            unknown.append(node)
            node = node.parent
        place = self._known.get(node.mem_id, Place()) if node else Place()
        for ancestor in reversed(unknown):
            if place.area is Area.BODY:
                place = Place(self._own_area(ancestor))
            elif place.area is Area.MENU and _is_a_submenu(ancestor):
                self._submenus += 1
                place = Place(Area.SUBMENU, self._submenus)
            self._known[ancestor.mem_id] = place
        return place

    def _own_area(self, node: LexborNode) -> Area:
        names = (node.tag, *map(node.attributes.get, ("id", "class", "role")))
        areas = set(map(_area_named, " ".join(filter(None, names)).split()))
        if areas <= {Area.BODY} or self._looks_left == 0:
            return Area.BODY
        self._looks_left -= 1
        if Area.FOOTER in areas:
            return Area.BODY if node.css_first("main, h1") else Area.FOOTER
        is_mostly_links = len(node.text(strip=True)) <= _MOST_CHARS_A_LINK * len(node.css("a"))
        is_menu = (is_mostly_links or node.tag == "nav") and not node.css_first("main")
        return Area.MENU if is_menu else Area.BODY


def _is_a_submenu(node: LexborNode) -> bool:
    if _SUBMENU.search(node.attrs.sget("class")):
        return True
    is_in_an_item = node.parent is not None and node.parent.tag == "li"
    return is_in_an_item and node.tag in ("ul", "ol", "div") and len(node.css("a")) > 1


@lru_cache(maxsize=4096)
def _area_named(name: str) -> Area:
    if _FOOTER.fullmatch(name):
        return Area.FOOTER
    return Area.MENU if _MENU.fullmatch(name) else Area.BODY
