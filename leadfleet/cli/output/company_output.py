"""Prints one company's details, for `leadfleet show`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.text import Text

from leadfleet.cli.output.news_output import print_change
from leadfleet.cli.output.terminal import STYLES, count, say, styled
from leadfleet.records.clean_text import tidy
from leadfleet.records.money import usd
from leadfleet.records.note import Answer, Note

if TYPE_CHECKING:
    from leadfleet.app.results.company_details import CompanyDetails


def print_story(story: CompanyDetails) -> None:
    """Print a company's verdict, findings, history and audit trail."""
    entry = story.entry
    _print_verdict(story)
    if note := entry.note:
        if not entry.ended:
            say("It is being judged again; until then, this verdict stands.")
        description = ": ".join(part for part in (note.company, note.summary) if part)
        say(description, f"Next: {entry.next_action}", "")
        _print_findings(note)
        _print_history(note)
    _print_audit_trail(story)


def _print_verdict(story: CompanyDetails) -> None:
    entry = story.entry
    outcome = str(entry.segment or entry.status)
    reason = f" ({entry.reason})" if entry.reason else ""
    verdict = Text(outcome + reason, style=f"bold {STYLES.get(outcome, '')}")
    say(Text.assemble((entry.domain, "bold"), ": ", verdict, f", in the run {story.run}"))
    if override := entry.override:
        day = override.at.astimezone().date()
        say(f"Overridden as {override.segment} on {day}. {override.comment}".rstrip())
    if entry.flag:
        say(Text(entry.flag, style="red"))
    if entry.last_error:
        line = (
            f"The last attempt ended as {entry.last_error}, so this verdict stands. {entry.detail}"
        )
        say(Text(tidy(line), style="yellow"))
    elif entry.detail:
        say(tidy(entry.detail))


def _print_audit_trail(story: CompanyDetails) -> None:
    totals = f"{count(story.requests, 'request')} to this host, {usd(story.entry.cost)}"
    say("", Text(f"Audit trail ({totals})", style="bold"))
    indent = " " * 28  # past the time and the label
    for line in story.audit_lines:
        time = f"{line.event.at.astimezone():%b %d %H:%M:%S} "
        say(Text.assemble((time, "dim"), (f"{line.label:<12}", "cyan"), tidy(line.text)))
        for body_line in line.body.splitlines():
            say(Text(indent + tidy(body_line), style="dim"))


def _print_findings(note: Note) -> None:
    for item in note.evidence:
        say(Text.assemble((item.id, "bold"), ": ", styled(item.verdict), f". {item.why}"))
        _print_evidence(note, item)
    for field in note.fields:
        placeholder = "not asked" if field.reading is None else "not found"
        value = placeholder if field.value is None else str(field.value)
        say(Text.assemble((field.id, "bold"), ": ", value))
        _print_evidence(note, field)
        say(*(f"  {', '.join(filter(None, person.details))}" for person in field.people))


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
        say(*(f"  {cause}" for cause in step.other_causes))
        for change in step.changes:
            print_change(change.new.id, change.old, change.new, indent="  ")
