"""The command that tries the set-up."""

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

    is_well = True
    for part, is_ok, says in examine(load_settings(), site):
        mark = ("ok    ", "green") if is_ok else ("FAIL  ", "red")
        say(Text.assemble(mark, (f"{part:<10}", "bold"), says))
        is_well &= is_ok
    raise typer.Exit(0 if is_well else 1)
