"""Defines the commands that list and remove stored data: icps, delete and forget."""

from typing import TYPE_CHECKING, Annotated

import typer

from leadfleet.cli import parameters
from leadfleet.errors import BadInput

if TYPE_CHECKING:
    from leadfleet.app.runs.deleting import Deleted
    from leadfleet.app.runtime.context import App


def icps() -> None:
    """List the ICPs, with their runs and how many decisions each has."""
    from leadfleet.app.runs import deleting
    from leadfleet.cli.invocation import open_app_here
    from leadfleet.cli.output.terminal import print_columns, say

    with open_app_here() as app:
        found = deleting.icp_summaries(app)
    if not found:
        say("There are no ICPs yet. Each run brings its own.")
        return
    rows = [(icp.id, icp.name, f"{icp.decisions:,}", ", ".join(icp.runs)) for icp in found]
    print_columns([("ID", "ICP", "DECISIONS", "RUNS"), *rows])


def delete(
    name: Annotated[
        str | None, typer.Argument(metavar="[RUN]", help="Its name, as `runs` lists it.")
    ] = None,
    icp: Annotated[
        str | None,
        typer.Option("--icp", metavar="NAME", help="An ICP's name or id, as `icps` lists it."),
    ] = None,
) -> None:
    """Remove a run, or an ICP with its decisions.

    A run's decisions, pushes and output files stay. An ICP can go once its runs have.

    Example: leadfleet delete leads
    """
    from leadfleet.app.runs import deleting
    from leadfleet.cli.invocation import open_app_here
    from leadfleet.cli.output.terminal import count, say, warn

    if (name is None) == (icp is None):
        raise BadInput("Give either a RUN, or --icp NAME.")
    with open_app_here() as app:
        if name is not None:
            deleted = deleting.delete_run(app, name)
            say(f"Deleted {name}.", *_what_stays(deleted))
            if deleted.warning:
                warn(deleted.warning)
        elif icp is not None:
            gone = deleting.delete_icp(app, icp)
            say(f"Deleted the ICP {gone.name}, with {count(gone.decisions, 'decision')}.")
        _say_if_still_on_disk(app)


def forget(domain: parameters.Domain) -> None:
    """Remove all that is stored about one company, from every run.

    Its rows come back empty. Your own files, and what was pushed to a CRM, stay as they are.

    Example: leadfleet forget acme.com
    """
    from leadfleet.app.runs import deleting
    from leadfleet.cli.invocation import open_app_here
    from leadfleet.cli.output.terminal import count, say

    with open_app_here() as app:
        forgotten = deleting.forget(app, domain)
        (named, *moved), undoable, suppressed_in, shared_sites, crm_runs = forgotten
        say(f"Forgot {named}: its rows, pages, findings and decisions.")
        if moved:
            say(f"Its other domains were forgotten with it: {', '.join(moved)}.")
        for site in shared_sites:
            say(f"Kept: {site}, to which it has moved. Other leads use that site.")
        if undoable:
            say(f"{count(undoable, 'write')} to a CRM can no longer be undone.")
        if crm_runs:
            say(
                "These runs follow a CRM, and keep a hash of its domain so that a refresh leaves "
                f"it out: {', '.join(crm_runs)}. If the CRM has it, delete it there too."
            )
        if suppressed_in:
            say(f"It stays on the suppression list of: {', '.join(suppressed_in)}.")
        else:
            say("Running a list that has it brings it back. To prevent that, give --suppress.")
        _say_if_still_on_disk(app)


def _what_stays(deleted: "Deleted") -> list[str]:
    """Return lines on the decisions and pushes that outlive a deleted run."""
    from leadfleet.cli.output.terminal import count

    lines = []
    icp = deleted.icp
    if icp and icp.decisions:
        lines.append(f"Kept: {count(icp.decisions, 'decision')} under the ICP {icp.name}.")
        if not icp.runs:
            lines.append(f"To delete those too: leadfleet delete --icp {icp.id}")
    if deleted.pushes:
        numbers = ", ".join(map(str, deleted.pushes))
        lines.append(f"Kept: its pushes ({numbers}), which `leadfleet undo` can still take back.")
    return lines


def _say_if_still_on_disk(app: "App") -> None:
    from leadfleet.cli.output.terminal import say

    if app.is_shared:
        say("A shared Redis keeps it in its files until they are rewritten, as by BGREWRITEAOF.")
