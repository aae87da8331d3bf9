"""Asking before a change that was only shown so far."""

import sys
from dataclasses import dataclass

from leadfleet.errors import BadInput


@dataclass(frozen=True)
class Consent:
    apply: bool
    yes: bool

    def __post_init__(self) -> None:
        if self.yes and not self.apply:
            raise BadInput("--yes only answers the question that --apply asks. Add --apply.")

    def is_given(self, question: str) -> bool:
        if self.yes:
            return True
        print(f"{question} [y/N] ", end="", flush=True)
        if not (answer := sys.stdin.readline()):
            raise BadInput("Nobody answered, so nothing was written. In a script, add --yes.")
        return answer.strip().casefold() in ("y", "yes")
