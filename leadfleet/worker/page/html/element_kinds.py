"""Classifies elements by tag, class and style, so that the walk can pass plain ones quickly."""

from dataclasses import dataclass

from leadfleet.config import markup
from leadfleet.worker.page.html import counters
from leadfleet.worker.page.html.marks import BREAK
from leadfleet.worker.page.style.css import LAYOUT, Effect, Effects
from leadfleet.worker.page.style.styles import Attributes, own_effects


def _tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


BLOCK_TAGS = _tags(
    "address article aside blockquote br button caption center dd details dialog div dl dt "
    "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr label legend li main nav "
    "noscript ol p pre section summary table td th tr ul"
)
CONTAINER_TAGS = _tags("div section aside dialog form ul")
SKIPPED_TAGS = _tags(
    "script style template datalist noframes noembed title textarea video audio rt rp "
    "canvas link meta source -comment"
)
# A special element is one that the walk must inspect. It may be hidden, struck out, a counter,
# a consent dialog or a placeholder for content. Every other element is plain.
_ALWAYS_SPECIAL = frozenset({"hidden", "data-cfemail", *counters.ATTRIBUTES})
SPECIAL_ATTRIBUTES = _ALWAYS_SPECIAL | {"id", "role"}
TAG_FOR_ROLE = {
    **dict.fromkeys(("navigation", "listbox", "menu"), "nav"),
    **dict.fromkeys(("table", "grid"), "table"),
    **dict.fromkeys(("cell", "gridcell", "columnheader", "rowheader"), "td"),
    "contentinfo": "footer",
    "row": "tr",
}
STRUCK_TAGS = frozenset({"s", "del", "strike"})

_SPECIAL_TAGS = STRUCK_TAGS | {"dialog", "sup"}
_SPECIAL_ROLES = {*TAG_FOR_ROLE, "dialog", "alertdialog"}
_SPECIAL_CLASS = markup.case_sensitive_pattern("special_name")
_SPECIAL_ID = markup.case_sensitive_pattern("special_name", "special_id")


@dataclass(slots=True)
class ElementKind:
    """Describes all the elements that have the same tag, class and style."""

    effects: Effects = frozenset()
    is_block: bool = False
    edge: tuple[str, ...] = ()  # the pieces that are written before and after its text
    stands_apart: bool = False  # its style separates its text from its neighbours' text
    is_styled: bool = False
    is_plain: bool = True  # it is visible, and neither its tag nor its class is special


UNSTYLED = ElementKind()


def kind_of(tag: str, classes: str | None, style: str | None) -> ElementKind:
    """Classify an element. The walk caches this, so that like elements share one instance."""
    effects = own_effects(classes or "", style or "")
    is_special = (
        tag in _SPECIAL_TAGS
        or "-" in tag
        or not effects <= LAYOUT
        or (classes and tag in CONTAINER_TAGS and _SPECIAL_CLASS.search(classes))
    )
    return ElementKind(
        effects,
        is_block=tag in BLOCK_TAGS,
        edge=(BREAK,) if tag in BLOCK_TAGS else (),
        stands_apart=Effect.APART in effects,
        is_styled=bool(classes or style),
        is_plain=not is_special,
    )


def has_plain_attributes(tag: str, attributes: Attributes) -> bool:
    """Tell whether an element's id, role and other attributes give no reason to inspect it."""
    if not _ALWAYS_SPECIAL.isdisjoint(attributes) or attributes.get("role") in _SPECIAL_ROLES:
        return False
    # An id names a consent dialog or a placeholder, which only a container can be.
    return tag not in CONTAINER_TAGS or not _SPECIAL_ID.search((attributes.get("id") or "").lower())
