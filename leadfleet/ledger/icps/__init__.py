"""Stores the ICPs that the ledger knows, and people's decisions under each."""
