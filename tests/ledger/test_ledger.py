"""Tests of leases, fencing, the journal, the sweeper and the checks on a Redis server."""

from collections import Counter

import pytest
import redis

from leadfleet.errors import BadInput
from leadfleet.findings.history import IcpHistory
from leadfleet.ledger import codec
from leadfleet.ledger.fleet import broker
from leadfleet.ledger.fleet.call_rate import CallRate
from leadfleet.ledger.fleet.hosts import Hosts
from leadfleet.ledger.formats import open_format
from leadfleet.ledger.health import check_server
from leadfleet.ledger.jobs import audit
from leadfleet.ledger.jobs.lease import Fenced, Halted, Lease, Unclaimed, claim, renew
from leadfleet.ledger.runs import run_state
from leadfleet.ledger.runs.catalog import all_runs
from leadfleet.ledger.runs.deletion import delete_run
from leadfleet.ledger.store import Store
from leadfleet.records.codes import Failure, Reason
from leadfleet.records.journal import Attempt, LeaseLost, Nudge, Opening, ToolResult
from leadfleet.records.status import Pause
from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.messages import error
from leadfleet.worker.agent import prompt
from leadfleet.worker.agent.sources.assignment import Assignment
from tests.rig import ACME, acme, fetch, note

FAILURE = Failure(reason=Reason.DNS, detail="No such name.")


class Killed(BaseException):
    """Unwinds a worker's thread with no chance to tidy up."""


def take(rig, domain=ACME):
    return claim(rig.store, rig.job(domain), 30)


def fail(lease):
    job = Assignment(lease.origin, lease.version, lease.entry.inputs, lease.recheck)
    lease.finish(*job.finish(FAILURE, lease.site, IcpHistory()), FAILURE, (), {})


def sweep(rig, *, later=False):
    """Sweep once, and return the (urgent, fresh) domains.

    With `later`, it is as if a grace period had passed since the last sweep.
    """
    now_ms = rig.store.command("TIME")[0] * 1000
    rig.store.command("HSET", rig.run.key, "woke_at", 0, "swept_at", now_ms + 5000)
    if later:
        rig.store.command("HSET", rig.run.key, "marked_at", 0)
    sent = rig.store.script("sweep", [rig.run.key], 3, 2500)
    return tuple([job.decode().split()[1] for job in jobs] for jobs in sent)


def page_texts(events):
    return [event.text for event in events if isinstance(event, ToolResult)]


def age_messages(rig):
    for job in rig.store.command("ZRANGE", f"{rig.run.key}:sent", 0, -1):
        rig.store.command("ZINCRBY", f"{rig.run.key}:sent", -60_000, job)


def test_a_second_copy_of_a_message_claims_nothing(rig):
    rig.enqueue(ACME)
    lease = take(rig)

    assert take(rig) is Unclaimed.HELD
    fail(lease)
    assert take(rig) is Unclaimed.ENDED


def test_a_replaced_lease_can_neither_write_nor_fetch_nor_spend(rig):
    rig.enqueue(ACME)
    old = take(rig)
    rig.lapse()
    new = take(rig)
    pace = CallRate(rig.store, "account", "model")

    assert new.token > old.token
    for action in (
        lambda: old.record(Nudge(text="late")),
        lambda: Hosts(old).take_turn(ACME, 1),
        lambda: old.reserve(1, pace, pace.slot()),
        lambda: fail(old),
        lambda: old.hand_back("late"),
    ):
        with pytest.raises(Fenced):
            action()
    assert rig.entry().status == "running"


def test_a_lapsed_lease_holds_until_another_claim_replaces_it(rig):
    rig.enqueue(ACME)
    lease = take(rig)
    rig.lapse()
    lease.record(Nudge(text="paid for"))
    renew(rig.store, [lease], 30)

    assert take(rig) is Unclaimed.HELD


def test_a_dead_holders_host_turn_passes_to_its_successor(rig):
    rig.enqueue(ACME, "other.example")
    assert Hosts(take(rig)).take_turn(ACME, 600) == 0
    assert Hosts(take(rig, "other.example")).take_turn(ACME, 600) > 0

    rig.lapse()
    assert Hosts(take(rig)).take_turn(ACME, 600) == 0


def test_the_fourth_crash_ends_a_domain(rig):
    rig.enqueue(ACME)
    claims = []
    for _ in range(5):
        claims.append(claim(rig.store, rig.job(), 30, alone=True))
        rig.lapse()

    assert [type(c) for c in claims[:4]] == [Lease] * 4
    assert claims[4] is Unclaimed.CRASHED
    assert (rig.entry().status, rig.entry().reason) == ("failed", "crashed")
    with pytest.raises(Fenced):
        fail(claims[3])


def test_a_process_runs_one_repeatedly_crashed_domain_at_a_time(rig):
    domains = (ACME, "other.example")
    rig.web.sites |= {domain: acme() for domain in domains}
    rig.enqueue(*domains)
    for domain in domains * 2:
        take(rig, domain)
        rig.lapse(domain)
    runner = rig.runner()
    meanwhile = []
    rig.api.script(ACME, lambda _: meanwhile.append(runner.handle(rig.job("other.example"))))

    assert runner.handle(rig.job()) == "fit"
    assert meanwhile == ["skipped: suspect"]
    assert rig.entry("other.example").status == "queued"


@pytest.mark.parametrize("step", range(1, 11))
def test_a_retry_repeats_only_the_request_that_was_in_flight(rig, monkeypatch, step):
    site = rig.web.sites[ACME] = acme()
    site.pages["/pricing"] = Reply(status=302, headers={"Location": "/plans"})
    site.pages["/plans"] = site.pages["/about"] = acme().pages["/pricing"]
    rig.api.always = lambda request: fetch("/about") if len(request["messages"]) == 3 else note()
    rig.enqueue(ACME)

    writes = Counter()
    record = Lease.record

    def die_before_a_write(lease, *events, **pages):
        writes["made"] += 1
        if writes["made"] == step + 1:
            raise Killed
        record(lease, *events, **pages)

    monkeypatch.setattr(Lease, "record", die_before_a_write)
    with pytest.raises(Killed):
        rig.runner().handle(rig.job())
    rig.lapse()
    rig.drain()

    assert rig.entry().segment == "fit"
    assert len(rig.web.visits) + len(rig.api.calls) <= 6 + 2 + 1
    lost = [event for event in audit.journal(rig.run, ACME) if isinstance(event, LeaseLost)]
    assert rig.run.status().doubtful == lost[0].doubtful
    assert (lost[0].doubtful > 0) == (len(rig.api.calls) == 3)


def test_every_write_may_land_while_its_reply_is_lost(rig, monkeypatch):
    site = rig.web.sites[ACME] = acme()
    answers = iter([Reply(status=503), site.pages["/"]])
    site.pages["/"] = lambda: next(answers)
    evaluate = Store._evaluate
    calls = Counter()

    def lose_every_other_reply(store, name, *args):
        result = evaluate(store, name, *args)
        calls[name] += 1
        if calls[name] % 2:
            raise redis.ConnectionError
        return result

    monkeypatch.setattr(Store, "_evaluate", lose_every_other_reply)
    monkeypatch.setattr("leadfleet.ledger.store._RETRY_S", 0.001)
    rig.enqueue(ACME)
    status = rig.drain()

    assert (status.total, status.done, status.segments["fit"]) == (1, 1, 1)
    assert status.spent == rig.entry().cost == rig.entry().note.cost_usd * 10**6
    assert rig.store.fields(rig.run.key)["reserved"] == "0"
    assert audit.requests(rig.run, ACME) == len(rig.web.visits) == 5
    assert [e.number for e in audit.journal(rig.run, ACME) if isinstance(e, Attempt)] == [1, 2]
    assert len(rig.api.calls) == 1


def test_the_bounds_count_across_attempts_and_workers(rig):
    down = [error(500)] * 3
    rig.judge(
        None,
        fetch("/a"),
        *down,
        fetch("/b"),
        *down,
        fetch("/c"),
        fetch("/d"),
        max_steps=4,
        max_pages=5,
    )

    assert [e.number for e in audit.journal(rig.run, ACME) if isinstance(e, Attempt)] == [1, 2, 3]
    assert rig.entry().reason == "step_cap"
    assert rig.paths == ["/robots.txt", "/", "/signup", "/pricing", "/a", "/b"]


def test_under_another_prompt_the_transcript_starts_again_from_the_stored_pages(rig, monkeypatch):
    rig.web.sites[ACME] = acme()
    rig.api.script(ACME, fetch("/about"), error(401))
    rig.enqueue(ACME)
    rig.drain()

    monkeypatch.setitem(prompt._TEXTS, prompt.Purpose.QUALIFY, "A later release. " + prompt._SYSTEM)
    monkeypatch.setattr("leadfleet.worker.agent.brief.prompt_for", prompt.prompt_for.__wrapped__)
    run_state.resume(rig.run)
    rig.drain()

    assert rig.entry().segment == "fit"
    openings = [event for event in audit.journal(rig.run, ACME) if isinstance(event, Opening)]
    assert len({opening.prompt_version for opening in openings}) == 2
    assert len(rig.paths) == len(set(rig.paths))


def test_the_queue_holds_a_bounded_window_in_the_lists_order(rig):
    rig.enqueue("e.example", "d.example", "c.example", "b.example", "a.example")

    assert sweep(rig) == ([], ["e.example", "d.example", "c.example"])
    assert sweep(rig) == ([], [])
    take(rig, "e.example")
    assert sweep(rig) == ([], ["b.example"])


def test_a_lapsed_lease_is_sent_first_and_once(rig):
    rig.enqueue(ACME)
    take(rig)
    rig.store.command("ZADD", f"{rig.run.key}:leases", 1, f"{rig.job().version} {ACME}")

    assert take(rig) is Unclaimed.HELD
    assert sweep(rig) == ([ACME], [])
    assert sweep(rig) == ([], [])


def test_after_a_sleep_of_the_whole_machine_leases_are_given_time_to_renew(rig):
    rig.enqueue(ACME)
    take(rig)
    rig.store.command("ZADD", f"{rig.run.key}:leases", 1, f"{rig.job().version} {ACME}")
    rig.store.command("HSET", rig.run.key, "swept_at", 1)

    assert rig.store.script("sweep", [rig.run.key], 3, 60_000) == [[], []]


def test_a_message_is_sent_again_only_once_it_must_have_been_lost(rig):
    rig.enqueue(ACME)
    with broker.celery_app(rig.store.url) as app:
        assert broker.feed(rig.store, app, rig.run.id) == 1
    age_messages(rig)
    rig.store.command("HSET", rig.run.key, "mark", 0)

    assert sweep(rig, later=True) == sweep(rig, later=True) == ([], [])
    assert rig.store.command("DEL", f"{rig.run.key}:queue/1") == 1
    assert sweep(rig, later=True) == ([], [])
    assert sweep(rig, later=True) == ([], [ACME])


def test_a_pause_stops_new_work_but_keeps_the_turn_that_was_paid_for(rig):
    rig.web.sites[ACME] = acme()

    def pause_during_the_call(_request):
        run_state.pause(rig.run, Pause.USER)
        return fetch("/about")

    rig.api.script(ACME, pause_during_the_call)
    rig.enqueue(ACME)

    assert rig.drain().pause == "user"
    assert "/about" not in rig.paths
    assert take(rig) is Unclaimed.HALTED

    run_state.resume(rig.run)
    rig.drain()
    assert len(rig.api.calls) == 2
    assert {e.number for e in audit.journal(rig.run, ACME) if isinstance(e, Attempt)} == {1}


def test_a_new_version_halts_work_on_the_old(rig):
    rig.enqueue(ACME)
    lease = take(rig)
    rig.enqueue(ACME, model="claude-sonnet-5-6")

    with pytest.raises(Halted):
        lease.check()


def test_the_journal_gives_back_exactly_what_the_model_was_shown(rig):
    site = acme()
    site.pages["/en"] = site.pages["/"]
    site.pages["/"] = Reply(status=302, headers={"Location": "/en"})
    rig.judge(site, fetch("/pricing"), note())

    assert page_texts(audit.journal(rig.run, ACME)) == rig.results()


def test_the_note_and_audit_trail_outlast_the_page_text(rig):
    rig.judge()
    pages = f"lf:snapshot:{ACME}"
    assert rig.store.command("TTL", pages) == pytest.approx(7 * 86_400, abs=600)
    before = audit.journal(rig.run, ACME)
    rig.store.command("DEL", pages)

    after = audit.journal(rig.run, ACME)
    assert rig.entry().note.evidence[2].quote == "$19 per month"
    assert [event.kind for event in after] == [event.kind for event in before]
    assert [bool(text) for text in page_texts(before)] == [True, True, True]
    assert page_texts(after) == ["", "", ""]


def test_delete_frees_all_that_the_run_stored(rig):
    rig.judge()
    rig.enqueue(ACME, "other.example", "third.example")
    lease = take(rig, "other.example")
    with broker.celery_app(rig.store.url) as app:
        broker.feed(rig.store, app, rig.run.id)
    delete_run(rig.run)
    with pytest.raises(Fenced):
        lease.record(Nudge(text="late"))

    left = {key.decode() for key in rig.store.command("KEYS", "*")}
    never_expiring = {key for key in left if rig.store.command("TTL", key) < 0}
    assert never_expiring == left & {"lf:format", "lf:token"}
    assert not any(rig.run.id in key for key in left)
    assert all_runs(rig.store) == []


def test_no_secret_is_stored(rig):
    rig.judge(None, error(400, f"Bad key {rig.settings.api_key()}"))

    record = rig.store.command("HGETALL", f"lf:company:{ACME}")
    (batch,) = (value for name, value in record.items() if name.startswith(b"journal:"))

    assert b"Bad key" in codec.decompress(batch)
    assert rig.settings.api_key() not in codec.decompress(batch).decode() + rig.entry().detail


def test_a_newer_format_is_refused(store):
    store.command("SET", "lf:format", 99)

    with pytest.raises(BadInput, match="Upgrade leadfleet"):
        open_format(store)


@pytest.fixture
def configure(store):
    changed = {}

    def configure(name, value):
        changed.setdefault(name, store.command("CONFIG", "GET", name)[1])
        store.command("CONFIG", "SET", name, value)

    yield configure
    for name, value in changed.items():
        store.command("CONFIG", "SET", name, value)


def test_a_redis_with_the_right_settings_gets_no_warning(store):
    assert check_server(store, 1_000_000) == []


def test_a_redis_that_could_evict_the_ledger_is_refused(store, configure):
    configure("maxmemory-policy", "volatile-lru")

    with pytest.raises(BadInput, match="noeviction"):
        check_server(store)


def test_a_redis_that_is_too_small_gets_a_warning(store, configure):
    configure("maxmemory", "50mb")

    (warning,) = check_server(store, 10_000)
    assert "too small" in warning


def test_a_redis_that_does_not_persist_gets_a_warning(store, configure):
    configure("appendonly", "no")

    (warning,) = check_server(store, 10_000)
    assert "does not persist" in warning


def test_a_redis_with_two_weaknesses_gets_a_warning_for_each(store, configure):
    configure("maxmemory", "50mb")
    configure("appendonly", "no")

    assert len(check_server(store, 10_000)) == 2
