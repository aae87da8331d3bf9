"""leadfleet and the plain design, side by side. Prints the figures for docs/performance.md."""

import argparse
import os
import statistics
from pathlib import Path

from benchmarks import (
    commands,
    cost,
    inbound,
    news,
    reader,
    review,
    second_pass,
    sites,
    storage,
    technology,
)
from benchmarks.trials import MB, Load, Result, baseline, ours
from leadfleet.sandbox.web import MadeUpSite
from tests.rig import employer
from tests.shell import Shell

MODEL_S, PAGE_S = 8, 0.1
GIGABYTE_MB = 1000


def row(measure: str, measured: str, target: str = "", met: bool | None = None) -> None:
    verdict = {True: "met", False: "**missed**", None: ""}[met]
    print(f"| {measure} | {measured} | {target} | {verdict} |", flush=True)


def side_by_side(pages: list[MadeUpSite], apps: list[MadeUpSite]) -> None:
    main = ours(Load(pages, 1600, 200, MODEL_S, PAGE_S))
    plain = baseline(Load(pages, 400, 12, 0.1, 0.02))
    per_domain = main.trial.per_domain

    calls = per_domain("calls")
    row("model calls per domain", f"{calls:.2f}; baseline 3")
    tokens, plain_tokens = per_domain("input"), plain.trial.per_domain("input")
    row(
        "input tokens per domain",
        f"{tokens / plain_tokens:.2f} of the baseline's ({tokens:,.0f} to {plain_tokens:,.0f}); "
        f"{per_domain('cached'):,.0f} of them cached",
    )
    share = main.per_s / (200 / (calls * MODEL_S + per_domain("requests") * PAGE_S))
    row(
        "throughput, 200 in flight, Flower running",
        f"{share:.0%} of what the latencies allow ({main.per_s:.1f} domains/s)",
        "at least 90%",
        share >= 0.9,
    )
    with_scripts(sites.one_in_ten(apps, pages))
    with_a_gigabyte(pages, plain)

    row("worker CPU per domain", f"{main.worker_cpu_ms:.0f} ms")
    kept, expired = main.trial.redis_bytes / 1000, main.trial.redis_bytes_expired / 1000
    row(
        "Redis memory per finished domain",
        f"{kept:.1f} KB; {expired:.1f} KB once its pages expire",
        "at most 20 KB",
        kept <= 20,
    )
    row("Redis CPU per domain", f"{main.redis_cpu_ms:.1f} ms")


def with_a_gigabyte(pages: list[MadeUpSite], plain: Result) -> None:
    processes = int(GIGABYTE_MB / (plain.all_mb / 12))
    full_plain = baseline(Load(pages, processes * 5, processes, MODEL_S, PAGE_S))
    full = ours(Load(pages, 2400, 400, MODEL_S, PAGE_S))
    # The baseline only waits, so its rate grows with its processes: credit it with what it left.
    plain_per_s = full_plain.per_s * GIGABYTE_MB / full_plain.all_mb
    ratio = full.per_s / plain_per_s
    row(
        "throughput with 1 GB of memory",
        f"{ratio:.0f} times the baseline's ({full.per_s:.1f} domains/s with 400 in flight, in "
        f"{full.all_mb:.0f} MB, to {plain_per_s:.2f}, scaled from {processes} processes in "
        f"{full_plain.all_mb:.0f} MB)",
        "at least 20 times",
        ratio >= 20 and full.all_mb <= GIGABYTE_MB,
    )


def with_scripts(pages: list[MadeUpSite]) -> None:
    result = ours(Load(pages, 1600, 200, MODEL_S, PAGE_S))
    per_domain = result.trial.per_domain
    share = result.per_s / (200 / (per_domain("calls") * MODEL_S + per_domain("requests") * PAGE_S))
    row(
        "the same with one site in ten needing scripts",
        f"{share:.0%} of what the latencies allow ({result.per_s:.1f} domains/s), in "
        f"{result.all_mb:.0f} MB",
        "at least 85%, under 700 MB",
        share >= 0.85 and result.all_mb < 700,
    )


def beside_crawl4ai(data: Path, python: Path) -> None:
    mine, theirs = reader.compare(data, python)
    row(
        "labelled text that the page reader keeps",
        f"{mine.kept} of {mine.labelled} phrases; crawl4ai's Markdown {theirs.kept}",
        "as many",
        mine.kept >= theirs.kept,
    )
    ratio = theirs.ms_a_page / mine.ms_a_page
    row(
        "the page reader's speed",
        f"{ratio:.1f} times crawl4ai's ({mine.ms_a_page:.1f} to {theirs.ms_a_page:.0f} ms a page)",
        "at least 8 times",
        ratio >= 8,
    )


def second_worker() -> None:
    one, two = (ours(Load(sites.small(), 300 * n, 25 * n, 2, PAGE_S), workers=n) for n in (1, 2))
    row(
        "a second worker, while latency is the limit", f"{two.per_s / one.per_s:.2f} times the rate"
    )


def inbound_lead() -> None:
    for where, is_shared in (("one machine", False), ("a shared fleet", True)):
        median_s, slowest_s = inbound.beyond_site_and_model(shared_redis=is_shared)
        row(
            f"a lead posted to a warm server, beyond the site's and the model's time, on {where}",
            f"{median_s:.2f} s; the slowest of {inbound.LEADS}, {slowest_s:.2f} s",
            "within 1 s",
            slowest_s <= 1,
        )


def tools(data: Path) -> list[technology.Found]:
    found, ms = technology.detect(data)
    told = f"{ms:.2f} ms a page, for {len(found)} findings"
    row("finding a page's tools", told, "under 1.5 ms", ms < 1.5)
    return found


def second_passes(pages: list[MadeUpSite]) -> None:
    for which, some in (("these pages", pages), ("pages of a few lines", [employer()])):
        share, flips, by_others = second_pass.one_more_criterion(some)
        row(
            f"a tenth criterion over 1,000 domains, on {which}",
            f"{share:.0%} of the first run's tokens; {by_others} of {flips} flips by another",
            "none by another",
            not by_others,
        )
    found = news.refresh(pages)
    is_met = found.share < 0.15 and found.found == found.news
    row("a refresh with teasers and news", str(found), "all the news, for under 15%", is_met)
    growth = second_pass.growth_in_ten_weeks()
    row("ten weekly refreshes with no change", f"Redis {growth:+.0%}", "under 20%", growth < 0.2)


def further_lists(pages: list[MadeUpSite]) -> None:
    added = storage.further_list(pages) / 1000
    row("Redis memory per company, for each further list", f"{added:.2f} KB", "1 KB", added <= 1)
    year = storage.weekly_lists()
    row(
        "planning the 52nd weekly list, against the second",
        f"{year.planning_ratio:.2f} times; {year.bytes_a_week / 1000:.2f} KB a company a week",
        "within 1.2 times",
        year.planning_ratio <= 1.2,
    )


def at_scale(domains: int) -> None:
    taken = {}

    def time_commands(shell: Shell) -> None:
        taken["status"] = commands.seconds(shell, "status", times=5)
        taken["export"] = commands.seconds(shell, "export", "--out", "out.csv")
        taken["--help"] = commands.seconds(shell, "--help", times=5)

    short, long = (
        ours(Load(sites.small(), count, 200, columns=commands.COLUMNS), then=time_commands)
        for count in (domains // 10, domains)
    )

    def memory_mb(result: Result, start: float, end: float) -> float:
        samples = result.trial.samples
        part = [s for s in samples if start <= s.done / samples[-1].done <= end]
        return statistics.median(sample.worker_bytes for sample in part) / MB

    ratio, early, late = (
        short.per_s / long.per_s,
        memory_mb(long, 0.05, 0.1),
        memory_mb(long, 0.9, 0.95),
    )
    row(
        f"{domains:,} domains against {domains // 10:,}",
        f"{ratio:.2f} times the time per domain ({long.per_s:.0f} to {short.per_s:.0f} domains/s); "
        f"workers hold {early:.0f} MB a tenth of the way in and {late:.0f} MB near the end",
        "within 1.2 times; flat",
        ratio <= 1.2 and late <= early * 1.1,
    )
    taken["first fetch"] = commands.first_fetch_s(domains)
    taken["first fetch with two rules"] = commands.first_fetch_s(domains, with_rules=True)
    limits = {"first fetch": 5, "first fetch with two rules": 6, "export": 15, "status": 0.5}
    for name, limit in limits.items():
        measure = f"{name}, {domains:,} rows of {commands.COLUMNS} columns"
        row(measure, f"{taken[name]:.2f} s", f"within {limit} s", taken[name] <= limit)
    peak, size = commands.enqueue_mb(domains * 10)
    row(
        f"`enqueue`, {domains * 10:,} such rows",
        f"{peak:.0f} MB at its peak, for a file of {size:.0f} MB",
    )
    row("`leadfleet --help`", f"{taken['--help']:.2f} s", "0.3 s", taken["--help"] <= 0.3)
    first = commands.first_fetch_s(500)
    row("`run` to its first fetch, 500 rows", f"{first:.1f} s", "4 s", first <= 4)


parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
parser.add_argument("--data", type=Path, help="a folder of saved real pages, to use as the sites")
parser.add_argument("--crawl4ai", type=Path, help="a Python that has it, to compare on --data")
parser.add_argument("--scale", type=int, default=100_000, help="the longest run; 0 for none")
arguments = parser.parse_args()

print(f"{os.cpu_count()} cores, {'saved real' if arguments.data else 'generated'} pages\n")
print("| Measure | Measured | Target | |\n|---|---|---|---|")
all_sites = sites.whole(arguments.data) if arguments.data else sites.generated()
side_by_side(all_sites, sites.apps())
if arguments.data and arguments.crawl4ai:
    beside_crawl4ai(arguments.data, arguments.crawl4ai)
tools_found = tools(arguments.data) if arguments.data else []
second_worker()
inbound_lead()
second_passes(all_sites)
further_lists(all_sites)
if arguments.scale:
    at_scale(arguments.scale)
    print()
    review.print_table(arguments.scale)
if arguments.data:
    print()
    cost.print_table(arguments.data)
if tools_found:
    print()
    technology.print_tools(tools_found)
