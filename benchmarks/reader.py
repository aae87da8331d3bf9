"""Our fetcher and page reader beside crawl4ai, on saved pages served from a loopback server.

python -m benchmarks.reader DATA_FOLDER PYTHON_WITH_CRAWL4AI
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

from w3lib.encoding import html_to_unicode

from benchmarks import sites
from benchmarks.judging import Judge, judging, squeezed
from benchmarks.saved import rows_of, saved_pages
from benchmarks.whole_sites import web_root
from leadfleet.config.bounds import Timing
from leadfleet.config.settings import Settings
from leadfleet.ledger.companies.snapshots import read_snapshot
from leadfleet.records.page import ANNOTATION, TARGET, Page
from leadfleet.sandbox.loopback_server import HTML, Reply
from leadfleet.sandbox.web import MadeUpSite
from leadfleet.sandbox.world import World, sandbox
from leadfleet.worker import tuning
from leadfleet.worker.clock import Deadline, process_clock
from leadfleet.worker.fetch.fetcher import Fetcher
from leadfleet.worker.fetch.limiter import HostLimiter
from leadfleet.worker.fetch.route import Route
from leadfleet.worker.fetch.transport import Transport
from leadfleet.worker.page.html.extract import extract

ROUNDS = 3  # after one that warms both up
_HOST = "firm.bench.example"
Crawler = Callable[[list[str]], tuple[list[str], float]]  # from URLs to texts and CPU seconds


class Kept(NamedTuple):
    """Counts the labelled phrases that are in each reader's text."""

    ours: int
    theirs: int
    labelled: int


class Speed(NamedTuple):
    """Holds the CPU time that each takes to fetch and read a page."""

    our_ms: float
    their_ms: float
    pages: int

    @property
    def ratio(self) -> float:
        return self.their_ms / self.our_ms

    def __str__(self) -> str:
        return (
            f"{self.ratio:.1f} times as fast as crawl4ai ({self.our_ms:.1f} to "
            f"{self.their_ms:.1f} ms of CPU a page, on {self.pages} pages)"
        )


def speed(data: Path, python: Path) -> Speed:
    """Time both on the pages that a worker chooses of each whole site, over TLS, taking turns.

    We also fetch robots.txt and style sheets, in that time. Neither runs scripts or stores pages.
    """
    our_s = their_s = 0.0
    with (
        judging() as judge,
        _crawl4ai(python, judge.world) as crawl,
        # Each has a process of its own, apart from the server's. Ours is tuned as a worker is.
        ProcessPoolExecutor(1, get_context("spawn"), tuning.for_threads, (1,)) as process,
    ):
        served = [_WithCharset(site=site) for site in sites.whole(data)]
        chosen = [(site, _paths_read(judge, site)) for site in served]
        for round_number in range(ROUNDS + 1):
            for number, (site, paths) in enumerate(chosen):
                host = f"firm{number}-{round_number}.bench.example"  # so no connection is open
                judge.world.web.sites[host] = site
                urls = [f"https://{host}{path}" for path in paths]
                ours = process.submit(_fetch_s, judge.world.settings(), host, urls).result()
                _, theirs = crawl(urls)
                if round_number:
                    our_s += ours
                    their_s += theirs
    pages = sum(len(paths) for _, paths in chosen)
    return Speed(our_s / ROUNDS / pages * 1000, their_s / ROUNDS / pages * 1000, pages)


def phrases_kept(data: Path, python: Path) -> Kept:
    """Look for each labelled phrase in both readers' text of its page."""
    labelled = _labelled_pages(data)
    pages = {f"/{number}": html for number, (html, _) in enumerate(labelled)}
    with sandbox({_HOST: MadeUpSite(pages)}) as world, _crawl4ai(python, world) as crawl:
        markdown, _ = crawl([f"https://{_HOST}{path}" for path in pages])
    # Neither reader's own marks are held against it.
    theirs = [re.sub(r"\]\([^)]*\)|[*_\[\\#]", "", text) for text in markdown]
    lines = ("\n".join(extract(html, url, "").page.lines()) for html, url in labelled)
    ours = [ANNOTATION.sub("", TARGET.sub("", text)) for text in lines]

    def count(texts: list[str]) -> int:
        pairs = zip(map(squeezed, texts), labelled.values(), strict=True)
        return sum(squeezed(phrase) in text for text, phrases in pairs for phrase in phrases)

    return Kept(count(ours), count(theirs), sum(map(len, labelled.values())))


def _labelled_pages(data: Path) -> dict[tuple[str, str], list[str]]:
    """Return the labelled phrases of each page, by its HTML and URL."""
    pages = {p.file: (html_to_unicode(None, p.reply.body)[1], p.url) for p in saved_pages(data)}
    labelled = defaultdict(list)
    for fact in rows_of(data / "sites" / "facts.csv"):
        labelled[pages[fact["file"]]].append(fact["fact"])
    roots = {
        row["domain"]: web_root(data / "whole-sites", row)
        for row in rows_of(data / "whole-sites" / "sites.csv")
    }
    for label in rows_of(data / "whole-sites" / "labels.csv"):
        if label["phrase"] and not (site := roots[label["domain"]]).is_app:
            html = html_to_unicode(None, site.reply(label["path"]).body)[1]
            labelled[html, f"https://{site.name}{label['path']}"].append(label["phrase"])
    return labelled


def _paths_read(judge: Judge, site: MadeUpSite) -> list[str]:
    """Return the paths of the pages that a worker reads of a site."""
    judge(_HOST, {_HOST: site})
    pages = read_snapshot(judge.runner.store, _HOST).snapshot.pages
    origin = f"https://{_HOST}"
    read = (url for url, page in pages.items() if url.startswith(origin) and not page.missing)
    return [url.removeprefix(origin) for url in read]


@cache
def _route(proxy: str, ca_bundle: str) -> Route:
    return Route.from_settings(Settings.model_validate({"proxy": proxy, "ca_bundle": ca_bundle}))


def _fetch_s(settings: dict[str, str], host: str, urls: list[str]) -> float:
    """Return the CPU time that our fetcher takes for these pages."""
    route = _route(settings["proxy"], settings["ca_bundle"])
    clock, timing, ledger = process_clock(), Timing(), _NoLedger()
    started = time.process_time()
    with closing(Transport(route, clock)) as transport:
        deadline = Deadline(clock, timing.deadline_s)
        limiter = HostLimiter(transport, ledger, ledger, timing, deadline, lambda _: None)
        fetcher = Fetcher(host, limiter=limiter, network=ledger, renderer=None, last_attempt=True)
        assert isinstance(fetcher.home(), Page), fetcher.home()
        for url in urls:
            fetcher.page(url)
    return time.process_time() - started


@contextmanager
def _crawl4ai(python: Path, world: World) -> Iterator[Crawler]:
    script = Path(__file__).with_name("crawl4ai_markdown.py")
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {
            "CRAWL4_AI_BASE_DIRECTORY": home,
            "CRAWL4AI_NO_CLOUD_NOTICE": "1",
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
            "SSL_CERT_FILE": str(world.ca_bundle),
        }
        with subprocess.Popen(
            [python, "-P", script, world.web.url],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=environment,
        ) as process:

            def crawl(urls: list[str]) -> tuple[list[str], float]:
                print(json.dumps(urls), file=process.stdin, flush=True)
                texts, seconds = json.loads(process.stdout.readline())
                assert any(texts), f"crawl4ai read nothing of {urls[0]}"
                return texts, seconds

            yield crawl


@dataclass(kw_only=True)
class _WithCharset(MadeUpSite):
    """Names UTF-8 in the header of a page that is in it, which spares crawl4ai a slow guess."""

    site: MadeUpSite

    def reply(self, target: str) -> Reply:
        reply = self.site.reply(target)
        is_html = reply.content_type == "text/html"
        if is_html and html_to_unicode(None, reply.body)[0] == "utf-8":
            return replace(reply, content_type=HTML)
        return reply


@dataclass
class _NoLedger:
    """Keeps the journal in memory, and shares nothing with a fleet."""

    pages: dict[str, Page] = field(default_factory=dict)
    outdated: dict[str, Page] = field(default_factory=dict)
    events: list = field(default_factory=list)

    def record(self, *events: object, pages: Mapping[str, Page] | None = None) -> None:
        self.events += events
        self.pages |= pages or {}

    def _do_nothing(self, *_: object) -> None:
        pass

    take_turn = end_turn = robots = cache_robots = answered = waited_out_outage = _do_nothing


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    folder, interpreter = map(Path, sys.argv[1:])
    print(phrases_kept(folder, interpreter), speed(folder, interpreter), sep="\n")
