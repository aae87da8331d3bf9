"""Store a run with a domain in each state, and the export that it gives."""

import tempfile
from pathlib import Path

from leadfleet.ledger.lease import claim
from leadfleet.ledger.pace import Pace
from leadfleet.ledger.run import Options
from leadfleet.ledger.store import FORMAT, Store
from leadfleet.local.redis_server import private_redis
from leadfleet.results.export import export
from leadfleet.sandbox.server import redirect
from leadfleet.sandbox.standin import Say, error
from leadfleet.sandbox.web import Site
from leadfleet.sandbox.world import sandbox
from tests.rig import ACME, Rig, acme, fetch
from tests.stored import FOLDER, save

LIST = f"ID,Website\n007,{ACME}\n008,dead.example\n009,moved.example\n010,halfway.example\n011,new.example\n012,\n"
SITES = {
    ACME: acme(),
    "halfway.example": acme(),
    "moved.example": Site({"*": redirect("https://newco.example/")}),
}

with (
    tempfile.TemporaryDirectory() as folder,
    private_redis(Path(folder) / "redis") as url,
    sandbox(SITES) as world,
):
    store = Store(url)
    store.check_format()
    rig = Rig(world, store, Path(folder))
    rig.enqueue(text=LIST, max_attempts=1)

    pace = Pace(store, "model")
    claim(store, rig.job(), 30).reserve(1000, pace, pace.slot())
    rig.lapse()
    world.api.script("halfway.example", Say(text="Let me think."), fetch("/about"), error(402))
    for domain in (ACME, "dead.example", "moved.example", "halfway.example"):
        rig.crew().handle(rig.job(domain))

    options = Options(list_path=Path("/lists/leads.csv"), out=Path("/lists/leads.qualified.csv"))
    store.command("HSET", rig.run.key, "options", options.model_dump_json())
    save(store, FOLDER / f"format-{FORMAT}.jsonl")
    export(rig.run, FOLDER / f"format-{FORMAT}.csv")
