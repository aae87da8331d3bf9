"""Provides what the use cases run on: the ledger, the workers and background threads."""
