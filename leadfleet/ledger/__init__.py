"""The ledger stores the state of every run. It is the only code that talks to Redis."""
