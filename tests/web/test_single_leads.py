"""Tests one lead as a flat JSON object or a form post, and its event."""

import pytest

from leadfleet.app.runs import deleting
from leadfleet.app.runtime import webhook
from leadfleet.ledger.runs.run import Run
from leadfleet.sandbox.templates import sales_only
from tests.app.receiver import SECRET, Receiver
from tests.rig import ACME, PITCH, acme, eventually
from tests.shell import Api

LEAD = {"name": "Sam Oak", "email": f"sam@{ACME}"}


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server


@pytest.fixture
def api(rig, review, receiver):
    """Serve the API with an empty run. A test does the work, and sends the events."""
    hook = {"webhook_url": receiver.url, "webhook_secret": SECRET}
    rig.overrides |= hook
    rig.web.sites[ACME] = acme()
    api = Api(review(None, api_token=Api.TOKEN, host_gap_s=0, **hook))
    api.post("/runs", 201, name="inbound")
    rig.run = Run(rig.store, "inbound")
    return api


def send(api, **request):
    return api.session.post(f"{api.url}/runs/inbound/leads", timeout=30, **request)


def events(rig, receiver):
    """Send every event, and return them all."""
    sender = webhook.Webhook(rig.settings, rig.store)
    eventually(lambda: sender.send_due() or not rig.store.command("KEYS", "lf:event:*"), 10)
    return [event for _, event in receiver.got]


@pytest.mark.parametrize(
    "request_",
    [{"json": LEAD}, {"data": LEAD}, {"data": LEAD, "files": {"cv": ("cv.pdf", b"%PDF")}}],
    ids=["json", "form", "multipart"],
)
def test_a_lead_is_taken_flat_or_as_a_form(api, request_):
    answer = send(api, **request_)

    (row,) = answer.json()["results"]
    assert (answer.status_code, row["name"], row["lf_domain"]) == (202, "Sam Oak", ACME)
    assert "cv" not in row


@pytest.mark.parametrize(
    ("request_", "says"),
    [
        ({"json": {}}, "has no lead"),
        ({"json": [ACME]}, "not a JSON object"),
        ({"data": {'{"leads": []}': ""}}, "Content-Type: application/json"),
        ({"json": {"company": "Oak"}}, "`find_domains`"),
    ],
)
def test_a_body_with_no_usable_lead_is_refused_with_the_fix(api, request_, says):
    answer = send(api, **request_)

    assert (answer.status_code, says in answer.json()["error"]["message"]) == (400, True)


def test_each_lead_gets_one_event_with_its_verdict_in_place_of_the_runs_end(api, rig, receiver):
    rig.web.sites["birch.example"] = sales_only("Birch", PITCH, pricing_page=True)
    for _ in range(2):
        send(api, json=LEAD, headers={"Idempotency-Key": "form-1"})
    send(api, data={"website": "birch.example"})
    send(api, data={"email": "jo@gmail.com"})
    webhook.Webhook(rig.settings, rig.store).send_due()
    assert [event["data"]["reason"] for _, event in receiver.got] == ["shared_platform"]
    rig.drain()

    told = events(rig, receiver)

    assert [event["type"] for event in told] == ["lead.judged"] * 3
    by_domain = {event["data"]["domain"]: event for event in told}
    assert by_domain[ACME]["data"]["row"]["email"] == LEAD["email"]
    assert by_domain[ACME]["text"].startswith(f"{ACME} (inbound): fit. ")
    birch = by_domain["birch.example"]["data"]
    assert (birch["segment"], "?" in birch["why"]) == ("not_fit", True)


def test_a_list_of_leads_after_a_single_one_still_tells_of_the_runs_end(api, rig, receiver):
    rig.web.sites["birch.example"] = acme()
    send(api, json=LEAD)
    send(api, json={"leads": ["birch.example"]})
    rig.drain()

    assert sorted(event["type"] for event in events(rig, receiver)) == [
        "lead.judged",
        "run.finished",
    ]


def test_a_lead_that_is_forgotten_gets_no_event(api, rig, receiver):
    send(api, json=LEAD)

    deleting.forget(rig.app, ACME)

    assert events(rig, receiver) == []
