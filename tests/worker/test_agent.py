"""Tests the agent's loop, by having a scripted model drive it into each of its bounds."""

import itertools
import json
import threading
from decimal import Decimal

import pytest

from leadfleet.ledger.jobs import audit
from leadfleet.records.base import now
from leadfleet.records.journal import Nudge
from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.messages import NAME, Say, call
from leadfleet.sandbox.strictness import blocks
from leadfleet.sandbox.templates import page, self_serve
from leadfleet.worker.agent import prompt
from tests.rig import ACME, PITCH, acme, fetch, note


def fetches_new_pages_for_ever():
    pages = itertools.count()
    return lambda _: fetch(f"/page-{next(pages)}")


def test_the_usual_domain_takes_one_model_call_and_three_pages(rig):
    entry = rig.judge()

    assert (entry.status, entry.segment, entry.reason) == ("done", "fit", None)
    assert rig.paths == ["/robots.txt", "/", "/pricing", "/signup"]
    assert len(rig.api.calls) == 1
    assert entry.note.model == NAME
    assert [source.url for source in entry.note.pages] == [
        f"https://{ACME}{path}" for path in ("/", "/pricing", "/signup")
    ]


def test_page_text_reaches_the_model_only_inside_tool_results(rig):
    rig.judge()

    request = rig.api.calls[0].request
    outside = [b for m in request["messages"] for b in blocks(m) if b["type"] != "tool_result"]
    assert PITCH in rig.results()[0]
    assert "Invoicing" not in json.dumps([outside, request["system"], request["tools"]])


def test_the_model_is_told_the_date_outside_the_cached_prompt(rig):
    rig.judge()
    request = rig.api.calls[0].request
    today = now().date().isoformat()

    assert today in json.dumps(request["messages"][0])
    assert today not in json.dumps([request["system"], request["tools"]])


def test_the_lists_other_columns_never_reach_the_model(rig):
    rig.web.sites[ACME] = acme()
    rig.enqueue(text=f"Contact,Email\nSecretname,secretbox@{ACME}\n")
    rig.drain()

    assert rig.entry().segment == "fit"
    assert "secret" not in json.dumps(rig.api.calls[0].request).lower()


def test_a_model_that_never_writes_a_note_ends_at_the_step_cap(rig):
    rig.api.always = fetches_new_pages_for_ever()
    entry = rig.judge()

    assert (entry.segment, entry.reason, entry.note.needs_review) == ("unknown", "step_cap", True)
    assert [c.status for c in rig.api.calls] == [200] * 8
    told = [prompt.LAST_TURN in json.dumps(c.request["messages"]) for c in rig.api.calls]
    assert told == [False] * 7 + [True]


def test_a_note_on_the_last_turn_counts(rig):
    entry = rig.judge(None, fetch("/about"), note(), max_steps=2)

    assert (entry.segment, entry.reason) == ("fit", None)


def test_the_page_limit_refuses_a_fetch_without_ending_the_attempt(rig):
    entry = rig.judge(None, fetch("/a"), fetch("/b"), fetch("/c"), note(), max_pages=5)

    assert rig.paths == ["/robots.txt", "/", "/signup", "/pricing", "/a", "/b"]
    assert "page limit" in rig.results()[-1]
    assert entry.segment == "fit"


def test_many_calls_in_one_turn_cannot_pass_the_page_limit(rig):
    burst = Say(calls=tuple(("fetch_page", {"url": f"/{n}"}) for n in range(20)))
    rig.judge(None, burst, note())

    assert len(rig.paths) == 1 + 15


def test_the_first_reading_keeps_to_the_page_limit_too(rig):
    rig.judge(max_pages=1)

    assert rig.paths == ["/robots.txt", "/"]


def test_the_same_call_a_third_time_is_no_progress(rig):
    rig.api.always = fetch("/pricing")
    entry = rig.judge()

    assert (entry.reason, len(rig.api.calls)) == ("no_progress", 3)
    assert rig.paths.count("/pricing") == 1


def test_a_turn_with_no_tool_call_gets_one_reminder(rig):
    entry = rig.judge(None, Say(text="It looks like a fit."), note())

    assert entry.segment == "fit"
    assert [e.text for e in audit.journal(rig.run, ACME) if isinstance(e, Nudge)] == [
        prompt.REMINDER
    ]


@pytest.mark.parametrize(
    "idle",
    [
        Say(text="Hmm."),
        Say(thinks=False),
        Say(text="Hmm", stop_reason="stop_sequence"),
        Say(text="Hmm", stop_reason="pause_turn"),
        Say(text="Hmm", stop_reason="a_reason_from_the_future"),
        Say(calls=note().calls, stop_reason="max_tokens"),
        Say(calls=note().calls, stop_reason="schema_enforcement_failed"),
    ],
    ids=lambda idle: idle.stop_reason or idle.text or "empty",
)
def test_a_second_turn_with_no_usable_call_is_stalled(rig, idle):
    rig.api.always = idle
    entry = rig.judge()

    assert (entry.segment, entry.reason) == ("unknown", "stalled")
    assert [c.status for c in rig.api.calls] == [200, 200]


def test_a_refusal_goes_to_review(rig):
    entry = rig.judge(None, Say(stop_reason="refusal"))

    assert (entry.reason, entry.note.needs_review, len(rig.api.calls)) == ("refused", True, 1)


def test_a_full_context_fails_the_domain_at_once(rig):
    entry = rig.judge(None, Say(stop_reason="model_context_window_exceeded"))

    assert (entry.status, entry.reason, len(rig.api.calls)) == ("failed", "model_error", 1)


def test_a_domain_stops_before_it_could_pass_its_spend_limit(rig):
    pages = itertools.count()
    rig.api.always = lambda _: Say(fetch(f"/{next(pages)}").calls, output_tokens=4000)
    entry = rig.judge(max_domain_usd=Decimal("0.007"))

    assert (entry.reason, len(rig.api.calls)) == ("cost_cap", 2)
    assert entry.cost <= 7000


def test_the_default_spend_limit_stops_a_model_that_thinks_without_end(rig):
    pages = itertools.count()
    rig.api.always = lambda _: Say(fetch(f"/{next(pages)}").calls, output_tokens=4096)
    entry = rig.judge(max_steps=30, survey_chars=8000)

    assert entry.reason == "cost_cap"
    assert entry.cost <= rig.run.version().cost_cap


def test_text_is_cut_to_the_limits_without_losing_the_prices(rig):
    filler = [f"Paragraph {n} says nothing that matters to anyone at all." for n in range(900)]
    site = acme()
    links = {"Pricing": "/pricing", "Sign up": "/signup"}
    site.pages["/"] = page("Acme", PITCH, *filler, links=links)
    site.pages["/signup"] = page("Join", *(f"Join: {line}" for line in filler))
    site.pages["/pricing"] = page(
        "Plans", *(f"Plans: {x}" for x in filler), "Team", "$19 per month"
    )
    site.pages["/more"] = page("More", *(f"More: {line}" for line in filler))
    rig.judge(
        site,
        fetch("/more"),
        fetch("/pricing"),
        note(self_serve=("met", "Sign up")),
        survey_chars=8000,
        page_chars=6000,
    )

    home, pricing, signup, more, rest_of_pricing = rig.results()
    assert 7000 < len(home + signup + pricing) <= 8000
    assert 5000 < len(more) <= 6000
    assert 5000 < len(rest_of_pricing) <= 6000
    assert "Team\n$19 per month" in pricing
    assert "$19" not in rest_of_pricing


def test_an_attempt_ends_at_its_deadline(rig):
    rig.web.delay_s = 0.3
    entry = rig.judge(deadline_s=0.5, max_attempts=1)

    assert (entry.status, entry.reason, rig.api.calls) == ("failed", "deadline", [])


@pytest.mark.parametrize(
    "cut",
    [Say(output_tokens=5000), Say(calls=note().calls, stop_reason="schema_enforcement_failed")],
    ids=["in thinking", "schema"],
)
def test_a_turn_that_was_cut_off_is_asked_again(rig, cut):
    entry = rig.judge(None, fetch("/about"), cut, fetch("/team"), note())

    assert (entry.segment, [c.status for c in rig.api.calls]) == ("fit", [200] * 4)


LARGE_ICP = 'name = "Large"' + "".join(
    f'\n[[criteria]]\nid = "c{n}"\nquestion = "Is it {n}?"' for n in range(20)
)


def test_the_room_for_an_answer_grows_with_the_icp(rig):
    rig.judge(icp=LARGE_ICP)

    assert rig.api.calls[0].request["max_tokens"] == 6646


def test_the_room_for_an_answer_triples_after_a_cut(rig):
    rig.judge(None, Say(output_tokens=7000), icp=LARGE_ICP)

    assert [c.request["max_tokens"] for c in rig.api.calls] == [6646, 19_938]


def test_the_room_for_an_answer_never_grows_if_it_is_set(rig):
    rig.judge(None, Say(output_tokens=7000), icp=LARGE_ICP, max_output_tokens=5000)

    assert [c.request["max_tokens"] for c in rig.api.calls] == [5000, 5000]


@pytest.mark.parametrize(("settings", "sent"), [({}, None), ({"effort": "low"}, {"effort": "low"})])
def test_effort_is_sent_only_if_it_is_set(rig, settings, sent):
    rig.judge(**settings)

    assert [c.request.get("output_config") for c in rig.api.calls] == [sent]


def test_a_change_of_effort_makes_a_new_version(rig):
    rig.judge()
    before = rig.run.version().id
    rig.judge(effort="low")

    assert rig.run.version().id != before
    assert [c.request.get("output_config") for c in rig.api.calls[1:]] == [{"effort": "low"}]


def test_a_transient_error_gets_three_attempts(rig):
    site = acme()
    site.pages["/"] = Reply(status=503)
    entry = rig.judge(site)

    assert (entry.status, entry.reason, entry.segment) == ("failed", "http_error", None)
    assert rig.paths.count("/") == 3
    assert not rig.api.calls


def test_a_permanent_error_gets_one_attempt(rig):
    site = acme()
    site.pages["/"] = Reply(status=404)

    assert rig.judge(site).reason == "http_error"
    assert rig.paths.count("/") == 1


def test_the_ledger_doubles_the_wait_between_attempts(rig):
    rig.web.sites[ACME] = acme()
    rig.web.sites[ACME].pages["/"] = Reply(status=503)
    rig.enqueue(ACME, retry_delay_s=1000)
    runner = rig.runner()
    due = f"{rig.run.key}:{rig.job().version}:due"
    waits = []
    for _ in range(2):
        assert runner.handle(rig.job()) == "will retry: http_error"
        assert runner.handle(rig.job()) == "skipped: early"
        waits.append(rig.store.command("ZSCORE", due, ACME) / 1000 - rig.store.command("TIME")[0])
        rig.store.command("ZADD", due, 0, ACME)

    assert waits == pytest.approx([1000, 2000], abs=100)


@pytest.mark.parametrize(
    "url",
    [
        "https://other.example/",
        "https://acme.example.other.example/",
        "https://acme.example@other.example/",
        "https://acme.example:8443/",
        "//other.example/x",
        "file:///etc/hostname",
        7,
    ],
)
def test_the_model_cannot_leave_the_domain(rig, url):
    rig.web.sites["other.example"] = rig.web.sites["acme.example.other.example"] = acme()
    entry = rig.judge(None, fetch(url), note())

    assert len(rig.web.visits) == 4
    assert "Only web pages on acme.example" in rig.results()[-1]
    assert entry.segment == "fit"


def test_bad_tool_calls_get_a_sentence_back(rig):
    entry = rig.judge(None, call("send_email", to="x"), call("write_note", criteria="all"), note())

    assert "no such tool" in rig.results()[-2]
    assert "schema" in rig.results()[-1]
    assert entry.segment == "fit"


def test_twenty_sites_in_flight_each_get_their_own_note(rig):
    domains = [f"firm{n}.example" for n in range(20)]
    for n, domain in enumerate(domains):
        rig.web.sites[domain] = self_serve(
            f"Firm {n}", f"Tool {n} software for teams.", f"${n + 1} a day"
        )
    arrived = threading.Barrier(20)

    def answer_once_all_have_asked(_):
        arrived.wait(30)

    rig.api.always = answer_once_all_have_asked
    rig.enqueue(*domains)
    rig.drain(threads=20)

    for n, domain in enumerate(domains):
        made = rig.entry(domain).note
        assert (made.domain, made.company, made.segment) == (domain, f"Firm {n}", "fit")
        assert made.evidence[2].quote == f"${n + 1} a day"
        assert made.evidence[2].url == f"https://{domain}/pricing"
