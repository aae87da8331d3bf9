"""Tests that a site's silence on a question counts as a no only if the right pages were read."""

import pytest

from leadfleet.config.icp_file import example_text
from leadfleet.sandbox.loopback_server import Reply, redirect
from leadfleet.sandbox.templates import greenhouse, page, robots, sales_only
from leadfleet.sandbox.web import MadeUpSite
from tests.rig import ACME, PITCH, acme, acme_with, fetch, note, with_menus

ABSENT = ("not_met", "")
HIRING = f"""{example_text()}
[[criteria]]
id = "hiring"
question = "Is it hiring sales people?"
look_at = ["careers"]
if_absent = "not_met"
"""
ABOUT_US = "<p>We are a friendly team in Leeds, and we like what we do all day long.</p>" * 5


def linking(site, label, target):
    """Add a link to the menu of the site's home page, and return the site."""
    link = f'<a href="{target}">{label}</a></nav>'
    site.pages["/"] = site.pages["/"].replace("</nav>", link)
    return site


def sitemap(*paths, kind="urlset"):
    places = "".join(f"<x><loc>https://{ACME}{path}</loc></x>" for path in paths)
    return Reply(f"<{kind}>{places}</{kind}>", content_type="application/xml")


@pytest.mark.parametrize(
    "pricing",
    [
        with_menus("<h1>Page not found</h1>"),
        with_menus("<h1>Hoppla</h1><p>Diese Seite wurde leider nicht gefunden.</p>"),
        with_menus(f"<h1>Page not found</h1>{ABOUT_US * 3}"),
        with_menus("<h1>Sidan kunde inte hittas</h1>"),
        with_menus("<h1>Looks like you are lost</h1>"),
        with_menus("<h1>Sign in to see our plans</h1><input type=password>"),
        with_menus("<p>There has been a critical error on this website.</p>"),
        *(
            with_menus(
                f'<h1>Pricing</h1>{ABOUT_US * 4}{place}<script src="https://w.example/a.js"></script>'
            )
            for place in (
                '<p>Pro <span id="pro-price"></span> a month</p>',
                '<p>Pro <span x-text="plan.cost"></span></p>',
                "<p>Pro {{ plan.cost }}</p>",
                '<div class="animate-pulse bg-gray-200"></div>',
                '<div id="preistabelle"></div>',
            )
        ),
        with_menus(f'<h1>Pricing</h1>{ABOUT_US}<img src="/a.png" alt="Our pricing table">'),
        with_menus(f'{ABOUT_US}<embed src="/list.pdf">'),
        with_menus(f'{ABOUT_US}<iframe src="https://chatly.example/plans"></iframe>'),
        redirect("/"),
        acme().pages["/"],
        with_menus('<h1>Pricing</h1><div id="plans">Loading plans…</div>'),
        with_menus(
            '<h1>Pricing</h1><p>Plans for all.</p><div id="x"></div><script src="/a.js"></script>'
        ),
        with_menus(
            f'{ABOUT_US * 4}<div id="pricing-table"></div><script src="https://w.example/a.js"></script>'
        ),
        with_menus('<h1>Pricing</h1><iframe src="https://billing.example/plans"></iframe>'),
        with_menus(f'{ABOUT_US}<iframe src="/gone"></iframe>'),
        with_menus('<img src="/plans.png">'),
        with_menus(f'{ABOUT_US}<a href="/list.pdf">Our price list</a>'),
    ],
)
@pytest.mark.parametrize("render", ["auto", "never"])
def test_a_page_that_was_not_really_read_shows_nothing_by_its_silence(rig, pricing, render):
    rig.api.always = note(public_pricing=ABSENT)
    entry = rig.judge(acme_with(pricing=pricing), render=render)

    assert (entry.segment, entry.reason, entry.needs_review) == ("unknown", "partial", True)


@pytest.mark.parametrize(
    "home",
    [
        "<h1>Select your language</h1><button>English</button><button>Deutsch</button>",
        '<a href="https://acme.test/">English</a> <a href="https://acme.test/fr">Français</a>',
        "<h1>Before you go on</h1><p>We and our partners use cookies to measure visits.</p><button>Agree</button>",
        '<div id="cookie-notice"><p>We use cookies.</p><button>Accept</button></div><p>Acme</p>',
        with_menus('<iframe src="https://builder.example/acme"></iframe>', {"Home": "/"}),
    ],
)
@pytest.mark.parametrize("verdict", ["not_met", "unknown"])
def test_a_home_page_that_only_stands_in_the_way_is_partial(rig, home, verdict):
    said = (verdict, "")
    rig.api.always = note(b2b_saas=("unknown", ""), self_serve=said, public_pricing=said)
    entry = rig.judge(MadeUpSite({"/": home}))

    assert (entry.segment, entry.reason) == ("unknown", "partial")


SHOP = '[[criteria]]\nid = "a"\nquestion = "Does it sell gift boxes?"\nif_absent = "not_met"\n'
LEGAL = '<footer><a href="/terms">Terms</a><a href="/privacy">Privacy</a></footer>'


def asking(question):
    """Return an ICP with this one question, on which silence counts as a no."""
    return SHOP.replace("Does it sell gift boxes?", question)


def silence_on(rig, site, icp=SHOP):
    """Return the verdict that is stored when the model answers no, without a quote."""
    rig.api.always = note(a=ABSENT)
    return rig.judge(site, icp=icp).note.evidence[0].verdict


@pytest.mark.parametrize(
    "gate",
    [
        "<h1>Kynttilät</h1><form><label>Salasana</label><input type=password></form>",
        "<h1>Hop Works</h1><p>Are you over 21?</p><button>Yes</button><button>No</button>",
        "<h1>Weingut</h1><p>Bist du schon 18 Jahre alt?</p><button>Ja</button>",
        "<h1>酒蔵</h1><p>あなたは20歳以上ですか？</p>",
        '<h1>Viinitila</h1><select name="birth_year"><option>1990</select>',
        "<h1>Acme</h1><p>Unsere Webseite wird zurzeit überarbeitet.</p>",
        "<h1>Acme</h1><p>Sitio en construcción</p>",
        '<p>Tervetuloa</p><a href="javascript:go(1)">Yksi</a><a href="javascript:go(2)">Kaksi</a>',
        "<p>Ta strona używa plików cookie.</p><button>OK</button>",
    ],
)
def test_silence_does_not_count_behind_a_gate_in_any_language(rig, gate):
    small_print = "<footer>Acme Ltd, 1 Mill Lane. " + "All rights are reserved. " * 14 + "</footer>"

    assert silence_on(rig, MadeUpSite({"/": gate + small_print + LEGAL})) == "unknown"


def test_silence_does_not_count_where_every_page_shows_the_same_notice(rig):
    site = MadeUpSite({"*": with_menus("<h1>Hetkinen</h1><p>Palaamme pian asiaan.</p>")})

    assert silence_on(rig, site) == "unknown"


def test_silence_counts_on_a_site_of_one_real_page(rig):
    assert silence_on(rig, MadeUpSite({"/": f"<h1>Acme</h1>{ABOUT_US}{LEGAL}"})) == "not_met"


@pytest.mark.parametrize(
    ("main_page", "verdict"),
    [
        (Reply(status=404), "not_met"),
        (Reply(status=503), "unknown"),
        (Reply(status=403), "unknown"),
        (with_menus("<p>This page is being updated.</p>"), "unknown"),
        (with_menus(f'{ABOUT_US}<iframe src="https://other.example/x"></iframe>'), "unknown"),
        (with_menus('<p>Suojattu</p><input name="post_password" type="password">'), "unknown"),
        (
            with_menus(
                f'{ABOUT_US}<iframe src="https://other.example/x" title="Google Maps"></iframe>'
            ),
            "not_met",
        ),
        (with_menus("<p>Mill Lane: 24 flats, under construction</p>"), "not_met"),
        (
            with_menus("<p>You must be 21 or older to taste.</p>", {x: f"/{x}" for x in "abc"}),
            "not_met",
        ),
        (
            with_menus('<h1>Kuvat</h1><script src="/j.js"></script>' + '<img src="/1.jpg">' * 6),
            "not_met",
        ),
    ],
)
def test_any_main_page_that_exists_must_have_been_read(rig, main_page, verdict):
    assert silence_on(rig, linking(acme_with(p7=main_page), "Sivu", "/p7")) == verdict


BOOKING = "Can guests book a table online?"
CERTIFIED = "Does it hold ISO 9001?"


@pytest.mark.parametrize(
    ("part", "question"),
    [
        ('<iframe src="https://calendly.com/acme"></iframe>', BOOKING),
        ('<iframe src="https://tables.example/w" title="Reservations"></iframe>', BOOKING),
        ('<script src="https://www.opentable.com/widget/reservation/loader"></script>', BOOKING),
        ('<a href="https://tables.example/acme">Tisch reservieren</a>', BOOKING),
        ('<a href="https://calendar.google.com/x">Book an appointment</a>', BOOKING),
        ('<iframe src="https://calendly.com/acme"></iframe>', "Voiko pöydän varata verkossa?"),
        ('<img src="/img/iso9001.png">', CERTIFIED),
        ('<div><h2>Zertifikate</h2><img src="/img/scan_01.jpg"></div>', CERTIFIED),
        ('<a href="/files/a1.pdf">Sertifika</a>', CERTIFIED),
        ('<a href="/files/a1.pdf">Speisekarte</a>', "Does it publish its prices?"),
    ],
)
@pytest.mark.parametrize("is_asked_about", [True, False])
def test_an_unread_part_bars_silence_on_its_subject_alone(rig, part, question, is_asked_about):
    site = MadeUpSite({"/": f"<h1>Acme</h1>{ABOUT_US}{part}"})
    verdict = silence_on(
        rig, site, asking(question if is_asked_about else "Has it a second branch?")
    )

    assert verdict == ("unknown" if is_asked_about else "not_met")


@pytest.mark.parametrize(("folder", "verdict"), [("teams", "unknown"), ("blog", "not_met")])
def test_a_sitemap_that_was_cut_bars_silence_unless_only_articles_were(rig, folder, verdict):
    listed = sitemap(*(f"/{folder}/{number}" for number in range(1100)))

    assert silence_on(rig, acme_with(sitemap=listed), asking("Is it hiring?")) == verdict


@pytest.mark.parametrize("part", ['<a href="/a1.pdf">Download</a>', '<img src="/a1.jpg">'])
def test_any_file_or_picture_on_a_questions_own_page_bars_silence(rig, part):
    site = linking(acme_with(p7=with_menus(f"<h1>Laatu</h1>{part}")), "Quality", "/p7")

    assert silence_on(rig, site, asking(CERTIFIED)) == "unknown"


@pytest.mark.parametrize("target", ["/m.pdf", "/menu", "https://menus.example/acme"])
def test_a_restaurants_menu_that_was_not_read_bars_silence_on_its_dishes(rig, target):
    site = linking(acme_with(menu=with_menus('<h1>Menu</h1><img src="/a.jpg">')), "Menu", target)

    assert silence_on(rig, site, asking("Does it have vegan dishes?")) == "unknown"


@pytest.mark.parametrize(
    "part",
    [
        '<iframe src="https://other.example/x"></iframe>',
        '<a href="https://short.example/x">Book a table</a>',
    ],
)
def test_a_frame_or_a_booking_link_of_no_known_kind_may_hide_a_tool(rig, part):
    site = acme_with(signup=with_menus(ABOUT_US + part))
    icp = '[[criteria]]\nid = "a"\nuses = ["OpenTable"]\nif_absent = "not_met"'

    assert silence_on(rig, site, icp) == "unknown"


def test_a_subdomain_that_is_not_there_is_a_dead_link(rig):
    assert silence_on(rig, linking(acme(), "Kauppa", f"https://kauppa.{ACME}/")) == "not_met"


def test_an_inner_pages_link_with_the_questions_word_is_followed(rig):
    hub = with_menus(f'{ABOUT_US}<a href="/news/2026/01/x">Old</a><a href="/p8">Gift boxes</a>')
    site = linking(acme_with(p7=hub, p8=page("Boxes", "Wrapped by hand.")), "Sivu", "/p7")
    for number in range(20):
        linking(site, "Sivu", f"/sivu-{number}")
    silence_on(rig, site)

    assert "Wrapped by hand." in rig.shown


def test_a_refresh_asks_again_about_a_silence_when_any_page_gains_text(rig):
    silence_on(rig, acme())
    rig.web.sites[ACME] = acme_with(signup=page("Join", "Myymme lahjapakkauksia."))
    rig.refresh(max_age=0)
    rig.drain()

    assert len(rig.api.calls) == 2


def test_an_empty_job_board_does_not_speak_for_a_second_one(rig):
    rig.web.sites["boards-api.greenhouse.io"] = greenhouse({"acme": {}})
    boards = """<a href="https://boards.greenhouse.io/acme">Jobs</a>
        <script src="https://scripts.teamtailor.com/widget/v1/jobs.js"></script>"""
    site = linking(acme_with(careers=with_menus(ABOUT_US + boards)), "Careers", "/careers")

    assert silence_on(rig, site, asking("Is it hiring?")) == "unknown"


def test_a_dead_link_is_not_asked_for_again_by_a_later_question(rig):
    site = linking(acme(), "Sivu", "/p7")
    rig.judge(site, icp=example_text())
    rig.judge(site, icp=example_text() + SHOP)

    assert rig.paths.count("/p7") == 1


def test_another_sites_english_version_is_not_taken_for_the_companys(rig):
    choice = f'<p>Welcome</p><a href="https://not{ACME}/en/">English</a><a href="/de/">Deutsch</a>'
    site = acme_with(home=choice)
    site.pages["/de/"] = acme().pages["/"]

    assert rig.judge(site).segment == "fit"


def test_a_choice_of_languages_is_made(rig):
    choice = '<p>Welcome</p><a href="/de/">Deutsch</a><a href="/en/">English</a>'
    site = acme_with(home=choice)
    site.pages["/en/"] = acme().pages["/"]

    assert rig.judge(site).segment == "fit"
    assert "/de/" not in rig.paths


@pytest.mark.parametrize(
    "more",
    [
        '<a href="https://jobs.lever.example/acme">See all</a>',
        '<a href="https://board.example/acme">Open roles</a>',
        '<a href="https://board.example/acme">Click here</a>',
        '<h2>Careers</h2><div id="BambooHR"></div><script src="https://board.example/a.js"></script>',
        '<iframe src="https://board.example/embed/acme"></iframe>',
        '<div id="grnhse_app"></div><script src="https://board.example/embed.js"></script>',
    ],
)
def test_a_careers_page_that_leads_to_a_board_elsewhere_is_partial(rig, more):
    site = linking(acme_with(careers=with_menus(ABOUT_US + more)), "Careers", "/careers")
    entry = rig.judge(site, note(hiring=ABSENT), icp=HIRING)

    assert (entry.segment, entry.reason) == ("unknown", "partial")


def test_a_menu_item_that_only_a_script_answers_is_not_a_missing_page(rig):
    site = sales_only("Acme", PITCH)
    site.pages["/"] = site.pages["/"].replace("</nav>", "<button>Pricing</button></nav>")
    rig.api.always = note(self_serve=("unknown", ""), public_pricing=ABSENT)

    assert rig.judge(site).reason == "partial"


def test_an_unread_link_that_names_the_subject_bars_silence(rig):
    site = acme_with(pricing=with_menus("<p>Ask us for a quote.</p>"))
    for number in range(40):
        linking(site, f"Pricing {number}", f"/pricing-{number}")
    rig.api.always = note(public_pricing=ABSENT)
    entry = rig.judge(site)

    assert (entry.segment, entry.reason) == ("unknown", "partial")


def test_a_long_sales_only_site_that_was_really_read_is_not_fit(rig):
    filler = "".join(
        f"<p>Our pricing suits case {n}, and our plans grow with you.</p>" for n in range(300)
    )
    extras = """<iframe src="https://www.youtube.com/embed/x"></iframe><script src="/stats.js"></script>
        <iframe src="https://calendly.com/acme"></iframe><a href="https://x.com/acme">Follow us</a>
        <iframe src="https://app.storylane.io/demo/x"></iframe><a href="https://www.g2.com/acme">Compare us</a>
        <div id="pricing"></div><h2>Pricing</h2><div id="pricing-form"></div>"""
    site = sales_only("Acme", PITCH, pricing_page=True)
    site.pages["/pricing"] = with_menus(filler + extras, {"Request a demo": "/demo"})
    entry = rig.judge(site)

    assert (entry.segment, entry.reason, len(rig.api.calls)) == ("not_fit", None, 1)
    assert "/stats.js" not in rig.paths


def test_an_offer_of_help_is_not_a_missing_page(rig):
    site = sales_only("Acme", PITCH, pricing_page=True)
    site.pages["/pricing"] = with_menus(
        "<p>Can't find what you're looking for?</p><p>Ask sales.</p>"
    )

    assert rig.judge(site).segment == "not_fit"


@pytest.mark.parametrize("label", ["What it costs", "Pris", "Kosten", "Buy"])
def test_a_pricing_page_is_found_under_a_less_usual_name(rig, label):
    home = page("Acme", PITCH, links={"Start free trial": "/signup", label: "/p2"})
    site = acme_with(home=home, p2=page("Acme", "$19 per month"))

    assert (rig.judge(site).segment, len(rig.api.calls)) == ("fit", 1)


@pytest.mark.parametrize(
    ("home", "reason"),
    [
        ("<h1>Shield</h1><p>Shield blocks automated traffic before it reaches a shop.</p>", None),
        ("<h1>Problem loading trucks?</h1><p>Our ramps take two tonnes, and fold flat.</p>", None),
        ("<h1>Crumbs</h1><p>We use real butter in all our cookies, baked each day.</p>", None),
        ('<p>Type the letters shown in the picture</p><img src="/c.png"><input>', "blocked"),
        ("<p>Per continuare: quanto fa 3 + 4?</p><input>", "blocked"),
        ("<p>Some files are missing. Please refresh the page.</p>", "needs_javascript"),
    ],
)
def test_a_small_page_is_told_from_an_obstacle(rig, home, reason):
    rig.api.always = note(b2b_saas=("unknown", ""), self_serve=ABSENT, public_pricing=ABSENT)

    assert rig.judge(MadeUpSite({"/": home})).reason == reason


def test_a_frame_on_the_domain_is_part_of_its_page(rig):
    site = acme_with(pricing=with_menus('<iframe src="/table"></iframe>'), table="<p>$19 per month")
    entry = rig.judge(site)

    assert (entry.segment, entry.note.evidence[2].url) == ("fit", f"https://{ACME}/pricing")


def test_frames_that_hold_each_other_come_to_an_end(rig):
    rig.judge(acme_with(pricing='<p>$19 per month</p><iframe src="/pricing"></iframe>' * 9))

    assert rig.paths.count("/pricing") == 5


def test_a_second_click_is_made_where_the_first_page_only_points_on(rig):
    hub = with_menus('<p>Pick a product.</p><a href="/invoices/pricing">Invoices</a>')
    site = acme_with(pricing=hub)
    site.pages["/invoices/pricing"] = page("Invoices", "$19 per month")

    assert (rig.judge(site).segment, len(rig.api.calls)) == ("fit", 1)


@pytest.mark.parametrize("named", [False, True])
def test_the_sitemap_is_used_where_no_link_leads(rig, named):
    site = acme_with(home=page("Acme", PITCH, links={"Start free trial": "/signup"}))
    pages = sitemap("/", "/blog/why-pricing-matters", "/pricing")
    if named:
        site.pages["/robots.txt"] = robots(f"Sitemap: https://{ACME}/all.xml")
        site.pages |= {"/all.xml": sitemap("/pages.xml", kind="sitemapindex"), "/pages.xml": pages}
    else:
        site.pages["/sitemap.xml"] = pages

    assert (rig.judge(site).segment, len(rig.api.calls)) == ("fit", 1)
    assert rig.paths[-1] == "/pricing"


def test_every_question_of_a_large_icp_gets_its_page_in_the_first_call(rig):
    subjects = ("alpacas", "beekeeping", "canoes", "dairies", "easels", "ferries")
    icp = example_text()
    site = acme()
    for name in subjects:
        icp += f'\n[[criteria]]\nid = "{name}"\nquestion = "Any {name}?"\nlook_at = ["{name}"]\n'
        dull = (f"Line {n} of {name[::-1]} says nothing at all to anyone." for n in range(200))
        site.pages[f"/{name}"] = page(name, *dull, f"We are known for our {name}.")
        linking(site, name, f"/{name}")
    entry = rig.judge(site, icp=icp)

    assert [name for name in subjects if f"known for our {name}" not in rig.shown] == []
    assert (entry.note.pages_fetched, len(rig.api.calls)) == (9, 1)
    assert sum(map(len, rig.results())) <= rig.run.version().survey_chars


def test_the_model_is_told_how_many_pages_it_has_left(rig):
    rig.judge(None, fetch("/a"), note())

    assert [result.rpartition("\n")[2] for result in rig.results()[-2:]] == [
        "[Pages left to fetch: 12]",
        "[Pages left to fetch: 11]",
    ]
