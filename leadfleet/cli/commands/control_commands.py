"""Defines the commands that control a run: refresh, requeue, pause, resume and cancel."""

from datetime import timedelta
from decimal import Decimal
from typing import Annotated

import typer

from leadfleet.cli import parameters
from leadfleet.records.money import budget_of


def refresh(
    name: parameters.RunName = None,
    max_age: Annotated[
        timedelta | None,
        typer.Option(
            metavar="DAYS",
            parser=parameters.age_of,
            help="Read all that is older than this. Default: the run's, or a question's own.",
        ),
    ] = None,
    budget: Annotated[
        Decimal | None,
        typer.Option(metavar="USD", parser=budget_of, help="The most it may spend. Default: 10."),
    ] = None,
    out: parameters.NewOut = None,
    as_json: Annotated[bool, typer.Option("--json", help="End with its status as JSON.")] = False,
) -> None:
    """Read again what is too old, and pay only for what has changed.

    It rewrites the output, and says who flipped. The suppression list is read again, and so is a
    list from a CRM. On a shared Redis the fleet does the work.

    Example: leadfleet refresh leads --max-age 6 --budget 5
    """
    from leadfleet.app.runs import refreshing
    from leadfleet.cli import running
    from leadfleet.cli.invocation import absolute, open_app_here, resolve_run_name
    from leadfleet.cli.output import terminal

    with open_app_here(with_flower=True) as app, terminal.messages_to_stderr(as_json):
        name = resolve_run_name(app, name)
        begun = refreshing.refresh(app, name, max_age, budget, out=absolute(out))
        terminal.warn(*begun.warnings)
        if begun.joined or begun.left:
            terminal.say(f"The list has changed: {begun.joined:,} new, {begun.left:,} gone.")
        raise typer.Exit(running.wait_for_refresh(app, begun, as_json=as_json))


def requeue(
    name: parameters.RunName = None,
    reason: Annotated[
        list[str] | None,
        typer.Option("--reason", metavar="REASON", help="Those that ended for this reason."),
    ] = None,
    domain: Annotated[
        list[str] | None,
        typer.Option("--domain", metavar="DOMAIN", help="This domain, failed or done."),
    ] = None,
    segment: Annotated[
        list[str] | None,
        typer.Option("--segment", metavar="SEGMENT", help="Those that were judged so."),
    ] = None,
    model: Annotated[
        str, typer.Option("--model", metavar="MODEL", help="Ask this model for a second opinion.")
    ] = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list them.")] = False,
    out: parameters.NewOut = None,
) -> None:
    """Try the failed domains again, or get a second opinion.

    On one machine it also runs them, and rewrites the output. --reason, --domain and --segment can
    be repeated.

    Example: leadfleet requeue leads --segment unknown --model claude-sonnet-5-6
    """
    from leadfleet.app.runs import run_control
    from leadfleet.cli import running
    from leadfleet.cli.invocation import absolute, open_app_here, resolve_run_name
    from leadfleet.cli.output import terminal
    from leadfleet.records.codes import Reason, Segment, code_of

    reasons = [code_of(Reason, text) for text in reason or ()]
    segments = [code_of(Segment, text) for text in segment or ()]
    chosen = run_control.RequeueSelection(reasons, domain or (), segments, model)
    with open_app_here(with_flower=True) as app:
        name = resolve_run_name(app, name)
        rest_waits = run_control.rest_is_waiting(app, name)
        requeued = run_control.requeue(app, name, chosen, dry_run=dry_run, out=absolute(out))
        domains = terminal.count(len(requeued.entries), "domain")
        if requeued.work is None:
            terminal.print_entries(requeued.entries)
            terminal.say(f"{domains} to requeue in {requeued.run}.")
            return
        terminal.say(f"Requeued {domains} in {requeued.run}.")
        if rest_waits:
            run_control.resume_only(requeued.work.run, requeued.entries)
        code = running.wait_if_local(app, requeued.work)
        lacking = run_control.without_second_opinion(app, requeued, model) if model else 0
        if lacking:
            terminal.warn(
                f"{model} gave no opinion on {terminal.count(lacking, 'domain')}, so the first one "
                "stands. `leadfleet show DOMAIN` says why; the same command tries again."
            )
        raise typer.Exit(code)


def pause(name: parameters.RunName = None) -> None:
    """Stop starting work. Calls in flight finish.

    Example: leadfleet pause leads
    """
    from leadfleet.app.runs import run_control
    from leadfleet.cli.commands.report_commands import print_summary
    from leadfleet.cli.invocation import open_app_here, resolve_run_name

    with open_app_here() as app:
        name = run_control.pause(app, resolve_run_name(app, name))
        print_summary(app, name)


def resume(
    name: parameters.RunName = None, budget: parameters.Budget = None, out: parameters.NewOut = None
) -> None:
    """Go on with a paused run.

    On one machine it also runs the rest, and rewrites the output.

    Example: leadfleet resume leads --budget 25
    """
    from leadfleet.app.runs import run_control
    from leadfleet.cli import running
    from leadfleet.cli.invocation import absolute, open_app_here, resolve_run_name
    from leadfleet.cli.output import terminal

    with open_app_here(with_flower=True) as app:
        work = run_control.resume(app, resolve_run_name(app, name), budget, out=absolute(out))
        terminal.say(f"Resumed {work.name}.")
        raise typer.Exit(running.wait_if_local(app, work))


def cancel(name: parameters.NamedRun) -> None:
    """Stop a run. What is done can still be exported.

    Example: leadfleet cancel leads
    """
    from leadfleet.app.runs import run_control
    from leadfleet.cli.commands.report_commands import print_summary
    from leadfleet.cli.invocation import open_app_here

    with open_app_here() as app:
        run_control.cancel(app, name)
        print_summary(app, name)
