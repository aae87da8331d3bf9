"""Imports the segments and comments that a person edited in an output file, as decisions."""

from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

from leadfleet.app.icps import deciding
from leadfleet.app.runtime.context import App
from leadfleet.errors import BadInput, Conflict, GiveOption, for_programs
from leadfleet.ledger.icps.undo_log import Step
from leadfleet.ledger.runs import membership
from leadfleet.ledger.runs.catalog import find_run, runs_nearest_to
from leadfleet.ledger.runs.output_hashes import OutputHashes
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.versions import history
from leadfleet.lists.edited_export import EditedRow, read_edited
from leadfleet.records.edit_key import decision_checksum
from leadfleet.records.override import Override
from leadfleet.results.find_edits import Edit as Edit
from leadfleet.results.find_edits import Edits, find_edits
from leadfleet.results.output import edits_found


class Preview(NamedTuple):
    """Holds the edits found in a file, and the name of the run that they are for."""

    run: str
    found: Edits


def preview(app: App, name: str | None, source: Path | BinaryIO, file_name: str) -> Preview:
    """Find the edits in a file, against the named run or else the one that likeliest wrote it."""
    rows = read_edited(source, file_name)
    path = source if isinstance(source, Path) else None
    if name:
        run = find_run(app.store, name)
    else:
        candidates = _likeliest_runs(app, path, rows)
        run = _only_one(candidates, file_name)
    if not membership.among(run, {row.domain for row in rows if row.domain}):
        raise BadInput(f"No company in {file_name} is in the run {run.name!r}. Check both.")
    _refuse_another_products_file(run, rows, file_name)
    return Preview(run.name, find_edits(run, rows))


def _refuse_another_products_file(run: Run, rows: Sequence[EditedRow], file_name: str) -> None:
    """Refuse a file that the run wrote before it was given another product's ICP."""
    exported_under = {row.icp_version for row in rows}
    for past in history(run):
        icp = past.version.icp
        if icp.version in exported_under and past.run.icp_id() != run.icp_id():
            raise Conflict(
                f"{file_name} was exported under the ICP {icp.name!r}, and the run {run.name!r} "
                f"now has {run.version().icp.name!r}. Give the run that ICP again, and then take "
                "the edits."
            )


def apply(app: App, name: str, edits: Sequence[Edit], path: Path | None = None) -> list[str]:
    """Store edits as decisions. Return the domains skipped, as someone decided them meanwhile."""
    run = find_run(app.store, name).at()
    made = deciding.decide(run, _choices(run, edits), _has_seen(edits))
    if path:
        # Forget the file's hashes. Its edits then no longer block a run, which moves it aside.
        OutputHashes(run, run.options()).remember(path, [])
    return [edit.domain for edit in edits if edit.domain not in made]


def apply_as_a_step(reviewer: deciding.Reviewer, step_id: str, edits: Sequence[Edit]) -> None:
    """Store edits as one step that the reviewer can undo.

    If any of the domains has been decided meanwhile, store only the rest and raise `Conflict`.
    """
    run = find_run(reviewer.app.store, reviewer.run).at()
    choices = _choices(run, edits)
    made = reviewer.carry_out(Step(id=step_id, is_from_a_file=True), choices, _has_seen(edits))
    if skipped := choices.keys() - made:
        raise reviewer.conflict_over(skipped, "Your other edits are saved." if made else "")


def _choices(run: Run, edits: Sequence[Edit]) -> dict[str, deciding.Choice]:
    choices = {edit.domain: deciding.Choice(edit.after, edit.comment) for edit in edits}
    return {domain: choices[domain] for domain in membership.among(run, choices.keys())}


def _has_seen(edits: Sequence[Edit]) -> deciding.HasSeen:
    checksums = {edit.domain: edit.seen for edit in edits}

    def has_seen(domain: str, decision: Override | None) -> bool:
        decided_at = decision.at if decision else None
        return checksums[domain] == decision_checksum(domain, decided_at)

    return has_seen


def warnings_about(app: App, path: Path) -> list[str]:
    """Warn of edits in an output that is given as a list, since its lf_ columns are dropped."""
    try:
        rows = read_edited(path, path.name)
        run = _likeliest_runs(app, path, rows)[0]
        found = edits_found(run, path)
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


def _likeliest_runs(app: App, path: Path | None, rows: Sequence[EditedRow]) -> list[Run]:
    """Return the runs that the file is likeliest to be from, the latest first."""
    domains = {row.domain for row in rows if row.domain}

    def likeness(run: Run) -> tuple[int, bool, bool]:
        options = run.options()
        wrote_it = path is not None and bool(OutputHashes(run, options).hashes(path))
        return len(membership.among(run, domains)), wrote_it, options.list_path != path

    candidates = runs_nearest_to(app.store, app.folder) or [find_run(app.store, None)]
    scored = [(likeness(run), run) for run in candidates]
    best = max(score for score, _ in scored)
    return [run for score, run in scored if score == best]
