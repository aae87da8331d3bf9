"""How far a model's verdicts agree with labels, and what they cost. It spends real money.

The folder has icp.toml, sites.csv (domain, and rendering: static or spa), labels.csv (domain,
criterion, verdict) and a web root for each domain.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from benchmarks.real_model import Judged, judge_all
from benchmarks.saved import rows_of
from benchmarks.whole_sites import web_root
from leadfleet.config.criterion import Criterion, Kind
from leadfleet.config.icp import Icp
from leadfleet.config.icp_file import load_icp
from leadfleet.config.settings import Settings, load_settings
from leadfleet.errors import BadInput, Fault
from leadfleet.records.codes import Segment, Verdict, code_of
from leadfleet.records.money import budget_of

Labels = dict[tuple[str, str], Verdict]  # by domain and criterion


def evaluate(folder: Path, settings: Settings, budget: Decimal, *, batch: bool) -> Iterator[str]:
    icp = load_icp(folder / "icp.toml")
    try:
        roots = {row["domain"]: web_root(folder, row) for row in rows_of(folder / "sites.csv")}
        labels = {
            (roots[row["domain"]].name, row["criterion"]): code_of(Verdict, row["verdict"])
            for row in rows_of(folder / "labels.csv")
        }
    except (OSError, KeyError) as error:
        raise BadInput(f"{folder} lacks something: {error}.\n\n{__doc__}") from None
    sites = {root.name: root for root in roots.values()}
    judged = judge_all(settings, sites, icp, budget, batch=batch)
    yield from _agreement(icp, labels, judged)
    wrong = [
        domain
        for domain, entry in sorted(judged.entries.items())
        if entry.segment is Segment.NOT_FIT
        and any(labelled == domain for labelled, _ in labels)
        and not any(_rules_out(c, labels.get((domain, c.id))) for c in icp.criteria)
    ]
    yield f"\nWrong not_fits, which no label rules out: {len(wrong)} {' '.join(wrong)}".rstrip()
    failed = [f"{e.domain} ({e.reason})" for e in judged.entries.values() if e.has_failed]
    yield f"Failed: {len(failed)} {' '.join(failed)}".rstrip()
    yield judged.usage()


def _agreement(icp: Icp, labels: Labels, judged: Judged) -> Iterator[str]:
    notes = {domain: entry.note for domain, entry in judged.entries.items() if entry.note}
    said = {(domain, e.id): e.verdict for domain, note in notes.items() for e in note.evidence}
    yield "| Criterion | Agrees | Left unknown | Decided, though labelled unknown | Opposite |"
    yield "|---|---|---|---|---|"
    for criterion in icp.criteria:
        pairs = [
            (v, said.get(k, Verdict.UNKNOWN)) for k, v in labels.items() if k[1] == criterion.id
        ]
        found = Counter(_compared(*pair) for pair in pairs)
        yield (
            f"| {criterion.id} | {found['agrees']} of {len(pairs)} | {found['unknown']} | "
            f"{found['decided']} | {found['opposite']} |"
        )


def _compared(label: Verdict, said: Verdict) -> str:
    if label is said:
        return "agrees"
    if said is Verdict.UNKNOWN:
        return "unknown"
    return "decided" if label is Verdict.UNKNOWN else "opposite"


def _rules_out(criterion: Criterion, label: Verdict | None) -> bool:
    return (criterion.kind, label) in (
        (Kind.MUST, Verdict.NOT_MET),
        (Kind.DISQUALIFIER, Verdict.MET),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="make eval", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--budget", default="2", help="in dollars; default: 2")
    parser.add_argument("--batch", action="store_true")
    given = parser.parse_args()
    try:
        lines = evaluate(given.folder, load_settings(), budget_of(given.budget), batch=given.batch)
        print(*lines, sep="\n")
    except Fault as fault:
        sys.exit(f"Error: {fault}")
