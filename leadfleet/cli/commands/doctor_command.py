"""Defines the `doctor` command, which tests the set-up."""

from typing import Annotated

import typer


def doctor(
    site: Annotated[
        str, typer.Option(metavar="DOMAIN", help="Try the network on this. Default: example.com.")
    ] = "example.com",
) -> None:
    """Try the key, the model, Redis, the disk, the network and the renderer.

    It makes one tiny call to the model, and says what that cost. It exits with 1 if any fails.

    Example: leadfleet doctor --site acme.com
    """
    from rich.text import Text

    from leadfleet.app.runtime.setup_checks import examine
    from leadfleet.cli.output.terminal import say
    from leadfleet.config.settings import load_settings

    all_ok = True
    for part, is_ok, message in examine(load_settings(), site):
        mark = ("ok    ", "green") if is_ok else ("FAIL  ", "red")
        say(Text.assemble(mark, (f"{part:<10}", "bold"), message))
        all_ok &= is_ok
    raise typer.Exit(0 if all_ok else 1)
