"""Refuses an option that takes one value and is given several. Typer would keep only the last."""

from copy import copy
from typing import Any

from typer.core import TyperCommand, TyperOption

_USUAL_FIX = "Give it once."
_FIXES = {
    "--icp": "Give the command once for each ICP.",
    "--suppress": "Put the domains in one file, and give it once.",
}


class StrictCommand(TyperCommand):
    """Ends with a usage error if an option that takes one value is given different ones."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # Typer goes first, so that `--help` still answers. It empties the list that it is given.
        remaining = super().parse_args(ctx, args.copy())
        for flag, values in self._values_by_flag(ctx, args).items():
            distinct = list(dict.fromkeys(values))
            if len(distinct) > 1:
                listed = " and ".join(map(repr, distinct))
                fix = _FIXES.get(flag, _USUAL_FIX)
                ctx.fail(f"{flag} takes one value, but was given {listed}. {fix}")
        return remaining

    def _values_by_flag(self, ctx: Any, args: list[str]) -> dict[str, list[str]]:
        """Parse the arguments again, and keep every value of each option that takes only one."""
        parameters = [copy(parameter) for parameter in self.params]
        single_valued = [
            p for p in parameters if isinstance(p, TyperOption) and not (p.is_flag or p.multiple)
        ]
        for option in single_valued:
            option.multiple = True
        parser = TyperCommand(self.name, params=parameters).make_parser(ctx)
        values, _, _ = parser.parse_args(args.copy())
        return {option.opts[0]: values.get(option.name or "", []) for option in single_valued}
