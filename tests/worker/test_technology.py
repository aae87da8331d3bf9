"""The tools that a company uses are found from what its pages load."""

import pytest

from leadfleet.config.tools import known_tools, tool_named
from leadfleet.records.page import Load, Via
from leadfleet.sandbox.loopback_server import Reply, redirect
from leadfleet.sandbox.templates import loading, page
from leadfleet.worker.page.detect.technology import tools_in
from leadfleet.worker.page.html.extract import extract
from tests.rig import ACME, PITCH, acme, acme_with, with_menus

HUBSPOT = "https://js.hs-scripts.com/123.js"
GTM = "https://www.googletagmanager.com/gtm.js?id=GTM-1"
SAAS = '[[criteria]]\nid = "saas"\nquestion = "Is it SaaS?"\n'
CREATE = "s=d.createElement('script');"


def uses(*names, if_absent="not_met"):
    """Return the TOML of a criterion that asks for any of these tools."""
    return f'[[criteria]]\nid = "tool"\nuses = {list(names)}\nif_absent = "{if_absent}"\n'


def found_in(html):
    loads = extract(html, f"https://{ACME}/", "").page.loads
    return {tool.name for load in loads for tool in tools_in(load, ACME)}


def test_the_table_is_large():
    assert len(known_tools()) >= 120


def test_every_tool_is_found_by_each_of_its_names():
    for tool in known_tools():
        assert all(tool_named(name) is tool for name in (tool.name, *tool.also))


def test_every_tool_has_a_sign():
    for tool in known_tools():
        assert any((tool.loads, tool.paths, tool.headers, tool.generator))


def test_every_tool_is_found_by_each_of_its_addresses():
    for tool in known_tools():
        for sign in tool.loads:
            assert tool in tools_in(Load(Via.CODE, f"https://{sign}"), ACME)


@pytest.mark.parametrize(
    ("html", "tool"),
    [
        ('<script src="//js.hs-scripts.com/1.js"></script>', "HubSpot"),
        ('<script type="text/plain" data-src="https://js.driftt.com/a.js"></script>', "Drift"),
        (f"<script>{CREATE}s.src='https://widget.intercom.io/widget/'+id</script>", "Intercom"),
        (f"<script>{CREATE}s.src=t}})(window,'https://static.hotjar.com/c/h-')</script>", "Hotjar"),
        (f"<script>{CREATE}s.src='https://pi'+'.pardot.com/pd.js'</script>", "Pardot"),
        ('<iframe src="about:blank" data-src="https://calendly.com/acme/30"></iframe>', "Calendly"),
        ('<form action="https://acme.us1.list-manage.com/subscribe/post"></form>', "Mailchimp"),
        ('<link rel="stylesheet" href="/wp-content/themes/a/style.css">', "WordPress"),
        ('<img src="/cdn/shop/files/logo.png">', "Shopify"),
        ('<noscript><img src="https://www.facebook.com/tr?id=1"></noscript>', "Meta Pixel"),
        ('<script type="application/json">{"gtm": "GTM-AB12CD"}</script>', "Google Tag Manager"),
        (f'<script type="rocketlazyloadscript" data-rocket-src="{HUBSPOT}"></script>', "HubSpot"),
        ("<script>piAId = '1'; s.src = piHostname + '/pd.js'</script>", "Pardot"),
        ("<script>_mtm.push({event: 'mtm.Start'})</script>", "Matomo Tag Manager"),
        ('<meta name="Generator" content="Ghost 5.9">', "Ghost"),
        ("<script>w[l].push({'gtm.start':1});j.src='/m/?id='+i</script>", "Google Tag Manager"),
        (f'<script>self.__next_f.push([1,"{{\\"src\\":\\"{HUBSPOT}\\"}}"])</script>', "HubSpot"),
    ],
)
def test_what_a_page_loads_or_embeds_shows_a_tool(html, tool):
    assert found_in(f"<body>{html}") == {tool}


@pytest.mark.parametrize(
    "html",
    [
        "<p>We integrate with HubSpot, Intercom and Shopify.</p>",
        f'<a href="https://calendly.com/acme">Book</a><a href="{HUBSPOT}">x</a>',
        '<img src="https://cdn.shopify.com/logo.png"><img src="https://b.example/wp-content/a.png">',
        f'<pre>&lt;script src="{HUBSPOT}"&gt;</pre><!-- <script src="{HUBSPOT}"></script> -->',
        f"<script>\n// s.src = '{HUBSPOT}'\n/* s.src = '{HUBSPOT}' */ {CREATE}</script>",
        f'<script type="application/json">{{"src": "{HUBSPOT}"}}</script>',
        f'<script>var partners = ["{HUBSPOT}"]</script>',
        '<link rel="preconnect" href="https://js.hs-scripts.com">',
        '<script src="https://js.hs-scripts.com.other.example/1.js"></script>',
        f"<script>{CREATE}x = ['https://www.typeform.com/', '//js.hs-scripts.com']</script>",
        f"<script>{CREATE}s.src='/a.js'; // was '{HUBSPOT}'</script>",
        '<img src="/image?url=https://b.example/wp-content/a.png">',
        '<script src="/a.js?from=js.hs-scripts.com"></script>',
    ],
)
def test_mentioning_a_tool_is_not_using_it(html):
    assert found_in(f"<body>{html}") == set()


def test_an_icp_of_rules_and_tools_needs_no_key(shell, world):
    home = Reply(loading(acme().pages["/"], HUBSPOT), headers={"X-ShopId": "7"})
    world.web.sites |= {ACME: acme_with(home=home), "bare.example": acme()}
    stack = '[[fields]]\nid = "stack"\ntype = "technologies"\n'
    rule = '[[criteria]]\nid = "size"\ncolumn = "Size"\nmin = 5\n'
    (shell.folder / "icp.toml").write_text(uses("hubspot") + rule + stack)
    (shell.folder / "leads.csv").write_text(f"Website,Size\n{ACME},9\nbare.example,9\nx.example,1")
    del shell.env["ANTHROPIC_API_KEY"]

    assert "1 fit, 2 not_fit" in shell("run", "leads.csv")
    note = shell.json("show", ACME)["note"]
    assert note["evidence"][0]["quote"] == HUBSPOT
    assert note["evidence"][0]["source"] == "technology"
    assert note["fields"][0]["value"] == "HubSpot, Shopify"
    assert world.api.calls == []
    assert "x-shopid: 7" in note["fields"][0]["quote"]


@pytest.mark.parametrize(
    ("icp", "scripts", "ends"),
    [
        (uses("HubSpot"), [], ("not_fit", None)),
        (uses("HubSpot", if_absent="unknown"), [], ("unknown", None)),
        (uses("HubSpot"), [GTM], ("unknown", "partial")),
        (uses("HubSpot"), [GTM, HUBSPOT], ("fit", None)),
        (uses("hubspot.com"), [HUBSPOT], ("fit", None)),
        (uses("widget.example.com"), ["https://eu.widget.example.com/w.js"], ("fit", None)),
    ],
)
def test_a_missing_tool_is_a_no_only_on_request_where_nothing_may_hide_it(rig, icp, scripts, ends):
    entry = rig.judge(acme_with(home=loading(acme().pages["/"], *scripts)), icp=icp + SAAS)

    assert (entry.segment, entry.reason) == ends
    assert len(rig.api.calls) == (0 if entry.segment == "not_fit" else 1)


@pytest.mark.parametrize(
    ("demo", "segment"),
    [
        (loading(page("Demo", "Pick a time."), "https://assets.calendly.com/w.js"), "fit"),
        (Reply(status=403), "unknown"),
    ],
)
def test_a_tool_is_looked_for_on_the_page_that_would_have_it(rig, demo, segment):
    home = with_menus(f"<p>{PITCH}</p>", {"Book a demo": "/demo"})

    assert rig.judge(acme_with(home=home, demo=demo), icp=uses("Calendly")).segment == segment


@pytest.mark.parametrize(
    ("careers", "segment"),
    [
        (page("Careers", "Join us.", links={"Jobs": "https://acme.bamboohr.com/careers"}), "fit"),
        (redirect("https://jobs.lever.co/acme"), "fit"),
        (page("Careers", "Join us.", links={"Our HR": "https://www.bamboohr.com/"}), "not_fit"),
    ],
)
def test_a_link_to_the_companys_own_job_board_shows_its_vendor(rig, careers, segment):
    site = acme_with(home=with_menus(f"<p>{PITCH}</p>", {"Careers": "/careers"}), careers=careers)

    assert rig.judge(site, icp=uses("BambooHR", "Lever")).segment == segment


def test_a_tool_that_was_not_found_is_noticed_on_the_pages_of_a_later_question(rig):
    site = acme_with(privacy=loading(page("Privacy", "We keep no records."), HUBSPOT))
    site.pages["/"] += '<a href="/privacy">Privacy</a>'
    icp = uses("HubSpot", if_absent="unknown")
    assert rig.judge(site, icp=icp).segment == "unknown"

    later = '[[criteria]]\nid = "a"\nquestion = "Any records?"\nlook_at = ["privacy"]'
    assert rig.judge(site, icp=f"{icp}\n{later}").segment == "fit"
