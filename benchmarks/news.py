"""What a refresh finds and costs, when 30% of the sites have a new teaser and 5% have news.

python -m benchmarks.news [DATA_FOLDER] [COMPANIES]
"""

import random
import re
import sys
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from benchmarks import sites
from benchmarks.judging import page_text
from benchmarks.second_pass import NINE
from benchmarks.trials import Load
from leadfleet.sandbox import judge
from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.messages import Say
from leadfleet.sandbox.web import MadeUpSite
from leadfleet.sandbox.world import World
from tests.ageing import age

_FUNDED = '[[criteria]]\nid = "funded"\nkind = "nice"\nquestion = "Did it raise money?"\n'
_NEWS = "We closed a $12M Series A"  # it has no word of the question
_TEASER = (
    '<article><h3><a href="/blog/2027/a-look-back">A look back at a busy season</a></h3>'
    "<p>4 January 2027</p><p>Five things that we learned in the past few months, from the people "
    "who were there. We also say what we would do differently, and thank all who helped.</p>"
    "</article>"
)


class Refreshed(NamedTuple):
    share: float  # of the first run's cost
    companies: int
    teasers: int
    news: int
    found: int  # of that news
    false_news: int  # companies that are reported, and had none
    calls: int

    def __str__(self) -> str:
        return (
            f"{self.share:.1%} of the first run's cost, in {self.calls} calls; {self.found} of "
            f"{self.news} found, and {self.false_news} false, among {self.companies} companies "
            f"with {self.teasers} teasers"
        )


@dataclass(kw_only=True)
class _WithMore(MadeUpSite):
    """A site with some more HTML at the top of one page."""

    site: MadeUpSite
    path: str
    html: str

    def reply(self, target: str) -> Reply:
        reply = self.site.reply(target)
        if target != self.path:
            return reply
        body = reply.body if isinstance(reply.body, bytes) else str(reply.body).encode()
        start = re.search(rb"<body[^>]*>|</title>(?![\s\S]*<body)", body, re.IGNORECASE)
        at = start.end() if start else 0
        return replace(reply, body=body[:at] + self.html.encode() + body[at:])


def refresh(pages: list[MadeUpSite], companies: int = 1000) -> Refreshed:
    """Refresh a week later, once the pages' text has expired. The news is on any page."""
    load = Load(pages, companies, slots=0)
    dice = random.Random(1)
    with load.staged() as (world, shell, store):
        world.api.always = _answer
        (shell.folder / "icp.toml").write_text(NINE + _FUNDED)
        shell("run", shell.write_list(load.names()), "--budget", 1000, timeout=3600)
        first_cost = shell.json("status")["spent_usd"]

        paths = _paths_read(world)
        teased = dice.sample(sorted(paths), round(0.3 * companies))
        funded = dice.sample(sorted(paths), round(0.05 * companies))
        web = world.web.sites
        for name in teased:
            web[name] = _WithMore(site=web[name], path=paths[name][0], html=_TEASER)
        for name in funded:
            path = dice.choice(paths[name])
            web[name] = _WithMore(site=web[name], path=path, html=f"<p>{_NEWS}</p>")

        age(store, None, timedelta(days=7.1))
        world.api.calls.clear()
        for _ in range(2):
            shell.start("worker", "--concurrency", 50)
        shell("refresh", "--max-age", 6, timeout=3600)
        cost = shell.json("status")["last_refresh"]["cost_usd"]
        reported = {company["domain"]: company for company in shell.json("changes")["changes"]}

    return Refreshed(
        share=cost / first_cost,
        companies=companies,
        teasers=len(teased),
        news=len(funded),
        found=sum(_NEWS in str(reported.get(name)) for name in funded),
        false_news=len(reported.keys() - set(funded)),
        calls=len(world.api.calls),
    )


def _answer(request: dict) -> Say:
    """Answer as the stand-in does, but know a round of funding when it is shown one."""
    tool, given = judge.answer(request)
    for claim in given.get("criteria", ()):
        if claim["id"] == "funded":
            is_shown = _NEWS in page_text(request)
            claim |= {"verdict": "met" if is_shown else "unknown", "quote": _NEWS * is_shown}
    return Say(calls=((tool, given),))


def _paths_read(world: World) -> dict[str, list[str]]:
    """Return the pages that the model was first shown of each company, the home page first."""
    paths = {}
    for made in reversed(world.api.calls):
        urls = map(urlsplit, re.findall(r"^URL: (\S+)", page_text(made.request), re.MULTILINE))
        paths[made.domain] = [url.path + (f"?{url.query}" if url.query else "") for url in urls]
    return paths


if __name__ == "__main__":
    chosen = sites.whole(Path(sys.argv[1])) if sys.argv[1:] else sites.generated()
    print(refresh(chosen, int(sys.argv[2]) if sys.argv[2:] else 1000))
