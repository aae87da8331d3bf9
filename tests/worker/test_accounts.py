"""Tests keys, workspaces, gateways and clouds, and which errors are the account's fault."""

import json
import ssl
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest
import trustme

from leadfleet.app.runs import run_control
from leadfleet.config.settings import load_settings
from leadfleet.errors import BadInput
from leadfleet.ledger.runs import run_state
from leadfleet.producer.requeue import requeue, select
from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.messages import Say, error
from leadfleet.sandbox.standin import KEY, StandIn
from leadfleet.worker.agent.tool_schemas import tool
from leadfleet.worker.fetch.route import Route
from leadfleet.worker.model.access import Access
from tests.rig import ACME, acme, billed, eventually, note

HAIKU = "claude-haiku-5-5"


def test_a_key_with_no_workspace_is_refused_until_the_workspace_is_set(rig):
    rig.api.workspace = "wrkspc_1"
    with pytest.raises(BadInput, match="ANTHROPIC_WORKSPACE_ID"):
        Access(rig.settings).check_model(HAIKU)

    assert rig.judge(anthropic_workspace_id="wrkspc_1").segment == "fit"
    Access(rig.settings).check_model(HAIKU)


@pytest.mark.parametrize(("status", "count", "threads"), [(400, 12, 1), (403, 12, 6), (400, 2, 1)])
def test_one_refusal_after_another_only_pauses_the_run(rig, status, count, threads):
    rig.api.always = lambda _: error(status, f"Over budget at call {len(rig.api.calls)}")
    rig.enqueue(*rig.firms(count))

    for _ in range(2):
        paused = rig.drain(threads)
        assert (paused.pause, paused.failed, paused.queued) == ("refused", 0, count)
        assert "Over budget" in paused.why_paused
        run_state.resume(rig.run)
    assert len({visit.host for visit in rig.web.visits}) <= 5 + 2 * (threads - 1) + 1
    rig.api.always = None
    assert rig.drain(threads).segments["fit"] == count


def test_domains_that_a_gateway_refuses_fail_alone_even_when_they_are_all_that_is_tried(rig):
    domains = sorted(rig.firms(12))
    for domain in domains[::2]:
        rig.api.script(domain, *[error(403, "Blocked by policy")] * 2)
    rig.enqueue(*domains)
    assert rig.drain().reasons == {"model_error": 6}

    requeue(rig.run, select(rig.run))
    status = rig.drain()
    assert (status.state, status.failed, status.done) == ("finished", 6, 6)


def test_refusals_that_only_happened_to_come_in_a_row_pause_the_run_once(rig):
    domains = sorted(rig.firms(6))
    for domain in domains[:5]:
        rig.api.script(domain, *[error(403)] * 2)
    rig.enqueue(*domains)
    assert rig.drain().pause == "refused"

    run_state.resume(rig.run)
    rig.runner().handle(rig.job(domains[5]))
    status = rig.drain()
    assert (status.state, status.failed, status.done) == ("finished", 5, 1)


def test_a_slow_model_is_waited_for_however_little_working_time_is_left(rig):
    rig.api.delay_s = 1.5
    entry = rig.judge(deadline_s=1)

    assert (entry.segment, len(rig.api.calls), rig.run.status().doubtful) == ("fit", 1, 0)


def test_a_model_that_is_too_slow_is_not_called_again_until_it_gets_more_time(rig):
    rig.api.delay_s = 0.6
    rig.enqueue(*rig.firms(3), call_timeout_s=0.2)
    status = rig.drain(threads=3)
    assert (status.pause, len(rig.api.calls)) == ("refused", 3)
    assert "LEADFLEET_CALL_TIMEOUT_S" in status.why_paused

    rig.overrides["call_timeout_s"] = 30
    run_control.resume(rig.app, None)
    assert rig.drain(threads=3).segments["fit"] == 3


def test_the_surcharge_for_us_only_inference_counts_against_the_budget(rig):
    rig.api.inference_geo = "us"
    rig.api.always = Say(note().calls, output_tokens=4096)
    rig.enqueue(*rig.firms(6), order={"budget": Decimal("0.012")})
    status = rig.drain()

    assert status.pause == "budget"
    assert billed(rig.api) <= status.spent <= min(billed(rig.api) + 6, 12_000)


@pytest.mark.parametrize("kind", ["input_tokens", "output_tokens", "cache_read_input_tokens"])
def test_a_negative_token_count_is_charged_as_the_worst_case(rig, kind):
    block = {"type": "tool_use", "id": "x", "name": "write_note", "input": note().calls[0][1]}
    usage = {"input_tokens": 1, "output_tokens": 1, kind: -(10**7)}
    message = {"content": [block], "stop_reason": "tool_use", "usage": usage}
    entry = rig.judge(None, Reply(json.dumps(message)))

    assert entry.segment == "fit"
    assert rig.run.status().spent == entry.cost > 2048


def test_a_run_that_waits_on_a_rate_limit_holds_up_no_other_account(rig):
    rig.web.sites[ACME] = acme()
    rig.api.script(ACME, error(429, retry_after_s=600))
    rig.enqueue(ACME)
    limited = rig.run
    runner = rig.runner()
    with ThreadPoolExecutor() as pool, StandIn() as other:
        pool.submit(runner.handle, rig.job())
        try:
            eventually(lambda: limited.status().wait == "rate_limit")
            assert rig.judge(name="other", anthropic_base_url=other.url).segment == "fit"
        finally:
            runner.stopping.set()


@pytest.fixture
def authority(rig):
    """Point the rig at an API with TLS, and yield the untrusted CA that signed its certificate."""
    authority = trustme.CA()
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    api = StandIn()
    api.socket = tls.wrap_socket(api.socket, server_side=True)
    rig.overrides |= {"anthropic_base_url": api.url.replace("http", "https")}
    with api:
        yield authority


@pytest.mark.usefixtures("authority")
def test_the_model_check_names_an_untrusted_certificate(rig):
    with pytest.raises(BadInput, match=r"certificate is not trusted.*SSL_CERT_FILE"):
        Access(rig.settings).check_model(HAIKU)


def test_an_untrusted_certificate_pauses_the_run_until_the_systems_store_has_it(
    rig, authority, monkeypatch, tmp_path
):
    rig.judge(outage_s=0.2)
    assert "certificate is not trusted" in rig.run.status().why_paused

    authority.cert_pem.write_to_path(tmp_path / "store.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "store.pem"))
    assert rig.judge(outage_s=60).segment == "fit"


def test_sites_are_verified_against_the_systems_store(rig, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(rig.world.ca_bundle))
    rig.route = Route.from_settings(rig.settings.model_copy(update={"ca_bundle": None}))
    rig.enqueue(*rig.firms(1))

    assert rig.drain().segments["fit"] == 1


def test_a_gateways_token_serves_as_the_key(rig, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", KEY)
    token = load_settings().anthropic_auth_token
    assert rig.judge(anthropic_api_key=None, anthropic_auth_token=token).segment == "fit"

    rig.overrides["anthropic_auth_token"] = "wrong"
    with pytest.raises(BadInput, match="ANTHROPIC_AUTH_TOKEN"):
        Access(rig.settings).check_key()


def test_bedrock_has_its_own_price(rig):
    rig.api.is_bedrock = True
    entry = rig.judge(model=f"anthropic.{HAIKU}")

    assert entry.cost == pytest.approx(billed(rig.api) * 1.1, abs=1)


@pytest.fixture
def bedrock(rig):
    """Return access to a stand-in for Bedrock."""
    rig.api.is_bedrock = True
    rig.overrides["model"] = f"anthropic.{HAIKU}"
    return Access(rig.settings)


def test_bedrock_passes_the_model_check(bedrock):
    bedrock.check_model(f"anthropic.{HAIKU}")


def test_bedrock_has_no_batches(bedrock):
    with pytest.raises(BadInput, match="no Message Batches") as refusal:
        bedrock.check_batches()

    assert refusal.value.message[-1].options == ("no_batch",)


@pytest.mark.parametrize(
    ("model", "is_strict"),
    [(HAIKU, True), (f"anthropic.{HAIKU}", False), (f"eu.anthropic.{HAIKU}", False)],
)
def test_tools_are_strict_except_on_bedrock(rig, model, is_strict):
    rig.api.is_bedrock = not is_strict
    assert rig.judge(model=model).segment == "fit"

    assert {"strict" in tool for tool in rig.api.calls[0].request["tools"]} == {is_strict}


def test_the_stand_in_for_bedrock_refuses_a_strict_tool(rig):
    rig.api.is_bedrock = True
    request = {
        "model": f"anthropic.{HAIKU}",
        "max_tokens": 10,
        "messages": [{"role": "user", "content": "Are you ready?"}],
        "tools": [tool("answer", "Say yes or no.")],
    }

    assert rig.api.messages(request).status == 400
