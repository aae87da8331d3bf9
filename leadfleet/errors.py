"""Defines the errors that reach the user. Each names its cause and its fix.

A message is a sequence of parts. A string suits every reader. A fix that differs by front end is
an `Advice`, which holds facts. This module words advice for Python and HTTP, `cli/faults.py` for
the command line, and `web/words.py` for the page.
"""

import shlex
from collections.abc import Callable
from typing import Any, assert_never


class GiveOption:
    """Advises the reader to give, change or leave out an option.

    `template` has a `{}` for each option, and a `{name}` for each of the `values`.
    `otherwise` says what a reader who has no such option can do.
    """

    def __init__(self, template: str, *options: str, otherwise: str = "", **values: object) -> None:
        self.template = template
        self.options = options
        self.otherwise = otherwise
        self.values = values

    def sentence(self, spell: Callable[[str], str]) -> str:
        """Fill in the template, with each option's name as `spell` writes it."""
        return self.template.format(*map(spell, self.options), **self.values)


class RunCommand:
    """Advises the reader to run one of leadfleet's commands. `template` has a `{}` for it."""

    def __init__(self, template: str, command: str, argument: str = "", option: str = "") -> None:
        self.template = template
        self.command = command
        self.argument = argument
        self.option = option  # the one that takes the argument, if any

    def sentence(self) -> str:
        """Fill in the template, with the command as it is typed in a shell."""
        words = ["leadfleet", self.command]
        if self.option:
            words.append(as_flag(self.option))
        if self.argument:
            words.append(self.argument)
        return self.template.format(f"`{shlex.join(words)}`")


class Repeat:
    """Advises the reader to ask again, since the work will resume where it stopped."""


class ForOperator:
    """Holds advice that needs access to the machine where leadfleet runs."""

    def __init__(self, text: str) -> None:
        self.text = text


Advice = GiveOption | RunCommand | Repeat | ForOperator
Message = tuple[str | Advice, ...]


def as_flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def render(message: Message, word: Callable[[Advice], str]) -> str:
    """Join a message's parts, with each piece of advice as `word` puts it."""
    parts = (part if isinstance(part, str) else word(part) for part in message)
    return " ".join(part for part in parts if part)


def for_programs(message: Message) -> str:
    """Word a message for a caller of the Python API or the HTTP API."""
    return render(message, _word_for_programs)


def _word_for_programs(advice: Advice) -> str:
    match advice:
        case GiveOption():
            return advice.sentence(_as_keyword)
        case RunCommand():
            return advice.sentence()
        case Repeat():
            return "The same call goes on from here."
        case ForOperator():
            return advice.text
    assert_never(advice)


def _as_keyword(option: str) -> str:
    if option.startswith("no_"):  # only the command line negates an option by its name
        return f"`{option.removeprefix('no_')}=False`"
    return f"`{option}`"


class Fault(Exception):
    """Something that leadfleet depends on is broken."""

    def __init__(self, *message: str | Advice) -> None:
        super().__init__(*message)
        self.message = message

    def __str__(self) -> str:
        return for_programs(self.message)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({str(self)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        # The default calls `__init__` with `args`, and subclasses take other arguments.
        return Exception.__new__, (type(self), *self.args), self.__dict__

    @property
    def cause(self) -> str:
        """Return the message's first part, without the advice that follows it."""
        return for_programs(self.message[:1])


class BadInput(Fault):
    """A file, an option or a setting cannot be used as given."""


class BadSettings(BadInput):
    """The key, the model or the route is wrong where the work is to be done."""


class NotFound(BadInput):
    """There is no such run, or the run has no such domain."""


class Conflict(BadInput):
    """The run is in no state to take this request."""
