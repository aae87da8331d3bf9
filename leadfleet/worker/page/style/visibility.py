"""Decides whether a visitor gets to see an element that CSS hides when the page loads."""

import re
from enum import Enum, auto
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from leadfleet.config import markup
from leadfleet.config.patterns import FilteredPattern
from leadfleet.worker.page.detect.prices import has_price
from leadfleet.worker.page.html.link_targets import calls_to_action
from leadfleet.worker.page.style.css import Effect, Effects
from leadfleet.worker.page.style.styles import NEVER_SHOWN, Attributes, Styles, own_effects

_PANEL = FilteredPattern(markup.case_sensitive_pattern("panel"))
_OPENER = markup.case_sensitive_pattern("opener")
_OPENED_STATE = markup.case_sensitive_pattern("opened_state")
_ANIMATED = markup.case_sensitive_pattern("animated")
_MAY_BE_SHOWN = FilteredPattern(markup.case_sensitive_pattern("may_be_shown"))
_STATUS = FilteredPattern(markup.case_sensitive_pattern("status_message"))
_SIGNED_IN_NAME = FilteredPattern(markup.case_sensitive_pattern("signed_in_name"))
_SIGN_IN = markup.filtered_pattern("sign_in")
_SIGN_OUT = markup.filtered_pattern("sign_out")
_TARGET_ATTRIBUTES = (
    "aria-controls",
    "data-target",
    "data-bs-target",
    "data-tab",
    "for",
    "href",
    "onclick",
)
_CONTROLS = (
    ", ".join(f"[{name}]" for name in _TARGET_ATTRIBUTES if name != "href") + ', a[href^="#"]'
)
_STREAMED = re.compile(r"\w*S:[0-9a-f]+")  # React moves these into place as the page loads
_CONTENT_TAGS = "h1, h2, h3, h4, li, a[href], img, iframe"
_LONGEST_MESSAGE = 300
_LONGEST_LABEL = 30
_MAX_TABS = 8
_MAX_SUBTREE_SCANS = 1000  # each reads a whole subtree


class Visibility(Enum):
    """Says whether a visitor can see an element."""

    SHOWN = auto()  # on some screen, or after a click
    DOUBTFUL = auto()  # its text is kept, and marked as maybe hidden
    HIDDEN = auto()


class HiddenElements:
    """Judges a page's hidden elements. One is HIDDEN only if nothing suggests that it is shown."""

    def __init__(
        self, tree: LexborHTMLParser, styles: Styles, *, has_scripts: bool, lacks_sheets: bool
    ) -> None:
        self._tree = tree
        self._styles = styles
        self._has_scripts = has_scripts
        self._lacks_sheets = lacks_sheets  # some of the page's style sheets were not fetched
        self._scans_left = _MAX_SUBTREE_SCANS

    def judge(self, node: LexborNode, attributes: Attributes, effects: Effects) -> Visibility:
        """Return the visibility of an element that `effects` hide, by the first test that fits."""
        self._scans_left -= 1
        classes = attributes.get("class") or ""
        is_for_screen_readers = Effect.OFF_SCREEN in own_effects(classes, "")
        if is_for_screen_readers or NEVER_SHOWN.search(classes):
            return Visibility.HIDDEN
        if self._scans_left < 0:
            return Visibility.DOUBTFUL

        names = _names(attributes)
        text = node.text(separator=" ", strip=True).strip()
        hiding = [rule.selector.lower() for rule, _ in self._styles.rules.get(node.mem_id, ())]
        showing = self._selectors_showing(node, attributes, effects)
        names_and_selectors = " ".join((names, *hiding))
        if _is_for_signed_in(node, text, names_and_selectors, showing):
            return Visibility.HIDDEN
        is_animated = _ANIMATED.search(f"{names} {attributes.get('style')}")
        if (is_animated and effects == {Effect.INVISIBLE}) or self._can_be_opened(node, names):
            return Visibility.SHOWN
        if _has_no_content(node, text, names):
            return Visibility.HIDDEN
        if any(map(_OPENED_STATE.search, showing)) or (not hiding and _is_price_tab(node, text)):
            return Visibility.SHOWN

        parent_names = _names(node.parent.attributes) if node.parent else ""
        is_doubtful = (
            showing
            or _PANEL.search(f"{names_and_selectors} {parent_names}")
            or _MAY_BE_SHOWN.search(names_and_selectors)
            or (hiding and self._rules_may_mislead(node, attributes, effects))
            or (self._has_scripts and _is_worth_showing(node, attributes, text))
        )
        return Visibility.DOUBTFUL if is_doubtful else Visibility.HIDDEN

    def _selectors_showing(
        self, node: LexborNode, attributes: Attributes, effects: Effects
    ) -> list[str]:
        """Return the selectors of the rules that would show the element in some other state."""
        return [
            rule.selector.lower()
            for effect in effects
            for rule in self._styles.overrides(node, attributes, effect)
        ]

    def _can_be_opened(self, node: LexborNode, names: str) -> bool:
        if node.tag in ("nav", "main") or _PANEL.search(names) or _follows_an_opener(node):
            return True
        return bool(node.id and (_STREAMED.fullmatch(node.id) or node.id in self._controlled_ids))

    def _rules_may_mislead(
        self, node: LexborNode, attributes: Attributes, effects: Effects
    ) -> bool:
        """Tell whether a sheet that was not read, or a child's own style, may undo the rules."""
        if own_effects(attributes.get("class") or "", attributes.get("style") or "") & effects:
            return False
        hides_children = effects & {Effect.COLLAPSED, Effect.OFF_SCREEN}
        return self._lacks_sheets or (not hides_children and any(node.iter()))

    @cached_property
    def _controlled_ids(self) -> set[str]:
        """Return the ids that buttons, labels and links point at."""
        controls = (node.attributes for node in self._tree.css(_CONTROLS))
        targets = (control.get(name) or "" for control in controls for name in _TARGET_ATTRIBUTES)
        return set(re.split(r"""[\s#'"(),]+""", " ".join(targets)))


def _has_no_content(node: LexborNode, text: str, names: str) -> bool:
    """Tell whether the element is a status message, a frame or empty."""
    is_status = len(text) < _LONGEST_MESSAGE and _STATUS.search(names)
    if is_status or node.tag == "iframe":
        return True
    return not (text or node.css_first(_CONTENT_TAGS))


def _is_for_signed_in(node: LexborNode, text: str, names: str, showing: list[str]) -> bool:
    """Tell whether only a signed-in visitor sees it. `showing` are the selectors that show it."""
    if showing and all(map(_SIGNED_IN_NAME.search, showing)):
        return True
    # A whole menu for small screens may hold the account's items among the public ones.
    if len(text) > _LONGEST_MESSAGE or _SIGN_IN.search(text):
        return False
    if _SIGNED_IN_NAME.search(names):
        return True
    # Prose has these words too, as in "Parents must sign out their child".
    labels = [item.text(strip=True) for item in node.css("a, button, li")]
    labels = [label for label in labels if len(label) <= _LONGEST_LABEL]
    is_a_menu = sum(map(len, labels)) > len(text) / 3
    return is_a_menu and any(map(_SIGN_OUT.search, labels))


def _is_worth_showing(node: LexborNode, attributes: Attributes, text: str) -> bool:
    """Tell whether a script can easily select the element, or it holds more than a label."""
    has_a_hook = any(name == "id" or name.startswith("data-") for name in attributes)
    # A script can also find an element by its class, so less text will do for one that has any.
    longest = _LONGEST_LABEL if "class" in attributes else 2 * _LONGEST_LABEL
    is_a_label = len(text) <= longest and not re.search(r"[\d@]", text)
    return has_a_hook or not is_a_label or node.css_first(_CONTENT_TAGS) is not None


def _is_price_tab(node: LexborNode, text: str) -> bool:
    """Tell whether the element is the twin of a shown price, as monthly is of yearly."""
    if node.parent is None or not has_price(text):
        return False
    for sibling in islice(node.parent.iter(), _MAX_TABS):
        if sibling == node or sibling.tag != node.tag:
            continue
        is_alike = sibling.attrs.get("class") == node.attrs.get("class")
        is_shown = "hidden" not in sibling.attrs and "none" not in sibling.attrs.sget("style")
        if is_alike and is_shown and has_price(sibling.text()):
            return True
    return False


def _follows_an_opener(node: LexborNode) -> bool:
    """Tell whether the element before this one opens it, as a question opens its answer."""
    before = node.prev
    while before is not None and not before.is_element_node:
        before = before.prev
    if before is None:
        return False
    if before.tag in ("select", "dt") or _OPENER.search(_names(before.attributes)):
        return True
    if before.tag == "button":
        return before.attrs.get("type") != "submit" and not calls_to_action(before.text().strip())
    is_heading = before.tag in ("h2", "h3", "h4", "h5")
    return is_heading and (before.text().rstrip().endswith("?") or bool(before.css_first("button")))


def _names(attributes: Attributes) -> str:
    """Join an element's id, class, role and attribute names, in lower case."""
    named = (attributes.get(name) or "" for name in ("id", "class", "role", "hidden"))
    return " ".join((*named, *attributes)).lower()
