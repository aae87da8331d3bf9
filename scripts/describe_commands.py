"""Print docs/commands.md, from the commands' own help and the settings' own descriptions."""

import inspect

import typer

from leadfleet.cli import app
from leadfleet.config.bounds import Bounds, Timing
from leadfleet.config.settings import Settings, variable_for

SETTING_GROUPS = {
    "Access and this machine": "Each process reads these for itself, but for the model and its "
    "price, which a run stores.",
    "Bounds": "A run stores these. Changing one makes a new version, judged from the stored pages.",
    "Timing": "A run stores these. Starting, resuming or requeuing it updates them.",
}


def print_commands() -> None:
    """Print every command, in the groups that `leadfleet --help` has."""
    print("\n## Commands")
    for heading, commands in typer.main.get_command(app).commands_by_heading().items():
        print(f"\n### {heading}")
        for name, command in commands.items():
            print_command(name, command)


def print_command(name: str, command) -> None:
    """Print a command's usage, help, example and table of parameters."""
    arguments = [p.metavar for p in command.params if p.param_type_name == "argument"]
    usage = " ".join([name, *arguments])
    text, _, example = inspect.cleandoc(command.help).partition("\n\nExample: ")
    print(f"\n#### `{usage}`\n\n{text}")
    if example:
        print(f"\n```sh\n{example}\n```")
    if command.params:
        print("\n| | |\n|---|---|")
    for parameter in command.params:
        print(f"| `{usage_of(parameter)}` | {parameter.help} |")


def usage_of(parameter) -> str:
    """Return a parameter as it is typed, such as `LIST` or `--out FILE`."""
    if parameter.param_type_name == "argument":
        return parameter.metavar
    flags = ", ".join([*parameter.opts, *parameter.secondary_opts])
    return f"{flags} {parameter.metavar}" if parameter.metavar else flags


def print_settings() -> None:
    """Print a table for each group of settings."""
    print("\n## Settings")
    print("\nSet them in the environment, or in a `.env` file in the current folder.")
    print("One that a run stores keeps its stored value when it is left unset later.")
    bounds = list(Bounds.model_fields)
    timing = list(Timing.model_fields)
    others = [name for name in Settings.model_fields if name not in bounds + timing]
    for (title, text), names in zip(SETTING_GROUPS.items(), (others, bounds, timing), strict=True):
        print(f"\n### {title}\n\n{text}")
        print_settings_table(names)


def print_settings_table(names: list[str]) -> None:
    print("\n| Variable | Default | |\n|---|---|---|")
    for name in names:
        field = Settings.model_fields[name]
        has_no_fixed_default = field.default_factory or field.default in (None, "", ())
        default = "" if has_no_fixed_default else f"`{field.default}`"
        print(f"| `{variable_for(name)}` | {default} | {field.description} |")


if __name__ == "__main__":
    print("# Commands and settings\n\n<!-- Written by `make docs`. -->")
    print_commands()
    print_settings()
