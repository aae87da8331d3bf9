"""Prints the plan and the outcome of a CRM push or undo, and the list of past pushes."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from rich.text import Text

from leadfleet.cli.faults import for_terminal
from leadfleet.cli.output.terminal import count, print_columns, say, warn
from leadfleet.records.clean_text import tidy
from leadfleet.records.push_records import (
    FAULTS,
    Omission,
    OmissionReason,
    Write,
    WriteState,
    shown,
)

if TYPE_CHECKING:
    from leadfleet.app.crm.pushing import Proposal, PushSummary
    from leadfleet.crm.report import CrmChange, PushOutcome

_MAX_LISTED = 100
_HEADINGS = {
    OmissionReason.NO_MATCH: "Match no company",
    OmissionReason.SEVERAL_MATCHES: "Match more than one company",
    OmissionReason.CONFLICT: "Rows of one company that disagree",
    OmissionReason.NEEDS_REVIEW: "Held back until a person has decided them, in `leadfleet review`",
    OmissionReason.KEEPS_SEGMENT: "Unknown here, which never replaces a decided segment",
    OmissionReason.CHANGED_SINCE: "Changed in the CRM since, and left alone",
    OmissionReason.PUSHED_SINCE: "Written by a later push, and left alone",
    OmissionReason.GONE: "No longer in the CRM",
    OmissionReason.MISMATCH: "Not done: a mismatch on reading back",
    OmissionReason.REFUSED: "Not done: refused",
}


def print_plan(proposal: Proposal) -> None:
    """Print each change that a push or undo would make, what it omits, and the totals."""
    plan = proposal.plan
    say(Text(tidy(_heading(proposal)), style="bold"))
    for change in plan.changes:
        _print_change(change)
    _print_omissions(plan.left)
    parts = [f"{count(len(plan.changes) + plan.remaining, 'company')} to change"]
    if push := proposal.push:
        parts += [
            f"{push.up_to_date:,} up to date",
            f"{count(push.no_verdict, 'row')} with no verdict",
        ]
        if push.new_properties and plan.changes:
            names = ", ".join(created.name for created in push.new_properties)
            say("", f"Properties to create: {names}")
    elif proposal.undo and proposal.undo.push.undone:
        say("It is undone already. `leadfleet pushes` lists the earlier ones.")
    parts.append(f"{len(plan.left):,} listed above")
    say("", Text(", ".join(parts) + ".", style="bold"))
    if plan.remaining:
        say(f"The limit allows the {len(plan.changes):,} shown; --limit raises it.")
    warn(*proposal.warnings)


def print_outcome(proposal: Proposal, outcome: PushOutcome) -> None:
    """Print what was written, what failed, and how to continue or undo it."""
    _print_omissions(outcome.left)
    plan = proposal.plan
    is_push = proposal.push is not None
    verb = "Written" if is_push else "Restored"
    say("", f"{verb} and read back: {count(outcome.done, 'company')}.")
    failures = sum(omission.why in FAULTS for omission in plan.left + outcome.left)
    if failures:
        hint = (
            "They are in the queue of `leadfleet review`." if is_push else "Undo tries them again."
        )
        say(Text(f"Not done: {failures:,}. {hint}", style="red"))
    if outcome.stopped:
        warn(f"Stopped: {for_terminal(outcome.stopped)}")
    elif plan.remaining:
        say(f"{plan.remaining:,} remain. To go on, give the same command again, or raise --limit.")
    if is_push and outcome.push:
        say(f"To take it back: leadfleet undo {outcome.push.number} --apply")


def print_pushes(pushes: list[tuple[PushSummary, list[Write]]]) -> None:
    """Print a table of the pushes, with their companies counted by the state of the write."""
    if not pushes:
        say("Nothing has been pushed yet. `leadfleet push CRM` shows what would be.")
        return
    rows = [("PUSH", "STARTED", "RUN", "TO", "COMPANIES")]
    for summary, writes in pushes:
        push = summary.push
        states = Counter(write.state for write in writes)
        counts = ", ".join(f"{states[state]:,} {state}" for state in WriteState if states[state])
        started = f"{push.started_at.astimezone():%Y-%m-%d %H:%M}"
        run = f"{push.run} (deleted)" if summary.is_run_deleted else push.run
        place = f"{summary.place}, prefix {push.prefix}" if push.prefix else summary.place
        rows.append((str(push.number), started, run, place, counts))
    print_columns(rows)


def _heading(proposal: Proposal) -> str:
    where = f"{proposal.run} to {proposal.crm.place(proposal.portal)}"
    if proposal.push and proposal.push.written.prefix:
        where += f", under the prefix {proposal.push.written.prefix}"
    if proposal.undo:
        return f"Undoing push {proposal.undo.push.number}, of {where}"
    if proposal.unused_ids:
        return (
            f'{where}, matched on the domain, since "{proposal.unused_ids}" may be of contacts or '
            "deals. If it is of companies, name it with --id-column"
        )
    ids = f'"{proposal.id_column}", else on ' if proposal.id_column else ""
    return f"{where}, matched on {ids}the domain"


def _print_change(change: CrmChange) -> None:
    write, company = change
    if company.domain in ("", write.domain):
        label = f"({company.id})"
    else:
        label = f"({company.id}, whose domain is {company.domain})"
    if company.name:
        label = f"{company.name} {label}"
    say("", Text.assemble((write.domain, "bold"), f": {label}"))
    for name, value in write.after.items():
        say(f"  {name:<22} {tidy(shown(write.before[name]))} -> {tidy(shown(value))}")


def _print_omissions(omissions: list[Omission]) -> None:
    """Print the companies that are not written, grouped by the reason."""
    for reason, heading in _HEADINGS.items():
        group = [omission for omission in omissions if omission.why is reason]
        if not group:
            continue
        is_failure = reason in FAULTS
        say("", Text(f"{heading} ({len(group):,})", style="red" if is_failure else "yellow"))
        list_all = is_failure or reason is OmissionReason.CHANGED_SINCE
        listed = group if list_all else group[:_MAX_LISTED]
        for omission in listed:
            company = f" ({omission.company})" if omission.company else ""
            say(f"  {omission.domain}{company}: {tidy(omission.detail)}")
        if len(listed) < len(group):
            say(f"  and {len(group) - len(listed):,} more, which --json lists")
