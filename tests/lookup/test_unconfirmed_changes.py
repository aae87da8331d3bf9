"""How a run's changes show a company whose website waits for a person."""

from leadfleet.app.icps import refining
from leadfleet.cli.output.analysis_output import print_diff
from tests.lookup.steps import OAK, drain, firm, look_up
from tests.rig import decide, eventually
from tests.web.http import get

MARK = "(website unconfirmed)"


def test_changes_mark_an_unconfirmed_website_until_a_person_decides(rig, review, capsys):
    site = rig.web.sites["oak.com"] = firm("Oak", address="")
    look_up(rig, OAK)
    site.pages["/"] = site.pages["/"].replace("Start free trial", "Book a demo")
    site.pages["/pricing"] = site.pages["/pricing"].replace("$19 per month", "Contact sales")
    rig.age("oak.com", 40)
    rig.refresh(0)
    drain(rig)
    changes = f"{review(rig.run)}/changes"

    diff = refining.diff(rig.app, rig.run.name, None, None)
    print_diff(diff)

    assert diff.as_json()["unconfirmed"] == ["oak.com"]
    assert MARK in capsys.readouterr().out
    eventually(lambda: MARK in get(changes).data.decode(), 10)
    decide(rig.run, "oak.com", diff.flips[0].after)
    assert not refining.diff(rig.app, rig.run.name, None, None).unconfirmed
