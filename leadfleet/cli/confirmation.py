"""Asks the user to confirm a change that has only been previewed."""

import sys
from dataclasses import dataclass

from leadfleet.errors import BadInput


@dataclass(frozen=True)
class Consent:
    """Holds the --apply and --yes flags of a command that is a dry run by default."""

    apply: bool
    yes: bool

    def __post_init__(self) -> None:
        if self.yes and not self.apply:
            raise BadInput("--yes only answers the question that --apply asks. Add --apply.")

    def user_agrees(self, question: str) -> bool:
        """Tell whether the user agrees. Ask the question unless --yes was given."""
        if self.yes:
            return True
        print(f"{question} [y/N] ", end="", flush=True)
        answer = sys.stdin.readline()
        if not answer:
            raise BadInput("Nobody answered, so nothing was written. In a script, add --yes.")
        return answer.strip().casefold() in ("y", "yes")
