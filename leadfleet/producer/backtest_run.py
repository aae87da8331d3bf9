"""A run of its own for the accounts of a backtest, which leaves the user's run as it is."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from leadfleet.config.submission import Submission
from leadfleet.config.version import Version
from leadfleet.errors import BadInput
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Options, Placement
from leadfleet.ledger.store import Store
from leadfleet.lists.lead_list import LeadList
from leadfleet.lists.rules.screening import screen
from leadfleet.producer.plan import Plan, budget_for, default_out
from leadfleet.producer.run_choice import numbered, run_name
from leadfleet.records.chunks import batched
from leadfleet.records.row import Cell, Row


def accounts_run(store: Store, asked: Submission, icp_id: str) -> Run:
    """Return the run for these accounts under that ICP. Each ICP has one of its own."""
    runs = (Run(store, name) for name in numbered(f"{run_name(asked)}-backtest"))
    return next(run for run in runs if not run.exists() or run.icp_id() == icp_id)


def plan_accounts(
    store: Store,
    asked: Submission,
    version: Version,
    icp_id: str,
    known: Mapping[str, str],
    lists: Iterable[LeadList],
) -> Plan:
    """`known` has what each domain is known to be; `asked.icp` is the file of the version's ICP.

    A rule's cells come from the first of `lists` that has them.
    """
    run, path = accounts_run(store, asked, icp_id), asked.list_path
    if run.exists() and run.options().list_path != path:
        raise BadInput(
            f"The run {run.name!r} belongs to another list of this name. Rename this list, or "
            "delete that run."
        )
    columns = list(dict.fromkeys(rule.column for rule in version.icp.rules))
    cells: dict[str, dict[str, Cell]] = {domain: {} for domain in known}
    for source in lists if columns else ():
        for rule, found in screen(source, version.icp, may_lack_columns=True).by_rule.items():
            for domain in known.keys() & found.keys():
                cells[domain][rule.column] = cells[domain].get(rule.column) or found[domain].quote
    leads = LeadList("Website", is_workbook=False, header=["Website", "Known as", *columns])
    for batch in batched(known.items()):
        own = {domain: [cells[domain].get(name, "") for name in columns] for domain, _ in batch}
        leads.add([Row(domain, None, [domain, label, *own[domain]]) for domain, label in batch])
    out = default_out(asked, "backtest.csv")
    options = Options(
        list_path=path, out=out, icp_path=asked.icp if isinstance(asked.icp, Path) else None
    )
    earlier = run.version() if run.exists() else None
    budget, screening = budget_for(run, asked), screen(leads, version.icp, may_lack_columns=True)
    return Plan(run, leads, version, icp_id, options, budget, earlier, Placement.LAST, screening)
