"""Defines the benchmark's sections. Each says how it measures, and prints its rows as it goes."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from benchmarks import (
    commands,
    cost,
    features,
    inbound,
    long_list,
    memory,
    news,
    reader,
    review,
    second_pass,
    sites,
    storage,
    technology,
    worker_cpu,
)
from benchmarks.ledgers import Ledger, long_run
from benchmarks.long_list import Step, Taken
from benchmarks.report import heading, row
from benchmarks.trials import Load, Result, baseline, ours
from benchmarks.worker_cpu import RELEASED
from leadfleet.sandbox.web import MadeUpSite

FULL_SCALE = 100_000
MODEL_S, PAGE_S = 8, 0.1
# The API's lowest paid tier.
TOKENS_A_MINUTE, REQUESTS_A_MINUTE = 2_000_000, 1000


class Bench:
    """Holds the options, and what several sections share. That is made when it is first needed."""

    def __init__(self, data: Path | None, crawl4ai: Path | None, scale: int) -> None:
        self.data, self.crawl4ai, self.scale = data, crawl4ai, scale
        self._stack = ExitStack()

    def close(self) -> None:
        self._stack.close()

    def scaled(self, count: int, at_least: int) -> int:
        """Return how much of something to use, of which the full benchmark uses `count`."""
        return max(count * min(self.scale, FULL_SCALE) // FULL_SCALE, at_least)

    @cached_property
    def sites(self) -> list[MadeUpSite]:
        return sites.whole(self.data) if self.data else sites.generated(5)

    @cached_property
    def slots(self) -> int:
        return self.scaled(200, 20)

    @cached_property
    def throughput(self) -> Result:
        return ours(Load(self.sites, self.slots * 9 // 2, self.slots, MODEL_S, PAGE_S))

    @cached_property
    def long(self) -> Ledger:
        return self._ledger(self.scale)

    @cached_property
    def short(self) -> Ledger:
        return self._ledger(max(self.scale // 100, 100))

    def _ledger(self, size: int) -> Ledger:
        return self._stack.enter_context(long_run(size, self.sites, with_an_earlier_version=True))


def throughput(bench: Bench) -> None:
    slots = bench.slots
    heading(
        "Throughput",
        f"Measured on {slots * 9 // 2:,} sites with {slots} in flight and Flower running, less the "
        f"start and the end. The model takes {MODEL_S} s, and a page {PAGE_S} s.",
    )
    main = bench.throughput
    each = main.trial.per_domain
    share = main.per_s * (each("calls") * MODEL_S + each("requests") * PAGE_S) / slots
    row("companies a second", f"{main.per_s:.1f}, which is {share:.0%} of what the waits allow")
    row("memory in all", f"{main.all_mb:,.0f} MB")
    row("worker CPU for a company", f"{main.worker_cpu_ms:.0f} ms")
    row("Redis CPU for a company", f"{main.redis_cpu_ms:.1f} ms")
    kept, expired = main.trial.redis_bytes / 1000, main.trial.redis_bytes_expired / 1000
    measured = f"{kept:.1f} KB; {expired:.1f} KB once its pages expire"
    row("Redis memory for a company", measured, "at most 20 KB", kept <= 20)
    row("model calls for a company", f"{each('calls'):.2f}")
    row("input tokens for a company", f"{each('input'):,.0f}, {each('cached'):,.0f} of them cached")

    heading(
        "100,000 companies at the API's lowest tier",
        f"Computed from the rows above, with the stand-in's count of tokens and the default ICP "
        f"and model. The tier allows {TOKENS_A_MINUTE:,} input tokens, cached ones counted, and "
        f"{REQUESTS_A_MINUTE:,} requests a minute.",
    )
    by_tokens = TOKENS_A_MINUTE / each("input")
    by_the_api = min(by_tokens, REQUESTS_A_MINUTE / each("calls"))
    api_h, machine_h = FULL_SCALE / by_the_api / 60, FULL_SCALE / main.per_s / 3600
    dollars = main.trial.per_domain("spent") * FULL_SCALE / 1e6
    limits = f"the API alone allows {api_h:.1f}, and this machine {machine_h:.1f}"
    row("live", f"{max(api_h, machine_h):.1f} hours ({limits}), for ${dollars:,.0f}")
    row(
        "in batches",
        f"{machine_h:.1f} hours of work here, and then the wait for the last batches, which is "
        f"mostly under an hour each and at most a day; for ${dollars / 2:,.0f}, if the cache is "
        "hit as often",
    )


def plain_design(bench: Bench) -> None:
    processes = bench.scaled(24, 4)
    heading(
        "Beside the plain design",
        f"It is measured on {processes * 4} sites, with {processes} processes and a quarter of the "
        "waits. It only waits, so its rate with the whole waits and 1 GB is computed from that.",
    )
    plain = baseline(Load(bench.sites, processes * 4 + 1, processes, MODEL_S / 4, PAGE_S / 4))
    row("model calls for a company", f"{plain.trial.per_domain('calls'):.0f}")
    row("input tokens for a company", f"{plain.trial.per_domain('input'):,.0f}")
    row("companies a second, in 1 GB", f"{plain.per_s / 4 * 1000 / plain.all_mb:.2f}")


def worker(bench: Bench) -> None:
    heading("A worker's CPU", "Measured on the saved whole sites. It needs --data.")
    if not bench.data:
        return
    found = worker_cpu.compare(bench.data)
    row("CPU for a company", found, f"at most that at {RELEASED}", found.ratio <= 1)
    tools, ms = technology.detect(bench.data)
    measured = f"{ms:.2f} ms a page, for {len(tools)} findings"
    row("finding a page's tools", measured, "under 1.5 ms", ms < 1.5)


def crawler(bench: Bench) -> None:
    heading("Beside crawl4ai", "Measured on the saved sites. It needs --data and --crawl4ai.")
    if not (bench.data and bench.crawl4ai):
        return
    kept = reader.phrases_kept(bench.data, bench.crawl4ai)
    measured = f"{kept.ours} of {kept.labelled}; crawl4ai {kept.theirs}"
    row("labelled phrases kept", measured, "as many", kept.ours >= kept.theirs)
    speed = reader.speed(bench.data, bench.crawl4ai)
    row("fetching and reading", speed, "at least 4 times", speed.ratio >= 4)


def long_commands(bench: Bench) -> None:
    heading(
        f"Commands on {bench.scale:,} companies",
        f"Measured at that size, on copies of {len(bench.sites)} judged sites with their pages, "
        f"30 columns and 8 criteria. {RELEASED} runs on the other core, and loads its ledger for "
        "each command. Ours is still up from the command before. The targets are on the clock.",
    )
    _beside_the_released(bench, lambda: bench.long, bench.scale, long_list.WITH_TARGETS)

    size = bench.scale // 10
    heading(f"Commands on {size:,} companies", "Measured in the same way, at that size.")
    with ExitStack() as stack:
        steps = long_list.WITHOUT_TARGETS
        _beside_the_released(
            bench, lambda: stack.enter_context(long_run(size, bench.sites)), size, steps
        )


def _beside_the_released(
    bench: Bench, make: Callable[[], Ledger], size: int, steps: Sequence[Step]
) -> None:
    with ThreadPoolExecutor(1) as pool:
        released = pool.submit(long_list.time_released, size, bench.sites, steps)
        taken = long_list.time_ours(make(), steps)
        for step, now, then in zip(steps, taken, released.result(), strict=True):
            _compare(step, now, then)


def _compare(step: Step, now: Taken, then: Taken) -> None:
    ratio = then.wall_s / now.wall_s
    measured = (
        f"{ratio:.1f} times as fast ({now.wall_s:.1f} to {then.wall_s:.1f} s); in CPU time "
        f"{then.cpu_s / now.cpu_s:.1f} ({now.cpu_s:.1f} to {then.cpu_s:.1f} s)"
    )
    if step.target:
        row(step.name, measured, f"at least {step.target} times", ratio >= step.target)
    else:
        row(step.name, measured)


def quick_answers(bench: Bench) -> None:
    heading(
        "What takes no longer on a long run",
        f"Medians, measured on {bench.long.size:,} and on {bench.short.size:,} companies.",
    )
    short, long = map(long_list.quick_answers_s, (bench.short, bench.long))
    for name, seconds in long.items():
        ratio = seconds / short[name]
        measured = (
            f"{ratio:.1f} times as long ({seconds * 1000:.0f} to {short[name] * 1000:.0f} ms)"
        )
        row(name, measured, "at most 1.5 times", ratio <= 1.5)


def page(bench: Bench) -> None:
    heading(
        "The page",
        f"Measured on {bench.long.size:,} companies, with two versions. The ratio is of the "
        f"medians, against {bench.short.size:,}.",
    )
    short, long = map(review.view_ms, (bench.short, bench.long))
    for name, (median, slowest) in long.items():
        measured = f"{median:.0f} ms; slowest {slowest:.0f} ms; {median / short[name][0]:.1f} times"
        row(name, measured, f"within {review.TARGET_MS} ms", slowest <= review.TARGET_MS)


def peak_memory(bench: Bench) -> None:
    more = bench.scaled(400, 30)
    heading(
        "Memory",
        f"Measured while a run of {bench.long.size:,} copies, with their pages and an earlier "
        f"version, judges {more} more sites in {memory.PROCESSES} processes, writes its output, "
        "and has Redis rewrite its file.",
    )
    bench.long.world.web.delay_s, bench.long.world.api.delay_s = PAGE_S, MODEL_S
    peak = memory.at_the_end(bench.long, bench.sites, more)
    measured = f"{peak.all_mb:,.0f} MB: Redis {peak.redis_mb:,.0f}, workers {peak.workers_mb:,.0f}"
    row("at the peak, in all", measured, "under 3,000 MB", peak.all_mb < 3000)


def new_features(bench: Bench) -> None:
    size = bench.scaled(10_000, 1000)
    heading(
        f"Features that {RELEASED} lacks",
        f"Each is measured once, on {size:,} and on {size // 10:,} companies. A command's time "
        "includes its start. The target allows half as much again for noise.",
    )
    short = [seconds for _, _, seconds in features.seconds(size // 10)]
    for before, (name, where, seconds) in zip(short, features.seconds(size), strict=True):
        measured = f"{seconds / before:.1f} times as long ({seconds:.2f} to {before:.2f} s)"
        row(f"{name}: {where}", measured, "at most 10 times", seconds <= before * 15)


def starting(bench: Bench) -> None:
    heading(
        "Starting", f"Each is measured at the size given. Lists have {commands.COLUMNS} columns."
    )
    seconds = commands.help_s()
    row("`leadfleet --help`", f"{seconds:.2f} s", "0.3 s", seconds <= 0.3)
    for rows, with_rules, limit in (
        (500, False, 4),
        (bench.scale, False, 5),
        (bench.scale, True, 6),
    ):
        seconds = commands.first_fetch_s(rows, with_rules=with_rules)
        measure = f"`run` to its first request, {rows:,} rows" + ", two rules" * with_rules
        row(measure, f"{seconds:.1f} s", f"within {limit} s", seconds <= limit)
    peak, size = commands.enqueue_mb(bench.scale)
    row(
        f"`enqueue`, {bench.scale:,} rows",
        f"{peak:.0f} MB at its peak, for a file of {size:.0f} MB",
    )
    leads = bench.scaled(8, 2)
    for where, is_shared in (("one machine", False), ("a shared fleet", True)):
        median_s, slowest_s = inbound.beyond_site_and_model(shared_redis=is_shared, leads=leads)
        row(
            f"a lead posted to a warm server, beyond the site's and the model's time, on {where}",
            f"{median_s:.2f} s; the slowest of {leads}, {slowest_s:.2f} s",
            "within 1 s",
            slowest_s <= 1,
        )


def second_looks(bench: Bench) -> None:
    count = bench.scaled(104, 26)
    heading("What a second look costs", f"Each is measured on {count} companies.")
    share, flips, by_others = second_pass.one_more_criterion(bench.sites, count)
    measured = f"{share:.0%} of the first run's tokens; {by_others} of {flips} flips by another"
    row("a tenth criterion", measured, "none by another", not by_others)
    found = news.refresh(bench.sites, count)
    is_met = found.share < 0.15 and found.found == found.news
    row("a refresh with teasers and news", found, "all the news, for under 15%", is_met)
    added = storage.further_list(bench.sites, count) / 1000
    row("Redis memory for a company in each further list", f"{added:.2f} KB", "1 KB", added <= 1)


def costs(bench: Bench) -> None:
    print("\n## What 1,000 companies cost\n\nComputed from the saved sites. It needs --data.\n")
    if bench.data:
        cost.print_table(bench.data)


def long_use(bench: Bench) -> None:
    count = bench.scaled(50, 10)
    heading("Months of use", f"Each is measured on {count} made-up companies.")
    growth = second_pass.growth_in_ten_weeks(count)
    row("ten weekly refreshes with no change", f"Redis {growth:+.0%}", "under 20%", growth < 0.2)
    year = storage.weekly_lists(count)
    row(
        "planning the 52nd weekly list, against the second",
        f"{year.planning_ratio:.2f} times; {year.bytes_a_week / 1000:.2f} KB a company a week",
        "within 1.2 times",
        year.planning_ratio <= 1.2,
    )


# `memory` adds companies to the long run, so it is the last that uses it.
SECTIONS: dict[str, Callable[[Bench], None]] = {
    "throughput": throughput,
    "plain": plain_design,
    "worker": worker,
    "crawl4ai": crawler,
    "commands": long_commands,
    "answers": quick_answers,
    "page": page,
    "memory": peak_memory,
    "features": new_features,
    "starting": starting,
    "second-look": second_looks,
    "cost": costs,
    "months": long_use,
}
