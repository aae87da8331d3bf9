"""What a push and an undo print."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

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

_MOST_LISTED = 100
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
    plan = proposal.plan
    say(Text(tidy(_heading(proposal)), style="bold"))
    for change in plan.changes:
        _print_change(change)
    _print_left(plan.left)
    parts = [f"{count(len(plan.changes) + plan.remaining, 'company')} to change"]
    if push := proposal.push:
        parts += [
            f"{push.up_to_date:,} up to date",
            f"{count(push.no_verdict, 'row')} with no verdict",
        ]
        if push.new_properties and plan.changes:
            say("", f"Properties to create: {', '.join(it.name for it in push.new_properties)}")
    elif proposal.undo and proposal.undo.push.undone:
        say("It is undone already. `leadfleet pushes` lists the earlier ones.")
    say("", Text(", ".join([*parts, f"{len(plan.left):,} listed above"]) + ".", style="bold"))
    if plan.remaining:
        say(f"The limit allows the {len(plan.changes):,} shown; --limit raises it.")


def print_outcome(proposal: Proposal, outcome: PushOutcome) -> None:
    _print_left(outcome.left)
    plan, is_push = proposal.plan, proposal.push is not None
    say(
        "",
        f"{'Written' if is_push else 'Restored'} and read back: {count(outcome.done, 'company')}.",
    )
    if faults := sum(left.why in FAULTS for left in plan.left + outcome.left):
        then = (
            "They are in the queue of `leadfleet review`." if is_push else "Undo tries them again."
        )
        say(Text(f"Not done: {faults:,}. {then}", style="red"))
    if outcome.stopped:
        warn(f"Stopped: {for_terminal(outcome.stopped)}")
    elif plan.remaining:
        say(f"{plan.remaining:,} remain. To go on, give the same command again, or raise --limit.")
    if is_push and outcome.push:
        say(f"To take it back: leadfleet undo {outcome.push.number} --apply")


def as_json(proposal: Proposal, outcome: PushOutcome | None) -> dict[str, Any]:
    plan = proposal.plan
    fields = {"company", "name", "domain", "before", "after"}
    return {
        "applied": outcome is not None,
        "push": outcome.push.number if outcome and outcome.push else None,
        "changes": [
            write.model_dump(include=fields) | {"company_domain": company.domain}
            for write, company in plan.changes
        ],
        "done": outcome.done if outcome else 0,
        "stopped": for_terminal(outcome.stopped) if outcome and outcome.stopped else None,
        "remaining": plan.remaining,
        "left": [left._asdict() for left in plan.left + (outcome.left if outcome else [])],
    }


def print_pushes(pushes: list[tuple[PushSummary, list[Write]]]) -> None:
    if not pushes:
        say("Nothing has been pushed yet. `leadfleet push CRM` shows what would be.")
        return
    rows = [("PUSH", "STARTED", "RUN", "TO", "COMPANIES")]
    for summary, writes in pushes:
        push = summary.push
        states = Counter(write.state for write in writes)
        told = ", ".join(f"{states[state]:,} {state}" for state in WriteState if states[state])
        started = f"{push.started_at.astimezone():%Y-%m-%d %H:%M}"
        run = f"{push.run} (deleted)" if summary.is_run_deleted else push.run
        rows.append((str(push.number), started, run, summary.place, told))
    print_columns(rows)


def _heading(proposal: Proposal) -> str:
    where = f"{proposal.run} to {proposal.crm.place(proposal.portal)}"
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
    other = (
        f", whose domain is {company.domain}" if company.domain not in ("", write.domain) else ""
    )
    named = " ".join(filter(None, (company.name, f"({company.id}{other})")))
    say("", Text.assemble((write.domain, "bold"), f": {named}"))
    for name, value in write.after.items():
        say(f"  {name:<22} {tidy(shown(write.before[name]))} -> {tidy(shown(value))}")


def _print_left(left: list[Omission]) -> None:
    for why, heading in _HEADINGS.items():
        if found := [it for it in left if it.why is why]:
            say("", Text(f"{heading} ({len(found):,})", style="red" if why in FAULTS else "yellow"))
            listed = (
                found
                if why in FAULTS or why is OmissionReason.CHANGED_SINCE
                else found[:_MOST_LISTED]
            )
            for it in listed:
                say(f"  {it.domain}{f' ({it.company})' if it.company else ''}: {tidy(it.detail)}")
            if len(listed) < len(found):
                say(f"  and {len(found) - len(listed):,} more, which --json lists")
