"""Chooses the file that a run's results go to when the user names none."""

from pathlib import Path

from leadfleet.config.submission import Submission
from leadfleet.ledger.runs.catalog import options_by_run
from leadfleet.ledger.runs.run import Run
from leadfleet.lists.lead_list import LeadList
from leadfleet.producer.run_choice import run_name


def default_out(asked: Submission, ending: str) -> Path | None:
    """Return a path beside the list or, for one that is no file, in the submission's folder."""
    if asked.out_folder is None:
        return None
    if asked.list_path and isinstance(asked.leads, Path):
        return asked.leads.with_name(f"{asked.stem}.{ending}").resolve()
    return asked.out_folder / f"{run_name(asked).replace('/', '-')}.{ending}"


def unclaimed_out(run: Run, asked: Submission, kind: str, leads: LeadList) -> Path | None:
    """Return the default path, with the run's name in it if another run writes to that path.

    `kind` is the word before the extension, such as "qualified" or "sample".
    """
    extension = "xlsx" if leads.is_workbook else "csv"
    ending = f"{kind}.{extension}"
    path = default_out(asked, ending)
    if path is None or asked.origin is None:
        return path

    for name, options in options_by_run(run.store).items():
        if name != run.name and path in (options.out, options.output_path):
            short_name = run.name.replace("/", "-")[:50]
            return default_out(asked, f"{short_name}.{ending}")
    return path
