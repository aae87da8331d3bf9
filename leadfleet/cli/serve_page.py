"""Serves the review page until Ctrl-C, for the commands `review` and `app`."""

import html
import shlex
import threading
import webbrowser
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path

from leadfleet.app.runtime.context import App
from leadfleet.app.runtime.scheduler import unfinished_at_next_start
from leadfleet.app.runtime.settings_editor import SettingsEditor
from leadfleet.cli.invocation import open_app_here, usual_icp
from leadfleet.cli.output.terminal import say
from leadfleet.cli.run_demo import demo_settings
from leadfleet.config.home import holds_demo_data, writing_in
from leadfleet.config.listening import is_loopback
from leadfleet.config.settings import Settings
from leadfleet.errors import Fault
from leadfleet.records.money import usd
from leadfleet.records.status import RunStatus
from leadfleet.web.server import ReviewServer
from leadfleet.web.starting_files import StartingFiles


def serve_page(settings: Settings, *, open_browser: bool = False) -> None:
    """Serve the page until Ctrl-C."""
    with (
        _open_app(settings) as app,
        ReviewServer(app, on_demand=False, around=StartingFiles(usual_icp())) as page,
    ):
        _serve_until_ctrl_c(page, open_browser=open_browser)


def serve_demo(user_settings: Settings) -> None:
    """Serve the page on the sandbox until a key is saved, and then on the user's own ledger."""
    from leadfleet.sandbox.demo import demo_sites
    from leadfleet.sandbox.world import sandbox

    def leave_demo_if_ready(settings: Settings) -> None:
        if settings.has_api_key and holds_demo_data(page.app.settings.home):
            app = real_work.enter_context(_open_app(settings))
            page.switch_to(app, StartingFiles(usual_icp()))
            demo.close()
            say("A key has been saved. The demo is over, and runs are now real.")
            _announce(page)

    say("No API key is set, so this is the demo: made-up sites, and a stand-in for the model.")
    with ExitStack() as real_work, ExitStack() as demo:
        world = demo.enter_context(sandbox(demo_sites(), page_delay_s=0.05, model_delay_s=0.7))
        demo_app = demo.enter_context(_open_app(demo_settings(world, user_settings)))
        files = _write_demo_files(demo_app.settings.home)
        editor = SettingsEditor(user_settings, leave_demo_if_ready)
        with ReviewServer(demo_app, on_demand=False, around=files, editor=editor) as page:
            _serve_until_ctrl_c(page, open_browser=True)


def _open_app(settings: Settings) -> AbstractContextManager[App]:
    # A fleet that is reached from other machines has a Flower of its own.
    with_flower = is_loopback(settings.review_address) and is_loopback(settings.flower_address)
    return open_app_here(settings, is_a_server=True, with_flower=with_flower)


def _write_demo_files(folder: Path) -> StartingFiles:
    from leadfleet.config.icp_file import as_toml
    from leadfleet.sandbox.demo import demo_icp, write_demo_list

    icp = folder / "icp.toml"
    leads = folder / "demo.csv"
    with writing_in(folder):
        icp.write_text(as_toml(demo_icp()), encoding="utf-8")
        write_demo_list(leads)
    return StartingFiles(icp, leads)


def _serve_until_ctrl_c(page: ReviewServer, *, open_browser: bool) -> None:
    _announce(page)
    say("Ctrl-C closes it.")
    if open_browser:
        _open_in_a_browser(page.url, page.app.settings.home / "open.html")
    page.wait()
    say("", "Closing. Calls in flight finish first, which may take a few seconds.")
    if not holds_demo_data(page.app.settings.home):
        with suppress(Fault):
            for status in unfinished_at_next_start(page.app):
                say(_unfinished_warning(status, is_shared=page.app.is_shared))


def _announce(page: ReviewServer) -> None:
    """Print the page's addresses, and start Flower if it has one."""
    app = page.app
    say(f"Review: {page.url}")
    if app.settings.api_token:
        say(f"API: {page.api_url}")
    if app.flower:
        app.flower.start()
        say(f"Flower: {app.flower.url}")


def _unfinished_warning(status: RunStatus, *, is_shared: bool) -> str:
    when = "on the shared fleet" if is_shared else "when this page is next started"
    return (
        f"{status.name} has done {status.ended:,} of {status.total:,} domains. It goes on {when}, "
        f"and may spend up to {usd(max(status.budget - status.spent, 0))} more. To prevent that: "
        f"leadfleet pause {shlex.quote(status.name)}"
    )


def _open_in_a_browser(url: str, file: Path) -> None:
    """Open the URL through a private file, since a browser's arguments show in `ps`."""
    with writing_in(file.parent):
        file.touch(mode=0o600)
        file.write_text(f'<meta http-equiv="refresh" content="0; url={html.escape(url)}">')
    # In a thread, since a browser that runs in the terminal would not return.
    threading.Thread(target=webbrowser.open, args=(file.as_uri(),), daemon=True).start()
