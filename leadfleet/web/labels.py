"""Rewords the causes and reasons that are made for every front end, with ids and codes."""

import re
from collections.abc import Mapping

from leadfleet.records.codes import Verdict
from leadfleet.records.crm_list import parse_crm_list
from leadfleet.web.words import CRMS, VERDICTS

_VERDICT = "|".join(Verdict)
# These match what `history.py` and `derive_note.py` in `findings` write.
_NOT_ASKED = re.compile(r"Not asked, since (?P<id>\w+) rules the company out\.")
_REMOVED = re.compile(r"(?P<id>\w+): removed")
_CHANGED = re.compile(
    rf"(?P<id>\w+): (?:(?P<before>{_VERDICT}) -> )?(?P<after>{_VERDICT}) \(\w+\)"
    r'(?: "(?P<quote>.*)")?'
)


def labelled_cause(cause: str, wordings: Mapping[str, str]) -> str:
    """Return a cause with its question and verdicts in words. `wordings` has each by its id."""

    def wording(question_id: str) -> str:
        return wordings.get(question_id) or question_id.replace("_", " ")

    if not_asked := _NOT_ASKED.fullmatch(cause):
        return f"Not asked, since it had failed on “{wording(not_asked['id'])}”."
    if removed := _REMOVED.fullmatch(cause):
        return f"No longer asked: {wording(removed['id'])}"
    changed = _CHANGED.fullmatch(cause)
    if not changed:
        return cause
    verdicts = [VERDICTS[Verdict(code)] for code in changed.group("before", "after") if code]
    text = f"{wording(changed['id'])} {' → '.join(verdicts)}."
    return f"{text} “{changed['quote']}”" if changed["quote"] else text


def labelled_list(name: str) -> str:
    """Return the name of a file as it is, and one like "hubspot:Customers" in words."""
    crm_list = parse_crm_list(name)
    return f"“{crm_list.name}” in {CRMS[crm_list.crm]}" if crm_list else name
