"""What a command takes from where it is given: the settings, the folder and standard input."""

import logging
import sys
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from leadfleet.app.context import App, open_app
from leadfleet.config.settings import Settings, load_settings
from leadfleet.config.submission import Submission

STANDARD_STREAM = Path("-")


def opened(settings: Settings | None = None, **how: Any) -> AbstractContextManager[App]:
    logging.getLogger("leadfleet.app").handlers = [logging.StreamHandler()]
    return open_app(settings or load_settings(), **how)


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
