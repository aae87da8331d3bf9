"""Tests what proves that a site uses a tool, what only hints at it, and the verdict for each."""

from base64 import b64encode
from urllib.parse import quote

import pytest

from leadfleet.config.criterion import Criterion
from leadfleet.config.tools import known_tools, vendor_sites
from leadfleet.worker.agent.sources.tools_used import ToolsUsed
from leadfleet.worker.page.html.extract import extract
from tests.rig import ACME, PITCH, with_menus

CREATE = "var s=document.createElement('script');"
INTERCOM = f"{CREATE}s.src='https://widget.intercom.io/widget/ab1';"
BASE64 = b64encode(INTERCOM.encode()).decode()
ANALYTICS_JS = 'analytics._writeKey=key;analytics.SNIPPET_VERSION="4.15.3";'
CHATWOOT = f'{CREATE}s.src=BASE_URL+"/packs/js/sdk.js";window.chatwootSDK.run({{baseUrl:BASE_URL}})'


def tools_used(html, redirects=()):
    home = extract(with_menus(f"<p>{PITCH}</p>{html}"), f"https://{ACME}/", "").page
    return ToolsUsed(ACME, {home.url: home}, redirects)


def found_in(html):
    return [seen.tool.name for seen in tools_used(html).found()]


def uses(tool):
    return Criterion(id="tool", uses=(tool,), if_absent="not_met")


def link(url):
    return f'<a href="{url}">Here</a>'


@pytest.mark.parametrize(
    ("code", "tool"),
    [
        (f'{CREATE}s.async=!0,s.src="https://beacon-v2.helpscout.net",go(s)', "Help Scout"),
        ("window.Beacon('init', '1f-2e')", "Help Scout"),
        (f'var BASE_URL="https://app.chatwoot.com";{CHATWOOT}', "Chatwoot"),
        (f'var BASE_URL="https://chat.{ACME}";{CHATWOOT}', "Chatwoot"),
        (
            'window.rudderAnalyticsBuildType="legacy";var sdkBaseUrl="https://cdn.rudderlabs.com";',
            "RudderStack",
        ),
        (
            "n=this.protocol+'//'+(this.ovr?this.ovr.domain:'lptag.liveperson.net')+'/tag/tag.js'",
            "LivePerson",
        ),
        (
            "var zi = document.createElement('script'); (zi.async = true), "
            "(zi.src = (function(_a1,_b2){return _a1})(atob('eHl6'), 14))",
            "ZoomInfo",
        ),
        (
            f'{CREATE}s.src="https://cdp-eu.customer.io/v1/analytics-js/snippet/"+key;{ANALYTICS_JS}',
            "Customer.io",
        ),
        (f'{CREATE}s.src="https://data.{ACME}/analytics.js/v1/"+key;{ANALYTICS_JS}', "Segment"),
        ("gtag('config', 'G-AB12CD34');", "Google Analytics"),
        ('gtag( "config","G-AB12CD34" )', "Google Analytics"),
    ],
)
def test_an_install_snippet_proves_only_its_own_tool(code, tool):
    assert found_in(f"<script>{code}</script>") == [tool]


@pytest.mark.parametrize(
    ("attributes", "tool"),
    [
        ('src="https://t.contentsquare.net/uxa/1a2b.js"', "Hotjar"),
        ("src='//eu.fw-cdn.com/1/2.js' chat='true'", "Freshchat"),
        ("src='//fw-cdn.com/1/2.js' chat='false'", "Freshsales"),
        (
            'src="https://cxppusa1formui01cdnsa01-endpoint.azureedge.net/eur/FormLoader/a.js"',
            "Dynamics 365",
        ),
        ('src="https://ind-widget.freshworks.com/widgets/1.js"', "Freshdesk"),
        ('src="https://cdn-apac.onetrust.com/scripttemplates/otSDKStub.js"', "OneTrust"),
        ('src="//platform.docplanner.com/js/widget.js"', "Docplanner"),
        ('src="https://widgets.resy.com/embed.js"', "Resy"),
        ('src="https://api.mews.com/distributor/distributor.min.js"', "Mews"),
        (f'src="data:text/javascript;base64,{BASE64}"', "Intercom"),
        (f'data-src="data:text/javascript;base64,{BASE64.rstrip("=")}"', "Intercom"),
        (f'data-rocket-src="data:text/javascript,{quote(INTERCOM)}"', "Intercom"),
    ],
)
def test_a_script_tag_proves_only_its_own_tool(attributes, tool):
    assert found_in(f"<script {attributes}></script>") == [tool]


def test_a_dynamics_form_is_known_by_its_element():
    form = "<div data-form-api-url='https://public-eur.mkt.dynamics.com/api/v1.0/orgs/1'></div>"

    assert found_in(form) == ["Dynamics 365"]


@pytest.mark.parametrize("data", ["a", "é", ""])
def test_a_broken_data_address_is_passed_over(data):
    assert found_in(f'<script src="data:text/javascript;base64,{data}"></script>') == []


def test_a_tool_that_is_proven_twice_is_found_once():
    assert found_in(f"<script>window.intercomSettings={{}};{INTERCOM}</script>") == ["Intercom"]


@pytest.mark.parametrize(
    ("tag", "url", "tool"),
    [
        (link, "https://calendly.com/soap/demo", "Calendly"),
        (link, "https://www.opentable.com.sg/r/soap", "OpenTable"),
        (link, "https://www.doctoralia.cl/ana-soto/dentista", "Docplanner"),
        (link, "https://bookings.nowbookit.com/?venueid=1", "Now Book It"),
        (link, "https://soap.zendesk.com/hc/en-us", "Zendesk"),
        (link, "https://share.hsforms.com/1a", "HubSpot"),
        (link, "https://buy.stripe.com/1a", "Stripe"),
        (link, "https://widget.example.com/soap", "widget.example.com"),
        ('<img src="{}">'.format, "https://cdn.shopify.com/s/files/1/a.png", "Shopify"),
        ('<link rel="preconnect" href="{}">'.format, "https://js.hs-scripts.com", "HubSpot"),
        (f"<script>{CREATE}var base='{{}}'</script>".format, "https://js.driftt.com", "Drift"),
    ],
)
def test_a_sign_short_of_proof_is_given_as_the_reason_for_unknown(tag, url, tool):
    answer = tools_used(tag(url)).answer(uses(tool))

    assert answer.verdict == "unknown"
    assert answer.why.endswith(url)


def test_a_redirect_to_a_vendor_is_a_sign():
    used = tools_used("", redirects=["https://soap.janeapp.com/"])

    assert used.answer(uses("Jane")).verdict == "unknown"


def test_each_hosted_domain_in_the_table_is_a_sign_of_its_tool():
    for tool in known_tools():
        for domain in tool.hosted:
            used = tools_used(link(f"https://soap.{domain}/a"))
            assert used.answer(uses(tool.name)).verdict == "unknown", domain


@pytest.mark.parametrize(
    ("html", "tool"),
    [
        (link("https://calendly.com/"), "Calendly"),
        (link("https://stripe.com/en-gb/privacy"), "Stripe"),
        *((link(f"https://stripe.com/{name}/a"), "Stripe") for name in vendor_sites().sections),
        *((link(f"https://{name}.stripe.com/a"), "Stripe") for name in vendor_sites().subdomains),
        (link("https://www.facebook.com/soap"), "Meta Pixel"),
        (link("https://www.tiktok.com/@soap"), "TikTok Pixel"),
        ('<img src="https://d1.cloudfront.net/a.png">', "Jobber"),
        ('<script src="https://www.googletagmanager.com/gtag/js?id=G-1"></script>', "GTM"),
    ],
)
def test_a_vendors_own_pages_and_shared_domains_are_no_sign(html, tool):
    assert tools_used(html).answer(uses(tool)).verdict == "not_met"


def test_a_preconnect_to_a_tag_manager_bars_a_no():
    used = tools_used('<link rel="preconnect" href="https://tags.tiqcdn.com/">')

    assert used.answer(uses("Drift")).why.endswith("but Tealium may load it.")


def test_a_page_that_was_not_read_bars_a_no():
    answer = tools_used("").answer(uses("Drift"), ["/contact was not read."])

    assert answer.verdict == "unknown"
    assert answer.why.endswith("but /contact was not read.")
