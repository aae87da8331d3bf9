"""Defines the commands that read a run: runs, status, show and export."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leadfleet.cli import parameters
from leadfleet.errors import BadInput

if TYPE_CHECKING:
    from leadfleet.app.results.exporting import Export
    from leadfleet.app.runtime.context import App
    from leadfleet.ledger.runs.run_options import Sample


def runs() -> None:
    """List the runs, the latest first."""
    from leadfleet.app.results import reports
    from leadfleet.cli.invocation import open_app_here
    from leadfleet.cli.output.terminal import print_runs

    with open_app_here() as app:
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
    from leadfleet.cli.invocation import open_app_here, resolve_run_name
    from leadfleet.cli.output import terminal

    code = 0
    with open_app_here(has_workers=False) as app:
        name = resolve_run_name(app, name)
        if watch:
            from leadfleet.app.runs import run_control
            from leadfleet.cli.output.progress import exit_code, follow

            final_status = follow(run_control.watch(app, name))
            code = exit_code(final_status)
        failures = reports.failures(app, name) if failed else []
        if as_json:
            report = reports.overview(app, name).as_json()
            if failed:
                report["failures"] = [
                    {"domain": entry.domain, "reason": entry.latest_reason, "detail": entry.detail}
                    for entry in failures
                ]
            print(json.dumps(report, indent=2))
        else:
            print_summary(app, name)
            terminal.print_entries(failures)
    raise typer.Exit(code)


def show(
    domain: parameters.Domain, name: parameters.RunOfDomain = None, as_json: parameters.Json = False
) -> None:
    """Tell a domain's whole story: its findings, history and audit trail.

    Example: leadfleet show acme.com --run leads
    """
    from leadfleet.app.results import company_details
    from leadfleet.cli.invocation import open_app_here
    from leadfleet.cli.output.company_output import print_story

    with open_app_here() as app:
        story = company_details.details(app, name, domain)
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
    call_sheet: Annotated[
        bool,
        typer.Option("--call-sheet", help="For a sales person: the fits, and whom to call."),
    ] = False,
    people: Annotated[
        bool, typer.Option("--people", help="A row for each person that a people field found.")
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

    With --call-sheet, --people, --segment or --min-score, the best come first.

    Example: leadfleet export leads --segment fit --columns "Company,domain,score" --out fits.xlsx
    """
    from leadfleet.app.results import exporting
    from leadfleet.cli.invocation import STANDARD_STREAM, open_app_here, resolve_run_name
    from leadfleet.cli.output import terminal
    from leadfleet.cli.output.terminal import say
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
    with open_app_here() as app, terminal.messages_to_stderr(out == STANDARD_STREAM):
        name = resolve_run_name(app, name)
        made = exporting.prepare(
            app,
            name,
            version,
            wanted,
            slim=slim,
            id_column=id_column,
            call_sheet=call_sheet,
            people=people,
        )
        if slim:
            say(f'Record IDs: the column "{tidy(made.id_column)}"')
        if out == STANDARD_STREAM:
            exporting.stream(made.sheet, terminal.standard_output(), as_json_lines=as_json)
        else:
            written = made.save(out.expanduser().resolve())
            say(*terminal.describe_output(made.status.name, written))
        _print_export_gaps(made)


def _print_export_gaps(result: "Export") -> None:
    """Say which rows and results an export lacks."""
    from leadfleet.cli.output.terminal import count, say

    for why, number in result.left_out.items():
        say(f"Left out: {count(number, 'row')} {why}.")
    status = result.status
    if result.is_a_sample:
        say(f"This version is a sample: it covers {count(status.total, 'domain')}.")
    if status.ended < status.total:
        say(f"{status.total - status.ended:,} of its {status.total:,} domains have no result yet.")


def print_summary(app: "App", name: str) -> None:
    """Print a run's summary, its sample's estimate and what to do next."""
    from leadfleet.app.results import reports
    from leadfleet.cli.output import terminal
    from leadfleet.cli.output.news_output import describe_watch

    overview = reports.overview(app, name)
    terminal.say(*terminal.summary(overview))
    terminal.say(*describe_watch(overview.watch, overview.last_refresh))
    terminal.warn(*overview.list_warnings)
    if overview.undelivered:
        events = terminal.count(overview.undelivered, "event")
        terminal.say(
            f"Not yet taken by the webhook: {events}. If LEADFLEET_WEBHOOK_URL was wrong, correct "
            "it, and any command in the same folder sends them there."
        )
    print_estimate(app, name, overview.sample)
    terminal.say(*terminal.advice(overview.status))


def print_estimate(app: "App", name: str, sample: "Sample | None") -> None:
    """Print what a finished sample predicts for the whole list. Print nothing for other runs."""
    from leadfleet.app.results import reports

    if estimate := reports.estimate_for(app, name, sample):
        from leadfleet.cli.output import analysis_output

        analysis_output.print_estimate(estimate)
