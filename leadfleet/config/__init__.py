"""Defines the settings, the ICP, the version that freezes them for a run, and the data files."""
