"""Tests what the new-run form leaves out, and what it says a run will cost."""

import re
from decimal import Decimal
from pathlib import Path

import pytest
from playwright.sync_api import expect

from leadfleet.ledger.runs.run import Run
from leadfleet.records.money import to_dollars
from tests.rig import ACME, acme
from tests.shell import origin
from tests.standins.portal import Portal
from tests.web.steps import press, settle, shows

CUSTOMER = "customer.example"


@pytest.fixture
def portal():
    with Portal() as portal:
        portal.save_list("Customers", [portal.add(CUSTOMER, "Customer")])
        yield portal


@pytest.fixture
def form(tab, rig, review, portal):
    """Open the form for a list of a lead and a customer."""
    rig.web.sites |= {ACME: acme(), CUSTOMER: acme()}
    rig.run = Run(rig.store, "q1")
    Path("q1.csv").write_text(f"Website\n{ACME}\nwww.{CUSTOMER}")
    url = review(None, hubspot_url=portal.url, hubspot_token=portal.TOKEN, host_gap_s=0)
    tab.goto(f"{origin(url)}/new")
    tab.locator("#file").set_input_files("q1.csv")
    shows(tab, "Or judge all 2 now")
    settle(tab)
    return tab


def choose_file(form, text):
    Path("customers.csv").write_text(text)
    form.get_by_label("A file of their websites").set_input_files("customers.csv")


def test_the_customers_in_a_file_stay_left_out_while_the_icp_is_edited(form, rig):
    choose_file(form, f"Site\n{CUSTOMER}\nelsewhere.example")
    shows(form, "customers.csv has 2 companies. Rows of your list that are left out: 1.")
    press(form, "Add a question")
    form.locator("#q3-question").fill("Is it for teams?")
    press(form, "Try a sample")

    assert rig.run.stored_list().domains() == {ACME}
    assert (rig.run.options().suppress, list(Path("home/uploads").iterdir())) == (None, [])


def test_the_customers_in_a_crms_list_are_left_out_and_the_run_follows_it(form, rig):
    press(form, "Or a list in HubSpot")
    form.get_by_label("Or a list in your CRM").select_option("Customers")
    press(form, "Leave them out")
    press(form, "Or judge all 1 now")

    assert (rig.run.domains(), str(rig.run.options().suppress)) == ({ACME}, "hubspot:Customers")


def test_a_file_that_names_no_company_is_refused_and_can_be_replaced(form):
    choose_file(form, "Name\nJust a name")
    shows(form, "Nobody is left out yet.")
    settle(form)
    choose_file(form, CUSTOMER)
    shows(form, "Or judge all 1 now")
    press(form, "Leave out nobody")

    shows(form, "Or judge all 2 now")


def test_the_cost_is_shown_before_all_are_judged(form, rig):
    forecast = form.locator("#forecast")
    expect(forecast).to_contain_text("Judging all costs about")
    low, high = map(Decimal, re.findall(r"\$([\d.]+)", forecast.inner_text())[:2])
    press(form, "Or judge all 2 now")

    assert low <= to_dollars(rig.drain().spent) <= high
