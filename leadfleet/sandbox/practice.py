"""Provides a practice list: the demo's companies with a deal history, and two agencies."""

import csv
from pathlib import Path

from leadfleet.sandbox.demo_companies import HEADER, list_rows, sample_sites
from leadfleet.sandbox.templates import page, self_serve
from leadfleet.sandbox.web import MadeUpSite

# Each has a tool to sell, and so passes the default ICP.
_AGENCIES = {
    "Funnelsmith": "We are a done-for-you growth studio: our strategists run your campaigns.",
    "Rankhive": "Our done-for-you search team writes, builds and reports, so you need not.",
}
_STAGES = {
    "Closed won": ("Ledgerloop", "Shiftnest", "Tracewell", "Formquay", "Auditbeam", "Halfmast"),
    "Disqualified": ("Funnelsmith", "Rankhive", "Brightbanner", "Crumbhouse", "Gridwarden"),
    "Closed lost": ("Stockpeak",),
}


def practice_sites() -> dict[str, MadeUpSite]:
    """Return the sample sites by host, with two agencies that look like software companies."""
    sites = sample_sites()
    for name, admission in _AGENCIES.items():
        pitch = "Campaign reporting software for marketing teams."
        sites[f"{name.lower()}.example"] = site = self_serve(name, pitch, "$49 per month")
        links = {"Pricing": "/pricing", "Start free trial": "/signup"}
        lines = (pitch, admission, "Trusted by shops and studios across Europe.")
        site.pages["/"] = page(name, *lines, links=links, description=pitch)
    return sites


def write_practice_list(path: Path) -> None:
    """Write the companies and their deal stages as a CSV file, which must not exist yet."""
    stage_of = {name: stage for stage, names in _STAGES.items() for name in names}
    with path.open("x", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow((*HEADER, "Stage"))
        writer.writerows((*row, stage_of.get(row[1], "")) for row in list_rows(practice_sites()))
