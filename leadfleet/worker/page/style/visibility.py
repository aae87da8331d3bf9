"""Whether a visitor gets to see an element that CSS hides when the page is first shown."""

import re
from enum import Enum, auto
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from leadfleet.config import markup
from leadfleet.worker.page.detect.prices import has_price
from leadfleet.worker.page.html.link_targets import calls_to_action
from leadfleet.worker.page.style.css import Effect, Effects
from leadfleet.worker.page.style.styles import NEVER_SHOWN, Attributes, Styles, own_effects

_PANEL, _OPENER = markup.lowercase_pattern("panel"), markup.lowercase_pattern("opener")
_OPENED_STATE, _ANIMATED = (
    markup.lowercase_pattern("opened_state"),
    markup.lowercase_pattern("animated"),
)
_MAY_BE_SHOWN, _STATUS = (
    markup.lowercase_pattern("may_be_shown"),
    markup.lowercase_pattern("status_message"),
)
_SIGNED_IN_NAME = markup.lowercase_pattern("signed_in_name")
_SIGN_IN, _SIGN_OUT = markup.pattern("sign_in"), markup.pattern("sign_out")
_POINTERS = ("aria-controls", "data-target", "data-bs-target", "data-tab", "for", "href", "onclick")
_CONTROLS = ", ".join(f"[{name}]" for name in _POINTERS if name != "href") + ', a[href^="#"]'
_STREAMED = re.compile(r"\w*S:[0-9a-f]+")  # React moves these into place as the page loads
_SUBSTANCE = "h1, h2, h3, h4, li, a[href], img, iframe"
_LONGEST_MESSAGE = 300
_LONGEST_LABEL = 30
_MOST_TABS = 8
_CLOSER_LOOKS = 1000  # each reads a whole subtree


class Visibility(Enum):
    SHOWN = auto()  # on some screen, or after a click
    DOUBTFUL = auto()
    HIDDEN = auto()


class HiddenElements:
    """Judges a page's hidden elements. One is HIDDEN only if nothing suggests that it is shown."""

    def __init__(
        self, tree: LexborHTMLParser, styles: Styles, *, has_scripts: bool, lacks_sheets: bool
    ) -> None:
        self._tree, self._styles = tree, styles
        self._has_scripts, self._lacks_sheets = has_scripts, lacks_sheets
        self._looks_left = _CLOSER_LOOKS

    def judge(self, node: LexborNode, attributes: Attributes, effects: Effects) -> Visibility:
        """Decide by the first sign that applies. `effects` are the ways in which it is hidden."""
        classes, names = attributes.get("class") or "", _names(attributes)
        self._looks_left -= 1
        is_for_screen_readers = Effect.OFF_SCREEN in own_effects(classes, "")
        if is_for_screen_readers or NEVER_SHOWN.search(classes):
            return Visibility.HIDDEN
        if self._looks_left < 0:
            return Visibility.DOUBTFUL
        text = node.text(separator=" ", strip=True).strip()
        rules = [rule.selector.lower() for rule, _ in self._styles.rules.get(node.mem_id, ())]
        overrides = (rule for x in effects for rule in self._styles.overrides(node, attributes, x))
        states = [rule.selector.lower() for rule in overrides]
        if _is_for_signed_in(node, text, " ".join((names, *rules)), states):
            return Visibility.HIDDEN
        is_animated = _ANIMATED.search(f"{names} {attributes.get('style')}")
        if (is_animated and effects == {Effect.INVISIBLE}) or self._opens(node, names):
            return Visibility.SHOWN
        is_status = len(text) < _LONGEST_MESSAGE and _STATUS.search(names)
        if is_status or node.tag == "iframe" or not (text or node.css_first(_SUBSTANCE)):
            return Visibility.HIDDEN
        if any(map(_OPENED_STATE.search, states)) or (not rules and _is_price_tab(node, text)):
            return Visibility.SHOWN
        around = " ".join((names, *rules, _names(node.parent.attributes) if node.parent else ""))
        is_doubtful = (
            states
            or _PANEL.search(around)
            or _MAY_BE_SHOWN.search(" ".join((names, *rules)))
            or (rules and self._rules_may_mislead(node, attributes, effects))
            or (self._has_scripts and _is_worth_showing(node, attributes, text))
        )
        return Visibility.DOUBTFUL if is_doubtful else Visibility.HIDDEN

    def _opens(self, node: LexborNode, names: str) -> bool:
        if node.tag in ("nav", "main") or _PANEL.search(names) or _follows_an_opener(node):
            return True
        return bool(node.id and (_STREAMED.fullmatch(node.id) or node.id in self._controlled))

    def _rules_may_mislead(
        self, node: LexborNode, attributes: Attributes, effects: Effects
    ) -> bool:
        """Tell whether a sheet that was not read, or a child's own style, may undo the rules."""
        if own_effects(attributes.get("class") or "", attributes.get("style") or "") & effects:
            return False
        hides_children = effects & {Effect.COLLAPSED, Effect.OFF_SCREEN}
        return self._lacks_sheets or (not hides_children and any(node.iter()))

    @cached_property
    def _controlled(self) -> set[str]:
        """Return the ids that buttons, labels and links point at."""
        controls = (node.attributes for node in self._tree.css(_CONTROLS))
        pointers = (control.get(name) or "" for control in controls for name in _POINTERS)
        return set(re.split(r"""[\s#'"(),]+""", " ".join(pointers)))


def _is_for_signed_in(node: LexborNode, text: str, names: str, states: list[str]) -> bool:
    if states and all(map(_SIGNED_IN_NAME.search, states)):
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
    """Tell whether a script has a handle on the element, or it holds more than a label."""
    has_a_handle = any(name == "id" or name.startswith("data-") for name in attributes)
    # A script can also find an element by its class, so less text will do for one that has any.
    longest = _LONGEST_LABEL if "class" in attributes else 2 * _LONGEST_LABEL
    is_a_label = len(text) <= longest and not re.search(r"[\d@]", text)
    return has_a_handle or not is_a_label or node.css_first(_SUBSTANCE) is not None


def _is_price_tab(node: LexborNode, text: str) -> bool:
    """Tell whether the element is the twin of a shown price, as monthly is of yearly."""
    if node.parent is None or not has_price(text):
        return False
    siblings = islice(node.parent.iter(), _MOST_TABS)
    alike = (x for x in siblings if x.tag == node.tag and x != node and "hidden" not in x.attrs)
    twins = (x for x in alike if x.attrs.get("class") == node.attrs.get("class"))
    return any(has_price(x.text()) and "none" not in x.attrs.sget("style") for x in twins)


def _follows_an_opener(node: LexborNode) -> bool:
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
    named = (attributes.get(name) or "" for name in ("id", "class", "role", "hidden"))
    return " ".join((*named, *attributes)).lower()
