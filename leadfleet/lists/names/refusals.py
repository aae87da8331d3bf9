"""Explains why a list with no websites is refused, by what it has in their place."""

from collections import Counter
from itertools import islice
from urllib.parse import urlsplit

from leadfleet.domains.names import clean
from leadfleet.errors import Advice, GiveOption
from leadfleet.lists.columns.website_column import NoWebsiteColumn
from leadfleet.lists.formats.layout import Layout
from leadfleet.lists.formats.table import address_in
from leadfleet.lists.names.company_columns import CompanyColumns
from leadfleet.records.codes import Skip

_SAMPLE_LINES = 200


def explained(error: NoWebsiteColumn, layout: Layout, *, by_name: bool) -> NoWebsiteColumn:
    """Return the error with what the list's links are, and what can be done with its names."""
    if not error.header:
        return error
    cause, *rest = error.message
    more: list[str | Advice] = []
    if host := _commonest_platform(layout):
        more.append(
            f"Its addresses are on {host}, which many companies share, and leadfleet reads only "
            "a company's own site. Export the list again with the companies' websites."
        )
    if CompanyColumns(layout.header).has_names(layout):
        advice = GiveOption("To have each website looked up by its name, give {}.", "find_domains")
    elif by_name:
        advice = GiveOption('{} needs the names, in a column called "Company".', "find_domains")
    else:
        advice = GiveOption(
            'With the names in a column called "Company", {} looks the websites up.', "find_domains"
        )
    return NoWebsiteColumn(cause, *more, *rest, advice, header=error.header)


def _commonest_platform(layout: Layout) -> str:
    """Return the shared site that most of the first rows link to, or "" if none does."""
    cells = (address_in(cell) for line in islice(layout.leads(), _SAMPLE_LINES) for cell in line)
    links = (cell.strip() for cell in cells if "." in cell and clean(cell) is Skip.SHARED_PLATFORM)
    hosts = Counter(filter(None, map(_host_of, links)))
    return max(hosts, key=hosts.__getitem__, default="")


def _host_of(link: str) -> str:
    try:
        host = urlsplit(link if "//" in link else f"//{link}").hostname or ""
    except ValueError:
        return ""
    return host.removeprefix("www.")[:60]
