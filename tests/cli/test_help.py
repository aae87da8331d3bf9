"""`--help` groups the commands by task, and each command's own help has an example."""

import re
import shlex

import pytest
import typer
from typer.testing import CliRunner

from leadfleet.cli import COMMAND_GROUPS, app
from tests.docs import doc

COMMANDS = typer.main.get_command(app).commands


def listed_commands():
    """Return the names that `leadfleet --help` prints, by heading."""
    output = CliRunner().invoke(app, ["--help"]).output
    sections = re.findall(r"^(\w.*):\n((?:  .*\n)+)", output, re.MULTILINE)
    return {
        heading: re.findall(r"^  (\w+)", rows, re.MULTILINE)
        for heading, rows in sections
        if heading != "Options"
    }


def test_every_command_is_listed_once_under_a_heading():
    listed = listed_commands()

    assert list(listed) == list(COMMAND_GROUPS)
    assert [name for names in listed.values() for name in names] == list(COMMANDS)


def test_the_fleets_commands_come_last():
    assert list(listed_commands().values())[-1] == ["enqueue", "worker", "flower"]


def test_the_reference_has_the_same_groups():
    reference = doc("commands.md").partition("\n## Settings")[0]
    sections = reference.split("\n### ")[1:]

    documented = [(text.splitlines()[0], re.findall(r"#### `(\w+)", text)) for text in sections]

    assert documented == list(listed_commands().items())


@pytest.mark.parametrize("name", [name for name, command in COMMANDS.items() if command.params])
def test_a_command_with_parameters_has_an_example_that_parses(name):
    example = COMMANDS[name].help.partition("Example: ")[2]
    words = shlex.split(example)

    assert words[:2] == ["leadfleet", name]
    COMMANDS[name].make_context(name, words[2:])
