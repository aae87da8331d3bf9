"""Serves the review page until Ctrl-C, for the commands `review` and `app`."""

import html
import threading
import webbrowser
from pathlib import Path

from leadfleet.cli.invocation import open_app_here, usual_icp
from leadfleet.cli.output.terminal import say
from leadfleet.cli.run_demo import demo_settings
from leadfleet.config.home import writing_in
from leadfleet.config.listening import is_loopback
from leadfleet.config.settings import Settings
from leadfleet.web.server import ReviewServer, StartingFiles


def serve_page(
    settings: Settings, *, open_browser: bool = False, around: StartingFiles | None = None
) -> None:
    """Serve the page until Ctrl-C, with Flower if both listen on loopback."""
    # A fleet that is reached from other machines has a Flower of its own.
    with_flower = is_loopback(settings.review_address) and is_loopback(settings.flower_address)
    with (
        open_app_here(settings, is_a_server=True, with_flower=with_flower) as app,
        ReviewServer(app, on_demand=False, around=around or StartingFiles(usual_icp())) as page,
    ):
        say(f"Review: {page.url}")
        if settings.api_token:
            say(f"API: {page.api_url}")
        if app.flower:
            app.flower.start()
            say(f"Flower: {app.flower.url}")
        say("Ctrl-C closes it.")
        if open_browser:
            _open_in_a_browser(page.url, settings.home / "open.html")
        page.wait()


def serve_demo(user_settings: Settings) -> None:
    """Serve the page on the sandbox, with the demo's ICP and list ready to run."""
    from leadfleet.config.icp_file import as_toml
    from leadfleet.sandbox.demo import demo_icp, demo_sites, write_demo_list
    from leadfleet.sandbox.world import sandbox

    say("No API key is set, so this is the demo: made-up sites, and a stand-in for the model.")
    with sandbox(demo_sites(), page_delay_s=0.05, model_delay_s=0.7) as world:
        settings = demo_settings(world, user_settings)
        icp = settings.home / "icp.toml"
        leads = settings.home / "demo.csv"
        with writing_in(settings.home):
            icp.write_text(as_toml(demo_icp()), encoding="utf-8")
            write_demo_list(leads)
        serve_page(settings, open_browser=True, around=StartingFiles(icp, leads))


def _open_in_a_browser(url: str, file: Path) -> None:
    """Open the URL through a private file, since a browser's arguments show in `ps`."""
    with writing_in(file.parent):
        file.touch(mode=0o600)
        file.write_text(f'<meta http-equiv="refresh" content="0; url={html.escape(url)}">')
    # In a thread, since a browser that runs in the terminal would not return.
    threading.Thread(target=webbrowser.open, args=(file.as_uri(),), daemon=True).start()
