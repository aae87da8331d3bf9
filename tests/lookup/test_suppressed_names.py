"""Rows that have only a name, which a suppression list has too."""

from datetime import timedelta

import pytest

from leadfleet.app.runs import deleting, inbound, refreshing
from leadfleet.config.submission import Submission
from leadfleet.domains.suppressed_names import has_name
from leadfleet.ledger.runs.run import Run
from leadfleet.producer.sources import Sources
from leadfleet.records.crm_list import parse_crm_list
from leadfleet.records.pulled_list import PulledList
from tests.lookup.steps import OAK, drain, firm, look_up, records


@pytest.fixture
def customers(rig, tmp_path):
    rig.web.sites["oak.com"] = firm("Oak")

    def write(*lines):
        path = tmp_path / "customers.csv"
        path.write_text("\n".join(("Company,Website", "Pine,pine.example", *lines)))
        return path

    return write


def is_suppressed_by_name(row):
    return row["lf_reason"] == "suppressed" and "by name" in row["lf_summary"]


@pytest.mark.parametrize("line", ["Oak Ltd,", "OAK Limited,timber.example"])
def test_a_customers_name_is_skipped_and_not_looked_up(rig, customers, line):
    (row,) = look_up(rig, OAK, suppress=customers(line))

    assert is_suppressed_by_name(row)
    assert rig.work_done == (0, 0)


def test_a_row_with_its_own_website_is_not_suppressed_by_name(rig, customers):
    (row,) = look_up(rig, "Oak Ltd,Leeds,oak.com", suppress=customers("Oak Ltd,"))

    assert row["lf_segment"] == "fit"


def test_a_name_that_one_run_suppresses_is_looked_up_in_another(rig, customers):
    look_up(rig, OAK, suppress=customers("Oak,"))

    assert look_up(rig, OAK, name="other")[0]["lf_segment"] == "fit"


def test_a_refresh_follows_the_names_of_a_changed_list(rig, customers):
    def refreshed(*lines):
        customers(*lines)
        rig.refresh()
        drain(rig)
        return records(rig)[0]

    look_up(rig, OAK, suppress=customers("Oak,"))

    assert refreshed()["lf_segment"] == "fit"
    paid = rig.work_done
    assert is_suppressed_by_name(refreshed("Oak,"))
    assert rig.run.domains() == set()
    assert (refreshed()["lf_segment"], rig.work_done) == ("fit", paid)


@pytest.mark.parametrize("line", ["Oak,", "Timber,oak.com"])
def test_a_refresh_counts_a_row_that_leaves_or_joins_by_its_name_or_found_site(
    rig, customers, line
):
    def joined_and_left(*lines):
        customers(*lines)
        begun = refreshing.refresh(rig.app, "leads", timedelta(0))
        drain(rig)
        return begun.joined, begun.left

    rig.web.sites["nowhere.com"] = firm("Somebody Else")
    look_up(rig, OAK, "Nowhere Ltd,Hull,", suppress=customers())

    counts = [joined_and_left(), joined_and_left(line), joined_and_left(line), joined_and_left()]
    assert counts == [(0, 0), (0, 1), (0, 0), (1, 0)]


@pytest.mark.parametrize("was_found", [False, True])
def test_an_added_lead_is_suppressed_by_name_and_so_is_an_earlier_one(rig, customers, was_found):
    lead = {"Company": "Oak Ltd", "City": "Leeds"}
    asked = Submission([lead], name="in", suppress=customers(), find_domains=True)
    inbound.submit_once(rig.app, asked, None)
    rig.run = Run(rig.store, "in")
    if was_found:
        drain(rig)
    customers("Oak,")

    inbound.add_leads(rig.app, "in", [lead | {"City": "York"}])

    assert [is_suppressed_by_name(row) for row in records(rig)] == [True, True]
    assert rig.run.domains() == set()


def test_a_forgotten_customer_loses_its_rows_and_its_name_stays_suppressed(rig, customers):
    look_up(rig, OAK, suppress=customers())
    customers("Oak,")
    rig.refresh()

    deleting.forget(rig.app, "oak.com")

    assert "Oak" not in str(records(rig))
    assert is_suppressed_by_name(look_up(rig, OAK)[0])


@pytest.mark.parametrize("heading", ["Company name", "Account Name"])
def test_a_crms_list_suppresses_its_names(heading):
    pulled = PulledList([{"Record ID": "1", heading: "AB Åkeri Ek"}], [], ["pine.example"], [])

    suppressed = Sources(lambda *_: pulled).suppressed(parse_crm_list("hubspot:Customers"))

    assert [has_name(suppressed, name) for name in ("Åkeri Ek AB", "Ek")] == [True, False]
