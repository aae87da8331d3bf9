"""The steps that bring a ledger of format 1, 2 or 3 up to date. Each is safe to repeat."""
