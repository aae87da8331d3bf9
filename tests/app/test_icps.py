"""Several ICPs and folders in one ledger: what they share, and what they never do."""

from decimal import Decimal
from pathlib import Path

import pytest

from leadfleet.app.icps import refining
from leadfleet.app.runs import run_control
from leadfleet.config.icp_file import example_text
from leadfleet.config.submission import Submission
from leadfleet.ledger.runs.catalog import find_run
from leadfleet.producer.enqueue import enqueue as enqueue_plan
from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.messages import call, error
from leadfleet.sandbox.web import MadeUpSite
from tests.rig import ACME, AGENCY, HIRING, PITCH, SDR, acme, decide, employer, note
from tests.shell import read_csv

SONNET = "claude-sonnet-5-6"
BLOCKED = MadeUpSite({"*": Reply(status=403)})
TWO_QUESTIONS = """
[[criteria]]
id = "industry"
question = "{}"

[[criteria]]
id = "region"
question = "{}"
"""
SOFTWARE = TWO_QUESTIONS.format("Does it sell software?", "Does it sell to small businesses?")
BAKERIES = TWO_QUESTIONS.format("Is it a bakery?", "Is it in Wales?")


def both_met():
    claims = [{"id": name, "verdict": "met", "quote": PITCH} for name in ("industry", "region")]
    return call("write_note", criteria=claims, company="Acme", summary="S.", next_action="N.")


def exported(command, run, *names):
    command("export", run, "--out", f"{run}.out.csv")
    (row,) = read_csv(Path(f"{run}.out.csv"))
    return [row[f"lf_{name}"] for name in names]


def enqueue(command, folder, icp, *options, name="leads"):
    """Give `enqueue` for a list and an ICP in that folder."""
    Path(folder).mkdir(exist_ok=True)
    Path(folder, f"{name}.csv").write_text(f"Website\n{ACME}")
    Path(folder, "icp.toml").write_text(icp)
    return command("enqueue", f"{folder}/{name}.csv", "--icp", f"{folder}/icp.toml", *options)


def test_two_icps_with_the_same_name_and_ids_keep_their_own_decisions(rig, command):
    enqueue(command, "a", SOFTWARE, name="software")
    command("override", ACME, "fit", "--comment", "Private", "--run", "software")
    enqueue(command, "b", BAKERIES, name="bakeries")
    assert exported(command, "bakeries", "segment", "override_comment") == ["", ""]

    command("override", ACME, "not_fit", "--run", "bakeries")

    assert exported(command, "software", "segment", "override_comment") == ["fit", "Private"]


@pytest.mark.parametrize("name", ["leads", "bakeries"])
def test_a_blocked_site_gets_no_answer_from_a_question_of_the_same_id(rig, command, name):
    rig.judge(None, both_met(), icp=SOFTWARE)
    rig.age(None, 8)

    entry = rig.judge(BLOCKED, icp=BAKERIES, name=name)

    assert (entry.status, entry.reason, entry.note) == ("failed", "blocked", None)


@pytest.mark.parametrize("decided_first", [True, False])
def test_a_decision_holds_in_a_run_whenever_that_was_created(rig, command, decided_first):
    enqueue(command, "a", example_text(), name="first")
    steps = [
        lambda: command("override", ACME, "fit", "--run", "first"),
        lambda: enqueue(command, "b", example_text(), name="second"),
    ]
    for step in steps if decided_first else steps[::-1]:
        step()
    enqueue(command, "b", example_text() + AGENCY + HIRING, name="second")

    assert exported(command, "second", "segment") == ["fit"]


def test_a_decision_that_was_taken_back_is_not_reused(rig, command):
    enqueue(command, "a", example_text())
    command("override", ACME, "fit")
    assert "1 override" in enqueue(command, "a", example_text(), name="week2")
    command("override", ACME, "none", "--run", "week2")

    assert "override" not in enqueue(command, "a", example_text(), name="week3")
    assert exported(command, "leads", "segment") == [""]


def test_a_new_run_does_not_take_another_runs_second_opinion(rig, command):
    rig.judge(None, note(b2b_saas=("unknown", "")))
    command("requeue", "--segment", "unknown", "--model", SONNET)
    assert rig.drain().segments["fit"] == 1

    rig.enqueue(ACME, name="week2")

    assert (rig.entry().segment, len(rig.api.calls)) == ("unknown", 2)


@pytest.mark.parametrize("change", ["a new criterion", "a refresh after another run's"])
def test_a_run_keeps_its_own_second_opinion(rig, command, change):
    rig.judge(None, note(b2b_saas=("unknown", "")), icp=example_text())
    command("requeue", "--segment", "unknown", "--model", SONNET)
    rig.drain()
    if change == "a new criterion":
        rig.enqueue(ACME, icp=example_text() + AGENCY)
    else:
        rig.age(None, 31)
        rig.judge(name="week2")
        rig.run = find_run(rig.store, "leads")
        rig.refresh()

    assert rig.drain().segments["fit"] == 1


def fit_by_a_second_opinion(rig, command, *others):
    rig.web.sites[ACME] = acme()
    rig.api.script(ACME, note(b2b_saas=("unknown", "")))
    rig.enqueue(ACME, *others, icp=example_text())
    rig.drain()
    command("requeue", "--segment", "unknown", "--model", SONNET)
    rig.drain()


def test_a_second_opinion_outlasts_a_version_that_reworded_its_question(rig, command):
    fit_by_a_second_opinion(rig, command)
    rig.enqueue(ACME, icp=example_text().replace('question = "', 'question = "Really: ', 1))
    rig.drain()

    rig.enqueue(ACME, icp=example_text() + AGENCY)

    assert rig.entry().has_an_opinion_of(SONNET)


def test_a_second_opinion_outlasts_samples_that_left_its_company_out(rig, command):
    others = rig.firms(8)
    fit_by_a_second_opinion(rig, command, *others)
    for icp in (example_text() + AGENCY, example_text() + HIRING):
        rig.enqueue(ACME, *others, icp=icp, order={"sample": 1})
        assert not rig.entry().exists

    rig.enqueue(ACME, *others, icp=example_text() + HIRING)

    assert rig.entry().has_an_opinion_of(SONNET)


def test_another_runs_second_opinion_is_no_previous_segment(rig, command):
    fit_by_a_second_opinion(rig, command)

    rig.enqueue(ACME, name="week2")

    assert exported(command, "week2", "segment", "previous_segment") == ["unknown", ""]


def test_a_backtest_of_a_trial_icp_is_no_previous_segment(rig, command):
    rig.judge(employer(), icp=example_text())
    Path("trial.toml").write_text(example_text() + HIRING)
    Path("won.csv").write_text(f"Website,Stage\n{ACME},won")
    asked = Submission(leads=rig.folder / "won.csv", icp=rig.folder / "trial.toml")
    trial = refining.read_accounts(rig.app, asked, None, "Stage", (), ())
    enqueue_plan(trial.to_judge)
    rig.run = trial.run
    rig.drain()
    assert rig.entry().segment != "fit"

    rig.enqueue(ACME, name="week2", icp=example_text())

    assert exported(command, "week2", "segment", "previous_segment") == ["fit", ""]


def test_a_file_overwritten_with_another_product_starts_with_no_decisions(rig, command):
    enqueue(command, "a", f'name = "Software"\n{SOFTWARE}')
    command("override", ACME, "fit", "--comment", "Private")

    enqueue(command, "a", f'name = "Ovens"\n{BAKERIES}')

    assert exported(command, "leads", "segment", "override_comment") == ["", ""]


def test_a_file_that_gets_its_product_back_gets_its_decisions_back(rig, command):
    enqueue(command, "a", f'name = "Software"\n{SOFTWARE}')
    command("override", ACME, "fit")
    enqueue(command, "a", f'name = "Ovens"\n{BAKERIES}')
    command("override", ACME, "not_fit")

    enqueue(command, "a", f'name = "Software"\n{SOFTWARE}{AGENCY}')

    assert exported(command, "leads", "segment") == ["fit"]


def test_a_product_keeps_its_decisions_when_it_comes_to_share_a_question(rig, command):
    enqueue(command, "a", f'name = "Software"\n{SOFTWARE}')
    command("override", ACME, "fit")
    enqueue(command, "a", f'name = "Ovens"\n{BAKERIES}{AGENCY}')
    command("override", ACME, "not_fit")

    enqueue(command, "a", f'name = "Software"\n{SOFTWARE}{AGENCY}')

    assert exported(command, "leads", "segment") == ["fit"]


def test_edits_to_another_products_export_are_refused(rig, command):
    rig.judge(None, both_met(), icp=f'name = "Software"\n{SOFTWARE}')
    command("export", "--out", "edited.csv")
    Path("edited.csv").write_text(Path("edited.csv").read_text().replace(",fit,", ",not_fit,", 1))
    rig.enqueue(ACME, icp=f'name = "Ovens"\n{BAKERIES}')

    said = command("override", "--from", "edited.csv", "--apply", "--yes", code=2)

    assert ("'Software'" in said, rig.entry().override) == (True, None)


def test_a_question_added_after_a_second_opinion_can_get_one_too(rig, command):
    fit_by_a_second_opinion(rig, command)
    rig.enqueue(ACME, icp=example_text() + AGENCY)
    rig.drain()

    assert "Requeued 1 domain" in command("requeue", "--segment", "fit", "--model", SONNET)


def test_running_a_list_again_does_not_change_which_icp_a_new_list_gets(rig, command):
    enqueue(command, "a", f'name = "Old"\n{SOFTWARE}', name="one")
    command("override", ACME, "fit")
    for name in ("two", "one", "two", "three"):
        enqueue(command, "a", f'name = "New"\n{SOFTWARE}', name=name)

    assert exported(command, "three", "segment") == ["fit"]


def test_taking_overrides_never_replaces_the_icps_own(rig, command):
    enqueue(command, "a", SOFTWARE, name="software")
    command("override", ACME, "fit", "--run", "software")
    enqueue(command, "b", BAKERIES, name="bakeries")
    command("override", ACME, "not_fit", "--run", "bakeries")

    enqueue(command, "a", SOFTWARE, "--take-overrides", name="next")

    assert exported(command, "next", "segment") == ["fit"]


def flips(rig, name):
    found = refining.diff(rig.app, name, None, None)
    return [(flip.domain, flip.before, flip.after) for flip in found.flips]


def test_a_runs_diff_stays_when_the_run_before_it_is_refreshed(rig):
    icp = example_text() + HIRING
    rig.judge(employer(SDR), icp=icp, name="week1")
    rig.age(None, 40)
    rig.judge(employer(), icp=icp, name="week2")
    before = flips(rig, "week2")

    rig.web.sites[ACME] = employer(SDR)
    rig.run = find_run(rig.store, "week1")
    rig.refresh(max_age=0)
    rig.drain()

    assert flips(rig, "week2") == before == [(ACME, "fit", "not_fit")]


def test_an_earlier_runs_second_opinion_is_no_flip(rig, command):
    fit_by_a_second_opinion(rig, command)

    rig.enqueue(ACME, name="week2")

    assert flips(rig, "week2") == []


def test_a_diff_skips_a_run_that_is_only_a_sample(rig):
    domains = rig.firms(3)
    for name, sample in (("week1", None), ("trial", 1), ("week2", None)):
        rig.enqueue(*domains, name=name, order={"sample": sample})
        rig.drain()

    assert refining.diff(rig.app, "week2", None, None).against == "week1"


def test_a_diff_skips_a_sample_that_was_tried_on_the_way(rig):
    domains = rig.firms(4)
    for extra, sample in (("", None), (AGENCY, 1), (HIRING, None)):
        rig.enqueue(*domains, icp=example_text() + extra, order={"sample": sample})
        rig.drain()

    found = refining.diff(rig.app, "leads", None, None)

    assert (found.old.number, found.compared) == (1, 4)


def test_a_command_in_a_subfolder_takes_the_run_of_the_folder_above(rig, command, monkeypatch):
    enqueue(command, "a", SOFTWARE, name="software")
    enqueue(command, "b", BAKERIES, name="bakeries")
    Path("a/notes").mkdir()
    monkeypatch.chdir("a/notes")

    assert "in software" in command("override", ACME, "fit")


def test_a_failed_second_opinion_shows_in_the_export(rig, command):
    rig.judge(None, note(), error(400))
    command("requeue", "--segment", "fit", "--model", SONNET)
    rig.drain()

    assert exported(command, "leads", "segment", "reason") == ["fit", "model_error"]


def test_a_batch_that_is_collected_late_does_not_replace_later_evidence(rig):
    icp = example_text() + HIRING
    rig.web.sites[ACME] = employer()
    rig.enqueue(ACME, name="slow", icp=icp, order={"batch": True})
    slow = rig.run
    assert rig.runner().handle(rig.job()) == "waiting for a batch"
    assert rig.judge(employer(SDR), name="quick", order={"fresh": True}).segment == "fit"

    rig.run = slow
    assert rig.drain().segments["fit"] == 1
    rig.enqueue(ACME, name="later")

    assert (rig.entry().segment, len(rig.api.calls)) == ("fit", 2)


def test_a_second_products_icp_is_a_run_of_its_own_that_fetches_nothing(rig, command):
    rig.judge(None, both_met(), icp=f'name = "Software"\n{SOFTWARE}')
    Path("ovens.toml").write_text(f'name = "Ovens"\n{BAKERIES}')
    first, fetched = rig.run, len(rig.web.visits)

    assert "New run: leads-2" in command("enqueue", "leads.csv", "--icp", "ovens.toml")
    rig.run = find_run(rig.store, "leads-2")
    rig.drain()

    assert (len(first.version_ids()), len(rig.web.visits)) == (1, fetched)
    assert first.options().out != rig.run.options().out


@pytest.mark.parametrize(("options", "run"), [([], "leads"), (["--icp", "ovens.toml"], "leads-2")])
def test_each_products_command_goes_on_with_its_own_run(rig, command, options, run):
    rig.enqueue(ACME, icp=SOFTWARE)
    Path("ovens.toml").write_text(BAKERIES)
    command("enqueue", "leads.csv", "--icp", "ovens.toml")

    assert f"Resuming run: {run}\n" in command("enqueue", "leads.csv", *options)


def test_a_named_run_refuses_another_products_icp(rig, command):
    rig.enqueue(ACME, icp=SOFTWARE)
    Path("ovens.toml").write_text(BAKERIES)

    said = command("enqueue", "leads.csv", "--icp", "ovens.toml", "--name", "leads", code=2)

    assert ("--name" in said, len(rig.run.version_ids())) == (True, 1)


@pytest.mark.parametrize(("folder", "domain"), [("north", "n.example"), ("south", "s.example")])
def test_a_command_with_no_run_takes_the_current_folders_and_says_so(
    rig, command, monkeypatch, folder, domain
):
    for name in ("north", "south"):
        (rig.folder / name).mkdir()
        monkeypatch.chdir(rig.folder / name)
        Path("leads.csv").write_text(f"Website\n{name[0]}.example")
        command("enqueue", "leads.csv")
    monkeypatch.chdir(rig.folder / folder)

    said = command("export", "--out", "out.csv")

    run = {"north": "leads", "south": "leads-2"}[folder]
    assert [row["lf_domain"] for row in read_csv(Path("out.csv"))] == [domain]
    assert f"Using the run {run}, on the list leads.csv" in said


def test_a_decision_with_no_run_is_made_under_the_current_folders_icp(rig, command, monkeypatch):
    enqueue(command, "a", SOFTWARE, name="software")
    enqueue(command, "b", BAKERIES, name="bakeries")
    monkeypatch.chdir("a")

    assert "in software" in command("override", ACME, "fit")


def test_a_sample_under_a_changed_icp_leaves_the_next_refresh_whole(rig):
    domains = rig.firms(4)
    rig.enqueue(*domains, icp=example_text())
    rig.drain()
    rig.enqueue(*domains, icp=example_text() + AGENCY, order={"sample": 1})
    rig.drain()
    calls = len(rig.api.calls)

    assert rig.refresh(max_age=0) == 4
    assert (rig.drain().done, len(rig.api.calls)) == (4, calls)


def test_the_sampled_icp_is_still_the_runs_after_that_refresh(rig):
    domains, path = rig.firms(2), Path("icp.toml")
    rig.enqueue(*domains, icp=example_text())
    rig.drain()
    rig.enqueue(*domains, icp=example_text() + AGENCY, order={"sample": 1})
    rig.drain()
    rig.refresh()
    path.unlink()

    rig.enqueue(*domains)

    assert rig.run.version().icp.criteria[-1].id == "agency"


def test_a_new_must_have_that_is_met_leaves_the_models_next_action(rig):
    rig.judge(employer(SDR), note(), icp=example_text())

    entry = rig.judge(employer(SDR), icp=example_text() + HIRING)

    assert (entry.segment, entry.next_action) == ("fit", "N.")


@pytest.mark.parametrize("claim", [("not_met", "Words from nowhere."), ("unknown", "")])
def test_an_unknown_company_is_never_advised_to_be_skipped(rig, claim):
    said = note(b2b_saas=claim)
    said.calls[0][1]["next_action"] = "Skip it."

    entry = rig.judge(acme(), said, said)

    assert (entry.segment, entry.next_action) == ("unknown", "Look at the site yourself.")


def test_resume_refuses_a_budget_below_what_is_committed(rig, command):
    rig.judge()
    budget = rig.run.budget()

    assert "--budget" in command("resume", "--budget", "0.000001", code=2)
    assert rig.run.budget() == budget


def test_resume_counts_what_a_sent_batch_may_cost(rig, command):
    rig.web.sites[ACME] = acme()
    rig.enqueue(ACME, order={"batch": True})
    rig.runner().handle(rig.job())
    rig.runner().tend_batches(rig.run.id)
    run_control.pause(rig.app, "leads")

    command("resume", "--budget", "0", code=2)
    assert rig.run.status().state == "paused"


def test_a_run_given_less_than_it_has_spent_keeps_that_much(rig):
    rig.judge()
    rig.enqueue(ACME, order={"budget": Decimal(0)})

    assert rig.run.budget() == rig.run.status().spent > 0


def test_a_backtest_of_another_product_does_not_count_this_ones_decisions(rig, command):
    rig.judge(icp=example_text())
    decide(rig.run, ACME, "not_fit")
    Path("ovens.toml").write_text('[[criteria]]\nid = "size"\ncolumn = "Size"\nmin = 5')
    Path("won.csv").write_text("Website,Stage,Size\ncrumb.example,won,9")

    told = command("backtest", "won.csv", "--label", "Stage", "--icp", "ovens.toml", "--json")

    assert told["accounts"] == 1
