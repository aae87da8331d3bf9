"""Provides the ICP, the sites and the list that `leadfleet demo` runs."""

import csv
import zlib
from pathlib import Path

from leadfleet.config.icp import Icp
from leadfleet.config.icp_file import example_text, parse_icp
from leadfleet.sandbox.demo_companies import HEADER, list_rows, sample_sites
from leadfleet.sandbox.demo_contacts import add_contacts
from leadfleet.sandbox.demo_names import NAME_ROWS, named_sites
from leadfleet.sandbox.templates import greenhouse, loading
from leadfleet.sandbox.web import MadeUpSite

_CONTEXT = 'context = "We help growing software companies win back failed card payments."\n'
_EXTRAS = """
[[criteria]]
id = "size"
kind = "nice"
column = "Employees"
min = 11
max = 200

[[criteria]]
id = "chat"
kind = "nice"
uses = ["Intercom", "HubSpot"]

[[criteria]]
id = "hiring"
kind = "nice"
question = "Is it hiring sales people?"

[[fields]]
id = "phone"
type = "phone"

[[fields]]
id = "email"
type = "email"

[[fields]]
id = "buyer"
type = "people"
question = "Who runs finance: the CFO or a head of finance, or else the CEO, founder or owner?"

[[fields]]
id = "opener"
type = "opener"

[tiers]
A = 80
B = 60
C = 0
"""
_SIZES = ("1-10", "11-50", "51-200", "201-500", "1,200", "")
_SCRIPTS = {
    "ledgerloop": "https://widget.intercom.io/widget/demo",
    "formquay": "https://js.hs-scripts.com/1.js",
    "gridwarden": "https://js.hs-scripts.com/2.js",
}
_JOBS = {
    "ledgerloop": {"Sales Development Representative": "Leeds", "Backend Engineer": "Remote"},
    "tracewell": {"Site Reliability Engineer": "Lisbon"},
}


def demo_icp() -> Icp:
    """Return the example ICP, extended so that it has a criterion of each sort and a call sheet."""
    return parse_icp(_CONTEXT + example_text() + _EXTRAS)


def demo_sites() -> dict[str, MadeUpSite]:
    """Return the sample sites by host, some of them with staff, a chat widget or a job board."""
    sites = sample_sites()
    for name, script in _SCRIPTS.items():
        pages = sites[f"{name}.example"].pages
        pages["/"] = loading(str(pages["/"]), script)
    for name in _JOBS:
        pages = sites[f"{name}.example"].pages
        link = f'<a href="https://job-boards.greenhouse.io/{name}">Careers</a>'
        pages["/"] = str(pages["/"]).replace("</nav>", f"{link}</nav>")
    add_contacts(sites)
    return sites | named_sites() | {"boards-api.greenhouse.io": greenhouse(_JOBS)}


def write_demo_list(path: Path) -> None:
    """Write the sample companies as a CSV file, with made-up sizes, and some with only a name."""
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow((*HEADER, "Employees", "City"))
        for row in list_rows(sample_sites()):
            # By the start of the name, so that a company's rows agree on its size.
            name_hash = zlib.crc32(row[1][:6].encode())
            writer.writerow((*row, _SIZES[name_hash % len(_SIZES)], ""))
        for number, (name, city) in enumerate(NAME_ROWS, 201):
            writer.writerow((f"{number:05}", name, "", "", city))
