"""Saved real pages from a data folder, as sandbox sites."""

import csv
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from leadfleet.sandbox.loopback_server import Reply, redirect
from leadfleet.sandbox.web import MadeUpSite


class Saved(NamedTuple):
    domain: str
    url: str
    file: str
    kind: str
    reply: Reply


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def saved_pages(data: Path) -> list[Saved]:
    return [
        Saved(
            row["domain"],
            row["url"],
            row["file"],
            row["page_kind_model_labelled"],
            # With no charset in the header, each page must be decoded from what it says itself.
            Reply((data / "sites" / row["file"]).read_bytes(), content_type="text/html"),
        )
        for row in rows_of(data / "sites" / "manifest.csv")
    ]


def sites_for(
    home: Saved, others: list[Saved], elsewhere: Reply | None = None
) -> dict[str, MadeUpSite]:
    """A domain whose home page leads to `home`, with each page at its own address."""
    hosts = {home.domain, f"www.{home.domain}", urlsplit(home.url).netloc}
    sites = {host: MadeUpSite({"/robots.txt": Reply(status=404)}) for host in hosts}
    for site in sites.values():
        site.pages["/"] = redirect(home.url)
        site.pages["*"] = elsewhere or Reply(status=404)
        for page in others:
            path = urlsplit(page.url).path.rstrip("/")
            site.pages |= {path or "/": page.reply, f"{path}/": page.reply}
    sites[urlsplit(home.url).netloc].pages[urlsplit(home.url).path or "/"] = home.reply
    return sites
