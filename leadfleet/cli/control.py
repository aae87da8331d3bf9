"""Commands that change a run."""

from typing import Annotated

import typer

from leadfleet.cli import options
from leadfleet.errors import BadInput


def requeue(
    name: options.RunName = None,
    reason: Annotated[
        list[str] | None,
        typer.Option("--reason", metavar="REASON", help="Those that ended for this reason."),
    ] = None,
    domain: Annotated[
        list[str] | None,
        typer.Option("--domain", metavar="DOMAIN", help="This domain, failed or done."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list them.")] = False,
) -> None:
    """Try the failed domains again.

    On one machine it also runs them, and rewrites the output. Options can be repeated.

    Example: leadfleet requeue leads --reason timeout
    """
    from leadfleet.cli import running, views
    from leadfleet.cli.ledger import opened
    from leadfleet.producer import requeue as producer
    from leadfleet.records.outcome import Reason

    if unknown := [text for text in reason or () if text not in set(Reason)]:
        raise BadInput(f"{unknown[0]!r} is not a reason. Use one of: {', '.join(Reason)}.")
    domains = [producer.domain_of(text) for text in domain or ()]
    with opened(name) as (settings, run):
        entries = producer.select(run, [Reason(text) for text in reason or ()], domains)
        if dry_run or not entries:
            views.print_entries(entries)
            views.say(f"{views.count(len(entries), 'domain')} to requeue in {run.name}.")
            return
        with running.carrying_on(settings, run) as carry_on:
            producer.requeue(run, entries, settings)
            views.say(f"Requeued {views.count(len(entries), 'domain')} in {run.name}.")
            raise typer.Exit(carry_on())


def pause(name: options.RunName = None) -> None:
    """Stop starting work. Calls in flight finish."""
    from leadfleet.cli import views
    from leadfleet.cli.ledger import opened
    from leadfleet.ledger.status import Pause, State

    with opened(name) as (_, run):
        if run.status().state is State.RUNNING:
            run.pause(Pause.USER)
        views.say(*views.summary(now := run.status()), *views.advice(now))


def resume(name: options.RunName = None, budget: options.Budget = None) -> None:
    """Go on with a paused run.

    On one machine it also runs the rest, and rewrites the output.

    Example: leadfleet resume leads --budget 25
    """
    from leadfleet.cli import running, views
    from leadfleet.cli.ledger import opened
    from leadfleet.records.money import to_micros

    with opened(name) as (settings, run), running.carrying_on(settings, run) as carry_on:
        run.resume(None if budget is None else to_micros(budget))
        views.say(f"Resumed {run.name}.")
        raise typer.Exit(carry_on())


def cancel(name: options.NamedRun) -> None:
    """Stop a run. What is done can still be exported."""
    from leadfleet.cli import views
    from leadfleet.cli.ledger import opened
    from leadfleet.ledger.status import State

    with opened(name) as (_, run):
        if run.status().state is not State.FINISHED:
            run.cancel()
        views.say(*views.summary(now := run.status()), *views.advice(now))


def delete(name: options.NamedRun) -> None:
    """Remove a run and all that it stored. Output files stay."""
    from leadfleet.cli.views import say
    from leadfleet.config.settings import load_settings
    from leadfleet.ledger.catalog import find_run, is_listed
    from leadfleet.ledger.run import Run
    from leadfleet.local.fleet import log_path
    from leadfleet.local.redis_server import open_store

    settings = load_settings()
    with open_store(settings) as store:
        run = Run(store, name) if is_listed(Run(store, name)) else find_run(store, name)
        run.delete()
    log_path(settings, run).unlink(missing_ok=True)
    say(f"Deleted {name}.")
