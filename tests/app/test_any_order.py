"""Whatever is done, in whatever order, no verdict or decision is lost, mixed up or paid twice."""

import os
import random
from collections import Counter
from contextlib import suppress

import pytest

from leadfleet.app.icps import refining
from leadfleet.app.results import company_details, exporting, reports
from leadfleet.app.runs import deleting, run_control, submitting
from leadfleet.app.runtime.context import App
from leadfleet.config.icp_file import example_text
from leadfleet.config.submission import Submission
from leadfleet.errors import BadInput
from leadfleet.ledger.runs.catalog import all_runs
from leadfleet.records.codes import Segment
from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.messages import Say
from leadfleet.sandbox.web import MadeUpSite
from tests.rig import HIRING, NICE, SDR, employer

DOMAINS = [f"firm{n}.many.example" for n in range(4)]
SONNET = "claude-sonnet-5-6"
BLOCKED = MadeUpSite({"*": Reply(status=403)})
# They share an id and no question, and a company fits the one exactly when it does not fit the other.
ICPS = {
    "Growing": example_text().replace("Self-serve B2B SaaS", "Growing") + HIRING,
    "Settled": 'name = "Settled"\n[[criteria]]\nid = "b2b_saas"\nquestion = "Is it B2B SaaS?"\n'
    '[[criteria]]\nid = "hiring"\nkind = "disqualifier"\nquestion = "Is it hiring an SDR?"\n',
}
FOLDERS = ("north", "south")


class Team:
    """Each public method is a step that it may take."""

    def __init__(self, rig, dice):
        self.rig, self.dice, self.app = rig, dice, rig.app
        self.hires = {domain: dice.random() < 0.5 for domain in DOMAINS}
        self.down = set()
        self.has_hired = {domain: set() for domain in DOMAINS}  # each state that it has been in
        self.judged = set()  # of run, version and domain
        self.decisions = {}  # by ICP and domain
        self.exports = {}  # by run, for those that are at rest
        self.touched = set()  # the runs that the last step may have changed
        for folder in FOLDERS:
            (rig.folder / folder).mkdir()
            (rig.folder / folder / "leads.csv").write_text("\n".join(("Website", *DOMAINS)))
        self._publish()

    def run(self, edit="", **order):
        folder, name = self.rig.folder / self.dice.choice(FOLDERS), self.dice.choice(list(ICPS))
        (icp := folder / f"{name}.toml").write_text(ICPS[name])
        asked = Submission(folder / "leads.csv", icp, out_folder=folder, **order)
        for text in dict.fromkeys([ICPS[name], ICPS[name] + edit]):
            icp.write_text(text)
            ready = submitting.prepare(self.app, asked)
            self.rig.run = ready.plan.run
            self.touched.add(self.rig.run.name)
            submitting.store_and_enqueue(self.app, ready, start=False)

        here = App(self.rig.settings, self.rig.store, has_workers=False, folder=folder)
        assert reports.locate(here, None) == (self.rig.run.name, folder / "leads.csv")

    def sample(self):
        self.run(self.dice.choice(["", NICE]), sample=2)

    def fresh(self):
        self.run(fresh=True)

    def add_a_criterion(self):
        self.run(NICE)

    def refresh(self):
        run = self._pick()
        was_finished, version = run.status().state == "finished", run.version_id
        before = self._segments(run)
        flipped = self._refresh()
        if was_finished:
            after, calls = self._segments(run), len(self.rig.api.calls)
            for domain in after.keys() - self.down:
                assert after[domain] == self._deserved(run, self.hires[domain])
            if run.version_id == version:
                assert flipped == {d for d in before if before[d] not in (None, after[d])}
            assert (self._refresh(), len(self.rig.api.calls)) == (set(), calls)

    def requeue(self):
        chosen = run_control.RequeueSelection(
            domains=self.dice.sample(DOMAINS, self.dice.randrange(2))
        )
        run_control.requeue(self.app, self._pick().name, chosen)

    def second_opinion(self):
        said = self.dice.choice([None, Say(text="No.", stop_reason="refusal"), Say(text="Hm.")])
        self.rig.api.always = lambda request: said if request["model"] == SONNET else None
        chosen = run_control.RequeueSelection(segments=["fit"], model=SONNET)
        run_control.requeue(self.app, self._pick().name, chosen)

    def override(self):
        domain, segment = self.dice.choice(DOMAINS), self.dice.choice([*Segment, None])
        run = self._pick()
        company_details.decide(self.app, run.name, domain, segment, f"For {_icp_name(run)}")
        self.decisions[_icp_name(run), domain] = segment
        self.exports.clear()

    def pause(self):
        run_control.pause(self.app, self._pick().name)

    def resume(self):
        run_control.resume(self.app, self._pick().name)

    def cancel(self):
        run_control.cancel(self.app, self._pick().name)

    def delete(self):
        deleting.delete_run(self.app, name := self._pick().name)
        self.judged = {key for key in self.judged if key[0] != name}

    def delete_an_icp(self):
        name = self.dice.choice(list(ICPS))
        for run in [run for run in all_runs(self.rig.store) if _icp_name(run) == name]:
            deleting.delete_run(self.app, run.name)
            self.touched.add(run.name)
            self.judged = {key for key in self.judged if key[0] != run.name}
        deleting.delete_icp(self.app, name)
        self.decisions = {key: it for key, it in self.decisions.items() if key[0] != name}

    def forget(self):
        deleting.forget(self.app, domain := self.dice.choice(DOMAINS))
        self.decisions = {key: it for key, it in self.decisions.items() if key[1] != domain}
        self.judged = {key for key in self.judged if key[2] != domain}
        self.exports.clear()

    def work(self):
        self._pick()
        runner = self.rig.runner()
        for domain in self.dice.sample(DOMAINS, self.dice.randint(2, 4)):
            runner.handle(self.rig.job(domain))

    def finish(self):
        self._pick()
        self.rig.drain()

    def change_a_site(self):
        domain = self.dice.choice(DOMAINS)
        if self.dice.random() < 0.6:
            self.hires[domain] = not self.hires[domain]
        else:
            self.down ^= {domain}
        self._publish()

    def wait_for_weeks(self):
        self.rig.age(None, self.dice.choice([8, 31]))
        self.exports.clear()

    def _check(self):
        for name in self.touched:
            self.exports.pop(name, None)
        self.touched.clear()
        for run in all_runs(self.rig.store):
            status = run.status()
            assert status.spent <= status.budget
            assert sum(status.segments.values()) == sum(map(bool, self._segments(run).values()))
            rows = list(exporting.rows(self.app, run.name, exporting.Filter()))
            assert self.exports.setdefault(run.name, rows) == rows
            for row in rows:
                if row["lf_domain"]:
                    self._check_row(run, row)
        self._check_the_records()

    def _check_row(self, run, row):
        domain, verdict = row["lf_domain"], row["lf_machine_segment"]
        decided = self.decisions.get((_icp_name(run), domain))
        assert row["lf_segment"] == (decided or verdict)
        assert row["lf_override_comment"] == (f"For {_icp_name(run)}" if decided else "")
        job = run.name, run.version_id, domain
        assert verdict or job not in self.judged or row["lf_reason"] == "not_sampled"
        if verdict:
            assert verdict in {self._deserved(run, hired) for hired in self.has_hired[domain]}
            self.judged.add(job)

    def _check_the_records(self):
        """Each visit is counted exactly as often as it is used, and each record has a run."""
        store, used, counted = self.rig.store, Counter(), Counter()
        for key in store.command("KEYS", "lf:run:*:refs*"):
            for refs in store.command("HVALS", key):
                used.update(refs.partition(b"\t")[0].split())
        for key in store.command("KEYS", "lf:run:*:entry:*"):
            used.update(filter(None, [store.command("HGET", key, "visit")]))
        stored, run_ids = set(), {run.id.encode() for run in all_runs(store)}
        for key in store.command("KEYS", "lf:company:*"):
            record = store.command("HGETALL", key)
            assert run_ids >= set(record[b"runs"].split()) != set()
            used.update(record.get(b"current", b"").split())
            counted.update({f[5:]: int(n) for f, n in record.items() if f.startswith(b"uses:")})
            stored.update(field[6:] for field in record if field.startswith(b"visit:"))
        assert (counted, stored) == (used, set(used))

    def _refresh(self):
        self.rig.refresh(max_age=0)
        self.rig.drain()
        flips = refining.diff(self.app, self.rig.run.name, None, None).flips
        return {flip.domain for flip in flips}

    def _pick(self):
        if not all_runs(self.rig.store):
            self.run()
        self.rig.run = self.dice.choice(sorted(all_runs(self.rig.store), key=lambda run: run.name))
        self.touched.add(self.rig.run.name)
        return self.rig.run

    def _segments(self, run):
        return {entry.domain: entry.segment for entry in run.entries(run.domains())}

    def _deserved(self, run, is_hiring):
        return "fit" if is_hiring == (_icp_name(run) == "Growing") else "not_fit"

    def _publish(self):
        for domain in DOMAINS:
            self.has_hired[domain].add(self.hires[domain])
            up = employer(*[SDR] * self.hires[domain])
            self.rig.web.sites[domain] = BLOCKED if domain in self.down else up


def _icp_name(run):
    return run.version().icp.name


@pytest.mark.parametrize("seed", range(int(os.environ.get("ANY_ORDER_SEEDS", "6"))))
def test_no_order_of_steps_loses_a_verdict_or_a_decision(rig, seed):
    team = Team(rig, dice := random.Random(seed))
    steps = [name for name in vars(Team) if not name.startswith("_")]
    usual = ["finish", "finish", "run", "refresh", "override", "change_a_site"]

    for step in dice.choices([*steps, *usual * 2], k=50):
        print(step)
        with suppress(BadInput):
            getattr(team, step)()
        team._check()
