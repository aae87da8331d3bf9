"""Turns a run's results into exports, comparisons, estimates and audit trails."""
