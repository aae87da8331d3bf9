"""Samples, versions and later lists: what is paid for once, and what is made afresh."""

from datetime import timedelta
from pathlib import Path

import pytest

from leadfleet.app.runtime.work import Work
from leadfleet.config.icp_file import example_text
from leadfleet.ledger.jobs import audit
from leadfleet.ledger.runs import run_state
from leadfleet.ledger.runs.deletion import delete_run
from leadfleet.producer.requeue import queue_again
from leadfleet.records.codes import Segment
from leadfleet.records.sample import sample_of
from leadfleet.results.audit_trail import audit_lines
from leadfleet.results.estimate import estimate
from leadfleet.sandbox.loopback_server import redirect
from leadfleet.sandbox.messages import error
from leadfleet.sandbox.templates import page, sales_only
from leadfleet.sandbox.web import MadeUpSite
from tests.rig import ACME, AGENCY, PITCH, acme, agency, decide, note
from tests.shell import read_csv

SONNET = "claude-sonnet-5-6"
VAGUE = note(b2b_saas=("unknown", ""))


def judged(rig):
    return [call.domain for call in rig.api.calls]


def exported(command, *options):
    command("export", "--out", "out.csv", *options)
    return read_csv(Path("out.csv"))


THOUSAND_FIRMS = [f"firm{n:04}.example" for n in range(1000)]


def test_a_sample_is_spread_over_the_list():
    assert len({domain[5] for domain in sample_of(THOUSAND_FIRMS, 100)}) == 10


def test_a_sample_does_not_depend_on_the_lists_order():
    assert sample_of(THOUSAND_FIRMS, 100) == sample_of(reversed(THOUSAND_FIRMS), 100)


def test_a_larger_sample_starts_with_the_smaller_one():
    assert sample_of(THOUSAND_FIRMS, 200)[:100] == sample_of(THOUSAND_FIRMS, 100)


def test_the_same_sample_is_reused_by_later_versions_then_by_the_whole_list(rig, command):
    domains = rig.firms(12)
    rig.enqueue(*domains, icp=example_text(), order={"sample": 4})
    rig.drain()
    first = judged(rig)
    rig.enqueue(*domains, icp=example_text() + AGENCY, order={"sample": 4})
    rig.drain()

    assert judged(rig) == first * 2
    assert [r["lf_reason"] for r in exported(command)].count("not_sampled") == 8
    assert rig.enqueue(*domains).notes_kept == 4
    assert (rig.drain().done, sorted(judged(rig)[4:])) == (12, sorted(domains))


def test_a_sample_after_the_full_run_hides_no_result(rig, command):
    rig.enqueue(*(domains := rig.firms(5)))
    rig.drain()
    rig.enqueue(*domains, order={"sample": 2})

    assert {row["lf_segment"] for row in exported(command)} == {"fit"}
    assert Work(rig.app, rig.run).write_output().path.name == "leads.qualified.csv"


@pytest.mark.parametrize(
    "changed",
    [
        example_text().replace('"self_serve"', '"self_serve"\nkind = "nice"'),
        example_text() + AGENCY,
    ],
)
def test_after_a_change_to_the_icp_the_estimate_is_still_of_asking_every_question(rig, changed):
    domains = rig.firms(12)
    for icp in (example_text(), changed):
        rig.enqueue(*domains, icp=icp, order={"sample": 6})
        sampled = rig.drain()
    guess = estimate(rig.run, rig.run.options().sample, 200)
    rig.enqueue(*domains)

    assert len(rig.run.version_ids()) == 2
    assert guess.cost.low < rig.drain().spent - sampled.spent < guess.cost.high < guess.cost.low * 2


def test_a_samples_estimate_tells_what_the_rest_of_the_list_will_take(rig, command):
    domains = rig.firms(60)
    rig.web.sites |= {domain: sales_only("Big", PITCH) for domain in domains[::3]}
    rig.enqueue(*domains, order={"sample": 20})
    sampled = rig.drain(4)
    guess = estimate(rig.run, rig.run.options().sample, 200)

    assert [rate.verdicts.total() for rate in guess.pass_rates.rates] == [20] * 3
    assert guess.pass_rates.rates[1].verdicts["met"] == sampled.segments["fit"]
    assert "should be enough" in command("status")
    run_state.resume(rig.run, sampled.spent + 10)
    assert "is not enough; --budget 1" in command("status")

    run_state.resume(rig.run, 10**7)
    rig.enqueue(*domains)
    whole = rig.drain(4)
    assert guess.cost.low < whole.spent - sampled.spent < guess.cost.high < guess.cost.low * 2
    assert guess.fits.low < whole.segments["fit"] == 40 < guess.fits.high


def test_a_new_version_fetches_only_what_it_newly_needs_or_has_expired(rig):
    rig.web.sites |= {
        ACME: acme(),
        "lapsed.example": acme(),
        "parked.example": MadeUpSite({"/": page("x", "Buy this domain")}),
        "old.example": MadeUpSite({"*": redirect("https://new.example/")}),
        "new.example": acme(),
    }
    domains = (ACME, "lapsed.example", "parked.example", "old.example")
    saas = '[[criteria]]\nid = "a"\nquestion = "Is it SaaS?"\n'
    rig.enqueue(*domains, icp=saas)
    rig.drain()
    queue_again(rig.run, {"old.example": "new.example"})
    rig.drain()
    rig.expire_pages("lapsed.example")
    rig.web.visits.clear()

    rig.enqueue(
        *domains, icp=saas + '[[criteria]]\nid = "b"\nquestion = "Prices?"\nlook_at = ["log in"]'
    )
    assert rig.drain().segments == {"fit": 3, "not_fit": 0, "unknown": 1}
    assert sorted(visit.host + visit.target for visit in rig.web.visits) == [
        "acme.example/login",
        "lapsed.example/",
        "lapsed.example/login",
        "lapsed.example/pricing",
        "lapsed.example/signup",
        "new.example/login",
    ]
    assert [item.id for item in rig.entry("parked.example").note.evidence] == ["a", "b"]


def test_an_earlier_version_is_exported_with_its_own_list_and_columns(rig, command):
    rig.web.sites |= {ACME: agency(), "gone.example": acme()}
    rig.enqueue(ACME, "gone.example", icp=example_text())
    rig.drain()
    first = exported(command)
    rig.enqueue(ACME, icp=example_text() + AGENCY)
    rig.drain()

    assert [(row["lf_segment"], row["lf_agency"]) for row in exported(command)] == [
        ("not_fit", "met")
    ]
    assert exported(command, "--version", 1) == first
    assert "its last is 2" in command("export", "--out", "x.csv", "--version", 3, code=2)


def test_a_later_list_reuses_notes_with_their_evidence_even_once_their_run_is_deleted(rig):
    first, last_week = rig.judge().note, rig.run
    rig.web.sites["new.example"] = acme()

    assert rig.enqueue(ACME, "new.example", name="week2").notes_reused == 1
    delete_run(last_week)
    assert (rig.drain().segments["fit"], judged(rig)) == (2, [ACME, "new.example"])
    assert (rig.entry().note, rig.entry().cost) == (first, 0)
    *paid, reused = audit_lines(audit.journal(rig.run, ACME))
    assert "from the run leads" in reused.text
    assert any(PITCH in line.body for line in paid)


def test_a_reused_note_can_be_requeued_into_a_round_of_its_own(rig):
    rig.judge(None, VAGUE, VAGUE)
    queue_again(rig.run, {ACME: ""})
    rig.drain()
    rig.enqueue(ACME, name="week2")
    queue_again(rig.run, {ACME: ""})

    assert rig.drain().segments["fit"] == 1
    assert rig.work_done == (4, 3)


@pytest.mark.parametrize(
    "other",
    [
        {"icp": example_text() + AGENCY},
        {"model": SONNET},
        {"max_pages": 2},
        {"order": {"fresh": True}},
    ],
)
def test_nothing_is_reused_from_another_icp_model_or_bounds_or_with_fresh(rig, other):
    rig.judge()

    assert rig.enqueue(ACME, name="week2", **other).notes_reused == 0
    assert rig.entry().status == "queued"


@pytest.mark.parametrize("name", ["leads", "week2"])
def test_under_any_name_a_new_export_has_its_old_evidence_read_again(rig, name):
    old, young, new = rig.firms(3)
    rig.enqueue(old, young)
    rig.drain()
    rig.age(old, 31)
    rig.age(young, 29)
    rig.web.visits.clear()

    assert rig.enqueue(old, young, new, name=name).too_old == 1
    rig.drain()
    assert judged(rig)[2:] == [new]
    assert {visit.host for visit in rig.web.visits} == {old, new}


def test_the_same_list_again_pays_nothing_however_old_unless_max_age_is_given(rig):
    rig.judge()
    rig.age(ACME, 90)
    rig.enqueue(ACME)
    assert rig.entry().status == "done"
    rig.enqueue(ACME, order={"max_age": timedelta(days=100)})
    assert rig.entry().status == "done"
    rig.enqueue(ACME, order={"max_age": timedelta(days=60)})
    assert rig.entry().status == "queued"


def test_a_fresh_run_starts_over_only_once_it_has_finished(rig):
    one, two = rig.firms(2)
    rig.enqueue(one, two)
    rig.drain()
    rig.enqueue(one, two, order={"fresh": True})
    rig.runner().handle(rig.job(one))
    rig.enqueue(one, two, order={"fresh": True})
    rig.drain()
    assert judged(rig) == [one, two, one, two]

    assert rig.enqueue(one, two, order={"fresh": True}).too_old == 2


UNREVIEWED = ["unknown", "unknown", "false", "", "true"]
OVERRIDDEN = ["not_fit", "unknown", "true", "'=A rival", "false"]


def standing(command):
    """Return the only exported row's cells about its verdict and its override."""
    (row,) = exported(command)
    names = ("segment", "machine_segment", "overridden", "override_comment", "needs_review")
    return [row[f"lf_{name}"] for name in names]


@pytest.fixture
def overridden(rig, command):
    """Override a verdict that needs review."""
    invented = note(b2b_saas=("met", "Words that are nowhere."))
    rig.judge(None, invented, invented, icp=example_text())
    assert standing(command) == UNREVIEWED
    command("override", f"https://{ACME}/", "not_fit", "--comment", "=A rival")


def test_an_override_wins_beside_the_machines_verdict(overridden, command):
    assert standing(command) == OVERRIDDEN
    assert command("status", "--json")["needs_review"] == 0


def test_an_override_outlasts_versions_until_it_is_taken_back(overridden, rig, command):
    rig.enqueue(ACME, icp=example_text() + AGENCY)
    rig.drain()

    assert standing(command) == OVERRIDDEN
    assert "With your 1 override: 0 fit, 1 not_fit" in command("status")
    assert command("show", ACME, "--json")["override"]["comment"] == "=A rival"
    command("override", ACME, "none")
    assert standing(command) == UNREVIEWED


def test_an_override_must_name_a_segment(rig, command):
    rig.judge()

    assert "is not a segment" in command("override", ACME, "good", code=2)


def test_a_second_opinion_takes_the_doubtful_ones_once_from_stored_pages_at_its_own_price(
    rig, command
):
    doubtful, still, decided, clear = rig.firms(4)
    rig.web.sites["parked.example"] = MadeUpSite({"/": page("x", "Buy this domain")})
    for domain, turns in ((doubtful, 1), (still, 2), (decided, 1)):
        rig.api.script(domain, *[VAGUE] * turns)
    rig.enqueue(doubtful, still, decided, clear, "parked.example")
    before, fetched = rig.drain(), len(rig.web.visits)
    decide(rig.run, decided, Segment.FIT)

    assert "Requeued 2" in command("requeue", "--segment", "unknown", "--model", SONNET)
    after = rig.drain()
    assert [(c.domain, c.request["model"]) for c in rig.api.calls[4:]] == [
        (doubtful, SONNET),
        (still, SONNET),
    ]
    assert (rig.entry(doubtful).segment, len(rig.web.visits)) == ("fit", fetched)
    assert after.spent - before.spent > 5 * before.spent
    assert "0 domains to requeue" in command("requeue", "--segment", "unknown", "--model", SONNET)
    assert "No price is known" in command(
        "requeue", "--segment", "unknown", "--model", "typo", code=2
    )


@pytest.mark.parametrize("status", [400, 404])
def test_the_first_opinion_stands_until_a_second_one_succeeds(rig, command, status):
    first = rig.judge(None, VAGUE, error(status)).note
    command("requeue", "--segment", "unknown", "--model", SONNET)

    assert (rig.drain().segments["unknown"], rig.entry().note) == (1, first)
    assert [line.label for line in audit_lines(audit.journal(rig.run, ACME))][-1] == "failed"
    command("requeue", "--segment", "unknown", "--model", SONNET)
    assert rig.drain().segments["fit"] == 1
    assert rig.api.calls[-1].request["model"] == SONNET


def test_cancelling_a_fresh_run_brings_the_earlier_notes_back(rig, command):
    rig.judge()
    before = exported(command)
    rig.enqueue(ACME, order={"fresh": True})
    assert exported(command)[0]["lf_status"] == "queued"
    command("cancel", "leads")

    assert exported(command) == before


@pytest.fixture
def fresh_second_version(rig):
    rig.judge(icp=example_text())
    rig.enqueue(ACME, icp=example_text() + AGENCY, order={"fresh": True})
    rig.drain()


def test_fresh_reads_the_sites_again(fresh_second_version, rig):
    assert rig.paths.count("/") == 2


def test_fresh_holds_for_its_own_version_alone(fresh_second_version, rig):
    change = rig.enqueue(ACME, "new.example", icp=example_text())

    assert (change.notes_kept, change.too_old, rig.entry().status) == (1, 0, "done")


def test_a_queued_domain_that_another_run_has_judged_meanwhile_is_not_paid_for(rig):
    rig.enqueue(ACME, name="paused")
    rig.judge()

    assert rig.enqueue(ACME, name="paused").notes_reused == 1
    assert (rig.drain().segments["fit"], rig.run.status().queued, len(rig.api.calls)) == (1, 0, 1)


def test_an_override_outside_the_sample_wins_until_it_is_taken_back(rig, command):
    rig.enqueue(*(domains := rig.firms(2)), order={"sample": 1})
    (outside,) = set(domains) - rig.run.domains()

    def row():
        (found,) = (row for row in exported(command) if row["lf_domain"] == outside)
        return found["lf_status"], found["lf_segment"], found["lf_reason"]

    command("override", outside, "fit")
    assert row() == ("skipped", "fit", "not_sampled")
    assert "not in the sample" in command("show", outside, code=2)
    command("override", outside, "none")
    assert row() == ("skipped", "", "not_sampled")
