"""Rewords the causes in a company's history, which are stored as text with ids and codes."""

import re
from collections.abc import Mapping

from leadfleet.records.codes import Verdict
from leadfleet.web.words import VERDICTS

_VERDICT = "|".join(Verdict)
# These match what `findings/history.py` writes.
_REMOVED = re.compile(r"(?P<id>\w+): removed")
_CHANGED = re.compile(
    rf"(?P<id>\w+): (?:(?P<before>{_VERDICT}) -> )?(?P<after>{_VERDICT}) \(\w+\)"
    r'(?: "(?P<quote>.*)")?'
)


def labelled_cause(cause: str, wordings: Mapping[str, str]) -> str:
    """Return a cause with its question and verdicts in words. `wordings` has each by its id."""

    def wording(question_id: str) -> str:
        return wordings.get(question_id) or question_id.replace("_", " ")

    if removed := _REMOVED.fullmatch(cause):
        return f"No longer asked: {wording(removed['id'])}"
    changed = _CHANGED.fullmatch(cause)
    if not changed:
        return cause
    verdicts = [VERDICTS[Verdict(code)] for code in changed.group("before", "after") if code]
    text = f"{wording(changed['id'])} {' → '.join(verdicts)}."
    return f"{text} “{changed['quote']}”" if changed["quote"] else text
