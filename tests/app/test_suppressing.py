"""Tests that a run follows its suppression file."""

from functools import partial

import pytest

import leadfleet
from leadfleet.app.runs import inbound, refreshing, run_control, suppressing
from leadfleet.config.submission import Submission
from leadfleet.errors import BadInput, Conflict
from leadfleet.ledger.runs.run import Run
from leadfleet.producer import sources
from leadfleet.producer.enqueue import enqueue
from leadfleet.producer.stored_plans import plan_refresh, plan_suppression
from leadfleet.records.status import State
from leadfleet.results.export import whole_list
from tests.rig import ACME
from tests.web.http import get
from tests.worker.test_moves import NEW, moved


@pytest.fixture
def customers(tmp_path):
    def write(*domains):
        path = tmp_path / "customers.csv"
        path.write_text("\n".join(("Website", *domains)))
        return path

    return write


@pytest.fixture
def judged(rig, customers):
    """Judge a list of three companies, of which the third is a customer."""
    domains = rig.firms(3)
    rig.enqueue(*domains, order={"suppress": customers(domains[2])})
    rig.drain()
    return domains


@pytest.fixture
def inbound_run(rig, customers):
    """Start a run that takes leads, on a prospect and a customer."""
    asked = Submission(["a.example", "b.example"], name="in", suppress=customers("b.example"))
    inbound.submit_once(rig.app, asked, None)
    rig.run = Run(rig.store, "in")
    return lambda domain: inbound.add_leads(rig.app, "in", [domain])


def statuses(run):
    return [row["lf_status"] for row in whole_list(run).records()]


def test_a_refresh_follows_a_changed_file(rig, judged, customers):
    customers(judged[0])

    assert rig.refresh() == 1
    rig.drain()

    assert statuses(rig.run) == ["skipped", "done", "done"]


def test_a_company_that_comes_back_is_not_paid_for_again(rig, judged, customers):
    customers(judged[0], judged[2])
    rig.refresh()
    customers(judged[2])

    assert rig.refresh() == 0
    assert statuses(rig.run) == ["done", "done", "skipped"]


@pytest.mark.parametrize("damage", [lambda path: path.unlink(), lambda path: path.write_text("")])
def test_a_file_that_cannot_be_read_leaves_the_last_copy_standing(rig, judged, customers, damage):
    damage(customers())

    (warning,) = refreshing.refresh(rig.app, "leads").warnings

    assert "customers.csv could not be read again" in warning
    assert rig.run.domains() == set(judged[:2])


def test_the_command_shows_the_warning(command, judged, customers):
    customers().unlink()

    assert "its last copy stands" in " ".join(command("refresh").split())


def test_a_sample_loses_a_new_customer_and_gains_nobody(rig, customers):
    rig.enqueue(*rig.firms(5), order={"suppress": customers("x.example"), "sample": 2})
    rig.drain()
    won, other = rig.run.domains()
    customers(won)

    rig.refresh()

    assert rig.run.domains() == {other}
    assert (rig.run.sample().size, rig.run.sample().of) == (1, 4)


@pytest.mark.parametrize("max_age", [None, 0])
def test_a_domain_that_has_moved_follows_the_file_too(rig, customers, max_age):
    rig.enqueue(*moved(rig, NEW, ACME), order={"suppress": customers("x.example")})
    rig.drain()

    listed = []
    for customer in (NEW, "x.example"):
        customers(customer)
        rig.refresh(max_age)
        rig.drain()
        listed.append(rig.run.domains())

    assert listed == [set(), {ACME}]


def test_an_added_lead_is_checked_against_the_changed_file(rig, inbound_run, customers):
    customers("a.example", "c.example")

    assert inbound_run("c.example").results()[0]["lf_reason"] == "suppressed"
    assert rig.run.domains() == {"b.example"}


def test_an_added_lead_does_not_read_an_unchanged_file(inbound_run, monkeypatch):
    inbound_run("c.example")
    monkeypatch.delattr(sources, "read_suppressed")

    assert not inbound_run("b.example").leads.domains


def test_each_added_lead_is_told_that_the_file_is_gone(inbound_run, customers):
    customers().unlink()

    for added in (inbound_run("b.example"), inbound_run("b.example")):
        assert "its last copy stands" in added.warnings[0]
        assert not added.leads.domains


def test_a_changed_file_does_not_resume_a_paused_run(rig, inbound_run, customers):
    run_control.pause(rig.app, "in")
    customers("a.example")

    inbound_run("c.example")

    assert rig.run.status().state is State.PAUSED


@pytest.mark.parametrize(
    "make_plan",
    [
        lambda run: plan_suppression(run, {"a.example"}),
        lambda run: plan_refresh(run, None, None, None, sources.without_a_crm),
    ],
)
def test_a_lead_that_is_added_while_the_list_is_revised_is_kept(
    rig, inbound_run, customers, make_plan
):
    customers("a.example")
    plan = make_plan(rig.run)
    customers("b.example")
    inbound_run("c.example")

    with pytest.raises(Conflict, match="changed meanwhile"):
        enqueue(plan)

    assert rig.run.stored_list().domains() == rig.run.domains() == {"a.example", "c.example"}


def test_a_requeue_does_not_pay_for_a_new_customer(rig, judged, customers):
    customers(judged[0], judged[2])
    chosen = run_control.RequeueSelection(domains=judged[:2])

    requeued = run_control.try_again(rig.app, "leads", chosen, None)

    assert [entry.domain for entry in requeued.entries] == [judged[1]]
    assert rig.run.domains() == {judged[1]}


def test_a_resumed_run_follows_the_changed_file(rig, inbound_run, customers):
    run_control.pause(rig.app, "in")
    customers("a.example")

    run_control.resume(rig.app, "in")

    assert rig.run.domains() == {"b.example"}


def test_resume_says_that_the_file_is_gone(rig, command, review, inbound_run, customers):
    customers().unlink()

    assert " ".join(command("resume", "in").split()).count("its last copy stands") == 1
    assert "its last copy stands" in " ".join(command("status", "in").split())
    assert b"its last copy stands" in get(review(rig.run)).data

    customers("a.example")
    command("resume", "in")
    assert "last copy" not in " ".join(command("status", "in").split())


def test_python_is_warned_that_the_file_is_gone(command, judged, customers):
    customers().unlink()

    with leadfleet.Client() as client:
        run = client.run("leads")
        for go_on in (run.resume, partial(run.requeue, domains=judged[:1])):
            with pytest.warns(UserWarning, match="its last copy stands"):
                go_on()


def test_an_upload_leaves_companies_out_after_its_file_has_gone(rig, judged, customers):
    upload = customers(judged[0])

    change = suppressing.leave_out(rig.app, "leads", upload, is_upload=True)
    upload.unlink()
    rig.drain()

    assert (change.suppressed, change.left, change.returned) == (1, 1, 1)
    assert refreshing.refresh(rig.app, "leads").warnings == []
    assert rig.run.domains() == set(judged[1:])


def test_taking_the_list_away_brings_everyone_back(rig, judged):
    suppressing.leave_out(rig.app, "leads", None)

    assert rig.run.domains() == set(judged)


def test_a_list_that_cannot_be_read_replaces_nothing(rig, judged, tmp_path):
    with pytest.raises(BadInput):
        suppressing.leave_out(rig.app, "leads", tmp_path / "missing.csv")

    assert rig.run.options().suppress.name == "customers.csv"
