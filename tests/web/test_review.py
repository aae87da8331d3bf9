"""Tests the page over HTTP: who may use it, what its table finds, and where quotes stand."""

import re
from contextlib import closing

import pytest
import urllib3
from hypothesis import given
from hypothesis import strategies as st

from leadfleet.app.results.search import Search, Show, find
from leadfleet.app.runs import uploads
from leadfleet.config.icp_file import example_text
from leadfleet.ledger.icps import decisions
from leadfleet.ledger.runs import ranking, run_state
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.store import Store
from leadfleet.local.redis_server import private_redis
from leadfleet.producer.requeue import queue_again
from leadfleet.records.base import now
from leadfleet.records.clean_text import tidy
from leadfleet.records.codes import Reason, Segment
from leadfleet.records.page import Page
from leadfleet.records.status import Pause
from leadfleet.results.totals import totals
from leadfleet.sandbox.templates import sales_only, self_serve
from leadfleet.worker.agent.checks.quotes import is_on_page, locate
from tests.rig import ACME, NICE, PITCH, acme, decide, eventually, hold_the_model, note
from tests.shell import origin, printed_url
from tests.web.http import OURS, get, post


def test_the_table_lists_the_matching_companies_by_their_current_rank(rig):
    rig.web.sites |= {
        "a.example": acme(),
        "b.example": self_serve("Große Rota", "Rota software for retail teams.", "$9 a month"),
        "c.example": sales_only("C", PITCH),
        "d.example": acme(),
    }
    rig.api.script("d.example", *[note(b2b_saas=("met", "Words that are nowhere."))] * 2)
    rig.enqueue(
        *(f"{name}.example" for name in "abcdef"), icp=example_text() + NICE, max_attempts=1
    )
    for name in "abcde":
        rig.runner().handle(rig.job(f"{name}.example"))

    def found(**search):
        return "".join(domain[0] for domain in find(rig.run, Search(**search))[1])

    for search in (Search(), Search("EXAM")):
        assert find(rig.run, search, 2, 3)[:2] == (6, ["d.example", "c.example", "e.example"])
    assert found(text="fit") == ""
    assert [found(show=show) for show in Show] == ["badcef", "ba", "d", "c", "e", "f", "d", ""]
    assert found(reason=Reason.UNREACHABLE) == "e"
    assert found(text="GROSSE r") == "b"
    assert found(text="https://www.c.example/x") == "c"
    assert found(text="%") == ""

    decide(rig.run, "d.example", Segment.NOT_FIT)
    decide(rig.run, "e.example", Segment.FIT)
    decisions.flag(rig.run, "a.example", "Refused.")
    assert [found(show=show) for show in Show][1:] == ["bae", "", "cd", "", "f", "a", "ed"]
    counts = totals(rig.run)
    assert counts.outcomes == {"fit": 3, "not_fit": 2, "queued": 1}
    assert (counts.overridden, counts.to_review) == (2, 1)

    rig.enqueue("a.example", "b.example", icp=example_text() + NICE.replace("2", "0"))
    assert {group.score for group in ranking.groups(rig.run)} == {100}
    queue_again(rig.run, {"a.example": ""})
    rig.enqueue("a.example", "b.example")
    assert (found(), found(show=Show.WAITING)) == ("ba", "a")


def test_pages_of_the_table_hold_each_domain_once(rig, review):
    domains = rig.firms(120)
    rig.enqueue(*domains)
    pages = [get(f"{review(rig.run)}/domains?page={n}").data.decode() for n in (1, 2, 3, 99)]
    listed = [re.findall(r'/domains/([^"]+)', page) for page in pages]

    assert sorted(listed[0] + listed[1] + listed[2]) == sorted(domains)
    assert listed[3] == listed[2]


@pytest.mark.parametrize(
    ("lines", "quote", "marked"),
    [
        (
            ["We sell “Rota” software – cheaply."],
            'we sell "rota" software - cheaply',
            ["We sell “Rota” software – cheaply"],
        ),
        (["Starter", "$", "19 per month, billed"], "$19 per month", ["$", "19 per month"]),
        (["Die Straße zur ﬁnalen Lösung, heute"], "zur finalen Lösung", ["zur ﬁnalen Lösung"]),
        (["Start free trials today", "Start free"], "Start free", ["Start free"]),
        (["Nothing of the kind"], "Something else entirely", []),
    ],
)
def test_a_quote_is_marked_where_it_stands(lines, quote, marked):
    assert [lines[n][start:end] for n, start, end in locate(lines, quote)] == marked


@given(st.lists(st.text("ab ßİ’$1.é\u0301料", max_size=20).map(tidy), max_size=5), st.data())
def test_every_quote_that_passes_the_check_can_be_marked(lines, data):
    whole = " ".join(lines)
    start = data.draw(st.integers(0, len(whole)))
    quote = tidy(whole[start : data.draw(st.integers(start, len(whole)))].upper())
    if is_on_page(Page(url="", fetched_at=now(), sha256="", body=tuple(lines)), quote):
        assert any(end > start for _, start, end in locate(lines, quote))


def test_once_the_pages_have_expired_the_quotes_still_show(rig, review):
    rig.judge()
    rig.expire_pages()
    shown = get(f"{review(rig.run)}/domains/{ACME}").data.decode()

    assert f"<mark>{PITCH}</mark>" in shown
    assert "no longer kept" in shown


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Origin": "null"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Host": "rebound.example", "Origin": "http://rebound.example", **OURS},
    ],
)
def test_no_other_site_may_post(rig, review, headers):
    rig.enqueue(ACME)

    assert post(f"{review(rig.run)}/pause", headers).status == 403
    assert rig.run.status().state == "running"


def test_a_post_from_the_page_itself_is_known_by_its_origin_too(rig, review):
    rig.enqueue(ACME)
    url = review(rig.run)

    assert post(f"{url}/pause", {"Origin": url.partition("/runs")[0]}).status == 303
    assert rig.run.status().state == "paused"


def test_a_page_is_refused_under_another_host_name(rig, review):
    rig.enqueue(ACME)

    assert get(review(rig.run), Host="rebound.example").status == 403


def test_with_a_password_every_path_needs_it(rig, review):
    rig.enqueue(ACME)
    url = review(rig.run, review_password="open sesame")
    root = url.partition("/runs")[0]
    paths = (root, url, f"{url}/download.csv", f"{root}/static/review.css", f"{root}/nothing")
    right, wrong = (
        {"Authorization": urllib3.make_headers(basic_auth=f"leadfleet:{p}")["authorization"]}
        for p in ("open sesame", "x")
    )

    assert {get(path, **headers).status for path in paths for headers in ({}, wrong)} == {401}
    assert post(f"{url}/pause").status == 401
    assert [get(path, **right, Host="sales.example").status for path in paths] == [200] * 4 + [404]


def test_beyond_loopback_it_does_not_start_without_a_password(command):
    assert "LEADFLEET_REVIEW_PASSWORD" in command("review", "--address", "0.0.0.0", code=2)


def test_mistakes_get_a_page_that_says_what_is_wrong(rig, review):
    rig.enqueue(ACME)
    url = review(rig.run)
    answers = {
        "no such run": get(f"{url}x"),
        "other.example is not in": get(f"{url}/domains/other.example"),
        "was not as expected": get(f"{url}/domains?page=0"),
        "is not in the run": post(f"{url}/domains/other.example/override", segment="fit", step="1"),
        "Shorten it": post(
            f"{url}/domains/{ACME}/override", segment="fit", comment="x" * 1001, step="2"
        ),
        "Give the budget in dollars": post(f"{url}/resume", budget="NaN"),
    }

    assert [text for text, answer in answers.items() if text not in answer.data.decode()] == []
    assert {answer.status for answer in answers.values()} == {400, 404}
    assert rig.entry().override is None


def test_without_redis_the_page_says_so(shell):
    redis = shell.shared_redis()
    server = shell.start("review")
    url = origin(printed_url(server))
    assert "No runs yet" in get(url).data.decode()
    redis.kill()
    answer = get(url)

    assert answer.status == 503
    assert b"does not answer" in answer.data
    assert b"redis-secret" not in answer.data


def test_the_page_that_run_starts_can_resume_it_after_a_pause(shell, world):
    world.web.sites |= {ACME: acme(), "b.example": acme(), "c.example": acme()}
    arrived, release = hold_the_model(world)
    run = shell.start("run", shell.write_list(world.web.sites), LEADFLEET_CONCURRENCY="1")
    assert arrived.wait(60)
    root = origin(printed_url(run))
    url = root + re.search(r'href="(/runs/\w+)"', get(root).data.decode())[1]

    post(f"{url}/pause")
    release.set()
    eventually(lambda: "stays up" in run.output)
    post(f"{url}/resume")
    eventually(lambda: (shell.folder / "leads.qualified.csv").read_text().count(",done,fit,") == 3)
    run.terminate()
    assert "3 fit" in run.ends_with(0).rpartition("paused")[2]
    assert len(world.api.calls) == 3


def test_a_run_that_is_resumed_while_it_winds_down_goes_on(shell, world):
    world.web.sites |= {ACME: acme(), "b.example": acme()}
    arrived, release = hold_the_model(world)
    run = shell.start("run", shell.write_list(world.web.sites), LEADFLEET_CONCURRENCY="1")
    assert arrived.wait(60)
    with private_redis(shell.folder / "home" / "redis") as url, closing(Store(url)) as store:
        leads = Run(store, "leads")
        run_state.pause(leads, Pause.USER)
        # The worker has been told to stop, with its call still in flight.
        eventually(lambda: not leads.status().workers)
        run_state.resume(leads)
        release.set()

        assert "2 fit" in run.ends_with(0)


def test_a_requeue_from_the_page_takes_the_timeouts_that_are_set_now(rig, review):
    rig.enqueue("dead.example", max_attempts=1)
    rig.drain()
    post(f"{review(rig.run, request_timeout_s=33)}/requeue")

    assert rig.entry("dead.example").status == "queued"
    assert rig.run.version().timing.request_timeout_s == 33


def test_with_no_key_every_page_of_the_app_says_it_is_a_demo(shell, world):
    server = shell.start("app", ANTHROPIC_API_KEY="", BROWSER="true")
    root, _, token = printed_url(server).partition("/?token=")
    pages = [get(root + path, Authorization=f"Bearer {token}") for path in ("/", "/new", "/x")]

    assert [b"This is a demo" in page.data for page in pages] == [True] * 3
    assert not world.api.calls


def test_an_upload_over_the_limit_is_refused_unread(rig, review):
    too_many = {"Content-Length": str(2 * uploads.MAX_BYTES)}
    answer = post(f"{origin(review(None))}/new", OURS | too_many)

    assert answer.status == 413
    assert b"100 MB" in answer.data
