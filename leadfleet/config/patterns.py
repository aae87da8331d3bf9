"""Speeds up the regular expressions that are tried on much text, and seldom match.

Python's `re` tries each alternative at each character. The Rust engine that comes with pydantic
reads each character once, but it has no lookaround and does not tell where a match is. So it only
rules text out, with a looser form of the same expression, and `re` has the last word. Each filter
takes up to a few megabytes, so this is for fixed patterns, and not for those made from a question.
"""

import re
from collections.abc import Callable, Sequence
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
# Rust's idea of a word differs from Python's, and its tables are large. So any character that is
# not ASCII passes both as part of a word and as none.
_IN_RUST = {
    r"\w": r"[[:word:][:^ascii:]]",
    r"\W": r"[[:^word:]]",
    r"\s": r"[\s\x1c-\x1f]",
    r"\b": "",
}
_NEGATES_A_WORD = re.compile(r"\[\^.*\\[wW]")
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
        schema = core_schema.str_schema(pattern=_loosened(self._pattern), regex_engine="rust-regex")
        is_valid = SchemaValidator(schema).isinstance_python
        # With a lone surrogate left in, no text would be valid.
        return lambda text: is_valid(text.encode(errors="replace"))

    def search(self, text: str) -> re.Match[str] | None:
        return self._pattern.search(text) if self.may_match(text) else None

    def matching(self, lines: Sequence[str]) -> list[str]:
        """Return the lines that have a match. As a rule, one pass shows that none has."""
        return list(filter(self.search, lines)) if self.may_match("\n".join(lines)) else []

    def findall(self, text: str) -> list[str]:
        return self._pattern.findall(text) if self.may_match(text) else []

    def sub(self, replacement: str, text: str) -> str:
        return self._pattern.sub(replacement, text) if self.may_match(text) else text


def _loosened(pattern: re.Pattern[str]) -> str:
    """Return the expression for Rust's engine, with no lookaround, boundary or upper limit."""
    ignores_case = pattern.flags & re.IGNORECASE or "(?i:" in pattern.pattern
    parts = ["(?mi)" if ignores_case else "(?m)"]
    for token in _TOKEN.finditer(pattern.pattern):
        part = _loosened_token(token)
        if ignores_case and _matches_an_i(token[0]):
            part = f"[{part}{_FORMS_OF_I}]"
        parts.append(part)
    return "".join(parts)


def _loosened_token(token: re.Match[str]) -> str:
    if token["lookaround"]:
        return ""
    if token["at_least"]:  # to count up to a limit would take the engine many more states
        return f"{{{token['at_least']},}}"
    if _NEGATES_A_WORD.match(token[0]):
        return r"[\s\S]"
    return re.sub(_ESCAPE, lambda escape: _IN_RUST.get(escape[0], escape[0]), token[0])


def _matches_an_i(token: str) -> bool:
    if token.startswith("["):
        return bool(re.match(token, "i", re.IGNORECASE))
    return token in _FORMS_OF_I
