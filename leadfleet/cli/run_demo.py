"""Trying leadfleet out on the sandbox."""

import os
import shlex
import shutil
import signal
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from leadfleet.app.results import reports
from leadfleet.app.runs import deleting
from leadfleet.app.runtime.context import open_app
from leadfleet.cli.output import analysis_output, terminal
from leadfleet.cli.running import FinalOutput, run_list
from leadfleet.config.settings import Settings, load_settings
from leadfleet.config.submission import Submission
from leadfleet.errors import BadInput
from leadfleet.records.status import RunStatus

if TYPE_CHECKING:
    from leadfleet.sandbox.world import World


def demo_settings(world: "World", theirs: Settings) -> Settings:
    """With a ledger of its own, and none of the user's keys."""
    os.environ["no_proxy"] = "127.0.0.1"  # the SDK would send loopback calls to a company proxy
    pace = {"concurrency": 12, "host_gap_s": 0.1, "retry_delay_s": 0.5}
    ports = {"flower_port": theirs.flower_port, "review_port": theirs.review_port}
    return Settings.model_validate(world.settings() | pace | ports | {"home": theirs.home / "demo"})


def run_demo(out: Path, model_delay_s: float) -> int:
    from leadfleet.sandbox.demo import demo_icp, demo_sites, write_demo_list
    from leadfleet.sandbox.world import sandbox

    theirs = load_settings()
    home = theirs.home / "demo"
    terminal.say("A demo on made-up sites. A stand-in plays the model, so no money is spent.", "")

    def advice(_: RunStatus) -> list[str]:
        analysis_output.print_pass_rates(reports.pass_rates_of(app, "demo"))
        return [
            "",
            f"To read them: LEADFLEET_HOME={shlex.quote(str(home))} leadfleet review",
            "To practise a whole day on them: leadfleet demo --shell",
            "Your own list: leadfleet run leads.csv --sample 50",
        ]

    with (
        sandbox(demo_sites(), page_delay_s=0.05, model_delay_s=model_delay_s) as world,
        open_app(demo_settings(world, theirs), has_workers=True, with_flower=True) as app,
    ):
        deleting.start_afresh(app, "demo", out := out.resolve())
        write_demo_list(home / "demo.csv")
        return run_list(
            app, Submission(home / "demo.csv", demo_icp(), out), FinalOutput(advice=advice)
        )


def practise(model_delay_s: float) -> int:
    """A shell with a folder and a ledger of its own, and none of the user's keys."""
    from leadfleet.sandbox.practice import practice_sites, write_practice_list
    from leadfleet.sandbox.world import sandbox

    if (bash := shutil.which("bash")) is None:
        raise BadInput("This needs bash, and it is not on PATH. `leadfleet demo` works without it.")
    theirs = {
        k: v
        for k, v in os.environ.items()
        if not k.upper().startswith(("LEADFLEET_", "ANTHROPIC_"))
    }
    with (
        tempfile.TemporaryDirectory(prefix="leadfleet-demo-") as folder,
        sandbox(practice_sites(), page_delay_s=0.05, model_delay_s=model_delay_s) as world,
    ):
        write_practice_list(Path(folder) / "leads.csv")
        ours = {
            "LEADFLEET_HOME": str(Path(folder) / ".leadfleet"),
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
        env = theirs | world.environment() | ours | {"BASH_ENV": ""}
        return subprocess.run([bash, "--norc", "--noprofile"], cwd=folder, env=env).returncode
