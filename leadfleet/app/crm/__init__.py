"""The use cases that write to a CRM and undo that."""
