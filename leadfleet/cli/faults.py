"""How an error is shown on the command line."""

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
    """Word a message with flags and commands."""
    return render(message, _word)


def _word(advice: Advice) -> str:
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
    return 2 if isinstance(fault, BadInput) else 1
