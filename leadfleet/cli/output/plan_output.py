"""Describes a run before its work begins: its list, its ICP, its rules and what it reuses."""

from __future__ import annotations

from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text

from leadfleet.app.runs import lookup_notices
from leadfleet.cli.faults import for_terminal
from leadfleet.cli.output.terminal import by_reason, count, short_path
from leadfleet.config.criterion import Kind
from leadfleet.config.icp_file import example
from leadfleet.records.clean_text import tidy
from leadfleet.records.money import usd

if TYPE_CHECKING:
    from leadfleet.app.runs.submitting import PreparedRun, Submitted
    from leadfleet.config.submission import Submission
    from leadfleet.lists.lead_list import LeadList
    from leadfleet.lists.rules.screening import Screening
    from leadfleet.producer.plan import Plan


def describe_list(leads: LeadList) -> list[str]:
    """Return lines on how a list was read: its website column, its counts and any remarks."""
    names = len(leads.lookups.queries)
    counts = [count(len(leads.domains) - names, "domain"), count(leads.duplicates, "duplicate")]
    if names:
        counts.insert(1, f"{count(names, 'name')} to look up")
    if leads.skipped:
        counts.append(f"{leads.skipped.total():,} skipped ({by_reason(leads.skipped)})")
    return [
        f'Websites: the column "{leads.column}"' if leads.column else "Websites: no column",
        f"{count(leads.rows, 'row')}: {', '.join(counts)}",
        *leads.remarks,
        *map(for_terminal, lookup_notices.about_skipped_names(leads)),
    ]


def _describe_icp_source(plan: Plan) -> str:
    path = plan.options.icp_path
    if path and not path.exists():
        return f"{short_path(path)} is gone, so as the run stored it"

    if path:
        source = short_path(path)
    elif plan.version.icp.version != example().version:
        source = "as it was given"
    elif plan.earlier and Path("icp.toml").exists():
        source = "the default, as before; --icp icp.toml switches to yours"
    else:
        source = "the default; `leadfleet init` writes one to edit"
    if plan.options.icp_file_digest:
        return f"as changed on the review page; --keep-icp file goes back to {source}"
    return source


def describe_plan(prepared: PreparedRun) -> list[str | Text]:
    """Return lines on what a run is about to do, and with which list, ICP, model and budget."""
    plan = prepared.plan
    version = plan.version
    if version.model_to_check or plan.leads.lookups.queries:
        model = f"{version.model}, with a budget of {usd(plan.budget.amount)}"
    else:
        model = "none, since code decides every question"
    lines: list[str | Text] = [
        Text(f"{'Resuming' if plan.earlier else 'New'} run: {plan.run.name}", style="bold"),
        *describe_list(plan.leads),
        f"ICP: {tidy(version.icp.name)} ({_describe_icp_source(plan)})",
        f"Model: {model}",
        *describe_rules(plan.screening, len(plan.leads.domains)),
    ]
    lines += lookup_notices.about_lookups(plan)
    if plan.options.batch and version.model_to_check:
        lines.append(
            "In batches, at half price. Most end within an hour, and all within a day. You may "
            "stop this meanwhile: the same command collects them."
        )
    if plan.earlier and plan.is_new_version:
        which = "an earlier" if prepared.returns_to_a_version else "a new"
        lines.append(f"The ICP, model or bounds have changed: this is {which} version of the run.")
    if sample := plan.options.sample:
        lines.append(
            f"Sample: {sample.size:,} of its {count(sample.of, 'domain')}, chosen at random"
        )
    return lines


def describe_change(asked: Submission, plan: Plan, submitted: Submitted) -> list[str]:
    """Return lines on how the list has changed, what is reused and what is read again."""
    change = submitted.change
    decisions = submitted.decisions
    lines = []
    if plan.earlier and (change.new or change.gone):
        lines.append(
            f"The list has changed: {change.kept:,} domains kept, {change.new:,} new, "
            f"{change.gone:,} gone."
        )
    if change.notes_kept:
        lines.append(f"Reused from this run: {count(change.notes_kept, 'note')}.")
    if change.notes_reused or decisions.reused:
        notes = count(change.notes_reused, "note")
        overrides = count(decisions.reused, "override")
        lines.append(f"Reused from earlier runs: {notes} and {overrides}.")
    if decisions.left:
        left = count(decisions.left, "override")
        lines.append(
            f"Not taken over, being for another ICP: {left} in earlier runs. "
            "To take them, add --take-overrides."
        )
    if change.with_some_answers:
        lines.append(f"Asked only what is new: {count(change.with_some_answers, 'domain')}.")
    if change.too_old:
        why = _why_read_again(asked, plan)
        lines.append(f"Read again, since {why}: {count(change.too_old, 'note')}.")
    return lines


def _why_read_again(asked: Submission, plan: Plan) -> str:
    if asked.fresh:
        return "--fresh was given"
    if asked.max_age == timedelta(0):
        return "--max-age 0 was given"
    if plan.again:
        return "an earlier --fresh or --max-age 0 has not finished"
    days = plan.options.max_age / timedelta(days=1)
    return f"--max-age is {days:.3g} days"


def describe_rules(screening: Screening, companies: int) -> list[str | Text]:
    """Return lines on how many companies each column rule excludes, or none if there is no rule."""
    lines: list[str | Text] = []
    for rule, met, unclear, excluded, commonest in screening.reports():
        decides = rule.kind in (Kind.MUST, Kind.DISQUALIFIER)
        outcome = f"excludes {excluded:,}" if decides else f"met by {met:,}"
        line = f"  {rule.id} ({tidy(rule.wording)}): {outcome}"
        if commonest:
            cells = ", ".join(f"{cell[:40]} ({number:,})" for cell, number in commonest)
            line += f", most often {cells}"
        if unclear and rule.any_of:
            line += f"; {unclear:,} not settled by the list"
        elif unclear:
            fate = "asked of the site" if rule.question else "unknown"
            line += f"; {unclear:,} blank or unclear, so {fate}"
        lines.append(line)
    if not lines:
        return []
    excluded = len(screening.excluded())
    heading = f"Column rules exclude {excluded:,} of {count(companies, 'company')}"
    if companies > 0 and excluded == companies:
        return [Text(f"{heading}: every one. Check them against these values.", "yellow"), *lines]
    return [f"{heading}, at no cost:", *lines]
