"""Declares the arguments and options that several commands share."""

import inspect
import re
from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

import typer

from leadfleet.config.option import FrontEnd
from leadfleet.config.submission import options_of
from leadfleet.records.money import budget_of

_UNITS = {
    r"w|weeks?": timedelta(weeks=1),
    r"d?|days?": timedelta(days=1),
    r"h|hours?": timedelta(hours=1),
    r"min|minutes?": timedelta(minutes=1),
    r"s|seconds?": timedelta(seconds=1),
}


def age_of(text: str) -> timedelta:
    """Parse a length of time in days ("30", "30d"), or in another unit ("2w", "12h")."""
    for names, unit in _UNITS.items():
        if match := re.fullmatch(rf"(\d{{1,5}}(?:\.\d+)?) ?(?:{names})", text.strip()):
            return min(float(match[1]) * unit, timedelta(days=99_999))
    raise typer.BadParameter("give days, such as 30, or weeks or hours, such as 2w or 12h.")


_SUBMISSION_OPTIONS = options_of(FrontEnd.CLI)
# Typer reads any other option by the type that `Submission` gives it.
_TYPES: dict[str, Any] = {"icp": Path | None, "column": list[str], "suppress": str | None}
_PARSERS: dict[str, Callable[[str], Any]] = {"budget": budget_of, "max_age": age_of}


def _typer_option(name: str) -> Any:
    """Describe an option of `Submission` to Typer."""
    field = _SUBMISSION_OPTIONS[name]
    flag = name.replace("_", "-")
    has_negative_flag = field.type == bool | None
    parser = _PARSERS.get(name)
    return typer.Option(
        f"--{flag}/--no-{flag}" if has_negative_flag else f"--{flag}",
        help=field.option.help,
        metavar=field.option.metavar,
        parser=parser,
        # A parser checks the limits itself, with a message of its own.
        min=None if parser else field.option.minimum,
        max=None if parser else field.option.maximum,
        show_default=False,
    )


def with_submission_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's `**` parameter with the options of `Submission`, for Typer to find.

    The command's other keyword-only parameters follow them, or replace those of the same name.
    """
    parameters = {}
    for name, field in _SUBMISSION_OPTIONS.items():
        parameters[field.attribute] = inspect.Parameter(
            field.attribute,
            inspect.Parameter.KEYWORD_ONLY,
            default=field.default,
            annotation=Annotated[_TYPES.get(name, field.type), _typer_option(name)],
        )
    own = inspect.signature(command).parameters.values()
    arguments = [p for p in own if p.kind is p.POSITIONAL_OR_KEYWORD]
    parameters |= {p.name: p for p in own if p.kind is p.KEYWORD_ONLY}
    command.__signature__ = inspect.Signature([*arguments, *parameters.values()])  # type: ignore[attr-defined]
    return command


ListFile = Annotated[
    Path,
    typer.Argument(
        metavar="LIST", help="CSV, TSV, .xlsx, JSON or a domain a line; - for standard input."
    ),
]
ListSource = Annotated[
    str,  # as a path, "./hubspot:x" would lose its dot, and a name its double slash
    typer.Argument(
        metavar="LIST",
        help="CSV, TSV, .xlsx, JSON or a domain a line; - for standard input; hubspot:SEGMENT or "
        "salesforce:LIST_VIEW.",
    ),
]
RunName = Annotated[
    str | None, typer.Argument(metavar="[RUN]", help="Left out: this folder's latest run.")
]
NamedRun = Annotated[str, typer.Argument(metavar="RUN", help="Its name, as `runs` lists it.")]
Domain = Annotated[str, typer.Argument(metavar="DOMAIN", help="Such as acme.com.")]
Icp = Annotated[Path | None, _typer_option("icp")]
Column = Annotated[list[str] | None, _typer_option("column")]
Sheet = Annotated[str | None, _typer_option("sheet")]
FindDomains = Annotated[bool | None, _typer_option("find_domains")]
Budget = Annotated[Decimal | None, _typer_option("budget")]
Suppress = Annotated[str | None, _typer_option("suppress")]
OutOrStream = Annotated[
    Path | None,
    typer.Option(
        "--out",
        metavar="FILE",
        help="A .csv, .xlsx or .jsonl file, or - for standard output. Default: LIST.qualified.csv.",
    ),
]
NewOut = Annotated[
    Path | None, typer.Option("--out", metavar="FILE", help="Write the output here from now on.")
]
RunOfDomain = Annotated[
    str | None,
    typer.Option(
        "--run", metavar="RUN", help="Left out: this folder's latest run that has the domain."
    ),
]
IdColumn = Annotated[
    str | None, typer.Option(metavar="NAME", help="The column of record IDs, by name or number.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Apply = Annotated[bool, typer.Option("--apply", help="Do it, after asking. Else a dry run.")]
Yes = Annotated[bool, typer.Option("--yes", help="With --apply: do not ask.")]
