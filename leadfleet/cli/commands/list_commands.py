"""Defines the commands that take a list or a domain: run, enqueue, demo, check and inspect."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from leadfleet.cli import parameters
from leadfleet.cli.faults import for_terminal
from leadfleet.errors import BadInput


@parameters.with_submission_options
def run(
    list_file: parameters.ListSource,
    *,
    out: parameters.OutOrStream = None,
    as_json: Annotated[
        bool,
        typer.Option("--json", help="End with its status as JSON; with --out -, with JSON Lines."),
    ] = False,
    **given: Any,
) -> None:
    """Qualify a list, with live progress.

    The same command again resumes the run, and pays for nothing twice. A new run's budget is $10.

    Example: leadfleet run leads.csv --icp icp.toml --budget 25
    """
    from leadfleet.cli.invocation import STANDARD_STREAM, open_app_here, submission

    asked = submission(list_file, out=out, **given)
    with open_app_here(has_workers=True, with_flower=True) as app:
        from leadfleet.cli.running import FinalOutput, run_list  # while the workers are starting

        ending = FinalOutput(as_json, rows_to_stdout=out == STANDARD_STREAM)
        raise typer.Exit(run_list(app, asked, ending))


@parameters.with_submission_options
def enqueue(list_file: parameters.ListSource, **given: Any) -> None:
    """Hand a list to the workers of a fleet, and exit.

    Example: leadfleet enqueue leads.csv --icp icp.toml --budget 100
    """
    from leadfleet.app.runs import submitting
    from leadfleet.cli import running
    from leadfleet.cli.invocation import STANDARD_STREAM, open_app_here, submission
    from leadfleet.cli.output import terminal

    out = given["out"]
    if out == STANDARD_STREAM:
        raise BadInput("enqueue exits before there are results. Use `leadfleet export --out -`.")
    asked = submission(list_file, **given)
    with open_app_here(has_workers=False) as app:
        prepared = submitting.prepare(app, asked, will_write=bool(out))
        work = running.submit(app, asked, prepared)
        terminal.say(*terminal.advice(work.status()))


def demo(
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the result.")] = Path(
        "demo.qualified.csv"
    ),
    model_delay: Annotated[
        float,
        typer.Option(metavar="SECONDS", min=0, max=60, help="Slow the stand-in, to watch Flower."),
    ] = 0.7,
    shell: Annotated[
        bool, typer.Option("--shell", help="Open a shell in which every command works on them.")
    ] = False,
) -> None:
    """Qualify made-up companies: no key, no network.

    Example: leadfleet demo --shell
    """
    from leadfleet.cli.run_demo import run_demo, run_demo_shell

    if shell:
        raise typer.Exit(run_demo_shell(model_delay))
    raise typer.Exit(run_demo(out, model_delay))


def check(domain: parameters.Domain, icp: parameters.Icp = None) -> None:
    """Qualify one domain, and print its note as JSON.

    Example: leadfleet check acme.com
    """
    from leadfleet.app.runs import checking
    from leadfleet.cli.invocation import open_app_here, submission
    from leadfleet.cli.output.progress import exit_code
    from leadfleet.cli.output.terminal import warn

    with open_app_here(has_workers=True) as app:
        checked = checking.check(app, domain, submission(None, icp))
    if checked.status.pause:
        warn(for_terminal(checked.status.pause_message))
        raise typer.Exit(exit_code(checked.status))
    if override := checked.entry.override:
        machine = checked.entry.segment or "none"
        warn(f"A person has decided it as {override.segment}; the machine's verdict is {machine}.")
    print(json.dumps(checked.as_json(), indent=2))


def inspect(
    list_file: parameters.ListSource,
    icp: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also say what its column rules rule out.")
    ] = None,
    column: parameters.Column = None,
    sheet: parameters.Sheet = None,
    find_domains: parameters.FindDomains = None,
    suppress: parameters.Suppress = None,
    as_json: parameters.Json = False,
) -> None:
    """Say how a list would be read. Free; needs no key.

    Example: leadfleet inspect leads.csv --icp icp.toml
    """
    from leadfleet.app.runs import inspecting
    from leadfleet.cli.invocation import submission
    from leadfleet.cli.output.plan_output import describe_list, describe_rules
    from leadfleet.cli.output.terminal import say

    asked = submission(
        list_file,
        icp,
        columns=column or (),
        sheet=sheet,
        find_domains=find_domains,
        suppress=suppress,
    )
    found = inspecting.inspect(asked)
    if as_json:
        print(json.dumps(found.as_json(), indent=2))
        return
    say(*describe_list(found.leads))
    if found.screening is not None:
        lines = describe_rules(found.screening, len(found.leads.domains))
        if lines:
            say(*lines)
        else:
            say("It has no column rule.")
