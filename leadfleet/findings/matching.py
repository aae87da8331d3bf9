"""Matches findings to a version's questions, and picks the better of two."""

from collections.abc import Iterable

from leadfleet.config.version import QuestionKey, Version
from leadfleet.records.codes import FoundBy
from leadfleet.records.finding import Finding
from leadfleet.records.note import Reading


def matching(version: Version, candidates: Iterable[Finding]) -> dict[str, Finding]:
    """Return the best candidate that was asked exactly as each of the version's questions is."""
    best = best_by_key(candidates)
    return {name: best[key] for name, (key, _) in version.question_keys.items() if key in best}


def stand_ins(version: Version, candidates: Iterable[Finding]) -> dict[str, Finding]:
    """Return answers to the very same words that were given under another context or model.

    Such an answer stands until the question can be asked again. An answer to other words never
    does, whatever the question's id.
    """
    best: dict[str, Finding] = {}
    for finding in candidates:
        if finding.answer.source is FoundBy.MODEL and not finding.is_empty:
            _keep_the_better(best, finding.answer.wording, finding)
    keys = version.question_keys.items()
    return {name: best[wording] for name, (_, wording) in keys if wording in best}


def best_by_key(candidates: Iterable[Finding]) -> dict[str, Finding]:
    """Return the best finding from the site for each question key."""
    best: dict[str, Finding] = {}
    for finding in candidates:
        if finding.is_from_the_site:
            _keep_the_better(best, finding.answer.key, finding)
    return best


def is_outdated(finding: Finding, question: QuestionKey) -> bool:
    """Tell whether the finding was made under another context, model or wording."""
    return finding.answer.key != question.key


def is_better(finding: Finding, than: Finding) -> bool:
    """Tell whether a finding should replace another for the same question.

    The one whose evidence was read later wins, unless the model gave no answer in it.
    """
    if finding.answer.source is FoundBy.MODEL and finding.is_empty != than.is_empty:
        return than.is_empty
    return _was_read_later(finding.reading, than.reading)


def _keep_the_better(best: dict[str, Finding], name: str, finding: Finding) -> None:
    if name not in best or is_better(finding, best[name]):
        best[name] = finding


def _was_read_later(reading: Reading, than: Reading) -> bool:
    """Compare the pages that both have, since each may also rest on older or newer ones."""
    if reading is than:  # as when a finding meets itself
        return False
    ours = {page.url: page.fetched_at for page in reading.pages}
    theirs = {page.url: page.fetched_at for page in than.pages}
    common = ours.keys() & theirs.keys()
    our_time = max((ours[url] for url in common), default=reading.read_at)
    their_time = max((theirs[url] for url in common), default=than.read_at)
    return (our_time, reading.at) > (their_time, than.at)
