"""The command that overrules the machine: for one company, or from an edited output."""

from pathlib import Path
from typing import Annotated

import typer

from leadfleet.cli import parameters
from leadfleet.errors import BadInput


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
        raise typer.Exit(_from_a_file(edited.expanduser().resolve(), name, apply, yes))
    if edited or apply or yes or not (domain and segment):
        raise BadInput(
            "Give a DOMAIN and a SEGMENT, or else --from FILE with any --apply and --yes."
        )
    _one(domain, segment, comment, name)


def _one(domain: str, segment: str, comment: str, name: str | None) -> None:
    from leadfleet.app.results import company_details
    from leadfleet.cli.invocation import opened
    from leadfleet.cli.output.terminal import say
    from leadfleet.records.codes import Segment

    if segment not in (*Segment, "none"):
        raise BadInput(f"{segment!r} is not a segment. Use {', '.join(Segment)} or none.")
    with opened() as app:
        decided = None if segment == "none" else Segment(segment)
        run, entry = company_details.decide(app, name, domain, decided, comment)
    say(
        f"{entry.domain} is {entry.final_segment or entry.status} in {run}; the machine's verdict "
        f"is {entry.segment or 'none'}. The next export has it."
    )


def _from_a_file(path: Path, name: str | None, apply: bool, yes: bool) -> int:
    from leadfleet.app.icps import spreadsheet_edits
    from leadfleet.cli.confirmation import Consent
    from leadfleet.cli.invocation import opened
    from leadfleet.cli.output.terminal import count, say, warn
    from leadfleet.records.clean_text import tidy

    consent = Consent(apply, yes)
    with opened() as app:
        run, found = spreadsheet_edits.preview(app, name, path, path.name)
        say(f"{tidy(path.name)}, against the run {run} (lf_segment and lf_override_comment):")
        for domain, before, after, comment, _ in found.edits:
            told = f"{before or 'no verdict'} -> {after or 'the decision is taken back'}"
            say(f"  {domain}: {told}" + (f' ("{comment}")' if comment else ""))
        for row, domain, segment, why in found.untaken:
            say(f"  Not taken: row {row} ({domain[:80] or 'no domain'}, {segment[:40]!r}): {why}.")
        if outdated := sorted(found.outdated):
            named = ", ".join(outdated[:10]) + ", ..." * (len(outdated) > 10)
            say(f"  Decided otherwise since the file was written, which stands: {named}.")
        decided = count(len(found.edits), "decision")
        same = count(found.untouched, "row")
        say(f"{decided} to take, {len(found.untaken):,} not taken, {same} with nothing new.")
        if not apply:
            say(*["This was a dry run. To take them, add --apply."] * bool(found.edits))
            return 0
        if found.edits and not consent.is_given(f"Take {decided}?"):
            say("Nothing was taken.")
            return 1
        overtaken = spreadsheet_edits.apply(app, run, found.edits, path)
    say(f"Taken: {len(found.edits) - len(overtaken):,}. The next export has them.")
    warn(
        *(
            f"{domain} was decided by someone else meanwhile, and that stands."
            for domain in overtaken
        )
    )
    return int(bool(overtaken or found.untaken))
