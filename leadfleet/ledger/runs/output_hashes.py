"""Stores hashes of the files that a run last wrote, so that an edit to one can be detected."""

from datetime import datetime
from pathlib import Path

from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Options
from leadfleet.records.base import Record


class OutputSources(Record):
    """Identifies all that an output file was made from, and the file that came of it."""

    results: str  # a hash of everything but the weights and the tiers
    scoring: str  # a hash of the ICP with those
    holds_until: datetime | None = None  # when the first of its signals is no longer recent
    file_hash: str = ""


class OutputHashes:
    """Maps the path of each output file to the hashes of what was written there."""

    def __init__(self, run: Run, options: Options) -> None:
        self._store = run.store
        # Unnamed runs share one key, since a daily job makes a new one that writes the same file.
        self._key = "lf:outputs" if options.is_unnamed else f"{run.key}:outputs"
        self._sources_key = f"{run.key}:outputs:sources"

    def hashes(self, path: Path) -> list[str]:
        """Return the hashes that are stored for this file, if any."""
        stored = self._store.command("HGET", self._key, bytes(path))
        return list(stored.decode().split()) if stored else []

    def remember(self, path: Path, hashes: list[str]) -> None:
        """Replace the hashes that are stored for this file."""
        self._store.command("HSET", self._key, bytes(path), " ".join(hashes))

    def sources(self, path: Path) -> OutputSources | None:
        """Return what the run last made its output at this path from."""
        stored = self._store.command("HGET", self._sources_key, bytes(path))
        return OutputSources.model_validate_json(stored) if stored else None

    def remember_sources(self, path: Path, sources: OutputSources) -> None:
        self._store.command("HSET", self._sources_key, bytes(path), sources.model_dump_json())
