"""Who does a run's work. It is always Celery workers, in other processes."""

from typing import Protocol

from leadfleet.config.settings import Settings
from leadfleet.ledger.runs.run import Run
from leadfleet.records.status import RunStatus


class Executor(Protocol):
    @property
    def is_started(self) -> bool: ...

    def check(self, model: str | None, *, in_batches: bool) -> None:
        """Refuse settings under which no worker could succeed."""

    def prepare(self) -> None:
        """Get ready, so that `start` is quick."""

    def start(self, run: Run, domains: int) -> None: ...

    def keep_alive(self, status: RunStatus) -> None: ...

    def stop(self) -> None:
        """Let the calls in flight finish."""

    def close(self) -> None: ...


class SharedFleet:
    """Workers that someone else runs. They find every run in the ledger by themselves."""

    @property
    def is_started(self) -> bool:
        return False

    def check(self, model: str | None, *, in_batches: bool) -> None:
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
    from leadfleet.local.fleet import PrivateFleet  # slow to import, and most commands only read

    return PrivateFleet(settings)
