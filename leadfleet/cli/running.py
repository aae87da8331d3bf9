"""What is shown of a run from its start to its summary."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from rich.text import Text

from leadfleet.app.icps import refining
from leadfleet.app.results import exporting, reports
from leadfleet.app.runs import submitting
from leadfleet.cli.commands.report_commands import print_estimate
from leadfleet.cli.invocation import usual_icp
from leadfleet.cli.output import analysis_output, plan_output, progress, terminal
from leadfleet.cli.output.progress import INTERRUPTED, exit_code
from leadfleet.errors import Fault
from leadfleet.records.money import usd
from leadfleet.records.status import Pause, RunStatus, State

if TYPE_CHECKING:
    from leadfleet.app.runs.refreshing import StartedRefresh
    from leadfleet.app.runtime.context import App
    from leadfleet.app.runtime.work import Work
    from leadfleet.config.submission import Submission

_GO_ON = "The same command goes on from here."
_FLIPS_SHOWN = 20


class FinalOutput(NamedTuple):
    """What is given once the work has stopped."""

    as_json: bool = False
    rows_to_stdout: bool = False
    advice: Callable[[RunStatus], Sequence[str | Text]] = terminal.advice


USUAL_ENDING = FinalOutput()


def run_list(app: App, asked: Submission, ending: FinalOutput = USUAL_ENDING) -> int:
    from leadfleet.web.server import ReviewServer, Surroundings

    is_for_a_program = ending.as_json or ending.rows_to_stdout
    with (
        terminal.aside(is_for_a_program),
        ReviewServer(app, on_demand=True, around=Surroundings(usual_icp())) as page,
    ):
        prepared = submitting.prepare(app, asked, will_write=not ending.rows_to_stdout)
        work = submit(app, asked, prepared)
        code = see_through(app, work, ending, page.url)
        if not page.is_in_use or code == INTERRUPTED or is_for_a_program:
            return code
        # Whoever is on the page keeps it, not least to resume what they have paused there.
        if not (os.isatty(0) or work.status().pause is Pause.USER):
            return code
        terminal.say(f"The review page stays up at {page.url} until Ctrl-C.")
        page.wait(tell := _telling_of_changes(app, work))
        tell()
        if (status := work.status()).state is State.RUNNING:
            terminal.say(_GO_ON)
            return INTERRUPTED
        return exit_code(status)


def _telling_of_changes(app: App, work: Work) -> Callable[[], None]:
    """So that the terminal's last word on a run is true, whatever the page has done with it."""
    told = work.status().state

    def tell() -> None:
        nonlocal told
        with suppress(Fault):
            overview = reports.overview(app, work.name)
            if overview.status.state is State.RUNNING and told is not State.RUNNING:
                terminal.say("", f"{work.name} is running again.")
            elif overview.status.state is not told:
                terminal.say("", *terminal.summary(overview))
            told = overview.status.state

    return tell


def submit(app: App, asked: Submission, prepared: submitting.PreparedRun) -> Work:
    """Print the plan, start the run, and print what it reuses."""
    terminal.warn(*prepared.warnings)
    terminal.say(*plan_output.describe_plan(prepared))
    submitted = submitting.carry_out(app, prepared)
    terminal.say(*plan_output.describe_change(asked, prepared.plan, submitted))
    return submitted.work


def go_on(app: App, work: Work) -> int:
    """After a requeue or a resume."""
    if app.has_workers:
        return see_through(app, work)
    terminal.say(*terminal.advice(work.status()))
    return 0


def see_refresh_through(app: App, begun: StartedRefresh, *, as_json: bool) -> int:
    work, budget = begun.work, usd(begun.budget)
    if begun.passed_over:
        terminal.say("Its latest version is only a sample, so this is of the last whole one.")
    terminal.say(
        f"Refreshing {work.name}: {terminal.count(begun.domains, 'domain')}, for at most {budget}."
    )

    def advice(status: RunStatus) -> list[str | Text]:
        analysis_output.print_diff(refining.diff(app, work.name, None, None), at_most=_FLIPS_SHOWN)
        spent = f"This refresh spent {usd(status.spent - begun.spent_before)} of {budget}."
        if status.pause is Pause.BUDGET:
            return [spent, f"To go on: leadfleet refresh {shlex.quote(work.name)} --budget USD"]
        return [spent, *terminal.advice(status)]

    return see_through(app, work, FinalOutput(as_json, advice=advice))


def see_through(
    app: App, work: Work, ending: FinalOutput = USUAL_ENDING, page_url: str = ""
) -> int:
    if work.status().state is State.RUNNING:
        addresses = {"Review": page_url, "Flower": work.flower_url}
        terminal.say(*(f"{name}: {url}" for name, url in addresses.items() if url))
    interrupted = _until_it_stops(app, work)

    overview = reports.overview(app, work.name)
    terminal.say("", *terminal.summary(overview, interrupted=interrupted))
    written = None
    if ending.rows_to_stdout:
        exporting.stream(work.sheet(), terminal.standard_output(), as_json_lines=ending.as_json)
    else:
        written = work.write_output()
    print_estimate(app, work.name, work.sample)
    terminal.say(*([] if ending.rows_to_stdout else terminal.describe_output(work.name, written)))
    if interrupted and overview.status.state is State.RUNNING:
        terminal.say(_GO_ON)
    else:
        terminal.say(*ending.advice(overview.status))
    if ending.as_json and not ending.rows_to_stdout:
        told = overview.as_json() | {"output": written and str(written.path)}
        print(json.dumps(told, indent=2), file=terminal.standard_output())
    return INTERRUPTED if interrupted else exit_code(overview.status)


def _until_it_stops(app: App, work: Work) -> bool:
    """Whether it was Ctrl-C that stopped it."""
    try:
        progress.follow(work)
        return False
    except KeyboardInterrupt:
        terminal.warn("Letting the calls in flight finish. Ctrl-C again stops at once.")
    with suppress(KeyboardInterrupt):
        work.stop()
    app.close()
    return True
