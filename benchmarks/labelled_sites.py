"""How much of whole sites' labelled evidence the model is shown, and what silence is made of it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.judging import Judge, Judged, Measure, page_text, questions_in, squeezed
from benchmarks.saved import rows_of
from benchmarks.whole_sites import FOLDERS, WebRoot, web_root
from leadfleet.config.criterion import Kind
from leadfleet.config.icp import Icp
from leadfleet.config.icp_file import load_icp
from leadfleet.sandbox.messages import Say, call

REQUEST_BYTES = 32_000


@dataclass
class LabelledSite:
    root: WebRoot
    icp: Icp
    phrases: dict[str, list[str]]  # for each criterion that is labelled met
    silences: list[str]  # the criteria that are labelled not_met with no phrase

    def judged_by(self, judge: Judge, icp: Icp) -> Judged:
        name = self.root.name
        hosts = dict.fromkeys((name, f"www.{name}"), self.root)
        return judge(name, hosts, icp, partial(says_no_unless_shown, self.phrases))


def labelled_sites(data: Path) -> Iterator[LabelledSite]:
    for folder in (data / name for name in FOLDERS):
        icp, labels = load_icp(folder / "icp.toml"), rows_of(folder / "labels.csv")
        for row in rows_of(folder / "sites.csv"):
            site = LabelledSite(web_root(folder, row), icp, defaultdict(list), [])
            for label in (label for label in labels if label["domain"] == row["domain"]):
                if label["verdict"] == "met":
                    site.phrases[label["criterion"]].append(label["phrase"])
                elif label["verdict"] == "not_met" and not label["phrase"]:
                    site.silences.append(label["criterion"])
            yield site


def says_no_unless_shown(phrases: Mapping[str, list[str]], request: dict) -> Say:
    """Play a model that quotes a labelled phrase if it was shown one, and otherwise says no."""
    shown = squeezed(page_text(request))
    claims = []
    for name in questions_in(request, "criteria"):
        seen = [phrase for phrase in phrases.get(name, []) if squeezed(phrase) in shown]
        quote = max(seen, key=len, default="")
        claims.append({"id": name, "verdict": "met" if seen else "not_met", "quote": quote})
    return call("write_note", criteria=claims, company="", summary="A company.", next_action="")


def measure_labelled_sites(data: Path, judge: Judge) -> Iterator[Measure]:
    judged = [(site, site.judged_by(judge, site.icp)) for site in labelled_sites(data)]
    unshown, false_noes, doubted = [], [], []
    for site, result in judged:
        domain, shown = site.root.domain, squeezed(result.shown)
        for name, phrases in site.phrases.items():
            if not any(squeezed(phrase) in shown for phrase in phrases):
                unshown.append(f"{domain}: {name}")
            if result.verdict(name) == "not_met":
                false_noes.append(f"{domain}: {name}")
        for name in site.silences:
            if result.verdict(name) != "not_met":
                doubted.append(f"{domain}: {name}: {result.why(name)}")

    met = sum(len(site.phrases) for site, _ in judged)
    silences = sum(len(site.silences) for site, _ in judged)
    size = fmean(result.request_bytes for _, result in judged)
    crashed = [site.root.domain for site, result in judged if result.entry.reason == "crashed"]
    yield Measure("met labels with evidence in the first call", met, unshown, met * 3 // 100)
    name = f"that call within {REQUEST_BYTES:,} bytes on average ({size:,.0f})"
    yield Measure(name, 1, ["too large"] * (size > REQUEST_BYTES), 0)
    yield Measure("met labels that do not end as not_met", met, false_noes, 0)
    alone = [miss for site, _ in judged for miss in _false_noes_alone(site, judge)]
    yield Measure("the same with each question asked alone", met, alone, 0)
    yield Measure("labelled silences that end as not_met", silences, doubted, silences * 15 // 100)
    yield Measure("whole sites that did not crash", len(judged), crashed, 0)


def _false_noes_alone(site: LabelledSite, judge: Judge) -> Iterator[str]:
    """Only silence can make a no here, so the other questions need not be asked."""
    for criterion in site.icp.criteria:
        if criterion.id in site.phrases and criterion.if_absent == "not_met":
            alone = Icp(criteria=(criterion.model_copy(update={"kind": Kind.MUST}),))
            if site.judged_by(judge, alone).verdict(criterion.id) == "not_met":
                yield f"{site.root.domain}: {criterion.id}"
