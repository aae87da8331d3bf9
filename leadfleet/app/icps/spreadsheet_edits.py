"""Taking the segments and comments that a person changed in a spreadsheet, as decisions."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from leadfleet.app.icps import deciding
from leadfleet.app.runtime.context import App
from leadfleet.errors import BadInput, GiveOption, for_programs
from leadfleet.ledger.runs import membership
from leadfleet.ledger.runs.catalog import find_run, runs_nearest_to
from leadfleet.ledger.runs.output_hashes import Outputs
from leadfleet.ledger.runs.run import Run
from leadfleet.lists.edited_export import EditedRow, read_edited
from leadfleet.records.edit_key import decision_checksum
from leadfleet.records.override import Override
from leadfleet.results.find_edits import Edit as Edit
from leadfleet.results.find_edits import Edits, find_edits
from leadfleet.results.output import edits_found


class Preview(NamedTuple):
    run: str
    found: Edits


def preview(app: App, name: str | None, source: Path | BinaryIO, file_name: str) -> Preview:
    """With no name, against the run that wrote the file, or else the likeliest."""
    rows = read_edited(source, file_name)
    path = source if isinstance(source, Path) else None
    run = find_run(app.store, name) if name else _only_one(_runs_of(app, path, rows), file_name)
    if not membership.among(run, {row.domain for row in rows if row.domain}):
        raise BadInput(f"No company in {file_name} is in the run {run.name!r}. Check both.")
    return Preview(run.name, find_edits(run, rows))


def apply(app: App, name: str, edits: Sequence[Edit], path: Path | None = None) -> list[str]:
    """Returns the domains that someone has decided since the preview, which are left alone."""
    run = find_run(app.store, name).at()
    by_domain = {edit.domain: edit for edit in edits}

    def has_seen(domain: str, decision: Override | None) -> bool:
        decided_at = decision.at if decision else None
        return by_domain[domain].seen == decision_checksum(domain, decided_at)

    choices = {
        domain: deciding.Choice(by_domain[domain].after, by_domain[domain].comment)
        for domain in membership.among(run, by_domain.keys())
    }
    made = deciding.decide(run, choices, has_seen)
    if path:  # as a stranger's file, it no longer stops a run, and is kept under another name
        Outputs(run, run.options()).remember(path, [])
    return [edit.domain for edit in edits if edit.domain not in made]


def warnings_about(app: App, path: Path) -> list[str]:
    """For an export that is given as a list, whose lf_ columns are dropped."""
    try:
        found = edits_found(_runs_of(app, path, read_edited(path, path.name))[0], path)
    except BadInput:
        return []
    return [f"{path.name} is an earlier output. {for_programs(found)}"] if found else []


def _only_one(runs: list[Run], file_name: str) -> Run:
    """Return the first run. Any will do if they have one ICP, since they share its decisions."""
    if len({run.icp_id() for run in runs}) > 1:
        names = ", ".join(run.name for run in runs)
        raise BadInput(
            f"{file_name} could be from several runs: {names}.",
            GiveOption("Name one with {}.", "run"),
        )
    return runs[0]


def _runs_of(app: App, path: Path | None, rows: Sequence[EditedRow]) -> list[Run]:
    """Those that the file is likeliest to be from, the latest first."""
    domains = {row.domain for row in rows if row.domain}

    def likeness(run: Run) -> tuple[int, bool, bool]:
        options = run.options()
        wrote_it = path is not None and bool(Outputs(run, options).fingerprints(path))
        return len(membership.among(run, domains)), wrote_it, options.list_path != path

    candidates = runs_nearest_to(app.store, app.folder) or [find_run(app.store, None)]
    runs = [(likeness(run), run) for run in candidates]
    best = max(found for found, _ in runs)
    return [run for found, run in runs if found == best]
