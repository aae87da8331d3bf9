"""One trial, and the checks on it."""

import json
import random
import re
import time
from collections import Counter, defaultdict
from typing import NamedTuple

from leadfleet.app.results.search import Search, find
from leadfleet.config.bounds import MAX_PAGES
from leadfleet.ledger.jobs import audit
from leadfleet.ledger.runs import run_state
from leadfleet.records.journal import LeaseLost
from leadfleet.records.status import State
from leadfleet.results.totals import totals
from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.web import MadeUpSite
from leadfleet.sandbox.world import sandbox
from tests.chaos import faults, names
from tests.chaos.stage import LEASE_S, Stage, site, too_many_pages
from tests.rig import billed, fetch
from tests.shell import Shell, read_csv

USUAL_CALL = 400  # micro-dollars, roughly
STUCK_S = 45


class Check(NamedTuple):
    says: str
    passed: bool


def run_trial(folder, count, fault_count, seed, *, timed=False, batch=False):
    dice = random.Random(seed)
    kinds = faults.KINDS + faults.BATCH_KINDS * batch
    plan = [kind for _ in range(fault_count) for kind in dice.sample(kinds, len(kinds))][
        :fault_count
    ]
    domains = [f"firm{n}.chaos.example" for n in range(count)]
    done, homes_read = [], []

    def progress():
        return len(homes_read) / count if batch else len(world.api.calls) / (2 * count)

    def hold_back():
        """While faults remain, so that each one strikes a busy fleet."""
        if len(done) < len(plan) and progress() > 0.6 * (len(done) + 1) / (len(plan) + 1):
            time.sleep(2 if progress() < 0.7 else 8)
        time.sleep(dice_for_delays.uniform(0, 0.1))

    def home():
        homes_read.append(None)
        if batch:  # no thread waits for the model
            hold_back()
        return Reply(site().pages["/"])

    def model(request):
        if not batch:
            hold_back()
        if names.is_of_a_lookup(request):
            return None
        greedy = request["messages"][0]["content"][0]["text"].endswith("0.chaos.example")
        if len(request["messages"]) > 3:
            return None
        return too_many_pages() if greedy else fetch("/how")

    dice_for_delays = random.Random(seed)
    with (
        sandbox(
            dict.fromkeys(domains, MadeUpSite(site().pages | {"/": home})), page_delay_s=0.02
        ) as world,
        Shell(folder, world.environment()) as shell,
    ):
        world.api.always = model
        # A look-up is never batched, and the batch trial allows no call to be in doubt.
        named = names.set_up(world, 0 if batch else count // 20)
        names.write_list(folder / "leads.csv", domains, named)
        options = ["--batch"] if batch else ["--search-web"]
        stage = Stage(shell, world, max(count // 200, 3), options)
        shell.env["LEADFLEET_BATCH_WAIT_S"] = "2"
        with stage.relay:
            if plan:
                faults.kill_the_producer_in_mid_enqueue(stage)
            stage.start_run()
            stage.until(lambda: stage.run.exists() and not stage.run.status().loading)
            stage.workers = [stage.start_worker(number) for number in range(2)]
            trouble = _inflict(plan, done, stage, dice, progress)

            # Too little for the rest of the list, so that the budget is really met.
            money = stage.store.fields(stage.run.key)
            committed = sum(int(money.get(x, 0)) for x in ("spent", "reserved", "batch_reserved"))
            unspent = (2 * count - len(world.api.calls)) * USUAL_CALL // (1 + batch)
            run_state.resume(stage.run, budget := committed + unspent // 2)
            _wait_for_a_stop(stage)
            capped = stage.run.status()
            at_the_cap = billed(world.api), capped.spent
            for run in stage.runs:
                run.kill() if trouble else run.wait(60)
            last = stage.start_run("--budget", "1000")
            stage.until(lambda: stage.run.budget() == 1000 * 10**6)
            if _wait_for_a_stop(stage):
                last.ends_with(0)
            shell("export", "--out", "final.csv")

            checks = [
                Check(f"faults done: {len(done) + bool(fault_count)}{trouble}", not trouble),
                *_count(stage, domains, named, bool(fault_count)),
                Check(
                    f"spend within budget: billed ${at_the_cap[0] / 1e6:.4f}, counted "
                    f"${at_the_cap[1] / 1e6:.4f}, budget ${budget / 1e6:.4f}",
                    capped.pause == "budget"
                    and max(at_the_cap) <= budget
                    and billed(world.api) <= stage.run.status().spent,
                ),
            ]
    if timed and stage.recoveries_s:
        slowest = max(stage.recoveries_s)
        says = f"a killed worker's domains going again after {slowest:.1f} s (lease {LEASE_S} s)"
        checks.append(Check(says, slowest <= LEASE_S + 10))
    return checks


def _inflict(plan, done, stage, dice, progress):
    """Returns what went wrong, if a fault could not be seen through."""
    for number, fault in enumerate(plan):
        due = 0.6 * number / (len(plan) + 1)
        try:
            stage.until(lambda due=due: progress() > due)
            time.sleep(dice.uniform(0, 0.3))
            fault(stage, dice)
        except AssertionError as error:
            plan.clear()  # lets the work go on at full speed
            return f", then stuck at {fault.__name__}: {error}"
        done.append(fault)
    return ""


def _wait_for_a_stop(stage):
    """False if the run goes on with no progress."""
    progress, since = None, time.monotonic()
    while (status := stage.run.status()).state is State.RUNNING or status.running:
        stage.revive()
        if status.ended != progress:
            progress, since = status.ended, time.monotonic()
        elif time.monotonic() - since > STUCK_S:
            return False
        time.sleep(0.2)
    return True


def _count(stage, domains, named, had_faults):
    folder, world = stage.shell.folder, stage.world
    every_row = read_csv(folder / "final.csv")
    if named:
        yield from (Check(*check) for check in names.checks(stage, named, every_row))
    rows = {row["lf_domain"]: row for row in every_row if row["lf_domain"]}
    leases_lost = {
        d: sum(isinstance(e, LeaseLost) for e in audit.journal(stage.run, d)) for d in domains
    }

    def ended_rightly(domain):
        row = rows.get(domain, defaultdict(str))
        if domain in stage.poisoned:
            return row["lf_reason"] == "crashed"
        return row["lf_segment"] == "fit"

    lost = sum(not ended_rightly(domain) for domain in domains)
    crashed = sum(row["lf_reason"] == "crashed" for row in rows.values())
    yield Check(
        f"domains lost: {lost} ({crashed} crashed, {len(stage.poisoned)} poisoned)", lost == 0
    )

    lines_listed = find(stage.run, Search(), length=2 * len(domains))[1]
    exported = Counter(row["lf_segment"] or row["lf_status"] for row in rows.values())
    agrees = sorted(lines_listed) == sorted(rows) and totals(stage.run).outcomes == exported
    yield Check(f"the review page's index agrees with the export: {agrees}", agrees)

    # Workers log a verdict only when the ledger has taken their note.
    logs = "".join(path.read_text() for path in folder.rglob("*.log"))
    lines = map(json.loads, re.findall(r'^\{"at".*\}$', logs, re.MULTILINE))
    notes = Counter(line["domain"] for line in lines if line["result"] == "fit")
    second = notes.total() - len(notes)
    yield Check(f"second notes: {second}", second == 0 and len(notes) > len(domains) / 2)

    requests = Counter((visit.host, visit.target) for visit in world.web.visits)
    judging = (c for c in world.api.calls if c.usage and not names.is_of_a_lookup(c.request))
    paid = Counter((c.domain, len(c.request["messages"])) for c in judging)
    if "--batch" in stage.options:
        twice, doubtful = paid.total() - len(paid), stage.run.status().doubtful
        yield Check(
            f"requests billed twice: {twice} of {len(paid):,}, in {len(world.api.batches.made)} "
            f"batches; doubtful spend ${doubtful / 1e6:.4f}",
            twice == doubtful == 0 and len(paid) > len(domains),
        )
    requests += paid
    repeats = Counter()
    for (domain, _), times in requests.items():
        repeats[domain] += times - 1
    excess = sum(repeats[domain] > leases_lost[domain] for domain in domains)
    yield Check(
        f"repeated requests: {repeats.total()} of {requests.total():,}; leases lost: "
        f"{sum(leases_lost.values())}; domains with more repeats than lost leases: {excess}",
        excess == 0 and (had_faults or repeats.total() == 0),
    )

    pages = Counter(
        host for host, what in requests if isinstance(what, str) and what != "/robots.txt"
    )
    over = sum(count > MAX_PAGES for count in pages.values())
    yield Check(f"hosts over their page limit: {over}", over == 0 and MAX_PAGES in pages.values())
