"""Works out what is still to be found out about a company, under a recheck policy."""

from collections.abc import Collection

from leadfleet.config.criterion import Criterion
from leadfleet.config.icp import Icp
from leadfleet.config.questions import Question, own_max_age
from leadfleet.config.version import Version
from leadfleet.findings.matching import is_outdated
from leadfleet.records.codes import FoundBy, Verdict
from leadfleet.records.finding import Finding, Findings
from leadfleet.records.note import Evidence
from leadfleet.records.recheck import LONG_AGO, Recheck


def open_questions(
    version: Version, findings: Findings, recheck: Recheck, settled: Collection[str] = ()
) -> list[Question]:
    """Return the questions for which the site is to be read, apart from the `settled` ones."""

    def is_open(question: Question) -> bool:
        if question.on_site in (None, FoundBy.OPENER) or question.id in settled:
            return False
        finding = findings.get(question.id)
        return finding is None or not will_do(version, question, finding, recheck)

    icp = version.icp
    questions = list(filter(is_open, icp.questions))
    open_ids = {question.id for question in questions}
    standing = {name: finding for name, finding in findings.items() if name not in open_ids}
    if ruling_out(icp, standing):
        return []
    # One that has been answered before is kept up to date, since its evidence is shown.
    needless = needless_members(icp, standing) - findings.keys()
    return [question for question in questions if question.id not in needless]


def will_do(version: Version, question: Question, finding: Finding, recheck: Recheck) -> bool:
    """Tell whether a finding answers its question with no more work."""
    if not finding.is_from_the_site:
        return True
    if is_too_old(question, finding, recheck):
        return False
    return may_be_renewed(version, question, finding, recheck)


def is_too_old(question: Question, finding: Finding, recheck: Recheck) -> bool:
    """Tell whether the finding's pages were read too long ago for this question."""
    if question.on_site is FoundBy.OPENER:
        return False
    oldest = recheck.oldest_evidence(own_max_age(question))
    return finding.is_from_the_site and finding.reading.read_at < oldest


def may_be_renewed(
    version: Version, question: Question, finding: Finding, recheck: Recheck
) -> bool:
    """Tell whether a finding would do again if the site's text turned out to be unchanged."""
    if is_outdated(finding, version.question_keys[question.id]):
        return False
    if recheck.site and finding.visit and finding.visit.company != recheck.site:
        return False
    return (finding.answer.asked_at or LONG_AGO) >= (recheck.asked_since or LONG_AGO)


def ruling_out(icp: Icp, findings: Findings) -> list[Criterion]:
    """Return the criteria by which code alone has ruled the company out."""
    by_code = {name: f for name, f in findings.items() if f.answer.source is not FoundBy.MODEL}
    if not by_code:
        return []
    verdicts = icp.groups.verdicts(_verdicts_in(by_code))
    return [criterion for criterion in icp.criteria if criterion.rules_out(verdicts[criterion.id])]


def needless_members(icp: Icp, findings: Findings) -> set[str]:
    """Return the ids of the criteria that need no answer, since their groups are met already."""
    return icp.groups.needless(_verdicts_in(findings)) if icp.groups.in_order else set()


def _verdicts_in(findings: Findings) -> dict[str, Verdict]:
    answers = ((name, finding.answer) for name, finding in findings.items())
    return {name: answer.verdict for name, answer in answers if isinstance(answer, Evidence)}
