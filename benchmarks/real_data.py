"""How well real lists, pages and robots.txt files are read.

    python -m benchmarks.real_data DATA_FOLDER

The folder's layout is in docs/reading-sites.md. Exits with 1 if a target is missed.
"""

import base64
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.judging import Judge, Measure, judging, print_measures, squeezed
from benchmarks.labelled_sites import measure_labelled_sites
from benchmarks.saved import Saved, rows_of, saved_pages, sites_for
from benchmarks.site_cases import measure_cases
from leadfleet.cli.faults import for_terminal
from leadfleet.config.icp_file import load_icp
from leadfleet.domains.names import clean
from leadfleet.errors import BadInput
from leadfleet.ledger.runs.stored_list import unpack_rows
from leadfleet.lists.lead_list import read_list
from leadfleet.lists.rules.screening import screen
from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.templates import page
from leadfleet.worker.fetch.robots import Robots, robots_text

OBSTACLES = ("bot_challenge", "js_shell")
COMPANY_PAGES = ("home", "product", "pricing", "about", "article")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def measure_pages(data: Path, judge: Judge) -> Iterator[Measure]:
    pages = saved_pages(data)
    facts = rows_of(data / "sites" / "facts.csv")
    filler = Reply(
        page("More", *(f"Paragraph {n} of a page that is very long." for n in range(400)))
    )

    def shown(saved: Saved, elsewhere: Reply | None) -> str:
        # A pricing page has to be found from its site's home page, where that is saved too.
        homes = [p for p in pages if p.domain == saved.domain and p.kind == "home"]
        start, others = (homes[0], [saved]) if saved.kind == "pricing" and homes else (saved, [])
        return judge(start.domain, sites_for(start, others, elsewhere)).shown

    alone = {saved.file: shown(saved, None) for saved in pages}
    needed = {fact["file"] for fact in facts}
    crowded = {saved.file: shown(saved, filler) for saved in pages if saved.file in needed}

    for name, texts in (("links answer 404", alone), ("links lead to long pages", crowded)):
        lost = [f for f in facts if squeezed(f["fact"]) not in squeezed(texts[f["file"]])]
        misses = [f"{fact['file']}: {fact['fact']}" for fact in lost]
        yield Measure(
            f"facts that reach the model (other {name})", len(facts), misses, len(facts) // 20
        )
    real = [p.file for p in pages if p.kind in COMPANY_PAGES]
    yield Measure("company pages kept", len(real), [f for f in real if not alone[f]], 0)
    garbled = [file for file in real if "\ufffd" in alone[file]]
    yield Measure("company pages with no garbled text", len(real), garbled, None)
    stops = [p.file for p in pages if p.kind in OBSTACLES]
    yield Measure("challenges and shells stopped", len(stops), [f for f in stops if alone[f]], 1)


def measure_robots(data: Path) -> Measure:
    cases = read_json(data / "robots" / "cases.json")
    misses = []
    for case in cases:
        body = (
            base64.b64decode(case["robots_b64"])
            if "robots_b64" in case
            else case["robots"].encode()
        )
        allowed = Robots(robots_text(body), case["agent"]).allows(case["url"])
        if allowed != (case["expected"] == "allowed"):
            misses.append(case["id"])
    return Measure("robots.txt cases right", len(cases), misses, 5)


def measure_lists(data: Path) -> Iterator[Measure]:
    expected = read_json(data / "messy" / "expected.json")
    cells = expected.pop("cells")
    misses = [repr(cell) for cell, domain in cells.items() if clean(cell) != domain]
    yield Measure("messy cells right", len(cells), misses, 0)

    misses = []
    for file, right in expected.items():
        try:
            leads = read_list(data / "messy" / file)
        except BadInput as refusal:
            is_right = "refused" in right and "--column" in for_terminal(refusal.message)
        else:
            found = [row.skip or row.domain for chunk in leads.chunks for row in unpack_rows(chunk)]
            is_right = found == right.get("domains") and leads.column == right.get(
                "column", leads.column
            )
        misses += [] if is_right else [file]
    yield Measure("messy lists right", len(expected), misses, 0)

    cases = {file.parent: read_json(file) for file in (data / "cases").glob("*/expected.json")}
    cases = {folder: case for folder, case in cases.items() if case.get("kind") == "list"}
    misses = []
    for folder, case in cases.items():
        try:
            is_right = list(read_list(folder / case["file"]).domains) == case["domains"]
        except BadInput as refusal:
            is_right = "or_refused" in case and case["or_refused"] in str(refusal)
        misses += [] if is_right else [folder.name]
    yield Measure("made-up list cases right", len(cases), misses, 0)
    yield measure_rules(data / "icp-cases")

    lists = rows_of(data / "lists" / "manifest.csv")
    misses = []
    for right in lists:
        leads, column = read_list(data / "lists" / right["file"]), right["domain_column"]
        if column.startswith("index "):
            column = f"column {int(column.split()[1]) + 1}"
        misses += (
            [] if (leads.column, leads.rows) == (column, int(right["rows"])) else [right["file"]]
        )
    yield Measure("real lists with the right column and rows", len(lists), misses, 0)


def measure_rules(folder: Path) -> Measure:
    """Check which companies the rules exclude in each made-up list that comes with an ICP."""
    cases = {file.parent: read_json(file) for file in sorted(folder.glob("*/expected.json"))}
    cases = {place: case for place, case in cases.items() if "excluded" in case}
    misses = []
    for place, case in cases.items():
        leads = read_list(place / case["file"])
        excluded = screen(leads, load_icp(place / "icp.toml")).excluded()
        if excluded != set(case["excluded"]) or leads.domains.keys() - excluded != set(
            case["kept"]
        ):
            misses.append(place.name)
    return Measure("made-up lists with rules right", len(cases), misses, 0)


def main(data: Path) -> int:
    with judging() as judge:
        of_sites = list(measure_pages(data, judge))
        of_sites += [measure_cases(data / name, judge) for name in ("cases", "icp-cases")]
        of_sites += measure_labelled_sites(data, judge)
    is_met = print_measures([*measure_lists(data), measure_robots(data), *of_sites])
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
