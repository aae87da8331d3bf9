"""Defines the `override` command, which decides one company or imports a spreadsheet's edits."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leadfleet.cli import parameters
from leadfleet.errors import BadInput

if TYPE_CHECKING:
    from leadfleet.results.find_edits import Edits

_MAX_OUTDATED_SHOWN = 10


def override(
    domain: Annotated[
        str | None, typer.Argument(metavar="[DOMAIN]", help="Such as acme.com.")
    ] = None,
    segment: Annotated[
        str | None,
        typer.Argument(metavar="[SEGMENT]", help="fit, not_fit or unknown; none takes it back."),
    ] = None,
    comment: Annotated[str, typer.Option(metavar="TEXT", help="Why.")] = "",
    name: parameters.RunOfDomain = None,
    edited: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="Take what a person changed in this output."),
    ] = None,
    apply: parameters.Apply = False,
    yes: parameters.Yes = False,
) -> None:
    """Decide a domain yourself, or take the edits in a spreadsheet.

    A decision wins in every export and version. With --from it is a dry run unless --apply.

    Example: leadfleet override acme.com fit --comment "Met them; they do have a trial"
    """
    if edited and not (domain or comment):
        path = edited.expanduser().resolve()
        raise typer.Exit(_import_edits(path, name, apply, yes))
    if edited or apply or yes or not (domain and segment):
        raise BadInput(
            "Give a DOMAIN and a SEGMENT, or else --from FILE with any --apply and --yes."
        )
    _override_domain(domain, segment, comment, name)


def _override_domain(domain: str, segment: str, comment: str, name: str | None) -> None:
    from leadfleet.app.results import company_details
    from leadfleet.cli.invocation import open_app_here
    from leadfleet.cli.output.terminal import say
    from leadfleet.records.codes import Segment

    if segment not in (*Segment, "none"):
        raise BadInput(f"{segment!r} is not a segment. Use {', '.join(Segment)} or none.")
    with open_app_here() as app:
        decided = None if segment == "none" else Segment(segment)
        run, entry = company_details.decide(app, name, domain, decided, comment)
    say(
        f"{entry.domain} is {entry.final_segment or entry.status} in {run}; the machine's verdict "
        f"is {entry.segment or 'none'}. The next export has it."
    )


def _import_edits(path: Path, name: str | None, apply: bool, yes: bool) -> int:
    """Preview an edited output and, with `apply`, store its decisions. Return the exit code."""
    from leadfleet.app.icps import spreadsheet_edits
    from leadfleet.cli.confirmation import Consent
    from leadfleet.cli.invocation import open_app_here
    from leadfleet.cli.output.terminal import count, say, warn
    from leadfleet.records.clean_text import tidy

    consent = Consent(apply, yes)
    with open_app_here() as app:
        run, found = spreadsheet_edits.preview(app, name, path, path.name)
        say(f"{tidy(path.name)}, against the run {run} (lf_segment and lf_override_comment):")
        _print_edits(found)
        decisions = count(len(found.edits), "decision")
        unchanged = count(found.untouched, "row")
        say(
            f"{decisions} to take, {len(found.rejected):,} not taken, {unchanged} with nothing new."
        )
        if not apply:
            if found.edits:
                say("This was a dry run. To take them, add --apply.")
            return 0
        if found.edits and not consent.user_agrees(f"Take {decisions}?"):
            say("Nothing was taken.")
            return 1
        conflicts = spreadsheet_edits.apply(app, run, found.edits, path)
    say(f"Taken: {len(found.edits) - len(conflicts):,}. The next export has them.")
    for domain in conflicts:
        warn(f"{domain} was decided by someone else meanwhile, and that stands.")
    return 1 if conflicts or found.rejected else 0


def _print_edits(found: "Edits") -> None:
    from leadfleet.cli.output.terminal import say

    for domain, before, after, comment, _ in found.edits:
        line = f"  {domain}: {before or 'no verdict'} -> {after or 'the decision is taken back'}"
        if comment:
            line += f' ("{comment}")'
        say(line)
    for row, domain, segment, why in found.rejected:
        say(f"  Not taken: row {row} ({domain[:80] or 'no domain'}, {segment[:40]!r}): {why}.")
    if found.outdated:
        named = ", ".join(sorted(found.outdated)[:_MAX_OUTDATED_SHOWN])
        if len(found.outdated) > _MAX_OUTDATED_SHOWN:
            named += ", ..."
        say(f"  Decided otherwise since the file was written, which stands: {named}.")
