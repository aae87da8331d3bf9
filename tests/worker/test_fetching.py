"""Tests the rules for reading a site, on every redirect. Only local servers are contacted."""

import gzip
import itertools
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leadfleet.ledger.jobs import audit
from leadfleet.producer.requeue import requeue, select
from leadfleet.records.codes import Reason
from leadfleet.sandbox.loopback_server import Reply, redirect
from leadfleet.sandbox.templates import page, robots
from leadfleet.sandbox.web import MadeUpSite
from leadfleet.worker.fetch.addresses import is_allowed
from leadfleet.worker.fetch.robots import Robots, robots_text
from leadfleet.worker.fetch.scope import web_url
from tests.rig import ACME, LOOPBACK, PITCH, acme, acme_with, fetch, note, without_proxy

label = st.from_regex(r"[a-z][a-z0-9]{0,8}", fullmatch=True)
path = st.sampled_from(["", "/", "/a?b=c", "/acme.example", "?x=.acme.example", "#.acme.example"])


@given(st.lists(label, max_size=3), st.sampled_from(["http", "https", "HTTPS"]), path)
def test_the_domain_and_its_subdomains_are_on_it(labels, scheme, path):
    assert web_url(f"{scheme}://{'.'.join([*labels, 'Acme.Example'])}{path}").within(ACME)


@given(
    st.sampled_from(
        [
            "https://acme.example.{}.test",
            "https://acme.example@{}.test",
            "https://acme.example:443@{}.test",
            "https://{}.test\\@acme.example",
            "https://{}.test\\.acme.example",
            "https://{}.test#@acme.example",
            "https://{}.test/.acme.example",
            "https://{}.test%2f.acme.example",
            "https://{}acme.example",
            "https://{}-acme.example",
            "https://acme.example{}",
            "https://{}@acme.example",
            "https://{}.acme.example:6379",
            "http://{}.acme.example:443",
            "ftp://{}.acme.example",
            "//{}.test",
            "https://acme.example。{}.test",
            "https://аcme.example/{}",
            "javascript://acme.example/{}",
        ]
    ),
    label,
    path,
)
def test_look_alikes_are_not_on_the_domain(pattern, label, path):
    url = web_url(pattern.format(label) + path, f"https://{ACME}/")

    assert url is None or not url.within(ACME)


@given(st.text(alphabet="acme.xpl/\\@:#?%[]。 \t\r\n0ht", max_size=30))
def test_any_url_that_passes_is_spelled_so_that_it_reads_the_same_again(text):
    if url := web_url(text, f"https://{ACME}/"):
        assert web_url(str(url)).host == url.host
        assert str(url).isascii()
        assert not set(str(url)) & set(" \r\n")


@pytest.mark.parametrize(
    "address", ["8.8.8.8", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::808:808"]
)
def test_a_public_address_is_allowed(address):
    assert is_allowed(address) is True


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "0.0.0.0",
        "10.0.0.1",
        "172.16.0.1",
        "192.168.1.1",
        "169.254.1.1",
        "100.64.0.1",
        "224.0.0.1",
        "192.0.0.200",
        "240.0.0.1",
        "::1",
        "::",
        "fe80::1",
        "fc00::1",
        "fec0::1",
        "ff0e::1",
        "::7f00:1",
        "::ffff:127.0.0.1",
        "64:ff9b::a00:1",
        "2002:7f00:1::",
        "2001::1",
    ],
)
def test_any_other_address_is_refused(address):
    assert is_allowed(address) is False


def test_a_name_that_resolves_to_loopback_is_not_contacted(rig):
    without_proxy(rig, lambda host, port: [("127.0.0.1", rig.web.port)], allowed=[])

    assert rig.judge().reason == "private_address"
    assert not rig.web.visits


def test_a_setting_allows_a_network(rig):
    allowed = rig.settings.model_validate({"allow_networks": "127.0.0.1/32, ::1"}).allow_networks
    without_proxy(rig, lambda host, port: [("127.0.0.1", rig.web.port)], allowed)

    assert rig.judge().segment == "fit"
    assert {visit.scheme for visit in rig.web.visits} == {"https"}


def test_dns_cannot_change_its_answer_between_connections(rig):
    answers = itertools.chain(["127.0.0.1"], itertools.repeat("127.0.0.2"))
    without_proxy(rig, lambda host, port: [(next(answers), rig.web.port)], LOOPBACK)
    closes = replace(robots(), headers={"Connection": "close"})

    assert rig.judge(acme_with(robots=closes)).reason == "private_address"
    assert rig.paths == ["/robots.txt"]


def test_a_name_that_does_not_exist_fails_as_dns(rig):
    def resolve(host, port):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    without_proxy(rig, resolve, LOOPBACK)

    assert rig.judge(max_attempts=1).reason == "dns"


def test_a_certificate_for_another_name_fails_as_tls(rig):
    site = replace(acme(), schemes=("https",), certificate_for="other.example")

    assert rig.judge(site).reason == "tls"
    assert not rig.web.visits


@pytest.mark.parametrize("host", [ACME, f"www.{ACME}"])
@pytest.mark.parametrize("scheme", ["https", "http"])
def test_www_and_plain_http_are_tried_when_the_bare_name_is_silent(rig, host, scheme):
    rig.web.sites[host] = replace(acme(), schemes=(scheme,))
    rig.enqueue(ACME)
    rig.drain()

    assert rig.entry().note.pages[0].url == f"{scheme}://{host}/"


def test_the_environments_proxy_is_not_used_for_sites(rig, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", rig.api.url)
    without_proxy(rig, lambda host, port: [("127.0.0.1", rig.web.port)], LOOPBACK)

    assert rig.judge().segment == "fit"


def test_the_user_agent_says_who_is_visiting(rig):
    rig.judge(contact="ops@seller.example")

    (agent,) = {visit.headers["User-Agent"] for visit in rig.web.visits}
    assert agent.startswith("leadfleet/")
    assert "ops@seller.example" in agent
    assert "Mozilla" not in agent


def judge_moved_site(rig):
    rig.web.sites["newco.example"] = acme()
    return rig.judge(MadeUpSite({"*": redirect("https://newco.example/")}))


def test_a_home_page_that_redirects_elsewhere_is_moved(rig):
    entry = judge_moved_site(rig)

    assert (entry.status, entry.segment, entry.reason) == ("done", "unknown", "moved")
    assert "https://newco.example/" in entry.note.summary
    assert {visit.host for visit in rig.web.visits} == {ACME}


def test_requeue_follows_a_site_that_has_moved(rig):
    judge_moved_site(rig)
    requeue(rig.run, select(rig.run, [Reason.MOVED], []), rig.settings)
    rig.drain()

    assert (rig.entry().note.domain, rig.entry().segment) == (ACME, "fit")


def test_a_move_to_a_shared_platform_is_never_followed(rig):
    rig.web.sites["www.facebook.com"] = acme()
    rig.judge(MadeUpSite({"*": redirect("https://www.facebook.com/")}))
    requeue(rig.run, select(rig.run, [Reason.MOVED], []), rig.settings)
    rig.drain()

    assert rig.entry().reason == "moved"
    assert {visit.host for visit in rig.web.visits} == {ACME}


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (redirect("https://acme.example:8443/"), "http_error"),
        (redirect("ftp://acme.example/"), "http_error"),
        (redirect("http://127.0.0.1/"), "private_address"),
        (redirect("https://www.hugedomains.com/domain_profile.cfm"), "parked"),
        (redirect("/admin/home"), "robots_disallowed"),
        ('<meta http-equiv="Refresh" content="0; URL=https://newco.example/">', "moved"),
    ],
)
def test_each_hop_passes_every_rule(rig, answer, reason):
    assert rig.judge(acme_with(home=answer)).reason == reason
    assert rig.paths == ["/robots.txt", "/"]


def test_a_subdomain_has_its_own_robots_txt(rig):
    rig.web.sites[f"app.{ACME}"] = MadeUpSite(
        {"/robots.txt": robots("Disallow: /"), "*": "Welcome in"}
    )
    rig.judge(acme_with(signup=redirect(f"https://app.{ACME}/join")))

    assert [v.target for v in rig.web.visits if v.host != ACME] == ["/robots.txt"]


def test_redirects_end_after_five(rig):
    hops = itertools.count()
    site = MadeUpSite({"/robots.txt": robots(), "*": lambda: redirect(f"/{next(hops)}")})

    assert rig.judge(site).reason == "http_error"
    assert len(rig.paths) == 1 + 6


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (Reply(status=404), None),
        (Reply(status=403), None),
        (page("Acme", "An HTML page in place of robots.txt"), None),
        (Reply(status=500), "robots_unavailable"),
        (Reply(status=429), "robots_unavailable"),
        (Reply(hang_up=True), "unreachable"),
        (
            Reply("\ufeffUser-agent: *\nDisallow: /", content_type="application/x"),
            "robots_disallowed",
        ),
        (robots("Allow: /", "", "User-agent: LeadFleet", "Disallow: /"), "robots_disallowed"),
        (robots("Disallow: /", "", "User-agent: leadfleet", "Allow: /"), None),
        (redirect("/rules.txt"), "robots_disallowed"),
    ],
)
def test_robots_txt_is_read_as_the_rfc_says(rig, answer, reason):
    site = acme_with(robots=answer)
    site.pages["/rules.txt"] = robots("Disallow: /")

    assert rig.judge(site, max_attempts=1).reason == reason
    assert ("/" in rig.paths) == (reason is None)


def test_the_longest_rule_wins():
    rules = Robots(robots_text(b"User-agent: *\nDisallow: /p\nAllow: /pricing$\n"))

    assert rules.allows("https://acme.example/pricing")
    assert not rules.allows("https://acme.example/pricing/old")


def test_concurrent_runs_visit_a_host_as_one_polite_crawler(rig):
    rig.web.sites[ACME] = acme()
    rig.web.delay_s = 0.1
    jobs = []
    for name in ("one", "two", "three"):
        rig.enqueue(ACME, name=name, host_gap_s=0.1)
        jobs.append(rig.job())
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda job: rig.runner().handle(job), jobs)) == ["fit"] * 3

    assert rig.paths.count("/robots.txt") == 1
    assert min(b.at - a.at for a, b in itertools.pairwise(rig.web.visits)) >= 0.19


def test_every_request_is_counted_for_its_host(rig):
    rig.judge(acme_with(pricing=redirect("/plans"), plans=page("Plans", "$19 per month")))

    assert audit.requests(rig.run, ACME) == len(rig.web.visits) == 5


def test_crawl_delay_is_kept(rig):
    rig.judge(acme_with(robots=robots("Crawl-delay: 0.3")))

    assert min(b.at - a.at for a, b in itertools.pairwise(rig.web.visits)) >= 0.29


def test_a_delay_that_would_pass_the_deadline_means_fewer_pages(rig, monkeypatch):
    monkeypatch.setattr("leadfleet.worker.fetch.limiter._LONGEST_REST_WITHOUT_PAGE_S", 0.1)
    entry = rig.judge(acme_with(robots=robots("Crawl-delay: 600")))

    assert rig.paths == ["/robots.txt", "/"]
    assert (entry.segment, entry.reason) == ("unknown", "partial")


def test_retry_after_is_kept(rig):
    answers = iter([Reply(status=429, headers={"Retry-After": "1"}), acme().pages["/"]])
    entry = rig.judge(acme_with(home=lambda: next(answers)))

    first, second = (visit.at for visit in rig.web.visits if visit.target == "/")
    assert entry.segment == "fit"
    assert second - first >= 0.99


def drip():
    """Yield a response body slowly, for half a minute."""
    for _ in range(600):
        yield b"<p>and more</p>"
        time.sleep(0.05)


@pytest.mark.parametrize("answer", [lambda: Reply(drip()), Reply("late", delay_s=20)])
def test_a_page_that_drips_or_hangs_times_out(rig, answer):
    site = replace(acme_with(home=answer), schemes=("https",))

    assert rig.judge(site, request_timeout_s=0.7, max_attempts=1).reason == "timeout"


def test_a_page_that_never_ends_is_cut(rig):
    endless = itertools.chain([acme().pages["/"].encode()], itertools.repeat(b"<!-- -->" * 8192))
    entry = rig.judge(acme_with(home=Reply(endless)))

    assert entry.segment == "fit"
    assert audit.journal(rig.run, ACME)[2].size == 5_000_000


def test_a_page_that_unpacks_to_200_mb_is_cut(rig):
    bomb = gzip.compress(acme().pages["/"].encode()) + gzip.compress(b" " * 10**6) * 200
    entry = rig.judge(acme_with(home=Reply(bomb, headers={"Content-Encoding": "gzip"})))

    assert entry.segment == "fit"
    assert audit.journal(rig.run, ACME)[2].size == 5_000_000


@pytest.mark.parametrize(
    "answer",
    [
        Reply(b"%PDF-1.7 our prices are secret", content_type="application/pdf"),
        Reply(b"%PDF-1.7 our prices are secret"),
        Reply(b"\x89PNG our prices are secret", content_type="image/png"),
    ],
)
def test_files_are_not_read_as_text(rig, answer):
    rig.judge(acme_with(file=answer), fetch("/file"), note())

    assert "is a file, not a web page" in rig.results()[-1]
    assert "secret" not in rig.results()[-1]


@pytest.mark.parametrize(
    ("words", "encoding", "header", "meta"),
    [
        ("請求書を作成するサービス①", "cp932", "", "Shift_JIS"),
        ("Größe für 5 € – günstig", "cp1252", "; charset=ISO-8859-1", "utf-8"),
        ("Größe für 5 € – günstig", "utf-8-sig", "; charset=ISO-8859-1", ""),
        ("Größe für 5 € – günstig", "utf-8", "", ""),
        ("Größe für 5 € – günstig", "cp1252", "", ""),
        ("Программа для бизнеса", "cp1251", "; charset=nonsense", "windows-1251"),
    ],
)
def test_text_is_decoded_as_a_browser_would(rig, words, encoding, header, meta):
    html = f'<meta charset="{meta}"><p>{PITCH}</p><p>{words}</p>'.encode(encoding)
    rig.judge(MadeUpSite({"/": Reply(html, content_type=f"text/html{header}")}))

    assert words in rig.results()[0]


@pytest.mark.parametrize(
    ("answer", "status", "reason"),
    [
        (Reply("<h1>No</h1>", 403), "failed", "blocked"),
        (Reply(page("Just a moment...", "Checking your browser"), 503), "failed", "blocked"),
        (Reply("", 202, headers={"x-amzn-waf-action": "challenge"}), "failed", "blocked"),
        (page("acme.example", "This domain is for sale."), "done", "parked"),
        ('<div id="root"></div><script src="/app.js"></script>', "done", "needs_javascript"),
    ],
)
def test_a_site_with_nothing_to_judge_costs_no_model_call(rig, answer, status, reason):
    entry = rig.judge(acme_with(home=answer))

    assert (entry.status, entry.reason, entry.cost) == (status, reason, 0)
    assert not rig.api.calls
