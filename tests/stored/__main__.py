"""Store a run with a domain in each state and all that can hang on it, and its export."""

import tempfile
from pathlib import Path

from leadfleet.config.icp_file import example_text
from leadfleet.config.settings import Settings
from leadfleet.crm.hubspot.api import HubSpotApi
from leadfleet.crm.hubspot.companies import HubSpot
from leadfleet.crm.match_companies import match
from leadfleet.crm.planning import plan_push
from leadfleet.crm.property_set import PropertySet
from leadfleet.crm.push import apply_push
from leadfleet.crm.report import PushOutcome
from leadfleet.ledger.fleet.call_rate import CallRate
from leadfleet.ledger.formats import FORMAT, open_format
from leadfleet.ledger.jobs.lease import claim
from leadfleet.ledger.keys import RUNS
from leadfleet.ledger.pushes import lock_portal
from leadfleet.ledger.store import Store
from leadfleet.local.redis_server import private_redis
from leadfleet.records.codes import Segment
from leadfleet.sandbox.loopback_server import redirect
from leadfleet.sandbox.messages import Say, error
from leadfleet.sandbox.web import MadeUpSite
from leadfleet.sandbox.world import sandbox
from tests.rig import ACME, Rig, acme, decide, export, fetch
from tests.standins.portal import TOKEN, Portal
from tests.stored import FOLDER, save

LIST = f"ID,Website\n007,{ACME}\n008,dead.example\n009,moved.example\n010,halfway.example\n011,new.example\n012,\n"
ICP = f"""context = "We sell billing."
{example_text()}
[[fields]]
id = "price"
type = "number"
question = "What is the lowest price?"
"""
SITES = {
    ACME: acme(),
    "halfway.example": acme(),
    "moved.example": MadeUpSite({"*": redirect("https://newco.example/")}),
}

with (
    tempfile.TemporaryDirectory() as folder,
    private_redis(Path(folder) / "redis") as url,
    sandbox(SITES) as world,
):
    store = Store(url)
    open_format(store)
    rig = Rig(world, store, Path(folder))
    rig.enqueue(text=LIST, max_attempts=1, order={"sample": 1})
    rig.enqueue(text=LIST, icp=ICP, order={"icp": Path(folder) / "icp.toml"})

    pace = CallRate(store, "account", "model")
    claim(store, rig.job(), 30).reserve(1000, pace, pace.slot())
    rig.lapse()
    world.api.script("halfway.example", Say(text="Let me think."), fetch("/about"), error(402))
    for domain in (ACME, "dead.example", "moved.example", "halfway.example"):
        rig.runner().handle(rig.job(domain))

    decide(rig.run, "dead.example", Segment.NOT_FIT, "Out of business")
    with Portal() as portal:
        portal.add(ACME)
        portal.refuse(portal.add("dead.example"))
        hubspot = HubSpot(HubSpotApi(Settings(hubspot_token=TOKEN, hubspot_url=portal.url)))
        with lock_portal(store, hubspot.portal) as lock:
            matches = match(hubspot, rig.run, None, PropertySet(rig.run.version().icp))
            plan = plan_push(hubspot, rig.run, matches, limit=9)
            apply_push(hubspot, plan, lock, PushOutcome())

    leads = rig.run
    rig.enqueue(ACME, name="reused", order={"icp": Path(folder) / "icp.toml", "sample": 1})
    store.command("ZADD", RUNS, 1, rig.run.id)
    for run in (leads, rig.run):
        stored = run.options().model_dump_json().replace(folder, "/lists")
        store.command("HSET", run.key, "options", stored)
    save(store, FOLDER / f"format-{FORMAT}.jsonl")
    export(leads, FOLDER / f"format-{FORMAT}.csv")
