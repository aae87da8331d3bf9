"""Applying CSS to one page: style attributes, style sheets, and the classes of frameworks."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from leadfleet.config import markup
from leadfleet.worker.page.style import css
from leadfleet.worker.page.style.css import CssRule, Effect, Effects, StyleSheet

Attributes = Mapping[str, str | None]
SCOPE = "data-scope"  # on a <style> that holds for part of the page, a selector for that part

NEVER_SHOWN = markup.lowercase_pattern("never_shown")
_SHOWN_SOMETIMES = markup.lowercase_pattern("shown_sometimes")
_CLASSES = {
    name: effect
    for effect in Effect
    if effect not in (Effect.CLIPPED, Effect.TINY)
    for name in markup.words(f"{effect.name.lower()}_classes")
}
_CLASS_NAMES = frozenset(_CLASSES)
_ATTRIBUTES = [re.compile(rf"""{name}=("[^"]*"|'[^']*'|[^\s>]+)""") for name in ("class", "id")]
_STYLE_ATTRIBUTE_RANK = (False, True, 1000)
_FRAMEWORK_CLASS_RANK = (False, True, 0, 1, 1000)
_MAX_NAMED = 1000
_MAX_SELECTORS = 400  # each costs a pass over the whole page


def names_on(html: str) -> set[str]:
    """Return the classes and ids in a page, which is quicker than to visit its elements."""
    values = {value for attribute in _ATTRIBUTES for value in attribute.findall(html)}
    return set(" ".join(values).replace('"', " ").replace("'", " ").split())


def elements_named(
    tree: LexborHTMLParser, names: set[str], hints: Sequence[str]
) -> list[LexborNode]:
    """Return the elements whose class or id holds one of the hints. `names` are the page's."""
    joined = " ".join(names).lower()
    selectors = [f'[class*="{hint}" i], [id*="{hint}" i]' for hint in hints if hint in joined]
    return tree.css(f":is({', '.join(selectors)})")[:_MAX_NAMED] if selectors else []


def own_effects(classes: str, style: str) -> Effects:
    """Return what a framework's classes and the style attribute do to an element."""
    effects = css.declared(style) if style else frozenset()
    if known := _CLASS_NAMES.intersection(classes.split()):
        effects = effects.union(map(_CLASSES.__getitem__, known))
    if "hidden-" in classes and NEVER_SHOWN.search(classes):
        effects |= {Effect.COLLAPSED}
    return effects


class Styles:
    """Finds the rules that hide or strike out each element, and those that may undo that."""

    def __init__(
        self, tree: LexborHTMLParser, names: set[str], sheets: Sequence[tuple[StyleSheet, str]]
    ) -> None:
        """`sheets` are in the page's order, each with its SCOPE."""
        self._tree = tree
        self._sheets = [sheet for sheet, _ in sheets]
        self._matches: dict[str, set[int]] = {}
        self.rules: dict[int, list[tuple[CssRule, int]]] = defaultdict(list)  # by element
        for number, (sheet, scope) in enumerate(sheets):
            for rule, needed in sheet.hiding:
                if needed <= names:
                    for element in self._matching(scope + rule.selector):
                        self.rules[element].append((rule, number))

    def effects(self, node: LexborNode, attributes: Attributes) -> Effects:
        """Return what holds for the element on every screen, as the page is first shown."""
        style = attributes.get("style") or ""
        effects = own_effects(attributes.get("class") or "", style)
        for rule, _ in self.rules.get(node.mem_id, ()):
            effects |= css.declared(rule.declarations)
        if "hidden" in attributes:
            effects |= {Effect.COLLAPSED}
        if effects & css.HIDING and _SHOWN_SOMETIMES.search(attributes.get("class") or ""):
            effects -= css.HIDING
        if Effect.TINY in effects and any(child.attributes for child in node.iter()):
            effects -= {Effect.TINY}  # a way to close the gaps between children with their own size
        return frozenset(
            effect
            for effect in effects - css.LAYOUT
            if not css.undoes(style, effect)
            if not any(self._holds(rule, node) for rule in self.overrides(node, attributes, effect))
        )

    def overrides(
        self, node: LexborNode, attributes: Attributes, effect: Effect
    ) -> Iterator[CssRule]:
        """Yield the rules that would undo an effect, now or in another state of the page."""
        own_names = {*(attributes.get("class") or "").split(), attributes.get("id") or ""} - {""}
        names, ranks = set(own_names), []
        for rule, number in self.rules.get(node.mem_id, ()):
            if effect in css.declared(rule.declarations):
                names |= css.names_in(rule.selector) or {node.tag or ""}
                ranks.append(rule.precedence(effect, number))
        if effect in css.declared(attributes.get("style") or ""):
            ranks.append(_STYLE_ATTRIBUTE_RANK)
        rank = max(ranks, default=_FRAMEWORK_CLASS_RANK)
        for number, sheet in enumerate(self._sheets):
            for rule in (rule for name in names for rule in sheet.rules_undoing(effect, name)):
                if _may_style(rule, node, own_names):
                    is_responsive = rule.is_conditional and not ranks
                    if is_responsive or rule.precedence(effect, number) > rank:
                        yield rule

    def _holds(self, rule: CssRule, node: LexborNode) -> bool:
        return node.mem_id in self._matching(rule.selector)

    def _matching(self, selector: str) -> set[int]:
        if selector not in self._matches and len(self._matches) < _MAX_SELECTORS:
            self._matches[selector] = set()
            with suppress(SelectolaxError):  # a rule that cannot be parsed is ignored
                self._matches[selector] = {node.mem_id for node in self._tree.css(selector)}
        return self._matches.get(selector, set())


def _may_style(rule: CssRule, node: LexborNode, own_names: set[str]) -> bool:
    """Tell whether the rule is about this element, though it may need more classes to match."""
    subject = css.subject_of(rule.selector)
    if re.search("::|:before|:after", subject):
        return False
    if names := css.names_in(subject):
        return not names.isdisjoint(own_names)
    return re.split(r"[:\[]", subject)[0] in ("", "*", node.tag)
