"""The ledger: the truth about every run, and the only code that speaks Redis."""
