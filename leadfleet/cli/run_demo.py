"""Implements `leadfleet demo`, which runs on made-up sites with a stand-in for the model."""

import os
import shlex
import shutil
import signal
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from leadfleet.app.results import exporting, reports
from leadfleet.app.runs import deleting
from leadfleet.app.runtime.context import App, open_app
from leadfleet.cli.output import analysis_output, terminal
from leadfleet.cli.running import FinalOutput, run_list
from leadfleet.config.home import mark_as_demo, writing_in
from leadfleet.config.settings import Settings, load_settings
from leadfleet.config.submission import Submission
from leadfleet.errors import BadInput
from leadfleet.records.status import RunStatus

if TYPE_CHECKING:
    from leadfleet.sandbox.world import World

_CALLS_SHOWN = 3


def demo_settings(world: "World", user_settings: Settings) -> Settings:
    """Return settings for the sandbox, with a separate ledger and none of the user's keys."""
    _bypass_proxy_for_loopback()
    home = user_settings.home / "demo"
    with writing_in(user_settings.home):
        mark_as_demo(home)
    pace = {"concurrency": 12, "host_gap_s": 0.1, "retry_delay_s": 0.5}
    ports = {"flower_port": user_settings.flower_port, "review_port": user_settings.review_port}
    return Settings.model_validate(world.settings() | pace | ports | {"home": home})


def _bypass_proxy_for_loopback() -> None:
    """Keep the SDK's calls to the stand-in from a company proxy, and the user's own exceptions."""
    hosts = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    if hosts != "*":
        os.environ["no_proxy"] = f"{hosts},127.0.0.1" if hosts else "127.0.0.1"


def run_demo(out: Path, model_delay_s: float) -> int:
    """Qualify the demo's list from scratch, write it to `out`, and return the exit code."""
    from leadfleet.sandbox.demo import demo_icp, demo_sites, write_demo_list
    from leadfleet.sandbox.world import sandbox

    user_settings = load_settings()
    home = user_settings.home / "demo"
    terminal.say("A demo on made-up sites. A stand-in plays the model, so no money is spent.", "")

    def advice(_: RunStatus) -> list[str]:
        analysis_output.print_pass_rates(reports.pass_rates_of(app, "demo"))
        _write_call_sheet(app, calls)
        return [
            "",
            f"To read them: LEADFLEET_HOME={shlex.quote(str(home))} leadfleet review",
            "To practise a whole day on them: leadfleet demo --shell",
            "Your own list: leadfleet run leads.csv --sample 50",
        ]

    with (
        sandbox(demo_sites(), page_delay_s=0.05, model_delay_s=model_delay_s) as world,
        open_app(demo_settings(world, user_settings), has_workers=True, with_flower=True) as app,
    ):
        out = out.resolve()
        calls = out.with_name(f"{out.stem.removesuffix('.qualified')}.call-sheet.xlsx")
        deleting.start_afresh(app, "demo", out, calls)
        write_demo_list(home / "demo.csv")
        asked = Submission(home / "demo.csv", demo_icp(), out, find_domains=True)
        return run_list(app, asked, FinalOutput(advice=advice))


def _write_call_sheet(app: App, path: Path) -> None:
    """Write the demo's call sheet, and print its first calls."""
    exporting.prepare(app, "demo", call_sheet=True).save(path)
    calls = list(exporting.prepare(app, "demo", call_sheet=True).sheet.records())
    terminal.say("", f"The call sheet, {path}, has {len(calls)} companies. The first:")
    for call in calls[:_CALLS_SHOWN]:
        reach = ", ".join(str(call[name]) for name in ("person", "phone", "email") if call[name])
        terminal.say(f"  {call['company']} (tier {call['tier']}): {reach}", f"    {call['opener']}")


def run_demo_shell(model_delay_s: float) -> int:
    """Run bash in a temporary folder, pointed at the sandbox. Return its exit code.

    The shell has a ledger of its own, and none of the user's keys.
    """
    from leadfleet.sandbox.practice import practice_sites, write_practice_list
    from leadfleet.sandbox.world import sandbox

    bash = shutil.which("bash")
    if bash is None:
        raise BadInput("This needs bash, and it is not on PATH. `leadfleet demo` works without it.")
    user_env = {
        name: value
        for name, value in os.environ.items()
        if not name.upper().startswith(("LEADFLEET_", "ANTHROPIC_"))
    }
    with (
        tempfile.TemporaryDirectory(prefix="leadfleet-demo-") as folder,
        sandbox(practice_sites(), page_delay_s=0.05, model_delay_s=model_delay_s) as world,
    ):
        write_practice_list(Path(folder) / "leads.csv")
        home = Path(folder) / ".leadfleet"
        mark_as_demo(home)
        demo_env = {
            "LEADFLEET_HOME": str(home),
            "LEADFLEET_HOST_GAP_S": "0.1",
            "LEADFLEET_RETRY_DELAY_S": "0.2",
            "PATH": os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]),
            "PS1": "(demo) $ ",
            "PROMPT_COMMAND": "trap 'kill $(jobs -p) 2>/dev/null' EXIT",  # nothing outlives it
            "no_proxy": "127.0.0.1",
        }
        terminal.say(
            "In this shell, leadfleet reads made-up sites and a stand-in plays the model.",
            f"Its folder, {folder}, has leads.csv, and goes when you `exit`.",
            "Start with: leadfleet run leads.csv --sample 12",
        )
        signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the commands in it
        # With no start-up file, which could bring the real key or ledger back.
        env = user_env | world.environment() | demo_env | {"BASH_ENV": ""}
        return subprocess.run([bash, "--norc", "--noprofile"], cwd=folder, env=env).returncode
