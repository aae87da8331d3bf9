"""Speeds up the regular expressions that are tried on much text, and seldom match.

Python's `re` tries each alternative at each character. The Rust engine that comes with pydantic
reads each character once, but it has no lookaround and does not tell where a match is. So it only
rules text out, with a looser form of the same expression, and `re` has the last word.
"""

import re
from collections.abc import Callable, Iterable
from functools import cached_property

from pydantic_core import SchemaValidator, core_schema

_ESCAPE = r"\\."
_CHARACTER_SET = rf"\[\^?\]?(?:{_ESCAPE}|[^\]\\])*\]"
_UNGROUPED = rf"{_ESCAPE}|{_CHARACTER_SET}|[^()\[\\]"
_LOOKAROUND = rf"\(\?<?[=!](?:{_UNGROUPED}|\((?:{_UNGROUPED})*\))*\)"
_TOKEN = re.compile(
    rf"(?P<lookaround>{_LOOKAROUND})|\{{(?P<at_least>\d+),\d+\}}"
    rf"|{_ESCAPE}|{_CHARACTER_SET}|\(\?i:|(?s:.)"
)
# Rust has other ideas of these. It takes an accent or an emoji's modifier for part of a word.
_IN_RUST = {r"\w": r"[\pL\pN_]", r"\W": r"[^\pL\pN_]", r"\s": r"[\s\x1c-\x1f]", r"\b": ""}
_FORMS_OF_I = (
    "iIİı"  # Python ignores the difference between these as one of case, and Rust does not
)


class FilteredPattern:
    """Gives the same results as a compiled pattern, and is far quicker where there is no match."""

    def __init__(self, pattern: re.Pattern[str]) -> None:
        """Wrap a pattern that has no back-reference, and no flag but IGNORECASE and MULTILINE."""
        self._pattern = pattern

    @cached_property
    def may_match(self) -> Callable[[str], bool]:
        """Return a test that all the text with a match passes, and little other text."""
        return _matcher(_loosened(self._pattern))

    def search(self, text: str) -> re.Match[str] | None:
        return self._pattern.search(text) if self.may_match(text) else None

    def findall(self, text: str) -> list[str]:
        return self._pattern.findall(text) if self.may_match(text) else []

    def sub(self, replacement: str, text: str) -> str:
        return self._pattern.sub(replacement, text) if self.may_match(text) else text


def any_of(literals: Iterable[str]) -> Callable[[str], bool]:
    """Return a test of whether a text holds any of the literals."""
    alternatives = ("".join(f"\\x{{{ord(c):x}}}" for c in literal) for literal in literals)
    return _matcher("|".join(alternatives) or r"[^\s\S]")


def _loosened(pattern: re.Pattern[str]) -> str:
    """Return the expression for Rust's engine, with no lookaround, boundary or upper limit."""
    ignores_case = pattern.flags & re.IGNORECASE or "(?i:" in pattern.pattern
    parts = ["(?mi)" if ignores_case else "(?m)"]
    for token in _TOKEN.finditer(pattern.pattern):
        if token["lookaround"]:
            continue
        if token["at_least"]:  # to count up to a limit would take the engine many more states
            parts.append(f"{{{token['at_least']},}}")
            continue
        part = re.sub(_ESCAPE, lambda escape: _IN_RUST.get(escape[0], escape[0]), token[0])
        if ignores_case and _matches_an_i(token[0]):
            part = f"[{part}{_FORMS_OF_I}]"
        parts.append(part)
    return "".join(parts)


def _matches_an_i(token: str) -> bool:
    if token.startswith("["):
        return bool(re.match(token, "i", re.IGNORECASE))
    return token in _FORMS_OF_I


def _matcher(expression: str) -> Callable[[str], bool]:
    schema = core_schema.str_schema(pattern=expression, regex_engine="rust-regex")
    is_valid = SchemaValidator(schema).isinstance_python
    # With a lone surrogate left in, no text would be valid.
    return lambda text: is_valid(text.encode(errors="replace"))
