"""Defines the demo's companies. All are made up, and live under the reserved name .example."""

import itertools
from collections.abc import Callable, Iterable

from leadfleet.sandbox.loopback_server import Reply, redirect
from leadfleet.sandbox.templates import brochure, page, robots, sales_only, self_serve
from leadfleet.sandbox.web import MadeUpSite

HEADER = ("Record ID", "Company name", "Company Domain Name")
_SELF_SERVE = {
    "Ledgerloop": ("Invoicing software for small businesses.", "$19 per month"),
    "Shiftnest": ("Rota planning software for retail teams.", "£4 per person a month"),
    "Tracewell": ("An error tracking platform for developers.", "$26 per month, billed yearly"),
    "Formquay": ("Form and survey software for marketing teams.", "€29 a month"),
    "Clinicdesk": ("Booking software for physiotherapy clinics.", "$45 per practitioner"),
    "Parcelwise": ("One shipping API for online businesses.", "$0.05 per label"),
    "Hiresprout": ("Applicant tracking software for growing companies.", "$99 per month"),
    "Stockpeak": ("Inventory software for wholesale businesses.", "$59 per month"),
}
_SALES_ONLY = {
    "Gridwarden": "A grid monitoring platform for energy companies.",
    "Claimforge": "Claims software for insurance enterprises.",
    "Auditbeam": "Compliance software for accounting firms.",
}
_NOT_SOFTWARE = {
    "Kettleworks": ("Handmade copper kettles from our online shop.", "Stovetop kettle, $140."),
    "Trailsock": ("Merino socks with free shipping.", "Three pairs for €39."),
    "Crumbhouse": ("A neighbourhood bakery, open from six.", "Sourdough daily, buns on Saturdays."),
    "Brightbanner": ("An advertising agency for food brands.", "Strategy, film and print."),
    "Northmargin": (
        "A consultancy for family-owned manufacturers.",
        "We work on site, by the day.",
    ),
    "Riverkeep": ("A charity that restores chalk streams.", "Volunteer on the first Sunday."),
    "Bedtimely": ("A story app for families.", "$5 a month after the first week."),
}


def sample_sites() -> dict[str, MadeUpSite]:
    """Return the sites by host. They are new each time, as the flaky one counts its visitors."""
    sites = {}
    for name, (pitch, price) in _SELF_SERVE.items():
        sites[name] = self_serve(name, pitch, price)
    for name, pitch in _SALES_ONLY.items():
        sites[name] = sales_only(name, pitch, pricing_page=name == "Auditbeam")
    for name, lines in _NOT_SOFTWARE.items():
        sites[name] = brochure(name, *lines)
    return {f"{name.lower()}.example": site for name, site in sites.items()} | _awkward_sites()


def list_rows(sites: Iterable[str]) -> list[tuple[str, ...]]:
    """Return rows as a CRM would export them, with a duplicate, a blank and a Facebook page."""
    hosts = [host for host in sites if not host.startswith("app.")]
    hosts += ["gonequiet.example", "lapsedlabs.example"]  # these two answer nowhere
    hosts.sort(key=lambda host: host[::-1])  # a fixed order that mixes the kinds of company
    rows = [(host.split(".")[-2].capitalize(), host) for host in hosts]
    rows += [
        ("Ledgerloop UK", "https://www.ledgerloop.example/uk?utm_source=crm"),
        ("Cedar Cafe", "facebook.com/cedar-cafe-example"),
        ("Birch Joinery", ""),
    ]
    return [(f"{number:05}", *row) for number, row in enumerate(rows, 101)]


def _awkward_sites() -> dict[str, MadeUpSite]:
    """Return sites that are each hard to judge in another way: flaky, blocked, parked and so on."""
    flaky = self_serve("Wobblechat", "Live chat software for support teams.", "$15 per seat")
    flaky.pages["/"] = _fails_once(str(flaky.pages["/"]))

    vague = self_serve("Mossbyte", "Do your best work.", "$12 per month")
    links = {"How it works": "/how", "Pricing": "/pricing", "Sign up": "/signup"}
    vague.pages["/"] = page("Mossbyte", "Do your best work.", "Calm, focused days.", links=links)
    vague.pages["/how"] = page("How it works", "Mossbyte is planning software for design teams.")

    broken = self_serve("Halfmast", "Uptime monitoring software for web teams.", "")
    broken.pages["/pricing"] = Reply(status=404)

    pitch = "Zeiterfassung als Software für kleine Unternehmen."
    links = {"Preise": "/preise", "Kostenlos testen": "https://app.stundenwerk.example/start"}
    german = {
        "/": page("Stundenwerk", pitch, links=links, description=pitch),
        "/preise": page("Preise", "Für Teams ab 6 € pro Person und Monat."),
    }
    challenge = page("Just a moment...", "Verify you are human by completing the action below.")
    shell = '<title>Pixelhull</title><div id="root"></div><script src="/app.js"></script>'
    closed = self_serve("Quietvault", "Backup software for small businesses.", "$30 per month")
    closed.pages["/robots.txt"] = robots("Disallow: /")
    return {
        "wobblechat.example": flaky,
        "mossbyte.example": vague,
        "halfmast.example": broken,
        "stundenwerk.example": MadeUpSite(dict(german)),
        "app.stundenwerk.example": MadeUpSite(
            {"/start": page("Start", "Konto anlegen, ohne Kreditkarte.")}
        ),
        "www.onlywww.example": self_serve(
            "Onlywww", "Wiki software for remote teams.", "$8 a user"
        ),
        "quietvault.example": closed,
        "fortgate.example": MadeUpSite({"*": Reply(challenge, 403)}),
        "pixelhull.example": MadeUpSite({"/": shell}),
        "oldbrand.example": MadeUpSite({"*": redirect("https://tracewell.example/")}),
        "forsalefast.example": MadeUpSite(
            {"/": page("forsalefast.example", "This domain is for sale.")}
        ),
        "soonish.example": MadeUpSite(
            {"/": page("Soonish", "Coming soon", "Check back in spring.")}
        ),
        "downagain.example": MadeUpSite({"/": Reply("<h1>Service unavailable</h1>", 503)}),
    }


def _fails_once(html: str) -> Callable[[], str | Reply]:
    visits = itertools.count()
    return lambda: html if next(visits) else Reply("<h1>Try again</h1>", 503)
