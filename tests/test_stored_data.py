"""Data stored by a release opens, whole, in every later one."""

import pytest

from leadfleet.ledger.catalog import find_run
from leadfleet.ledger.store import FORMAT
from leadfleet.results.export import export
from leadfleet.results.story import tell
from tests import stored
from tests.rig import ACME, acme
from tests.shell import read_csv


@pytest.fixture(params=range(1, FORMAT + 1))
def old(request, rig):
    stored.load(rig.store, stored.FOLDER / f"format-{request.param}.jsonl")
    rig.store.check_format()
    rig.run = find_run(rig.store, None)
    return stored.FOLDER / f"format-{request.param}.csv"


def test_it_exports_all_that_it_did(old, rig, tmp_path):
    export(rig.run, out := tmp_path / "out.csv")

    for now, then in zip(read_csv(out), read_csv(old), strict=True):
        assert now.items() >= then.items()


def test_its_state_money_and_audit_trails_are_whole(old, rig):
    status = rig.run.status()
    told = {beat.label for domain in rig.run.domains() for beat in tell(rig.run.journal(domain))}

    assert (status.pause, status.done, status.failed, status.queued) == ("credit", 2, 1, 2)
    assert status.doubtful == 1000
    assert told >= {
        "attempt",
        "lease lost",
        "request",
        "model turn",
        "reminder",
        "no answer",
        "done",
    }
    assert rig.run.version().id == rig.store.fields(rig.run.key)["version"]


def test_it_resumes_without_fetching_what_it_had(old, rig):
    rig.web.sites |= {"halfway.example": acme(), "new.example": acme()}
    rig.run.resume()

    assert rig.drain().segments["fit"] == 3
    assert {visit.host for visit in rig.web.visits} == {"new.example"}
    assert ACME not in {call.domain for call in rig.api.calls}
