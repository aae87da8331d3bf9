"""Upgrades a ledger of format 1, 2 or 3 to the current one. Each step is safe to repeat."""
