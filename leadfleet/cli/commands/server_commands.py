"""Defines the commands that serve until they are stopped: worker, flower, review and app."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from leadfleet.config.settings import Settings

Address = Annotated[
    str | None,
    typer.Option("--address", metavar="IP", help="Beyond loopback, it needs a password."),
]


def worker(
    concurrency: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=2000, help="Domains in flight. Default: 200."),
    ] = None,
) -> None:
    """Work on every run in the ledger until stopped.

    Start one for each core. SIGTERM or Ctrl-C lets calls in flight finish and hands the rest back.

    Example: leadfleet worker --concurrency 100
    """
    from leadfleet.app.runtime import serving
    from leadfleet.app.runtime.context import open_app
    from leadfleet.cli.output.terminal import say, warn

    settings = _settings(concurrency=concurrency)
    settings.api_key()  # raises if there is none, before anything is started

    def announce(started: serving.WorkerStarted) -> None:
        warn(*started.warnings)
        say(f"Worker {started.name} has {settings.concurrency} slots, on Redis at {started.redis}.")

    with open_app(settings, is_a_server=True) as app:
        ended_cleanly = serving.work(app, settings.concurrency, announce)
        raise typer.Exit(0 if ended_cleanly else 1)


def flower(
    address: Address = None,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help="Default: 5555, or a free one."),
    ] = None,
) -> None:
    """Show the fleet in Flower, read-only.

    Example: leadfleet flower --port 5555
    """
    from leadfleet.app.runtime import serving
    from leadfleet.app.runtime.context import open_app
    from leadfleet.cli.output.terminal import say
    from leadfleet.config.listening import flower_address

    settings = _settings(flower_address=address, flower_port=port)
    where = flower_address(settings)
    with where.listen() as listener, open_app(settings) as app:
        say(f"Flower: {where.url(listener, '/tasks')}")
        serving.show_flower(app, listener)


def review(
    address: Address = None,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help="Default: 8765, or a free one."),
    ] = None,
) -> None:
    """Serve the same page as `app`, for a team or a server, and open no browser.

    With LEADFLEET_API_TOKEN set, it serves the HTTP API too.

    Example: leadfleet review --port 8080
    """
    from leadfleet.cli.serve_page import serve_page

    serve_page(_settings(review_address=address, review_port=port))


def app(
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help="Default: 8765, or a free one."),
    ] = None,
) -> None:
    """Open leadfleet in your browser. With no API key, it opens on the demo's companies.

    Example: leadfleet app
    """
    from leadfleet.cli.serve_page import serve_demo, serve_page

    settings = _settings(review_port=port)
    if settings.has_api_key or settings.redis_url:
        serve_page(settings, open_browser=True)
    else:
        serve_demo(settings)


def _settings(**given: object) -> "Settings":
    """Load the settings, and override them with the options that are not None."""
    from leadfleet.config.settings import load_settings

    overrides = {name: value for name, value in given.items() if value is not None}
    return load_settings().model_copy(update=overrides)
