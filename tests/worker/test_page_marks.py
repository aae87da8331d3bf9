"""Marks say whose words a line holds, and a page cannot imitate them."""

import json

import pytest

from leadfleet.worker.page.html.extract import extract
from tests.worker.test_visible_text import text


@pytest.mark.parametrize(
    "html",
    [
        '<div class="testimonial-card">Superb</div>',
        '<div class="Home_testimonialCard__x1">Superb</div>',
        '<div class="depoimento">Superb</div>',
        '<li class="review">Superb</li>',
        '<div itemscope itemtype="https://schema.org/Review">Superb</div>',
        '<blockquote cite="https://press.example">Superb</blockquote>',
        '<div id="kundenstimmen"><div class="swiper-slide">Superb</div></div>',
    ],
)
def test_a_testimonial_is_marked(html):
    assert text(html) == "[testimonial] Superb"


@pytest.mark.parametrize(
    "html",
    [
        '<ol class="commentlist"><li>First!</li></ol>',
        '<div id="comment-12">First!</div>',
        '<div class="kommentar-body">First!</div>',
        '<section id="comments"><div class="comment">First!</div></section>',
    ],
)
def test_a_comment_is_marked(html):
    assert text(html) == "[visitor's comment] First!"


@pytest.mark.parametrize(
    "name",
    ["has-comments", "comments-open", "comment", "preview", "code-review", "testimonial-heading"],
)
def test_a_name_that_only_mentions_them_marks_nothing(name):
    assert text(f'<div class="{name}"><p>We mend vans.</div>') == "We mend vans."


@pytest.mark.parametrize("name", ["testimonials", "testimonial"])
def test_the_heading_and_copy_of_a_section_stay_the_companys(name):
    html = f"<section class={name}><h2>Clients</h2><p>We have 500.<blockquote>Superb</blockquote>"

    assert text(html) == "Clients\nWe have 500.\n[testimonial] Superb"


@pytest.mark.parametrize(
    ("html", "seen"),
    [
        ("[struck out: $49]", "(struck out: $49)"),
        ("Go [→ https://a.example]", "Go (→ https://a.example)"),
        ("[...]", "(...)"),
        ("[<b>testi</b>monial] Ours", "(testimonial) Ours"),
        ("[may\u200bbe hid\u200dden] $9", "(maybe hid\u200dden) $9"),
        ("［visitor's comment］", "(visitor's comment)"),
        ('<img alt="[maybe hidden]">', "(maybe hidden)"),
        ("[.<b class=modal hidden>x</b>..]", "(...)\n[maybe hidden] x"),
        ("a\u2424b&#xD810;c", "a\u2424b\ufffdc"),
        ("Size [mm]", "Size [mm]"),
    ],
)
def test_text_cannot_imitate_a_mark(html, seen):
    assert text(f"<p>{html}") == seen


def test_no_other_part_of_a_page_can_imitate_a_mark():
    mark = "[testimonial]"
    data = json.dumps({"@type": mark, "name": mark})
    html = (
        f'<title>{mark}</title><meta name=description content="{mark}">'
        f'<script type="application/ld+json">{data}</script><nav><a href=/a>{mark}</a></nav>'
        f'<a href=/b title="{mark}"></a><iframe src=/f title="{mark}"></iframe>'
    )
    document = extract(html, "https://acme.example/", "")

    assert mark not in "".join((*document.page.lines(), document.frames[0].title))
