"""Whatever has happened to a run, each shortcut gives what the long way gives."""

import csv
import io
import os
import random
import tomllib
from contextlib import suppress
from datetime import timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from leadfleet.app.icps import refining
from leadfleet.app.results import company_details, exporting, reports
from leadfleet.app.runs import deleting, run_control
from leadfleet.app.runtime.work import Work
from leadfleet.config.icp import Icp
from leadfleet.config.icp_file import example_text
from leadfleet.config.submission import Submission
from leadfleet.errors import BadInput
from leadfleet.ledger.runs import ranking
from leadfleet.ledger.runs.catalog import all_runs
from leadfleet.lists.lead_list import read_list
from leadfleet.producer.plan import plan
from leadfleet.producer.reuse import Reuse
from leadfleet.records.base import now
from leadfleet.records.codes import Segment, Status
from leadfleet.records.entry import Entry
from leadfleet.records.export_columns import Result
from leadfleet.records.row import Row
from leadfleet.results import export, run_output, writers
from leadfleet.results.output_lines import OutputLines
from leadfleet.results.selection import Selection, rows_of, selected
from leadfleet.sandbox.loopback_server import Reply, redirect
from leadfleet.sandbox.web import MadeUpSite
from tests.rig import ACME, HIRING, NICE, SDR, employer

DOMAINS = [f"firm{n}.many.example" for n in range(4)]
MOVED = "firm0.moved.example"
RECENT = '\n[[criteria]]\nid = "recent"\nkind = "nice"\ncolumn = "Funded"\nwithin_days = 30\n'
GROUP = """
[[criteria]]
id = "active"
kind = "nice"
any_of = ["recent", "agency"]

[[criteria]]
id = "agency"
weight = {}
question = "Is it an agency?"
"""


def icp(weight=2, lowest=80, hiring_days=30, member=0):
    nice = NICE.replace("weight = 2", f"weight = {weight}")
    hiring = f'{HIRING}kind = "nice"\nmax_age_days = {hiring_days}\n'
    return f'{example_text()}{nice}{hiring}{RECENT}{GROUP.format(member)}\n[tiers]\nA = {lowest}\n"=B" = 0\n'


class Day:
    """Each public method is a step that it may take."""

    def __init__(self, rig, dice, monkeypatch):
        self.rig, self.dice, self.monkeypatch = rig, dice, monkeypatch
        self.icp, self.days_on = icp(), 0
        self.funded = dict.fromkeys([*DOMAINS, MOVED], now().date() - timedelta(days=25))
        rig.web.sites |= dict.fromkeys(DOMAINS, employer())
        rig.web.sites[MOVED] = MadeUpSite({"*": redirect(f"https://{DOMAINS[0]}/")})

    def run(self, name="leads", **order):
        rows = (f'{domain},{day},"a ""b"",fit-\r\nc\nd"' for domain, day in self.funded.items())
        text = "\n".join(("Website,Funded,Remark", *rows, "no address,,"))
        self.rig.enqueue(text=text, icp=self.icp, name=name, order=order)
        if self.dice.random() < 0.8:
            self.rig.drain()

    def run_another_list(self):
        self.run("other", fresh=self.dice.random() < 0.5)

    def sample(self):
        self.run(sample=2)

    def run_with_a_maximum_age(self):
        self.run(max_age=timedelta(days=10))

    def change_the_weights(self):
        self.icp = icp(*map(self.dice.choice, ([1, 2, 9], [30, 80], [7, 30], [0, 0, 1])))
        self.run()

    def change_a_cell(self):
        self.funded[self.dice.choice(DOMAINS)] -= timedelta(days=3)
        self.run()

    def suppress(self):
        (path := self.rig.folder / "customers.csv").write_text(self.dice.choice(DOMAINS))
        self.run(suppress=path)

    def refresh(self):
        self._pick()
        self.rig.refresh()
        self.rig.drain()

    def change_a_site(self):
        sites = [employer(SDR), employer(SDR), employer(), MadeUpSite({"*": Reply(status=403)})]
        self.rig.web.sites[self.dice.choice(DOMAINS)] = self.dice.choice(sites)

    def let_the_evidence_age(self):
        self.rig.age(None, self.dice.choice([8, 31]))

    def let_the_date_pass(self):
        self.days_on += self.dice.choice([4, 31])
        later = timedelta(days=self.days_on)
        for module in ("lists.rules.screening", "records.note", "results.run_output"):
            self.monkeypatch.setattr(f"leadfleet.{module}.now", lambda: now() + later)

    def decide(self):
        domain, segment = self.dice.choice(DOMAINS), self.dice.choice([*Segment, None])
        company_details.decide(self.rig.app, self._pick().name, domain, segment, "Seen")

    def forget(self):
        deleting.forget(self.rig.app, self.dice.choice(DOMAINS))

    def cancel(self):
        run_control.cancel(self.rig.app, self._pick().name)

    def _pick(self):
        self.rig.run = self.dice.choice(sorted(all_runs(self.rig.store), key=lambda run: run.name))
        return self.rig.run


def check_the_output(rig, run):
    work = Work(rig.app, run)
    expected = io.StringIO(newline="")
    writers.stream_csv(expected, work.sheet())

    assert work.write_output().path.read_bytes().decode("utf-8-sig") == expected.getvalue()


def check_the_index(run):
    index = run.store.command("ZRANGE", run.key_of("index"), 0, -1), ranking.groups(run)
    ranking.rebuild(run, run.version().icp)

    assert (run.store.command("ZRANGE", run.key_of("index"), 0, -1), ranking.groups(run)) == index


def check_the_filters(rig, run, dice):
    results = list(export.results(run))
    wanted = Selection(dice.sample(list(Segment), dice.randrange(2)), dice.choice([0, 50]))
    rows = sorted(result.row.domain for result in results if wanted.takes(result))
    assert sorted(row.domain for row in rows_of(run.at(), wanted)) == rows

    made, expected = exporting.prepare(rig.app, run.name, wanted=wanted), io.StringIO(newline="")
    written = made.save(rig.folder / f"{run.name}.part.csv").path.read_bytes()
    writers.stream_csv(expected, selected(run, wanted))
    assert written.decode("utf-8-sig") == expected.getvalue()

    only = exporting.Filter(dice.choice([None, *Segment]), dice.choice([None, None, *Status]))
    records = list(export.sheet_of(run, filter(only.takes, results)).records())
    assert exporting.page(rig.app, run.name, only, 0, 100).rows == records


def check_the_planning(monkeypatch):
    """Have each refresh plan the domains that it passes over too, and expect no change."""
    may_change = Reuse.may_change

    def checked(reuse, listed):
        chosen = may_change(reuse, listed)
        passed_over = [domain for domain in listed if domain not in chosen]
        if reuse._plan.recheck.as_of:
            assert not any(job.update() for job in reuse._job_plans(passed_over))
        for entry in reuse._run.entries(passed_over, notes=True):
            assert reuse._judged_cells(entry) == (entry.inputs.cells, entry.inputs.rows)
        return chosen

    monkeypatch.setattr(Reuse, "may_change", checked)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SHORTCUT_SEEDS", "2"))))
def test_no_order_of_steps_makes_a_shortcut_give_another_result(rig, monkeypatch, seed):
    day = Day(rig, dice := random.Random(seed), monkeypatch)
    steps = [name for name in vars(Day) if not name.startswith("_")]
    check_the_planning(monkeypatch)

    for step in ["run", *dice.choices([*steps, "refresh", "refresh", "change_the_weights"], k=30)]:
        print(step)
        with suppress(BadInput):
            getattr(day, step)()
        for run in all_runs(rig.store):
            check_the_output(rig, run)
            check_the_filters(rig, run, dice)
            check_the_index(run)


@pytest.fixture
def reads_no_note(rig, monkeypatch):
    """Judge a company and write the output. From then on, any reading of its findings fails."""

    def fail(*_):
        raise AssertionError("a note was read")

    rig.web.sites[ACME] = employer()
    rig.enqueue(text=f"Website,Funded\n{ACME},2020-01-01", icp=icp())
    rig.drain()
    Work(rig.app, rig.run).write_output()
    monkeypatch.setattr("leadfleet.ledger.jobs.entries.unpack_refs", fail)


def test_a_refresh_with_nothing_due_reads_no_note_and_keeps_the_file(rig, reads_no_note):
    inode = (path := rig.run.options().out).stat().st_ino

    assert rig.refresh() == 0
    assert Work(rig.app, rig.run).write_output().path == path
    assert path.stat().st_ino == inode


def test_a_refresh_with_nothing_due_does_not_compare_the_versions_again(rig, monkeypatch):
    rig.web.sites[ACME] = employer()
    for asked in (example_text(), example_text() + HIRING):
        rig.enqueue(text=f"Website\n{ACME}", icp=asked, name="leads")
        rig.drain()
    assert rig.refresh() == 0
    report = reports.overview(rig.app, rig.run.name).last_refresh
    assert refining.diff(rig.app, rig.run.name, None, None).changes()
    monkeypatch.setattr("leadfleet.results.compare._between", None)

    assert refining.diff_of_refresh(rig.app, rig.run.name, report) is None


def test_a_new_weight_changes_the_scores_in_the_file_with_no_note_read(rig, reads_no_note):
    before = (path := rig.run.options().out).read_text()
    rig.enqueue(text=f"Website,Funded\n{ACME},2020-01-01", icp=icp(weight=9))
    Work(rig.app, rig.run).write_output()

    assert path.read_text() != before


def test_a_filtered_export_is_taken_from_a_current_output_with_no_note_read(rig, reads_no_note):
    made = exporting.prepare(rig.app, "leads", wanted=Selection([Segment.FIT]))

    assert ACME in made.save(rig.folder / "fits.csv").path.read_text()


def test_a_file_that_has_not_changed_gives_the_same_list_without_being_parsed(rig, monkeypatch):
    rig.enqueue(text=f"Leads\n\nName,Website,Email\nAcme,{ACME},\nOak,,a@oak.example\nElm,,\n")
    asked = Submission(rig.folder / "leads.csv", out_folder=rig.folder)
    parsed = read_list(asked.leads)
    monkeypatch.setattr("leadfleet.producer.last_reading.read_list", None)
    again = plan(rig.store, rig.settings, asked).leads

    assert parsed.remarks
    assert list(again.each_row()) == list(parsed.each_row())
    for name in vars(parsed).keys() - {"chunks", "suppressed"}:
        assert (getattr(again, name) or None) == (getattr(parsed, name) or None), name


def test_a_run_asks_about_a_member_that_has_been_given_a_weight(rig):
    rig.web.sites[ACME] = employer()
    for weight in (0, 1):
        rig.enqueue(text=f"Website,Funded\n{ACME},{now().date()}", icp=icp(member=weight))
        rig.drain()
        check_the_output(rig, rig.run)

    assert (len(rig.api.calls), rig.refresh()) == (2, 0)


def test_a_signal_leaves_the_file_once_it_is_no_longer_recent(rig, monkeypatch):
    rig.judge(employer(), icp=example_text() + HIRING)
    rig.web.sites[ACME] = employer(SDR)
    rig.refresh(max_age=0)
    rig.drain()
    assert "hiring: met" in Work(rig.app, rig.run).write_output().path.read_text()

    for module in ("leadfleet.records.note", run_output.__name__):
        monkeypatch.setattr(f"{module}.now", lambda: now() + timedelta(days=31))

    assert "hiring: met" not in Work(rig.app, rig.run).write_output().path.read_text()


def test_an_output_that_has_been_deleted_is_written_again(rig):
    rig.judge()
    (path := Work(rig.app, rig.run).write_output().path).unlink()
    Work(rig.app, rig.run).write_output()

    assert ACME in path.read_text()


@given(st.lists(st.text('a ,"\r\n\t', max_size=4), min_size=1, max_size=4))
def test_a_line_is_written_as_the_csv_module_writes_it(cells):
    ours, theirs = io.StringIO(newline=""), io.StringIO(newline="")
    writers.stream_csv(ours, writers.Sheet(cells, [], []))
    csv.writer(theirs).writerow(cells)

    assert ours.getvalue() == theirs.getvalue()


awkward_cells = st.lists(st.text('é ,"\r\n', max_size=4), min_size=2, max_size=2)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None)
@given(header=awkward_cells, theirs=awkward_cells)
def test_a_line_gets_its_new_score_whatever_the_lists_own_cells_hold(tmp_path, header, theirs):
    asked = Icp.model_validate(tomllib.loads(icp().replace('"=B"', '"B, \\"low\\""')))

    def written(score):
        entry = Entry(ACME, Status.DONE, Segment.FIT)
        tier = asked.tier(score, Segment.FIT)
        result = Result(Row(ACME, None, theirs), entry, None, score, tier=tier)
        line = [*theirs, *(column.cell(result) for column in asked.columns())]
        path = tmp_path / f"{score}.csv"
        writers.writer_for(path)(path, writers.Sheet(header, asked.columns(), [line]))
        return path

    for old, new in ((5, 90), (90, 5)):
        lines = OutputLines(written(old), asked).rescored({ACME: new})
        assert b"".join(lines) == written(new).read_bytes()


@pytest.mark.parametrize("name", ["score", "score_", "tier", "tier_"])
def test_a_new_weight_leaves_alone_a_question_that_is_named_like_our_columns(rig, name):
    for weight in (2, 9):
        asked = icp(weight=weight).replace('id = "teams"', f'id = "{name}"')
        rig.web.sites[ACME] = employer()
        rig.enqueue(text=f"Website,Funded\n{ACME},2020-01-01", icp=asked)
        rig.drain()
        check_the_output(rig, rig.run)
