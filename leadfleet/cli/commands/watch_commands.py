"""Defines the commands that keep up with companies: watch and changes."""

import json
from datetime import timedelta
from decimal import Decimal
from typing import Annotated

import typer

from leadfleet.cli import parameters
from leadfleet.errors import BadInput
from leadfleet.records.money import budget_of


def watch(
    name: parameters.RunName = None,
    every: Annotated[
        timedelta | None,
        typer.Option(metavar="DAYS", parser=parameters.age_of, help="How often. Default: 7."),
    ] = None,
    budget: Annotated[
        Decimal | None,
        typer.Option(metavar="USD", parser=budget_of, help="For each period. Default: 10."),
    ] = None,
    off: Annotated[bool, typer.Option("--off", help="Remove the schedule.")] = False,
) -> None:
    """Refresh a run on a schedule, with no cron.

    Any running `app`, `review` or `worker` carries it out. With no option, it shows the schedule.

    Example: leadfleet watch leads --every 7d --budget 5
    """
    from leadfleet.app.results import reports
    from leadfleet.app.runs import watching
    from leadfleet.cli.invocation import open_app_here, resolve_run_name
    from leadfleet.cli.output.news_output import describe_watch
    from leadfleet.cli.output.terminal import say

    turns_on = every is not None or budget is not None
    if off and turns_on:
        raise BadInput("Give --off alone, or --every and --budget without it.")
    with open_app_here() as app:
        name = resolve_run_name(app, name)
        if off:
            watching.stop_watching(app, name)
        elif turns_on:
            watching.watch(app, name, every, budget)
        overview = reports.overview(app, name)
    say(*describe_watch(overview.watch, overview.last_refresh))
    if overview.watch:
        say("Keep `leadfleet app`, `review` or a `worker` running. One that was closed catches up.")
    else:
        say(f"{name} has no schedule. --every 7d gives it one.")


def changes(
    since: Annotated[
        timedelta | None,
        typer.Option(metavar="DAYS", parser=parameters.age_of, help="How far back. Default: 7."),
    ] = None,
    as_json: parameters.Json = False,
) -> None:
    """Say what is new across all runs, with the best call first.

    Example: leadfleet changes --since 30d
    """
    from leadfleet.app.results import changes as news
    from leadfleet.cli.invocation import open_app_here
    from leadfleet.cli.output.news_output import print_digest

    with open_app_here() as app:
        digest = news.changes(app, since)
    if as_json:
        print(json.dumps(digest.as_json(), indent=2))
    else:
        print_digest(digest)
