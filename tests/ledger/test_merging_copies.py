"""Tests of the upgrade from format 3, in which each run held its own copies.

In the sample, week1 judged three companies and week2 copied them. A decision was then made on the
page, and a refresh of week2 flipped one. The run `differs` has another decision on the same
company, and a second opinion. The run `excluded` has a second version that a rule decides.
"""

import json
from datetime import timedelta

import pytest

from leadfleet.app.icps.deciding import Reviewer
from leadfleet.config.icp_file import as_toml
from leadfleet.ledger import formats
from leadfleet.ledger.formats import open_format
from leadfleet.ledger.runs.catalog import all_runs, find_run
from leadfleet.ledger.runs.versions import history
from leadfleet.ledger.store import Store
from leadfleet.results.export import whole_list
from tests import stored
from tests.rig import ACME, decide

EXPORTS = json.loads((stored.FOLDER / "format-3-copies.json").read_text())


@pytest.fixture
def old(rig):
    stored.load(rig.store, stored.FOLDER / "format-3-copies.jsonl")


@pytest.fixture
def upgraded(old, rig):
    open_format(rig.store)


def exports(store):
    """Return each version's export, without the columns that later releases have added."""
    old_columns = {name for rows in EXPORTS.values() for name in rows[0]}
    return {
        f"{run.name} {known.number}": [
            {name: cell for name, cell in row.items() if name in old_columns}
            for row in whole_list(known.run).records()
        ]
        for run in all_runs(store)
        for known in history(run)
    }


def entry(rig, name, domain):
    return next(find_run(rig.store, name).entries([domain], notes=True))


def test_every_export_is_as_it_was(upgraded, rig):
    assert exports(rig.store) == EXPORTS


@pytest.mark.parametrize("scripts", range(1, 34, 4))
def test_an_upgrade_that_is_cut_short_goes_on(old, rig, monkeypatch, scripts):
    scripts_left = iter(range(scripts))
    script = Store.script

    def die_after_some(store, name, *args):
        answer = script(store, name, *args)
        if name.startswith("upgrade") and next(scripts_left, None) is None:
            raise KeyboardInterrupt
        return answer

    with monkeypatch.context() as patched:
        patched.setattr(Store, "script", die_after_some)
        try:
            open_format(rig.store)
        except KeyboardInterrupt:
            assert rig.store.command("GET", "lf:format") == b"3"
    open_format(rig.store)

    assert exports(rig.store) == EXPORTS
    assert int(rig.store.command("GET", "lf:format")) == formats.FORMAT


def test_copies_point_to_one_visit(upgraded, rig):
    first, copy = (entry(rig, name, "crumb.example") for name in ("week2", "differs"))

    assert copy.inputs.visits == first.inputs.visits


def test_runs_that_agree_share_their_icp(upgraded, rig):
    decide(find_run(rig.store, "week1"), ACME, "unknown")

    assert entry(rig, "week2", ACME).final_segment == "unknown"


def test_a_run_whose_decisions_conflict_gets_an_icp_of_its_own(upgraded, rig):
    decide(find_run(rig.store, "differs"), "crumb.example", None)

    assert entry(rig, "week2", "crumb.example").override.comment == "A rival"


def test_the_last_refresh_can_still_be_compared(upgraded, command):
    flips = command("diff", "week2", "--json")["flips"]

    assert [(flip["domain"], flip["to"]) for flip in flips] == [("flips.example", "fit")]


def test_a_decision_on_the_page_can_still_be_undone(upgraded, rig):
    assert Reviewer(rig.app, "week2", "browser").undo("step") == ["crumb.example"]
    assert entry(rig, "week1", "crumb.example").override is None


def test_a_new_list_pays_for_nothing_even_under_a_sites_new_name(upgraded, rig):
    icp = as_toml(find_run(rig.store, "week1").version().icp)
    domains = ("crumb.example", "flips.example", ACME, "acme.test")

    change = rig.enqueue(*domains, name="week3", icp=icp, order={"max_age": timedelta(9999)})

    assert (change.notes_reused, rig.run.status().segments["fit"]) == (4, 4)


def test_deleting_every_run_leaves_no_company(upgraded, rig, command):
    for run in all_runs(rig.store):
        command("delete", run.name)

    assert rig.store.command("KEYS", "lf:company:*") == rig.store.command("KEYS", "lf:snap*") == []
