"""Tests the HTTP API."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from leadfleet.app.runs import inbound, submitting
from leadfleet.app.runtime.context import open_app
from leadfleet.config.settings import load_settings
from leadfleet.config.submission import Submission
from leadfleet.ledger.runs import run_state
from leadfleet.ledger.runs.deletion import delete_run
from leadfleet.ledger.runs.idempotency import RequestKey
from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.store import Store
from leadfleet.records.codes import Segment
from leadfleet.web.api import schemas
from tests.rig import ACME, HIRING, SDR, acme, decide, employer, firms, hold_the_model
from tests.shell import Api, all_gone, family


@pytest.fixture
def api(rig, review):
    """Serve the API on a shared Redis with no workers. A test does the work with `rig.drain`."""
    rig.run = Run(rig.store, "inbound")
    return Api(review(None, api_token=Api.TOKEN, host_gap_s=0, max_attempts=1))


def test_it_is_off_without_a_token(review):
    off = Api(review(None)).get("/runs", 404)

    assert "LEADFLEET_API_TOKEN" in off["error"]["message"]


def test_it_is_closed_without_the_right_token(api):
    paths = ("/runs", "/openapi.json", "/nothing")
    wrong = [requests.get(api.url + path, headers={"Authorization": "Bearer x"}) for path in paths]

    assert [answer.status_code for answer in wrong] == [401] * 3


def test_with_the_right_token_it_answers_under_any_host_name(api):
    assert api.session.get(f"{api.url}/runs", headers={"Host": "leads.example"}).ok


def test_the_openapi_document_has_every_call(api):
    calls = {
        f"{verb} {path}"
        for path, verbs in api.get("/openapi.json")["paths"].items()
        for verb in verbs
    }

    assert calls == {
        "post /runs",
        "get /runs",
        "get /changes",
        "put /runs/{name}/watch",
        "delete /runs/{name}/watch",
        "get /runs/{name}",
        "get /runs/{name}/results",
        "get /runs/{name}/call-sheet",
        "get /runs/{name}/people",
        "post /runs/{name}/leads",
        "post /runs/{name}/refresh",
        "get /runs/{name}/diff",
    }


def test_filtered_results_come_in_pages(api, rig):
    leads = [{"id": n, "site": "" if n % 500 else ACME} for n in range(2100)]
    rig.web.sites[ACME] = acme()
    api.post("/runs", 201, name="inbound", leads=leads)
    rig.drain()

    ids = []
    offset = 0
    while offset is not None:
        page = api.get("/runs/inbound/results", segment="fit", limit=2, offset=offset)
        ids += [row["id"] for row in page["results"]]
        offset = page["next_offset"]
    assert ids == [0, 500, 1000, 1500, 2000]


def test_an_added_lead_with_its_own_keys_takes_the_runs_note_and_override(api, rig):
    rig.judge()
    decide(rig.run, ACME, Segment.NOT_FIT, "A customer")
    api.post("/runs", 201, name="inbound", leads=[{"Website": "", "Staff": 3}])
    answer = api.post("/runs/inbound/leads", leads=[{"email": f"sam@{ACME}", "Staff": 9}])

    (row,) = answer["results"]
    assert (row["Staff"], row["lf_segment"], row["lf_machine_segment"]) == (9, "not_fit", "fit")
    assert api.get("/runs/inbound/results")["results"][1] == row
    assert (answer["run"]["spent_usd"], len(rig.api.calls)) == (0, 1)


def test_a_lead_with_no_company_comes_back_as_skipped(api):
    api.post("/runs", 201, name="inbound")
    answer = api.post("/runs/inbound/leads", leads=[{"name": "Sam", "email": "sam@gmail.com"}])
    (row,) = answer["results"]

    assert (row["lf_status"], row["lf_reason"]) == ("skipped", "shared_platform")


def test_a_retried_post_adds_and_changes_nothing(api, rig):
    start = {"name": "inbound", "leads": ["dead.example"], "key": "start"}
    api.post("/runs", 201, **start)
    with ThreadPoolExecutor() as pool:
        list(
            pool.map(
                lambda _: api.post("/runs/inbound/leads", 202, "one", leads=["gone.example"]),
                range(6),
            )
        )
    rig.drain()

    assert api.post("/runs/inbound/leads", 200, "one", leads=["gone.example"])["run"]["failed"] == 2
    assert api.post("/runs", 201, **start)["failed"] == 2
    assert len(api.get("/runs/inbound/results")["results"]) == 2
    assert (
        "its own" in api.post("/runs/inbound/leads", 409, "one", leads=[ACME])["error"]["message"]
    )


def test_leads_that_two_servers_add_at_once_are_all_kept_even_if_replies_are_lost(
    api, review, monkeypatch
):
    api.post("/runs", 201, name="inbound", leads=[f"old{n}.example" for n in range(990)])
    other = Api(review(None, api_token=Api.TOKEN))
    evaluate = Store._evaluate

    def evaluate_twice(*call):
        evaluate(*call)  # its reply is lost
        return evaluate(*call)

    monkeypatch.setattr(Store, "_evaluate", evaluate_twice)

    def add(number):
        (api, other)[number % 2].post(
            "/runs/inbound/leads", 202, leads=[{f"site{number % 3}": f"new{number}.example"}]
        )

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add, range(24)))

    rows = api.get("/runs/inbound/results", offset=990)["results"]
    assert sorted(row["lf_domain"] for row in rows) == sorted(f"new{n}.example" for n in range(24))
    assert api.get("/runs/inbound")["queued"] == 1014


def test_a_run_with_added_leads_takes_a_new_budget_but_no_list_that_would_drop_them(api, rig):
    rig.web.sites[ACME] = acme()
    api.post("/runs", 201, name="inbound", budget=0)
    api.post("/runs/inbound/leads", 202, leads=[ACME])
    rig.drain()
    assert "budget" in api.post("/runs/inbound/leads?wait=60", 202, leads=[ACME])["run"]["trouble"]

    api.post("/runs", 409, name="inbound", leads=["b.example"])
    api.post("/runs", 201, name="inbound", budget=1)
    rig.drain()
    assert [row["lf_segment"] for row in api.get("/runs/inbound/results")["results"]] == ["fit"] * 2


def test_each_error_is_json_that_names_the_fix(api, rig):
    rig.enqueue(ACME)
    api.post("/runs", 201, name="a/b ü", leads=[ACME, "b.example"], sample=1)
    api.post("/runs", 201, name="over", leads=[ACME])
    run_state.cancel(Run(rig.store, "over"))
    too_much = b" " * (schemas.MAX_BODY_BYTES + 1)
    errors = {
        "The latest are": api.get("/runs/typo", 404),
        "openapi.json": api.get("/nothing", 404),
        "`limit`": api.get("/runs/leads/results", 400, limit=0),
        "follows a file": api.post("/runs/leads/leads", 409, leads=[ACME]),
        "belongs to": api.post("/runs", 409, name="leads", leads=[ACME]),
        "without `sample`": api.post("/runs/a%2Fb%20ü/leads", 409, leads=[ACME]),
        "cancelled": api.post("/runs/over/leads", 409, leads=[ACME]),
        "1,000 at most": api.post("/runs/over/leads", 400, leads=[ACME] * 1001),
        "`budgit`": api.post("/runs", 400, name="x", budgit=1),
        "not valid TOML": api.post("/runs", 400, name="x", icp="icp.toml"),
        "`column`": api.post("/runs", 400, name="x", leads=[{"name": "Acme"}]),
        "Content-Type": api.session.post(f"{api.url}/runs", data="{").json(),
        "20 MB": api.session.post(f"{api.url}/runs", data=iter([too_much])).json(),
    }

    assert [says for says, answer in errors.items() if says not in answer["error"]["message"]] == []
    assert " --" not in json.dumps(errors)


def test_on_one_machine_the_server_runs_the_workers_that_its_leads_need(shell, world):
    one, two, three = firms(world, 3)
    api = Api.started_by(shell)
    api.post("/runs", 201, name="inbound")
    assert api.post("/runs/inbound/leads?wait=60", leads=[one])["results"][0]["lf_segment"] == "fit"
    started = family(api.server)
    api.post("/runs/inbound/leads?wait=60", leads=[two])
    assert family(api.server) == started

    api.server.terminate()
    api.server.ends_with(0)
    assert all_gone(started)
    with open_app(load_settings(), has_workers=False) as app:
        inbound.add_leads(app, "inbound", [three])
    assert Api.started_by(shell).finished("inbound")["segments"]["fit"] == 3
    assert len(world.api.calls) == 3


@pytest.mark.parametrize("key", ["page_url", "url", "calendar_url", "landing_page"])
def test_a_lead_is_never_read_as_the_page_of_its_form(api, key):
    api.post("/runs", 201, name="inbound")
    from_a_form = {"email": f"sam@{ACME}", "website": "", key: "https://vendor.example/demo"}
    leads = ["b.example", from_a_form, {"website": "c.example"}, {"url": "https://d.example/"}]

    for some in (leads, leads[1:2]):
        rows = api.post("/runs/inbound/leads", 202, leads=some)["results"]
        assert rows[some.index(from_a_form)]["lf_domain"] == ACME
    rows = api.get("/runs/inbound/results")["results"]
    assert [row["lf_domain"][0] for row in rows] == list("bacda")


def test_a_lead_that_is_added_while_the_budget_is_raised_stays(api, rig):
    api.post("/runs", 201, name="inbound", leads=[ACME])
    raising = submitting.prepare(rig.app, Submission(None, name="inbound", budget=9))
    api.post("/runs/inbound/leads", 202, leads=["late.example"])
    submitting.store_and_enqueue(rig.app, raising)

    assert rig.run.domains() == {ACME, "late.example"}


def test_a_retry_may_be_spelled_otherwise(api, rig):
    for budget, lead in ((5, {"site": ACME, "n": 1}), (5.0, {"n": 1, "site": ACME})):
        api.post("/runs", 201, key="a", name="inbound", budget=budget, leads=[lead])

    assert len(api.get("/runs/inbound/results")["results"]) == 1


def test_a_key_is_deleted_with_its_run(api, rig):
    api.post("/runs", 201, key="a", name="inbound", budget=5, leads=[ACME])
    api.post("/runs/inbound/leads", 202, key="b", leads=["b.example"])
    delete_run(rig.run)
    api.post("/runs", 201, key="a", name="inbound")
    api.post("/runs/inbound/leads", 202, key="b", leads=["b.example"])

    assert rig.run.domains() == {"b.example"}


def test_a_key_is_refused_for_a_request_that_differs_only_in_take_overrides(api):
    api.post("/runs", 201, key="a", name="inbound")
    refusal = api.post("/runs", 409, key="a", name="inbound", take_overrides=True)

    assert "came with another request" in str(refusal)


def test_a_key_that_an_earlier_release_stored_still_matches_its_retry(api, rig):
    api.post("/runs", 201, name="inbound")
    content = f'[["{ACME}"], null, [], "5", null]'
    RequestKey.of(Run(rig.store, "inbound"), "a", content).remember(rig.store)

    assert api.post("/runs", 201, key="a", name="inbound", leads=[ACME], budget=5)["total"] == 0


def test_raising_the_budget_of_an_unfinished_sample_keeps_it_a_sample(api, rig):
    api.post("/runs", 201, name="inbound", leads=rig.firms(5), sample=2, budget=0)
    rig.drain()
    assert "higher `budget`" in api.get("/runs/inbound")["trouble"]
    assert "No worker" in api.post("/runs", 201, name="inbound", budget=1)["trouble"]

    assert rig.drain().total == 2
    assert api.post("/runs", 201, name="inbound")["total"] == 5


def test_a_pause_between_two_leads_holds(api, rig, command):
    api.post("/runs", 201, name="inbound")
    command("pause", "inbound")

    assert api.get("/runs/inbound")["state"] == "paused"
    assert api.post("/runs/inbound/leads?wait=9", 202, leads=[ACME])["run"]["paused_for"] == "user"


def test_the_diff_shows_what_a_refresh_changed_even_after_a_retry(api, rig):
    rig.web.sites[ACME] = employer()
    api.post("/runs", 201, name="inbound", leads=[ACME], icp=HIRING)
    rig.drain()
    rig.web.sites[ACME] = employer(SDR)
    for _ in range(2):
        api.post("/runs/inbound/refresh", 202, key="monday", max_age=0, budget=1)
        rig.drain()

    assert [flip["to"] for flip in api.get("/runs/inbound/diff")["flips"]] == ["fit"]


def test_a_lead_is_accepted_even_if_the_server_stops_or_has_no_key(shell, world):
    world.web.sites[ACME] = acme()
    api = Api.started_by(shell)
    api.post("/runs", 201, name="inbound")
    arrived, release = hold_the_model(world)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(api.post, "/runs/inbound/leads?wait=60", 202, leads=[ACME])
        assert arrived.wait(60)
        api.server.terminate()
        assert waiting.result()["results"][0]["lf_status"] == "running"
    release.set()
    api.server.ends_with(0)

    del shell.env["ANTHROPIC_API_KEY"]
    api = Api.started_by(shell)
    assert api.post("/runs/inbound/leads", leads=[ACME])["results"][0]["lf_segment"] == "fit"
    answer = api.post("/runs/inbound/leads?wait=60", 202, leads=["new.example"])
    assert "ANTHROPIC_API_KEY" in answer["run"]["trouble"]
    api.post("/runs", 503, name="other", leads=[ACME])
