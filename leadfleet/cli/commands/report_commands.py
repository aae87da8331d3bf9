"""Commands that read a run."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leadfleet.cli import parameters
from leadfleet.errors import BadInput

if TYPE_CHECKING:
    from leadfleet.app.runtime.context import App
    from leadfleet.ledger.runs.run_options import Sample


def runs() -> None:
    """List the runs, the latest first."""
    from leadfleet.app.results import reports
    from leadfleet.cli.invocation import opened
    from leadfleet.cli.output.terminal import print_runs

    with opened() as app:
        print_runs([overview.status for overview in reports.overviews(app)])


def status(
    name: parameters.RunName = None,
    as_json: parameters.Json = False,
    watch: Annotated[bool, typer.Option("--watch", help="Follow the run until it stops.")] = False,
    failed: Annotated[bool, typer.Option("--failed", help="List each failed domain.")] = False,
) -> None:
    """Say how far a run is, and what it has spent.

    Example: leadfleet status leads --watch
    """
    from leadfleet.app.results import reports
    from leadfleet.cli.invocation import opened, run_meant
    from leadfleet.cli.output import terminal

    code = 0
    with opened(has_workers=False) as app:
        name = run_meant(app, name)
        if watch:
            from leadfleet.app.runs import run_control
            from leadfleet.cli.output.progress import exit_code, follow

            code = exit_code(follow(run_control.watch(app, name)))
        failures = reports.failures(app, name) if failed else []
        if as_json:
            listed = [
                {"domain": e.domain, "reason": e.latest_reason, "detail": e.detail}
                for e in failures
            ]
            told = reports.overview(app, name).as_json()
            print(json.dumps(told | ({"failures": listed} if failed else {}), indent=2))
        else:
            sum_up(app, name)
            terminal.print_entries(failures)
    raise typer.Exit(code)


def show(
    domain: parameters.Domain, name: parameters.RunOfDomain = None, as_json: parameters.Json = False
) -> None:
    """Tell a domain's whole story: its findings, history and audit trail.

    Example: leadfleet show acme.com --run leads
    """
    from leadfleet.app.results import company_details
    from leadfleet.cli.invocation import opened
    from leadfleet.cli.output.company_output import print_story

    with opened() as app:
        story = company_details.story(app, name, domain)
    if as_json:
        print(json.dumps(story.as_json(), indent=2))
    else:
        print_story(story)


def export(
    out: Annotated[
        Path,
        typer.Option(
            metavar="FILE", help="A .csv, .xlsx or .jsonl file, or - for standard output."
        ),
    ],
    name: parameters.RunName = None,
    version: Annotated[
        int | None, typer.Option(metavar="N", help="An earlier version, as `versions` lists it.")
    ] = None,
    segment: Annotated[
        list[str] | None,
        typer.Option(
            "--segment", metavar="SEGMENT", help="Only fit, not_fit or unknown. Repeatable."
        ),
    ] = None,
    min_score: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=100, help="Only those that score this or more."),
    ] = None,
    columns: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Only these columns, with commas between them."),
    ] = None,
    per_company: Annotated[
        bool, typer.Option("--per-company", help="Only the first row of each company.")
    ] = False,
    slim: Annotated[
        bool, typer.Option("--slim", help="The record ID and our columns, for a CRM's importer.")
    ] = False,
    id_column: parameters.IdColumn = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="With --out -: JSON Lines, not CSV.")
    ] = False,
) -> None:
    """Write the list with its results so far, or a part of it.

    With --segment or --min-score, the best come first.

    Example: leadfleet export leads --segment fit --columns "Company,domain,score" --out fits.xlsx
    """
    from leadfleet.app.results import exporting
    from leadfleet.cli.invocation import STANDARD_STREAM, opened, run_meant
    from leadfleet.cli.output import terminal
    from leadfleet.cli.output.terminal import count, say
    from leadfleet.records.clean_text import tidy
    from leadfleet.records.codes import Segment, code_of

    if id_column and not slim:
        raise BadInput("--id-column is for an export with --slim. Add that, or leave it out.")
    if as_json and out != STANDARD_STREAM:
        raise BadInput("--json is for --out -. For a file, end its name in .jsonl.")
    segments = [
        code_of(Segment, part.strip()) for text in segment or () for part in text.split(",")
    ]
    wanted = exporting.Selection(segments, min_score, columns or (), per_company)
    with opened() as app, terminal.aside(out == STANDARD_STREAM):
        name = run_meant(app, name)
        made = exporting.prepare(app, name, version, wanted, slim=slim, id_column=id_column)
        if slim:
            say(f'Record IDs: the column "{tidy(made.id_column)}"')
        if out == STANDARD_STREAM:
            exporting.stream(made.sheet, terminal.standard_output(), as_json_lines=as_json)
        else:
            say(*terminal.describe_output(made.status.name, made.save(out.expanduser().resolve())))
        say(*(f"Left out: {count(number, 'row')} {why}." for why, number in made.left_out.items()))
        total, ended = made.status.total, made.status.ended
        if made.is_a_sample:
            say(f"This version is a sample: it covers {count(total, 'domain')}.")
        if ended < total:
            say(f"{total - ended:,} of its {total:,} domains have no result yet.")


def sum_up(app: "App", name: str) -> None:
    from leadfleet.app.results import reports
    from leadfleet.cli.output import terminal

    overview = reports.overview(app, name)
    terminal.say(*terminal.summary(overview))
    print_estimate(app, name, overview.sample)
    terminal.say(*terminal.advice(overview.status))


def print_estimate(app: "App", name: str, sample: "Sample | None") -> None:
    from leadfleet.app.results import reports

    if estimate := reports.estimate_for(app, name, sample):
        from leadfleet.cli.output import analysis_output

        analysis_output.print_estimate(estimate)
