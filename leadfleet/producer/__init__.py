"""Reading a list, cleaning its domains, and putting them in the ledger."""
