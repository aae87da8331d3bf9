"""Defines the commands that write and refine an ICP: init, versions, diff and backtest."""

import json
from pathlib import Path
from typing import Annotated

import typer

from leadfleet.cli import parameters
from leadfleet.errors import BadInput

_ICP_FILE = Path("icp.toml")
_FILE_EXISTS = "icp.toml is here already. Edit it, or rename it to start afresh."


def init(
    example: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="saas (the default), shops, manufacturers, local or outbound."
        ),
    ] = None,
    describe: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Have the model draft one from your words.")
    ] = None,
    list_file: Annotated[
        Path | None,
        typer.Option("--list", metavar="LIST", help="Let it see that list's column names."),
    ] = None,
    column: parameters.Column = None,
) -> None:
    """Write an icp.toml to start from.

    Example: leadfleet init --describe "We sell payroll to UK restaurant groups, but no franchises"
    """
    from leadfleet.cli.output.terminal import say
    from leadfleet.config import icp_file
    from leadfleet.records.money import usd

    if example and describe is not None:
        raise BadInput("Give --example or --describe, and not both.")
    if list_file and describe is None:
        raise BadInput("--list is for --describe. Add that, or leave it out.")
    if _ICP_FILE.exists():  # before any money is spent
        raise BadInput(_FILE_EXISTS)
    if describe is None:
        name = example or "saas"
        text = icp_file.example_text(name)
        lines = [f"Wrote icp.toml from the example {name}. With --example there are:"]
        for other in icp_file.EXAMPLES:
            lines.append(f"  {other:<14} {icp_file.example(other).name}")
        lines.append('With --describe "whom you sell to", the model drafts one.')
    else:
        from leadfleet.app.icps.drafting import draft
        from leadfleet.cli.invocation import submission
        from leadfleet.config.settings import load_settings

        text, cost = draft(load_settings(), describe, submission(list_file, columns=column or ()))
        lines = [text, f"Wrote icp.toml, for {usd(cost)}."]
    try:
        with _ICP_FILE.open("x", encoding="utf-8") as stream:
            stream.write(text)
    except FileExistsError:
        raise BadInput(_FILE_EXISTS) from None
    except OSError as error:
        raise BadInput(f"Cannot write icp.toml: {error.strerror}. Try another folder.") from None
    say(*lines, "Edit its questions, then try them: leadfleet run LIST --sample 50")


def versions(name: parameters.RunName = None) -> None:
    """List a run's versions: one for each ICP or model it has had.

    Example: leadfleet versions leads
    """
    from leadfleet.app.icps import refining
    from leadfleet.cli.invocation import open_app_here, resolve_run_name
    from leadfleet.cli.output.analysis_output import print_versions

    with open_app_here() as app:
        print_versions(refining.versions(app, resolve_run_name(app, name)))


def diff(
    name: parameters.RunName = None,
    old: Annotated[
        int | None, typer.Option("--from", metavar="N", help="An earlier version to compare with.")
    ] = None,
    new: Annotated[
        int | None, typer.Option("--to", metavar="N", help="Default: the current version.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="RUN", help="Compare with that run, such as last week's.")
    ] = None,
    as_json: parameters.Json = False,
) -> None:
    """List the domains whose segment flipped, and what did it.

    By default it shows the latest change, be that a refresh or a new version.

    Example: leadfleet diff leads --from 1 --to 2
    """
    from leadfleet.app.icps import refining
    from leadfleet.cli.invocation import open_app_here, resolve_run_name
    from leadfleet.cli.output.analysis_output import print_diff

    with open_app_here() as app:
        found = refining.diff(app, resolve_run_name(app, name), old, new, against)
    if as_json:
        print(json.dumps(found.as_json(), indent=2))
    else:
        print_diff(found)


def backtest(
    list_file: parameters.ListFile,
    label: Annotated[
        str, typer.Option(metavar="COLUMN", help="The column that says won or disqualified.")
    ],
    fit: Annotated[
        list[str] | None, typer.Option(metavar="LABEL", help="A label that means fit. Repeatable.")
    ] = None,
    not_fit: Annotated[
        list[str] | None, typer.Option(metavar="LABEL", help="A label that means not_fit.")
    ] = None,
    name: Annotated[
        str | None,
        typer.Option(
            "--run", metavar="RUN", help="Default: the list's own run, else this folder's."
        ),
    ] = None,
    icp: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: the run's ICP file, as it is now.")
    ] = None,
    column: parameters.Column = None,
    budget: parameters.Budget = None,
    as_json: parameters.Json = False,
) -> None:
    """Compare verdicts with accounts that you know, and your overrides.

    Accounts that the run has not judged under this ICP are judged now, in a run of their own.

    Example: leadfleet backtest accounts.csv --label Stage
    """
    from leadfleet.app.icps import refining
    from leadfleet.app.runs import submitting
    from leadfleet.cli import running
    from leadfleet.cli.invocation import open_app_here, submission
    from leadfleet.cli.output import analysis_output, terminal

    asked = submission(list_file, icp, columns=column or (), budget=budget)
    with open_app_here(with_flower=True) as app, terminal.messages_to_stderr(as_json):
        accounts = refining.read_accounts(app, asked, name, label, fit or [], not_fit or [])
        analysis_output.print_labels(accounts.labels, accounts.truths)
        if accounts.to_judge:
            app.has_workers = True  # as for `run`, on a shared Redis too
            prepared = submitting.validate_plan(app, accounts.to_judge)
            work = running.submit(app, asked, prepared)
            code = running.wait_and_report(app, work)
            if code != 0:
                raise typer.Exit(code)
        result = accounts.compare()
    if as_json:
        print(json.dumps(result.as_json(), indent=2))
    else:
        analysis_output.print_backtest(result, accounts.run.name, accounts.version)
