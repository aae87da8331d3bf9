"""Defines the interface to a run's Celery workers, whether they are private or shared."""

from typing import Protocol

from leadfleet.config.settings import Settings
from leadfleet.ledger.runs.run import Run
from leadfleet.records.status import RunStatus


class Executor(Protocol):
    """Starts and stops the workers of one run."""

    @property
    def is_started(self) -> bool: ...

    def check(self, model: str | None, *, in_batches: bool) -> None:
        """Refuse settings under which no worker could succeed."""

    def use_settings(self, settings: Settings) -> None:
        """Do the rest of the work under these settings, once the calls in flight have finished."""

    def prepare(self) -> None:
        """Get ready, so that `start` is quick."""

    def start(self, run: Run, domains: int) -> None:
        """Start enough workers for that many domains of the run."""

    def keep_alive(self, status: RunStatus) -> None:
        """Restart the workers if they have died. It is called at each poll of the run."""

    def stop(self) -> None:
        """Stop the workers, letting the calls in flight finish."""

    def close(self) -> None:
        """End the workers' processes."""


class SharedFleet:
    """Does nothing: someone else runs these workers, and they find every run by themselves."""

    @property
    def is_started(self) -> bool:
        return False

    def check(self, model: str | None, *, in_batches: bool) -> None:
        pass

    def use_settings(self, settings: Settings) -> None:
        pass

    def prepare(self) -> None:
        pass

    def start(self, run: Run, domains: int) -> None:
        pass

    def keep_alive(self, status: RunStatus) -> None:
        pass

    def stop(self) -> None:
        pass

    def close(self) -> None:
        pass


def private_fleet(settings: Settings) -> Executor:
    """Return an executor that runs worker processes on this machine."""
    from leadfleet.local.fleet import PrivateFleet  # slow to import, and most commands only read

    return PrivateFleet(settings)
