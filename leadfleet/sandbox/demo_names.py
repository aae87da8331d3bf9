"""Adds to the demo some rows that have only a company's name, each of which ends differently."""

from leadfleet.sandbox.templates import self_serve
from leadfleet.sandbox.web import MadeUpSite

NAME_ROWS = (  # each with its city
    ("Quillport Ltd", "Leeds"),  # its site has that address
    ("Tallyfern", "Bristol"),  # the site of that name is in another city, so it goes to review
    ("Shiftnest Ltd", ""),  # another row has its domain
)


def named_sites() -> dict[str, MadeUpSite]:
    """Return the sites that only a look-up leads to."""
    return {
        "quillport.example": _with_an_address(
            self_serve("Quillport", "Proposal software for sales teams.", "$24 per month"),
            "1 Sample Street, Leeds LS1 0XX",
        ),
        "tallyfern.example": _with_an_address(
            self_serve("Tallyfern", "Expense software for small businesses.", "$9 per month"),
            "2 Example Road, Dundee DD1 0XX",
        ),
    }


def _with_an_address(site: MadeUpSite, address: str) -> MadeUpSite:
    site.pages["/"] = str(site.pages["/"]).replace("</body>", f"<footer>{address}</footer></body>")
    return site
