"""How many of real sites' contact details and people are found, and whose they are taken for.

    python -m benchmarks.contacts DATA_FOLDER LABELS.csv

The labels' columns are in docs/calling.md. Exits with 1 if a target is missed.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import permutations
from pathlib import Path

from benchmarks.judging import Judge, Judged, Measure, judging, page_text, print_measures, squeezed
from benchmarks.saved import rows_of
from benchmarks.whole_sites import FOLDERS, WebRoot, web_root
from leadfleet.config.icp_file import parse_icp
from leadfleet.records.person import MAX_PEOPLE, Person
from leadfleet.sandbox.messages import Say, call
from leadfleet.worker.page.contacts.mentions import digits_of
from leadfleet.worker.page.contacts.ownership import CompanySite
from leadfleet.worker.page.contacts.staff import Staff
from leadfleet.worker.page.html.extract import extract

ICP = """
[[criteria]]
id = "trading"
question = "Does the company sell anything?"

[[fields]]
id = "phone"
type = "phone"

[[fields]]
id = "email"
type = "email"

[[fields]]
id = "buyer"
type = "people"
question = "Who would decide on a purchase?"
"""
DETAILS = ("title", "email", "phone")


@dataclass
class LabelledContacts:
    root: WebRoot
    labels: dict[str, list[dict[str, str]]]  # by their kind

    def people(self, kind: str = "person") -> list[Person]:
        return [
            Person(name=row["name"], **{key: row[key] for key in DETAILS})
            for row in self.labels[kind]
        ]

    def judged_by(self, judge: Judge) -> Judged:
        name = self.root.name
        hosts = dict.fromkeys((name, f"www.{name}"), self.root)
        return judge(name, hosts, parse_icp(ICP), partial(names_those_shown, self))

    def staff(self) -> Staff:
        """Return the check for all of the site's saved pages, under its real domain."""
        folder, domain = self.root.folder, self.root.domain
        pages = []
        for file in dict.fromkeys([folder / "index.html", *sorted(folder.rglob("*.html"))]):
            url = f"https://{domain}/{file.relative_to(folder)}".removesuffix("index.html")
            pages.append(extract(file.read_text(errors="replace"), url, "").page)
        return Staff(CompanySite(domain, pages))

    def is_its_own(self, kind: str, value: str) -> bool:
        """Tell whether a value is labelled. A number in E.164 must be so to the last digit."""
        labelled = [
            row[kind].replace(self.root.domain, self.root.name) for row in self.labels[kind]
        ]
        if kind == "email" or value.startswith("+"):
            return value in labelled
        return any(number.endswith(digits_of(value).lstrip("0")) for number in labelled)


def labelled_contacts(data: Path, labels_file: Path) -> Iterator[LabelledContacts]:
    labels = rows_of(labels_file)
    for folder in (data / name for name in FOLDERS):
        for row in rows_of(folder / "sites.csv"):
            site = LabelledContacts(web_root(folder, row), defaultdict(list))
            for label in (label for label in labels if label["domain"] == row["domain"]):
                site.labels[label["kind"]].append(label)
            yield site


def names_those_shown(site: LabelledContacts, request: dict) -> Say:
    """Play a model that names the labelled people whom it was shown."""
    shown = squeezed(page_text(request))
    seen = [person for person in site.people() if squeezed(person.name) in shown]
    people = [{"id": "buyer", "name": p.name, "title": p.title} for p in seen[:MAX_PEOPLE]]
    return call("write_note", criteria=[{"id": "trading", "verdict": "unknown"}], people=people)


def measure_contacts(sites: list[LabelledContacts], judge: Judge) -> Iterator[Measure]:
    judged = [(site, site.judged_by(judge)) for site in sites]
    for kind in ("phone", "email"):
        values = [(site, result.row[f"lf_{kind}"]) for site, result in judged]
        published = [(site, value) for site, value in values if site.labels[kind]]
        unfound = [site.root.domain for site, value in published if not value]
        yield Measure(
            f"sites whose published {kind} is found", len(published), unfound, len(published) // 10
        )
        given = [(site, value) for site, value in values if value]
        wrong = [f"{s.root.domain}: {value}" for s, value in given if not s.is_its_own(kind, value)]
        yield Measure(f"{kind} values that are the company's own", len(given), wrong, 0)

    people = [(person, result) for site, result in judged for person in site.people()]
    unshown = [p.name for p, result in people if squeezed(p.name) not in squeezed(result.shown)]
    yield Measure("staff who are shown to the model", len(people), unshown, len(people) // 10)
    yield from _measure_checks([site for site in sites if site.people() or site.people("outsider")])


def _measure_checks(sites: list[LabelledContacts]) -> Iterator[Measure]:
    """Give the check right claims, claims with a neighbour's detail, and people from outside."""
    right, swapped, outsiders = {}, {}, {}  # whether each claim is accepted, by its description
    for site in sites:
        staff = site.staff()
        for person in site.people():
            found = staff.confirm(person) or Person(name="")
            for key in (key for key in ("name", *DETAILS) if getattr(person, key)):
                right[f"{person.name}: {key}"] = getattr(found, key) == getattr(person, key)
        for description, key, claim in _with_neighbours_details(site.people()):
            swapped[description] = bool(getattr(staff.confirm(claim), key, ""))
        outsiders |= {p.name: bool(staff.confirm(p)) for p in site.people("outsider")}

    refused = [claim for claim, is_accepted in right.items() if not is_accepted]
    yield Measure("right names and details accepted", len(right), refused, len(right) // 10)
    for name, claims in (("neighbours' details", swapped), ("customers and dealers", outsiders)):
        accepted = [claim for claim, is_accepted in claims.items() if is_accepted]
        yield Measure(f"{name} refused", len(claims), accepted, 0)


def _with_neighbours_details(people: list[Person]) -> Iterator[tuple[str, str, Person]]:
    """Yield each person with each detail of each colleague, unless their own has the same words."""
    for person, other in permutations(people, 2):
        for key in DETAILS:
            theirs = getattr(other, key)
            if theirs.lower() not in getattr(person, key).lower():
                claim = person.model_copy(update={key: theirs})
                yield f"{person.name} with the {key} of {other.name}", key, claim


def main(data: Path, labels_file: Path) -> int:
    sites = list(labelled_contacts(data, labels_file))
    with judging() as judge:
        is_met = print_measures(measure_contacts(sites, judge))
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])) if len(sys.argv) == 3 else __doc__)
