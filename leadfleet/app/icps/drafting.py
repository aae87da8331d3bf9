"""Offers starting points for an ICP: those that are in use, or a draft by the model."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from leadfleet.app.runtime.context import App
from leadfleet.config.icp import Icp
from leadfleet.config.icp_file import as_toml, load_icp
from leadfleet.config.settings import Settings
from leadfleet.config.submission import Submission
from leadfleet.errors import BadInput
from leadfleet.ledger.icps import icp_records
from leadfleet.ledger.runs.catalog import all_runs
from leadfleet.producer.icp_choice import icp_id_for
from leadfleet.producer.sources import Sources
from leadfleet.records.money import Micros

_RUNS_OFFERED = 12


class IcpDraft(NamedTuple):
    """Holds the text of a drafted ICP file, and what drafting it cost."""

    toml: str
    cost: Micros


class IcpInUse(NamedTuple):
    """Holds an existing ICP, with a label that says where it was found."""

    where: str
    icp: Icp
    id: str


def draft_for(
    settings: Settings, description: str, columns: Sequence[str]
) -> tuple[Icp, str, Micros]:
    """Have the model draft an ICP. Return it, the model's name and the cost."""
    from leadfleet.worker.icp_drafter import draft_icp  # the SDK takes seconds to import

    return draft_icp(description, settings, columns)


def draft(settings: Settings, description: str, asked: Submission) -> IcpDraft:
    """Have the model draft an ICP file. Of any list in `asked`, it sees only the column names."""
    columns = Sources().leads(asked.leads, asked.columns, None, ()).header if asked.leads else []
    icp, model, cost = draft_for(settings, description, columns)
    heading = f"# Drafted by {model}. Read it through before you rely on it."
    return IcpDraft(f"{heading}\n{as_toml(icp)}", cost)


def icps_in_use(app: App, usual_icp: Path | None) -> list[IcpInUse]:
    """Return the ICP of the default file and the latest in the ledger, without duplicates."""
    found = []
    if usual_icp and usual_icp.exists():
        with suppress(BadInput):  # it is being edited, and is the next `run`'s to refuse
            icp = load_icp(usual_icp)
            found.append(IcpInUse(usual_icp.name, icp, icp_id_for(app.store, icp, usual_icp)))
    for run in all_runs(app.store)[:_RUNS_OFFERED]:
        found.append(IcpInUse(f"the run {run.name}", run.version().icp, run.icp_id()))
    for known in icp_records.known_icps(app.store)[:_RUNS_OFFERED]:
        if not icp_records.runs_of(app.store, known.id):
            found.append(IcpInUse("a deleted run", known.icp, known.id))

    first_of_each: dict[str, IcpInUse] = {}
    for in_use in found:
        first_of_each.setdefault(in_use.icp.digest, in_use)
    return list(first_of_each.values())
