"""A site's main pages are chosen from its structure, whatever is asked."""

import pytest

from leadfleet.sandbox.templates import page
from leadfleet.sandbox.web import MadeUpSite
from leadfleet.worker.page.html.extract import extract
from leadfleet.worker.page.links import links_of
from leadfleet.worker.page.main_pages import main_pages
from tests.rig import ACME, PITCH, note
from tests.worker.test_silence import sitemap

ORIGIN = f"https://{ACME}"
ISO = '[[criteria]]\nid = "iso"\nquestion = "Does it hold ISO 9001?"\nif_absent = "not_met"\n'


def links(*paths):
    return "".join(f'<a href="{path}">Sivu</a>' for path in paths)


def chosen(html, at="/"):
    """Return the paths of the main pages of a site whose home page is `html`, in order."""
    home = extract(html, ORIGIN + at, "").page
    return [url.removeprefix(ORIGIN) for url in main_pages(home, [links_of(home)])]


def site_of(count):
    """Build a site whose menu has `count` pages, with labels that no word list knows."""
    paths = [f"/sivu-{number}" for number in range(count)]
    pages = {path: page("Sivu", f"Tämä on {path}.") for path in paths}
    return MadeUpSite(pages | {"/": f"<nav>{links(*paths)}</nav><p>{PITCH * 9}</p>"})


@pytest.mark.parametrize(
    ("html", "paths"),
    [
        (f"{links('/b')}<footer>{links('/f')}</footer><nav>{links('/m')}</nav>", "/m /f /b"),
        (f"<nav>{links('/a/1', '/a/2', '/a', '/b/1', '/c')}</nav>", "/a /c /b/1 /a/1 /a/2"),
        (f"<nav>{links('/blog')}</nav>{links('/blog/why', '/2026/03/hi', '/x')}", "/x /blog"),
        (
            f"<nav><ul><li>{links('/a')}<ul><li>{links('/a1', '/a2')}</ul><li>{links('/b')}<ul><li>{links('/b1', '/b2')}</ul></ul></nav>",
            "/a /b /a1 /b1 /a2 /b2",
        ),
        (
            links("/products/1", "/products/2", "/pages/a", "/pages/b"),
            "/pages/a /pages/b /products/1 /products/2",
        ),
        (links("/a", "/a?service=boiler"), "/a"),
        (links("/de/", "/en/"), "/de/"),
        ('<map><area href="/a"></map><select><option value="b.html">B</select>', "/a /b.html"),
    ],
    ids=[
        "menu first",
        "one of each section",
        "articles",
        "submenus",
        "shop",
        "form",
        "flags",
        "old menus",
    ],
)
def test_pages_are_ranked_by_the_sites_structure(html, paths):
    assert chosen(html) == paths.split()


def test_the_about_and_contact_pages_come_first_wherever_they_are_linked():
    footer = '<footer><a href="/p1">İletişim</a><a href="/p2">Hakkımızda</a></footer>'

    assert chosen(f"<nav>{links('/a', '/b')}</nav>{footer}")[:2] == ["/p2", "/p1"]


@pytest.mark.parametrize(
    "path",
    [
        "/index.html",
        "/a/",
        "/a/index.php",
        "/a?utm_source=menu",
        "/en/a",
        "/fr-ca/",
        "/?lang=de",
        "/datenschutz",
        "/legal/terms-of-service",
        "/wp-login.php",
        "/cart",
        "/forgot_password",
        "https://en.acme.example/",
        "/brochure.pdf",
        "https://other.example/b",
    ],
)
def test_duplicates_translations_and_boilerplate_are_left_out(path):
    assert chosen(f"<nav>{links('/a', '/b', path)}</nav>") == ["/a", "/b"]


@pytest.mark.parametrize(
    "path",
    [
        "/privacy-fencing",
        "/executive-search",
        "/pressure-washing/roofs",
        "/?page_id=7",
        "/a?id=2",
        "/article/2.html",
        "/feed",
        "/practice/data-protection",
        "https://shop.acme.example/",
    ],
)
def test_a_page_that_only_resembles_those_is_kept(path):
    assert path in chosen(f"<nav>{links('/a', path)}</nav>")


def test_a_site_in_a_languages_folder_keeps_to_that_language():
    menu = links("/de/a/1", "/de/a/2", "/de/b/1", "/de/c", "/en/", "/en/c")

    assert chosen(f"<nav>{menu}</nav>", at="/de/") == ["/de/c", "/de/a/1", "/de/b/1", "/de/a/2"]


@pytest.mark.parametrize("more_questions", [0, 8])
def test_twelve_pages_are_read_however_many_questions_there_are(rig, more_questions):
    more = "".join(
        f'[[criteria]]\nid = "q{n}"\nquestion = "Any {n}?"\n' for n in range(more_questions)
    )

    assert rig.judge(site_of(30), icp=ISO + more).note.pages_fetched == 12


def test_a_questions_pages_come_on_top_of_those_that_silence_needs(rig):
    site = site_of(30)
    icp = ISO
    for number in range(20, 30):
        icp += f'[[criteria]]\nid = "q{number}"\nquestion = "Any?"\nlook_at = ["sivu {number}"]\n'
    rig.judge(site, icp=icp)

    read = [path for path in rig.paths if path.startswith("/sivu")]
    assert read == [f"/sivu-{number}" for number in (*range(9), 20, 21, 22, 23)]


def test_a_legal_page_is_read_for_a_question_that_points_to_it(rig):
    site = site_of(2)
    site.pages["/"] += '<footer><a href="/privacy">Privacy</a></footer>'
    rig.judge(site, icp=ISO + 'look_at = ["privacy"]')

    assert "/privacy" in rig.paths


def test_a_legal_page_is_not_read_for_a_word_that_it_happens_to_share_with_a_question(rig):
    site = site_of(2)
    site.pages["/"] += '<footer><a href="/terms-of-service">Terms of Service</a></footer>'
    rig.judge(site, icp=ISO.replace("hold ISO 9001", "offer a repair service"))

    assert "/terms-of-service" not in rig.paths


def test_the_sitemap_stands_in_for_a_menu(rig):
    site = site_of(3)
    site.pages |= {"/": page("Acme", PITCH), "/sitemap.xml": sitemap("/", "/sivu-1", "/sivu-2")}
    rig.judge(site, icp=ISO)

    assert "Tämä on /sivu-2." in rig.shown


def test_the_menu_behind_a_splash_page_is_followed(rig):
    site = site_of(3)
    site.pages |= {"/start": site.pages["/"], "/": '<h1>Acme</h1><a href="/start">Enter</a>'}
    rig.judge(site, icp=ISO)

    assert "Tämä on /sivu-2." in rig.shown


def test_silence_counts_only_once_all_of_an_ordinary_menu_has_been_read(rig):
    rig.api.always = note(iso=("not_met", ""))

    assert rig.judge(site_of(14), icp=ISO).segment == "not_fit"
    assert rig.paths[-1] == "/sivu-13"


def test_silence_does_not_count_under_a_page_limit_that_leaves_main_pages_unread(rig):
    rig.api.always = note(iso=("not_met", ""))

    assert rig.judge(site_of(9), icp=ISO, max_pages=5).reason == "partial"
