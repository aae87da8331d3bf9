"""Tests that code, and not the model, checks the quotes and decides the segment."""

import pytest

from leadfleet.config.icp_file import example_text
from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.messages import Say
from leadfleet.sandbox.templates import loading, page, sales_only
from leadfleet.sandbox.web import MadeUpSite
from leadfleet.worker.agent.checks.quotes import is_on_page
from leadfleet.worker.page.html.extract import extract
from tests.rig import ACME, PITCH, acme, acme_with, note

INVENTED = ("met", "Plans start at just $5 a month")
ABSENT = ("not_met", "")


def with_criterion(kind):
    """Return the example ICP with one more criterion, "extra", of this kind."""
    return f'{example_text()}\n[[criteria]]\nid = "extra"\nkind = "{kind}"\nquestion = "An agency?"'


def test_an_invented_quote_goes_back_once_and_never_gives_fit(rig):
    rig.api.always = note(public_pricing=INVENTED)
    entry = rig.judge()

    assert (entry.segment, entry.reason, entry.note.needs_review) == ("unknown", "unverified", True)
    assert len(rig.api.calls) == 2
    assert "public_pricing: that quote is not on any page" in rig.results()[-1]
    assert [(e.verdict, bool(e.quote)) for e in entry.note.evidence] == [
        ("met", True),
        ("met", True),
        ("unknown", False),
    ]


def test_a_quote_that_is_put_right_counts(rig):
    entry = rig.judge(None, note(public_pricing=INVENTED), note())

    assert (entry.segment, entry.reason) == ("fit", None)
    assert entry.note.evidence[2].url == f"https://{ACME}/pricing"


@pytest.mark.parametrize(
    "claim", [("met", ""), ("not_met", ""), ("not_met", "We sell only hats"), None]
)
def test_a_must_have_with_no_real_quote_decides_nothing(rig, claim):
    rig.api.always = note(b2b_saas=claim)
    entry = rig.judge()

    assert (entry.segment, entry.reason) == ("unknown", "unverified")


def test_a_verdict_and_an_id_are_accepted_in_any_case(rig):
    entry = rig.judge(None, note(b2b_saas=None, B2B_SaaS=("Met", PITCH)))

    assert (entry.segment, len(rig.api.calls)) == ("fit", 1)


def test_the_model_is_told_when_its_quote_is_only_too_short(rig):
    rig.judge(None, note(b2b_saas=("met", "Invoicing software")), note())

    assert "b2b_saas: that quote is too short" in rig.results()[-1]


def test_quoting_a_tool_that_code_found_gives_its_address_as_evidence(rig):
    widget = "https://www.opentable.com/widget/reservation/loader"
    site = acme_with(signup=loading(acme().pages["/signup"], widget))
    entry = rig.judge(site, note(self_serve=("met", "OpenTable (booking)")))

    assert "OpenTable (booking)" in rig.shown
    assert (entry.note.evidence[1].verdict, entry.note.evidence[1].quote) == ("met", widget)


def test_a_tool_that_code_did_not_find_cannot_be_quoted(rig):
    rig.api.always = note(self_serve=("met", "OpenTable (booking)"))

    assert rig.judge().reason == "unverified"


@pytest.mark.parametrize(
    "markup",
    [
        '<ol class="comment-list"><li class="comment"><p>{}</p></li></ol>',
        '<div class="modal" style="display:none"><p>{}</p></div>',
    ],
)
def test_a_visitors_comment_or_doubtful_text_rules_no_company_out(rig, markup):
    site = acme()
    site.pages["/"] += markup.format("We are only an agency")
    rig.api.always = note(extra=("met", "We are only an agency"))
    entry = rig.judge(site, icp=with_criterion("disqualifier"))

    assert (entry.segment, entry.needs_review) == ("unknown", True)


def test_verified_evidence_is_kept_when_the_model_then_stalls(rig):
    rig.api.always = Say(text="Sorry.")
    entry = rig.judge(None, note(public_pricing=INVENTED))

    assert (entry.reason, entry.note.evidence[0].quote) == ("stalled", PITCH)


@pytest.mark.parametrize("pricing_page", [False, True])
def test_a_sales_only_saas_is_not_fit(rig, pricing_page):
    entry = rig.judge(sales_only("Acme", PITCH, pricing_page=pricing_page))

    assert (entry.segment, entry.reason) == ("not_fit", None)
    pricing = entry.note.evidence[2]
    assert (pricing.verdict, pricing.quote) == ("not_met", "")
    assert f"not found on https://{ACME}/" in pricing.why
    assert ("/pricing" in pricing.why) == pricing_page


@pytest.mark.parametrize(
    "broken",
    [Reply(status=404), Reply(status=503), '<div id="root"></div><script src="/a.js"></script>'],
)
def test_absence_does_not_count_when_the_hinted_page_was_not_read(rig, broken):
    site = acme()
    site.pages["/pricing"] = broken
    entry = rig.judge(site, note(public_pricing=ABSENT))

    assert (entry.segment, entry.reason, entry.note.needs_review) == ("unknown", "partial", True)
    assert len(rig.api.calls) == 1


def test_absence_does_not_count_on_a_page_that_was_cut(rig):
    site = acme()
    site.pages["/pricing"] = page("Plans", *(f"Words, more words {n}." for n in range(500)), "$19")
    entry = rig.judge(site, note(public_pricing=ABSENT), max_page_bytes=5000)

    assert (entry.segment, entry.reason) == ("unknown", "partial")


def test_a_hinted_page_beyond_the_first_reading_must_be_read_before_absence_counts(rig):
    icp = f"""{example_text()}
        [[criteria]]
        id = "hiring"
        question = "Is it hiring?"
        look_at = ["careers"]
        if_absent = "not_met"
    """
    site = acme()
    site.pages["/"] = site.pages["/"].replace("</nav>", '<a href="/jobs">Jobs</a></nav>')
    site.pages["/jobs"] = page("Jobs", "We have no open roles at the moment.")
    entry = rig.judge(site, note(hiring=ABSENT), note(hiring=ABSENT), icp=icp, max_pages=4)

    assert ("no open roles" in rig.shown, "no open roles" in rig.results()[-1]) == (False, True)
    assert (entry.segment, entry.reason) == ("not_fit", None)


@pytest.mark.parametrize(
    "lines",
    [
        ("Example Domain", "This domain is for use in illustrative examples in documents."),
        ("Acme", "Coming soon", "We are working hard on something that you are going to like."),
        ("Acme", "This site is not available in your country."),
    ],
)
def test_a_placeholder_stays_unknown_whatever_the_model_says(rig, lines):
    claims = note(b2b_saas=("not_met", lines[-1]), self_serve=ABSENT, public_pricing=ABSENT)

    assert rig.judge(MadeUpSite({"/": page(*lines)}), claims).segment == "unknown"


@pytest.mark.parametrize(
    ("kind", "claim", "segment", "reason"),
    [
        ("disqualifier", ("met", PITCH), "not_fit", None),
        ("disqualifier", ("met", "We are an advertising agency"), "unknown", "unverified"),
        ("disqualifier", ("unknown", ""), "fit", None),
        ("disqualifier", ABSENT, "fit", None),
        ("nice", ("not_met", PITCH), "fit", None),
        ("nice", INVENTED, "fit", "unverified"),
        ("must", ("unknown", ""), "unknown", None),
        ("must", ("not_met", PITCH), "not_fit", None),
    ],
)
def test_the_segment_follows_from_the_checked_verdicts(rig, kind, claim, segment, reason):
    rig.api.always = note(extra=claim)
    entry = rig.judge(icp=with_criterion(kind))

    assert (entry.segment, entry.reason) == (segment, reason)


def test_a_disqualifier_that_the_model_withdraws_still_needs_review(rig):
    first, second = note(extra=("met", "We are an agency")), note(extra=("unknown", ""))

    entry = rig.judge(None, first, second, icp=with_criterion("disqualifier"))

    assert (entry.segment, entry.reason) == ("unknown", "unverified")


QUOTED = extract(
    """<title>Acme – payroll made plain</title><meta name="description" content="Pay staff on time">
    <nav><a href="/go">Start free</a></nav>
    <p>We’re the “quiet” payroll   tool for
       small teams. Industrial users get a free trial too.</p>
    <p><span>$</span><b>120</b><sup>.50</sup> per month</p>
    <p>中小企業向けの請求書作成サービスです</p>
    <p hidden>Secret plans cost nothing at all</p><script>var a = "script words are not text"</script>""",
    "https://acme.example/",
    "",
).page


@pytest.mark.parametrize(
    "quote",
    [
        'we\'re the "quiet" PAYROLL tool for small teams',
        "Acme - payroll made plain",
        "Pay staff on time",
        "Start free",
        "“Start free”",
        "$120.50",
        "$120.50 per month",
        "請求書作成サービス",
    ],
)
def test_a_quote_is_found_whatever_its_spacing_case_and_typography(quote):
    assert is_on_page(QUOTED, quote)


@pytest.mark.parametrize(
    "quote",
    [
        "",
        "...",
        "payroll",
        "free trial",
        "企業",
        "$12",
        "20.50 per month",
        "trial users get a free trial",
        "payroll tool ... small teams",
        "Secret plans cost nothing at all",
        "script words are not text",
    ],
)
def test_scraps_stitched_quotes_and_unseen_text_are_not_evidence(quote):
    assert not is_on_page(QUOTED, quote)
