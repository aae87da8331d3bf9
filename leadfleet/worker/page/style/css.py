"""Parses a style sheet for the rules that hide text, strike it out, or undo either."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import accumulate
from math import inf
from typing import NamedTuple, Self

from leadfleet.config import markup
from leadfleet.config.patterns import FilteredPattern


class Effect(Enum):
    """Names a thing that CSS can do to an element's text."""

    COLLAPSED = auto()  # display: none
    CLIPPED = auto()  # it has no height, like a closed panel
    INVISIBLE = auto()  # it keeps its room
    OFF_SCREEN = auto()
    TINY = auto()
    STRUCK = auto()
    APART = auto()  # it does not touch the text beside it
    SPREADS = auto()  # nor do its children touch each other

    __hash__ = object.__hash__  # Enum's own is written in Python, and these are hashed very often


Effects = frozenset[Effect]
LAYOUT = frozenset({Effect.APART, Effect.SPREADS})
HIDING = frozenset(Effect) - LAYOUT - {Effect.STRUCK}

# _CAUSES finds the declarations that have an effect, and _PROPERTIES those that may override it.
# Both are matched against declarations in the form that `_compact` gives them.
_CAUSES = {
    Effect.COLLAPSED: r"^(?>.*;display:)none",  # the last value counts
    Effect.CLIPPED: r"^(?=.*;overflow(-y)?:hidden)(?!.*;padding).*;(max-)?height:0(px)?[;!]",
    Effect.INVISIBLE: r";visibility:(hidden|collapse)",
    Effect.OFF_SCREEN: r"^(?=.*;position:(absolute|fixed)).*;(left|top|right):-(999|\d{4,})"
    r"|;clip:rect\([01](px)?,?[01](px)?,?[01]|;clip-path:inset\(50%\)|;left:-9{4,}px",
    Effect.TINY: r";font-size:(0(px|r?em|pt)?|1px)[;!]|;text-indent:-(999|\d{4,})(px|r?em)",
    Effect.STRUCK: r";(--framer-)?text-decoration(-line)?:[^;]*line-through",
    Effect.APART: r";display:(block|flex|grid)|;(margin|padding)(-left|-right):[.0]*[1-9]",
    Effect.SPREADS: r";display:(inline-)?(flex|grid)",
}
_PROPERTIES = {
    Effect.COLLAPSED: r";display:",
    Effect.CLIPPED: r";((max-|min-)?height|overflow(-y)?|padding[\w-]*):",
    Effect.INVISIBLE: r";(visibility|animation(-name)?):",
    Effect.OFF_SCREEN: r";(left|top|right|inset|clip(-path)?|position:(static|relative))\b",
    Effect.TINY: r";(font(-size)?|text-indent):",
    Effect.STRUCK: r";text-decoration(-line)?:",
}
_CAUSE_PATTERNS = {effect: re.compile(cause) for effect, cause in _CAUSES.items()}
_PROPERTY_PATTERNS = {effect: re.compile(names) for effect, names in _PROPERTIES.items()}
# A quick filter for _CAUSES. "y" ends display and visibility, and "t" ends height.
_MAY_HIDE = FilteredPattern(
    re.compile(r"y ?: ?(?:none|hidden|coll)|t ?: ?0|line-thr|clip|-\d{3}|size ?: ?[01](?:[^.\d]|$)")
)
_COMMENT_OR_STRING = re.compile(r"""/\*.*?(?:\*/|\Z)|"[^"\n]*"|'[^'\n]*'""", re.DOTALL)
_SYNTAX = re.compile(r"[{};]|^/\*")
_SELECTOR = re.compile(r"(?:\\.|\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]|[^,])+")
_ARGUMENTS = re.compile(r"\((?:[^()]|\([^()]*\))*\)|(?<!\\)\[[^\[\]]*\]")
_NAME = re.compile(r"[.#]((?:[\w-]|\\.)+)")
_WORD = re.compile(r"[\w-]+")
_NEEDS_ESCAPING = re.compile(r"[^\w-]")
# Other pseudo-classes depend on what the visitor does, and pseudo-elements hold no text.
_DYNAMIC = re.compile(r"(?<!\\):(?!not\(|is\(|where\(|root|nth-|(?:first|last|only)-(?:child|of))")
_UNCONDITIONAL = re.compile(r"@layer\b[\w\s.-]*|@media\s+(?:only\s+)?(?:screen|all)")
_BY_WIDTH = re.compile(
    r"@media(?: only)?(?: screen| all)?(?:(?: ?and)? ?\(m..-width: ?[\d.]+px\))+"
)
_IMPORT = re.compile(r"""@import\s*(?:url\()?\s*["']?([^"')\s;]+)["']?\s*\)?\s*;""")
_NOT_ON_SCREEN = re.compile(r"@\S*keyframes|@media\s+(?:only\s+)?print[^,]*$")
_BEFORE_SCRIPTS = markup.pattern("before_scripts")
_MAX_NESTING = 16
_LONGEST_SELECTOR = 500


class Nesting(NamedTuple):
    """Describes the blocks that a rule is inside of."""

    is_conditional: bool = False  # the rule holds only on some screens, or is in another rule
    is_layered: bool = False
    condition: str = ""  # their preludes, such as "@media print"


# A list of selectors in one piece, its declarations, its position and its nesting. A sheet has
# thousands, few of which matter, so this is a plain tuple.
_Block = tuple[str, str, int, Nesting]


@dataclass(frozen=True)
class CssRule:
    """Holds a selector and its declarations, with their place in the style sheet."""

    selector: str
    declarations: str
    position: int
    nesting: Nesting

    @cached_property
    def effects(self) -> Effects:
        return declared_effects(self.declarations)

    @cached_property
    def names(self) -> frozenset[str]:
        """Return the classes and ids that a page must have for the selector to match."""
        return _names_in(self.selector)

    def precedence(self, effect: Effect, sheet_number: int) -> tuple[int, ...]:
        """Rank the rule in the cascade, for the properties that bear on `effect`."""
        is_important = "!" in self.declarations and bool(
            re.search(_PROPERTIES[effect] + "[^;]*!important", _compact(self.declarations))
        )
        is_unlayered = not self.nesting.is_layered
        return is_important, is_unlayered, *self._specificity, sheet_number, self.position

    def may_style(self, tag: str | None, own_names: set[str]) -> bool:
        """Tell whether the rule is about an element, though it may need more classes to match."""
        names, tags = self._subject
        return not names.isdisjoint(own_names) or tag in tags or "*" in tags

    @cached_property
    def _specificity(self) -> tuple[int, int, int]:
        ids = self.selector.count("#")
        classes = len(re.findall(r"(?<!\\)[.:\[]", self.selector))  # with attributes and the like
        tags = len(re.findall(r"(?:^|[\s>+~])[a-z]", self.selector))
        return ids, classes, tags

    @cached_property
    def _subject(self) -> tuple[frozenset[str], tuple[str, ...]]:
        """Return the names, or else the tag, that the selector's last compound asks for."""
        flat = _ARGUMENTS.sub(lambda found: re.sub(r"[\s>+~]", "", found[0]), self.selector)
        subject = re.split(r"[\s>+~]", flat)[-1]
        if re.search("::|:before|:after", subject):
            return frozenset(), ()
        if names := _names_in(subject):
            return names, ()
        return frozenset(), (re.split(r"[:\[]", subject)[0] or "*",)


class StyleSheet:
    """Parses a style sheet once, so that it can be applied to any number of pages."""

    def __init__(self, css: str) -> None:
        self._blocks = list(_blocks(css))
        selectors = [block[0] for block in self._blocks]
        self._selectors = "\n".join(selectors)
        self._selector_ends = list(accumulate(len(selector) + 1 for selector in selectors))
        self._undoing_cache: dict[tuple[str, Effect], list[CssRule]] = {}
        self.imports: list[str] = _IMPORT.findall(css[:2000])
        rules = []
        for block in self._blocks:
            if _hides_or_strikes(block[1]):
                rules += _rules_of(block)
        candidates = [rule for rule in rules if not rule.nesting.is_conditional]
        candidates += _collapsing_at_every_width(rules)
        self.hiding = [  # the rules that hide or strike out
            rule
            for rule in candidates
            if not (_DYNAMIC.search(rule.selector) or _BEFORE_SCRIPTS.search(rule.selector))
        ]

    def for_media(self, media: str) -> Self:
        """Return the sheet under a `media` attribute. One for only some screens hides nothing."""
        if _UNCONDITIONAL.fullmatch(f"@media {media.partition(',')[0].strip()}"):
            return self
        sheet = copy(self)
        sheet.hiding = []
        return sheet

    def rules_undoing(self, effect: Effect, name: str) -> list[CssRule]:
        """Return the rules that undo an effect and whose selector mentions a class, id or tag."""
        if (name, effect) not in self._undoing_cache:
            self._undoing_cache[name, effect] = list(self._find_rules_undoing(effect, name))
        return self._undoing_cache[name, effect]

    def _find_rules_undoing(self, effect: Effect, name: str) -> Iterator[CssRule]:
        escaped = _NEEDS_ESCAPING.sub(lambda found: f"\\{found[0]}", name)
        for block in self._blocks_mentioning(escaped):
            if undoes(block[1], effect):
                for rule in _rules_of(block):
                    if name in _WORD.findall(rule.selector) or name in rule.names:
                        yield rule

    def _blocks_mentioning(self, text: str) -> Iterator[_Block]:
        """Yield the blocks that have the text in their selectors."""
        position = self._selectors.find(text) if self._blocks else -1
        while position >= 0:
            index = bisect_right(self._selector_ends, position)
            yield self._blocks[index]
            position = self._selectors.find(text, self._selector_ends[index])


@lru_cache(maxsize=1024)
def declared_effects(declarations: str) -> Effects:
    """Return what the declarations of a rule or a style attribute do to text."""
    compact = _compact(declarations)
    return frozenset(effect for effect, cause in _CAUSE_PATTERNS.items() if cause.search(compact))


def undoes(declarations: str, effect: Effect) -> bool:
    """Tell whether the declarations give a harmless value to a property that causes `effect`."""
    if not declarations or not _PROPERTY_PATTERNS[effect].search(_compact(declarations)):
        return False
    return effect not in declared_effects(declarations)


def _names_in(selector: str) -> frozenset[str]:
    names = _NAME.findall(_ARGUMENTS.sub("", selector))
    return frozenset(name.replace("\\", "") for name in names)


def _hides_or_strikes(declarations: str) -> bool:
    if not _MAY_HIDE.may_match(declarations.lower()):
        return False
    return bool(declared_effects(declarations) - LAYOUT)


def _collapsing_at_every_width(rules: list[CssRule]) -> Iterator[CssRule]:
    """Yield a rule for each selector that several media queries hide, with no width left out."""
    covered: dict[str, float] = {}  # by selector: the width up to which it is hidden
    by_width = (rule for rule in rules if _BY_WIDTH.fullmatch(rule.nesting.condition))
    for rule in sorted(by_width, key=lambda rule: _width(rule, "min", 0)):
        leaves_no_gap = _width(rule, "min", 0) <= covered.get(rule.selector, 0) + 1
        if leaves_no_gap and Effect.COLLAPSED in rule.effects:
            covered[rule.selector] = max(_width(rule, "max", inf), covered.get(rule.selector, 0))
            if covered[rule.selector] == inf:
                yield replace(rule, nesting=rule.nesting._replace(is_conditional=False))


def _width(rule: CssRule, bound: str, default: float) -> float:
    found = re.search(rf"{bound}-width: ?(\d+)", rule.nesting.condition)
    return float(found[1]) if found else default


def _compact(declarations: str) -> str:
    """Return the declarations in lower case with no spaces, each between two semicolons."""
    return ";" + "".join(declarations.lower().split()) + ";"


def _rules_of(block: _Block) -> list[CssRule]:
    """Return a rule for each of the block's selectors."""
    selector_list, declarations, position, nesting = block
    selectors = map(str.strip, _SELECTOR.findall(selector_list))
    usable = (selector for selector in selectors if 0 < len(selector) <= _LONGEST_SELECTOR)
    return [CssRule(selector, declarations, position, nesting) for selector in usable]


def _blocks(css: str) -> Iterator[_Block]:
    """Yield each innermost block, with its list of selectors still in one piece."""
    # Drop the comments, and the strings that hold a brace or a semicolon.
    css = _COMMENT_OR_STRING.sub(lambda found: "" if _SYNTAX.search(found[0]) else found[0], css)
    enclosing: list[str] = []  # the preludes of the open blocks, such as "@media print"
    nesting = Nesting()
    is_skipped = False
    for position, block in enumerate(css.split("}")):
        preludes = block.split("{")
        declarations = preludes.pop()
        # One prelude is a plain rule. More open an enclosing block, and none closes one.
        if len(preludes) != 1:
            opened = [prelude.rpartition(";")[2].strip() for prelude in preludes[:-1]]
            enclosing = enclosing + opened if opened else enclosing[:-1]
            if len(enclosing) > _MAX_NESTING:
                return
            nesting = Nesting(
                is_conditional=not all(map(_UNCONDITIONAL.fullmatch, enclosing)),
                is_layered=any(prelude.startswith("@layer") for prelude in enclosing),
                condition=" ".join(enclosing),
            )
            is_skipped = any(map(_NOT_ON_SCREEN.match, enclosing))
        if preludes and not is_skipped:
            selector = preludes[-1].rpartition(";")[2].strip()
            if nesting.is_conditional and selector.startswith(("&", "@")):
                selector = _resolve_nesting(selector, enclosing)
            yield selector, declarations, position, nesting


def _resolve_nesting(prelude: str, enclosing: list[str]) -> str:
    """Return the full selector for a nested "&:hover" or "@media" block."""
    selectors = [outer for outer in enclosing if not outer.startswith("@")]
    parent = selectors[-1] if selectors else ""
    return prelude.replace("&", parent) if "&" in prelude else parent
