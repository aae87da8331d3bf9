"""Builds a long run in seconds, by storing a few judged companies' records under many domains.

The copies get seeded verdicts and names, so that a fifth of them are fits. Each takes as much
memory as its original, pages included. `released_ledger.py` does the same with the released code.
"""

import random
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.copies import (
    COLUMNS,
    FIRST_ICP,
    ICP,
    OVERRIDDEN,
    QUOTE,
    WHY,
    company_name,
    seeded_verdicts,
)
from benchmarks.trials import write_list
from leadfleet.app.icps.deciding import Choice, decide
from leadfleet.config.settings import Settings
from leadfleet.findings.derive_note import make_note
from leadfleet.findings.history import milestone_after
from leadfleet.findings.outcome import Outcome, store_in_a_visit
from leadfleet.ledger import codec, health, keys
from leadfleet.ledger.companies.eviction import SnapshotEviction
from leadfleet.ledger.jobs.updates import Update, put
from leadfleet.ledger.runs import intake
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Budget, Placement
from leadfleet.ledger.runs.stored_list import StoredList
from leadfleet.ledger.store import Store
from leadfleet.lists.lead_list import read_list
from leadfleet.local.redis_server import private_redis
from leadfleet.records.base import now
from leadfleet.records.chunks import batched
from leadfleet.records.codes import Reason, Segment, Verdict
from leadfleet.records.entry import Entry
from leadfleet.records.finding import NoteInputs
from leadfleet.records.note import Change, Evidence
from leadfleet.sandbox.web import MadeUpSite
from leadfleet.sandbox.world import World, sandbox
from tests.shell import Shell

DOUBTFUL, WITH_NEWS = 0.05, 0.02
_PAGES_KEPT_S = 6 * 86_400


@dataclass
class Ledger:
    """Holds a folder with the run `leads`, its list, its ICP and its private Redis."""

    size: int
    world: World
    shell: Shell
    store: Store
    originals: list[str]  # the domains that were judged

    @property
    def run(self) -> Run:
        return Run(self.store, "leads").at()


def domain_of(number: int) -> str:
    return f"firm{number}.bench.example"


@contextmanager
def long_run(
    size: int, sites: list[MadeUpSite], *, icp: str = ICP, with_an_earlier_version: bool = False
) -> Iterator[Ledger]:
    """Yield a finished run of `size` companies, in a ledger whose Redis stays up meanwhile."""
    originals = [domain_of(number) for number in range(len(sites))]
    with (
        tempfile.TemporaryDirectory(prefix="leadfleet-bench-") as folder,
        sandbox(dict(zip(originals, sites, strict=True))) as world,
        Shell(Path(folder), world.environment()) as shell,
        private_redis(Path(folder, "home", "redis")) as url,
        closing(Store(url)) as store,
    ):
        ledger = Ledger(size, world, shell, store, originals)
        for text in (FIRST_ICP, icp) if with_an_earlier_version else (icp,):
            (shell.folder / "icp.toml").write_text(text)
            shell("run", shell.write_list(originals), timeout=600)
            _fill(ledger)
        copies = [domain_of(number) for number in range(len(originals), size)]
        decided = random.Random(1).sample(copies, int(len(copies) * OVERRIDDEN))
        decide(ledger.run, dict.fromkeys(decided, Choice(Segment.FIT)))
        assert ledger.run.status().done == size
        health.rewrite_file(store)
        yield ledger


def _fill(ledger: Ledger) -> None:
    run, dice = ledger.run, random.Random(ledger.run.about()["number"])
    domains = [domain_of(number) for number in range(ledger.size)]
    write_list(path := ledger.shell.folder / "leads.csv", domains, COLUMNS)
    leads = read_list(path)
    rows = StoredList(run.store, run.key, leads.digest())
    rows.write(leads.header, leads.chunks)
    rows.write_domain_index(leads.domains)
    version, icp_id = run.version(), run.icp_id()
    budget = Budget(run.budget())
    intake.open_run(run, version, icp_id, rows, run.options(), budget, Placement.LATEST)

    judged = [e for e in run.entries(ledger.originals, notes=True) if e.note and e.note.verdicts]
    extras = {entry.domain: _journal_and_lines(run.store, entry) for entry in judged}
    pages = {entry.domain: _template_of_pages(run.store, entry.domain) for entry in judged}
    eviction = SnapshotEviction(run.store, Settings().ledger_mb * 1_000_000)
    for batch in batched(domains[len(ledger.originals) :]):
        updates, commands = [], []
        for domain in batch:
            original = dice.choice(judged)
            inputs = _varied(original.inputs, domain, dice)
            note = make_note(domain, version, icp_id, inputs)
            outcome = _with_history(Outcome(inputs, note), dice)
            updates.append(Update(Entry(domain), needs_work=False, outcome=outcome))
            (visit,) = inputs.visits
            fields = {f"{name}:{visit.id}": data for name, data in extras[original.domain].items()}
            fields |= {f"visit:{visit.id}": codec.pack(visit), f"uses:{visit.id}": 1}
            fields["current"] = f" {visit.id} "
            flat = (part for field in fields.items() for part in field)
            commands.append(("HSET", keys.company_key(domain), *flat))
            for part, key in zip(pages[original.domain], keys.snapshot_keys(domain), strict=True):
                commands += [("COPY", part, key), ("EXPIRE", key, _PAGES_KEPT_S)]
        run.store.commands(commands)
        assert not put(run, version, updates)
        intake.admit(run, rows.digest, 0, batch)
        while eviction.step():  # as the workers would
            pass
    intake.seal(run, rows.digest)


def _template_of_pages(store: Store, domain: str) -> list[str]:
    """Copy a company's snapshot to keys that no eviction takes, and return those."""
    templates = {key: f"bench:{key}" for key in keys.snapshot_keys(domain)}
    store.commands([("COPY", key, template) for key, template in templates.items()])
    return list(templates.values())


def _journal_and_lines(store: Store, entry: Entry) -> dict[str, bytes]:
    """Return what is stored beside a company's visit, so that each copy takes as much memory."""
    key, visit = keys.company_key(entry.domain), entry.inputs.visits[-1]
    stored = {
        name: store.command("HGET", key, f"{name}:{visit.id}") for name in ("journal", "lines")
    }
    return {name: data for name, data in stored.items() if data}


def _varied(inputs: NoteInputs, domain: str, dice: random.Random) -> NoteInputs:
    doubt = Reason.UNVERIFIED if dice.random() < DOUBTFUL else None
    verdicts = seeded_verdicts(dice)
    findings = {}
    for name, finding in inputs.findings.items():
        changes = {"quote": QUOTE, "url": f"https://{domain}/", "doubt": doubt}
        if isinstance(finding.answer, Evidence):
            changes |= {"verdict": Verdict(next(verdicts)), "why": WHY}
        findings[name] = finding.changed(**changes)
    real = next(visit for visit in inputs.visits if visit.writeup)
    writeup = real.writeup.model_copy(update={"company": company_name(dice)})
    _, stored = store_in_a_visit(findings, real.origin, domain, real.at, writeup)
    return NoteInputs(stored)


def _with_history(outcome: Outcome, dice: random.Random) -> Outcome:
    """Give the company its first milestone and, now and then, an answer that has changed since."""
    note, at = outcome.note, now()
    history = (milestone_after((), note.checked_at, note.segment, ()),)
    if dice.random() < WITH_NEWS:
        new = note.evidence[-1]
        was = Verdict.NOT_MET if new.verdict is Verdict.MET else Verdict.MET
        change = Change(at=at, old=new.model_copy(update={"verdict": was}), new=new)
        step = milestone_after(history, at, note.segment, ())
        history += (step.model_copy(update={"changes": (change,)}),)
        outcome = outcome._replace(has_changes=True, news_at=at)
    return outcome._replace(
        inputs=outcome.inputs._replace(history=history),
        note=note.model_copy(update={"history": history}),
    )
