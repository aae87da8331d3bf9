"""The real producer, ledger, agent and SDK in one process, with no Celery between them."""

import io
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from ipaddress import ip_network

from xlsxwriter import Workbook

from leadfleet.app.icps import deciding
from leadfleet.app.runs import refreshing
from leadfleet.app.runtime.context import App
from leadfleet.config.settings import Settings
from leadfleet.config.submission import Submission
from leadfleet.ledger.keys import Job, snapshot_key
from leadfleet.producer.enqueue import enqueue
from leadfleet.producer.plan import plan
from leadfleet.records.status import State
from leadfleet.results.export import whole_list
from leadfleet.results.output import save
from leadfleet.sandbox.loopback_server import Reply
from leadfleet.sandbox.messages import call
from leadfleet.sandbox.strictness import blocks
from leadfleet.sandbox.templates import page, self_serve
from leadfleet.worker.fetch.addresses import Dialer
from leadfleet.worker.fetch.route import Route
from leadfleet.worker.runner import JobRunner
from tests.ageing import age

ACME = "acme.example"
AGENCY = '\n[[criteria]]\nid = "agency"\nkind = "disqualifier"\nquestion = "Is it an agency?"\n'
NICE = '\n[[criteria]]\nid = "teams"\nkind = "nice"\nweight = 2\nquestion = "Is it for teams?"\n'
HIRING = '\n[[criteria]]\nid = "hiring"\nquestion = "Is it hiring SDRs?"\nif_absent = "not_met"\n'
SDR = "Sales Development Representative"
LOOPBACK = [ip_network("127.0.0.1/32")]
PITCH = "Invoicing software for small businesses."


def acme():
    return self_serve("Acme", PITCH, "$19 per month")


def acme_with(**pages):
    site = acme()
    paths = {"home": "/", "robots": "/robots.txt", "sitemap": "/sitemap.xml"}
    site.pages |= {paths.get(name, f"/{name}"): answer for name, answer in pages.items()}
    return site


def with_menus(main, links=None):
    """A page of the acme site, around any HTML."""
    links = links or {"Pricing": "/pricing", "Start free trial": "/signup", "Log in": "/login"}
    footer = "<footer>Acme Ltd, 1 Mill Lane. " + "All rights are reserved. " * 14 + "</footer>"
    return page("Acme", links=links).replace("</main>", f"{main}</main>{footer}")


def script(code):
    return Reply(code, content_type="text/javascript")


def without_proxy(rig, resolve, allowed):
    rig.route = replace(
        Route.from_settings(rig.settings), proxy=None, dialer=Dialer(allowed, resolve)
    )


def firms(world, count):
    domains = [f"firm{n}.many.example" for n in range(count)]
    world.web.sites |= {domain: acme() for domain in domains}
    return domains


def agency():
    """It passes the default ICP, and AGENCY rules it out."""
    site = acme()
    site.pages["/"] = site.pages["/"].replace(
        "</main>", "<p>We are a done-for-you studio.</p></main>"
    )
    return site


def employer(*jobs, at_home=""):
    """The acme site, with a careers page."""
    site = acme_with(careers=page("Careers", "We work in small teams.", "Backend Engineer", *jobs))
    more = f'<p>{at_home}</p></main><footer><a href="/careers">Careers</a></footer>'
    site.pages["/"] = site.pages["/"].replace("</main>", more)
    return site


def note(fields=None, **claims):
    """A write_note call that is right for `acme`, but for `claims`: id=(verdict, quote)."""
    right = {
        "b2b_saas": ("met", PITCH),
        "self_serve": ("met", "Start free trial"),
        "public_pricing": ("met", "$19 per month"),
    }
    criteria = [
        {"id": name, "verdict": claim[0], "why": "Because.", "quote": claim[1], "url": ""}
        for name, claim in (right | claims).items()
        if claim
    ]
    values = [
        {"id": name, "value": v, "quote": q, "url": ""} for name, (v, q) in (fields or {}).items()
    ]
    told = {"company": "Acme", "summary": "S.", "next_action": "N."}
    return call("write_note", criteria=criteria, **told, **({"fields": values} if values else {}))


def fetch(url):
    return call("fetch_page", url=url)


def export(run, path):
    return save(run, whole_list(run), path)


def decide(run, domain, segment, comment=""):
    deciding.decide(run, {domain: deciding.Choice(segment, comment)})


def eventually(condition, seconds=60):
    give_up_at = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up_at, "the condition never came true"
        time.sleep(0.05)
    return result


class Rig:
    def __init__(self, world, store, folder):
        self.world, self.web, self.api = world, world.web, world.api
        self.store, self.folder = store, folder
        self.overrides = {"host_gap_s": 0, "retry_delay_s": 0}
        self.route = None
        self.run = None

    @property
    def settings(self):
        return Settings.model_validate(self.world.settings() | self.overrides)

    @property
    def app(self):
        return App(self.settings, self.store, has_workers=False)

    def runner(self):
        return JobRunner(self.settings, self.store, self.route)

    def enqueue(self, *domains, text=None, icp=None, name="leads", order=None, **settings):
        self.overrides |= settings
        path = self.folder / f"{name}.csv"
        path.write_text(text or "\n".join(("Website", *domains)), encoding="utf-8", newline="")
        if icp:
            (self.folder / "icp.toml").write_text(icp)
        planned = plan(
            self.store,
            self.settings,
            Submission(
                path, usual_icp=self.folder / "icp.toml", out_folder=self.folder, **(order or {})
            ),
        )
        self.run = planned.run
        return enqueue(planned)

    def job(self, domain=ACME):
        return Job(self.run.id, self.run.version().id, domain)

    def drain(self, threads=1):
        """Work until the run stops running."""
        runner, jobs = self.runner(), [self.job(domain) for domain in sorted(self.run.domains())]

        def stopped():
            list(pool.map(runner.handle, jobs))
            runner.tend_batches(self.run.id)
            return self.run.status().state is not State.RUNNING

        with runner.renewing(), ThreadPoolExecutor(threads) as pool:
            eventually(stopped)
        return self.run.status()

    def entry(self, domain=ACME):
        (entry,) = self.run.entries([domain], notes=True)
        return entry

    def judge(self, site=None, *script, **options):
        """Take one domain to its end."""
        self.web.sites[ACME] = site or acme()
        self.api.script(ACME, *script)
        self.enqueue(ACME, **options)
        self.drain()
        return self.entry()

    def age(self, domain, days):
        """Make all that any run has of a domain, or of every domain, so much older."""
        age(self.store, domain, timedelta(days=days))

    def refresh(self, max_age=None, budget=None):
        days = None if max_age is None else timedelta(days=max_age)
        return refreshing.refresh(self.app, self.run.name, days, budget).domains

    def expire_pages(self, domain=ACME):
        self.store.command("DEL", snapshot_key(domain), f"{self.run.key}:pages:{domain}")

    def firms(self, count):
        return firms(self.world, count)

    @property
    def work_done(self):
        return len(self.web.visits), len(self.api.calls)

    def lapse(self, domain=ACME):
        """Make a lease as the sweeper would leave it after its holder went silent."""
        job = self.job(domain)
        for key in ("leases", "resent"):
            self.store.command("ZADD", f"{self.run.key}:{key}", 1, f"{job.version} {domain}")

    @property
    def paths(self):
        return [visit.target for visit in self.web.visits]

    @property
    def shown(self):
        """The page text in the first model call."""
        return "\n".join(self.results(0))

    def results(self, number=-1):
        """The tool results in one of the model calls."""
        sent = (b for m in self.api.calls[number].request["messages"] for b in blocks(m))
        return [block["content"] for block in sent if block["type"] == "tool_result"]


def billed(api):
    """In micro-dollars, at Haiku's list prices, from the stand-in's own count of tokens."""
    rates = {
        "input_tokens": 0.1,
        "cache_creation_input_tokens": 0.125,
        "cache_read_input_tokens": 0.01,
        "output_tokens": 0.5,
    }
    factors = {"batch": 0.5, "us": 1.1}
    return sum(
        sum(usage.get(kind, 0) * rate for kind, rate in rates.items())
        * factors.get(usage.get("service_tier"), 1)
        * factors.get(usage.get("inference_geo"), 1)
        + 10_000 * usage.get("server_tool_use", {}).get("web_search_requests", 0)
        for usage in (call.usage for call in api.calls)
    )


def hold_the_model(world):
    """Calls wait in the stand-in until the event is set."""
    arrived, release = threading.Event(), threading.Event()

    def wait(_):
        arrived.set()
        release.wait(100)

    world.api.always = wait
    return arrived, release


def workbook(*sheets):
    stream = io.BytesIO()
    with Workbook(stream, {"default_date_format": "yyyy-mm-dd"}) as book:
        for lines in sheets:
            sheet = book.add_worksheet()
            sheet.set_column(0, 0, None, book.add_format({"num_format": "000"}))
            for number, cells in enumerate(lines):
                sheet.write_row(number, 0, cells)
    return stream.getvalue()


def asked(model_call):
    """The ids of the criteria that it asks about."""
    criteria = model_call.request["tools"][-1]["input_schema"]["properties"]["criteria"]
    return criteria["items"]["properties"]["id"]["enum"]
