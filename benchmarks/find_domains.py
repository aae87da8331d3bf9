"""How many real sites are found by name among decoys, and at what cost.

    python -m benchmarks.find_domains DATA_FOLDER

The rows in find_domains.csv are model-labelled. Every site is served by the sandbox's proxy. The
stand-in's suggestions and search results are set here, so this measures the checks and the cost,
and not what a real model knows. Exits with 1 if a wrong company is accepted without review.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.judging import Judge, judging
from benchmarks.saved import rows_of
from benchmarks.whole_sites import FOLDERS, WebRoot
from leadfleet.config.submission import Submission
from leadfleet.domains.company_names import name_words
from leadfleet.domains.guesses import guesses
from leadfleet.ledger.keys import Job
from leadfleet.ledger.runs.run import Run
from leadfleet.producer.enqueue import enqueue
from leadfleet.producer.plan import plan
from leadfleet.records.money import usd
from leadfleet.records.status import State
from leadfleet.results.export import results
from leadfleet.sandbox.templates import page
from leadfleet.sandbox.web import MadeUpSite
from leadfleet.worker.model.parse_reply import turn_of
from leadfleet.worker.runner import JobRunner

Company = dict[str, str]
COMPANIES = rows_of(Path(__file__).with_suffix(".csv"))
PLACE = ("City", "State", "Country")
TRIALS = {  # the columns beside the name, and whether the real sites are there
    "name and place": (PLACE, True),
    "name alone": ((), True),
    "name and place, with only the decoys": (PLACE, False),
}


def real_sites(data: Path) -> dict[str, MadeUpSite]:
    sites: dict[str, MadeUpSite] = {}
    for folder in (data / name for name in FOLDERS):
        for row in rows_of(folder / "sites.csv"):
            domain = row["domain"]
            root = WebRoot(folder=folder / domain, domain=domain, name=domain, is_app=False)
            sites |= dict.fromkeys((domain, f"www.{domain}"), root)
    return sites


def decoys(company: Company, domains: list[str]) -> Iterator[tuple[str, MadeUpSite]]:
    """Put a namesake, a look-alike, a parked page and a neighbour on the first of the domains."""
    name, city = company["Company"], company["City"] or "Ashford"
    short = " ".join(name_words(name)).title()
    here = f"12 Mill Lane, {city}, {company['State']} 54321"
    elsewhere = f"7 Quay Road, Elmbury, {company['State']} 12345"
    pages = [
        lambda _: page(f"{name} | Home", f"We ship to {city} too.", elsewhere, f"© 2026 {name}"),
        lambda _: page(f"{short} Supplies", here, f"© 2026 {short} Supplies Ltd"),
        lambda domain: page(name, f"{domain} is for sale. Buy this domain.", here),
        lambda _: page("Pine Print", "Our customers", name, here, "© 2026 Pine Print"),
    ]
    for domain, html in zip(domains, pages, strict=False):
        yield domain, MadeUpSite({"/": html(domain)})


def set_up(judge: Judge, sites: dict[str, MadeUpSite]) -> None:
    """The model knows three in four of the domains, and a search finds them all."""
    web, knowledge = judge.world.web, judge.world.api.websites
    web.sites = dict(sites)
    for number, company in enumerate(COMPANIES):
        name, domain = company["Company"], company["domain"]
        free = [guess for guess in guesses(name, company["Country"]) if guess != domain]
        web.sites |= decoys(company, free)
        knowledge.suggestions[name] = [free[1], *[domain] * (number % 4 > 0)]
        knowledge.search_results[name] = [f"https://{each}/" for each in (*free[:2], domain)]


def run_list(judge: Judge, columns: tuple[str, ...]) -> Run:
    store = judge.runner.store
    store.command("FLUSHALL")
    judge.world.api.calls.clear()
    leads: list[object] = [{name: row[name] for name in ("Company", *columns)} for row in COMPANIES]
    planned = plan(store, judge.settings, Submission(leads, name="names", search_web=True))
    enqueue(planned)
    run, runner = planned.run, JobRunner(judge.settings, store)
    with ThreadPoolExecutor(len(COMPANIES)) as pool:
        while run.status().state is State.RUNNING:
            jobs = [Job(run.id, planned.version.id, domain) for domain in run.domains()]
            list(pool.map(runner.handle, jobs))
    return run


def outcomes(run: Run) -> Iterator[tuple[str, str]]:
    """Yield each company's name, and what became of it."""
    for company, result in zip(COMPANIES, results(run), strict=True):
        if not result.domain:
            yield company["Company"], f"none taken ({result.skip or result.status})"
            continue
        verdict = "right" if result.domain == company["domain"] else "wrong"
        fate = "to review" if result.has_a_doubtful_website else "accepted"
        yield company["Company"], f"{verdict}, {fate}"


def costs(judge: Judge, run: Run) -> Iterator[str]:
    for tool, label in (("suggest_websites", "suggestions"), ("web_search", "searches")):
        calls = [c for c in judge.world.api.calls if c.request["tools"][0]["name"] == tool]
        replies = ({"content": [], "stop_reason": "", "usage": call.usage} for call in calls)
        cost = sum(turn_of(reply, run.version(), 0).cost for reply in replies)
        yield f"{label}: {usd(cost)}, in {len(calls)} calls"


def main(data: Path) -> int:
    wrongly_accepted = 0
    with judging() as judge:
        for trial, (columns, has_real_sites) in TRIALS.items():
            set_up(judge, real_sites(data) if has_real_sites else {})
            run = run_list(judge, columns)
            found = list(outcomes(run))
            counts = Counter(outcome for _, outcome in found)
            wrongly_accepted += counts["wrong, accepted"]
            websites = (result.row.website for result in results(run))
            matches = (site.match for site in websites if site and site.match)
            steps = Counter(str(match.source) for match in matches if match.is_certain)
            print(f"{trial}: {len(found)} names")
            for outcome, count in sorted(counts.items()):
                names = ", ".join(name for name, its in found if its == outcome)
                print(f"    {outcome}: {count}" + (f" ({names})" if count <= 10 else ""))
            print(f"    accepted, by step: {dict(steps)}", *costs(judge, run), sep="\n    ")
    print(f"wrong companies accepted without review: {wrongly_accepted} (target 0)")
    return 1 if wrongly_accepted else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
