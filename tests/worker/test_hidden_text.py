"""Text is dropped only when it is surely hidden, and marked when that is in doubt."""

import pytest

from leadfleet.records.page import Area, Link
from leadfleet.worker.page.html.extract import extract
from leadfleet.worker.page.site_cache import SiteCache
from leadfleet.worker.page.style.css import StyleSheet
from tests.worker.test_visible_text import OPENING, read, text

SCRIPT = '<script src="/site.js"></script>'
PRICE = '<div class="card"><p class="price">$29</p></div>'


@pytest.mark.parametrize(
    "css",
    [
        ".modal :is(.a, .price){display:none}",
        ".modal{color:red;.price{display:none}}",
        ".modal{& .a, .price{display:none}}",
        ".modal{.a{color:red}.price{display:none}}",
        ".price{display:none;@media (min-width:600px){display:block}}",
        '.a::after{content:"}.price{display:none}"}',
        '[title="a, .price"]{display:none}',
        "/* .price{display:none} */",
        ".price::before{display:none}",
        ".card:hover .price{display:none}",
        ".price:::what{display:none}",
        ".price{display:none;display:block}",
        ".card .price{display:block}.price{display:none}",
        ".price{display:block!important}.card .price{display:none}",
        ".price{display:block}@layer base{.card .price{display:none}}",
        "p{display:none}@media (min-width:1px){div>p{display:block}}",
        "@supports not (display:grid){.price{display:none}}",
        ".card{font-size:0}.price{font-size:14px}",
        ".price{left:-1200px}",
        ".price{text-decoration:line-through}.card .price{text-decoration:none}",
    ],
)
def test_a_rule_that_does_not_hold_leaves_a_price_as_it_is(css):
    assert text(f"<style>{css}</style>{PRICE}") == "$29"


@pytest.mark.parametrize(
    "html",
    [
        f"{SCRIPT}<p hidden>$29</p>",
        '<div class="modal" style="display:none">$29</div>',
        "<style>.lang-de{display:none}</style><p class=lang-de>$29</p>",
        f"<style>.price{{display:none}}.on-sale .price{{display:block}}</style>{PRICE}",
        f"<style>.card{{visibility:hidden}}</style>{PRICE}",
        f"<link rel=stylesheet href=/unread.css><style>.price{{display:none}}</style>{PRICE}",
    ],
)
def test_text_that_may_be_shown_is_marked(html):
    assert text(html) == "[maybe hidden] $29"


@pytest.mark.parametrize(
    ("html", "seen"),
    [
        ("<div hidden><p>$29<p>$49</div><p>$9", "[maybe hidden] $29\n[maybe hidden] $49\n$9"),
        ("<p>From <b hidden>$29</b> $9 a day", "From $9 a day\n[maybe hidden] $29"),
        ("<table><tr><td>Solo<td hidden>$29<td>Ask</table>", "Solo | | Ask\n[maybe hidden] $29"),
        ("<table><tr hidden><td>Solo<td>$29</table>$9", "[maybe hidden] Solo | $29\n$9"),
    ],
)
def test_the_mark_covers_only_the_doubtful_words(html, seen):
    assert text(SCRIPT + html) == seen


def test_a_footer_inside_doubtful_text_is_marked_too():
    made = read(f"{SCRIPT}<div hidden><footer>$29</footer></div><footer>$9</footer>")

    assert made.chrome == ("[maybe hidden] $29", "$9")


@pytest.mark.parametrize(
    "html",
    [
        '<span class="badge hidden">Upgrade</span>',
        '<p id="form-error" hidden>Upgrade to send 5 more.</p>',
        '<nav><ul class="dropdown-menu"><li><a href="/up">Upgrade</a><li>Log out</ul></nav>',
        '<nav><div id="account-menu" hidden><a href="/up">Upgrade</a></div></nav>',
        "<style>.menu{display:none}.logged-in .menu{display:block}</style><p class=menu>Upgrade",
    ],
)
def test_a_label_a_status_or_an_account_menu_is_dropped_despite_scripts(html):
    assert not any("Upgrade" in line for line in read(SCRIPT + html).lines())


def test_a_hidden_menu_that_also_offers_to_sign_in_is_read():
    made = read("<nav hidden><a href=/a>Pricing</a><a href=/i>Log in</a><a href=/o>Log out</a>")

    assert made.chrome == ("Pricing Log in Log out",)


@pytest.mark.parametrize(
    ("media", "seen"),
    [("", ()), ("media=print", ("$29",)), ('media="(max-width:600px)"', ("$29",))],
)
def test_a_linked_sheet_hides_text_only_if_it_is_for_every_screen(media, seen):
    html = f"<link rel=stylesheet href=/a.css {media}><p>{OPENING}</p>{PRICE}"
    sheets = {"https://acme.example/a.css": StyleSheet(".price{display:none}")}

    assert extract(html, "https://acme.example/", "", cache=SiteCache(sheets)).page.body[1:] == seen


@pytest.mark.parametrize(
    ("html", "label", "area"),
    [
        ("<div hidden><header>{}</header></div>", "", Area.MENU),
        ("<footer><p hidden>{}</p></footer>", "", Area.FOOTER),
        ("<footer><nav>{}</nav></footer>", "About", Area.FOOTER),
        ('<div id="main-menu">{}</div>', "About", Area.MENU),
        ('<div class="site-footer">{}</div>', "About", Area.FOOTER),
        ('<div class="card-footer">{}</div>', "About", Area.BODY),
        (f'<div class="menu">{OPENING}{{}}</div>', "About", Area.BODY),
    ],
)
def test_a_link_knows_its_area(html, label, area):
    made = read(html.format('<a href="/about">About</a>'))

    assert made.links == (Link(label, "https://acme.example/about", area),)
