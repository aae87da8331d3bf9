"""Formats errors for the command line, and chooses their exit codes."""

from typing import assert_never

from leadfleet.errors import (
    Advice,
    BadInput,
    Fault,
    ForOperator,
    GiveOption,
    Message,
    Repeat,
    RunCommand,
    as_flag,
    render,
)


def for_terminal(message: Message) -> str:
    """Return a message as text, with its advice in terms of flags and commands."""
    return render(message, _format_advice)


def _format_advice(advice: Advice) -> str:
    match advice:
        case GiveOption():
            return advice.sentence(as_flag)
        case RunCommand():
            return advice.sentence()
        case Repeat():
            return "The same command goes on from here."
        case ForOperator():
            return advice.text
    assert_never(advice)


def exit_code_of(fault: Fault) -> int:
    """Return 2 for bad input, as for a usage error, and 1 for any other fault."""
    return 2 if isinstance(fault, BadInput) else 1
