"""Plain record types, shared by every layer and stored in the ledger."""
