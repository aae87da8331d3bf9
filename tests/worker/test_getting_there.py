"""Tests that a faulty site is reached whenever a browser would reach it."""

import datetime
import socket
import ssl
import threading
from dataclasses import replace

import brotli
import pytest
import trustme
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import AuthorityInformationAccessOID, ExtendedKeyUsageOID

from leadfleet.ledger.jobs import audit
from leadfleet.sandbox.loopback_server import Reply, redirect
from leadfleet.sandbox.templates import page, robots
from leadfleet.sandbox.web import MadeUpSite
from leadfleet.worker.fetch.addresses import Dialer
from tests.rig import ACME, LOOPBACK, acme, acme_with, without_proxy

HOME = acme().pages["/"].encode()
ISSUER_URL = "http://certificates.example/issuer.der"


def raw(*headers, body=HOME, before="", missing=0, hang_up=False):
    """Return a hand-built response, whose Content-Length is `missing` bytes more than its body."""
    head = [f"{before}HTTP/1.1 200 OK", "Content-Type: text/html", *headers]
    head.append(f"Content-Length: {len(body) + missing}")
    return Reply(raw="\r\n".join([*head, "", ""]).encode() + body, hang_up=hang_up)


@pytest.mark.parametrize(
    "bare",
    [
        Reply(status=404),
        Reply(status=403),
        Reply(),
        Reply(status=503),
        page("Welcome to nginx!", "The web server is installed and working."),
        page("Apache2 Ubuntu Default Page: It works", *(f"Setting {n} is so." for n in range(99))),
        page(ACME, "This domain is for sale."),
    ],
)
def test_www_is_tried_when_the_bare_name_has_no_site(rig, bare):
    rig.web.sites[f"www.{ACME}"] = acme()
    entry = rig.judge(MadeUpSite({"*": bare}))

    assert (entry.segment, entry.note.pages[0].url) == ("fit", f"https://www.{ACME}/")


def test_www_is_no_way_around_a_bot_challenge(rig):
    rig.web.sites[f"www.{ACME}"] = acme()

    challenge = page("Just a moment...", "Checking your browser")

    assert rig.judge(MadeUpSite({"/": challenge})).reason == "blocked"


def test_when_www_leads_back_to_the_bare_name_its_first_answer_stands(rig):
    rig.web.sites[f"www.{ACME}"] = MadeUpSite({"/": redirect(f"https://{ACME}/")})

    assert rig.judge(MadeUpSite({"/": page(ACME, "This domain is for sale.")})).reason == "parked"
    assert [(v.host, v.scheme) for v in rig.web.visits if v.target == "/"] == [
        (ACME, "https"),
        (f"www.{ACME}", "https"),
    ]


@pytest.mark.parametrize(
    "home",
    [
        Reply("<title>Acme</title>", headers={"Refresh": "0; url=/en"}),
        page("Acme", *(f"We have a new home page, number {n}." for n in range(30)))
        + '<meta http-equiv="refresh" content="5;/en">',
        '<script>setTimeout(function () { location.href = "/en"; }, 500);</script>',
        '<frameset><frame src="/en"></frameset>',
        '<script>window.location.replace("/en")</script>',
        "<body onload=\"location='/en'\"><p>One moment",
        '<link rel="alternate" hreflang="en" href="/en"><script>go(navigator.language)</script>',
    ],
)
def test_a_page_that_only_forwards_is_followed_with_no_script_run(rig, home):
    assert rig.judge(acme_with(home=home, en=HOME.decode()), render="never").segment == "fit"


def test_cookies_last_for_one_visit(rig):
    def home():
        if rig.web.visits[-1].headers.get("Cookie") == "region=gb":
            return HOME.decode()
        return Reply(status=307, headers={"Location": "/", "Set-Cookie": "region=gb; Path=/"})

    for name in ("one", "two"):
        assert rig.judge(acme_with(home=home), name=name, order={"fresh": True}).segment == "fit"
    assert ["Cookie" in v.headers for v in rig.web.visits if v.target == "/"] == [False, True] * 2


@pytest.mark.parametrize(
    "home",
    [
        raw("Content-Encoding: br", body=brotli.compress(HOME)),
        raw(before="HTTP/1.1 103 Early Hints\r\nLink: </a.css>; rel=preload\r\n\r\n" * 2),
        raw(*(f"X-Header-{n}: {n}" for n in range(150))),
        raw(missing=3),
        raw(missing=3, hang_up=True),
        raw(body=HOME.removesuffix(b"</html>"), missing=7, hang_up=True),
    ],
    ids=["brotli", "hints", "headers", "short", "short and closed", "short of its end"],
)
def test_a_reply_that_a_browser_takes_is_taken(rig, home):
    assert rig.judge(acme_with(home=home), max_attempts=1).segment == "fit"


@pytest.mark.parametrize(
    "home",
    [
        raw(body=HOME[:300], missing=5000, hang_up=True),
        raw("Content-Encoding: zstd", body=b"(\xb5/"),
    ],
    ids=["half", "unknown packing"],
)
def test_a_reply_that_cannot_be_read_whole_is_not_judged(rig, home):
    assert (rig.judge(acme_with(home=home)).reason, rig.api.calls) == ("http_error", [])


def test_brotli_that_unpacks_to_200_mb_is_cut(rig):
    bomb = brotli.compress(HOME + b" " * 200_000_000, quality=1)

    assert rig.judge(acme_with(home=raw("Content-Encoding: br", body=bomb))).segment == "fit"
    assert audit.journal(rig.run, ACME)[2].size == 5_000_000


def test_dead_ipv6_addresses_do_not_use_up_the_time(monkeypatch):
    tried = []

    def connect(address, timeout_s):
        tried.append(address[0])
        if address[0] != "8.8.4.4":
            raise TimeoutError
        return "connected"

    monkeypatch.setattr(socket, "create_connection", connect)
    found = [*(f"2606:4700::{n}" for n in range(1, 9)), "8.8.8.8", "8.8.4.4"]
    dialer = Dialer(resolve=lambda _, port: [(address, port) for address in found])

    assert dialer.connect(ACME, 443, 10) == "connected"
    assert tried == ["8.8.8.8", "2606:4700::1", "8.8.4.4"]


def test_robots_txt_is_followed_to_another_host(rig):
    rig.web.sites["files.example"] = MadeUpSite({"/acme/robots.txt": robots("Disallow: /")})
    entry = rig.judge(acme_with(robots=redirect("https://files.example/acme/robots.txt")))

    assert (entry.reason, audit.requests(rig.run, "files.example")) == ("robots_disallowed", 1)


def without_its_issuer(rig, issuer, name=ACME):
    """Return a site that sends only its own certificate, which says where its issuer's is."""
    key = ec.generate_private_key(ec.SECP256R1())
    today = datetime.datetime.now(datetime.UTC)
    signer = x509.load_pem_x509_certificate(issuer.cert_pem.bytes())
    access = x509.AccessDescription(
        AuthorityInformationAccessOID.CA_ISSUERS, x509.UniformResourceIdentifier(ISSUER_URL)
    )
    day = datetime.timedelta(days=1)
    subject = x509.Name.from_rfc4514_string(f"CN={name}")
    builder = x509.CertificateBuilder(
        signer.subject, subject, key.public_key(), 7, today - day, today + day
    )
    for extension in (
        x509.SubjectAlternativeName([x509.DNSName(name)]),
        x509.AuthorityInformationAccess([access]),
        x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()),
        x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]),
    ):
        builder = builder.add_extension(extension, critical=False)
    signing_key = serialization.load_pem_private_key(issuer.private_key_pem.bytes(), None)
    pem = serialization.Encoding.PEM
    plain = serialization.NoEncryption()
    path = rig.folder / "leaf.pem"
    path.write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
        + builder.sign(signing_key, hashes.SHA256()).public_bytes(pem)
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(path)
    der = Reply(
        signer.public_bytes(serialization.Encoding.DER), content_type="application/pkix-cert"
    )
    rig.web.sites["certificates.example"] = MadeUpSite({"/issuer.der": der})
    return replace(acme(), schemes=("https",), tls=tls)


@pytest.mark.parametrize("proxied", [True, False])
def test_a_chain_that_lacks_its_intermediate_is_completed(rig, proxied):
    if not proxied:
        without_proxy(rig, lambda host, port: [("127.0.0.1", rig.web.port)], LOOPBACK)
    entry = rig.judge(without_its_issuer(rig, rig.web.authority.create_child_ca()))

    assert (entry.segment, audit.requests(rig.run, "certificates.example")) == ("fit", 1)


@pytest.mark.parametrize("fault", ["own root", "unknown root", "other name", "private issuer"])
def test_completing_a_chain_trusts_nothing_new(rig, fault):
    issuers = {"own root": trustme.CA(), "unknown root": trustme.CA().create_child_ca()}
    issuer = issuers.get(fault) or rig.web.authority.create_child_ca()
    place = {"certificates.example": "127.0.0.2"} if fault == "private issuer" else {}

    def resolve(host, port):
        if ACME in host and (host, port) != (ACME, 443):
            raise ConnectionRefusedError
        return [(place.get(host, "127.0.0.1"), rig.web.port)]

    without_proxy(rig, resolve, LOOPBACK)
    site = without_its_issuer(rig, issuer, "other.example" if fault == "other name" else ACME)

    assert rig.judge(site, max_attempts=1).reason == "tls"
    assert ACME not in {visit.host for visit in rig.web.visits}


def test_one_slow_home_page_does_not_hold_up_another(rig):
    site = acme()
    both = threading.Barrier(2)
    home = Reply(site.pages["/"])

    def once_both_have_asked():
        both.wait(5)
        return home

    site.pages["/"] = once_both_have_asked
    rig.web.sites |= {"one.example": site, "two.example": site}
    rig.enqueue("one.example", "two.example")

    assert (rig.drain(threads=2).segments["fit"], both.broken) == (2, False)
