"""Writes a run's results to a CRM, and undoes that."""
