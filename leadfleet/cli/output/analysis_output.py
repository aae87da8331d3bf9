"""Prints a sample's estimate, a run's versions, a diff and a backtest."""

from __future__ import annotations

import math
from collections.abc import Mapping
from itertools import groupby
from typing import TYPE_CHECKING

from rich.text import Text

from leadfleet.cli.output.news_output import print_change
from leadfleet.cli.output.terminal import count, print_columns, say, styled
from leadfleet.config.criterion import Kind
from leadfleet.config.version import Version
from leadfleet.records.clean_text import duration, tidy
from leadfleet.records.codes import FoundBy, Segment, Verdict
from leadfleet.records.money import PER_DOLLAR, usd
from leadfleet.records.note import Evidence

if TYPE_CHECKING:
    from leadfleet.app.icps.refining import VersionSummary
    from leadfleet.lists.labels import Labels
    from leadfleet.results.backtest import Backtest, Truth
    from leadfleet.results.diff import Diff
    from leadfleet.results.estimate import Estimate, Range
    from leadfleet.results.flips import Cause, Flip
    from leadfleet.results.pass_rates import PassRates

_FULL_RUN_HINT = "  For all its rows: the same `run` command, without --sample."
_MAX_DOMAINS_NAMED = 20


def print_pass_rates(found: PassRates) -> None:
    """Print a table of how many sites pass each criterion."""
    judged = count(found.judged, "site")
    say("", Text(f"Pass rates, among the {judged} that could be judged", style="bold"))
    rows = [("", "CRITERION", "KIND", "PASS", "MET", "NOT MET", "UNKNOWN", "SOURCE")]
    for rate in found.rates:
        met, not_met, unknown = (f"{rate.verdicts[verdict]:,}" for verdict in Verdict)
        criterion = rate.criterion
        share = _percent(rate.share)
        sources = ", ".join(rate.sources)
        rows.append(("", criterion.id, criterion.kind, share, met, not_met, unknown, sources))
    print_columns(rows)
    if any(rate.criterion.kind is Kind.DISQUALIFIER for rate in found.rates):
        say(Text("  A company passes a disqualifier unless it is met.", style="dim"))
    if any(rate.verdicts.total() < found.judged for rate in found.rates):
        say(Text("  One that code has ruled out is not asked the rest.", style="dim"))
    if found.tiers:
        by_tier = ", ".join(f"{fits:,} in {name}" for name, fits in found.tiers.items())
        say(f"  Fits by tier: {by_tier}")


def print_estimate(estimate: Estimate) -> None:
    """Print a sample's pass rates, and the fits, cost and time that it predicts for the list."""
    print_pass_rates(estimate.pass_rates)
    say("", Text(f"The whole list, of {count(estimate.sample.of, 'domain')}", style="bold"))
    if not estimate.remaining:
        say("  It is all judged, so the full run will cost nothing.", _FULL_RUN_HINT, "")
        return
    say(
        f"  Fits: about {math.floor(estimate.fits.low):,} to {math.ceil(estimate.fits.high):,}",
        f"  Cost of the other {estimate.remaining:,}: about {_dollars(estimate.cost)}",
        f"  Time: about {duration(estimate.seconds.low)} to {duration(estimate.seconds.high)}",
        f"  With --batch: about {_dollars(estimate.batch_cost)}, and mostly an hour or two more",
    )
    _print_budget_advice(estimate)
    say(_FULL_RUN_HINT, "")


def _print_budget_advice(estimate: Estimate) -> None:
    left = estimate.budget_left
    if estimate.budget_for_one_batch > estimate.spent + left:
        at_once = math.ceil(estimate.budget_for_one_batch / PER_DOLLAR)
        say(
            f"    That takes --budget {at_once}. With less, batches go one by one, and take longer."
        )
    low, high = estimate.budget_needed
    if high <= left:
        say(f"  Budget: the {usd(left)} that is left should be enough.")
        return
    enough = math.ceil((estimate.spent + high) / PER_DOLLAR)
    verb = "is not" if low > left else "may not be"
    line = f"  Budget: the {usd(left)} that is left {verb} enough; --budget {enough} would be."
    say(Text(line, style="yellow"))


def print_versions(versions: list[VersionSummary]) -> None:
    """Print a table with a row for each version of a run."""
    rows = [("VERSION", "LAST USED", "ICP", "MODEL", "JUDGED", "FIT", "")]
    for number, opened_at, version, status, is_a_sample, is_current in versions:
        rows.append(
            (
                str(number),
                f"{opened_at.astimezone():%Y-%m-%d %H:%M}",
                f"{version.icp.name} ({version.icp.version})",
                version.model,
                f"{status.ended:,} of {status.total:,}{', a sample' if is_a_sample else ''}",
                f"{status.segments[Segment.FIT]:,}",
                "current" if is_current else "",
            )
        )
    print_columns(rows)


def _diff_heading(diff: Diff) -> str:
    if diff.since:
        return f"Changes since {diff.since.astimezone():%Y-%m-%d %H:%M}"
    changes = diff.changes()
    suffix = f": {', '.join(changes)}" if changes else ""
    if diff.against:
        return f"From the run {diff.against} to {diff.new.run.name}{suffix}"
    return f"From version {diff.old.number} to {diff.new.number}{suffix}"


def print_diff(diff: Diff, at_most: int | None = None) -> None:
    """Print the domains that flipped, grouped by old and new segment, each with its causes."""
    say(Text(_diff_heading(diff), style="bold"))
    shown = diff.flips[:at_most]
    for (before, after), flips in groupby(shown, lambda flip: (flip.before, flip.after)):
        say("", Text.assemble(styled(before), " -> ", styled(after)))
        for flip in flips:
            _print_flip(diff, flip)
    _print_other_news(diff, at_most)
    if fits := diff.first_fits:
        named = ", ".join(domain + _doubt(diff, domain) for domain in fits[:_MAX_DOMAINS_NAMED])
        if len(fits) > _MAX_DOMAINS_NAMED:
            named += f" and {len(fits) - _MAX_DOMAINS_NAMED:,} more"
        say("", f"Fits that had no verdict before: {named}")
    rest = " `leadfleet diff` lists them all." if len(shown) < len(diff.flips) else ""
    say("", f"{len(diff.flips):,} of {count(diff.compared, 'domain')} flipped.{rest}")
    if diff.news:
        say(f"Answers have changed for {count(len(diff.news), 'domain')}.")
    if diff.uncompared:
        say(f"Not compared, for want of a verdict on both sides: {diff.uncompared:,}.")


def _doubt(diff: Diff, domain: str) -> str:
    return " (website unconfirmed)" if domain in diff.unconfirmed else ""


def _print_flip(diff: Diff, flip: Flip) -> None:
    remark = f" ({flip.remark})" if flip.remark else ""
    kept = f" (your override, {flip.override}, still wins)" if flip.override else ""
    tier = f" (tier {flip.tier})" if flip.tier else ""
    doubt = (_doubt(diff, flip.domain), "yellow")
    say(Text.assemble("  ", (flip.domain, "bold"), doubt, tier, remark, kept))
    for cause in flip.causes:
        _print_cause(cause)
    for answer in diff.answers_beside(flip):
        print_change(answer.question.id, answer.old, answer.new)


def _print_other_news(diff: Diff, at_most: int | None) -> None:
    """Print the changed answers of the companies that have not flipped."""
    others = diff.news_beside_flips
    if others:
        say("", "In the same segment, with new answers")
    for news in others[:at_most]:
        doubt = (_doubt(diff, news.domain), "yellow")
        say(Text.assemble("  ", (news.domain, "bold"), " (", styled(news.segment), ")", doubt))
        for answer in news.answers:
            print_change(answer.question.id, answer.old, answer.new)
    if at_most and len(others) > at_most:
        say(f"  And {len(others) - at_most:,} more, which `leadfleet diff` lists.")


def print_labels(labels: Labels, truths: Mapping[str, Truth]) -> None:
    """Print how a backtest's label column was read, and which accounts were left out."""
    meanings = ", ".join(f'"{text}" as {segment}' for text, segment in labels.read_as.items())
    say(f'Read "{labels.column}": {meanings}.')
    if labels.unread:
        others = ", ".join(f'"{text[:40]}" ({n:,})' for text, n in labels.unread.most_common(8))
        say(f"Left out, unless --fit or --not-fit explains them: {others}.")
    if labels.conflicting:
        named = ", ".join(labels.conflicting[:_MAX_DOMAINS_NAMED])
        say(f"Left out, since their rows disagree: {named}.")
    if overrides := sum(truth.is_an_override for truth in truths.values()):
        say(f"With {count(overrides, 'override')} of yours.")


def print_backtest(result: Backtest, run: str, version: Version) -> None:
    """Print a backtest's precision and recall, and each disagreement with its evidence."""
    accounts = count(result.counts.total(), "account")
    against = f"{tidy(version.icp.name)} ({version.icp.version}), as judged in {run}"
    say("", Text(f"{accounts} against {against}", style="bold"))
    measures = [
        ("Precision", result.precision, "called fit are known fits"),
        ("Recall", result.recall, "known fits were called fit"),
        ("Unknown", result.unknown, "were left unknown, or failed"),
    ]
    rows = [
        ("", name, _percent(share.ratio), f"{share.part:,} of {share.whole:,} {what}")
        for name, share, what in measures
    ]
    print_columns(rows)
    say("", Text(f"Disagreements: {len(result.disagreements):,}", style="bold"))
    for domain, truth, verdict, evidence in result.disagreements:
        known = f", but known as {truth.segment} ({truth.source})"
        say(Text.assemble("  ", (domain, "bold"), ": called ", styled(verdict), known))
        for item in evidence:
            _print_evidence(f"{item.id}: {item.verdict}", item)
    if result.undecided:
        named = ", ".join(result.undecided[:_MAX_DOMAINS_NAMED])
        if len(result.undecided) > _MAX_DOMAINS_NAMED:
            named += ", ..."
        say("", f"Left unknown: {named}")


def _describe_cause(cause: Cause) -> str:
    criterion, before, after = cause
    if before and after and before.verdict is after.verdict:
        return f"{criterion.id}, now of the kind {criterion.kind}: {after.verdict}"
    if before and after:
        return f"{criterion.id}: {before.verdict} -> {after.verdict}"
    change = "new:" if after else "removed: it was"
    return f"{criterion.id}, {change} {cause.evidence_to_show.verdict}"


def _print_cause(cause: Cause) -> None:
    _, before, after = cause
    if before and after and (before.quote, before.why) != (after.quote, after.why):
        _print_evidence(_describe_cause(cause), after)
        _print_evidence("  Before", before)
    else:
        _print_evidence(_describe_cause(cause), cause.evidence_to_show)


def _print_evidence(label: str, evidence: Evidence) -> None:
    is_a_cell = evidence.source is FoundBy.COLUMN
    if evidence.quote and not is_a_cell:
        where = f"{evidence.url} ({evidence.source})"
        say(Text.assemble(f'    {label}. "{evidence.quote}" ', (where, "dim")))
    else:
        say(Text.assemble(f"    {label}. {evidence.why} ", (f"({evidence.source})", "dim")))


def _dollars(micros: Range) -> str:
    return f"{usd(int(micros.low))} to {usd(math.ceil(micros.high))}"


def _percent(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio:.0%}"
