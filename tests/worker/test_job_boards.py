"""Tests reading a company's open jobs from its public job board."""

import json
import math
from itertools import pairwise

import pytest

from leadfleet.ledger.fleet.hosts import Hosts
from leadfleet.ledger.jobs import audit
from leadfleet.ledger.jobs.lease import claim
from leadfleet.sandbox.loopback_server import Reply, redirect
from leadfleet.sandbox.templates import greenhouse, page
from leadfleet.sandbox.web import MadeUpSite
from leadfleet.worker.fetch import job_lists
from tests.rig import ACME, HIRING, PITCH, SDR, acme_with, fetch, with_menus

API = "boards-api.greenhouse.io"
LINK = '<a href="https://boards.greenhouse.io/acme">See open roles</a>'
EMBED = "https://boards.greenhouse.io/embed/job_board"


def listing(data):
    return Reply(json.dumps(data), content_type="application/json")


def personio_feed(title):
    position = f"<position><office>Leeds</office><name>{title}</name></position>"
    return f"<workzag-jobs>{position}</workzag-jobs>"


def teamtailor_feed(*titles):
    place = "<tt:locations><tt:location><tt:city>Leeds</tt:city></tt:location></tt:locations>"
    items = "".join(f"<item><title>{title}</title>{place}</item>" for title in titles)
    feed = f'<rss xmlns:tt="https://teamtailor.com/locations"><channel>{items}</channel></rss>'
    return Reply(feed, content_type="application/rss+xml")


def company(careers):
    """Return a site whose careers page is this reply, or has this HTML in it."""
    if isinstance(careers, str):
        text = page("Careers", "We are a small team that ships every week. " * 9)
        careers = text.replace("</main>", f"{careers}</main>")
    return acme_with(home=with_menus(f"<p>{PITCH}</p>", {"Careers": "/careers"}), careers=careers)


@pytest.fixture
def boards(rig):
    """Serve a board for Acme, with one sales job, at every vendor."""
    workable = listing({"jobs": [{"title": SDR, "city": "Leeds", "country": "United Kingdom"}]})
    elsewhere = {"isRemote": True, "secondaryLocations": [{"location": "York"}]}
    ashby = [
        {"title": "Secret", "isListed": False},
        {"title": SDR, "location": "Leeds"} | elsewhere,
    ]
    lever = listing([{"text": SDR, "categories": {"location": "Leeds"}, "country": "GB"}])
    personio = Reply(personio_feed(SDR), content_type="text/xml")
    bamboo = listing({"result": [{"jobOpeningName": SDR, "location": {"city": "Leeds"}}]})
    breezy = listing([{"name": SDR, "location": {"name": "Leeds"}}])
    widget = "/api/v1/widget/accounts/"
    moved = redirect(f"https://apply.workable.com{widget}acme")
    rig.web.sites |= {
        API: greenhouse({"acme": {SDR: "Leeds"}, "other": {SDR: "Paris"}}),
        "api.lever.co": MadeUpSite({"/v0/postings/acme?mode=json": lever}),
        "api.eu.lever.co": MadeUpSite({"/v0/postings/acme?mode=json": lever}),
        "api.ashbyhq.com": MadeUpSite({"/posting-api/job-board/acme": listing({"jobs": ashby})}),
        "acme.jobs.personio.de": MadeUpSite({"/xml": personio}),
        "acme.teamtailor.com": MadeUpSite({"/jobs.rss": teamtailor_feed(SDR)}),
        "acme.bamboohr.com": MadeUpSite({"/careers/list": bamboo}),
        "acme.breezy.hr": MadeUpSite({"/json": breezy}),
        "www.workable.com": MadeUpSite({"/api/accounts/acme": moved}),
        "apply.workable.com": MadeUpSite({f"{widget}acme": workable, f"{widget}42": workable}),
    }


@pytest.mark.parametrize(
    ("careers", "places"),
    [
        (LINK, "Leeds"),
        (f'<div id="jobs"></div><script src="{EMBED}/js?for=acme"></script>', "Leeds"),
        (f'<iframe src="{EMBED}?for=acme&b=1"></iframe>', "Leeds"),
        (f'<script>axios.get("https://{API}/v1/boards/acme/jobs")</script>', "Leeds"),
        (redirect("https://jobs.lever.co/acme"), "Leeds"),
        ('<a href="https://jobs.eu.lever.co/acme/1f-2e">Apply</a>', "Leeds"),
        ('<script src="https://jobs.ashbyhq.com/acme/embed?v=2"></script>', "Leeds; York; Remote"),
        ('<iframe src="https://acme.jobs.personio.de/?language=de"></iframe>', "Leeds"),
        (redirect("https://acme.teamtailor.com/jobs"), "Leeds"),
        ('<script src="https://acme.bamboohr.com/js/embed.js"></script>', "Leeds"),
        ('<a href="https://acme.breezy.hr/">Jobs</a>', "Leeds"),
        ('<a href="https://apply.workable.com/acme/">Jobs</a>', "Leeds, United Kingdom"),
        ("<script>whr(d).ready(function(){whr_embed(42, {})})</script>", "Leeds, United Kingdom"),
    ],
)
@pytest.mark.usefixtures("boards")
def test_a_job_on_a_linked_or_embedded_board_can_be_quoted(rig, careers, places):
    entry = rig.judge(company(careers), icp=HIRING)

    assert (entry.segment, entry.note.evidence[0].quote) == ("fit", f"{SDR} | {places}")
    assert (len(rig.api.calls), "Secret" in rig.shown) == (1, False)


@pytest.mark.parametrize(
    ("board", "segment"),
    [
        (greenhouse({"acme": {"Backend Engineer": "Leeds"}}), "not_fit"),
        (greenhouse({"acme": {}}), "not_fit"),
        (greenhouse({"acme": {f"Engineer in team {n}": "Leeds" for n in range(1500)}}), "not_fit"),
        (greenhouse({"acme": {f"Engineer in team {n}": "Leeds" for n in range(2001)}}), "unknown"),
        (greenhouse({}), "unknown"),
        (MadeUpSite({"*": listing({"error": "no"})}), "unknown"),
        (MadeUpSite({"/v1/boards/acme/jobs": Reply(status=503)}), "unknown"),
    ],
)
def test_no_such_job_counts_only_if_the_model_saw_the_whole_list(rig, board, segment):
    rig.web.sites[API] = board
    entry = rig.judge(company(LINK), icp=HIRING)

    assert (entry.segment, entry.needs_review) == (segment, segment == "unknown")


OTHERS_BOARDS = LINK.replace("acme", "other") + LINK.replace("acme", "third")


@pytest.mark.usefixtures("boards")
def test_another_companys_board_is_not_its_own(rig):
    assert rig.judge(company(OTHERS_BOARDS), icp=HIRING).segment == "unknown"
    assert {visit.host for visit in rig.web.visits} == {ACME}


@pytest.mark.usefixtures("boards")
def test_the_model_cannot_name_a_board_to_read(rig):
    asks = map(fetch, (f"https://{API}/v1/boards/other/jobs", "https://boards.greenhouse.io/other"))

    assert rig.judge(company(OTHERS_BOARDS), *asks, icp=HIRING).segment == "unknown"
    assert {visit.host for visit in rig.web.visits} == {ACME}


@pytest.mark.usefixtures("boards")
def test_no_board_is_read_unless_a_question_is_about_hiring(rig):
    rig.judge(acme_with(home=with_menus(f"<p>{PITCH}</p>{LINK}")))

    assert API not in {visit.host for visit in rig.web.visits}


@pytest.mark.usefixtures("boards")
def test_domains_wait_their_turn_at_a_board_without_holding_a_thread(rig, monkeypatch):
    monkeypatch.setattr(job_lists, "GAP_S", 0.5)
    monkeypatch.setattr("leadfleet.ledger.fleet.hosts._LONGEST_BOARD_WAIT_S", 0.05)
    domains = rig.firms(4)
    rig.web.sites |= {domain: company(LINK) for domain in domains}
    rig.enqueue(*domains, icp=HIRING, max_attempts=1)

    assert rig.drain(4).segments["fit"] == 4
    times = [v.at for v in rig.web.visits if v.host == API and v.target != "/robots.txt"]
    assert (len(times), rig.paths.count("/careers")) == (4, 4)
    assert min(later - earlier for earlier, later in pairwise(times)) > 0.1
    endings = [e for d in domains for e in audit.journal(rig.run, d) if e.kind == "ending"]
    assert any(API in ending.detail for ending in endings)


@pytest.mark.parametrize(
    "careers",
    [
        '<a href="https://boards.greenhouse.io/other">Our friends at Other are hiring</a>',
        '<a href="https://boards.greenhouse.io/acmebase">Acmebase</a>',
        f"<script>fetch(`https://{API}/v1/boards/${{name}}/jobs`)</script>",
    ],
)
@pytest.mark.usefixtures("boards")
def test_a_board_that_may_not_be_its_own_settles_nothing(rig, careers):
    assert rig.judge(company(careers), icp=HIRING, render="never").segment == "unknown"
    assert API not in {visit.host for visit in rig.web.visits}


@pytest.mark.parametrize(
    "question",
    ["Does it plan to hire in sales?", "Is it growing its sales team?", "Any open sales role?"],
)
@pytest.mark.usefixtures("boards")
def test_a_question_about_hiring_is_known_in_other_words(rig, question):
    rig.judge(company(LINK), icp=HIRING.replace("Is it hiring SDRs?", question))

    assert SDR in rig.shown


TEAMTAILOR = '<a href="https://acme.teamtailor.com/jobs">Open roles</a>'
FULL_PAGE = teamtailor_feed(*["Welder"] * 100)


@pytest.mark.parametrize(
    ("second_page", "segment"),
    [
        (teamtailor_feed(SDR), "fit"),
        (teamtailor_feed(), "not_fit"),
        (Reply(status=500), "unknown"),
        (FULL_PAGE, "unknown"),
    ],
)
def test_a_teamtailor_feed_is_read_to_its_end_or_counts_as_cut(rig, second_page, segment):
    pages = {"/jobs.rss": FULL_PAGE, "/jobs.rss?offset=100": second_page}
    rig.web.sites["acme.teamtailor.com"] = MadeUpSite(pages)

    assert rig.judge(company(TEAMTAILOR), icp=HIRING).segment == segment


def test_a_greenhouse_job_with_no_place_is_shown_with_its_office(rig):
    job = {"id": 7, "title": SDR, "location": {"name": "Hybrid"}}
    offices = {"offices": [{"name": "Leeds", "departments": [{"jobs": [job]}]}]}
    lists = {"jobs": listing({"jobs": [job]}), "offices": listing(offices)}
    rig.web.sites[API] = MadeUpSite(
        {f"/v1/boards/acme/{name}": reply for name, reply in lists.items()}
    )
    rig.judge(company(LINK), icp=HIRING)

    assert f"{SDR} | Leeds; Hybrid" in rig.shown


def test_a_job_title_cannot_imitate_our_marks(rig):
    rig.web.sites[API] = greenhouse({"acme": {"Welder [testimonial]": "Leeds"}})
    rig.judge(company(LINK), icp=HIRING)

    assert "Welder (testimonial) | Leeds" in rig.shown


@pytest.mark.usefixtures("boards")
@pytest.mark.parametrize("target", ["https://www.teamtailor.com/", "https://acme.breezy.hr/json"])
def test_a_board_may_redirect_only_to_a_board_of_its_own_vendor(rig, target):
    rig.web.sites["acme.teamtailor.com"] = MadeUpSite({"/jobs.rss": redirect(target)})
    rig.judge(company(TEAMTAILOR), icp=HIRING)

    assert {visit.host for visit in rig.web.visits} == {ACME, "acme.teamtailor.com"}


@pytest.mark.parametrize("path", ["/json", "/robots.txt"])
def test_after_a_long_retry_after_the_run_ends_without_that_vendors_boards(rig, path):
    domains = rig.firms(3)
    for domain in domains:
        host = f"{domain.partition('.')[0]}.breezy.hr"
        rig.web.sites[domain] = company(f'<a href="https://{host}/">Jobs</a>')
        rig.web.sites[host] = MadeUpSite({path: Reply(status=429, headers={"Retry-After": "7200"})})
    rig.enqueue(*domains, icp=HIRING)

    assert rig.drain().segments["unknown"] == 3
    asked = [visit for visit in rig.web.visits if visit.host.endswith("breezy.hr")]
    assert ({visit.host for visit in asked}, asked[-1].target) == ({"firm0.breezy.hr"}, path)


def test_a_retry_after_of_hours_is_remembered_for_hours(rig):
    refusal = Reply(status=429, headers={"Retry-After": "7200"})
    rig.web.sites[API] = MadeUpSite({"/v1/boards/acme/jobs": refusal})
    rig.judge(company(LINK), icp=HIRING)

    assert rig.store.command("TTL", f"lf:board:{API}") > 7000


@pytest.mark.usefixtures("boards")
def test_what_was_found_on_a_board_stands_while_the_board_is_closed(rig):
    rig.judge(company(LINK), icp=HIRING)
    refusal = Reply(status=429, headers={"Retry-After": "7200"})
    rig.web.sites[API] = MadeUpSite({"/v1/boards/acme/jobs": refusal})
    rig.age(ACME, 400)
    rig.refresh()
    rig.drain()

    assert rig.entry().note.evidence[0].verdict == "met"


def test_short_rests_in_a_row_close_a_board_as_a_long_one_does(rig):
    rig.enqueue(ACME)
    hosts = Hosts(claim(rig.store, rig.job(ACME), 30))
    assert hosts.board_turn(API, 0.1, rest_s=40) == pytest.approx(40)
    for moment in ("next_at", "resting_since", "rest_ends_at"):
        rig.store.command("HINCRBY", f"lf:board:{API}", moment, -40_000)

    assert hosts.board_turn(API, 0.1, rest_s=40) == math.inf
