"""Gives commands their environment: the settings, the current folder and standard input."""

import logging
import sys
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, BinaryIO

from leadfleet.app.runtime.context import App, open_app
from leadfleet.config.settings import Settings, load_settings
from leadfleet.config.submission import Submission
from leadfleet.records.crm_list import Origin, parse_origin

STANDARD_STREAM = Path("-")


def open_app_here(settings: Settings | None = None, **options: Any) -> AbstractContextManager[App]:
    """Open the `App` for the current folder, logging to stderr. `options` go to `open_app`."""
    logging.getLogger("leadfleet.app").handlers = [logging.StreamHandler()]
    return open_app(settings or load_settings(), folder=Path.cwd(), **options)


def resolve_run_name(app: App, name: str | None) -> str:
    """Return the run's name. If none was given, say on standard error which run was taken."""
    from leadfleet.app.results import reports
    from leadfleet.cli.output.terminal import console, short_path

    run, list_path = reports.locate(app, name)
    if name is None:
        of_list = f", on the list {short_path(list_path)}" if list_path else ""
        console(stderr=True).print(f"Using the run {run}{of_list}.", style="dim")
    return run


def absolute(path: Path | None) -> Path | None:
    """Expand `~` in a path and resolve it. None stays None."""
    return None if path is None else path.expanduser().resolve()


def usual_icp() -> Path:
    """Return the path of the default ICP file, which may not exist."""
    return Path("icp.toml").resolve()


def submission(list_file: Path | str | None, icp: Path | None = None, **options: Any) -> Submission:
    """Make a `Submission` from a command's arguments, with every path absolute."""
    if options.get("out") == STANDARD_STREAM:
        del options["out"]
    if options.get("suppress") is not None:
        options["suppress"] = parse_origin(options["suppress"])
    for name, value in options.items():
        if isinstance(value, Path):
            options[name] = absolute(value)
    leads: BinaryIO | Origin | None
    leads = parse_origin(list_file) if isinstance(list_file, str) else list_file
    if leads == STANDARD_STREAM:
        leads = sys.stdin.buffer
    elif isinstance(leads, Path):
        leads = leads.expanduser().absolute()
    return Submission(
        leads,
        icp=absolute(icp),
        usual_icp=usual_icp(),
        out_folder=Path.cwd(),
        **options,
    )
