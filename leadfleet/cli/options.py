"""Arguments and options that several commands share."""

from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Annotated

import typer

_MAX_BUDGET_USD = 10_000_000


def _dollars(text: str) -> Decimal:
    try:
        amount = Decimal(text.removeprefix("$"))
        if 0 <= amount <= _MAX_BUDGET_USD:
            return amount
    except InvalidOperation:
        pass
    raise typer.BadParameter(f"give dollars from 0 to {_MAX_BUDGET_USD}, such as 25 or 0.50.")


def list_path(given: Path) -> Path | None:
    return None if str(given) == "-" else given


ListFile = Annotated[
    Path,
    typer.Argument(
        metavar="LIST", help="CSV, TSV, .xlsx or one domain a line; - for standard input."
    ),
]
RunName = Annotated[str | None, typer.Argument(metavar="[RUN]", help="Left out: the latest run.")]
NamedRun = Annotated[str, typer.Argument(metavar="RUN", help="Its name, as `runs` lists it.")]
Domain = Annotated[str, typer.Argument(metavar="DOMAIN", help="Such as acme.com.")]
Icp = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="The ICP. A new run uses ./icp.toml, else the default."),
]
Out = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A .csv, .xlsx or .jsonl file. Default: LIST.qualified.csv."),
]
Column = Annotated[
    str | None, typer.Option(metavar="NAME", help="The website column, by name or number (from 1).")
]
Name = Annotated[
    str | None, typer.Option("--name", metavar="NAME", help="The run's name. Default: the list's.")
]
Budget = Annotated[
    Decimal | None,
    typer.Option(metavar="USD", parser=_dollars, help="The most that the run may spend in all."),
]
Suppress = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="A list of domains to skip: customers, competitors."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
