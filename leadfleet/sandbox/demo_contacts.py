"""Gives the demo's companies their staff and contact pages.

The people are made up, and the phone numbers are from ranges that are kept for fiction.
"""

from collections.abc import Callable, Mapping

from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.templates import page
from leadfleet.sandbox.web import MadeUpSite

# The start of a company's numbers, and its people with their titles.
_STAFF = {
    "ledgerloop": ("+44 113 496 01", {"Ada Sample": "CEO", "Ben Placeholder": "Head of Finance"}),
    "shiftnest": ("+44 161 496 02", {"Cleo Madeup": "Founder", "Dev Example": "Finance Manager"}),
    "tracewell": ("+1 415 555 01", {"Eli Specimen": "CTO", "Fay Invented": "CFO"}),
    "formquay": ("+44 20 7946 03", {"Gus Pretend": "Founder"}),
    "clinicdesk": ("+1 312 555 01", {"Hana Mockup": "CEO", "Ivo Dummy": "Support Manager"}),
    "parcelwise": ("+1 646 555 01", {"Jo Fictive": "VP Finance", "Kit Standin": "CEO"}),
    "hiresprout": ("+1 206 555 01", {"Lou Notreal": "Founder"}),
    "stockpeak": ("+44 117 496 04", {"Mia Storybook": "Finance Director"}),
    "wobblechat": ("+44 131 496 05", {"Ned Imaginary": "CEO"}),
    "mossbyte": ("+44 141 496 06", {}),  # it names nobody
    "stundenwerk": ("+49 30 23125 0", {"Erika Mustermann": "Geschäftsführerin"}),
    "www.onlywww": ("+1 617 555 01", {"Oda Makebelieve": "Owner"}),
}
_FOOTER = (
    '<footer><a href="/team">Team</a> <a href="/contact">Contact</a>'
    "<p>Website by Pixelmoth, +44 20 7946 0999</p></footer></body>"
)


def add_contacts(sites: Mapping[str, MadeUpSite]) -> None:
    """Add a team page and a contact page to some of the sample sites."""
    for name, (start, people) in _STAFF.items():
        pages = sites[f"{name}.example"].pages
        domain = f"{name.removeprefix('www.')}.example"
        cards = []
        for extension, (person, title) in enumerate(people.items(), 11):
            mailbox = person.split()[0].lower()
            cards += [person, title, f"{mailbox}@{domain}", f"{start}{extension}"]
        pages["/team"] = page("Team", "Our team", *cards)
        details = (f"Phone: {start}10", f"Fax: {start}90", f"hello@{domain}")
        pages["/contact"] = page("Contact", "Contact us", *details)
        pages["/"] = _with_a_footer(pages["/"])


def _with_a_footer(home: str | Reply | Callable[[], str | Reply]) -> Callable[[], str | Reply]:
    def serve() -> str | Reply:
        reply = home() if callable(home) else home
        return reply.replace("</body>", _FOOTER) if isinstance(reply, str) else reply

    return serve
