"""Markup that a page holds inside other markup, put where a browser shows it."""

from collections import defaultdict
from itertools import count

from selectolax.lexbor import LexborHTMLParser, LexborNode

from leadfleet.worker.page.style.styles import SCOPE

_HOLDERS = "template[shadowrootmode], template[shadowroot], iframe[srcdoc]"
_LOOKS = {"class", "style", "hidden"}
_DEPTH = 8


def holds_one(node: LexborNode) -> bool:
    names = ("srcdoc",) if node.tag == "iframe" else ("shadowrootmode", "shadowroot")
    return any(name in node.attrs for name in names)


def open_all(tree: LexborHTMLParser) -> None:
    numbers = count()
    for _ in range(_DEPTH):
        for holder in tree.css(_HOLDERS):
            box, number = tree.create_node("span"), str(next(numbers))
            box.attrs["data-inner"] = number
            is_a_frame = holder.tag == "iframe"
            light = [] if is_a_frame else _siblings(holder)
            for child in _content(holder):
                box.insert_child(child, move=not is_a_frame)
            for sheet in box.css("style"):
                sheet.attrs[SCOPE] = f'[data-inner="{number}"] '
            _fill_slots(box, light)
            for name in _LOOKS & holder.attributes.keys() if is_a_frame else ():
                box.attrs[name] = holder.attrs.sget(name)
            holder.insert_before(box, move=True)
            holder.decompose()


def _siblings(node: LexborNode) -> list[LexborNode]:
    return [x for x in node.parent.iter(include_text=True) if x != node] if node.parent else []


def _content(holder: LexborNode) -> list[LexborNode]:
    if holder.tag == "iframe":
        return list(filter(None, [LexborHTMLParser(holder.attrs.sget("srcdoc")).root]))
    return list(holder.template_fragments()[0].iter(include_text=True))


def _fill_slots(shadow: LexborNode, light: list[LexborNode]) -> None:
    """A host's own children take the place of what their slot holds."""
    by_slot = defaultdict(list)
    for child in light:
        if child.is_element_node or child.text().strip():
            by_slot[child.attrs.sget("slot") if child.is_element_node else ""].append(child)
    for slot in shadow.css("slot"):
        if children := by_slot.pop(slot.attrs.sget("name"), None):
            for child in children:
                slot.insert_before(child, move=True)
            slot.decompose(recursive=False)
