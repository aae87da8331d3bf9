"""A page's text is what a visitor reads."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leadfleet.records.page import ANNOTATION
from leadfleet.worker.agent.checks.quotes import is_on_page
from leadfleet.worker.page.detect import obstacles
from leadfleet.worker.page.html.extract import extract
from leadfleet.worker.page.passages import NOTHING_NEW, passages_of

OPENING = "Acme makes invoicing software for small firms, and has done so for twenty years. " * 3


def read(html):
    """Return the page for `html`, after an opening that keeps it from counting as nearly empty."""
    return extract(f"<p>{OPENING}</p>{html}", "https://acme.example/", "").page


def text(html):
    """Return the body text that `html` adds to a page."""
    return "\n".join(read(html).body[1:])


@pytest.mark.parametrize(
    ("html", "seen"),
    [
        ("<span>$</span><span>49</span><span>.50</span>", "$49.50"),
        ('<p class="flex"><b>$</b><b>49</b><b>.50</b><b>/mo</b></p>', "$49.50/mo"),
        ("".join(f'<span class="letter">{c}</span>' for c in "Rotas"), "Rotas"),
        ('<span class="a">Sched</span><span class="b">uling</span>', "Scheduling"),
        ("for <b>team</b>s, $<!-- -->29", "for teams, $29"),
        ('Van<span class="brand">Plan</span>', "VanPlan"),
        ("<sup>$</sup>19<sup>99</sup> a month", "$19.99 a month"),
        ('$<span>19</span><span class="cents">99</span>', "$19.99"),
        ("$29<sup>1</sup> a month", "$29^1 a month"),
        ('<a href="/a">About</a><a href="/b">Blog</a>', "About Blog"),
        ('<span class="block">Run your</span><span class="block">fleet</span>', "Run your fleet"),
        ('<p class="tags"><span>Starter</span><span>$29</span></p>', "Starter $29"),
        ("<del>$49</del> $29", "[struck out: $49] $29"),
        ('<i style="TEXT-DECORATION : line-through">$49</i>$29', "[struck out: $49] $29"),
        ("<style>.was{text-decoration:line-through}</style><p class=was>SSO", "[struck out: SSO]"),
        (
            '<ul><li><i class="fa fa-times"></i>SSO<li><i class="fa fa-check"></i>API',
            "✗ SSO\n✓ API",
        ),
        ("<p><svg><title>Not included</title></svg>SSO", "Not included SSO"),
        ('<p>SSO <span class="sr-only">Not included</span>', "SSO Not included"),
        (
            '<a class="btn" href="/in?as=new&utm_source=x">Go</a>',
            "Go [→ https://acme.example/in?as=new]",
        ),
        ('<a href="/?modal=demo">Loslegen</a>', "Loslegen [→ https://acme.example/?modal=demo]"),
        ('Now<a href="/x"> start free</a>.', "Now start free [→ https://acme.example/x]."),
        ('<b class="a">per month</b><b class="b">billed yearly</b>', "per month billed yearly"),
        ('<b class="a">+2000</b>Horas for<b class="b">GoTech</b>', "+2000 Horas for GoTech"),
        ("<span>$29</span><span>5 users</span>", "$29 5 users"),
        ('<p class="flex"><b>$29</b><b>20</b><b>seats</b>', "$29 20 seats"),
        ('$49<span class="f">99</span>', "$49.99"),
        ("500<sup>12</sup> firms", "500^12 firms"),
        (
            "<style>.old span{text-decoration:line-through}</style><p class=old><span>$49",
            "[struck out: $49]",
        ),
        ('<p style="--framer-text-decoration:line-through">$49', "[struck out: $49]"),
        (
            '<div><img alt="Cross icon">SSO</div><div><svg aria-label="check"></svg>API',
            "✗ SSO\n✓ API",
        ),
        ('<p>Why?<img alt="Cross icon">', "Why?"),
        ('<ul><li><div><div><i class="bx bx-x"></i></div></div>SSO', "✗\nSSO"),
        (
            '<ul><li><img src="/no-check.svg">SSO<li><img alt="Blue Cross" src="/blue-cross.png">',
            "✗ SSO\nBlue Cross",
        ),
        ('<p><span class="sr-only">Does not include</span> SSO', "Does not include SSO"),
        (
            '<x-a><template shadowrootmode="open">From <slot>$0</slot> a day</template>$9</x-a>',
            "From $9 a day",
        ),
        ('<a href="/signup">Get started</a>', "Get started [→ https://acme.example/signup]"),
        ("<button onclick=\"location.href='/x'\">Go</button>", "Go [→ https://acme.example/x]"),
        ('<form action="/demo"><button>Go</button></form>', "Go [→ https://acme.example/demo]"),
        (
            '<a href="mailto:hi@acme.example?subject=x">Write</a>',
            "Write [→ mailto:hi@acme.example]",
        ),
        ('<a href="tel:+441134960000">Ring</a>', "Ring [→ tel:+441134960000]"),
        ('<a href="tel:01134960000">0113 496 0000</a>', "0113 496 0000"),
        ('<span data-cfemail="016041622f686e">[email protected]</span>', "a@c.io"),
    ],
)
def test_words_numbers_and_marks_read_as_they_look(html, seen):
    assert text(html) == seen


@pytest.mark.parametrize(
    ("rows", "seen"),
    [
        (
            "<tr><td>API<td>No<td>No<td>Yes<tr><td>SSO<td>No<td>Yes<td>Yes",
            "API | No | No | Yes\nSSO | No | Yes | Yes",
        ),
        ("<tr><td>API<td><td><p>Yes</p>", "API | | Yes"),
        ("<tr><td>API<td colspan=2>No<td>Yes", "API | No | No | Yes"),
        (
            "<tr><td>API<td rowspan=2>No<td>Yes<tr><td>SSO<td>Soon",
            "API | No | Yes\nSSO | No | Soon",
        ),
        (
            '<tr><td>API<td><img src="/cross.svg"><td><svg class="lucide-check"></svg><td><svg></svg>',
            "API | ✗ | ✓ | (icon)",
        ),
        (
            '<tr><td>API<td><div aria-label="Included"></div><td><img alt="Niet inbegrepen">',
            "API | Included | Niet inbegrepen",
        ),
        ("<tr><td>Menu<td><table><tr><td>API<td>Yes</table>", "Menu\nAPI | Yes"),
    ],
)
def test_a_table_keeps_every_cell_in_its_column(rows, seen):
    assert text(f"<table>{rows}</table>") == seen


@pytest.mark.parametrize(
    "html",
    [
        '<button aria-controls="a">Why?</button><p></p><div id="a" hidden>{}</div>',
        '<div role="tabpanel" style="display:none">{}</div>',
        "<style>.faq-answer{{display:none}}</style><div class=faq-answer>{}</div>",
        "<style>.x{{display:none}}.open .x{{display:block}}</style><div class=x>{}</div>",
        '<div hidden="until-found">{}</div>',
        "<details><summary>More</summary>{}</details>",
        '<div data-country="de" hidden>{}</div>',
        "<select><option>Pick</option><option>{}</option></select>",
        '<div hidden id="S:1f">{}</div>',
        '<x-a><template shadowrootmode="open"><x-b><template shadowrootmode="open">{}</template></x-b></template></x-a>',
        '<div class="hidden md:block">{}</div>',
        '<div class="d-none d-lg-flex">{}</div>',
        "<style>.big{{display:none}}@media (min-width:800px){{.big{{display:block}}}}</style><p class=big>{}</p>",
        "<style>@media (max-width:800px){{.wide{{display:none}}}}</style><p class=wide>{}</p>",
        "<style>@media print{{.web{{display:none}}}}</style><p class=web>{}</p>",
        "<style>.card .note{{display:none}}</style><p class=note>{}</p>",
        '<div style="opacity:0;transform:translateY(20px)">{}</div>',
        '<div class="wow fadeInUp" style="visibility:hidden">{}</div>',
        '<div aria-hidden="true">{}</div>',
        '<div class="cookie-card">Our cookies. {}</div>',
        '<div class="d-lg-block" style="display:none">{}</div>',
        '<div class="hide show-on-desktop">{}</div>',
        '<div class="hidden md:line-clamp-2">{}</div>',
        '<div style="font-size:0px"><p class="column">{}</p></div>',
        '<div style="visibility:hidden"><p style="visibility:visible">{}</p></div>',
        '<div style="transform:translateX(-1280px)">{}</div>',
        '<div class="slides" style="margin-left:-1280px">{}</div>',
        "<svg><text>{}</text></svg>",
        '<iframe srcdoc="<p>{}</p>"></iframe>',
        '<div class="has-cookie-banner"><p>{}</p><p>We use cookies.</p></div>',
        '<div id="cookie-bar">Build a box of cookies. {}</div>',
        '<x-a><template shadowrootmode="open"><style>.zq{{display:none}}</style></template></x-a><p class=zq>{}',
        "<style>[x-cloak]{{display:none}}</style><p x-cloak>{}</p>",
        "<noscript><p>{}</p></noscript>",
    ],
)
def test_what_a_visitor_sees_or_one_click_shows_is_read(html):
    assert "We ship to Peru" in text(html.format("We ship to Peru"))


@pytest.mark.parametrize(
    "html",
    [
        "<p hidden>{}</p>",
        '<p style="Visibility : hidden">{}</p>',
        '<p style="color:red;DISPLAY:none !important">{}</p>',
        '<p style="position:absolute;left:-9999px">{}</p>',
        '<p style="text-indent:-999em">{}</p>',
        '<p style="overflow:hidden;height:0">{}</p>',
        '<p style="font-size:0px">{}</p>',
        '<p class="sr-only">{}</p>',
        '<p class="badge hidden">{}</p>',
        '<p class="w-condition-invisible">{}</p>',
        "<style>.a,.zq{{ display : none }}</style><p class='b zq'>{}</p>",
        "<style>#zq{{visibility:hidden}}</style><p id=zq>{}</p>",
        "<style>@layer base{{.card .zq{{display:none}}}}</style><div class=card><p class=zq>{}</p></div>",
        "<style>.zq{{display:flex}}.zq{{display:none}}</style><p class=zq>{}</p>",
        "<template>{}</template>",
        "<style>.zq{{ Visibility : Hidden }}</style><p class=zq>{}</p>",
        "<style>.zq{{font-size:0}}</style><p class=zq>{}</p>",
        "<style>.zq{{position:absolute;left:-1234px}}</style><p class=zq>{}</p>",
        "<style>[data-zq]{{DISPLAY:NONE}}</style><p data-zq>{}</p>",
        "<style>.zq p{{display:none}}</style><div class=zq><p>{}</p></div>",
        '<p class="!hidden">{}</p>',
        '<p class="elementor-hidden-desktop elementor-hidden-tablet elementor-hidden-mobile">{}</p>',
        '<button>Book a demo</button><p style="display:none">{}</p>',
        '<div style="visibility:hidden">{}<p style="visibility:visible">Hello</p></div>',
        '<iframe hidden srcdoc="<p>{}</p>"></iframe>',
        '<x-a><template shadowrootmode="open"><style>.zq{{display:none}}</style><p class=zq>{}</p></template></x-a>',
        '<div id="cookie-banner"><p>We use cookies. {}</p></div>',
        '<div role="dialog"><p>Your privacy. {}</p><button>Accept all</button></div>',
        "<footer><p hidden>{}</p></footer>",
    ],
)
def test_what_no_visitor_sees_is_not_evidence(html):
    page = read(html.format("We ship to Peru"))

    assert not any("Peru" in line for line in page.lines())


def test_a_comment_may_stand_beside_a_hidden_price_tab():
    html = "<div><!-- plans --><div hidden>$12 monthly</div><div>$10 yearly</div></div>"

    assert text(html) == "$12 monthly\n$10 yearly"


def test_a_long_drop_down_is_kept_out_of_the_body():
    options = "".join(f"<option>Country number {n}</option>" for n in range(250))
    page = read(f"<select>{options}</select><p>We also mend vans.</p>")

    assert page.body[1:] == ("We also mend vans.",)
    assert is_on_page(page, "Country number 249")


TAGS = "a b button div footer form frame frameset h1 header i iframe img input li main nav noscript option p s select slot span style sup svg table td template title tr ul x-y"
ATTRIBUTES = [
    *("", "hidden", "href", 'href="/pricing"', 'href="http://[x"', 'href="mailto:"', 'href="#/a"'),
    *(
        'href="https://"',
        'class="hidden flex"',
        "class",
        "id",
        'id="S:0"',
        'id="pricing"',
        'id="nav"',
    ),
    *('class="sr-only"', 'class="cookie-banner"', "class=zq", 'style="display:none"', "style"),
    *('role="row"', 'role="cell"', 'role="table"', 'role="dialog"', 'colspan="x"', "rowspan=9"),
    *(
        "shadowrootmode=open",
        "srcdoc=<p>x",
        "style=visibility:visible",
        "class=invisible",
        "data-cfemail",
        "data-cfemail=zz",
        "alt=Yes",
        "src",
        "src=/f",
    ),
    *("type=submit value=Go", "hreflang=en", "value=/en", "onclick=\"location='/x'\""),
]
WORDS = [
    *("$19 per month", "Start free", " ", "Loading…", "English", "Deutsch", "We use cookies", "99"),
    *("<!-- c -->", "<?x?>", "<![CDATA[x]]>", "&#0;", "\0", "請求書の作成", "a | b", "[x]"),
    *(
        ".zq{display:none}",
        ".zq p{display:none}",
        "Pricing",
        "}{@media{",
        "a:::b .zq{display:none}",
        "Long sentences go on. " * 20,
    ),
]
tag = st.sampled_from(TAGS.split())
markup = st.lists(
    st.one_of(
        st.builds(
            "<{} {} {}>".format, tag, st.sampled_from(ATTRIBUTES), st.sampled_from(ATTRIBUTES)
        ),
        st.builds("</{}>".format, tag),
        st.sampled_from(WORDS),
    ),
    max_size=60,
).map("".join)


@settings(max_examples=500)
@given(markup)
def test_any_markup_is_read_into_lines_that_can_be_quoted(html):
    document = extract(html, "https://acme.example/", "")
    obstacles.find(document, "acme.example")
    obstacles.is_shell(document)
    obstacles.blocked_parts(document)
    page = document.page
    (passages,) = passages_of([page])

    lines = [line for passage in passages for line in passage.text.split("\n")]
    lines = [line for line in lines if line not in ("Text:", NOTHING_NEW)]
    with_words = [line for line in lines if any(map(str.isalnum, ANNOTATION.sub("", line)))]
    assert [line for line in with_words if not is_on_page(page, line)] == []
