"""Times each view of the page on a run. `make bench ARGS=page` prints the figures."""

import itertools
import time
from collections.abc import Iterator

import urllib3

from benchmarks.ledgers import Ledger
from leadfleet.ledger.runs import preferences
from tests.shell import printed_url

TIMES = 9
TARGET_MS = 300


def view_ms(ledger: Ledger) -> dict[str, tuple[float, float]]:
    """For each view, the median and the slowest of its answers, the first one included."""
    run, domains, real = ledger.run, ledger.size, ledger.originals[0]
    preferences.choose(run, "columns", ["ID", *(f"Field {n}" for n in range(5))])
    server = ledger.shell.start("review")
    try:
        root, _, token = printed_url(server).partition("/?token=")
        http = urllib3.PoolManager(headers={"Authorization": f"Bearer {token}"}, timeout=60)
        http.request("GET", f"{root}/static/icon.svg")  # it has started
        views = {
            "runs, with the digest": "/",
            "changes in all runs": "/changes",
            "pushes": "/pushes",
            "settings": "/settings",
            "overview": f"/runs/{run.id}",
            "table": f"/runs/{run.id}/domains",
            "table, last page": f"/runs/{run.id}/domains?page={max(domains // 50, 1)}",
            "table, filtered": f"/runs/{run.id}/domains?show=fit",
            "table, searched": f"/runs/{run.id}/domains?q=tao",
            "table, searched for what all have": f"/runs/{run.id}/domains?q=example",
            "table, sorted by name": f"/runs/{run.id}/domains?sort=name",
            "table, sorted by a column": f"/runs/{run.id}/domains?sort=0&reverse=1",
            "table, searched and sorted": f"/runs/{run.id}/domains?q=e&sort=0",
            "table, filtered and sorted": f"/runs/{run.id}/domains?show=fit&sort=name",
            "skipped rows": f"/runs/{run.id}/rows",
            "one domain": f"/runs/{run.id}/domains/{real}",
            "queue": f"/runs/{run.id}/queue",
            "ICP": f"/runs/{run.id}/icp",
            "changes": f"/runs/{run.id}/changes",
            "CRM": f"/runs/{run.id}/crm",
        }
        taken = {name: sorted(timed(http, root + path)) for name, path in views.items()}
    finally:
        server.terminate()
        server.wait(60)
    return {name: (times[len(times) // 2], times[-1]) for name, times in taken.items()}


def timed(http: urllib3.PoolManager, url: str) -> Iterator[float]:
    """Also for as long as the view says that it is still working something out."""
    for count in itertools.count(1):
        started = time.monotonic()
        answer = http.request("GET", url)
        yield (time.monotonic() - started) * 1000
        assert answer.status == 200, answer.data
        if b'id="pending"' in answer.data:
            time.sleep(0.5)
        elif count >= TIMES:
            return
