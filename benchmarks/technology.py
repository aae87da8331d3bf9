"""The tools that are found on the saved real pages, and what finding them costs.

python -m benchmarks.technology DATA_FOLDER [SAMPLE]

With SAMPLE, it also prints so many findings beside the HTML that they came from, to be checked.
"""

import random
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from benchmarks.saved import rows_of, saved_pages
from leadfleet.records.page import Load
from leadfleet.worker.page.detect.loads import loads_in
from leadfleet.worker.page.detect.technology import host_and_path, tools_in
from leadfleet.worker.page.site_cache import SiteCache

ROUNDS = 5


class Found(NamedTuple):
    domain: str
    tool: str
    load: Load
    html: str

    def in_context(self) -> str:
        host, path = host_and_path(self.load.text)
        places = (self.html.find(part) for part in (host + path[:30], path[:40], host) if part)
        at = next((place for place in places if place >= 0), 0)
        return " ".join(self.html[max(at - 110, 0) : at + 90].split())


def real_pages(data: Path) -> Iterator[tuple[str, str, str]]:
    for page in saved_pages(data):
        yield page.domain, page.url, html_to_unicode(None, page.reply.body)[1]
    for row in rows_of(data / "whole-sites" / "sites.csv"):
        if (home := data / "whole-sites" / row["domain"] / "index.html").exists():
            url = f"https://{row['domain']}/"
            yield row["domain"], url, html_to_unicode(None, home.read_bytes())[1]


def detect(data: Path) -> tuple[list[Found], float]:
    """Each tool once for a site, and the milliseconds a page, at each page's best time."""
    found, seconds = {}, []
    for domain, url, html in real_pages(data):
        tree, taken = LexborHTMLParser(html), []
        for _ in range(ROUNDS):
            started = time.process_time()
            tools = [
                (tool, x)
                for x in loads_in(tree, html, url, SiteCache())
                for tool in tools_in(x, domain)
            ]
            taken.append(time.process_time() - started)
        seconds.append(min(taken))
        for tool, load in tools:
            found.setdefault((domain, tool.name), Found(domain, tool.name, load, html))
    return list(found.values()), 1000 * sum(seconds) / len(seconds)


def print_tools(found: list[Found]) -> None:
    sites = defaultdict(list)
    for domain, tool, _, _ in found:
        sites[tool].append(domain)
    print("| Tool | Sites | |\n|---|---|---|")
    for tool, domains in sorted(sites.items(), key=lambda item: -len(item[1])):
        print(f"| {tool} | {len(domains)} | {', '.join(domains[:4])} |")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    everything, ms = detect(Path(sys.argv[1]))
    print_tools(everything)
    print(f"\n{len(everything)} findings, at {ms:.2f} ms a page\n")
    for one in random.Random(1).sample(everything, int(sys.argv[2]) if sys.argv[2:] else 0):
        print(f"{one.domain}: {one.tool}\n    {one.in_context()}")
