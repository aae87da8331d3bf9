"""Reads what an ICP's other runs know of a company, which tells a new list what is news."""

from collections import defaultdict
from collections.abc import Mapping

from leadfleet.findings.company import Company
from leadfleet.ledger.icps import icp_records
from leadfleet.ledger.runs.run import Run
from leadfleet.records.finding import Finding


def known_to_the_icp(run: Run, companies: Mapping[str, Company]) -> dict[str, list[Finding]]:
    """Return the findings that the ICP's runs use, for companies that were read elsewhere.

    A company that only the ICP's own runs have read is left out, since its history is complete.
    """
    judged_before = {name: one for name, one in companies.items() if one.history.milestones}
    if not judged_before:
        return {}
    icp_id = run.icp_id()
    runs = [other for other in icp_records.runs_of(run.store, icp_id) if _shares_history(other)]
    names = {other.name for other in runs}
    read_elsewhere = [
        domain
        for domain, company in judged_before.items()
        if any(v.origin.icp_id != icp_id or v.origin.run not in names for v in company.visits)
    ]
    if not read_elsewhere:
        return {}

    known: dict[str, list[Finding]] = defaultdict(list)
    for version in (version for other in runs for version in other.at_each_version()):
        if version.icp_id() != icp_id:
            continue
        for entry in version.entries(read_elsewhere, notes=True):
            findings = entry.inputs.findings.values()
            known[entry.domain] += (f for f in findings if not f.answer.second_model)
    return {domain: findings for domain, findings in known.items() if findings}


def _shares_history(run: Run) -> bool:
    """Tell whether what the run finds goes into the ICP's history, as a backtest's does not."""
    return not run.store.command("HEXISTS", run.key, "has_own_history")
