"""Applies CSS to one page: style attributes, style sheets, and the classes of frameworks."""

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

NEVER_SHOWN = markup.case_sensitive_pattern("never_shown")
_SHOWN_SOMETIMES = markup.case_sensitive_pattern("shown_sometimes")
_EFFECT_BY_CLASS = {
    name: effect
    for effect in Effect
    if effect not in (Effect.CLIPPED, Effect.TINY)
    for name in markup.words(f"{effect.name.lower()}_classes")
}
_CLASS_NAMES = frozenset(_EFFECT_BY_CLASS)
_ATTRIBUTES = [re.compile(rf"""{name}=("[^"]*"|'[^']*'|[^\s>]+)""") for name in ("class", "id")]
# These compare with `CssRule.precedence`: like a selector with 1000 ids, and like a lone class.
_STYLE_ATTRIBUTE_RANK = (False, True, 1000)
_FRAMEWORK_CLASS_RANK = (False, True, 0, 1, 1000)
_MAX_NAMED = 1000
_MAX_SELECTORS = 400  # each costs a pass over the whole page


def classes_and_ids(html: str) -> set[str]:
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
    """Return what an element's own framework classes and style attribute do to it."""
    effects = css.declared_effects(style) if style else frozenset()
    if known := _CLASS_NAMES.intersection(classes.split()):
        effects = effects.union(map(_EFFECT_BY_CLASS.__getitem__, known))
    if "hidden-" in classes and NEVER_SHOWN.search(classes):
        effects |= {Effect.COLLAPSED}
    return effects


class Styles:
    """Finds the rules that hide or strike out each element, and those that may undo that."""

    def __init__(
        self, tree: LexborHTMLParser, names: set[str], sheets: Sequence[tuple[StyleSheet, str]]
    ) -> None:
        """Match the hiding rules of `sheets`, which come in page order, each with its scope.

        `names` are the classes and ids on the page.
        """
        self._tree = tree
        self._sheets = [sheet for sheet, _ in sheets]
        self._match_cache: dict[str, set[int]] = {}
        self.rules: dict[int, list[tuple[CssRule, int]]] = defaultdict(list)  # by element
        for number, (sheet, scope) in enumerate(sheets):
            for rule in sheet.hiding:
                if rule.names <= names:
                    for element in self._matching(scope + rule.selector):
                        self.rules[element].append((rule, number))

    def effects(self, node: LexborNode, attributes: Attributes) -> Effects:
        """Return the effects that hold for the element on every screen when the page loads."""
        style = attributes.get("style") or ""
        effects = own_effects(attributes.get("class") or "", style)
        for rule, _ in self.rules.get(node.mem_id, ()):
            effects |= rule.effects
        if "hidden" in attributes:
            effects |= {Effect.COLLAPSED}
        if effects <= css.LAYOUT:
            return frozenset()
        if effects & css.HIDING and _SHOWN_SOMETIMES.search(attributes.get("class") or ""):
            effects -= css.HIDING
        if Effect.TINY in effects and any(child.attributes for child in node.iter()):
            effects -= {Effect.TINY}  # a way to close the gaps between children with their own size
        return frozenset(
            effect
            for effect in effects - css.LAYOUT
            if not self._is_undone(node, attributes, effect)
        )

    def overrides(
        self, node: LexborNode, attributes: Attributes, effect: Effect
    ) -> Iterator[CssRule]:
        """Yield the rules that would undo an effect, now or in another state of the page."""
        own_names = {*(attributes.get("class") or "").split(), attributes.get("id") or ""} - {""}
        names = set(own_names)  # an overriding rule must mention one of these
        ranks = []  # of the rules that cause the effect
        for rule, number in self.rules.get(node.mem_id, ()):
            if effect in rule.effects:
                names |= rule.names or {node.tag or ""}
                ranks.append(rule.precedence(effect, number))
        if effect in css.declared_effects(attributes.get("style") or ""):
            ranks.append(_STYLE_ATTRIBUTE_RANK)
        rank_to_beat = max(ranks, default=_FRAMEWORK_CLASS_RANK)

        for number, sheet in enumerate(self._sheets):
            candidates = (rule for name in names for rule in sheet.rules_undoing(effect, name))
            for rule in candidates:
                if not rule.may_style(node.tag, own_names):
                    continue
                is_responsive = rule.nesting.is_conditional and not ranks
                if is_responsive or rule.precedence(effect, number) > rank_to_beat:
                    yield rule

    def _is_undone(self, node: LexborNode, attributes: Attributes, effect: Effect) -> bool:
        if css.undoes(attributes.get("style") or "", effect):
            return True
        overrides = self.overrides(node, attributes, effect)
        return any(node.mem_id in self._matching(rule.selector) for rule in overrides)

    def _matching(self, selector: str) -> set[int]:
        if selector not in self._match_cache and len(self._match_cache) < _MAX_SELECTORS:
            self._match_cache[selector] = set()
            with suppress(SelectolaxError):  # a rule that cannot be parsed is ignored
                self._match_cache[selector] = {node.mem_id for node in self._tree.css(selector)}
        return self._match_cache.get(selector, set())
