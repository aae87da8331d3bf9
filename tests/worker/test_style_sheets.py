"""A visit fetches a few of the site's own style sheets, and no page depends on them."""

import pytest

from leadfleet.records.codes import Failure, Reason
from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.templates import robots
from leadfleet.worker.fetch.style_sheets import MAX_BYTES, MAX_FOR_A_VISIT, StyleSheets
from tests.rig import ACME, acme_with, with_menus

LINK = '<link rel="stylesheet" href="/site.css">'
OTHER_ICP = """
[[criteria]]
id = "vans"
question = "Does it mend vans?"
"""
CSS = ".retired{display:none}"


def styled_site(sheet):
    site = acme_with(pricing=with_menus(f"{LINK}<p>$19 per month<p class=retired>Old offer"))
    site.pages["/"] += f"{LINK}<p class=retired>Old offer"
    site.pages["/site.css"] = sheet
    return site


def test_one_fetch_of_a_sheet_hides_text_on_every_page(rig):
    rig.judge(styled_site(Reply(CSS, content_type="text/css")))

    assert rig.paths.count("/site.css") == 1
    assert "$19 per month" in rig.shown
    assert "Old offer" not in rig.shown


@pytest.mark.parametrize(
    "sheet",
    [Reply(status=404), Reply(status=500), Reply(hang_up=True), Reply(CSS + " " * MAX_BYTES)],
    ids=["missing", "error", "no answer", "too large"],
)
def test_a_sheet_that_cannot_be_read_fails_no_page(rig, sheet):
    assert rig.judge(styled_site(sheet)).segment == "fit"
    assert "Old offer" in rig.shown


def test_a_sheet_that_robots_txt_forbids_is_not_fetched(rig):
    site = styled_site(CSS)
    site.pages["/robots.txt"] = robots("Disallow: /site.css")

    assert rig.judge(site).segment == "fit"
    assert "/site.css" not in rig.paths


def test_a_page_that_an_earlier_run_stored_needs_no_sheet(rig):
    site = styled_site(CSS)
    rig.judge(site)
    rig.web.visits.clear()
    entry = rig.judge(site, name="later", icp=OTHER_ICP)

    assert entry.note is not None
    assert "/site.css" not in rig.paths


def test_requests_accept_any_language_with_english_first(rig):
    rig.judge(styled_site(CSS))

    assert {visit.headers["Accept-Language"] for visit in rig.web.visits} == {"en,*;q=0.5"}


def wanted(*urls):
    return list(StyleSheets(ACME, lambda url: None).wanted(list(urls)))


def test_the_sites_own_sheets_come_before_libraries():
    own = [f"https://{ACME}/{name}.css" for name in ("bootstrap", "slick", "theme", "custom")]

    assert wanted(*own) == [own[2], own[3], own[0]]


def test_a_sheet_on_another_domain_is_not_wanted():
    own = f"https://{ACME}/theme.css"

    assert wanted("https://cdn.example/a.css", own) == [own]


def failing_sheets_asked_for(*, retryable):
    """Count the requests of a visit to twenty pages, each with a sheet that fails."""
    asked = []

    def download(url):
        asked.append(url)
        return Failure(reason=Reason.HTTP_ERROR, detail="No.", retryable=retryable)

    sheets = StyleSheets(ACME, download)
    for number in range(20):
        sheets.fetch(sheets.wanted([f"https://{ACME}/{number}.css"]))
    return len(asked)


def test_a_visit_asks_for_few_sheets():
    assert failing_sheets_asked_for(retryable=False) == MAX_FOR_A_VISIT


def test_a_server_in_trouble_is_asked_for_no_more_sheets():
    assert failing_sheets_asked_for(retryable=True) == 1
