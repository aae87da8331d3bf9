"""Runs work in the foreground: prints its plan, its live progress and its summary."""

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
from leadfleet.app.runs import lookup_notices, submitting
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

_RESUME_HINT = "The same command goes on from here."
_FLIPS_SHOWN = 20


class FinalOutput(NamedTuple):
    """Says what to print once the work has stopped."""

    as_json: bool = False
    rows_to_stdout: bool = False
    advice: Callable[[RunStatus], Sequence[str | Text]] = terminal.advice


DEFAULT_FINAL_OUTPUT = FinalOutput()


def run_list(app: App, asked: Submission, ending: FinalOutput = DEFAULT_FINAL_OUTPUT) -> int:
    """Submit a list and wait for its run, serving the review page. Return the exit code."""
    from leadfleet.web.server import ReviewServer
    from leadfleet.web.starting_files import StartingFiles

    stdout_is_data = ending.as_json or ending.rows_to_stdout
    with (
        terminal.messages_to_stderr(stdout_is_data),
        ReviewServer(app, on_demand=True, around=StartingFiles(usual_icp())) as page,
    ):
        prepared = submitting.prepare(app, asked, will_write=not ending.rows_to_stdout)
        work = submit(app, asked, prepared)
        code = wait_and_report(app, work, ending, page.url)
        if not page.is_in_use or code == INTERRUPTED or stdout_is_data:
            return code

        # Whoever is on the page keeps it, not least to resume what they have paused there.
        is_interactive = os.isatty(0)
        if not (is_interactive or work.status().pause is Pause.USER):
            return code
        terminal.say(f"The review page stays up at {page.url} until Ctrl-C.")
        report_state_change = _state_change_reporter(app, work)
        page.wait(report_state_change)
        report_state_change()
        status = work.status()
        if status.state is State.RUNNING:
            terminal.say(_RESUME_HINT)
            return INTERRUPTED
        return exit_code(status)


def _state_change_reporter(app: App, work: Work) -> Callable[[], None]:
    """Return a callback that prints the run's state whenever that has changed.

    It keeps the terminal's last message true while the run is controlled from the page.
    """
    last_state = work.status().state

    def report() -> None:
        nonlocal last_state
        with suppress(Fault):
            overview = reports.overview(app, work.name)
            state = overview.status.state
            if state is last_state:
                return
            if state is State.RUNNING:
                terminal.say("", f"{work.name} is running again.")
            else:
                terminal.say("", *terminal.summary(overview))
            last_state = state

    return report


def submit(app: App, asked: Submission, prepared: submitting.PreparedRun) -> Work:
    """Print the plan, start the run, and print what it reuses."""
    terminal.warn(*prepared.warnings)
    terminal.say(*plan_output.describe_plan(prepared))
    submitted = submitting.store_and_enqueue(app, prepared)
    terminal.say(*plan_output.describe_change(asked, prepared.plan, submitted))
    return submitted.work


def wait_if_local(app: App, work: Work) -> int:
    """Wait for a requeued or resumed run, unless a shared fleet does it. Return the exit code."""
    terminal.warn(*reports.overview(app, work.name).list_warnings)
    if app.has_workers:
        return wait_and_report(app, work)
    terminal.say(*terminal.advice(work.status()))
    return 0


def wait_for_refresh(app: App, begun: StartedRefresh, *, as_json: bool) -> int:
    """Wait for a refresh, and print what flipped and what it cost. Return the exit code."""
    work = begun.work
    budget = usd(begun.budget)
    if begun.sampled_version:
        terminal.say("Its latest version is only a sample, so this is of the last whole one.")
    terminal.say(
        f"Refreshing {work.name}: {terminal.count(begun.domains, 'domain')}, for at most {budget}."
    )

    def advice(status: RunStatus) -> list[str | Text]:
        report = reports.overview(app, work.name).last_refresh
        assert report is not None
        if diff := refining.diff_of_refresh(app, work.name, report):
            analysis_output.print_diff(diff, at_most=_FLIPS_SHOWN)
        spent = f"This refresh spent {usd(report.cost)} of {budget}."
        terminal.say(report.summary)
        if status.pause is Pause.BUDGET:
            return [spent, f"To go on: leadfleet refresh {shlex.quote(work.name)} --budget USD"]
        return [spent, *terminal.advice(status)]

    return wait_and_report(app, work, FinalOutput(as_json, advice=advice))


def wait_and_report(
    app: App, work: Work, ending: FinalOutput = DEFAULT_FINAL_OUTPUT, page_url: str = ""
) -> int:
    """Show progress until the run stops, write its output and summary, and return the exit code."""
    if work.status().state is State.RUNNING:
        addresses = {"Review": page_url, "Flower": work.flower_url}
        terminal.say(*(f"{name}: {url}" for name, url in addresses.items() if url))
    interrupted = _follow_until_stopped(app, work)

    overview = reports.overview(app, work.name)
    terminal.say("", *terminal.summary(overview, interrupted=interrupted))
    terminal.say(*lookup_notices.about_outcomes(work.run))
    written = None
    if ending.rows_to_stdout:
        exporting.stream(work.sheet(), terminal.standard_output(), as_json_lines=ending.as_json)
    else:
        written = work.write_output()
    print_estimate(app, work.name, work.sample)
    if not ending.rows_to_stdout:
        terminal.say(*terminal.describe_output(work.name, written))
    if interrupted and overview.status.state is State.RUNNING:
        terminal.say(_RESUME_HINT)
    else:
        terminal.say(*ending.advice(overview.status))
    if ending.as_json and not ending.rows_to_stdout:
        output_path = str(written.path) if written else None
        report = overview.as_json() | {"output": output_path}
        print(json.dumps(report, indent=2), file=terminal.standard_output())
    return INTERRUPTED if interrupted else exit_code(overview.status)


def _follow_until_stopped(app: App, work: Work) -> bool:
    """Show progress until the run stops. Return True if Ctrl-C stopped it."""
    try:
        progress.follow(work)
        return False
    except KeyboardInterrupt:
        terminal.warn("Letting the calls in flight finish. Ctrl-C again stops at once.")
    with suppress(KeyboardInterrupt):
        work.stop()
    app.close()
    return True
