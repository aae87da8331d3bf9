"""Stores hashes of the files that a run last wrote, so that an edit to one can be detected."""

from pathlib import Path

from leadfleet.ledger.runs.run import Run
from leadfleet.ledger.runs.run_options import Options


class OutputHashes:
    """Maps the path of each output file to the hashes of what was written there."""

    def __init__(self, run: Run, options: Options) -> None:
        self._store = run.store
        # Unnamed runs share one key, since a daily job makes a new one that writes the same file.
        self._key = "lf:outputs" if options.is_unnamed else f"{run.key}:outputs"

    def hashes(self, path: Path) -> list[str]:
        """Return the hashes that are stored for this file, if any."""
        stored = self._store.command("HGET", self._key, bytes(path))
        return list(stored.decode().split()) if stored else []

    def remember(self, path: Path, hashes: list[str]) -> None:
        """Replace the hashes that are stored for this file."""
        self._store.command("HSET", self._key, bytes(path), " ".join(hashes))
