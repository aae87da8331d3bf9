"""Tests over HTTP that the page's forms and its table suit the list that a person gave."""

import re

import pytest
import urllib3
from starlette.datastructures import FormData

from leadfleet.app.results import list_view
from leadfleet.app.results.search import Search, find
from leadfleet.config.icp_file import example_text
from leadfleet.web.views.icp_editor import origin_of
from tests.crm.steps import decided, define_ours, settings_for
from tests.rig import ACME, decide, eventually
from tests.shell import origin, signed_in
from tests.standins.portal import Portal
from tests.web.test_decisions_shown import text_of
from tests.web.test_review import OURS, get, post

SIZE = '\n[[criteria]]\nid = "size"\ncolumn = "Employees"\nmin = 50\n'


def test_a_new_runs_form_does_not_offer_a_column_that_the_list_lacks(rig, review):
    rig.enqueue(text=f"Website,Employees\n{ACME},90", icp=example_text() + SIZE)
    upload = {"file": ("mine.csv", f"Website,Staff\n{ACME},9")}
    url = f"{origin(review(None))}/new"
    page = urllib3.request("POST", url, fields=upload, headers=signed_in() | OURS)

    assert "Employees" not in re.findall(r">([^<]*)</option>", page.data.decode())
    assert text_of(page).count("Your list has no column “Employees”") == 1


def test_a_runs_icp_with_a_missing_column_is_marked_in_its_form(rig, review):
    rig.enqueue(ACME)
    rule = {"0.sort": "rule", "0.id": "size", "0.column": "Staff", "0.test": "range", "0.min": "5"}
    shown = text_of(post(f"{review(rig.run)}/icp", do="preview", **rule))

    assert shown.count("Your list has no column “Staff”") == 1


@pytest.mark.parametrize(("button", "expected"), [("choose", "selected"), ("sample", "used")])
def test_an_icp_counts_as_chosen_only_once_it_is_used(button, expected):
    assert origin_of(FormData(do=button, start="selected", origin="used")) == expected


def test_search_looks_in_the_columns_that_are_shown(rig):
    rig.enqueue(text="Website,City,Owner\na.example,Zürich,Sam\nb.example,Leeds,Pat")
    list_view.choose_columns(rig.app, rig.run.name, ["City"])
    listing = list_view.whole_listing(rig.run)

    found = [find(rig.run, Search(text), listing=listing).domains for text in ("zurich", "Pat")]
    assert found == [["a.example"], []]


@pytest.mark.parametrize("are_ids_wrong", [True, False])
def test_a_preview_suggests_matching_by_website_when_ids_find_nothing(rig, review, are_ids_wrong):
    with define_ours(Portal()) as portal:
        decided(rig, portal, 1)
        if are_ids_wrong:
            rig.enqueue(text="Record ID,Website\n987654321,firm000.example")
            decide(rig.run, "firm000.example", "fit")
        given = {name[10:].lower(): value for name, value in settings_for(portal).items()}
        url = f"{review(rig.run, **given)}/crm"
        post(f"{url}/push", job="1", crm="hubspot", limit="5")
        eventually(lambda: "to change" in text_of(get(f"{url}/1")))

        assert ("choose to match on the website" in text_of(get(f"{url}/1"))) is are_ids_wrong


def test_the_table_sorts_amounts_by_size_with_unread_cells_last_either_way(rig):
    rig.enqueue(text="Website,Revenue\na.example,$2B\nb.example,n/a\nc.example,$900K")
    list_view.choose_columns(rig.app, rig.run.name, ["Revenue"])
    listing = list_view.whole_listing(rig.run)

    for reverse, expected in ((False, "cab"), (True, "acb")):
        found = find(rig.run, Search(sort="1", reverse=reverse), listing=listing)
        assert "".join(domain[0] for domain in found.domains) == expected
