"""What `show` prints."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.text import Text

from leadfleet.cli.output.terminal import STYLES, count, say, styled
from leadfleet.records.clean_text import tidy
from leadfleet.records.money import usd
from leadfleet.records.note import Answer, Note

if TYPE_CHECKING:
    from leadfleet.app.results.company_details import Story


def print_story(story: Story) -> None:
    run, entry, requests = story.run, story.entry, story.requests
    outcome = str(entry.segment or entry.status)
    reason = f" ({entry.reason})" if entry.reason else ""
    verdict = Text(outcome + reason, style=f"bold {STYLES.get(outcome, '')}")
    say(Text.assemble((entry.domain, "bold"), ": ", verdict, f", in the run {run}"))
    if made := entry.override:
        day = made.at.astimezone().date()
        say(f"Overridden as {made.segment} on {day}. {made.comment}".rstrip())
    if entry.flag:
        say(Text(entry.flag, style="red"))
    if entry.setback:
        told = f"The last attempt ended as {entry.setback}, so this verdict stands. {entry.detail}"
        say(Text(tidy(told), style="yellow"))
    elif entry.detail:
        say(tidy(entry.detail))
    if note := entry.note:
        if not entry.ended:
            say("It is being judged again; until then, this verdict stands.")
        say(": ".join(filter(None, (note.company, note.summary))), f"Next: {entry.next_action}", "")
        _print_findings(note)
        _print_history(note)
    totals = f"{count(requests, 'request')} to this host, {usd(entry.cost)}"
    say("", Text(f"Audit trail ({totals})", style="bold"))
    for line in story.audit_lines:
        time = f"{line.event.at.astimezone():%b %d %H:%M:%S} "
        say(Text.assemble((time, "dim"), (f"{line.label:<12}", "cyan"), tidy(line.text)))
        say(*(Text(f"{'':28}{tidy(part)}", style="dim") for part in line.body.splitlines()))


def _print_findings(note: Note) -> None:
    for item in note.evidence:
        say(Text.assemble((item.id, "bold"), ": ", styled(item.verdict), f". {item.why}"))
        _print_evidence(note, item)
    for field in note.fields:
        lacking = "not asked" if field.reading is None else "not found"
        value = lacking if field.value is None else str(field.value)
        say(Text.assemble((field.id, "bold"), ": ", value))
        _print_evidence(note, field)


def _print_evidence(note: Note, answer: Answer) -> None:
    if answer.quote:
        say(f'  "{answer.quote}"')
    if read_at := note.read_at(answer):
        where = f"{answer.url} " if answer.url else ""
        say(Text(f"  {where}({answer.source}, read {read_at.astimezone().date()})", style="dim"))


def _print_history(note: Note) -> None:
    say("", Text("History", style="bold"))
    for step in note.history:
        say(Text.assemble((f"{step.at.astimezone():%Y-%m-%d %H:%M} ", "dim"), styled(step.segment)))
        say(*(f"  {cause}" for cause in step.causes))
