"""Starts, changes and deletes runs."""
