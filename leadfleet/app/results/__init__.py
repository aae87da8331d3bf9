"""Reads a run's results, for every front end."""
