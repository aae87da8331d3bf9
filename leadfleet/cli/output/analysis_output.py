"""What a sample, a diff and a backtest print."""

from __future__ import annotations

import math
from collections.abc import Mapping
from itertools import groupby
from typing import TYPE_CHECKING

from rich.text import Text

from leadfleet.cli.output.terminal import count, print_columns, say, styled
from leadfleet.config.questions import Kind
from leadfleet.config.version import Version
from leadfleet.records.clean_text import duration, tidy
from leadfleet.records.codes import FoundBy, Segment, Verdict
from leadfleet.records.money import PER_DOLLAR, usd
from leadfleet.records.note import Evidence

if TYPE_CHECKING:
    from leadfleet.app.icps.refining import VersionSummary
    from leadfleet.lists.labels import Labels
    from leadfleet.results.backtest import Backtest, Truth
    from leadfleet.results.compare import Cause, Diff
    from leadfleet.results.estimate import Estimate, Range
    from leadfleet.results.pass_rates import PassRates

_FOR_ALL = "  For all its rows: the same `run` command, without --sample."
_NAMED = 20


def print_pass_rates(found: PassRates) -> None:
    judged = count(found.judged, "site")
    say("", Text(f"Pass rates, among the {judged} that could be judged", style="bold"))
    rows = [("", "CRITERION", "KIND", "PASS", "MET", "NOT MET", "UNKNOWN", "SOURCE")]
    for rate in found.rates:
        met, not_met, unknown = (f"{rate.verdicts[verdict]:,}" for verdict in Verdict)
        named = rate.criterion.id, rate.criterion.kind
        rows.append(
            ("", *named, _percent(rate.share), met, not_met, unknown, ", ".join(rate.sources))
        )
    print_columns(rows)
    if any(rate.criterion.kind is Kind.DISQUALIFIER for rate in found.rates):
        say(Text("  A company passes a disqualifier unless it is met.", style="dim"))
    if any(rate.verdicts.total() < found.judged for rate in found.rates):
        say(Text("  One that code has ruled out is not asked the rest.", style="dim"))


def print_estimate(estimate: Estimate) -> None:
    print_pass_rates(estimate.pass_rates)
    fits, cost, seconds = estimate.fits, estimate.cost, estimate.seconds
    say("", Text(f"The whole list, of {count(estimate.sample.of, 'domain')}", style="bold"))
    if not estimate.remaining:
        say("  It is all judged, so the full run will cost nothing.", _FOR_ALL, "")
        return
    (low, high), left = estimate.budget_needed, estimate.budget_left
    say(
        f"  Fits: about {math.floor(fits.low):,} to {math.ceil(fits.high):,}",
        f"  Cost of the other {estimate.remaining:,}: about {_dollars(cost)}",
        f"  Time: about {duration(seconds.low)} to {duration(seconds.high)}",
        f"  With --batch: about {_dollars(estimate.batch_cost)}, and mostly an hour or two more",
    )
    if estimate.budget_for_one_batch > estimate.spent + left:
        at_once = math.ceil(estimate.budget_for_one_batch / PER_DOLLAR)
        say(
            f"    That takes --budget {at_once}. With less, batches go one by one, and take longer."
        )
    enough = math.ceil((estimate.spent + high) / PER_DOLLAR)
    if high <= left:
        say(f"  Budget: the {usd(left)} that is left should be enough.")
    else:
        verb = "is not" if low > left else "may not be"
        told = f"  Budget: the {usd(left)} that is left {verb} enough; --budget {enough} would be."
        say(Text(told, style="yellow"))
    say(_FOR_ALL, "")


def print_versions(versions: list[VersionSummary]) -> None:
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


def print_diff(diff: Diff, at_most: int | None = None) -> None:
    changes = f": {', '.join(changes)}" if (changes := diff.changes()) else ""
    if diff.since:
        heading = f"Changes since {diff.since.astimezone():%Y-%m-%d %H:%M}"
    elif diff.against:
        heading = f"From the run {diff.against} to {diff.new.run.name}{changes}"
    else:
        heading = f"From version {diff.old.number} to {diff.new.number}{changes}"
    say(Text(heading, style="bold"))
    shown = diff.flips[:at_most]
    for (before, after), flips in groupby(shown, lambda flip: (flip.before, flip.after)):
        say("", Text.assemble(styled(before), " -> ", styled(after)))
        for flip in flips:
            remark = f" ({flip.remark})" if flip.remark else ""
            kept = f" (your override, {flip.override}, still wins)" if flip.override else ""
            say(Text.assemble("  ", (flip.domain, "bold"), remark, kept))
            for cause in flip.causes:
                _print_cause(cause)
    if fits := diff.first_fits:
        more = f" and {len(fits) - _NAMED:,} more" if len(fits) > _NAMED else ""
        say("", f"Fits that had no verdict before: {', '.join(fits[:_NAMED])}{more}")
    rest = " `leadfleet diff` lists them all." if len(shown) < len(diff.flips) else ""
    say("", f"{len(diff.flips):,} of {count(diff.compared, 'domain')} flipped.{rest}")
    if diff.uncompared:
        say(f"Not compared, for want of a verdict on both sides: {diff.uncompared:,}.")


def print_labels(labels: Labels, truths: Mapping[str, Truth]) -> None:
    meanings = ", ".join(f'"{text}" as {segment}' for text, segment in labels.read_as.items())
    say(f'Read "{labels.column}": {meanings}.')
    if labels.unread:
        others = ", ".join(f'"{text[:40]}" ({n:,})' for text, n in labels.unread.most_common(8))
        say(f"Left out, unless --fit or --not-fit explains them: {others}.")
    if labels.conflicting:
        say(f"Left out, since their rows disagree: {', '.join(labels.conflicting[:20])}.")
    if overrides := sum(truth.is_an_override for truth in truths.values()):
        say(f"With {count(overrides, 'override')} of yours.")


def print_backtest(result: Backtest, run: str, version: Version) -> None:
    accounts = count(result.counts.total(), "account")
    against = f"{tidy(version.icp.name)} ({version.icp.version}), as judged in {run}"
    say("", Text(f"{accounts} against {against}", style="bold"))
    print_columns(
        [
            ("", name, _percent(share.ratio), f"{share.part:,} of {share.whole:,} {what}")
            for name, share, what in (
                ("Precision", result.precision, "called fit are known fits"),
                ("Recall", result.recall, "known fits were called fit"),
                ("Unknown", result.unknown, "were left unknown, or failed"),
            )
        ]
    )
    say("", Text(f"Disagreements: {len(result.disagreements):,}", style="bold"))
    for domain, truth, verdict, evidence in result.disagreements:
        known = f", but known as {truth.segment} ({truth.source})"
        say(Text.assemble("  ", (domain, "bold"), ": called ", styled(verdict), known))
        for item in evidence:
            _print_evidence(f"{item.id}: {item.verdict}", item)
    if result.undecided:
        more = ", ..." if len(result.undecided) > 20 else ""
        say("", f"Left unknown: {', '.join(result.undecided[:20])}{more}")


def _what_happened(cause: Cause) -> str:
    criterion, before, after = cause
    if before and after and before.verdict is after.verdict:
        return f"{criterion.id}, now of the kind {criterion.kind}: {after.verdict}"
    if before and after:
        return f"{criterion.id}: {before.verdict} -> {after.verdict}"
    return f"{criterion.id}, {'new:' if after else 'removed: it was'} {cause.telling.verdict}"


def _print_cause(cause: Cause) -> None:
    _, before, after = cause
    if before and after and (before.quote, before.why) != (after.quote, after.why):
        _print_evidence(_what_happened(cause), after)
        _print_evidence("  Before", before)
    else:
        _print_evidence(_what_happened(cause), cause.telling)


def _print_evidence(told: str, evidence: Evidence) -> None:
    is_a_cell = evidence.source is FoundBy.COLUMN
    if evidence.quote and not is_a_cell:
        where = f"{evidence.url} ({evidence.source})"
        say(Text.assemble(f'    {told}. "{evidence.quote}" ', (where, "dim")))
    else:
        say(Text.assemble(f"    {told}. {evidence.why} ", (f"({evidence.source})", "dim")))


def _dollars(micros: Range) -> str:
    return f"{usd(int(micros.low))} to {usd(math.ceil(micros.high))}"


def _percent(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio:.0%}"
