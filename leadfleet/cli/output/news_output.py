"""Prints changed answers, the digest of all runs, and a run's schedule."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

from rich.text import Text

from leadfleet.cli.output.terminal import count, say, styled
from leadfleet.records.clean_text import tidy
from leadfleet.records.money import usd

if TYPE_CHECKING:
    from leadfleet.app.results.changes import Digest
    from leadfleet.records.note import Answer
    from leadfleet.records.watch import RefreshReport, Watch
    from leadfleet.results.digest import CompanyNews


def print_digest(digest: Digest) -> None:
    """Print each company's news, with the old and the new evidence."""
    say(Text(f"News since {_local(digest.since)}, the best first", style="bold"))
    for news in digest.companies:
        say("", _heading(news))
        runs = ", ".join(run.name for run in news.runs)
        say(Text(tidy(f"{news.icp}, in {runs}; found {_local(news.at)}"), style="dim"))
        for answer in news.answers:
            print_change(answer.question.id, answer.old, answer.new, indent="  ")
    if digest.companies:
        say("", f"{count(len(digest.companies), 'company')} with news.")
    else:
        say("None has been found. `leadfleet refresh` looks now, and `leadfleet watch` each week.")


def _heading(news: CompanyNews) -> Text:
    heading = Text.assemble(
        (news.domain, "bold"), f" ({news.company})" if news.company else "", ": "
    )
    if news.before is not news.segment:
        heading += Text.assemble(styled(news.before or "no verdict"), " -> ")
    heading += styled(news.segment)
    if news.score is not None:
        heading.append(f", score {news.score}")
    if news.override:
        heading.append(f" (your override, {news.override}, still wins)")
    if news.is_unconfirmed:
        heading.append(" (website unconfirmed)", style="yellow")
    return heading


def print_change(name: str, old: Answer, new: Answer, indent: str = "    ") -> None:
    """Print how the answer to the question `name` has changed, with the evidence of each side."""
    label = f"{indent}{name}: {old.stated_text} -> {new.stated_text} ({new.source})"
    say(Text.assemble(label, _evidence(new)))
    if before := _evidence(old):
        say(Text.assemble(f"{indent}  Before:", before))


def _evidence(answer: Answer) -> Text:
    if answer.quote:
        return Text.assemble(f' "{answer.quote}" ', (answer.url, "dim"))
    why = getattr(answer, "why", "")
    return Text(f" {why}" if why else "")


def describe_watch(watch: Watch | None, last: RefreshReport | None) -> list[str | Text]:
    """Return lines on a run's schedule and on its last refresh, where it has them."""
    lines: list[str | Text] = []
    if watch:
        when = "It is due now" if watch.is_due else f"The next is at {_local(watch.next_at)}"
        lines.append(f"Refreshed every {watch.period}, for at most {usd(watch.budget)}. {when}.")
    if watch and watch.trouble:
        lines.append(Text(tidy(f"It could not begin. {watch.trouble}"), style="yellow"))
    if last:
        lines.append(f"The last refresh began at {_local(last.at)}. {last.summary}")
        lines += (Text(tidy(warning), style="yellow") for warning in last.warnings)
    return lines


def _local(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"
