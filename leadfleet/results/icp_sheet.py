"""Lays out the ICP that judged a list, for the second sheet of its workbook."""

from leadfleet.ledger.runs.run import Run
from leadfleet.records.row import Cell


def icp_sheet(run: Run) -> list[list[list[Cell]]]:
    """Return tables of the run's details, criteria, fields and tiers, each header first."""
    version = run.version()
    icp = version.icp
    about: list[list[Cell]] = [
        ["ICP", icp.name],
        ["Context", icp.context],
        ["ICP version", icp.version],
        ["Model", version.model],
        ["Run", f"{run.name}, version {run.about()['number']}"],
    ]
    criteria: list[list[Cell]] = [
        ["Criterion", "Question", "Kind", "Look at", "Weight", "If absent"]
    ]
    criteria += (
        [c.id, c.wording, c.kind, ", ".join(c.look_at), c.points, c.if_absent] for c in icp.criteria
    )
    fields: list[list[Cell]] = [["Field", "Question", "Type", "Look at", "Choices"]]
    fields += ([f.id, f.wording, f.type, ", ".join(f.look_at), *f.choices] for f in icp.fields)
    tiers: list[list[Cell]] = [["Tier", "Lowest score"]]
    tiers += ([tier.name, tier.lowest_score] for tier in icp.tiers)
    return [table for table in (about, criteria, fields, tiers) if len(table) > 1]
