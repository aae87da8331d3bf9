"""Telling whether a link stands in a menu or a footer, from the elements around it."""

from selectolax.lexbor import LexborNode

from leadfleet.config import markup
from leadfleet.records.page import Area

_MENU, _FOOTER = markup.pattern("menu"), markup.pattern("footer")
_MOST_CHARS_A_LINK = 60  # more text than this is content, such as a restaurant's menu


class Areas:
    def __init__(self) -> None:
        self._known: dict[int, Area] = {}  # by element, since links share their ancestors

    def of(self, link: LexborNode) -> Area:
        """Return the area of the outermost menu or footer around the link."""
        unknown, node = [], link.parent
        while node is not None and node.tag != "body" and node.mem_id not in self._known:
            unknown.append(node)
            node = node.parent
        area = self._known.get(node.mem_id, Area.BODY) if node else Area.BODY
        for ancestor in reversed(unknown):
            area = _own_area(ancestor) if area is Area.BODY else area
            self._known[ancestor.mem_id] = area
        return area


def _own_area(node: LexborNode) -> Area:
    attributes = node.attributes
    names = f"{node.tag} {attributes.get('id')} {attributes.get('class')} {attributes.get('role')}"
    if "contentinfo" in names or _FOOTER.search(names):
        return Area.BODY if node.css_first("main, h1") else Area.FOOTER
    if _MENU.search(names) and not node.css_first("main"):
        is_mostly_links = len(node.text(strip=True)) <= _MOST_CHARS_A_LINK * len(node.css("a"))
        return Area.MENU if is_mostly_links or node.tag == "nav" else Area.BODY
    return Area.BODY
