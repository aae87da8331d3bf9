"""Typed settings, the ICP file, and the version that freezes them for a run."""
