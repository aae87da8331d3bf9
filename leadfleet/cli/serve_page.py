"""Serving the page until Ctrl-C."""

import html
import threading
import webbrowser
from pathlib import Path

from leadfleet.cli.invocation import opened, usual_icp
from leadfleet.cli.output.terminal import say
from leadfleet.cli.run_demo import demo_settings
from leadfleet.config.home import writing_in
from leadfleet.config.listening import is_loopback
from leadfleet.config.settings import Settings
from leadfleet.web.server import ReviewServer, Surroundings


def serve_page(
    settings: Settings, *, opens_it: bool = False, around: Surroundings | None = None
) -> None:
    # A fleet that is reached from other machines has a Flower of its own.
    with_flower = is_loopback(settings.review_address) and is_loopback(settings.flower_address)
    with (
        opened(settings, is_a_server=True, with_flower=with_flower) as app,
        ReviewServer(app, on_demand=False, around=around or Surroundings(usual_icp())) as page,
    ):
        say(f"Review: {page.url}", *([f"API: {page.api_url}"] if settings.api_token else []))
        if app.flower:
            app.flower.start()
            say(f"Flower: {app.flower.url}")
        say("Ctrl-C closes it.")
        if opens_it:
            _open_in_a_browser(page.url, settings.home / "open.html")
        page.wait()


def serve_demo(theirs: Settings) -> None:
    from leadfleet.config.icp_file import as_toml
    from leadfleet.sandbox.demo import demo_icp, demo_sites, write_demo_list
    from leadfleet.sandbox.world import sandbox

    say("No API key is set, so this is the demo: made-up sites, and a stand-in for the model.")
    with sandbox(demo_sites(), page_delay_s=0.05, model_delay_s=0.7) as world:
        settings = demo_settings(world, theirs)
        with writing_in(settings.home):
            (icp := settings.home / "icp.toml").write_text(as_toml(demo_icp()), encoding="utf-8")
            write_demo_list(leads := settings.home / "demo.csv")
        serve_page(settings, opens_it=True, around=Surroundings(icp, leads))


def _open_in_a_browser(url: str, file: Path) -> None:
    """By way of a private file, since a browser's arguments are in every process listing."""
    with writing_in(file.parent):
        file.touch(mode=0o600)
        file.write_text(f'<meta http-equiv="refresh" content="0; url={html.escape(url)}">')
    # One that runs in the terminal would not return.
    threading.Thread(target=webbrowser.open, args=(file.as_uri(),), daemon=True).start()
