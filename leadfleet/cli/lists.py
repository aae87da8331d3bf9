"""Commands that start from a list or a domain."""

import json
from pathlib import Path
from typing import Annotated

import typer

from leadfleet.cli import options
from leadfleet.errors import BadInput


def run(
    list_file: options.ListFile,
    icp: options.Icp = None,
    out: options.Out = None,
    column: options.Column = None,
    name: options.Name = None,
    budget: options.Budget = None,
    suppress: options.Suppress = None,
) -> None:
    """Qualify a list, with live progress.

    The same command again resumes the run, and pays for nothing twice. A new run's budget is $10.

    Example: leadfleet run leads.csv --icp icp.toml --budget 25
    """
    from leadfleet.cli.running import run_list
    from leadfleet.config.settings import load_settings
    from leadfleet.producer.enqueue import Order

    order = Order(options.list_path(list_file), icp, out, column, name, budget, suppress)
    raise typer.Exit(run_list(load_settings(), order))


def enqueue(
    list_file: options.ListFile,
    icp: options.Icp = None,
    out: options.Out = None,
    column: options.Column = None,
    name: options.Name = None,
    budget: options.Budget = None,
    suppress: options.Suppress = None,
) -> None:
    """Hand a list to the workers of a fleet, and exit."""
    from leadfleet.cli.running import enqueue_list
    from leadfleet.config.settings import load_settings
    from leadfleet.producer.enqueue import Order

    order = Order(options.list_path(list_file), icp, out, column, name, budget, suppress)
    enqueue_list(load_settings(), order)


def demo(
    out: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the result.")] = Path(
        "demo.qualified.csv"
    ),
    model_delay: Annotated[
        float,
        typer.Option(metavar="SECONDS", min=0, max=60, help="Slow the stand-in, to watch Flower."),
    ] = 0.7,
) -> None:
    """Qualify made-up companies: no key, no network."""
    from leadfleet.cli.trial import run_demo

    raise typer.Exit(run_demo(out, model_delay))


def check(domain: options.Domain, icp: options.Icp = None) -> None:
    """Qualify one domain, and print its note as JSON.

    Example: leadfleet check acme.com
    """
    from leadfleet.cli.trial import check_domain

    raise typer.Exit(check_domain(domain, icp))


def inspect(
    list_file: options.ListFile,
    column: options.Column = None,
    suppress: options.Suppress = None,
    as_json: options.Json = False,
) -> None:
    """Say how a list would be read. Free; needs no key."""
    from leadfleet.cli.views import describe_list, say
    from leadfleet.producer.lead_list import read_list

    leads = read_list(options.list_path(list_file), column, suppress)
    if not as_json:
        say(*describe_list(leads))
        return
    counts = {"rows": leads.rows, "domains": len(leads.domains), "duplicates": leads.duplicates}
    found = {"column": leads.column, **counts, "skipped": leads.skipped, "remarks": leads.remarks}
    print(json.dumps(found, indent=2))


def init() -> None:
    """Write a commented icp.toml to start from."""
    from leadfleet.config.icp import example_text

    try:
        with Path("icp.toml").open("x", encoding="utf-8") as stream:
            stream.write(example_text())
    except FileExistsError:
        raise BadInput("icp.toml is here already. Edit it, or rename it to start afresh.") from None
    except OSError as error:
        raise BadInput(f"Cannot write icp.toml: {error.strerror}. Try another folder.") from None
    print("Wrote icp.toml. Edit its questions, then try them: leadfleet check DOMAIN")
