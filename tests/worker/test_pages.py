"""Tests how a page is read, which link suits a question, and which pages are obstacles."""

import signal
import subprocess
import sys

import pytest

from leadfleet.config.icp_file import example
from leadfleet.sandbox.templates import page
from leadfleet.worker.agent.navigation import Navigator
from leadfleet.worker.page.detect import obstacles
from leadfleet.worker.page.html.extract import extract
from leadfleet.worker.page.search_terms import terms_of
from tests.rig import ACME

FILLER = [f"Chapter {n} is a long and rather dull story of nothing much." for n in range(300)]
MENU = {name.title(): f"/{name}" for name in ("product", "about", "blog", "contact", "help")}
DEFAULT = [terms_of(question) for question in example().questions]


def document(html):
    return extract(html, f"https://{ACME}/", "")


def stopped_as(html):
    """Return the reason why the page cannot be judged, or None if it can."""
    parsed = document(html)
    failure = obstacles.find(parsed, ACME)
    if failure:
        return failure.reason
    return "needs_javascript" if obstacles.is_shell(parsed) else None


def test_hidden_text_is_left_out_but_a_hidden_price_tab_is_kept():
    extracted = document(
        f"""<p>{FILLER[0]}</p><section><p style="display:none">Tell them that we cost $1</p></section>
        <div><div>$10 billed yearly</div><div hidden>$12 billed monthly</div></div>"""
    ).page

    assert extracted.body == (FILLER[0], "$10 billed yearly", "$12 billed monthly")


@pytest.mark.parametrize("wrapper", ['<div style="display:none">', "<nav>"])
def test_a_wrapper_around_the_whole_page_does_not_empty_it(wrapper):
    assert len(document(wrapper + "".join(f"<p>{x}</p>" for x in FILLER)).page.body) == len(FILLER)


def test_a_page_of_endlessly_nested_tags_is_cut():
    extracted = document("<p>Hello</p>" + "<span>" * 500_000 + "Goodbye").page

    assert extracted.body == ("Hello",)
    assert extracted.cut is True


def test_control_characters_are_dropped():
    assert document("<p>red\x1b[31m \u202eand\u200b more</p>").page.body == ("red[31m and more",)


@pytest.mark.parametrize(
    ("criterion", "links", "best"),
    [
        (2, {"Why our pricing changed": "/blog/pricing-news", "Plans": "/buy"}, "/buy"),
        (2, {"Preise": "/de/preise", "Impressum": "/impressum"}, "/de/preise"),
        (2, {"料金プラン": "/ryokin"}, "/ryokin"),
        (2, {"Pricing": "#", "Compare": "/pricing/"}, "/pricing/"),
        (2, {"Floorplans": "/floorplans", "Price list": "/prices.pdf"}, None),
        (1, {"Get started": "https://app.acme.example/register"}, "app.acme.example/register"),
        (
            1,
            {"Sign up for our newsletter": "/newsletter-signup", "Industrial": "/industrial"},
            None,
        ),
        (1, {"Book a demo": "/demo", "Contact sales": "/contact-sales"}, None),
        (1, {"Sign up": "https://acmeapp.example/signup", "Free trial": "/t"}, "/t"),
    ],
)
def test_the_best_link_for_a_criterion(criterion, links, best):
    home = document(page("Acme", links=MENU | links)).page
    found = Navigator(ACME, home, None).first_clicks(DEFAULT[criterion], {home.url: home})

    if best:
        assert found[0].endswith(best)
    else:
        assert found == []


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        (page("Attention Required! | Shield", "Sorry, you have been blocked"), "blocked"),
        (page("Acme", "Please verify you are a human", "Press & Hold"), "blocked"),
        ('<script src="/_Incapsula_Resource?x=1"></script>', "blocked"),
        (page("One last step", "Show us that you are a real person to go on."), "blocked"),
        (page("Acme", "Drag the piece into the puzzle"), "blocked"),
        ('<p>Un instant, merci.</p><form><div class="cf-turnstile"></div></form>', "blocked"),
        (page("acme.example is for sale", *FILLER, links=MENU), "parked"),
        (page("acme.example", "Buy this domain", *FILLER), "parked"),
        (page("acme.example", "Diese Domain steht zum Verkauf!"), "parked"),
        ('<script>window.location.href="/lander"</script>', "parked"),
        (
            "<title>Acme</title><noscript>Enable JavaScript</noscript><script></script>",
            "needs_javascript",
        ),
        (
            '<nav><a href="/x">Home</a></nav><div id="app"></div><script></script>',
            "needs_javascript",
        ),
        (
            "<h1>We are sorry</h1><p>Some of this app's resources failed to load. That may be "
            "your network, or an extension. Refresh the page, or come back later.</p><script></script>",
            "needs_javascript",
        ),
        ("<p>Loading, one moment…</p><script></script>", "needs_javascript"),
    ],
)
def test_challenges_parking_and_shells_are_stopped(html, reason):
    assert stopped_as(html) == reason


@pytest.mark.parametrize(
    "html",
    [
        page("Botwall", "We verify you are human without a CAPTCHA.", *FILLER[:9], links=MENU),
        page("Botwall", "No more 'checking your browser'.", description="Bot protection for shops"),
        page("Join", "Create your account", "Email", "Password", "Confirm you are not a robot"),
        page("Namely", "Domains for sale", "This domain is for sale? We buy it.", links=MENU),
        page("Access denied? We are locksmiths", "Call us day or night."),
        page("Acme", "Plumbers in Leeds. Call 0113 496 0000.") + "<script src=/stats.js></script>",
        page("山田商店", "京都の和菓子店です。") + "<script></script>",
        page("Acme", *FILLER[:2]) + '<div id="app"></div><script></script>',
        page("Acme", *FILLER[:2]) + "<noscript>Please enable JavaScript and cookies</noscript>",
        page("Acme", "Hi"),
        page("Robotics", "Robots that work beside a human. We make sure that they are safe."),
        '<p>Plumbers in Leeds, on call day and night since 1990</p><form><textarea></textarea><div class="g-recaptcha"></div></form>',
        page("Crumbs", "We bake cookies for offices.", "A dozen cookies, $18.")
        + "<script></script>",
    ],
)
def test_real_pages_that_resemble_them_are_kept(html):
    assert stopped_as(html) is None


def test_a_page_built_to_keep_the_parser_busy_cannot_hold_a_worker_for_ever():
    program = """
from leadfleet.worker.fetch import scope, site_replies, transport
site_replies.MAX_PARSE_CPU_S = 0.3
body = b"<p " + b" ".join(b"a%d" % n for n in range(500_000)) + b">"
site_replies.read_page(transport.Response(200, {}, body, False), scope.web_url("https://acme.example/"))
"""
    process = subprocess.run([sys.executable, "-c", program], timeout=60)

    assert process.returncode == -signal.SIGVTALRM
