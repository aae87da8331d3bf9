"""Commands that read a run."""

import json
from pathlib import Path
from typing import Annotated

import typer

from leadfleet.cli import options
from leadfleet.errors import BadInput


def runs() -> None:
    """List the runs, the latest first."""
    from leadfleet.cli.views import print_runs
    from leadfleet.config.settings import load_settings
    from leadfleet.ledger.catalog import all_runs
    from leadfleet.local.redis_server import open_store

    with open_store(load_settings()) as store:
        print_runs([run.status() for run in all_runs(store)])


def status(
    name: options.RunName = None,
    as_json: options.Json = False,
    watch: Annotated[bool, typer.Option("--watch", help="Follow the run until it stops.")] = False,
    failed: Annotated[bool, typer.Option("--failed", help="List each failed domain.")] = False,
) -> None:
    """Say how far a run is, and what it has spent."""
    from leadfleet.cli import views
    from leadfleet.cli.ledger import opened
    from leadfleet.cli.progress import exit_code, follow
    from leadfleet.records.outcome import Status

    with opened(name) as (_, run):
        now = follow(run) if watch else run.status()
        entries = run.entries(sorted(run.domains())) if failed else ()
        failures = [entry for entry in entries if entry.status is Status.FAILED]
        if as_json:
            listed = [
                {"domain": e.domain, "reason": e.reason, "detail": e.detail} for e in failures
            ]
            print(json.dumps(now.as_json() | ({"failures": listed} if failed else {}), indent=2))
        else:
            views.say(*views.summary(now), *views.advice(now))
            views.print_entries(failures)
    raise typer.Exit(exit_code(now) if watch else 0)


def show(
    domain: options.Domain,
    name: Annotated[
        str | None,
        typer.Option("--run", metavar="RUN", help="Left out: the latest run that has the domain."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Tell a domain's whole story: its note and audit trail."""
    from leadfleet.cli.ledger import opened
    from leadfleet.cli.views import print_story
    from leadfleet.ledger.catalog import all_runs
    from leadfleet.producer.requeue import domain_of
    from leadfleet.results import story

    domain = domain_of(domain)
    with opened(name) as (_, named):
        run = next(
            (r for r in ([named] if name else all_runs(named.store)) if r.lists(domain)), None
        )
        if run is None:
            where = f"the run {name!r}" if name else "any run"
            raise BadInput(f"{domain} is not in {where}. `leadfleet check {domain}` judges it now.")
        (entry,), events = run.entries([domain], notes=True), run.journal(domain)
        requests = run.requests(domain)
    if as_json:
        print(json.dumps(story.as_json(run.name, entry, events, requests), indent=2))
    else:
        print_story(run.name, entry, story.tell(events), requests)


def export(
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .csv, .xlsx or .jsonl file.")],
    name: options.RunName = None,
) -> None:
    """Write the list with its results so far.

    Example: leadfleet export leads --out leads.xlsx
    """
    from leadfleet.cli.ledger import opened, write_output
    from leadfleet.cli.views import say

    with opened(name) as (_, run):
        now = run.status()
        say(*write_output(run, out.expanduser().resolve()))
    if now.ended < now.total:
        say(f"{now.total - now.ended:,} of its {now.total:,} domains have no result yet.")
