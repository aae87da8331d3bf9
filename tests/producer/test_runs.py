"""Giving the same command again, and requeueing."""

from decimal import Decimal

import pytest

from leadfleet.config.icp_file import example_text
from leadfleet.config.submission import Submission
from leadfleet.errors import BadInput
from leadfleet.ledger.jobs import audit
from leadfleet.ledger.runs import intake
from leadfleet.producer.enqueue import EnqueueCounts, enqueue
from leadfleet.producer.plan import plan
from leadfleet.producer.requeue import requeue, select
from leadfleet.records.codes import Reason
from leadfleet.records.journal import Attempt
from leadfleet.sandbox.templates import page
from leadfleet.sandbox.web import MadeUpSite
from tests.rig import ACME, acme


def test_a_changed_list_pays_only_for_domains_never_judged(rig):
    rig.web.sites |= {f"{name}.example": acme() for name in "abc"}
    rig.enqueue("a.example", "b.example")
    rig.drain()

    assert rig.enqueue("b.example", "c.example") == EnqueueCounts(
        kept=1, new=1, gone=1, notes_kept=1
    )
    assert (rig.drain().total, len(rig.api.calls)) == (2, 3)
    rig.enqueue("a.example", "b.example", "c.example")
    assert (rig.drain().segments["fit"], len(rig.api.calls)) == (3, 3)


def test_a_changed_icp_is_a_new_version_judged_from_the_stored_pages(rig):
    first = rig.judge(icp=example_text()).note.icp_version
    rig.enqueue(ACME, icp=example_text().replace("publish its prices", "show prices"))
    assert rig.entry().status == "queued"
    rig.drain()

    assert rig.entry().note.icp_version != first
    assert rig.work_done == (4, 2)


def test_comments_a_new_name_and_more_patience_make_no_new_version(rig):
    rig.judge(icp=example_text())
    edited = "# Mine\n" + example_text().replace("Self-serve B2B SaaS", "Renamed")
    rig.enqueue(ACME, icp=edited, request_timeout_s=30)

    assert rig.entry().status == "done"
    assert rig.run.version().timing.request_timeout_s == 30


def test_an_option_left_out_keeps_its_stored_value(rig, tmp_path):
    text = "Website,Domain\na.example,b.example"
    order = {"columns": ["Domain"], "budget": Decimal(3), "out": tmp_path / "mine.xlsx"}
    rig.enqueue(text=text, order=order, model="claude-sonnet-5-6", max_pages=2)
    before = rig.run.version(), rig.run.options(), rig.run.budget()
    rig.overrides.clear()
    rig.enqueue(text=text, icp=example_text().replace("prices", "fees"))

    assert (rig.run.version(), rig.run.options(), rig.run.budget()) == before


def test_workers_take_the_model_and_bounds_from_the_run(rig):
    rig.web.sites[ACME] = acme()
    rig.enqueue(ACME, max_pages=1)
    rig.overrides |= {"max_pages": 5, "model": "claude-opus-5-6"}
    rig.drain()

    assert rig.paths == ["/robots.txt", "/"]
    assert rig.api.calls[0].request["model"] == "claude-haiku-5-5"


def test_a_file_of_the_same_name_in_another_folder_gets_a_run_of_its_own(rig, tmp_path):
    rig.enqueue(ACME)
    (tmp_path / "other").mkdir()
    (other := tmp_path / "other" / "leads.csv").write_text("b.example")

    for _ in range(2):
        enqueue(planned := plan(rig.store, rig.settings, Submission(other)))
        assert planned.run.name == "leads-2"
    assert rig.run.domains() == {ACME}
    with pytest.raises(BadInput, match="`name`"):
        plan(rig.store, rig.settings, Submission(other, name="leads"))


def test_a_list_that_was_half_enqueued_is_not_finished_and_can_be_completed(rig, monkeypatch):
    domains = [f"firm{n}.example" for n in range(2500)]
    admit = intake.admit

    def die_in_the_second_batch(run, digest, position, *rest):
        if position:
            raise KeyboardInterrupt
        admit(run, digest, position, *rest)

    with monkeypatch.context() as patched:
        patched.setattr(intake, "admit", die_in_the_second_batch)
        with pytest.raises(KeyboardInterrupt):
            rig.enqueue(*domains)
    assert (rig.run.status().loading, rig.run.status().total) == (True, 1000)

    rig.enqueue(*domains)
    assert (rig.run.status().loading, rig.run.status().queued) == (False, 2500)


def test_requeue_takes_the_failed_unless_told_otherwise(rig):
    rig.web.sites |= {
        ACME: acme(),
        "parked.example": MadeUpSite({"/": page("x", "Buy this domain")}),
    }
    rig.enqueue(ACME, "parked.example", "dead.example", max_attempts=1)
    rig.drain()

    def chosen(reasons=(), domains=()):
        return [entry.domain for entry in select(rig.run, reasons, domains)]

    assert chosen() == ["dead.example"]
    assert chosen([Reason.PARKED]) == ["parked.example"]
    assert chosen(domains=[ACME]) == [ACME]
    with pytest.raises(BadInput, match="not in the run"):
        chosen(domains=["typo.example"])


def test_a_requeued_domain_takes_the_result_of_its_new_round(rig):
    assert rig.judge(MadeUpSite({"/": page("x", "Buy this domain")})).reason == "parked"
    rig.web.sites[ACME] = acme()
    requeue(rig.run, select(rig.run, [], [ACME]), rig.settings)
    status = rig.drain()

    assert (rig.entry().note.segment, status.reasons, status.done) == ("fit", {}, 1)
    assert [e.round for e in audit.journal(rig.run, ACME) if isinstance(e, Attempt)] == [1, 2]
