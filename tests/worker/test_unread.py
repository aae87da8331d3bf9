"""Tests that an oddly written link, script or job is never mistaken for there being none."""

from leadfleet.config.criterion import Criterion
from leadfleet.sandbox.web import MadeUpSite
from leadfleet.worker.agent.checks.coverage import Coverage
from leadfleet.worker.agent.navigation import Navigator
from leadfleet.worker.agent.sources.tools_used import ToolsUsed
from leadfleet.worker.page.html.extract import extract
from leadfleet.worker.page.search_terms import terms_of
from tests.rig import ACME, HIRING, PITCH
from tests.worker.test_job_boards import API, LINK, company, listing

HOME = f"https://{ACME}/"


def page_of(html, url=HOME):
    return extract(f"{html}<p>{PITCH * 9}</p>", url, "").page


def test_a_main_page_that_failed_under_another_spelling_is_a_doubt():
    home = page_of('<nav><a href="/team">Team</a><a href="/history">History</a></nav>')
    pages = {HOME: home, f"{HOME}team": page_of("", f"{HOME}team")}
    coverage = Coverage(Navigator(ACME, home, None), pages, {f"{HOME}history/": False})
    terms = terms_of(Criterion(id="bakes", question="Does it bake?"))

    assert [doubt.why for doubt in coverage.about_the_site(terms)] == [
        f"{HOME}history could not be read."
    ]


def test_a_script_whose_scheme_is_in_capitals_shows_its_tool():
    home = page_of('<script src="HTTPS://js.hs-scripts.com/1.js"></script>')

    answer = ToolsUsed(ACME, {HOME: home}).answer(Criterion(id="crm", uses=["HubSpot"]))

    assert answer.verdict == "met"


def test_a_job_with_no_title_keeps_silence_from_counting(rig):
    jobs = listing({"jobs": [{"id": 7, "title": " ", "location": {"name": "Leeds"}}]})
    rig.web.sites[API] = MadeUpSite({"/v1/boards/acme/jobs": jobs})

    assert rig.judge(company(LINK), icp=HIRING).segment == "unknown"
