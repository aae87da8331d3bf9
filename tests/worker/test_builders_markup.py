"""Tests the reader on markup as site builders and plug-ins write it."""

import pytest

from leadfleet.worker.page.html.extract import extract
from leadfleet.worker.page.site_cache import SiteCache
from leadfleet.worker.page.style.css import StyleSheet

OPENING = "Acme has looked after families in Leeds for twenty years, and is proud of it. " * 3
HIDDEN_BELOW = "@media only screen and (max-width:767px){.a{display:none!important}}"
HIDDEN_BETWEEN = "@media (min-width:768px) and (max-width:980px){.a{display:none!important}}"
HIDDEN_ABOVE = "@media only screen and (min-width:981px){.a{display:none!important}}"


def read(html, **options):
    html = f'<script src="/a.js"></script><p>{OPENING}</p>{html}'
    return extract(html, "https://acme.example/", "", **options).page


@pytest.mark.parametrize(
    ("html", "line"),
    [
        (
            '<div class="accordion-body" hidden>Parents must sign out their child.</div>',
            "Parents must sign out their child.",
        ),
        (
            '<div class="bio" hidden>Our dentist places implants every day.</div>',
            "[maybe hidden] Our dentist places implants every day.",
        ),
        (
            '<section class="consent-info"><p>We ask for consent.</p><a href="/p">Accepted plans</a></section>',
            "We ask for consent.",
        ),
        (
            '<p class="comment-text">当院ではインプラント治療を行っています。</p>',
            "当院ではインプラント治療を行っています。",
        ),
        ('<div class="jdgm-rev__body">Lovely candles</div>', "[testimonial] Lovely candles"),
        (
            '<p><span class="t">We have 1</span><span class="t">40 staff</span></p>',
            "We have 140 staff",
        ),
        (f'<style>{HIDDEN_BELOW}{HIDDEN_ABOVE}</style><p class="a">On tablets</p>', "On tablets"),
    ],
)
def test_what_a_visitor_can_see_is_read(html, line):
    assert line in read(html).body


@pytest.mark.parametrize(
    "html",
    [
        f'<style>{HIDDEN_ABOVE}{HIDDEN_BETWEEN}{HIDDEN_BELOW}</style><p class="a">Old offer</p>',
        '<p class="vc_hidden-lg vc_hidden-md vc_hidden-sm vc_hidden-xs">Old offer</p>',
        '<style>@import url("/s.css");</style><p class="a">Old offer</p>',
    ],
)
def test_what_is_hidden_on_every_screen_is_left_out(html):
    sheets = {"https://acme.example/s.css": StyleSheet(".a{display:none}")}

    assert read(html, cache=SiteCache(sheets)).body[1:] == ()


@pytest.mark.parametrize(
    "html",
    [
        '<span class="number-percentage" data-value="2500">0</span>',
        '<div fs-numbercount-end="2500">0</div>',
        '<span class="num" data-val="2500">000</span>',
        '<div class="counter-box"><span class="display-counter" data-value="2500">0</span></div>',
        '<div class="elementor-counter"><span data-from-value="1000" data-to-value="2500">1,000</span></div>',
        '<div data-number-value="2500"><p><span></span></p><h3>Staff in 3 plants</h3></div>',
    ],
)
def test_a_counter_shows_its_final_value_alone(html):
    assert read(html).body[1] == "2500"


@pytest.mark.parametrize(
    "data",
    [
        '{"@type": "Hotel", "name": "Mill &amp; Sons"}',
        '/*<![CDATA[*/{"@type": "Hotel", "name": "Mill & Sons"}/*]]>*/',
        '{"@type": "Hotel", "name": "Mill & Sons", "brand": {"@type": "Organization", "name": "X"}}',
    ],
)
def test_structured_data_holds_the_companys_own_facts_as_text(data):
    page = read(f'<script type="application/ld+json">{data}</script>')

    assert page.structured == ("Hotel - name: Mill & Sons",)
