"""What the ledger stores of each domain in a run, and a worker's lease on it."""
