"""The long-running parts of a fleet on a shared Redis."""

from typing import Annotated

import typer


def worker(
    concurrency: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=2000, help="Domains in flight. Default: 200."),
    ] = None,
) -> None:
    """Work on every run in the ledger until stopped.

    Start one for each core. SIGTERM or Ctrl-C lets calls in flight finish and hands the rest back.
    """
    from leadfleet.cli.views import say, warn
    from leadfleet.config.settings import load_settings
    from leadfleet.ledger.health import check_server
    from leadfleet.local.redis_server import open_store
    from leadfleet.worker.crew import Crew
    from leadfleet.worker.serve import serve

    settings = load_settings()
    settings.api_key()
    slots = concurrency or settings.concurrency
    with open_store(settings) as store:
        warn(*check_server(store))
        crew = Crew(settings, store)
        crew.access.check_key()
        say(f"Worker {crew.name} has {slots} slots, on Redis at {store.address}.")
        raise typer.Exit(serve(crew, slots))


def flower(
    address: Annotated[
        str | None,
        typer.Option("--address", metavar="IP", help="Beyond loopback, it needs a password."),
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help="Default: 5555, or a free one."),
    ] = None,
) -> None:
    """Show the fleet in Flower, read-only."""
    from leadfleet.cli.views import say
    from leadfleet.config.settings import load_settings
    from leadfleet.local import dashboard
    from leadfleet.local.flower import serve_flower
    from leadfleet.local.redis_server import open_store

    given = {"flower_address": address, "flower_port": port}
    settings = load_settings().model_copy(update={k: v for k, v in given.items() if v is not None})
    listener = dashboard.listen(settings, any_port=settings.flower_port is None)
    with listener, open_store(settings) as store:
        say(f"Flower: {dashboard.url_of(listener)}")
        serve_flower(settings, store.url, listener)
