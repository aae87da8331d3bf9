"""Plans a separate run for a backtest's accounts, so that the user's run stays as it is."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from leadfleet.config.criterion import Criterion
from leadfleet.config.icp import Icp
from leadfleet.config.submission import Submission
from leadfleet.config.version import Version
from leadfleet.errors import BadInput
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Options, Placement
from leadfleet.ledger.store import Store
from leadfleet.lists.lead_list import LeadList
from leadfleet.lists.rules.screening import screen
from leadfleet.producer.output_paths import default_out
from leadfleet.producer.plan import Plan, budget_for
from leadfleet.producer.run_choice import numbered, run_name
from leadfleet.records.chunks import batched
from leadfleet.records.note import Evidence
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
    """Plan a run that judges the accounts under the version.

    `known` maps each domain to its label, such as "Closed Won". The cells for the ICP's column
    rules come from the first of `lists` that has them.
    """
    run, path = accounts_run(store, asked, icp_id), asked.list_path
    if run.exists() and run.options().list_path != path:
        raise BadInput(
            f"The run {run.name!r} belongs to another list of this name. Rename this list, or "
            "delete that run."
        )
    leads = _accounts_as_a_list(known, version.icp, lists)
    icp_path = asked.icp if isinstance(asked.icp, Path) else None
    return Plan(
        run,
        leads,
        version,
        icp_id,
        Options(list_path=path, out=default_out(asked, "backtest.csv"), icp_path=icp_path),
        budget_for(run, asked),
        earlier=run.version() if run.exists() else None,
        listing=Placement.LAST,
        screening=screen(leads, version.icp, may_lack_columns=True),
    )


def _accounts_as_a_list(known: Mapping[str, str], icp: Icp, lists: Iterable[LeadList]) -> LeadList:
    columns = list(dict.fromkeys(rule.column for rule in icp.rules))
    cells = _cells_for_rules(icp, lists) if columns else {}
    leads = LeadList("Website", is_workbook=False, header=["Website", "Known as", *columns])
    for batch in batched(known.items()):
        rows = []
        for domain, label in batch:
            rule_cells = [cells.get((domain, column), "") for column in columns]
            rows.append(Row(domain, None, [domain, label, *rule_cells]))
        leads.add(rows)
    return leads


def _cells_for_rules(icp: Icp, lists: Iterable[LeadList]) -> dict[tuple[str, str], Cell]:
    """Return the first cell that is not blank, by domain and column."""
    cells: dict[tuple[str, str], Cell] = {}
    for leads in lists:
        screening = screen(leads, icp, may_lack_columns=True)
        for domain in leads.domains:
            # Of two rules on one column, each may quote another row.
            judged = sorted(screening.of(domain), key=_rules_out, reverse=True)
            for rule, evidence in judged:
                if evidence.quote:
                    cells.setdefault((domain, rule.column), evidence.quote)
    return cells


def _rules_out(judged: tuple[Criterion, Evidence]) -> bool:
    rule, evidence = judged
    return rule.rules_out(evidence.verdict)
