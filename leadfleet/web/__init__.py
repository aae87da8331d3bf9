"""Serves the HTTP API, and the page on which people start runs and review their verdicts."""
