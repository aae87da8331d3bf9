"""1,000 domains in 200 slots, against a stand-in that enforces 600 requests a minute.

python -m benchmarks.rate_limit
"""

import sys
import tempfile
from pathlib import Path

from leadfleet.sandbox.world import sandbox
from tests.rig import acme
from tests.shell import Shell

DOMAINS, SLOTS, PER_MINUTE = 1000, 200, 600


def trial(*, stated: bool) -> bool:
    domains = [f"firm{n}.bench.example" for n in range(DOMAINS)]
    with (
        tempfile.TemporaryDirectory() as folder,
        sandbox(dict.fromkeys(domains, acme()), model_delay_s=2) as world,
        Shell(Path(folder), world.environment()) as shell,
    ):
        world.api.requests_per_minute, world.api.states_its_limit = PER_MINUTE, stated
        run = shell.start("run", shell.write_list(domains), LEADFLEET_CONCURRENCY=str(SLOTS))
        run.ends_with(0, seconds=600)
        failed, calls = shell.json("status")["failed"], world.api.calls

    answered = sum(call.status == 200 for call in calls)
    share = answered / (calls[-1].at - calls[0].at) / (PER_MINUTE / 60)
    refused = 1 - answered / len(calls)
    print(
        f"limit {'stated in headers' if stated else 'not stated'}: {failed} failed, "
        f"{share:.0%} of the allowed rate, {refused:.1%} of calls refused",
        flush=True,
    )
    return failed == 0 and share >= 0.9 and refused < 0.05


if __name__ == "__main__":
    sys.exit(not all([trial(stated=True), trial(stated=False)]))
