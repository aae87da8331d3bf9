"""Events for a run that finishes or pauses."""

import pytest

from leadfleet.app.results import company_details
from leadfleet.app.results.changes import changes
from leadfleet.app.runs import deleting, run_control, watching
from leadfleet.app.runtime import webhook
from leadfleet.app.runtime.scheduler import Scheduler
from leadfleet.app.runtime.work import subscribe_webhook
from leadfleet.ledger.runs.run import Run
from leadfleet.records.codes import Segment
from tests.app.receiver import SECRET, Receiver
from tests.lookup.conftest import _no_waiting  # noqa: F401
from tests.lookup.steps import OAK, firm, look_up
from tests.rig import ACME, HIRING, SDR, acme, employer, eventually

SAAS = '[[criteria]]\nid = "saas"\nquestion = "Is it SaaS?"\n'


@pytest.fixture
def receiver(rig, monkeypatch):
    monkeypatch.setattr(webhook, "_QUICK_RETRY_S", 0)
    with Receiver() as server:
        rig.overrides |= {"webhook_url": f"{server.url}/hook-secret", "webhook_secret": SECRET}
        server.send_due = webhook.Webhook(rig.settings, rig.store).send_due
        rig.web.sites[ACME] = acme()
        yield server


def start(rig, name="leads", **order):
    subscribe_webhook(rig.app, Run(rig.store, name))
    rig.enqueue(ACME, name=name, order=order)


def test_each_pause_and_each_finish_is_told_once_as_it_was_then(rig, receiver):
    start(rig, budget=0)
    rig.drain()
    run_control.resume(rig.app, "leads", 1)
    rig.drain()
    start(rig)
    start(rig, "all reused")
    receiver.send_due()
    receiver.send_due()

    told = sorted(
        (e["timestamp"], e["type"], e["data"]["paused_for"], e["data"]["done"])
        for _, e in receiver.got
    )
    assert [event[1:] for event in told] == [
        ("run.paused", "budget", 0),
        ("run.finished", None, 1),
        ("run.finished", None, 1),
    ]
    assert b"hook-secret" not in b"".join(rig.store.command("KEYS", "*"))


def test_an_event_that_was_not_taken_comes_again_with_the_same_id_until_it_is(
    rig, receiver, monkeypatch
):
    monkeypatch.setattr(webhook, "RETRY_AFTER_S", (0,) * 9)
    start(rig)
    rig.drain()
    for receiver.status in (503, 404, 200, 200):
        receiver.send_due()

    assert receiver.got == receiver.got[:1] * 5


def test_a_name_cannot_call_a_slack_channel(rig, receiver):
    start(rig, "<!channel> & co")
    rig.drain()
    receiver.send_due()

    assert receiver.got[0][1]["text"].startswith("The run &lt;!channel&gt; &amp; co is finished")


def test_a_run_that_had_no_webhook_is_not_told_of_later(rig, receiver):
    rig.judge()
    receiver.send_due()

    assert receiver.got == []


def test_run_and_a_shared_fleet_both_send_theirs(rig, receiver, shell):
    hook = {"LEADFLEET_WEBHOOK_URL": receiver.url, "LEADFLEET_WEBHOOK_SECRET": SECRET}
    shell("run", shell.write_list([ACME]), **hook)
    assert [event["data"]["name"] for _, event in receiver.got] == ["leads"]

    shell.shared_redis()
    shell("enqueue", shell.write_list([ACME], "shared.csv"))
    shell.start("worker", **hook)
    eventually(lambda: [event["data"]["name"] for _, event in receiver.got] == ["leads", "shared"])


def test_an_event_names_each_new_fit_once_and_none_that_a_person_has_decided(rig, receiver):
    starts, decided, always = rig.firms(3)
    rig.web.sites |= {starts: employer(), decided: employer(), always: employer(SDR)}
    subscribe_webhook(rig.app, Run(rig.store, "leads"))
    rig.enqueue(starts, decided, always, icp=HIRING)
    rig.drain()
    company_details.decide(rig.app, "leads", decided, Segment.NOT_FIT)
    rig.web.sites |= {starts: employer(SDR), decided: employer(SDR)}
    for _ in range(2):
        rig.refresh(max_age=0)
        rig.drain()
    receiver.send_due()

    events = sorted((event for _, event in receiver.got), key=lambda event: event["timestamp"])
    assert [event["data"]["new_fits"] for event in events] == [[always], [starts], []]
    assert events[1]["text"].endswith(f"New fits: {starts}.")


def test_an_event_has_the_changed_answers_of_a_company_that_was_a_fit_already(rig, receiver):
    subscribe_webhook(rig.app, Run(rig.store, "leads"))
    rig.judge(employer(), icp=f'{HIRING}kind = "nice"\n{SAAS}')
    rig.web.sites[ACME] = employer(SDR)
    rig.refresh(max_age=0)
    rig.drain()
    receiver.send_due()

    event = max((event for _, event in receiver.got), key=lambda event: event["timestamp"])
    ((answer,),) = [company["answers"] for company in event["data"]["changes"]]
    assert (answer["old"]["verdict"], answer["new"]["quote"]) == ("not_met", SDR)
    assert f'Is it hiring SDRs? met, was not_met. "{SDR}"' in event["text"]


def test_the_schedules_of_three_lists_give_one_message(rig, receiver):
    for name in "abc":
        rig.judge(employer(), icp=HIRING, name=name)
        watching.watch(rig.app, name)
    rig.web.sites[ACME] = employer(SDR)
    rig.age(None, 7)

    def finish(work):
        rig.run = work.run
        rig.drain()

    for _ in range(6):
        Scheduler(rig.app, finish).tick()
    receiver.send_due()

    ((_, event),) = receiver.got
    assert (event["type"], event["data"]["change_count"]) == ("changes.found", 1)


@pytest.fixture
def pending(rig, receiver, command, monkeypatch):
    """Leave an event pending at a wrong address, and return a function that sets the right one."""
    with Receiver() as wrong:
        wrong.status = 404
        for name, value in wrong.environment.items():
            monkeypatch.setenv(name, value)
        rig.overrides["webhook_url"] = wrong.url
        start(rig)
        rig.drain()
        assert command("status", "--json")["undelivered_events"] == 1
        assert "Not yet taken by the webhook: 1 event" in command("status")
    return lambda: monkeypatch.setenv("LEADFLEET_WEBHOOK_URL", receiver.url)


def test_a_pending_event_goes_to_the_corrected_address(pending, receiver, command):
    pending()
    command("runs")

    assert [event["type"] for _, event in receiver.got] == ["run.finished"]
    assert command("status", "--json")["undelivered_events"] == 0


def test_another_folders_webhook_does_not_get_it(pending, receiver, command, monkeypatch, tmp_path):
    (tmp_path / "other").mkdir()
    monkeypatch.chdir("other")
    pending()
    command("runs")

    assert receiver.got == []


def test_a_process_that_still_has_the_old_address_cannot_undo_a_correction(
    pending, rig, receiver, command
):
    pending()
    command("runs")
    start(rig, "later")
    command("runs")

    assert [event["data"]["name"] for _, event in receiver.got] == ["leads", "later"]


def test_news_that_a_deleted_run_found_is_told_for_another_list(rig, receiver):
    for name in "ab":
        rig.judge(employer(), icp=HIRING, name=name)
        watching.watch(rig.app, name)
    rig.web.sites[ACME] = employer(SDR)
    rig.age(None, 7)

    def finish(work):
        rig.run = work.run
        rig.drain()
        if work.name == "a":
            deleting.delete_run(rig.app, "a")

    for _ in range(4):
        Scheduler(rig.app, finish).tick()
    receiver.send_due()

    assert [event["data"]["change_count"] for _, event in receiver.got] == [1]


@pytest.mark.usefixtures("_no_waiting")
def test_an_event_keeps_an_unconfirmed_website_apart_from_the_new_fits(rig, receiver):
    rig.web.sites |= {"oak.com": firm("Oak", address=""), "elm.com": firm("Elm")}
    subscribe_webhook(rig.app, Run(rig.store, "leads"))
    look_up(rig, OAK, "Elm Ltd,Leeds,")
    receiver.send_due()

    ((_, event),) = receiver.got
    data = event["data"]
    assert (data["new_fits"], data["new_fit_count"]) == (["elm.com"], 1)
    assert data["unconfirmed_fits"] == ["oak.com"]
    assert event["text"].endswith("New fits: elm.com. Fits whose website is unconfirmed: 1.")


@pytest.mark.usefixtures("_no_waiting")
def test_news_of_an_unconfirmed_website_says_so_until_a_person_decides(rig, receiver):
    rig.web.sites[ACME] = employer()
    subscribe_webhook(rig.app, Run(rig.store, "leads"))
    look_up(rig, "Acme Ltd,Leeds,", icp=HIRING)
    rig.web.sites[ACME] = employer(SDR)
    rig.refresh(max_age=0)
    rig.drain()
    receiver.send_due()

    event = max((event for _, event in receiver.got), key=lambda event: event["timestamp"])
    assert [news["is_unconfirmed"] for news in event["data"]["changes"]] == [True]
    assert f"{ACME} (now fit, website unconfirmed" in event["text"]
    company_details.decide(rig.app, "leads", ACME, Segment.FIT)
    assert [news.is_unconfirmed for news in changes(rig.app, None).companies] == [False]
