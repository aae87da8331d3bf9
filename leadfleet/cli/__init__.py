"""Registers the commands of `leadfleet`, and provides its entry point.

Commands import what they need when they run, so that `--help` and a wrong option answer at once.
"""

import atexit
import errno
import gc
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import typer

from leadfleet.cli.commands import (
    control_commands,
    crm_commands,
    delete_commands,
    doctor_command,
    icp_commands,
    list_commands,
    override_command,
    report_commands,
    server_commands,
    watch_commands,
)
from leadfleet.cli.faults import exit_code_of, for_terminal
from leadfleet.cli.grouped_help import GroupedHelp
from leadfleet.cli.repeated_options import StrictCommand
from leadfleet.errors import Fault

COMMAND_GROUPS: dict[str, list[Any]] = {
    "Get started": [
        server_commands.app,
        list_commands.demo,
        doctor_command.doctor,
        icp_commands.init,
    ],
    "Qualify leads": [
        list_commands.run,
        list_commands.check,
        list_commands.inspect,
    ],
    "Keep up with the companies": [
        control_commands.refresh,
        watch_commands.watch,
        watch_commands.changes,
    ],
    "Read the results": [
        server_commands.review,
        report_commands.runs,
        report_commands.status,
        report_commands.show,
        report_commands.export,
    ],
    "Correct verdicts and refine the ICP": [
        override_command.override,
        icp_commands.versions,
        icp_commands.diff,
        icp_commands.backtest,
    ],
    "Write to a CRM": [crm_commands.push, crm_commands.undo, crm_commands.pushes],
    "Control a run": [
        control_commands.requeue,
        control_commands.pause,
        control_commands.resume,
        control_commands.cancel,
    ],
    "Manage stored data": [delete_commands.icps, delete_commands.delete, delete_commands.forget],
    "Run a fleet of workers": [
        list_commands.enqueue,
        server_commands.worker,
        server_commands.flower,
    ],
}

app = typer.Typer(
    cls=GroupedHelp,
    help="Qualify a lead list against your ICP, with quotes that code has checked.",
    epilog="Start with `leadfleet app` or `leadfleet demo`: neither needs a key or a network.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

for heading, commands in COMMAND_GROUPS.items():
    for command in commands:
        app.command(cls=StrictCommand, rich_help_panel=heading)(command)


def main() -> None:
    """Run the command line. Print a `Fault` as a message, not a traceback, and exit non-zero."""
    # Garbage collection over the imported modules took a third of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, signal.default_int_handler)  # raises KeyboardInterrupt
    if isinstance(sys.stdout, io.TextIOWrapper):  # a site's text may not fit the terminal's locale
        sys.stdout.reconfigure(errors="replace")
    try:
        with _writable_output():
            app(prog_name="leadfleet")
    except Fault as fault:
        print(f"Error: {for_terminal(fault.message)}", file=sys.stderr)
        sys.exit(exit_code_of(fault))


@contextmanager
def _writable_output() -> Iterator[None]:
    """Raise a `Fault` if standard output is closed, a broken pipe or on a full disk."""
    if sys.stdout is None:
        raise Fault("Standard output is closed. Send it to /dev/null instead.")
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EPIPE):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or Python would try again as it exits
        raise Fault(f"Cannot write the output: {error.strerror}. No result is lost.") from None
