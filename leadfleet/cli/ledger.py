"""Reaching a run from a command."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from leadfleet.cli.views import short
from leadfleet.config.settings import Settings, load_settings
from leadfleet.ledger.catalog import find_run
from leadfleet.ledger.run import Run
from leadfleet.local.redis_server import open_store
from leadfleet.results.export import export


@contextmanager
def opened(name: str | None) -> Iterator[tuple[Settings, Run]]:
    settings = load_settings()
    with open_store(settings) as store:
        yield settings, find_run(store, name)


def write_output(run: Run, path: Path) -> list[str]:
    """Export the run. Returns what to tell the user."""
    moved = export(run, path)
    kept = [f"The file that had this name is now {short(moved)}"] if moved else []
    return [f"Output: {short(path)}", *kept]
