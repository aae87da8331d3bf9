"""What a command takes from where it is given: the settings, the folder and standard input."""

import logging
import sys
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from leadfleet.app.runtime.context import App, open_app
from leadfleet.config.settings import Settings, load_settings
from leadfleet.config.submission import Submission

STANDARD_STREAM = Path("-")


def opened(settings: Settings | None = None, **how: Any) -> AbstractContextManager[App]:
    logging.getLogger("leadfleet.app").handlers = [logging.StreamHandler()]
    return open_app(settings or load_settings(), folder=Path.cwd(), **how)


def run_meant(app: App, name: str | None) -> str:
    """Return the run's name. If none was given, say on standard error which run was taken."""
    from leadfleet.app.results import reports
    from leadfleet.cli.output.terminal import console, short

    run, list_path = reports.locate(app, name)
    if name is None:
        of_list = f", on the list {short(list_path)}" if list_path else ""
        console(stderr=True).print(f"Using the run {run}{of_list}.", style="dim")
    return run


def absolute(path: Path | None) -> Path | None:
    return path and path.expanduser().resolve()


def usual_icp() -> Path:
    return Path("icp.toml").resolve()


def submission(list_file: Path | None, icp: Path | None = None, **options: Any) -> Submission:
    """Make a `Submission` from a command's arguments, with every path absolute."""
    if options.get("out") == STANDARD_STREAM:
        del options["out"]
    for name, value in options.items():
        if isinstance(value, Path):
            options[name] = absolute(value)
    return Submission(
        sys.stdin.buffer
        if list_file == STANDARD_STREAM
        else list_file and list_file.expanduser().absolute(),
        icp=absolute(icp),
        usual_icp=usual_icp(),
        out_folder=Path.cwd(),
        **options,
    )
