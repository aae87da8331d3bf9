"""Times each feature through each front end that offers it, on a short list and a long one.

To add a feature, add a line to FEATURES. The front ends share a Redis that has no workers, so
only the front end's own work is timed.
"""

import csv
import itertools
import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from benchmarks import sites
from benchmarks.copies import ICP, company_name
from benchmarks.ledgers import Ledger, domain_of, long_run
from leadfleet import Client
from leadfleet.app.icps.deciding import Choice, decide
from leadfleet.config.home import access_token
from leadfleet.ledger.keys import run_id
from leadfleet.ledger.runs import membership
from leadfleet.ledger.runs.pending_corrections import PendingCorrections
from leadfleet.ledger.runs.run import Run
from leadfleet.lists.names.company_columns import CompanyColumns
from leadfleet.producer.corrections import row_name
from leadfleet.records.codes import Segment
from tests.crm.steps import define_ours, settings_for
from tests.rig import workbook
from tests.shell import Api, origin
from tests.standins.org import Org
from tests.standins.portal import Portal

_CONTACTS = """
[[fields]]
id = "phone"
type = "phone"

[[fields]]
id = "buyer"
type = "people"
question = "Who would decide on a purchase?"

[tiers]
A = 70
B = 0
"""
RULES = """
name = "Rules"

[[criteria]]
id = "promising"
any_of = ["large", "funded"]

[[criteria]]
id = "large"
column = "Staff"
min = 50

[[criteria]]
id = "funded"
column = "Funded"
within_days = 365

[[criteria]]
id = "elsewhere"
column = "Country"
none_of = ["Europe", "Canada"]

[[criteria]]
id = "topic"
column = "Keywords"
contains = ["payroll", "field service", "logistics"]
"""


@dataclass
class Stage:
    """Holds a long run, some lists of its size, two CRMs with its companies, and each front end."""

    ledger: Ledger
    client: Client
    api: Api
    leads: list[dict[str, str]]
    _numbers: Iterator[int]

    @property
    def names(self) -> list[dict[str, str]]:
        return [{key: lead[key] for key in ("Company", "Country")} for lead in self.leads]

    def new_name(self) -> str:
        return f"list{next(self._numbers)}"

    def cli(self, *arguments: str) -> None:
        self.ledger.shell(*arguments, timeout=900, LEADFLEET_REDIS_URL=self.ledger.store.url)

    def enqueue(self, *arguments: str) -> None:
        self.cli("enqueue", *arguments, "--name", self.new_name())

    def submit(self, leads: Any, **options: Any) -> None:
        self.client.submit(leads, name=self.new_name(), **options)

    def post_run(self, leads: Any, **body: Any) -> None:
        self.api.post("/runs", 201, name=self.new_name(), leads=leads, **body)

    def http(self, method: str, path: str) -> None:
        answer = self.api.session.request(method, self.api.url + path, timeout=900)
        assert answer.ok, answer.text

    def page(self, path: str, form: dict[str, str] | None = None, file: str = "") -> str:
        """Get a view or send a form, wait until the view is whole, and return its path."""
        url = origin(self.api.url) + path.replace("RUN", f"runs/{self.ledger.run.id}")
        files = {"file": (file, (self.ledger.shell.folder / file).read_bytes())} if file else None
        token = access_token(self.ledger.shell.folder / "home")
        headers = {"Authorization": f"Bearer {token}", "Sec-Fetch-Site": "same-origin"}
        method = "GET" if form is None and not file else "POST"
        send = self.api.session.request
        answer = send(method, url, data=form, files=files, headers=headers, timeout=900)
        while answer.ok and b'id="pending"' in answer.content:
            time.sleep(0.05)
            answer = send("GET", answer.url, headers=headers, timeout=900)
        assert answer.ok, answer.text
        return urlsplit(answer.url).path

    def set_up(self, file: str, **choices: str) -> None:
        """Upload a list, and then choose in the set-up form how it is read."""
        self.page(self.page("/new", file=file), choices)


Call = Callable[[Stage], object]


class Feature(NamedTuple):
    name: str
    command_line: Call | None = None
    python: Call | None = None
    http: Call | None = None
    page: Call | None = None
    prepare: Call = lambda stage: None  # it is not timed

    @property
    def calls(self) -> dict[str, Call]:
        calls = self._asdict().items()
        return {where: call for where, call in calls if callable(call) and where != "prepare"}


def _exporting(name: str, option: str, path: str) -> Feature:
    return Feature(
        name,
        lambda s: s.cli("export", "leads", f"--{option.replace('_', '-')}", "--out", "part.csv"),
        lambda s: s.client.run("leads").export(s.ledger.shell.folder / "p.csv", **{option: True}),
        page=lambda s: s.page(path),
    )


def _type_a_website(stage: Stage) -> None:
    """Give the last row of a list another website, and wait until the run has it."""
    run = Run(stage.ledger.store, _FROM_A_FILE)
    last = run.stored_list().tail()
    key, own_domain = row_name(CompanyColumns(last.header), last.rows[-1])
    form = {"key": key, "own_domain": own_domain, "website": "typed.example", "back": "/queue"}
    stage.page(f"/runs/{run.id}/website", form)
    while PendingCorrections(run).count():
        time.sleep(0.02)
    assert membership.covers(run, "typed.example")


def _leave_an_icp_with_no_run(stage: Stage) -> None:
    """Make the ICP "Spare", with a decision on every company."""
    icp = 'name = "Spare"\n[[criteria]]\nid = "spare"\nquestion = "Does it sell spare parts?"'
    stage.api.post("/runs", 201, name="spare", leads=stage.leads, icp=icp)
    choices = {lead["Website"]: Choice(Segment.FIT) for lead in stage.leads}
    decide(Run(stage.ledger.store, "spare"), choices)
    stage.cli("delete", "spare")


# They run in this order, on one ledger, and each new list gets the next number.
_FROM_A_FILE, _FROM_HTTP, _FROM_THE_CRM, _OF_NAMES = "list1", "list3", "list4", "list7"
FEATURES = (
    Feature(
        "`changes`",
        lambda s: s.cli("changes"),
        lambda s: s.client.changes(),
        lambda s: s.http("GET", "/changes"),
        lambda s: s.page("/changes"),
    ),
    Feature(
        "`diff`, with news",
        lambda s: s.cli("diff", "leads"),
        lambda s: s.client.run("leads").diff(),
        lambda s: s.http("GET", "/runs/leads/diff"),
        lambda s: s.page("/RUN/changes"),
    ),
    _exporting("the call sheet, with tiers", "call_sheet", "/RUN/call-sheet.csv"),
    _exporting("people", "people", "/RUN/people.csv"),
    Feature(
        "`watch`",
        lambda s: s.cli("watch", "leads", "--every", "7"),
        lambda s: s.client.run("leads").watch(7),
        lambda s: s.http("PUT", "/runs/leads/watch"),
        lambda s: s.page("/RUN/watch", {"every": "7", "budget": "10"}),
    ),
    Feature(
        "a list under the new rules and a group",
        lambda s: s.enqueue("wide.csv", "--icp", "rules.toml"),
        lambda s: s.submit(s.leads, icp=s.ledger.shell.folder / "rules.toml"),
        lambda s: s.post_run(s.leads, icp=RULES),
        lambda s: s.page("/new", file="wide.csv"),
    ),
    Feature(
        "a list from a CRM, less its customers",
        lambda s: s.enqueue("hubspot:Targets", "--suppress", "hubspot:Customers"),
        lambda s: s.submit("hubspot:Targets", suppress="hubspot:Customers"),
        lambda s: s.post_run("hubspot:Targets", suppress="hubspot:Customers"),
        lambda s: s.page("/new/from/hubspot", {"name": "Targets"}),
    ),
    Feature(
        "a push's preview, with a prefix",
        lambda s: s.cli("push", "hubspot", _FROM_THE_CRM, "--prefix", "a"),
        lambda s: s.client.run(_FROM_THE_CRM).push("hubspot", prefix="a"),
        page=lambda s: s.page(
            f"/runs/{run_id(_FROM_THE_CRM)}/crm/push",
            {"job": "a", "crm": "hubspot", "limit": "500", "prefix": "a"},
        ),
    ),
    Feature(
        "a list of names, until its look-ups are queued",
        lambda s: s.enqueue("names.csv", "--find-domains"),
        lambda s: s.submit(s.names, find_domains=True),
        lambda s: s.post_run(s.names, find_domains=True),
        lambda s: s.set_up("names.csv", names="find"),
    ),
    Feature(
        "planning that list of names again",
        lambda s: s.cli("enqueue", "names.csv", "--find-domains", "--name", _OF_NAMES),
    ),
    Feature(
        "a list from Salesforce",
        lambda s: s.enqueue("salesforce:Targets"),
        lambda s: s.submit("salesforce:Targets"),
        lambda s: s.post_run("salesforce:Targets"),
        lambda s: s.page("/new/from/salesforce", {"name": "Targets"}),
    ),
    Feature(
        "a list on a workbook's second sheet",
        lambda s: s.enqueue("two.xlsx", "--sheet", "2"),
        lambda s: s.submit(s.ledger.shell.folder / "two.xlsx", sheet=2),
        page=lambda s: s.set_up("two.xlsx", sheet="Sheet2"),
    ),
    Feature("typing a website for a row, until the run has it", page=_type_a_website),
    Feature(
        "one lead as a flat object",
        http=lambda s: s.api.post(f"/runs/{_FROM_HTTP}/leads", **s.leads[0]),
    ),
    Feature("`icps`", lambda s: s.cli("icps")),
    Feature("the list of pushes", lambda s: s.cli("pushes"), page=lambda s: s.page("/pushes")),
    Feature("renaming a run", page=lambda s: s.page("/RUN/rename", {"name": "renamed"})),
    Feature(
        "`delete --icp`, with a decision on every company",
        lambda s: s.cli("delete", "--icp", "Spare"),
        prepare=_leave_an_icp_with_no_run,
    ),
    # On the private Redis, which then rewrites its file.
    Feature("`forget`", lambda s: s.ledger.shell("forget", domain_of(50), timeout=900)),
)


def seconds(size: int) -> Iterator[tuple[str, str, float]]:
    """Yield each feature's name, a front end, and how long it takes there at this size."""
    with _staged(size) as stage:
        for feature in FEATURES:
            feature.prepare(stage)
            for where, call in feature.calls.items():
                started = time.monotonic()
                call(stage)
                yield feature.name, where.replace("_", " "), time.monotonic() - started


@contextmanager
def _staged(size: int) -> Iterator[Stage]:
    with (
        long_run(size, sites.generated(1), icp=ICP + _CONTACTS, with_an_earlier_version=True) as it,
        Portal() as portal,
        Org() as org,
    ):
        shell, leads = it.shell, list(_wide_rows(size))
        for crm in (portal, org):
            _fill_the_crm(crm, leads)
            shell.env |= settings_for(crm)
        (shell.folder / "rules.toml").write_text(RULES)
        _write_rows(shell.folder / "wide.csv", leads, leads[0])
        _write_rows(shell.folder / "names.csv", leads, ("Company", "Country"))
        lines = [list(leads[0]), *(list(lead.values()) for lead in leads)]
        (shell.folder / "two.xlsx").write_bytes(workbook(lines[:10], lines))

        settings = it.world.settings() | {"redis_url": it.store.url, "home": shell.folder / "home"}
        for name, value in (settings_for(portal) | settings_for(org)).items():
            settings[name.removeprefix("LEADFLEET_").lower()] = value
        api = Api.started_by(shell, LEADFLEET_REDIS_URL=it.store.url)
        with Client(**settings) as client:
            yield Stage(it, client, api, leads, itertools.count(1))


def _wide_rows(size: int) -> Iterator[dict[str, str]]:
    dice = random.Random(1)
    for number in range(size):
        yield {
            "Company": f"{company_name(dice)} Ltd",
            "Website": domain_of(number),
            "Country": dice.choice(["US", "Germany", "Japan", "Canada", "Brazil"]),
            "Staff": str(dice.randint(1, 5000)),
            "Funded": f"{dice.randint(2020, 2026)}-{dice.randint(1, 12):02}-15",
            "Keywords": f"{company_name(dice)}, {dice.choice(['payroll', 'retail'])}",
        }


def _fill_the_crm(portal: Portal | Org, leads: list[dict[str, str]]) -> None:
    define_ours(portal)
    ids = [portal.add(lead["Website"], lead["Company"]) for lead in leads]
    portal.save_list("Targets", ids)
    portal.save_list("Customers", ids[::10])


def _write_rows(path: Any, leads: list[dict[str, str]], columns: Any) -> None:
    with path.open("w", newline="") as stream:
        writer = csv.DictWriter(stream, list(columns), extrasaction="ignore")
        writer.writeheader()
        writer.writerows(leads)
