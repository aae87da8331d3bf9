"""Lists the commands under headings in `leadfleet --help`.

Typer does that itself only with rich, which is too slow to import for `--help`.
"""

from collections import defaultdict
from typing import Any

from typer.core import TyperGroup

_MAX_SUMMARY_CHARS = 120  # more than a line, so that a long first sentence wraps and is not cut


class GroupedHelp(TyperGroup):
    """Prints each command under the heading that it was registered with."""

    def commands_by_heading(self) -> dict[str, dict[str, Any]]:
        """Return the commands by heading and then by name, in the order of their registration."""
        groups: dict[str, dict[str, Any]] = defaultdict(dict)
        for name, command in self.commands.items():
            heading = getattr(command, "rich_help_panel", None) or "Commands"
            groups[heading][name] = command
        return groups

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        name_width = max(map(len, self.commands))
        for heading, commands in self.commands_by_heading().items():
            rows = [
                (name.ljust(name_width), command.get_short_help_str(_MAX_SUMMARY_CHARS))
                for name, command in commands.items()
            ]
            with formatter.section(heading):
                formatter.write_dl(rows)
