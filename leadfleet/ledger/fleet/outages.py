"""Records what delays a run: a short wait, an outage, or a reason to pause."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from leadfleet.ledger.store import Store, milliseconds
from leadfleet.records.status import Pause, State, Wait

Service = Literal["api", "network"]


class Outage(NamedTuple):
    since: int  # its start in milliseconds, which tells one outage from the next
    age_s: float


@dataclass(frozen=True)
class Outages:
    """Lets a worker report delays and outages to all who work on or watch one run."""

    store: Store
    run_key: str
    longest_outage_s: float

    def show_waiting(self, what_for: Wait, seconds: float) -> None:
        """Show in the run's status, for this long, what it is waiting for."""
        self.store.command("SET", f"{self.run_key}:wait", what_for, "PX", milliseconds(seconds) + 1)

    def report_outage(self, service: Service, weight: int, detail: str = "") -> Outage | None:
        """Record a sign that a service is down, and return the outage once it is certain.

        The `weight` is 2 for a sign that settles it, and 1 for one that needs another. An outage
        that has lasted for `longest_outage_s` pauses the run.
        """
        limit = milliseconds(self.longest_outage_s)
        since, age = self.store.script("outage", [self.run_key], service, weight, limit, detail)
        return Outage(since, age / 1000) if since else None

    def end_outage(self, service: Service) -> None:
        self.store.command("DEL", f"{self.run_key}:outage:{service}")

    def pause(self, why: Pause, detail: str = "") -> None:
        """Pause the run, and store why."""
        self.store.script("control", [self.run_key], State.PAUSED, why, "", detail)
