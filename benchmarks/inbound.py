"""How long a lead that is posted to a warm server takes, beyond the site's and the model's time.

python -m benchmarks.inbound
"""

import statistics
import time
from typing import NamedTuple

from benchmarks import sites
from benchmarks.trials import Load
from tests.shell import Api

LEADS, ROWS = 30, 20_000


class Waits(NamedTuple):
    median_s: float
    slowest_s: float


def beyond_site_and_model(*, shared_redis: bool, leads: int = LEADS) -> Waits:
    """In a run that has many rows already, with the usual rest between a site's pages."""
    load = Load(sites.generated(5), leads + 1, slots=0, model_s=0.5, page_s=0.1)
    with load.staged(shared_redis=shared_redis) as (world, shell, _):
        del shell.env["LEADFLEET_HOST_GAP_S"]
        if shared_redis:
            shell.start("worker")
        api, waits = Api.started_by(shell), []
        api.post(
            "/runs", 201, name="inbound", leads=[{"website": "", "id": n} for n in range(ROWS)]
        )
        for number, domain in enumerate(load.names()):
            time.sleep(number % 7 / 3)  # so that leads come at any point of the workers' polling
            visits, calls, started = len(world.web.visits), len(world.api.calls), time.monotonic()
            api.post("/runs/inbound/leads?wait=60", leads=[{"website": domain}])
            took, seen = time.monotonic() - started, world.web.visits[visits:]
            site_s = seen[-1].at - seen[0].at + load.page_s
            waits.append(took - site_s - (len(world.api.calls) - calls) * load.model_s)
    return Waits(statistics.median(waits[1:]), max(waits[1:]))  # the first warms the workers


if __name__ == "__main__":
    for shared in (False, True):
        print("shared" if shared else "one machine", beyond_site_and_model(shared_redis=shared))
