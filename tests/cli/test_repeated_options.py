"""An option that takes one value is refused if it is given different ones."""

import pytest
import typer
from typer.testing import CliRunner

from leadfleet.cli import app
from leadfleet.cli.repeated_options import StrictCommand

COMMANDS = typer.main.get_command(app).commands


def parse(line):
    """Return a command's parameters, without running it."""
    name, *arguments = line.split()
    return COMMANDS[name].make_context(name, arguments).params


def test_two_icps_are_refused_before_anything_is_done(shell):
    leads = shell.write_list(["acme.example"])

    output = shell("run", leads, "--icp", "a.toml", "--icp", "b.toml", code=2)

    assert (
        "--icp takes one value, but was given 'a.toml' and 'b.toml'. "
        "Give the command once for each ICP."
    ) in output
    assert not (shell.folder / "home").exists()


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("check acme.example --icp=a --icp b", "--icp .* once for each ICP"),
        ("enqueue --budget 1 leads.csv --budget 2 --budget 1", "--budget .* '1' and '2'. Give it"),
        ("show acme.example --run a --run b", "--run takes one value"),
        ("inspect leads.csv --suppress a --suppress b", "--suppress .* one file"),
    ],
)
def test_the_refusal_names_the_option_and_the_fix(line, says):
    with pytest.raises(typer.TyperException, match=says):
        parse(line)


def test_every_command_has_the_check():
    assert [name for name, made in COMMANDS.items() if not isinstance(made, StrictCommand)] == []


@pytest.mark.parametrize(
    ("line", "parameter", "value"),
    [
        ("run leads.csv --name a --name=a", "name", "a"),
        ("run leads.csv --column a --column b", "columns", ["a", "b"]),
        ("run leads.csv --fresh --fresh", "fresh", True),
        ("run leads.csv --batch --no-batch", "batch", False),
        ("run leads.csv --column --name --name a", "name", "a"),
    ],
)
def test_other_repetitions_are_accepted(line, parameter, value):
    assert parse(line)[parameter] == value


def test_help_is_still_shown():
    result = CliRunner().invoke(app, ["run", "--icp", "a", "--icp", "b", "--help"])

    assert (result.exit_code, "Qualify a list" in result.output) == (0, True)
