"""Tests running a page's scripts in the browser. Only local servers are contacted."""

import json
import threading
from pathlib import Path

import psutil
import pytest

from leadfleet.ledger.jobs import audit
from leadfleet.producer.requeue import requeue, select
from leadfleet.records.codes import Reason
from leadfleet.records.journal import Request
from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.templates import page, robots
from leadfleet.sandbox.web import MadeUpSite, Web
from leadfleet.worker.fetch import script_requests
from leadfleet.worker.render import lightpanda
from tests.rig import ACME, LOOPBACK, PITCH, acme, acme_with, script, with_menus, without_proxy

SHELL = '<title>Acme</title><div id="root"></div><script src="/app.js"></script>'
MORE = "<p>It is set up in an afternoon, needs no training, and is liked by all who use it.</p>"
HOME = f"<p>{PITCH}</p><p>Start free trial</p><p>$19 per month</p>{MORE}"
SHOW = f"root.innerHTML = {json.dumps(HOME)};"


def app(code):
    """Return a site whose home page is empty until it runs this script."""
    return MadeUpSite(
        {"/robots.txt": robots("Disallow: /admin"), "/": SHELL, "/app.js": script(code)}
    )


def browsers():
    """Return the browser processes that this test has running."""
    return [p for p in psutil.Process().children(recursive=True) if p.name() == "lightpanda"]


@pytest.mark.parametrize("prefix", ["/", "#/"])
def test_an_app_is_crawled_like_any_other_site(rig, prefix):
    home = f'<a href="{prefix}pricing">Pricing</a><p>{PITCH}</p><p>Start free trial</p>{MORE}'
    site = app(
        f"""if (!location.href.includes("pricing")) root.innerHTML = {json.dumps(home)};
        else fetch("/plans", {{method: "POST", body: "x"}}).then(r => r.text()).then(t => root.innerHTML = t);"""
    )
    site.pages |= {"/pricing": SHELL, "/plans": f"<p>$19 per month</p>{MORE * 2}"}
    entry = rig.judge(site)

    assert (entry.segment, entry.reason) == ("fit", None)
    assert entry.note.evidence[2].url == f"https://{ACME}/{prefix.lstrip('/')}pricing"
    assert rig.paths.count("/app.js") == 1
    requests = [event for event in audit.journal(rig.run, ACME) if isinstance(event, Request)]
    assert audit.requests(rig.run, ACME) == len(rig.web.visits) == len(requests)
    assert {visit.headers["User-Agent"].split("/")[0] for visit in rig.web.visits} == {"leadfleet"}


def test_only_the_page_that_needs_it_is_rendered(rig):
    late = 'setTimeout(() => plans.innerHTML = "<p>$19 per month</p>" + "<p>And more.</p>".repeat(20), 900)'
    site = acme_with(
        pricing=with_menus(f'<h1>Plans</h1><div id="plans"></div><script>{late}</script>')
    )
    site.pages["/"] += '<script src="/stats.js"></script>'

    assert rig.judge(site).segment == "fit"
    assert "/stats.js" not in rig.paths


def test_a_menu_that_comes_by_script_is_followed(rig):
    menu = '<nav><a href="/pricing">Pricing</a><a href="/signup">Start free trial</a></nav>'
    home = f'<div id="nav"></div><p>{PITCH}</p>{MORE * 9}<script src="/menu.js"></script>'
    site = acme_with(home=home)
    site.pages["/menu.js"] = script(f"nav.innerHTML = {json.dumps(menu)}")

    assert rig.judge(site).segment == "fit"


@pytest.mark.parametrize("why", ["turned off", "not installed", "broken"])
def test_where_it_cannot_run_the_reason_stays(rig, monkeypatch, why):
    if why == "not installed":
        monkeypatch.setattr(lightpanda, "find_spec", lambda _: None)
    if why == "broken":
        monkeypatch.setattr(
            lightpanda.Lightpanda, "_command", lambda *_: [str(Path("none").resolve())]
        )
    entry = rig.judge(app(SHOW), render="never" if why == "turned off" else "auto")

    assert (entry.status, entry.reason, rig.api.calls) == ("done", "needs_javascript", [])


def test_a_script_that_is_away_for_a_moment_is_tried_again(rig):
    site = app(SHOW)
    answers = iter([Reply(status=503), script(SHOW)])
    site.pages["/app.js"] = lambda: next(answers)

    assert rig.judge(site).segment == "fit"


def test_the_browser_has_no_secret_and_no_telemetry(rig, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "secret-key")
    site = app(SHOW)
    seen = []

    def look():
        seen.extend((browser.environ(), browser.cmdline()) for browser in browsers())
        return script(SHOW)

    site.pages["/app.js"] = look
    rig.judge(site)

    ((environment, command),) = seen
    assert environment.keys() - {"PWD", "SHLVL", "_"} == {"LIGHTPANDA_DISABLE_TELEMETRY"}
    assert rig.web.url not in command
    assert browsers() == []


@pytest.mark.parametrize("proxied", [False, True])
def test_a_scripts_requests_pass_the_address_rule(rig, proxied):
    """inner.example and 127.0.0.1 are both answered by servers of this test, if they are reached."""
    with Web({"127.0.0.1": MadeUpSite({"*": "inner"})}) as inner:
        rig.web.sites |= dict.fromkeys(("inner.example", "127.0.0.1"), MadeUpSite({"*": "inner"}))
        if proxied:
            targets = ["http://127.0.0.1/a"]
        else:
            place = {"inner.example": "127.0.0.2"}
            without_proxy(
                rig, lambda host, _: [(place.get(host, "127.0.0.1"), rig.web.port)], LOOPBACK
            )
            targets = ["http://inner.example/a", "https://inner.example/a", "/to-inner"]
        targets += [f"{inner.url}/a", f"http://localhost:{inner.port}/a"]
        site = app(
            f"""{json.dumps(targets)}.forEach(u => fetch(u, {{mode: "no-cors"}}).catch(() => 0));
            new WebSocket("ws://127.0.0.1:{inner.port}/"); {SHOW}"""
        )
        site.pages["/to-inner"] = Reply(status=302, headers={"Location": "http://inner.example/a"})

        assert rig.judge(site).segment == "fit"
        assert (inner.visits, {visit.host for visit in rig.web.visits}) == ([], {ACME})
    refused = [
        e
        for e in audit.journal(rig.run, ACME)
        if isinstance(e, Request) and "not a public" in e.error
    ]
    assert len(refused) == (1 if proxied else 3)


@pytest.mark.parametrize(
    ("target", "reason", "paths"),
    [
        ("/start", None, ["/start"]),
        ("/admin", "robots_disallowed", []),
        ("https://other.example/", "moved", []),
    ],
)
def test_a_navigation_passes_the_scope_and_robots_rules(rig, target, reason, paths):
    rig.web.sites["other.example"] = acme()
    site = app(f"location.href = {json.dumps(target)}")
    site.pages |= {"/start": HOME, "/admin": HOME}

    assert rig.judge(site).reason == reason
    assert [path for path in rig.paths if path != "/sitemap.xml"] == [
        "/robots.txt",
        "/",
        "/app.js",
        *paths,
    ]


@pytest.mark.parametrize(
    "code",
    [
        'document.cookie = "pass=" + 6 * 7; location.reload()',
        'fetch("/solve?n=" + 6 * 7).then(() => location.href = "/?again")',
        'location.href = "/solve?n=" + 6 * 7',
    ],
)
def test_a_challenge_that_looks_like_an_app_is_not_passed(rig, code):
    site = app(code)
    site.pages["/"] = lambda: HOME if "Cookie" in rig.web.visits[-1].headers else SHELL
    site.pages["/solve"] = lambda: (
        Reply(headers={"Set-Cookie": "pass=1"})
        if "fetch" in code
        else Reply(status=302, headers={"Set-Cookie": "pass=1", "Location": "/"})
    )

    assert (rig.judge(site).reason, rig.api.calls) == ("blocked", [])


@pytest.mark.parametrize(
    "extra",
    [
        '<script>function logout() { window.location.href = "/login" }</script>',
        '<script>var geolocation = "US"; // location.href = "/old"</script>',
        '<meta http-equiv="refresh" content="1800; url=/logout">',
        '<script>if (!location.search) location.replace("/?lang=en")</script>',
    ],
)
def test_an_app_is_not_taken_for_a_forward_or_a_challenge(rig, extra):
    site = app(SHOW)
    site.pages["/"] = extra + SHELL

    assert rig.judge(site).segment == "fit"


def test_a_cookie_from_one_of_a_scripts_requests_goes_with_the_next(rig):
    site = app(
        'fetch("/session").then(() => fetch("/data")).then(r => r.text()).then(t => root.innerHTML = t)'
    )
    site.pages["/session"] = Reply(headers={"Set-Cookie": "session=1"})
    site.pages["/data"] = lambda: (
        HOME if "Cookie" in rig.web.visits[-1].headers else Reply(status=401)
    )

    assert rig.judge(site).segment == "fit"


def test_a_known_challenge_is_not_even_run(rig):
    site = app(SHOW)
    site.pages["/"] = (
        page("Just a moment...", "Checking your browser") + '<script src="/app.js"></script>'
    )

    assert rig.judge(site).reason == "blocked"
    assert "/app.js" not in rig.paths


def test_requests_end_at_their_limit(rig, monkeypatch):
    monkeypatch.setattr(script_requests, "MAX_REQUESTS", 10)
    rig.judge(app(f'for (let n = 0; n < 50; n++) fetch("/n?" + n); {SHOW}'))

    assert sum(path.startswith(("/n?", "/app.js")) for path in rig.paths) == 10


@pytest.mark.parametrize(
    "code",
    [
        "for (;;);",
        "const all = []; for (;;) all.push(new Array(1e6).fill(1.5));",
        f"const all = []; for (let n = 0; n < 40; n++) all.push(new Uint8Array(1e8)); {SHOW}",
    ],
)
def test_a_script_ends_at_the_limits_on_time_and_memory(rig, monkeypatch, code):
    monkeypatch.setattr(lightpanda, "MAX_S", 2)

    assert rig.judge(app(code)).reason == "needs_javascript"
    assert browsers() == []


def test_a_few_run_at_a_time(rig, monkeypatch):
    monkeypatch.setattr(lightpanda, "AT_ONCE", 2)
    site = app(SHOW)
    running = []
    pair = threading.Barrier(2)

    def count():
        pair.wait(20)
        running.append(len(browsers()))
        pair.wait(20)
        return script(SHOW)

    site.pages["/app.js"] = count
    domains = [f"app{n}.example" for n in range(6)]
    rig.web.sites |= dict.fromkeys(domains, site)
    rig.enqueue(*domains)

    assert rig.drain(threads=6).segments["fit"] == 6
    assert max(running) == 2


def test_a_requeue_reads_again_only_the_page_that_was_not_read_whole(rig):
    site = acme_with(pricing=with_menus(f"<h1>Plans</h1>{SHELL}"))
    site.pages["/app.js"] = script(SHOW)
    assert rig.judge(site, render="never").reason == "partial"

    rig.overrides["render"] = "auto"
    rig.web.visits.clear()
    requeue(rig.run, select(rig.run, [Reason.PARTIAL]))

    assert (rig.drain().segments["fit"], rig.paths) == (1, ["/pricing", "/app.js"])
