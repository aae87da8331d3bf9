"""Inlines shadow roots and srcdoc frames, so that they are read where a browser shows them."""

from collections import defaultdict
from itertools import count

from selectolax.lexbor import LexborHTMLParser, LexborNode

from leadfleet.worker.page.style.styles import SCOPE

_CONTAINERS = "template[shadowrootmode], template[shadowroot], iframe[srcdoc]"
_STYLING_ATTRIBUTES = {"class", "style", "hidden"}
_MAX_NESTING = 8


def is_container(node: LexborNode) -> bool:
    """Tell whether a <template> is a shadow root, or an <iframe> has its HTML inline."""
    names = ("srcdoc",) if node.tag == "iframe" else ("shadowrootmode", "shadowroot")
    return any(name in node.attrs for name in names)


def inline_all(tree: LexborHTMLParser) -> None:
    """Replace each shadow root and srcdoc frame in the tree with a <span> of its content."""
    ids = count()
    for _ in range(_MAX_NESTING):
        for container in tree.css(_CONTAINERS):
            _inline(tree, container, str(next(ids)))


def _inline(tree: LexborHTMLParser, container: LexborNode, scope_id: str) -> None:
    is_a_frame = container.tag == "iframe"
    light_children = [] if is_a_frame else _siblings(container)
    wrapper = tree.create_node("span")
    wrapper.attrs["data-inner"] = scope_id
    for child in _content(container):
        wrapper.insert_child(child, move=not is_a_frame)
    # An inner document's style sheets apply only inside it.
    for sheet in wrapper.css("style"):
        sheet.attrs[SCOPE] = f'[data-inner="{scope_id}"] '
    _fill_slots(wrapper, light_children)
    if is_a_frame:
        for name in _STYLING_ATTRIBUTES & container.attributes.keys():
            wrapper.attrs[name] = container.attrs.sget(name)
    container.insert_before(wrapper, move=True)
    container.decompose()


def _siblings(node: LexborNode) -> list[LexborNode]:
    if node.parent is None:
        return []
    return [child for child in node.parent.iter(include_text=True) if child != node]


def _content(container: LexborNode) -> list[LexborNode]:
    if container.tag == "iframe":
        root = LexborHTMLParser(container.attrs.sget("srcdoc")).root
        return [root] if root else []
    return list(container.template_fragments()[0].iter(include_text=True))


def _fill_slots(shadow: LexborNode, light_children: list[LexborNode]) -> None:
    """Replace each <slot> of a shadow root with the host's children that are assigned to it."""
    by_slot = defaultdict(list)
    for child in light_children:
        if child.is_element_node:
            by_slot[child.attrs.sget("slot")].append(child)
        elif child.text().strip():
            by_slot[""].append(child)
    for slot in shadow.css("slot"):
        if children := by_slot.pop(slot.attrs.sget("name"), None):
            for child in children:
                slot.insert_before(child, move=True)
            slot.decompose(recursive=False)
