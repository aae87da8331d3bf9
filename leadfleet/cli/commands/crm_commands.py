"""Defines the commands that write to a CRM: push, undo and pushes."""

from typing import Annotated

import typer

from leadfleet.cli import parameters
from leadfleet.records.crm_name import CrmName

Properties = Annotated[
    list[str] | None,
    typer.Option(
        "--property",
        metavar="ID",
        help="A criterion, a field or an export's column, such as lf_tier, that gets its own "
        "property; or all, or none. Repeatable. The run keeps this.",
    ),
]
Prefix = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="Give this ICP properties of its own, such as leadfleet_NAME_segment; or none. "
        "The ICP keeps this.",
    ),
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace the verdicts that another ICP has pushed.")
]
Limit = Annotated[
    int,
    typer.Option(
        metavar="N", min=1, help="The most companies to write. Default: 500.", show_default=False
    ),
]


def push(
    crm: Annotated[
        CrmName,
        typer.Argument(
            metavar="CRM", help="hubspot or salesforce. For others, see `export --slim`."
        ),
    ],
    name: parameters.RunName = None,
    apply: parameters.Apply = False,
    yes: parameters.Yes = False,
    limit: Limit = 500,
    properties: Properties = None,
    prefix: Prefix = None,
    overwrite: Overwrite = False,
    id_column: parameters.IdColumn = None,
    by_domain: Annotated[bool, typer.Option("--by-domain", help="Ignore any Record IDs.")] = False,
    as_json: parameters.Json = False,
) -> None:
    """Write verdicts to HubSpot or Salesforce: a dry run unless --apply.

    It writes only its own leadfleet_* company properties, and creates and deletes no company.

    Example: leadfleet push hubspot leads --apply
    """
    from leadfleet.app.crm.pushing import PushOrder, propose_push
    from leadfleet.cli.invocation import open_app_here, resolve_run_name
    from leadfleet.cli.push_confirmation import PushConfirmation

    property_ids = None
    if properties is not None:
        property_ids = [part.strip() for text in properties for part in text.split(",")]
    confirmation = PushConfirmation(apply, yes, as_json)
    order = PushOrder(crm, limit, property_ids, id_column, by_domain, prefix, overwrite)
    with (
        open_app_here() as app,
        propose_push(app, resolve_run_name(app, name), order, dry_run=not apply) as proposal,
    ):
        raise typer.Exit(confirmation.confirm_and_apply(proposal))


def undo(
    number: Annotated[
        int | None, typer.Argument(metavar="[PUSH]", help="Its number. Left out: the latest.")
    ] = None,
    apply: parameters.Apply = False,
    yes: parameters.Yes = False,
    limit: Limit = 500,
    as_json: parameters.Json = False,
) -> None:
    """Restore what a push replaced: a dry run unless --apply.

    A value that someone has changed since is left alone, and listed.

    Example: leadfleet undo 3 --apply
    """
    from leadfleet.app.crm.pushing import propose_undo
    from leadfleet.cli.invocation import open_app_here
    from leadfleet.cli.push_confirmation import PushConfirmation

    confirmation = PushConfirmation(apply, yes, as_json)
    with open_app_here() as app, propose_undo(app, number, limit, dry_run=not apply) as proposal:
        raise typer.Exit(confirmation.confirm_and_apply(proposal))


def pushes() -> None:
    """List the pushes, the latest first."""
    from leadfleet.app.crm import pushing
    from leadfleet.cli.invocation import open_app_here
    from leadfleet.cli.output.crm_output import print_pushes

    with open_app_here() as app:
        print_pushes(pushing.pushes(app))
