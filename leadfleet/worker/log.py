"""Writes the worker's log: one JSON line for each domain that it worked on."""

import json
import logging

from leadfleet.ledger.jobs.lease import Lease
from leadfleet.records.base import now
from leadfleet.records.journal import Request, Turn, cost_of
from leadfleet.records.money import to_dollars

_domains = logging.getLogger("leadfleet.domains")


def start_logging() -> None:
    """Send the log to stderr, and silence the libraries' noise."""
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("urllib3").setLevel(logging.ERROR)  # it quotes whatever a site sends
    # Celery warns of pickle under root and of its future defaults; neither applies here.
    logging.captureWarnings(True)
    logging.getLogger("py.warnings").setLevel(logging.ERROR)
    _domains.addHandler(logging.StreamHandler())
    _domains.setLevel(logging.INFO)
    _domains.propagate = False


def log_ending(lease: Lease, result: str, seconds: float) -> None:
    """Log how the work on a domain ended, with its requests, turns and cost."""
    events = lease.events
    line = {
        "at": now().isoformat(timespec="milliseconds"),
        "run": lease.run.name,
        "domain": lease.job.domain,
        "result": result,
        "attempt": lease.failed_attempts + 1,
        "requests": sum(isinstance(event, Request) for event in events),
        "turns": sum(isinstance(event, Turn) and bool(event.model) for event in events),
        "cost_usd": float(to_dollars(cost_of(events))),
        "seconds": round(seconds, 2),
    }
    _domains.info(json.dumps(line))
