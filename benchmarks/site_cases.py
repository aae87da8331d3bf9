"""Whether the made-up sites in a data folder come out as their expected.json says."""

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.judging import Judge, Measure, page_text, questions_in
from benchmarks.whole_sites import case_sites
from leadfleet.sandbox.messages import Say, call


def measure_cases(folder: Path, judge: Judge) -> Measure:
    total, misses = 0, []
    for file in sorted(folder.glob("*/expected.json")):
        case = json.loads(file.read_text(encoding="utf-8"))
        if case.get("kind", "site") in ("site", "refresh"):
            total += 1
            if faults := list(_faults(file.parent, case, judge)):
                misses.append(f"{file.parent.name} {', '.join(faults)}")
    return Measure(f"made-up sites in {folder.name} right", total, misses, 0)


def _faults(folder: Path, case: dict, judge: Judge) -> Iterator[str]:
    sites = case_sites(folder, case["domain"], judge.world.web.visits)
    icp = folder / "icp.toml"
    model = partial(_quotes_by_pattern, case) if "model_quotes" in case else None
    judged = judge(case.get("cell", case["domain"]), sites, icp if icp.exists() else None, model)

    if case.get("kind") == "refresh":
        later = case_sites(folder, case["domain"], judge.world.web.visits, "site2.json")
        judged = judge.a_week_later(later)
        if bool(judged.shown) != case["asks_again"]:
            yield "is asked again" if judged.shown else "is not asked again"

    shown = judged.shown
    if "compare" in case:
        shown = " ".join(shown.replace("|", " ").split())
    yield from (f"lacks {text!r}" for text in case.get("must_show", ()) if text not in shown)
    yield from (f"shows {text!r}" for text in case.get("must_not_show", ()) if text in shown)

    outcome, segment = case.get("outcome", {}), judged.entry.segment
    if segment != outcome.get("segment", segment) or segment == outcome.get("segment_not", ""):
        yield f"is {segment} ({judged.entry.reason})"
    for column, right in case.get("columns", {}).items():
        if judged.row[column] != right:
            yield f"has {judged.row[column]!r} in {column}"
    for column, wrong in case.get("columns_not", {}).items():
        if judged.row[column] == wrong:
            yield f"has {wrong!r} in {column}"


def _quotes_by_pattern(case: dict, request: dict) -> Say:
    """Play a model that quotes the first match of each question's pattern, or else says no."""
    shown = page_text(request)
    found = {name: re.search(pattern, shown) for name, pattern in case["model_quotes"].items()}
    criteria, fields = [], []
    for name in questions_in(request, "criteria"):
        if match := found.get(name):
            criteria.append({"id": name, "verdict": "met", "quote": match[0]})
        else:
            criteria.append({"id": name, "verdict": "not_met" if name in found else "unknown"})
    for name in questions_in(request, "fields"):
        if match := found.get(name):
            value = case.get("model_values", {}).get(name, match[match.lastindex or 0])
            fields.append({"id": name, "value": value, "quote": match[0]})
    return call("write_note", criteria=criteria, fields=fields, summary="A company.")
