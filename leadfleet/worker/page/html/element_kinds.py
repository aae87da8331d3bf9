"""What an element is to the reader, worked out once for all with the same tag, class and style."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from leadfleet.worker.page.html import counters
from leadfleet.worker.page.style.css import LAYOUT, Effect, Effects
from leadfleet.worker.page.style.styles import Attributes, own_effects


def _tags(names: str) -> frozenset[str]:
    return frozenset(names.split())


BLOCKS = _tags(
    "address article aside blockquote br button caption center dd details dialog div dl dt "
    "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr label legend li main nav "
    "noscript ol p pre section summary table td th tr ul"
)
BOXES = _tags("div section aside dialog form ul")
UNSEEN = _tags(
    "script style template datalist noframes noembed title textarea video audio rt rp "
    "canvas link meta source -comment"
)
# With one of these, an element may have to be looked at by itself.
_ALWAYS_TELLING = frozenset({"hidden", "data-cfemail", *counters.ATTRIBUTES})
TELLING_ATTRIBUTES = _ALWAYS_TELLING | {"id", "role"}
TAG_FOR_ROLE = {
    **dict.fromkeys(("navigation", "listbox", "menu"), "nav"),
    **dict.fromkeys(("table", "grid"), "table"),
    **dict.fromkeys(("cell", "gridcell", "columnheader", "rowheader"), "td"),
    "contentinfo": "footer",
    "row": "tr",
}
STRUCK = frozenset({"s", "del", "strike"})

_TELLING_TAGS = STRUCK | {"dialog", "sup"}
_TELLING_ROLES = {*TAG_FOR_ROLE, "dialog", "alertdialog"}
_CONSENT_OR_CONTENT = "ookie|onsent|gdpr|cmplz|cky-|cc-w|pric|plans|job|career|opening"
_TELLING_CLASS = re.compile(_CONSENT_OR_CONTENT)
_TELLING_ID = re.compile(
    f"{_CONSENT_OR_CONTENT}|onetrust|didomi|usercentrics|position|vacanc|grnhse|ashby|nav|menu|head"
)


@dataclass(slots=True)
class ElementKind:
    effects: Effects = frozenset()
    is_block: bool = False
    stands_apart: bool = False
    is_styled: bool = False
    is_plain: bool = True  # nothing hides or strikes it, and its name says nothing
    has_a_handler: bool = False


BARE = ElementKind()


class Known(dict[tuple[str, str | None, str | None], ElementKind]):
    """The kinds on one page, by tag, class and style."""

    def __init__(self, handled_tags: Collection[str]) -> None:
        self._handled_tags = handled_tags

    def __missing__(self, key: tuple[str, str | None, str | None]) -> ElementKind:
        tag, classes, style = key
        effects = own_effects(classes or "", style or "")
        is_telling = (
            tag in _TELLING_TAGS
            or "-" in tag
            or not effects <= LAYOUT
            or (classes and tag in BOXES and _TELLING_CLASS.search(classes))
        )
        kind = self[key] = ElementKind(
            effects,
            tag in BLOCKS,
            bool(effects) and Effect.APART in effects,
            bool(classes or style),
            not is_telling,
            tag in self._handled_tags,
        )
        return kind

    def is_plain(self, attributes: Attributes) -> bool:
        """For an element of a plain kind that has a telling attribute."""
        name = attributes.get("id") or ""
        return not (
            not _ALWAYS_TELLING.isdisjoint(attributes)
            or attributes.get("role") in _TELLING_ROLES
            or _TELLING_ID.search(name.lower())
        )
