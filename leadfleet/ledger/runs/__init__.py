"""What the ledger stores of a run as a whole: its list, options, versions and state."""
