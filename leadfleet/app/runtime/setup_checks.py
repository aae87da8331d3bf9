"""Tests each thing that a run depends on, for `leadfleet doctor` and the Settings page.

Each check returns a message or raises a `Fault`. Only the model's check costs anything.
"""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import NamedTuple

from leadfleet.config.icp_file import example
from leadfleet.config.settings import Settings
from leadfleet.config.version import freeze
from leadfleet.crm.registry import VENDORS
from leadfleet.errors import Fault
from leadfleet.ledger.health import BYTES_PER_DOMAIN, check_server
from leadfleet.local.redis_server import open_store
from leadfleet.producer.requeue import domain_of
from leadfleet.records.codes import Failure
from leadfleet.records.crm_name import CrmName
from leadfleet.records.journal import Opening
from leadfleet.records.money import to_dollars
from leadfleet.records.status import Pause, pause_message
from leadfleet.worker.agent.call import next_call
from leadfleet.worker.agent.prompt import Prompt
from leadfleet.worker.agent.tool_schemas import STRING, tool
from leadfleet.worker.agent.transcript import Transcript
from leadfleet.worker.clock import process_clock
from leadfleet.worker.fetch.route import Route
from leadfleet.worker.fetch.scope import web_url
from leadfleet.worker.fetch.transport import Transport
from leadfleet.worker.model.access import Access
from leadfleet.worker.model.api_errors import ApiFault
from leadfleet.worker.model.messages_api import Api
from leadfleet.worker.ports import ScriptReply
from leadfleet.worker.render.lightpanda import Lightpanda

_MIN_FREE_BYTES = 200_000_000
_TINY_PROMPT = Prompt.of("Call ready.", tool("ready", "Say that you are ready.", word=STRING))
_TINY_PAGE = (
    b"<p id=p></p><script>p.textContent = ['Written', 'by a script. '].join(' ').repeat(9)</script>"
)


class Diagnosis(NamedTuple):
    """Holds the result of one check."""

    part: str
    is_ok: bool
    says: str  # with the fix, if it is not


def examine(settings: Settings, site: str) -> Iterator[Diagnosis]:
    """Yield the result of each check in turn. The network's fetches the robots.txt of `site`."""
    domain = domain_of(site)
    key = _diagnose("Key", lambda: check_key(settings))
    yield key
    if key.is_ok:
        yield _diagnose("Model", lambda: check_model(settings))
    else:
        yield Diagnosis("Model", is_ok=False, says="Not tried. Mend the key first.")
    yield _diagnose("Redis", lambda: _check_redis(settings))
    yield _diagnose("Disk", lambda: _check_disk(settings))
    yield _diagnose("Network", lambda: _check_network(settings, domain))
    yield _diagnose("Renderer", lambda: _check_renderer(settings))
    for name, vendor in VENDORS.items():
        if vendor.is_configured(settings):
            yield _diagnose("CRM", partial(check_crm, settings, name))


def _diagnose(part: str, check: Callable[[], str]) -> Diagnosis:
    try:
        return Diagnosis(part, is_ok=True, says=check())
    except Fault as fault:
        return Diagnosis(part, is_ok=False, says=str(fault))


def check_key(settings: Settings) -> str:
    """Ask the API whether it takes the key, at no cost."""
    access = Access(settings)
    access.check_key()
    return f"{access.host} does not refuse it."


def check_model(settings: Settings) -> str:
    """Make one tiny call to the model."""
    version = freeze(example(), settings)
    access = Access(settings)
    access.check_model(version.model)
    opening = Opening(prompt_version=_TINY_PROMPT.version, text="Are you ready?")
    call = next_call(version, _TINY_PROMPT, Transcript([opening]))
    answer = Api(access, process_clock()).call(version, call)
    if isinstance(answer, ApiFault):
        if isinstance(answer.kind, Pause):
            raise Fault(*pause_message(answer.kind, answer.detail))
        raise Fault(
            f"{version.model} gave no answer: {answer.detail} If that lasts, check "
            "LEADFLEET_MODEL, ANTHROPIC_BASE_URL and the account's limits."
        )
    return f"{version.model} answered one tiny call, which cost ${to_dollars(answer.turn.cost):f}."


def check_crm(settings: Settings, name: CrmName) -> str:
    """Sign in to a CRM, without reading or writing any company."""
    vendor = VENDORS[name]
    with vendor.connect(settings) as crm:
        return f"Signed in to {vendor.place(crm.portal)}."


def _check_redis(settings: Settings) -> str:
    with open_store(settings) as store:
        if warnings := check_server(store):
            raise Fault(" ".join(warnings))
        which = f"The one at {store.address}" if settings.redis_url else "The private one"
        return f"{which} answers, and keeps each write."


def _check_disk(settings: Settings) -> str:
    home = settings.home
    nearest = next(folder for folder in (home, *home.parents) if os.path.exists(folder))  # noqa: PTH110 - it never raises
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise Fault(f"{home} cannot be written. Set LEADFLEET_HOME to a folder that can.")
    free = shutil.disk_usage(nearest).free
    if free < _MIN_FREE_BYTES:
        raise Fault(f"{home} has only {free / 1e6:,.0f} MB free. Free some space there.")
    # The ledger's file may grow to twice its data, and is copied when it is rewritten.
    domains = round(free // (3 * BYTES_PER_DOMAIN), -3)
    return f"{home} has {free / 1e9:,.1f} GB free, enough for about {domains:,} domains."


def _check_network(settings: Settings, domain: str) -> str:
    url = web_url(f"https://{domain}/robots.txt")
    assert url is not None
    with closing(Transport(Route.from_settings(settings), process_clock())) as transport:
        answer = transport.get(url, settings.request_timeout_s, settings.max_page_bytes)
    if isinstance(answer, Failure):
        raise Fault(
            f"{domain} gave no answer: {answer.detail} Check the connection. Behind a company's "
            "proxy, set LEADFLEET_PROXY, and LEADFLEET_CA_BUNDLE if it inspects TLS."
        )
    return f"{domain} answers{', through the proxy' if settings.proxy else ''}."


def _check_renderer(settings: Settings) -> str:
    if settings.render == "never":
        return "It is turned off, so a site that needs scripts will be unknown."
    renderer = Lightpanda.installed("leadfleet", process_clock())
    if renderer is None:
        raise Fault(
            "It is not installed, so a site that needs scripts will be unknown. Run "
            "`pip install lightpanda`, or set LEADFLEET_RENDER=never to do without."
        )
    reply = ScriptReply(200, {"content-type": "text/html"}, _TINY_PAGE)
    page = renderer.render("http://doctor.invalid/", lambda _: reply, lambda: None)
    if page is None or b"Written by a script" not in page.html:
        raise Fault(
            "It does not run on this machine. Run `pip install --force-reinstall lightpanda`, or "
            "set LEADFLEET_RENDER=never to do without."
        )
    return "It ran a page's script."
