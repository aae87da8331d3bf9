"""How quickly each view of the review page answers, on a long run and on a short one.

One site is judged for real. Its findings are then stored under every domain with seeded verdicts
and names, since judging them all would take half an hour and give every one the same.
"""

import itertools
import random
import time
from collections.abc import Iterator

import urllib3

from benchmarks import commands, sites
from benchmarks.trials import Load, write_list
from leadfleet.app.icps.deciding import Choice, decide
from leadfleet.config.icp_file import example_text
from leadfleet.findings.derive_note import make_note
from leadfleet.findings.outcome import Outcome, store_in_a_visit
from leadfleet.ledger import codec, keys
from leadfleet.ledger.jobs.updates import Update, put
from leadfleet.ledger.runs import intake, preferences
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Budget, Placement
from leadfleet.ledger.runs.stored_list import StoredList
from leadfleet.lists.lead_list import read_list
from leadfleet.records.chunks import batched
from leadfleet.records.codes import Reason, Segment, Verdict
from leadfleet.records.finding import NoteInputs
from tests.shell import Shell, printed_url

NICE = '\n[[criteria]]\nid = "nice_{0}"\nkind = "nice"\nweight = {0}\nquestion = "Is it?"\n'
ICP = example_text() + "".join(map(NICE.format, range(1, 6)))
OVERRIDDEN, DOUBTFUL, TIMES = 0.01, 0.05, 9
TARGET_MS = 300


def view_ms(domains: int) -> dict[str, tuple[float, float]]:
    """For each view, the median and the slowest of its answers, the first one included."""
    with Load(sites.generated(), 1, slots=0).staged() as (_, shell, store):
        real = "firm0.bench.example"
        for icp in (example_text(), ICP):  # two versions, so that there are changes to show
            (shell.folder / "icp.toml").write_text(icp)
            shell("run", shell.write_list([real]))
            fill(run := Run(store, "leads").at(), shell, real, domains)
        preferences.choose(run, "columns", ["ID", *(f"Field {n}" for n in range(5))])

        server = shell.start("review")
        root, _, token = printed_url(server).partition("/?token=")
        http = urllib3.PoolManager(headers={"Authorization": f"Bearer {token}"}, timeout=60)
        http.request("GET", f"{root}/static/icon.svg")  # it has started
        views = {
            "runs": "/",
            "overview": f"/runs/{run.id}",
            "table": f"/runs/{run.id}/domains",
            "table, last page": f"/runs/{run.id}/domains?page={max(domains // 50, 1)}",
            "table, filtered": f"/runs/{run.id}/domains?show=fit",
            "table, searched": f"/runs/{run.id}/domains?q=tao",
            "table, searched for what all have": f"/runs/{run.id}/domains?q=example",
            "table, sorted by name": f"/runs/{run.id}/domains?sort=name",
            "table, sorted by a column": f"/runs/{run.id}/domains?sort=0&reverse=1",
            "table, searched and sorted": f"/runs/{run.id}/domains?q=e&sort=0",
            "table, filtered and sorted": f"/runs/{run.id}/domains?show=fit&sort=name",
            "skipped rows": f"/runs/{run.id}/rows",
            "one domain": f"/runs/{run.id}/domains/{real}",
            "queue": f"/runs/{run.id}/queue",
            "ICP": f"/runs/{run.id}/icp",
            "changes": f"/runs/{run.id}/changes",
            "CRM": f"/runs/{run.id}/crm",
        }
        taken = {name: sorted(timed(http, root + path)) for name, path in views.items()}
    return {name: (times[len(times) // 2], times[-1]) for name, times in taken.items()}


def timed(http: urllib3.PoolManager, url: str) -> Iterator[float]:
    """Also for as long as the view says that it is still working something out."""
    for count in itertools.count(1):
        started = time.monotonic()
        answer = http.request("GET", url)
        yield (time.monotonic() - started) * 1000
        assert answer.status == 200, answer.data
        if b'id="pending"' in answer.data:
            time.sleep(0.5)
        elif count >= TIMES:
            return


def fill(run: Run, shell: Shell, real: str, domains: int) -> None:
    dice = random.Random(1)
    copies = [f"firm{n}.bench.example" for n in range(1, domains)]
    write_list(path := shell.folder / "leads.csv", [*copies, real], commands.COLUMNS)
    leads = read_list(path)
    rows = StoredList(run.store, run.key, leads.digest())
    rows.write(leads.header, leads.chunks)
    rows.write_domain_index(leads.domains)
    version, icp_id = run.version(), run.icp_id()
    intake.open_run(
        run, version, icp_id, rows, run.options(), Budget(run.budget()), Placement.LATEST
    )
    (judged,) = run.entries([real], notes=True)
    for batch in batched(copies):
        updates, visits = [], []
        for entry in run.entries(batch):
            inputs = varied(judged.inputs, entry.domain, dice)
            note = make_note(entry.domain, version, icp_id, inputs)
            updates.append(Update(entry, needs_work=False, outcome=Outcome(inputs, note)))
            visits += inputs.visits
        run.store.commands(
            [("HSET", keys.company_key(v.company), f"visit:{v.id}", codec.pack(v)) for v in visits]
        )
        put(run, version.icp, updates)
        intake.admit(run, rows.digest, 0, batch)
    intake.seal(run, rows.digest)
    decide(run, dict.fromkeys(dice.sample(copies, int(domains * OVERRIDDEN)), Choice(Segment.FIT)))
    assert run.status().done == domains


def varied(inputs: NoteInputs, domain: str, dice: random.Random) -> NoteInputs:
    doubt = Reason.UNVERIFIED if dice.random() < DOUBTFUL else None
    verdicts = [Verdict.MET, Verdict.MET, *Verdict]
    findings = {
        name: finding.changed(verdict=dice.choice(verdicts), doubt=doubt)
        for name, finding in inputs.findings.items()
    }
    real = inputs.visits[0]
    company = "".join(dice.choices("etaoinshrdlu", k=dice.randint(6, 24))).capitalize()
    writeup = real.writeup.model_copy(update={"company": company})
    _, stored = store_in_a_visit(findings, real.origin, domain, real.at, writeup)
    return NoteInputs(stored)


def print_table(domains: int) -> None:
    short, long = view_ms(domains // 100), view_ms(domains)
    print(f"| View, of {domains:,} domains | Median | Slowest | Against {domains // 100:,} | |")
    print("|---|---|---|---|---|")
    for name, (median, slowest) in long.items():
        ratio, met = median / short[name][0], "met" if slowest <= TARGET_MS else "**missed**"
        print(f"| {name} | {median:.0f} ms | {slowest:.0f} ms | {ratio:.1f} times | {met} |")


if __name__ == "__main__":
    print_table(100_000)
